"""Concept quizzes for a class: papers, a key, and files for Moodle and Canvas."""
