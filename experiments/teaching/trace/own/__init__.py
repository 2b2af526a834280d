"""Traces a user's own recursive solver of N-Queens, Sudoku or the Knight's Tour.

watching.py  runs it in a child process
calls.py     records each call there, with the variables in sight and the lines that it runs
boards.py    finds the variable that holds a board of queens
replay.py    turns the boards into steps
grids.py     does both for Sudoku and for tours
source.py    finds the line behind each step
verdict.py   judges its answer, and finds the first step that goes wrong
tracing.py   does all of those in turn
"""
