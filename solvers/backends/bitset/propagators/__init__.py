"""One file for each propagator: its idea, `post` to put it in a layout, and the routine that narrows the domains.

A propagator may remove any value that is in no solution of its constraint. It must fail if all its variables are fixed
and the constraint does not hold. It returns True if running it again at once would remove nothing more.
Once its constraint holds whatever values are chosen, it may `retire`, though only once in a run.

Each file gives the cost of one run, and cites a paper unless its rule is folklore. Most binary constraints need no
propagator: see core/propagation.py.
"""
