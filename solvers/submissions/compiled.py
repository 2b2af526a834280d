"""A student's Java, C or C++ file. It is compiled once, and run afresh for each call.

A program gets the instance on its command line and on its standard input. LeetCode's class gets a `main` of ours.
"""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from solvers.backends.programs.process import ProgramRun
from solvers.errors import BadAnswer, InputError, Unclear
from solvers.formats.files import TextFile
from solvers.interface import Solver
from solvers.registry import COMPILERS
from solvers.submissions import leetcode_mains
from solvers.submissions.backend import Submission, likeliest_puzzle
from solvers.submissions.choosing import SIGNATURES, Definition, NoEntry, Outline, leetcode_puzzle
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.questions import WANTS_MORE, Caller, Question, Reply

_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT_OR_LITERAL = re.compile(rf"//[^\n]*|/\*.*?\*/|{_STRING}|'(?:\\.|[^'\\\n])'", re.DOTALL)
_MAIN = re.compile(r"\bmain\s*\([^()]*\)[\w\s,.]*\{")
_READ = r"\b(?:scanf|scanf_s|getline|fgets|gets|System\s*\.\s*in)\b|\bcin\s*>>|\bstdin\s*,|=\s*getchar"
_TAKES_INPUT = re.compile(  # It reads, or it indexes the last parameter of its main.
    rf"{_READ} | \bmain \s* \( [^()]*? \b(\w+) [\s\[\]]* \) (?s:.*) \b\1 \s* \[ \s* \w", re.VERBOSE
)
_PROMPT = re.compile(  # a text that is printed just before something is read
    rf"""
    ({_STRING}) [^;"]* ;
    (?: \s* [\w.]*flush\(\w*\); | \s* int[ ][\w, ]+; )*
    [^;{{}}"]* (?: {_READ} | \.next | readLine )
    """,
    re.VERBOSE,
)
_SIZE = re.compile(r"(?:#\s*define\s+(?:n|size|board_size)\s|\bint\s+(?:n|size|board_?size)\s*=)\s*(\d+)", re.I)
_ROWS = re.compile(r"\{ \s* (?: \{ [\d\s,]* \} \s* ,? \s* ){9} \}", re.VERBOSE)
_LONGEST_COMPLAINT = 4000  # characters


def compiled_backend(path: str, name: str) -> type[Solver]:
    """The backend of a file, or of its LeetCode method `name`. Raises InputError with the compiler's error."""
    its_outline = outline_of(path, TextFile(path, Path()).whole())
    methods = [name] if name in its_outline.definitions else list(its_outline.definitions)
    if len(methods) > 1:
        raise Unclear(f"{path} has several candidates ({', '.join(methods)}): name one, as {path}:{methods[-1]}")
    if not methods and not its_outline.is_script:
        raise NoEntry(f"{path} has no main, and no class Solution with one of LeetCode's methods")
    program = _Program(its_outline, methods[0] if methods else "")

    class Compiled(Submission):
        """A Java, C or C++ file of the user's."""

        scope = PUZZLES[likeliest_puzzle(its_outline, program.name)].scope
        outline = its_outline
        declared = leetcode_puzzle(its_outline, program.name)

        @classmethod
        def new_caller(cls, puzzle: str) -> Caller:
            return program

    return Compiled


def outline_of(path: str, source: str) -> Outline:
    """Its definitions are LeetCode's methods alone, since the types of any other function would have to be guessed."""
    code = _code_of(source)
    outline = Outline(path, source, is_script=bool(_MAIN.search(code)), takes_input=bool(_TAKES_INPUT.search(code)))
    if re.search(r"\b(class|struct)\s+Solution\b", code):
        for name, pattern in leetcode_mains.DECLARATIONS.items():
            if re.search(pattern, code):
                [signature] = [one for one in SIGNATURES.values() if name in one.leetcode]
                parameters = ["n"] if signature.given == "n" else ["board", "word"][: signature.arguments]
                outline.definitions[name] = Definition(name, parameters, len(parameters), set(), returns_data=True)
    if size := _SIZE.search(code):
        outline.size = int(size[1])
    if rows := _ROWS.search(code):
        outline.grid = [re.findall(r"\d+", row) for row in rows[0].split("}")[:9]]
    return outline


def _code_of(source: str) -> str:
    """The source, without its comments and the text of its literals."""
    return _COMMENT_OR_LITERAL.sub(" ", source)


