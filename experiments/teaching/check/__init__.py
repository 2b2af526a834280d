"""Tests someone's solver, and explains the smallest input on which it fails."""
