"""The speed targets, as ratios measured side by side. `make benchmark` runs them."""
