"""The four puzzles as people write them: sizes, grids, lists of words and files."""
