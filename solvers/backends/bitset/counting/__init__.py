"""Counting without listing: the counts of components are multiplied, and cached for when they come up again."""
