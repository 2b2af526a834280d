"""A `main` for LeetCode's class Solution, in Java and in C++.

Each takes the instance from its command line, calls one method, and prints MARK and then the answer as JSON.
"""

MARK = "\n#answer#"

# A method counts only if it has LeetCode's own types.
_BOARD = r"(?:char\s*\[\s*\]\s*\[\s*\]|[^(),]*vector\s*<\s*char\s*>\s*>)[^(),]*"
DECLARATIONS = {
    "solveNQueens": r"(?i:string)\s*>\s*>\s*solveNQueens\s*\(\s*int\s+\w+\s*\)",
    "totalNQueens": r"\b(?:int|long)\s+totalNQueens\s*\(\s*int\s+\w+\s*\)",
    "solveSudoku": rf"\w\s+solveSudoku\s*\(\s*{_BOARD}\)",
    "exist": rf"\w\s+exist\s*\(\s*{_BOARD},[^(),]*\)",
}

JAVA_CLASS = "CpbenchMain"
JAVA_IMPORTS = "import java.util.*; import java.util.function.*; import java.util.stream.*; "  # as LeetCode has
_JAVA_CALLS = {
    "solveNQueens": "new Solution().solveNQueens(Integer.parseInt(words[0]))",
    "totalNQueens": "new Solution().totalNQueens(Integer.parseInt(words[0]))",
    "solveSudoku": """board(words[0].replace('0', '.').split("(?<=\\\\G.{9})"));
        new Solution().solveSudoku((char[][]) answer)""",
    "exist": 'new Solution().exist(board(words[0].split("/")), words[1])',
}
_JAVA = r"""
import java.util.*;

class CpbenchMain {
    static char[][] board(String[] rows) {
        return Arrays.stream(rows).map(String::toCharArray).toArray(char[][]::new);
    }

    static String json(Object value) {
        if (value instanceof char[]) return json(new String((char[]) value));
        if (value instanceof Object[]) return json(Arrays.asList((Object[]) value));
        if (value instanceof String) return '"' + ((String) value).replaceAll("[^ !#-Z_a-z]", "?") + '"';
        if (!(value instanceof List)) return String.valueOf(value);
        StringJoiner items = new StringJoiner(",", "[", "]");
        for (Object item : (List<?>) value) items.add(json(item));
        return items.toString();
    }

    public static void main(String[] words) throws Exception {
        Object answer = CALL;
        System.out.print("\n#answer#" + json(answer));
    }
}
"""

_CPP_CALLS = {
    "solveNQueens": "auto answer = Solution().solveNQueens(atoi(words[1]))",
    "totalNQueens": "long long answer = Solution().totalNQueens(atoi(words[1]))",
    "solveSudoku": "auto answer = cpbench::board(words[1], true); Solution().solveSudoku(answer)",
    "exist": """auto board = cpbench::board(words[1], false);
    string word = words[2];
    long long answer = Solution().exist(board, word)""",
}
_CPP_HEADERS = (
    "algorithm array bitset climits cmath cstdio cstdlib cstring deque functional iostream list map memory numeric "
    "queue set sstream stack string tuple unordered_map unordered_set vector"
)
_CPP = r"""
#undef main
namespace cpbench {
vector<vector<char>> board(string cells, bool is_sudoku) {
    vector<vector<char>> rows(1);
    for (char cell : cells) {
        if (cell == '/' || (is_sudoku && rows.back().size() == 9)) rows.emplace_back();
        if (cell != '/') rows.back().push_back(is_sudoku && cell == '0' ? '.' : cell);
    }
    return rows;
}

string json(long long number) { return to_string(number); }

string json(string text) {
    for (char& letter : text) if (letter < ' ' || letter == '"' || letter == '\\') letter = '?';
    return '"' + text + '"';
}

string json(vector<char> row) { return json(string(row.begin(), row.end())); }

template <class Item> string json(vector<Item> items) {
    string text;
    for (auto& item : items) text += (text.empty() ? "" : ",") + json(item);
    return "[" + text + "]";
}
}

int main(int, char** words) {
    CALL;
    cout.flush();
    fflush(stdout);
    printf("\n#answer#%s", cpbench::json(answer).c_str());
}
"""


def in_java(method: str) -> str:
    """A file with the class JAVA_CLASS."""
    return _JAVA.replace("CALL", _JAVA_CALLS[method])


def in_cpp(method: str, source: str) -> str:
    """The whole program: the headers that LeetCode includes, the `source` with its own `main` set aside, and ours."""
    headers = "".join(f"#include <{header}>\n" for header in _CPP_HEADERS.split())
    opening = f"{headers}using namespace std;\n#define main cpbench_unused_main\n"
    return opening + source + _CPP.replace("CALL", _CPP_CALLS[method])
