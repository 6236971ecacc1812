"""Reasons why a check could not be made. Each ends in exit status 2."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, Self, TypeVar

ErrorKind = Literal[
    "usage",
    "input",
    "template",
    "module",
    "limit",
    "storage",
    "region",
    "policy",
    "opa",
    "rfs",
    "coverage",
    "internal",
]


class GateError(Exception):
    """The base of every error that policy-gate raises. Its text is safe to show.

    An error is never changed once it is made: `replaced` gives another.
    """

    kind: ClassVar[ErrorKind] = "internal"

    def __init__(
        self, message: str, hint: str | None = None, file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message, hint, file, line)
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line

    def replaced(self, **fields: Any) -> Self:
        return _with_fields(type(self), {**vars(self), **fields})

    def __reduce__(self) -> tuple[Any, ...]:
        """Subclasses take other arguments, so an error is pickled by its fields."""
        return _with_fields, (type(self), vars(self))

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


AnyError = TypeVar("AnyError", bound=GateError)


def _with_fields(kind: type[AnyError], fields: dict[str, Any]) -> AnyError:
    error = kind.__new__(kind, *(fields[name] for name in ("message", "hint", "file", "line")))
    vars(error).update(fields)
    return error


class UsageError(GateError):
    """A flag, variable or configuration file is wrong."""

    kind = "usage"


class InputError(GateError):
    """A file is missing, unreadable or not what it should be."""

    kind = "input"


class LimitError(GateError):
    """The input is larger, deeper or slower than a limit allows."""

    kind = "limit"


class StorageError(GateError):
    """OBS refused a request or could not be reached."""

    kind = "storage"


class RegionError(GateError):
    """An object is not in the stack's region, or its region cannot be established."""

    kind = "region"


class PolicyError(GateError):
    """A policy set cannot be used, or a rule broke."""

    kind = "policy"


class CoverageError(GateError):
    """No rule knows a resource, and the settings do not allow that."""

    kind = "coverage"


class OpaError(GateError):
    """OPA is missing, out of reach, or answered something else than was asked."""

    kind = "opa"


class RfsError(GateError):
    """RFS refused a request, or could not be reached."""

    kind = "rfs"


def did_you_mean(word: str, candidates: Iterable[str]) -> str | None:
    """A hint that names the nearest candidate, if one is near."""
    import difflib

    nearest = difflib.get_close_matches(word, list(candidates), n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else None
