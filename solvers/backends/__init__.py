"""The backends. Each Solver class is cheap to import; its library loads on first use."""
