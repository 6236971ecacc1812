"""Finds known secrets in a text, in time linear in the text however many and long they are."""

import base64
import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias
from urllib.parse import quote, quote_plus

from policy_gate.source import Span
from policy_gate.terraform.secrets.nature import decoded_base64

Stretch: TypeAlias = tuple[int, int]

_PIECE = 24  # a longer secret is sought piece by piece, which bounds the work at each offset
_ANCHOR = 3
_DISTINCTIVE = 8  # a shorter secret counts only as a whole word, lest it shred other words
_DISTINCTIVE_WORD = 12  # likewise, for one of letters alone
_SHORTEST_LINE = 4
_LONGEST_DISGUISED = 1 << 16
_LONGEST_LAYERED = 256  # each layer of encoding multiplies the forms
_SEPARATING = ("\\n", "\\t", "\\r", " -p", "\t-p")  # an escape, or the option of `mysql -pSECRET`
_GO_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})


class SecretSearch:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._pieces: set[str] = set()
        lengths: dict[str, set[int]] = defaultdict(set)
        for form in {_folded(form) for secret in secrets for form in _forms(secret)}:
            last = max(len(form) - _PIECE, 0)
            self._pieces.update(form[start : start + _PIECE] for start in (*range(0, last, _PIECE), last))
        for piece in self._pieces:
            lengths[piece[:_ANCHOR]].add(len(piece))
        self._lengths = {anchor: sorted(found, reverse=True) for anchor, found in lengths.items()}
        self._anchor_lengths = {len(anchor) for anchor in lengths}

    def find(self, text: str) -> list[Stretch]:
        """Where secrets stand, in order and without overlaps."""
        folded, lengths = _folded(text), self._lengths
        found = []
        for size in self._anchor_lengths:
            for start in range(len(folded) - size + 1):
                for length in lengths.get(folded[start : start + size], ()):
                    piece = folded[start : start + length]
                    if piece in self._pieces and _stands_out(folded, start, piece):
                        found.append((start, start + len(piece)))
                        break
        return merged(found)


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined


def within(spans: Sequence[Span], outer: Span) -> list[Stretch]:
    """The parts of `spans`, which are in order and apart, that lie in `outer`."""
    first = bisect_right(spans, outer.start, key=lambda span: span.end)
    last = bisect_left(spans, outer.end, key=lambda span: span.start)
    return merged((max(span.start, outer.start), min(span.end, outer.end)) for span in spans[first:last])


def _folded(text: str) -> str:
    """Lower case, with every offset kept."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _stands_out(text: str, start: int, piece: str) -> bool:
    if len(piece) >= (_DISTINCTIVE_WORD if piece.isalpha() else _DISTINCTIVE):
        return True
    end = start + len(piece)
    is_apart = text.endswith(_SEPARATING, 0, start)
    joined_before = _is_word(piece[0]) and _is_word(text[max(start - 1, 0) : start]) and not is_apart
    return not joined_before and not (_is_word(piece[-1]) and _is_word(text[end : end + 1]))


def _is_word(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character == "_")


def _forms(secret: str) -> Iterator[str]:
    for text in filter(None, (secret.strip(), (decoded_base64(secret) or "").strip())):
        yield from _escaped(text)
        if len(text) <= _LONGEST_DISGUISED:
            yield from (text.upper(), *_in_url(text))
        if "\n" in text:
            for line in map(str.strip, text.splitlines()):
                if len(line) >= _SHORTEST_LINE:
                    yield from _escaped(line)
    if secret.strip():
        yield from _in_base64(_utf8(secret))
    if _DISTINCTIVE <= len(secret) <= _LONGEST_LAYERED:
        for text in {secret.strip(), *_escaped(secret), *_in_url(secret)}:
            for encoded in set(_in_base64(_utf8(text))):
                yield from (encoded, *_in_base64(encoded.encode()))


def _in_url(text: str) -> tuple[str, str]:
    return quote(_utf8(text), safe=""), quote_plus(_utf8(text))


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _escaped(text: str) -> set[str]:
    """As it is, and within the quotes of JSON (Go's too), JSON twice over, HCL, YAML, sh, Python or Go."""
    quoted = json.dumps(text, ensure_ascii=False)[1:-1]
    return {
        text,
        quoted,
        quoted.translate(_GO_ESCAPES),
        quoted.replace("${", "$${").replace("%{", "%%{"),
        json.dumps(text)[1:-1],
        json.dumps(quoted, ensure_ascii=False)[1:-1],
        json.dumps(quoted.translate(_GO_ESCAPES), ensure_ascii=False)[1:-1],
        text.replace("'", "''"),
        text.replace("'", "'\\''"),
        repr(text)[1:-1],
        re.sub(
            r"[^ -~]", lambda odd: "".join(f"\\x{byte:02x}" for byte in _utf8(odd[0])), _backslashed(text)
        ),
    }


def _backslashed(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _in_base64(data: bytes) -> Iterator[str]:
    """Encoded alone, and at each of the three alignments that it can have within a longer text."""
    encodings = [base64.b64encode(data).decode()]
    encodings.append(encodings[0].rstrip("="))
    for skipped in range(3):
        whole_groups = data[skipped : skipped + (len(data) - skipped) // 3 * 3]
        if len(inner := base64.b64encode(whole_groups).decode()) >= _DISTINCTIVE:
            encodings.append(inner)
    for encoded in encodings:
        if len(encoded) >= _SHORTEST_LINE:
            yield from (encoded, encoded.replace("+", "-").replace("/", "_"))
