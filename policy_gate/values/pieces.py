"""The known pieces of an unknown string, such as the text around the ID in `"agencies/${agency.id}"`."""

import base64
import re
from collections.abc import Iterable
from dataclasses import replace

from policy_gate.values.marks import Blank, Pieces
from policy_gate.values.types import ANY, STRING
from policy_gate.values.value import Unknown, Value, unmark, with_marks

# What rules see in place of a blank. To one that looks for secrets, a word in angle brackets is none.
FILLINGS = PLACEHOLDER, SOME_ID = "(unknown)", "<id>"

_MOST_PIECES, _MOST_CHARACTERS = 2_000, 1 << 20  # a larger text is wholly unknown
_ASSIGNED = re.compile(r"(.*_)?(id|urn|arn|ip|ip_v[46]|address)")
_OFTEN_EMPTY = re.compile(r"remote_((address_)?group_id|ip_prefix)|(.*_)?kms(_key)?_id|disk_encryption_id")


def is_often_empty(attribute: str) -> bool:
    """Whether a provider gives "" for an attribute of this name where the thing has no such setting."""
    return bool(_OFTEN_EMPTY.fullmatch(attribute))


def is_assigned(attribute: str) -> bool:
    """Whether an attribute of this name, if the provider sets it, is an ID or an address."""
    return bool(_ASSIGNED.fullmatch(attribute))


def pieces_of(value: str | Unknown) -> Pieces:
    if isinstance(value, str):
        return (value,)
    return value.pieces if is_text(value) else (Blank("text", value.causes),)


def is_text(value: Unknown) -> bool:
    """Whether it has pieces, and they are those of a string."""
    first = value.pieces[0] if value.pieces else None
    return (
        first is not None
        and value.type in (STRING, ANY)
        and (isinstance(first, str) or first.kind != "record")
    )


def with_pieces(value: Value, parts: Iterable[str | Blank]) -> Value:
    plain, marks = unmark(value)
    if type(plain) is not Unknown:
        return value
    pieces: list[str | Blank] = []
    texts: list[str] = []
    length = 0
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
            length += len(part)
        else:
            pieces += ["".join(texts), part]
            texts = []
        if len(pieces) > _MOST_PIECES or length > _MOST_CHARACTERS:
            return value
    return with_marks(replace(plain, pieces=tuple(filter(None, [*pieces, "".join(texts)]))), marks)


def as_sent(pieces: Pieces) -> str:
    return "".join(piece if isinstance(piece, str) else _filling(piece) for piece in pieces)


def _filling(blank: Blank) -> str:
    if blank.kind == "base64":
        return base64.b64encode(as_sent(blank.encoded).encode(errors="replace")).decode()
    return {"assigned": SOME_ID, "json": f'"{PLACEHOLDER}"'}.get(blank.kind, PLACEHOLDER)


def pieces_within(record: Unknown, attribute: str | None) -> Pieces:
    """Of an attribute or item of something that a provider fills in, as in `data.x.y.vpcs[0].id`."""
    if record.pieces != (Blank("record", record.causes),):
        return ()
    return (Blank("assigned", record.causes),) if attribute and is_assigned(attribute) else record.pieces
