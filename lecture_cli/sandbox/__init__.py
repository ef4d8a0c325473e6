"""Run a program that nobody vouches for, joined by a pair of pipes to one that is trusted.

| Module | Job |
|---|---|
| `launch` | What a caller uses: run the two programs, and say which limit was passed |
| `proof` | Finds a mechanism that works here, by trying to get out of it |
| `warden`, `limits` | Starts the two, measures them, and kills all that they leave |
| `program` | Starts one of them |
| `view` | The files and the environment that a confined program gets |
| `landlock`, `system_calls`, `wrappers` | The mechanisms |

Nothing here knows of notebooks or marks.
"""
