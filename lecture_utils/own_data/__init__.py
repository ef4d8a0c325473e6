"""Chapter 8: reading a table, cross-validation on it, and the form that does both."""
