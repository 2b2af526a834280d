"""Plans, isolates, runs and stores measurements."""
