"""A solver as a student writes it: a function, a script or a program, for one of the four puzzles.

backend.py        Submission, which makes a Solver of any of those
choosing.py       the Outline of a source file, and which of its functions solves a puzzle
questions.py      the Question that is put to the code, its Reply, and the Reading of that reply
printed.py        finding boards, squares and counts in printed text
puzzles/          the questions and readings of each puzzle
python.py         calling a Python file, whose outline comes from python_syntax.py
javascript.py     the same for a JavaScript file, which call.cjs calls
notebook.py       a Jupyter notebook as Python source
compiled.py       compiling and running Java, C and C++, with a main from leetcode_mains.py where it has none
program.py        running a program in any language
"""
