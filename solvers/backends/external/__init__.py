"""Users' own backends: a Python file, an installed entry point, or a program in any language."""
