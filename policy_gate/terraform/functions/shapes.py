"""What several families need to know of their arguments."""

from collections.abc import Iterable, Sequence

from policy_gate.values.deep import survey
from policy_gate.values.function import SECRET, remembering
from policy_gate.values.marks import Marks
from policy_gate.values.sets import has_known_length
from policy_gate.values.types import ANY, STRING, ListType, MapType, ObjectType, SetType, TupleType, Type
from policy_gate.values.value import ListValue, MapValue, SetValue, TypedNull, Unknown, Value

ORDERED = (ListType, TupleType)
SEQUENCES = (ListType, SetType, TupleType)
MAPPINGS = (MapType, ObjectType)

STRINGS = ListType(STRING)

_has_known_length = remembering(has_known_length)


def element_type_of(collection: Value) -> Type:
    """Of a list, set or map, known or not. ANY for anything else."""
    if isinstance(collection, ListValue | SetValue | MapValue):
        return collection.element_type
    found = collection.type if isinstance(collection, Unknown | TypedNull) else ANY
    return found.element if isinstance(found, ListType | SetType | MapType) else ANY


def has_unknown_length(value: Value) -> bool:
    """Unknown items of a set may turn out to be equal."""
    return isinstance(value, SetValue) and not _has_known_length(value)


@remembering
def sensitivity_of(value: Value) -> Marks:
    """The marks of secrecy that any part of the value has."""
    return survey(value).marks & SECRET


def like(original: Sequence[Value], items: Iterable[Value]) -> tuple[Value, ...]:
    """A tuple if the original is one, else a list of its element type."""
    if isinstance(original, ListValue | SetValue):
        return ListValue(items, original.element_type)
    return tuple(items)
