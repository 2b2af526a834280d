"""From stored runs to verdicts and statistics."""
