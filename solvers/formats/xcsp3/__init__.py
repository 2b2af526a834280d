"""XCSP3, the XML format of the XCSP competitions. See docs/instance-files.md.

reader.py        an instance: its variables, constraints, objective and annotations
document.py      the XML, and the check that no element, attribute or text goes unread
words.py         numbers, ranges, tuples and compact lists
variables.py     declarations, what each name stands for, and the model that is built
expressions.py   the functional notation, such as eq(add(x,1),y)
parts.py         an element's text as terms, matrices and conditions
constraints/     one function for each constraint
writer.py        any problem as an instance
scopes.py        the names and declarations of the variables that are written
"""
