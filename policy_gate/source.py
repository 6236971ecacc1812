"""Source text, and places in it. Offsets and columns count code points."""

import codecs
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from policy_gate.errors import InputError


class SourceFile:
    """The text of one file, under the path that reports show for it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_span(self, line: int) -> "Span":
        """One line, without its line break."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return Span(self, start, end - 1 if self.text.endswith("\r", start, end) else end)

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"


class Span(NamedTuple):
    file: SourceFile
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.file.position(self.start)[0]

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]


def decode_text(data: bytes, path: str) -> str:
    """The text of a UTF-8 file, less its byte-order mark. Any other encoding is refused by name."""
    hint = "Save the file as UTF-8."
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        raise InputError("The file is UTF-16, not UTF-8", hint, path, 1)
    if b"\n" not in data and b"\r" in data.rstrip():  # one comment would swallow the whole file
        raise InputError("The file's lines end in CR alone", "Save it with LF or CRLF line ends.", path, 1)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            "The file is not UTF-8; it may be GBK or another Windows code page",
            hint,
            path,
            error.object.count(b"\n", 0, error.start) + 1,
        ) from None
