"""One file for each puzzle: its solution checker, its Model and its picture."""
