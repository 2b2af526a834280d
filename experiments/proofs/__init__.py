"""Why a problem has no solution, and certificates of its count or optimum.

drat.py       checks a refutation
verifier.py   checks a certificate. These two import nothing else of cpbench
prover.py     writes a certificate
folders.py    puts it in its place
jobs.py       runs all this in a child process
switches.py   gives each constraint of a model, or each given of a puzzle, a switch that turns it off
files.py      does the same for the files whose readers have simplified their constraints
items.py      writes the switches into the text of a MiniZinc model
conflicts.py  finds switches that cannot all be on
"""
