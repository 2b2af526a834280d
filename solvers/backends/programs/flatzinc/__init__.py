"""FlatZinc solvers: any program that speaks the standard protocol, and Gecode at its best.

output.py    runs a program, and reads what it prints
search.py    counting, listing and optimising, on a file as it is or on one that is written for the run
protocol.py  the backend fzn:PROGRAM
gecode.py    the backend gecode, whose constraints are in dialect.py
"""
