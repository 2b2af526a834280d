"""The knight's moves, for the hand-written searches. The model and the solution checker each have their own."""

JUMPS = ((-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1))


def moves_on(rows: int, columns: int) -> list[list[int]]:
    """For each square, numbered row * columns + column, the squares one move away."""
    moves = []
    for row in range(rows):
        for column in range(columns):
            landings = [(row + down, column + across) for down, across in JUMPS]
            moves.append([r * columns + c for r, c in landings if 0 <= r < rows and 0 <= c < columns])
    return moves
