"""Small random models of every kind of constraint, each with its answers by brute force.

mirror.py       a model as plain data, what each kind of expression means, and the model's answers
expressions.py  draws expressions and conditions
drawing.py      draws a whole mirror from a seed
stating.py      states a mirror as a Model
lattices.py     draws larger chains and grids, whose answers come from a transfer matrix

A new constraint needs its meaning in `mirror.CONDITIONS`, its name in `expressions.GLOBALS` with a case in
`Drawer._global`, and its class in `stating._MAKERS`.
"""

from experiments.fuzzing.random_models.drawing import budget_mirror, large_mirror, random_mirror
from experiments.fuzzing.random_models.lattices import random_lattice
from experiments.fuzzing.random_models.mirror import Mirror
from experiments.fuzzing.random_models.stating import stated

__all__ = ["Mirror", "budget_mirror", "large_mirror", "random_lattice", "random_mirror", "stated"]
