"""A text that is partly known: what OPA is sent in its place, and which parts of it are gaps.

`jsonencode({ Action = "a:b", Resource = "key/${key.id}" })` is sent as
`{"Action":"a:b","Resource":"key/<id>"}`. A rule that looks at the text as a whole reads an unknown. One that
parses it reads an unknown only at `Resource`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.uncertain import Vague, Wording
from policy_gate.rego.reads.builtins import CANNOT_SAY, parse_json
from policy_gate.rego.reads.terms import ANY_ID, PARSED
from policy_gate.values.marks import Blank, Cause, Pieces
from policy_gate.values.pieces import SOME_ID, as_sent

_SLOT = re.compile("\ue000([0-9]+)\ue001")  # private characters around a blank's number, while it is parsed


class OpenPart(NamedTuple):
    path: AttributePath  # from the text, through lenses
    marker: Vague
    causes: frozenset[Cause]


def open_parts(pieces: Pieces, cursor: Cursor) -> list[OpenPart]:
    """The unknowns within the text, as far as rules look into it. The last is the text itself."""
    found: list[OpenPart] = []
    _mark(pieces, cursor, (), found)
    return found


def _mark(pieces: Pieces, cursor: Cursor, path: AttributePath, found: list[OpenPart]) -> Json:
    blanks = [piece for piece in pieces if isinstance(piece, Blank)]
    if not blanks:
        return as_sent(pieces)
    seen: dict[str, Json] = {}
    if ANY_ID in cursor.named:
        seen[ANY_ID] = _mark(_with_ids(pieces), cursor.step(ANY_ID), (*path, ANY_ID), found)
    if PARSED in cursor.named:
        inner: list[OpenPart] = []
        with suppress(*CANNOT_SAY):
            seen[PARSED] = _mark_value(_parsed(pieces), blanks, cursor.step(PARSED), (*path, PARSED), inner)
            found += inner
    marker = replace(_wording(pieces), known_part=seen)
    found.append(OpenPart(path, marker, frozenset().union(*(blank.causes for blank in blanks))))
    return marker


def _wording(pieces: Pieces) -> Wording:
    texts, blanks = [""], []
    for piece in pieces:
        if isinstance(piece, str):
            texts[-1] += piece
        else:
            texts.append("")
            blanks.append(piece)
    is_encoded = len(pieces) == len(blanks) == 1 and blanks[0].kind == "base64"
    decoded = _wording(blanks[0].encoded) if is_encoded else None
    return Wording(
        defined=True,
        is_set=any(texts)
        or any(blank.kind == "assigned" for blank in blanks)
        or bool(decoded and decoded.is_set),
        pieces=tuple(texts),
        assigned=frozenset(at for at, blank in enumerate(blanks) if blank.kind == "assigned"),
        decoded=decoded,
    )


def _with_ids(pieces: Pieces) -> Pieces:
    filled: list[str | Blank] = []
    for piece in pieces:
        if isinstance(piece, Blank) and piece.kind == "base64":
            encoded = piece._replace(encoded=_with_ids(piece.encoded))
            is_known = all(isinstance(inner, str) for inner in encoded.encoded)
            filled.append(as_sent((encoded,)) if is_known else encoded)
        else:
            filled.append(SOME_ID if isinstance(piece, Blank) and piece.kind == "assigned" else piece)
    return tuple(filled)


def _parsed(pieces: Pieces) -> Json:
    """With a slot for each blank. Free text could close a quote and add a statement, so it is refused."""
    parts: list[str] = []
    number = 0
    for piece in pieces:
        if isinstance(piece, str):
            if "\ue000" in piece or "\\ue000" in piece.lower():
                raise ValueError
            parts.append(piece)
        elif piece.kind == "text":
            raise ValueError
        else:
            slot, number = f"\ue000{number}\ue001", number + 1
            parts.append(f'"{slot}"' if piece.kind == "json" else slot)
    return parse_json("".join(parts))


def _mark_value(
    value: Json, blanks: Sequence[Blank], cursor: Cursor, path: AttributePath, found: list[OpenPart]
) -> Json:
    if isinstance(value, dict):
        if any(map(_SLOT.search, value)):
            raise ValueError
        return {
            key: _mark_value(item, blanks, cursor.step(key), (*path, key), found)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [
            _mark_value(item, blanks, cursor.step(at), (*path, at), found) for at, item in enumerate(value)
        ]
    if not isinstance(value, str):
        return value
    pieces = tuple(_unescaped(value, blanks))
    if isinstance(first := pieces[0], Blank) and first.kind == "json":
        found.append(OpenPart(path, Vague(defined=True), first.causes))
        return found[-1].marker
    return _mark(pieces, cursor, path, found)


def _unescaped(text: str, blanks: Sequence[Blank]) -> Iterator[str | Blank]:
    for position, part in enumerate(_SLOT.split(text)):
        if position % 2:
            blank = blanks[int(part)]
            yield blank._replace(kind="text") if blank.kind == "quoted" else blank
        elif part or not text:
            yield part
