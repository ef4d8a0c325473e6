"""The student's side of the challenge. It holds no secret, and the grader marks with it too."""
