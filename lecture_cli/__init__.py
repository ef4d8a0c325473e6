"""The `lecture` command: start, release and grade."""
