"""FlatZinc, read and written. See docs/instance-files.md.

syntax.py       text to items, and an item's tokens to values
json_form.py    the JSON form, rewritten as text
parser.py       items to a Document: variables, constraints, outputs and the goal
predicates.py   what each builtin means
whole.py        what each global constraint means
gecode.py       what the further constraints of Gecode's library mean
signatures.py   from a constraint in the file to its predicate, with checked arguments
bounds.py       bounds for the variables that are declared without any
wide.py         a variable beyond 32 bits, as two
hints.py        search annotations
reader.py       a Document to a Model
translation.py  flat constraints in the standard builtins
writer.py       a problem as a whole file
"""
