"""FlatZinc, read and written. See docs/instance-files.md.

syntax.py       text to items, and an item's tokens to values
json_form.py    the JSON form, rewritten as text
parser.py       items to a Document: variables, constraints, outputs and the goal
predicates.py   what each builtin means
globals.py      what each global constraint means
gecode.py       what the further constraints of Gecode's library mean
signatures.py   from a constraint in the file to its predicate, with checked arguments
bounds.py       bounds for the variables that are declared without any, or too wide
hints.py        search annotations
reader.py       a Document to a Model
writer.py       a problem as a file, in the standard builtins
"""
