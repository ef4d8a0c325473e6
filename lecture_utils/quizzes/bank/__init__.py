"""The questions. Every file here is read, so a new one needs no registering."""
