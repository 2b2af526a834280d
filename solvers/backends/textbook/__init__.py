"""The textbook searches, in plain Python: place, recurse, remove."""
