"""Turns evaluated values into the plain data that policies see, as in a plan's `after`."""

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from policy_gate.limits import active_limits, check_deadline
from policy_gate.model.stack import AttributePath, Hole, Json
from policy_gate.terraform.provider.conform import ArgumentError
from policy_gate.values.marks import SENSITIVE, Marks, Pieces
from policy_gate.values.numbers import format_number, is_infinite
from policy_gate.values.pieces import is_text
from policy_gate.values.presence import presence_of
from policy_gate.values.value import Marked, Number, OpenObject, Presence, SetValue, TypedNull, Unknown, Value

# The marks at each path that refers to another entity. They hold for everything below the path.
References: TypeAlias = dict[AttributePath, Marks]

_LARGEST_FRACTIONAL_FLOAT = 2**53
_LARGEST_WRITTEN = 10**4000  # Python refuses to print much longer numbers


class Exported(NamedTuple):
    values: dict[str, Json]
    holes: list[Hole]
    sensitive: list[AttributePath]
    references: References


def export(values: dict[str, Value]) -> Exported:
    """Null and unknown keys are left out, unknown list items are null, and `holes` lists the unknowns."""
    exporter = _Exporter()
    plain = exporter.mapping(values, ())
    return Exported(plain, exporter.holes, exporter.sensitive, exporter.references)


def _number(number: Number, path: AttributePath) -> int | float:
    if -_LARGEST_FRACTIONAL_FLOAT < number < _LARGEST_FRACTIONAL_FLOAT:
        return number if type(number) is int else float(number)
    if is_infinite(number) or not -_LARGEST_WRITTEN < number < _LARGEST_WRITTEN:
        raise ArgumentError.about(path, "the number is infinite, or too large to write out")
    # What reading a plan's JSON gives: `1e300` is written by its shortest digits, not its binary value.
    return int(format_number(number)) if type(number) is int else float(number)


def _has_known_text(pieces: Pieces) -> bool:
    return any(isinstance(piece, str) or _has_known_text(piece.encoded) for piece in pieces)


class _Exporter:
    def __init__(self) -> None:
        self.holes: list[Hole] = []
        self.sensitive: list[AttributePath] = []
        self.references: References = {}
        self._limits = active_limits()
        # A value that shares its parts can be far larger written out than it is in memory.
        self._items = 0
        self._characters = 0

    def mapping(self, values: dict[str, Value], path: AttributePath) -> dict[str, Json]:
        self._enter(len(values), path)
        plain: dict[str, Json] = {}
        for key, value in values.items():
            if type(value) is str:
                self._characters += len(value)
                plain[key] = value
            elif type(value) is bool:
                plain[key] = value
            elif (item := self._value(value, (*path, key))) is not None:
                plain[key] = item
        self._check_characters()
        return plain

    def _sequence(self, values: tuple[Value, ...], path: AttributePath) -> list[Json]:
        self._enter(len(values), path)
        plain: list[Json] = list(values)
        may_merge = type(values) is SetValue and len(values) > 1
        for index, value in enumerate(values):
            if type(value) is str:
                self._characters += len(value)
            else:
                plain[index] = self._value(value, (*path, index), may_vanish=may_merge)
        self._check_characters()
        return plain

    def _value(self, value: Value, path: AttributePath, *, may_vanish: bool = False) -> Json:
        if type(value) is Marked:
            self._note_marks(value.marks, path)
            value = value.value
        if type(value) is str:
            self._characters += len(value)
        elif isinstance(value, dict):
            if type(value) is OpenObject:
                self.holes.append(Hole(path, value.causes, is_set=True))
            return self.mapping(value, path)
        elif isinstance(value, tuple):
            return self._sequence(value, path)
        elif type(value) is Unknown:
            self._note_hole(value, path, may_vanish)
            return None
        elif type(value) is int or type(value) is Fraction:
            return _number(value, path)
        elif type(value) is TypedNull:
            return None
        return value

    def _note_hole(self, value: Unknown, path: AttributePath, may_vanish: bool) -> None:
        """In a set, a variable may repeat another item, and then there is one fewer."""
        may_vanish = may_vanish and any(cause.kind == "variable" for cause in value.causes)
        presence = Presence.MAYBE_NULL if may_vanish else presence_of(value)
        is_set, may_be_empty = presence >= Presence.SET, presence is Presence.NOT_NULL
        pieces = value.pieces if is_set and is_text(value) and _has_known_text(value.pieces) else ()
        self.holes.append(Hole(path, value.causes, is_set, may_be_empty=may_be_empty, pieces=pieces))

    def _note_marks(self, marks: Marks, path: AttributePath) -> None:
        is_sensitive = SENSITIVE in marks
        if is_sensitive:
            self.sensitive.append(path)
        if len(marks) > is_sensitive:
            self.references[path] = marks

    def _enter(self, size: int, path: AttributePath) -> None:
        self._items += size + 1
        if self._items > self._limits.collection_items:
            raise self._limits.exceeded("collection_items", "The number of values in one block")
        if len(path) > self._limits.nesting:
            raise self._limits.exceeded("nesting", "The depth of a value")
        check_deadline()

    def _check_characters(self) -> None:
        if self._characters > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", "The text in one block")
