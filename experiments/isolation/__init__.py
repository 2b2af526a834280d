"""Child processes that run a backend under limits, and end with the command."""
