"""From a flat model to the arrays that an engine runs on. Nothing here is compiled."""
