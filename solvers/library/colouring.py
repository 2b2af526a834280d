"""Graph colouring."""

from itertools import count
from pathlib import Path

from solvers import Model, maximum
from solvers.formats.graph import read_graph


def model(data: Path) -> Model:
    """Colour a graph with the fewest colours, so that the ends of each edge differ.

    The data is a DIMACS .col file. A solution is each vertex's colour, from 1. It uses no more colours than a greedy
    colouring does, and one clique has the first colours in order.
    """
    graph = read_graph(data)
    neighbours: list[set[int]] = [set() for _ in range(graph.vertices)]
    for one, other in graph.edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    busiest_first = sorted(range(graph.vertices), key=lambda vertex: -len(neighbours[vertex]))
    enough = greedy_colours(neighbours, busiest_first)

    m = Model()
    colour = m.int_vars("colour", graph.vertices, range(1, enough + 1))
    m.add(colour[one] != colour[other] for one, other in graph.edges)

    # Colours are interchangeable, so a clique's can be fixed. That also bounds the objective from below.
    clique = max((clique_around(vertex, neighbours) for vertex in busiest_first), key=len)
    m.add(colour[vertex] == number for number, vertex in enumerate(clique, 1))

    m.search([colour[vertex] for vertex in busiest_first], order="first-fail")
    m.minimize(maximum(colour))
    return m


def greedy_colours(neighbours: list[set[int]], order: list[int]) -> int:
    """How many colours it takes to give each vertex in turn the least that is free."""
    colour: dict[int, int] = {}
    for vertex in order:
        taken = {colour.get(neighbour) for neighbour in neighbours[vertex]}
        colour[vertex] = next(number for number in count(1) if number not in taken)
    return max(colour.values())


def clique_around(vertex: int, neighbours: list[set[int]]) -> list[int]:
    """Vertices that are all joined, gathered greedily."""
    clique = [vertex]
    for candidate in sorted(neighbours[vertex], key=lambda other: (-len(neighbours[other]), other)):
        if neighbours[candidate].issuperset(clique):
            clique.append(candidate)
    return clique
