"""A solver as a student writes it: a function, a script or a program, for one of the four puzzles.

outline   what a source file defines, found without running it
entry     the function in it that solves a puzzle, or else the whole file as a script
caller    puts a Question to that entry, and brings back its Reply
answer    what the reply says: a count, all the solutions, one, or that there is none
"""
