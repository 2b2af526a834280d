"""Outside programs as backends, one protocol each."""
