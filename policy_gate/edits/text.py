"""Edits as offsets into a text, and as the whole lines that they change."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from policy_gate.model.result import Edit
from policy_gate.source import SourceFile


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Lines(NamedTuple):
    """New lines in place of those from `start` up to `end`, counted from 0. They keep their line ends."""

    start: int
    end: int
    new: list[str]


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """The text from `start` to `end`. The splices are in order and lie within that."""
    pieces = []
    for splice in splices:
        pieces += [text[start : splice.start], splice.text]
        start = splice.end
    return "".join(pieces) + text[start:end]


def as_edit(file: SourceFile, splice: Splice) -> Edit:
    (line, column), (end_line, end_column) = file.position(splice.start), file.position(splice.end)
    return Edit(
        file=file.path, line=line, column=column, end_line=end_line, end_column=end_column, text=splice.text
    )


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Just past the line break."""
    return text.find("\n", offset) + 1 or len(text)


def indent_at(text: str, offset: int) -> str:
    before = text[line_start(text, offset) : offset]
    return before[: len(before) - len(before.lstrip(" \t"))]


def line_break_at(text: str, offset: int) -> str:
    """That of this line, or of the one before if it is the last."""
    found = text.find("\n", offset)
    found = text.rfind("\n") if found < 0 else found
    return "\r\n" if found > 0 and text[found - 1] == "\r" else "\n"


def split_lines(text: str) -> list[str]:
    """At line feeds alone, as git does."""
    *ended, last = text.split("\n")
    return [f"{line}\n" for line in ended] + ([last] if last else [])


def changed_lines(file: SourceFile, splices: Sequence[Splice]) -> list[Lines]:
    text, found = file.text, []
    runs: list[list[Splice]] = []
    for splice in splices:
        if runs and splice.start < max(line_end(text, runs[-1][-1].end), runs[-1][-1].end + 1):
            runs[-1].append(splice)
        else:
            runs.append([splice])
    for run in runs:
        start, end = line_start(text, run[0].start), line_end(text, run[-1].end)
        old, new = split_lines(text[start:end]), split_lines(spliced(text, run, start, end))
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        first = file.position(start)[0] - 1
        found.append(Lines(first, first + len(old), new))
    return found
