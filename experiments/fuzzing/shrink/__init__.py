"""From a disagreement between two backends to the smallest model that still shows it.

replies.py      what a backend says of a model
dispute.py      whether two backends disagree, and who is right
brute_force.py  the referee
draft.py        a model in parts that can be taken away
reductions.py   the ways to make a draft smaller
shrinking.py    tries those until none keeps the disagreement
"""
