"""The compiled search: its state, domains, propagation, and depth-first branching."""
