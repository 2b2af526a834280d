"""File formats, read and written: puzzles/, xcsp3/, flatzinc/, minizinc/ and dimacs/, with graphs and job shops."""
