"""The outline of a Python file, from its syntax tree."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from solvers.submissions.choosing import SIZE_NAMES, Definition, Outline

Function: TypeAlias = ast.FunctionDef | ast.Lambda

_DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_PRINTING = {"print", "pprint", "stdout"}
_COMMAND_LINE = {"argv", "parse_args"}
_READING = {"input", "stdin", *_COMMAND_LINE}
EXITING = {"exit", "quit", "SystemExit"}


def outline_of(path: str, source: str, tree: ast.Module) -> Outline:
    """What the file defines, and what its other statements do."""
    outline = Outline(path, source)
    for definition in _definitions(tree):
        outline.definitions[definition.name] = definition
    statements = [one for one in tree.body if not _defines(one)]
    used = {name for statement in statements for name in _names_in(statement)}
    reached = outline.reached_from(used)
    outline.is_script = bool(used & _PRINTING) or any(one.prints for one in reached)
    outline.takes_input = bool(used & _READING) or any(one.uses & _READING for one in reached)
    outline.takes_input |= bool(re.search(r"""open\((0|["']/dev/stdin)""", source))
    outline.grid = next(_grids(tree), None)
    for definition in outline.definitions.values():
        definition.recurses |= definition in outline.reached_from(definition.uses) and not definition.is_class
        definition.further = _further_arguments(tree, definition)
    _find_instance(outline, tree, statements)
    return outline


def without_driver(outline: Outline, tree: ast.Module, function: str) -> ast.Module:
    """The file, less the statements that ask for input or try `function` out, and those that depend on them."""
    kept = []
    lost: set[str] = set()
    needed = {name for one in outline.reached_from([function]) for name in one.uses} - outline.instance_names
    for statement in tree.body:
        calls = outline.reached_from(_called_in(statement))
        reads = _names_in(statement).union(*(one.uses for one in calls)) & (_READING | lost)
        tries_out = any(one.name == function for one in calls)
        shows = isinstance(statement, ast.Expr) and bool(_names_in(statement) & (_PRINTING | EXITING))
        if reads <= _COMMAND_LINE and _bound_in(statement) & needed:  # a setting, such as VERBOSE
            reads = set()
        if _defines(statement) or _is_main_block(statement) or not (reads or tries_out or shows):
            kept.append(statement)
        else:
            lost |= _bound_in(statement)
    return ast.Module(kept, type_ignores=[])


def only_needed(outline: Outline, tree: ast.Module, function: str) -> ast.Module:
    """The statements that `function` depends on. A notebook's other cells draw, time things and install libraries."""
    own = {name for statement in tree.body for name in _names_given(statement)}
    needed = {function, "Solution", "sys"} | {name for one in outline.reached_from([function]) for name in one.uses}
    kept: list[ast.stmt] = []
    while True:
        wanted = [one for one in tree.body if _is_needed(one, needed & own)]
        if len(wanted) == len(kept):
            return ast.Module(wanted, type_ignores=[])
        kept = wanted
        needed = needed.union(*map(_names_in, kept))


def _is_needed(statement: ast.stmt, needed: set[str]) -> bool:
    """Whether it gives one of these names a value, or may change that value, as in `moves.append(...)`."""
    if isinstance(statement, ast.ImportFrom) and (statement.module == "__future__" or statement.names[0].name == "*"):
        return True
    changed = set()
    if not _defines(statement):
        holders = [node.value for node in ast.walk(statement) if isinstance(node, ast.Attribute | ast.Subscript)]
        changed = set(map(_name_of, holders)) | _called_in(statement)
    return bool((_names_given(statement) | changed) & needed)


def _names_given(statement: ast.stmt) -> set[str]:
    """The globals that it assigns, defines or imports."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    inside = list(ast.walk(statement))
    imported = {(one.asname or one.name).partition(".")[0] for one in inside if isinstance(one, ast.alias)}
    return _bound_in(statement) | imported | {one.name for one in inside if isinstance(one, ast.FunctionDef)}


def with_size_as_input(source: str) -> str | None:
    """The source with `N = int(input())` for a line such as `N = 8`. None unless it has exactly one such line."""
    names = "|".join(SIZE_NAMES)
    line = rf"(?im)^([ \t]*(?:{names})[ ]*(?::[ ]*int[ ]*)?=[ ]*)\d+(?=[ \t]*(?:#.*)?$)"
    changed, times = re.subn(line, r"\1int(input())", source)
    return changed if times == 1 else None


def may_define_a_solver(tree: ast.Module) -> bool:
    """Whether it has a class that could descend from Solver. Only running the file can tell."""
    bases = [base for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for base in node.bases]
    plain = {"object", "Exception", "ValueError", "NamedTuple", "Enum", "TestCase"}
    return any(ast.unparse(base).rpartition(".")[2] not in plain for base in bases)


def _defines(statement: ast.stmt) -> bool:
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    return is_lambda or isinstance(statement, _DEFINING) or bool(_guarded_functions(statement))


def _guarded_functions(statement: ast.stmt) -> list[ast.stmt]:
    """Those that are defined under `try` or `if`, as where a library may be missing."""
    if not isinstance(statement, ast.Try | ast.If) or _is_main_block(statement):
        return []
    blocks = [statement, *getattr(statement, "handlers", [])]
    inside = [one for block in blocks for one in block.body] + statement.orelse
    return [one for one in inside if isinstance(one, ast.FunctionDef)]


def _is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in _names_in(statement.test)


def _definitions(tree: ast.Module) -> Iterator[Definition]:
    """A function comes after a method of the same name, so it is the one that is kept."""
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef):
            yield from _of_class(statement)
    private = {}
    for statement in (one for outer in tree.body for one in _guarded_functions(outer) or [outer]):
        match statement:
            case ast.FunctionDef(name=name):
                if name.startswith("_"):
                    private[name] = _of_function(name, statement)
                yield _of_function(name, statement)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                yield _of_function(name, function)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name(id=old) | ast.Call(args=[ast.Name(id=old)])):
                if old in private:  # solve = cache(_solve)
                    yield replace(private[old], name=name)


def _of_class(node: ast.ClassDef) -> Iterator[Definition]:
    methods = [_of_function(one.name, one, is_method=True) for one in node.body if isinstance(one, ast.FunctionDef)]
    uses = {name for method in methods for name in method.uses}
    whole = Definition(node.name, [], 0, uses, is_class=True)
    whole.recurses = any(method.recurses for method in methods)
    whole.prints = any(method.prints for method in methods)
    yield whole
    needs_arguments = any(method.name == "__init__" and method.required for method in methods)
    if node.name == "Solution" and not needs_arguments:
        yield from methods


def _of_function(name: str, node: Function, is_method: bool = False) -> Definition:
    parameters = [one.arg for one in (*node.args.posonlyargs, *node.args.args)]
    is_static = "staticmethod" in map(ast.unparse, getattr(node, "decorator_list", []))
    if is_method and not is_static:
        parameters = parameters[1:]
    required = len(parameters) - len(node.args.defaults)
    if node.args.vararg:
        parameters.append(node.args.vararg.arg)
    inside = list(ast.walk(node))
    local = {one.arg for one in inside if isinstance(one, ast.arg)} | _bound_in(node)
    local |= {name for one in inside if isinstance(one, ast.comprehension) for name in _bound_in(one.target)}
    local |= {one.name for one in inside if isinstance(one, ast.FunctionDef) and one is not node}
    local -= {name for one in inside if isinstance(one, ast.Global) for name in one.names}
    first = parameters[0] if parameters else ""
    return Definition(
        name,
        parameters,
        required,
        _names_in(node) - local,
        is_method=is_method,
        recurses=any(one.name in _called_in(one) for one in inside if isinstance(one, ast.FunctionDef)),
        returns_data=isinstance(node, ast.Lambda) or any(map(_gives_data, _own_nodes(node))),
        prints=bool(_names_in(node) & _PRINTING),
        indexes_first=any(_indexes(one, first) for one in _own_nodes(node)),
        steps_first=any(_steps(one, name, first) for one in inside),
    )


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those of a function's body that are not within another function."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, Function):
            yield child
            yield from _own_nodes(child)


def _gives_data(node: ast.AST) -> bool:
    match node:
        case ast.Return(value=None | ast.Constant(value=None | True | False)):
            return False
    return isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)


def _indexes(node: ast.AST, parameter: str) -> bool:
    match node:
        case ast.Subscript(value=ast.Name(id=name)) | ast.For(iter=ast.Name(id=name)):
            return name == parameter
        case ast.comprehension(iter=ast.Name(id=name)):
            return name == parameter
        case ast.Call(func=ast.Name(id="len" | "enumerate"), args=[ast.Name(id=name)]):
            return name == parameter
    return False


def _steps(node: ast.AST, function: str, parameter: str) -> bool:
    match node:
        case ast.Call(args=[ast.BinOp(left=ast.Name(id=name), op=ast.Add()), *_]):
            return name == parameter and _name_of(node.func) == function
    return False


def _name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _names_in(node: ast.AST) -> set[str]:
    """The names and attributes that it reads. An `input()` whose result is dropped only waits for a key."""
    pauses = [one.value for one in ast.walk(node) if isinstance(one, ast.Expr)]
    unread = [one.func for one in pauses if isinstance(one, ast.Call) and _name_of(one.func) == "input"]
    named = [one for one in ast.walk(node) if isinstance(one, ast.Name | ast.Attribute)]
    read = [one for one in named if isinstance(one.ctx, ast.Load) and one not in unread]
    return {_name_of(one) for one in read if isinstance(one, ast.Name) or _is_method_or_stream(one)}


def _is_method_or_stream(attribute: ast.Attribute) -> bool:
    """Whether it is a method of the same class, or a stream. Any other attribute says nothing of a global."""
    return _name_of(attribute.value) in ("self", "Solution") or attribute.attr in _PRINTING | _READING | EXITING


def _called_in(node: ast.AST) -> set[str]:
    return {_name_of(one.func) for one in ast.walk(node) if isinstance(one, ast.Call)}


def _bound_in(node: ast.AST) -> set[str]:
    """The names that it assigns. A comprehension keeps its own."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.comprehension)]
    return {name for child in children for name in _bound_in(child)}


def _constant(node: ast.AST) -> Any:
    """The value of a literal, or else None."""
    with suppress(ValueError, TypeError):
        return ast.literal_eval(node)
    return None


def _grids(tree: ast.Module) -> Iterator[Any]:
    for node in ast.walk(tree):
        rows = _constant(node) if isinstance(node, ast.List | ast.Tuple) else None
        if rows and len(rows) >= 4 and all(isinstance(row, list | str) and len(row) == len(rows) for row in rows):
            yield rows


def _further_arguments(tree: ast.Module, function: Definition) -> tuple[Any, ...] | None:
    """For solve(grid, row, column), the zeros with which the file itself begins the search."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _name_of(node.func) == function.name:
            further = tuple(map(_constant, node.args[1:]))
            if further and len(node.args) == function.required and None not in further:
                return further
    return None


def _find_instance(outline: Outline, tree: ast.Module, statements: list[ast.stmt]) -> None:
    """The globals that come from input, from the main block, or from a size that the script hands to a function."""
    flat = [inner for one in statements for inner in getattr(one, "body", [one]) + getattr(one, "orelse", [])]
    calls = [node for one in flat for node in ast.walk(one) if isinstance(node, ast.Call)]
    own_calls = [call for call in calls if _name_of(call.func) in outline.definitions]
    handed = {ast.unparse(argument) for call in own_calls for argument in call.args}
    names = outline.instance_names
    for statement in flat:
        bound = _bound_in(statement)
        value = None
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            value = _constant(statement.value)
        if type(value) is int and any(name.lower() in SIZE_NAMES for name in bound):
            outline.size = value
            if handed & {*bound, str(value)}:
                names |= bound
        used = _names_in(statement)
        is_size = "int" in used or any(name.lower() in SIZE_NAMES for name in bound)
        if used & (names | _READING - _COMMAND_LINE) or (is_size and used & {"argv", "args"}):
            names |= bound
    in_main = {name for one in statements if _is_main_block(one) for name in _bound_in(one)}
    elsewhere = {name for one in statements if not _is_main_block(one) for name in _bound_in(one)}
    names |= in_main - elsewhere
    names -= _set_by_functions(tree)


def _set_by_functions(tree: ast.Module) -> set[str]:
    """The globals that some function of one or more parameters gives a fresh value."""
    names: set[str] = set()
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef) and function.args.args:
            inside = list(ast.walk(function))
            declared = {name for one in inside if isinstance(one, ast.Global) for name in one.names}
            assigned = {name for one in inside if isinstance(one, ast.Assign) for name in _bound_in(one)}
            names |= declared & assigned
    return names
