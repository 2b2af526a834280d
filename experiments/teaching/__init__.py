"""For a course: check/ marks a solver, and trace/ replays a search."""
