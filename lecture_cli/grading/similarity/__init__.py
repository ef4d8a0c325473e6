"""Point out copying, from another student or from the master. Nothing here changes a mark."""

from lecture_cli.grading.similarity.leaked_solutions import leaked_solutions
from lecture_cli.grading.similarity.report import alike

__all__ = ["alike", "leaked_solutions"]
