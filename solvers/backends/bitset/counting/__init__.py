"""Counting without listing: independent parts are multiplied, and a part that comes up again is looked up."""
