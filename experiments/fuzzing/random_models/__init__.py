"""Small random models of every kind of constraint, each with its answers by brute force.

mirror.py   a model as plain data, and its answers
meaning.py  what each kind of expression means, in plain Python
parts.py    draws expressions and conditions
drawing.py  draws a whole mirror from a seed
budgets.py  draws a mirror with large coefficients in conditional sums
lattices.py draws larger chains and grids, whose answers come from a transfer matrix
stating.py  states a mirror as a Model
"""

from experiments.fuzzing.random_models.budgets import budget_mirror
from experiments.fuzzing.random_models.drawing import large_mirror, random_mirror
from experiments.fuzzing.random_models.lattices import random_lattice
from experiments.fuzzing.random_models.mirror import Mirror
from experiments.fuzzing.random_models.stating import stated

__all__ = ["Mirror", "budget_mirror", "large_mirror", "random_lattice", "random_mirror", "stated"]
