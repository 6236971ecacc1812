"""Whether an unknown will be set: neither null nor empty. A rule that asks only that can then be decided."""

from policy_gate.values.types import ANY, BOOL, NUMBER, ObjectType, Type, inner_types
from policy_gate.values.value import Presence, Unknown, Value, is_null, unmark

_MOST_PARTS = 64  # a larger collection is set, but is not searched for empty parts


def presence_of(value: Value) -> Presence:
    value = unmark(value)[0]
    if type(value) is Unknown:
        presence = max(value.presence, Presence.NOT_NULL if value.not_null else Presence.MAYBE_NULL)
        is_never_empty = value.type in (NUMBER, BOOL) or value.prefix or (value.least or 0) >= 1
        return Presence.SET if presence is Presence.NOT_NULL and is_never_empty else presence
    if is_null(value):
        return Presence.MAYBE_NULL
    if isinstance(value, str) and value.isspace():
        return Presence.SET
    if not isinstance(value, tuple | dict):
        return Presence.NOT_NULL if value == "" else Presence.SUPPLIED
    if not value or len(value) > _MOST_PARTS:
        return Presence.SET if value else Presence.NOT_NULL
    parts = [presence_of(part) for part in (value.values() if isinstance(value, dict) else value)]
    if isinstance(value, dict) and not any(parts):  # policies do not see null attributes
        return Presence.NOT_NULL
    return Presence.SUPPLIED if min(parts) is Presence.SUPPLIED else Presence.SET


def presence_of_part(whole: Unknown, of_type: Type) -> Presence:
    """Of an item or attribute. A part that has no type may be any attribute, and so an optional one."""
    is_supplied = whole.presence is Presence.SUPPLIED and not (of_type is ANY and has_optional(whole.type))
    return Presence.SUPPLIED if is_supplied else Presence.MAYBE_NULL


def presence_as(value: Value, new_type: Type) -> Presence:
    """Of the value under another type, which no longer tells which of its attributes were optional."""
    plain = unmark(value)[0]
    is_blurred = has_optional(new_type) or (type(plain) is Unknown and has_optional(plain.type))
    return min(presence_of(plain), Presence.SET if is_blurred else Presence.SUPPLIED)


def has_optional(of_type: Type) -> bool:
    if isinstance(of_type, ObjectType) and of_type.optional:
        return True
    return any(map(has_optional, inner_types(of_type)))
