"""What to run. The command line, the review file, Python and R all build these settings."""
