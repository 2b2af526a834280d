"""Counting knight's tours by sweeping two half boards and counting the pairs that fit. See docs/tours.md.

frontiers.py  what a half shows of itself, and the tables that say in how many ways
steps.py      the order of the squares, and the moves that each can choose
sweep.py      from one table to the next
pairings.py   how many pairs of halves with matching degrees make one cycle
joining.py    which degrees match, up to the board's symmetries
sizes.py      how large the tables get
search.py     those steps in turn, in shards
"""
