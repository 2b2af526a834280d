"""MiniZinc, by way of its compiler. See docs/instance-files.md.

compiler.py  runs the program minizinc
outputs.py   a model's outputs, as whole numbers
reader.py    compiles a model to FlatZinc and reads that, and gives solutions back to be checked
writer.py    writes any problem as a model, whose variables are in declarations.py
library/     what the compiler is told of us: which global constraints it must not decompose
"""
