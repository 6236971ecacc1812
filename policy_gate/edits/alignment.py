"""Keeps equals signs and trailing comments in the columns where `tofu fmt` wants them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from policy_gate.edits.text import Splice, line_end, line_start, spliced


def _string(depth: int) -> str:
    inner = rf"[$%]\{{(?:[^\"{{}}]++|\{{[^\"{{}}]*+\}}|{_string(depth - 1)})*+\}}|" if depth else ""
    return rf'"(?:[^"\\$%\n]++|\\.|\$\$\{{|%%\{{|{inner}[$%])*+"'


_OPAQUE = re.compile(
    rf"(?P<comment>(?:#|//)[^\r\n]*+)|{_string(3)}|/\*(?s:.*?)\*/"
    r"|<<-?(?P<mark>[\w-]++)\r?\n(?s:.*?)^[ \t]*+(?P=mark)(?=\r?$)",
    re.MULTILINE,
)
_EQUALS = re.compile(r"(?<![=!<>])=(?![=>])")


class _Gap(NamedTuple):
    """The spaces before an equals sign or a comment."""

    start: int
    end: int
    column: int  # where they start


def realigned(text: str, splices: Sequence[Splice], reach: int) -> list[Splice]:
    """With the spaces mended around them, wherever the lines were aligned before.

    A paragraph of more than `reach` characters is left as it is.
    """
    shape, result = _shape(text), []
    for start, end, inside in _paragraphs(shape, splices, reach):
        if end - start > reach or any(_mendings(text[start:end])):
            result += inside
        else:
            result += _folded(inside, list(_mendings(spliced(text, inside, start, end))), start)
    return sorted(result, key=lambda splice: splice[:2])


@lru_cache(maxsize=8)
def _shape(text: str) -> str:
    """As long as the text, with nothing left of strings, heredocs and comments but a comment's `#`."""
    return _OPAQUE.sub(lambda found: ("#" if found["comment"] else "x").ljust(len(found[0]), "x"), text)


def _paragraphs(shape: str, splices: Sequence[Splice], reach: int) -> list[tuple[int, int, list[Splice]]]:
    """The stretches of lines whose columns may depend on the splices."""

    def has_columns(start: int) -> bool:
        line = shape[start : line_end(shape, start)]
        return "=" in line or "#" in line

    found: list[tuple[int, int, list[Splice]]] = []
    for splice in splices:
        reached = found[-1][1] if found else 0
        start, end = line_start(shape, splice.start), max(line_end(shape, splice.end), reached)
        while start > max(reached, splice.start - reach) and has_columns(line_start(shape, start - 1)):
            start = line_start(shape, start - 1)
        while end <= start + reach and has_columns(end):
            end = line_end(shape, end)
        if found and start <= reached:
            found[-1][2].append(splice)
            found[-1] = (found[-1][0], end, found[-1][2])
        else:
            found.append((start, end, [splice]))
    return found


def _mendings(text: str) -> Iterator[Splice]:
    """In order. Lines that follow each other and all have an equals sign, or a comment, share its column."""
    lines = [(line.start(), line[0]) for line in re.finditer(r"[^\n]*\n?", _shape.__wrapped__(text))]
    signs = [_before_sign(start, line) for start, line in lines]
    sign_widths = _widths(signs)
    comments = []
    for (start, line), sign, width in zip(lines, signs, sign_widths, strict=True):
        gap = _gap(start, line, line.find("#"))
        shift = width - (sign.end - sign.start) if sign else 0
        comments.append(gap and gap._replace(column=gap.column + shift))
    wanted = [*zip(signs, sign_widths, strict=True), *zip(comments, _widths(comments), strict=True)]
    for gap, width in sorted((gap, width) for gap, width in wanted if gap):
        if text[gap.start : gap.end] != " " * width:
            yield Splice(gap.start, gap.end, " " * width)


def _before_sign(start: int, line: str) -> _Gap | None:
    """A value that goes on to the next line is not aligned."""
    sign = _EQUALS.search(line)
    rest = line[sign.end() :] if sign else ""
    is_whole = sum(map(rest.count, "([{")) == sum(map(rest.count, ")]}"))
    return _gap(start, line, sign.start()) if sign and is_whole else None


def _gap(start: int, line: str, position: int) -> _Gap | None:
    column = len(line[: max(position, 0)].rstrip(" \t"))
    return _Gap(start + column, start + position, column) if column else None


def _widths(gaps: Sequence[_Gap | None]) -> list[int]:
    widths = []
    for _, run in groupby(gaps, key=bool):
        columns = [gap.column if gap else 0 for gap in run]
        widest = max(columns)
        widths += [widest - column + 1 for column in columns]
    return widths


def _folded(splices: Sequence[Splice], mendings: list[Splice], start: int) -> list[Splice]:
    """The mendings count from `start` in the new text. Each lies within a splice's text, or between two."""
    result, shift = [], start
    mendings.reverse()
    for splice in splices:
        opening, inside = splice.start - shift, []
        while mendings and mendings[-1].start < opening + len(splice.text):
            mending = mendings.pop()
            if mending.start >= opening and mending.end <= opening + len(splice.text):
                inside.append(Splice(mending.start - opening, mending.end - opening, mending.text))
            elif mending.end <= opening:
                result.append(Splice(mending.start + shift, mending.end + shift, mending.text))
        result.append(splice._replace(text=spliced(splice.text, inside)))
        shift += splice.end - splice.start - len(splice.text)
    return result + [Splice(each.start + shift, each.end + shift, each.text) for each in mendings]
