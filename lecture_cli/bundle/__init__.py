"""The students' bundle: chapters, exercises, data and a wheel."""
