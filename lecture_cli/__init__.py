"""The `lecture` command. `commands/` reads the flags, and each other folder does one job."""
