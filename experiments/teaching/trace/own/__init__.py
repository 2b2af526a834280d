"""Traces a user's own recursive N-Queens solver.

watching.py  runs in the child process, and reports each call with the variables that it can see
shapes.py    the ways in which a variable may hold queens
reading.py   which variable is the board, and which the loop's
replay.py    from boards to steps
faults.py    the first step that goes wrong
judging.py   the verdict
running.py   starts the child process
tracing.py   all of those in turn
"""
