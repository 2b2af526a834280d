"""The XML of an instance. No entity is expanded, nothing is fetched, and nothing goes unread."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

from lxml import etree

from solvers.errors import InputError
from solvers.formats.xcsp3.words import quoted, tidy

_HARMLESS = frozenset(["id", "note", "class", "as"])  # attributes that any element may have
_PARAMETER = re.compile(r"%(\.\.\.|[0-9]{1,9})")
_PROLOG_STEP = 256  # bytes


class Document:
    """A parsed file. `line` follows the reading, so that an error can say where it arose."""

    def __init__(self) -> None:
        self.line = 1

    def parse(self, data: bytes) -> "Node":
        try:
            self._refuse_doctype(data)
            self._root = etree.fromstring(data, parser())
        except etree.XMLSyntaxError as error:
            self.line = error.lineno or 1
            cause = re.sub(r", line \d+, column \d+$", "", " ".join(str(error.msg).split()))
            raise InputError(f"the XML is damaged or cut off: {cause[:200]}") from None
        return Node(self, self._root)

    def _refuse_doctype(self, data: bytes) -> None:
        """Reads only as far as the first element, so that no declaration of an entity is ever acted on."""
        prolog = _Prolog()
        scout = parser(prolog)
        try:
            for start in range(0, len(data), _PROLOG_STEP):
                scout.feed(data[start : start + _PROLOG_STEP])
                if prolog.is_over:
                    return
        except InputError:
            self.line = 1 + data.count(b"\n", 0, max(0, data.find(b"<!DOCTYPE")))
            raise

    def original(self, alias: etree._Element) -> etree._Element:
        """The element whose content this one borrows with `as`."""
        if len(alias) or (alias.text or "").strip():
            raise InputError(f"<{alias.tag}> has both the attribute as and content of its own")
        passed = {alias}
        element = alias
        while (name := element.get("as")) is not None:
            if name not in self._by_id or self._by_id[name] in passed:
                raise InputError(f"as={quoted(name)} names no element with content")
            element = self._by_id[name]
            passed.add(element)
        if "id" in alias.attrib:
            self._by_id[alias.get("id", "")] = element  # so that a long chain is followed once
        return element

    @cached_property
    def _by_id(self) -> dict[str, etree._Element]:
        return {element.get("id", ""): element for element in self._root.iterfind(".//*[@id]")}


class _Prolog:
    """A parser's target that only looks out for a DOCTYPE."""

    is_over = False

    def doctype(self, *_: object) -> None:
        raise InputError("a DOCTYPE is not supported: XCSP3 has none, and entities are not expanded")

    def start(self, *_: object) -> None:
        self.is_over = True

    def close(self) -> None:
        pass


def parser(target: _Prolog | None = None) -> etree.XMLParser:
    return etree.XMLParser(
        target=target,  # type: ignore[arg-type]
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,  # a table's text may be longer than 10 MB
        remove_comments=True,
        remove_pis=True,
    )


class Node:
    """An element. Whatever reads it asks for its attributes and children, and `finish` refuses the rest."""

    def __init__(self, document: Document, element: etree._Element) -> None:
        self.document = document
        self.tag = str(element.tag)
        self.line = document.line = cast("int | None", element.sourceline) or 1
        self._element = element
        self.content = element if element.get("as") is None else document.original(element)
        self._asked: set[str] = set()
        self._is_read = False
        self.memory: dict[Hashable, Any] = {}  # what the uses of a template share

    def attribute(self, name: str, default: str = "", among: Sequence[str] = ()) -> str:
        self._asked.add(name)
        value = self._element.get(name, default).strip()
        if among and value not in among:
            self.document.line = self.line
            raise InputError(f"{name}={quoted(value)} is not supported in <{self.tag}>, only {', '.join(among)}")
        return value

    @property
    def title(self) -> str | None:
        """Its id, or else its note."""
        return self._element.get("id", "").strip() or self._element.get("note", "").strip() or None

    def flag(self, name: str, default: bool = False) -> bool:
        return self.attribute(name, str(default).lower(), ["true", "false"]) == "true"

    @property
    def has_children(self) -> bool:
        return len(self.content) > 0

    @cached_property
    def text(self) -> str:
        if self.has_children:
            raise Node(self.document, self.content[0]).unsupported(self)
        self._is_read = True
        return tidy(self.content.text or "")

    def each_child(self) -> Iterator["Node"]:
        """The children one at a time, each finished once the next is asked for."""
        for child in self.walk():
            yield child
            child.finish()

    @cached_property
    def children(self) -> list["Node"]:
        """The children all at once. Those that no one reads are refused by `finish`."""
        return list(self.walk())

    def walk(self) -> Iterator["Node"]:
        """The children, which the caller must finish."""
        self._is_read = True
        self._refuse_text(self.content.text)
        for element in self.content:
            child = Node(self.document, element)
            self._refuse_text(element.tail)
            yield child

    def _refuse_text(self, text: str | None) -> None:
        if text and not text.isspace():
            raise InputError(f"<{self.tag}> holds elements, not the text {quoted(text.strip())}")

    def excuse(self) -> None:
        """Let it go unread, where it can change no answer."""
        self._is_read = True
        self._asked.update(map(str, self._element.attrib))
        vars(self).pop("children", None)

    def finish(self) -> None:
        """Refuse any attribute or child that was not read."""
        for name in self._element.attrib:
            if name not in self._asked and name not in _HARMLESS:
                self.document.line = self.line
                raise InputError(f"the attribute {quoted(str(name))} of <{self.tag}> is not supported")
        for child in vars(self).get("children", ()):
            if not child._is_read:
                raise child.unsupported(self)
            child.finish()

    def unsupported(self, parent: "Node") -> InputError:
        self.document.line = self.line
        return InputError(f"<{self.tag[:40]}> is not supported here in <{parent.tag}>")

    @cached_property
    def parameters(self) -> tuple[int, bool]:
        """As a template: how many numbered parameters it takes, and whether it has %... for the rest."""
        texts = [node.content.text or "" for node in (self, *(self.children if self.has_children else ()))]
        found = {name for text in texts for name in _PARAMETER.findall(text)}
        return max((int(name) + 1 for name in found - {"..."}), default=0), "..." in found


def substituted(text: str, arguments: Sequence[str], numbered: int) -> str:
    """A template's text with its arguments. %... stands for those after the `numbered` ones."""

    def argument(parameter: re.Match[str]) -> str:
        if parameter[1] != "...":
            return arguments[int(parameter[1])]
        is_in_brackets = text[parameter.start() - 1 : parameter.start()] in ("(", ",", "{")
        return ("," if is_in_brackets else " ").join(arguments[numbered:])

    return _PARAMETER.sub(argument, text)
