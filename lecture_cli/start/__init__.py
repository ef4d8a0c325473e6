"""A student's copy of the course, and JupyterLab on it."""
