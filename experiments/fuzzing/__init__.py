"""Finding faults in solvers.

random_models/  draws models whose answers are known
dispute.py      whether two backends disagree, and who is right
shrinking.py    makes the model that they disagree on small
"""
