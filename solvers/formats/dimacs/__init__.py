"""DIMACS CNF: formula.py parses a file, and reader.py makes a model of it. The writer is the backend `sat`'s."""
