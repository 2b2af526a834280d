"""Colour the states and territories of Australia so that neighbours differ.

cpbench compare model map_colouring.py
"""

from solvers import Model

NEIGHBOURS = {
    "WA": ["NT", "SA"],
    "NT": ["SA", "QLD"],
    "SA": ["QLD", "NSW", "VIC"],
    "QLD": ["NSW"],
    "NSW": ["VIC"],
    "VIC": [],
    "TAS": [],
}

model = Model()
colour = {region: model.int_var(region, range(3)) for region in NEIGHBOURS}
for region, others in NEIGHBOURS.items():
    for other in others:
        model.all_different([colour[region], colour[other]])
