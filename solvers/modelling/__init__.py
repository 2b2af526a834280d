"""Models as they are stated, and the flat form that general backends translate."""
