"""One module for each command: `declare` gives its flags, and `run` hands them to the job's folder.

A student's wheel has none of the instructor's folders or packages, so `run` imports them late.
"""
