"""Marking notebooks, Java, C and C++, and the forms of answer that public solvers have."""

import pytest

from solvers import get_solver
from solvers.errors import InputError
from tests.experiments.teaching.check.samples import IN_BRACES, IN_C, IN_JAVA, QUEENS, SUDOKU, TOURS, notebook, queens


def test_only_what_the_solver_needs_is_run_of_a_notebook(verdict):
    cells = [
        "!pip install nothing\n%matplotlib inline\nimport no_such_library as plots",
        "%%bash\necho $HOME",
        "%%time\n" + queens("return found * (scale[0]\n% 2)"),
        "scale = []\nscale.append(3)",
        "big = %time solve(30)\nsolve?",
        "plots.show(big)\nplots.title('queens')",
    ]
    assert verdict(notebook(*cells), name="mine.ipynb") == "all"


@pytest.mark.parametrize(("text", "words"), [("{", "damaged"), (notebook("pass", "\nif"), "code cell 2, line 2")])
def test_a_broken_notebook(write, text, words):
    with pytest.raises(InputError, match=words):
        get_solver(str(write("mine.ipynb", text)))


def test_c_with_a_prompt_and_a_second_file(verdict, program, write):
    program("cc")
    write("search.c", IN_BRACES.replace("static", ""))
    assert verdict(IN_C.replace(IN_BRACES, "int count(int, int, int, int, int);"), name="mine.c") == "count"
    from_words = 'int atoi(); int main(int k, char **words) { printf("%d", count(atoi(words[1]), 0, 0, 0, 0)); }'
    assert verdict(IN_C.partition("void main")[0] + from_words, name="words.c") == "count"
    with pytest.raises(InputError, match=r"it does not compile: .*slip.c:3:\d+: error"):
        verdict(IN_C.replace("int row", "int, row"), name="slip.c")


QUEENS_IN_JAVA = 'public List<List<String>> solveNQueens(int n) { return n == 1 ? List.of(List.of("Q")) : List.of(); }'
QUEENS_IN_CPP = 'vector<vector<string>> solveNQueens(int n) { if (n == 1) return {{"Q"}}; return {}; }'
FILL = """
BOOL fill(BOARD b, int cell) {
    if (cell == 81) return true;
    int r = cell / 9, c = cell % 9;
    if (b[r][c] != '.') return fill(b, cell + 1);
    for (char d = '1'; d <= '9'; d++) {
        BOOL fits = true;
        for (int k = 0; k < 9; k++)
            fits &= b[r][k] != d && b[k][c] != d && b[r / 3 * 3 + k / 3][c / 3 * 3 + k % 3] != d;
        b[r][c] = d;
        if (fits && fill(b, cell + 1)) return true;
        b[r][c] = '.';
    }
    return false;
}
void solveSudoku(BOARD board) { fill(board, 0); }
"""
TOTAL = IN_BRACES + "int totalNQueens(int n) { return count(n, 0, 0, 0, 0); }"
FIRST_LETTER = "BOOL exist(BOARD board, TEXT word) { return board[0][0] == word.FIRST; }"
WORDS_OF = {
    "java": {"BOOL": "boolean", "BOARD": "char[][]", "TEXT": "String", "FIRST": "charAt(0)", "PUBLIC": ""},
    "cpp": {"BOOL": "bool", "BOARD": "vector<vector<char>>&", "TEXT": "string", "FIRST": "at(0)", "PUBLIC": "public:"},
}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", WORDS_OF)
@pytest.mark.parametrize(
    ("puzzle", "methods", "result"),
    [
        ("queens", TOTAL, "count"),
        ("queens", None, "4: it finds no solution"),
        ("sudoku", FILL, "one"),
        ("word-search", FIRST_LETTER, "abx in ab/cd: it says that there is a solution"),
    ],
    ids=["count", "boards", "sudoku", "word"],
)
def test_leetcode(verdict, program, suffix, puzzle, methods, result):
    program({"java": "javac", "cpp": "c++"}[suffix])
    source = f"class Solution {{ PUBLIC {methods or {'java': QUEENS_IN_JAVA, 'cpp': QUEENS_IN_CPP}[suffix]} }};"
    for word, meaning in WORDS_OF[suffix].items():
        source = source.replace(word, meaning)
    assert verdict(source, puzzle, f"mine.{suffix}").startswith(result)


@pytest.mark.slow
def test_java_under_another_name(verdict, program):
    program("javac")
    assert verdict(IN_JAVA, name="alpha_1_2_Queens-1.java") == "count"


@pytest.mark.parametrize(
    ("puzzle", "source", "result"),
    [
        ("queens", QUEENS + "print('The number of valid arrangements is', len([*boards(int(input()), [])]))", "count"),
        ("queens", QUEENS + "for b in boards(int(input()), []): print(*(f'{r}-{c},' for r, c in enumerate(b)))", "all"),
        ("knights-tour", TOURS.replace("tour(n)", "tour(n, start)").replace("[(0, 0)], n", "[start], n"), "one"),
        ("knights-tour", TOURS.replace("tour(n)", "tour(n, x, y)").replace("[(0, 0)], n", "[(x, y)], n"), "one"),
        (
            "sudoku",
            SUDOKU + "def solve(grid):\n    mine = [row[:] for row in grid]\n"
            "    return fill(mine) and {(r, c): mine[r][c] for c in range(9) for r in range(9)}\n"
            "def solve_all(grids): return [solve(grid) for grid in grids]",
            "one",
        ),
        (
            "sudoku",
            SUDOKU.replace("fill(grid)", "fill()") + "n = int(input())\n"
            "grid = [list(map(int, input().split())) for _ in range(n)]\nprint(fill() and grid)",
            "one",
        ),
    ],
    ids=["arrangements", "0-1", "a start", "x and y", "a dict", "the size first"],
)
def test_further_forms(verdict, puzzle, source, result):
    assert verdict(source, puzzle) == result


@pytest.mark.slow
def test_a_cpp_function_that_lacks_its_return(verdict, program):
    program("c++")
    show = 'int show(int n) { printf("%d", count(n, 0, 0, 0, 0)); }'
    source = IN_C.partition("void main")[0] + show + 'int main() { int n; scanf("%d", &n); show(n); }'
    assert verdict(source, name="mine.cpp") == "count"
