"""Rego's string built-ins on a text that is partly known. Each raises ValueError where it cannot say."""

import re
from collections.abc import Callable
from dataclasses import replace

from policy_gate.model.stack import Json
from policy_gate.rego.input.uncertain import NEVER_ASSIGNED, Members, Wording
from policy_gate.rego.reads.builtins import BUILTINS, TYPE_TESTS


def _starts_with(text: Wording, start: str) -> bool:
    first = text.pieces[0]
    if len(first) >= len(start) or not start.startswith(first):
        return first.startswith(start)
    if 0 in text.assigned and start[len(first)] in NEVER_ASSIGNED:
        return False
    raise ValueError


def _ends_with(text: Wording, end: str) -> bool:
    last_blank = len(text.pieces) - 2
    assigned = frozenset(last_blank - at for at in text.assigned)
    mirrored = Wording(pieces=tuple(piece[::-1] for piece in reversed(text.pieces)), assigned=assigned)
    return _starts_with(mirrored, end[::-1])


def _contains(text: Wording, part: str) -> bool:
    if any(part in piece for piece in text.pieces):
        return True
    barred = NEVER_ASSIGNED.intersection(part)
    is_beyond_blanks = barred == set(part) or barred.difference(*text.pieces)
    if is_beyond_blanks and len(text.assigned) == len(text.pieces) - 1:
        return False
    raise ValueError


def _split(text: Wording, separator: str) -> Members:
    """The parts that lie wholly within known text are sure. A blank may hold further separators."""
    if len(separator) != 1:
        raise ValueError
    last = len(text.pieces) - 1
    parts = [
        part
        for at, piece in enumerate(text.pieces)
        for part in piece.split(separator)[at > 0 : None if at == last else -1]
    ]
    return Members(defined=True, items=tuple(parts))


def _is_base64(text: Wording) -> bool:
    if text.decoded is None and all(re.fullmatch(r"[A-Za-z0-9+/=\r\n]*", piece) for piece in text.pieces):
        raise ValueError
    return text.decoded is not None


def _decoded(text: Wording) -> Wording:
    if text.decoded is None:
        raise ValueError
    return text.decoded


def _in_case(name: str) -> Callable[[Wording], Wording]:
    change = BUILTINS[name].function
    return lambda text: replace(text, pieces=tuple(map(change, text.pieces)), known_part=None, decoded=None)


_FUNCTIONS: dict[str, Callable[..., Json]] = {
    "startswith": _starts_with,
    "endswith": _ends_with,
    "contains": _contains,
    "split": _split,
    "lower": _in_case("lower"),
    "upper": _in_case("upper"),
    "base64.is_valid": _is_base64,
    "base64.decode": _decoded,
}


def call_on_wording(name: str, text: Wording, others: list[Json]) -> Json:
    if name in TYPE_TESTS:
        return "string" in TYPE_TESTS[name]
    if not all(isinstance(other, str) for other in others):
        raise ValueError
    return _FUNCTIONS[name](text, *others)
