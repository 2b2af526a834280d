"""One file for each puzzle: its rules, its Model and its picture."""
