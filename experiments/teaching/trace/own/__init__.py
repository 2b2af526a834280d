"""Traces a user's own recursive N-Queens solver.

watching.py  runs it in a child process, and records each call with the variables in sight
boards.py    finds the variable that holds the board
replay.py    turns the boards into steps
verdict.py   judges its answer, and finds the first step that goes wrong
tracing.py   does all of those in turn
"""
