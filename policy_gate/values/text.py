"""Terraform keeps every string in Unicode's composed form."""

import unicodedata
from collections.abc import Iterator

_MOST_MARKS = 30


def nfc(text: str) -> str:
    if text.isascii():
        return text
    if len(text) > _MOST_MARKS and any(map(_is_mark, set(text))):
        text = "".join(_with_breaks_in_marks(text))
    return unicodedata.normalize("NFC", text)


def _is_mark(character: str) -> bool:
    return bool(unicodedata.combining(unicodedata.normalize("NFD", character)[0]))


def _with_breaks_in_marks(text: str) -> Iterator[str]:
    """Unicode's stream-safe form, as in Terraform. Sorting an endless run of accents takes quadratic time."""
    marks, run = set(filter(_is_mark, set(text))), 0
    for character in text:
        run = run + 1 if character in marks else 0
        if run > _MOST_MARKS:
            yield "\N{COMBINING GRAPHEME JOINER}"
            run = 1
        yield character
