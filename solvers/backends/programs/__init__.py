"""Outside programs as backends.

base.py      ProgramSolver, the base class: what a program is given, and when a model is refused
process.py   command lines, and one run of a program
flatzinc.py  the protocol fzn:
gecode.py    Gecode, which speaks that protocol and has global constraints of its own
minizinc.py  the protocol minizinc:, whose solvers are looked up in minizinc_solvers.py
xcsp3.py     the protocol xcsp3:, whose output is read in xcsp3_output.py
dimacs.py    the protocol dimacs:
"""
