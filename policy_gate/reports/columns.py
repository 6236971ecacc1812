"""Text measured in a terminal's cells, of which a Chinese character takes two."""

import re
import unicodedata
from collections.abc import Iterator

_WIDE = "\u2e80-\u9fff\uff00-\uff60"
_OPENING, _CLOSING = "（“《", "，。、；：！？）”》"
# A line may break at a space or beside a wide character, but punctuation stays with its word.
_UNBROKEN = rf"( *)([{_OPENING}]*(?:[{_WIDE}]|[^ {_WIDE}]+)[{_CLOSING}]*)"


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
    )


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def wrapped(text: str, cells: int) -> Iterator[str]:
    """A word that is longer than a line is left whole."""
    line = ""
    for gap, word in re.findall(_UNBROKEN, text):
        if line and width(line + gap + word) > cells:
            yield line
            line = ""
        line += gap + word if line else word
    if line:
        yield line
