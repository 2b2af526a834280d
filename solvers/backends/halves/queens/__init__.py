"""Counting N-Queens by listing half boards and counting the pairs that fit. See docs/algorithms.md.

layout.py     which bit of a key stands for which diagonal
splits.py     which columns each half uses, one split for each class under the board's symmetries
listing.py    the half boards on given columns
matching.py   how many pairs of them share no diagonal
search.py     those steps in turn, in shards
rotations.py  the extra term for distinct boards
"""
