"""The knight's moves, for the hand-written searches. The model and the rules check each have their own."""

JUMPS = ((-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1))


def moves_on(rows: int, columns: int) -> list[list[int]]:
    """For each square, numbered row * columns + column, the squares one move away."""
    return [
        [
            (r + down) * columns + c + across
            for down, across in JUMPS
            if 0 <= r + down < rows and 0 <= c + across < columns
        ]
        for r in range(rows)
        for c in range(columns)
    ]
