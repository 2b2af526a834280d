"""MiniZinc, by way of its compiler. See docs/instance-files.md.

checking.py  gives a solution back to MiniZinc
compiler.py  runs the program minizinc
editing.py   takes the objective or the restarts out of a model, to list its solutions
outputs.py   a model's outputs, as whole numbers
reader.py    compiles a model to FlatZinc and reads that
unread.py    a model that we cannot read, for the solvers that can
writer.py    writes any problem as a model, whose variables are in declarations.py
library/     what the compiler is told of us: which global constraints it must not decompose
"""
