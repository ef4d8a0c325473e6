"""`lecture check`: try the masters and chapters, as students and the grader will meet them."""
