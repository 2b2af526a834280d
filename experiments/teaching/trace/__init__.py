"""Watches a real search, step by step."""
