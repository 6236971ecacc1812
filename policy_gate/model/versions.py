"""Which versions a constraint such as `~> 1.2, != 1.2.5` allows."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from policy_gate.errors import InputError

_VERSION = re.compile(r"v?([0-9]{1,18}(?:\.[0-9]{1,18}){0,2})(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?")
_CLAUSE = re.compile(r"\s*(~>|[<>!]=|[<>=]?)\s*(\S+)\s*")


class _Version(NamedTuple):
    """In order of age."""

    numbers: tuple[int, ...]
    is_released: bool
    prerelease: str


def admits(constraint: str | None, version: str) -> bool:
    """A pre-release is allowed only by a constraint that names it exactly."""
    clauses = [_clause(text) for text in constraint.split(",")] if constraint else []
    found = _parse(version)
    if found is None or not (found.is_released or any(sign in ("", "=") for sign, _, _ in clauses)):
        return False
    return all(_holds(found, *clause) for clause in clauses)


def newest(versions: Iterable[str], constraint: str | None) -> str | None:
    allowed = [(parsed, each) for each in versions if (parsed := _parse(each)) and admits(constraint, each)]
    return max(allowed)[1] if allowed else None


def _parse(text: str) -> _Version | None:
    match = _VERSION.fullmatch(text)
    return match and _Version((*map(int, match[1].split(".")), 0, 0)[:3], not match[2], match[2] or "")


def _clause(text: str) -> tuple[str, _Version, int]:
    """The operator, the version, and how many of its numbers `~>` holds fixed: none for `~> 1`."""
    match = _CLAUSE.fullmatch(text)
    wanted = match and _parse(match[2])
    if match is None or wanted is None:
        raise InputError(f'"{text.strip()}" is not a version constraint', 'Write one such as "~> 1.2".')
    return match[1], wanted, re.split("[-+]", match[2])[0].count(".")


def _holds(found: _Version, sign: str, wanted: _Version, fixed: int) -> bool:
    return {
        "": found == wanted,
        "=": found == wanted,
        "!=": found != wanted,
        "<": found < wanted,
        "<=": found <= wanted,
        ">": found > wanted,
        ">=": found >= wanted,
        "~>": found >= wanted and found.numbers[:fixed] == wanted.numbers[:fixed],
    }[sign]
