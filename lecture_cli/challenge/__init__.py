"""The challenge: a hidden truth for each student, and marks for skill and for honesty."""
