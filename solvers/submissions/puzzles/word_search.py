"""Word Search: a truth value or a path; returned or printed."""

import re

from solvers.problems.word_search import WordSearch
from solvers.submissions.printed import in_groups, says_none, squares_in
from solvers.submissions.questions import Kind, Puzzle, Question, Reading, Reply, first_of, plain, text_of
from solvers.validation import as_integer_rows

_YES = re.compile(r"\b(true|yes|found|exists?|present)\b|^\s*1\s*$", re.IGNORECASE | re.MULTILINE)


class WordPuzzle(Puzzle[WordSearch]):
    """The solver is given the board, as lists of letters, and the word."""

    scope = "word-search with adjacent moves and one letter in a cell"
    wanted = "a truth value nor a path of (row, column) pairs"

    def takes(self, problem: WordSearch) -> bool:
        return problem.moves == "adjacent" and all(len(cell) == 1 for row in problem.grid for cell in row)

    def question(self, problem: WordSearch, form: str) -> Question:
        rows = ["".join(row) for row in problem.grid]
        board = [list(row) for row in problem.grid]
        text = "\n".join([f"{len(board)} {len(board[0])}", *rows, problem.word, ""])
        return Question((board, problem.word), {"{grid}": "/".join(rows), "{word}": problem.word}, text)

    def read(self, reply: Reply, problem: WordSearch, expected: Kind | None) -> Reading:
        returned = plain(first_of(reply.returned))
        if isinstance(returned, int):
            return Reading("exists" if returned > 0 else "none")
        if isinstance(returned, list) and returned:
            if as_integer_rows(returned):
                return Reading("one", [returned], as_integer_rows)
            if all(map(as_integer_rows, returned)):
                return Reading("one", returned, as_integer_rows)
        if not reply.raised and (returned is None or isinstance(returned, str)):
            # The word itself is taken out where it is quoted, since it may be "not" or "yes".
            text = re.sub(rf"""(?<=['"]){re.escape(problem.word)}(?=['"])""", "", text_of(reply))
            if not says_none(text):
                if paths := in_groups(squares_in(text), len(problem.word)):
                    return Reading("one", paths, as_integer_rows, is_printed=True)
                if _YES.search(text):
                    return Reading("exists", is_printed=True)
        return self.without_boards(reply)
