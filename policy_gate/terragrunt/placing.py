"""Parses the text of a `generate` block, and places each part of it in the file that generates it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import fields

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import GateError, LimitError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.syntax import Block, Body, Expression, Literal, Node, Template
from policy_gate.limits import check_deadline
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.explain.routes import plain
from policy_gate.terraform.explain.sites import GeneratingFile, Interpolated, Part
from policy_gate.terraform.loading.files import parse
from policy_gate.terragrunt.written import Written
from policy_gate.values.convert import convert
from policy_gate.values.marks import Blank, Cause
from policy_gate.values.pieces import pieces_of, with_pieces
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown

_MARKER = re.compile(r"\ue000(\d{1,9})\ue001")  # stands for an unknown; the characters are for private use
_ESCAPED = {"\n": "\\n", "\t": "\\t", "\r": "\\r"}


class Contents:
    """An unknown stretch is taken to stay inside the quotes that it is written in."""

    def __init__(self, written: Written) -> None:
        self._written = written
        self._blanks: list[Blank] = []
        self._starts: list[int] = []  # in the text: where each of the places begins
        self._places: list[tuple[int, int, bool]] = []  # its start and end, and whether it is copied as is
        self._length = 0
        self._file = GeneratingFile(written.span.file)
        self._interpolations: list[tuple[int, int, Expression]] = []  # each with its stretch of the text
        self.is_known = type(written.as_type(STRING)) is str
        expression = written.expression
        self.text = "".join(
            map(self._add, expression.parts if type(expression) is Template else [expression])
        )

    def parsed(self, name: str) -> Body | Expression:
        try:
            tree = parse(SourceFile(name, self.text))
        except LimitError:
            raise
        except GateError as error:
            if self._blanks:
                raise self._unknown() from None
            span = error.span if isinstance(error, TemplateError) else None
            place = self._place(span.start, span.end) if span else self._written.span
            raise TemplateError(f"In the generated {name}: {error.message}", place, error.hint) from None
        filled: set[int] = set()
        for node in _nodes(tree):
            if type(node) is Block:
                node.header_end = self._place(node.start, node.header_end).end
            elif type(node) is Literal:
                self._note_interpolations(node)
            node.file, node.start, node.end = self._place(node.start, node.end)
            if (
                type(node) is Literal
                and type(node.value) is str
                and self._blanks
                and _MARKER.search(node.value)
            ):
                filled.update(map(int, _MARKER.findall(node.value)))
                self._fill(node, node.value)
        # One that is left stood in a name or a comment, and may be code.
        if len(filled) != len(self._blanks) or (filled and name.endswith(".json")):
            raise self._unknown()
        return tree

    def _unknown(self) -> GateError:
        return self._written.unknown_error(self._written.value)

    def _add(self, part: Expression) -> str:
        value = plain(convert(evaluate(part, self._written.frame.scope), STRING))
        if not isinstance(value, str | Unknown):
            raise located(TemplateError("The contents cannot be null"), part.span)
        text = "".join(each if isinstance(each, str) else self._marker(each) for each in pieces_of(value))
        if type(part) is Literal:
            self._align(text, part.span)
        else:
            self._starts.append(self._length)
            self._places.append((part.start, part.end, False))
            self._interpolations.append((self._length, self._length + len(text), part))
        self._length += len(text)
        return text

    def _marker(self, blank: Blank) -> str:
        self._blanks.append(blank)
        marker = f"\ue000{len(self._blanks) - 1}\ue001"
        return f'"{marker}"' if blank.kind == "json" else marker

    def _align(self, text: str, span: Span) -> None:
        """The text is what is written, less a heredoc's opening and indentation, and with escapes undone."""
        source, at = span.file.text, span.start
        if source.startswith("<<", at) and span == self._written.expression.span:
            at = source.index("\n", at) + 1
        expected = -1
        for offset, character in enumerate(text):
            if not source.startswith((character, _ESCAPED.get(character, character)), at):
                at = max(source.find(character, at, min(span.end, at + 200)), at)
            if at != expected:
                check_deadline()
                self._starts.append(self._length + offset)
                self._places.append((at, span.end, True))
            expected = at + 1
            is_escaped = character in _ESCAPED and source.startswith("\\", at)
            at = min(at + 1 + is_escaped, span.end)

    def _place(self, start: int, end: int) -> Span:
        if not self._starts:
            return self._written.expression.span
        first, last = self._stretch(start), self._stretch(max(start, end - 1))
        return Span(self._file, first[0], max(first[0], last[1]))

    def _stretch(self, offset: int) -> tuple[int, int]:
        """What one character of the text comes from."""
        index = max(bisect_right(self._starts, offset) - 1, 0)
        start, end, is_copied = self._places[index]
        at = start + offset - self._starts[index]
        return (min(at, end), min(at + 1, end)) if is_copied else (start, end)

    def _note_interpolations(self, node: Literal) -> None:
        """So that a trace goes on from `acl = "${local.acl}"` to that local."""
        first = bisect_left(self._interpolations, node.start, key=lambda each: each[0])
        last = bisect_right(self._interpolations, node.end, key=lambda each: each[1])
        if inside := self._interpolations[first:last]:
            start, end, _ = inside[0]
            is_whole = len(inside) == 1 and (start - node.start, node.end - end) in ((0, 0), (1, 1))
            parts = [Part(part, self._written.frame) for _, _, part in inside]
            self._file.interpolated[node] = Interpolated(parts, is_whole)

    def _fill(self, node: Literal, text: str) -> None:
        parts = _MARKER.split(text)
        if any(int(number) >= len(self._blanks) for number in parts[1::2]):
            raise self._unknown()
        blanks = [self._blanks[int(number)] for number in parts[1::2]]
        causes = frozenset[Cause]().union(*(blank.causes for blank in blanks))
        if any(blank.kind == "json" for blank in blanks):
            node.value = Unknown(causes)
            return
        pieces = [blanks[index // 2] if index % 2 else part for index, part in enumerate(parts)]
        is_set = any(parts[::2]) or all(cause.kind != "function" for cause in causes)
        presence = Presence.SET if is_set else Presence.NOT_NULL
        node.value = with_pieces(Unknown(causes, STRING, not_null=True, presence=presence), pieces)


def _nodes(tree: Node) -> Iterator[Node]:
    pending: list[object] = [tree]
    seen: set[int] = set()
    while pending:
        item = pending.pop()
        if isinstance(item, Node) and id(item) not in seen:
            seen.add(id(item))
            pending += (getattr(item, each.name) for each in fields(item)[3:])
            yield item
        elif isinstance(item, dict | list | tuple):
            pending += item.values() if isinstance(item, dict) else item