class _Program:
    """The compiled file, as a Caller. `name` is LeetCode's method, or empty for a program with its own `main`."""

    def __init__(self, outline: Outline, name: str) -> None:
        self.name = name
        self._outline = outline
        self._path = Path(outline.path)
        self._temporary = TemporaryDirectory(prefix="cpbench-")  # It lasts as long as this object does.
        self._folder = Path(self._temporary.name)
        self._prompts = [part for text in _PROMPT.findall(outline.source) for part in re.split(r"\\.", text[1:-1])]
        if self._path.suffix == ".java":
            self._words = self._build_java()
        else:
            self._words = self._build_native()

    def __call__(self, question: Question) -> Reply:
        with ProgramRun([*self._words, *question.words.values()], stdin=question.text.encode()) as program:
            printed = program.text()
            code = program.exit_code()
            complaint = program.complaint()
        if code < 0:
            raise BadAnswer(f"{complaint}\nit crashed: {signal.strsignal(-code)}".lstrip())
        if "NoSuchElementException" in complaint and "java.util.Scanner" in complaint:
            raise Unclear(WANTS_MORE)
        if code and complaint:  # A code alone says nothing: `void main` ends with any number.
            exception = re.search(r'Exception in thread "main" (.*)', complaint)
            raise BadAnswer(f"{complaint}\n{exception[1] if exception else f'it ended with code {code}'}")
        if self.name:
            printed, _, answer = printed.partition(leetcode_mains.MARK)
            value = json.loads(answer or "null")
            return Reply(filled=value) if self.name == "solveSudoku" else Reply(value, printed)
        for prompt in self._prompts:  # A prompt would run into the first row of a board.
            if re.search("[A-Za-z]{2}", prompt):
                printed = printed.replace(prompt, "\n", 1)
        return Reply(printed=printed, fixed=not self._outline.takes_input)

    def _build_java(self) -> list[str]:
        """A course site renames files, so a copy is compiled under the name that its public class needs."""
        source = self._outline.source
        code = _code_of(source)
        package = re.search(r"\bpackage\s+([\w.]+)\s*;", code)
        prefix = f"{package[1]}." if package else ""
        public = re.search(r"\bpublic\s+(?:final\s+)?class\s+(\w+)", _top_level(code))
        copy = self._folder / f"{public[1] if public else self._path.stem}.java"
        files = [copy]
        if self.name:
            opening = package[0] if package else ""
            source = source.replace(opening, opening + leetcode_mains.JAVA_IMPORTS, 1)
            main_class = leetcode_mains.JAVA_CLASS
            files.append(self._folder / f"{main_class}.java")
            files[-1].write_text(opening + leetcode_mains.in_java(self.name))
        else:
            before_main = _top_level(_MAIN.split(code)[0])
            main_class = ["Main", *re.findall(r"\b(?:class|enum|interface|record)\s+(\w+)", before_main)][-1]
        copy.write_text(source, encoding="utf-8")
        root = self._path.parent.joinpath(*[".."] * prefix.count("."))
        classes = str(self._folder / "classes")
        flags = ["-encoding", "UTF-8", "-nowarn", "-proc:none", "-sourcepath", str(root), "-d", classes]
        self._require(self._compile(*flags, *files))
        return ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp", classes, prefix + main_class]

    def _build_native(self) -> list[str]:
        """The files beside it that have no `main` are linked in only if it needs them."""
        source = f"#line 1 {json.dumps(str(self._path), ensure_ascii=False)}\n{self._outline.source}\n"
        copy = self._folder / f"source{self._path.suffix}"
        copy.write_text(leetcode_mains.in_cpp(self.name, source) if self.name else source, encoding="utf-8")
        program = str(self._folder / "program")
        home = self._path.parent
        flags = ["-O2", "-iquote", str(home), "-I", str(home / "../include"), "-o", program, str(copy)]
        flags += ["-w"] if self._path.suffix == ".c" else ["-std=gnu++20", "-Werror=return-type"]
        complaint = self._compile(*flags, "-lm")
        if complaint and "return-type" in complaint:
            # A C++ function that lacks its `return` works as its author compiled it, but crashes once it is optimised.
            flags += ["-O0", "-w"]
            complaint = self._compile(*flags, "-lm")
        if complaint and re.search("undefined (reference|symbol)", complaint, re.IGNORECASE):
            others = [file.absolute() for file in sorted(home.glob(f"*{self._path.suffix}")) if file.name not in source]
            parts = [file for file in others if not _MAIN.search(_code_of(file.read_text("utf-8", "replace")))]
            complaint = self._compile(*flags, "-w", *parts, "-lm")
        self._require(complaint)
        return [program]

    def _compile(self, *arguments: str | Path) -> str | None:
        """What the compiler says, if it fails."""
        compiler = COMPILERS[self._path.suffix]
        if not shutil.which(compiler):
            raise InputError(f"{self._path} needs the compiler {compiler}, which is not on the PATH")
        ended = subprocess.run([compiler, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
        return ended.stderr.decode(errors="replace").replace(f"{self._folder}/", "") if ended.returncode else None

    def _require(self, complaint: str | None) -> None:
        if complaint is not None:
            first = re.search(r".*(\berror\b|undefined reference).*|$", complaint)
            assert first
            raise InputError(f"{complaint[:_LONGEST_COMPLAINT].rstrip()}\nit does not compile: {first[0]}")


def _top_level(code: str) -> str:
    """The code that is within no braces."""
    depth = 0
    kept = []
    for part in re.split(r"([{}])", code):
        depth += (part == "{") - (part == "}")
        if depth == 0:
            kept.append(part)
    return " ".join(kept)
