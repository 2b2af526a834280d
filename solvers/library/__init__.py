"""The shipped models. Each is a file that a user could have written, and is found by its name."""
