"""Terraform's `==`, which converts nothing and answers with an unknown where it cannot tell."""

from fractions import Fraction
from typing import Any

from policy_gate.values.deep import PLAIN_TYPES, causes_in, surveyed_type, unmark_deep
from policy_gate.values.refine import is_never_null, length_bounds, number_bounds
from policy_gate.values.sets import identity
from policy_gate.values.types import (
    ANY,
    BOOL,
    COLLECTION_TYPES,
    NUMBER,
    ObjectType,
    Primitive,
    Type,
    inner_types,
)
from policy_gate.values.value import OpenObject, SetValue, Unknown, Value, is_null, with_marks


def equal(left: Value, right: Value) -> Value:
    """A bool or an unknown, with the marks of everything in both values."""
    if type(left) in PLAIN_TYPES and type(right) in PLAIN_TYPES:
        return type(left) is type(right) and left == right
    pair: Any
    pair, marks = unmark_deep((left, right))
    causes = causes_in(pair)
    answer = _compare(*pair) if causes else _known_equal(*pair)
    return with_marks(Unknown(causes, BOOL, True) if answer is None else answer, marks)


def _known_equal(left: Value, right: Value) -> bool:
    if is_null(left) or is_null(right):
        return is_null(left) and is_null(right)
    return surveyed_type(left) == surveyed_type(right) and identity(left) == identity(right)


def _compare(left: Any, right: Any) -> bool | None:
    """None if the answer depends on what is unknown."""
    if type(left) is Unknown:
        return None if type(right) is Unknown or _could_be(left, right) else False
    if type(right) is Unknown:
        return _compare(right, left)
    if type(left) is OpenObject or type(right) is OpenObject:
        return None if isinstance(left, dict) and isinstance(right, dict) else False
    if not isinstance(left, tuple | dict) or not isinstance(right, tuple | dict):
        return _known_equal(left, right)
    left_type, right_type = surveyed_type(left), surveyed_type(right)
    if _has_untyped_part(left) or _has_untyped_part(right):
        return None if _could_match(left_type, right_type) else False
    return _compare_items(left, right) if left_type == right_type else False


def _compare_items(left: Any, right: Any) -> bool | None:
    if type(left) is SetValue:
        return None if causes_in((left, right)) else _known_equal(left, right)
    if len(left) != len(right):
        return False
    if isinstance(left, tuple):
        return next((answer for answer in map(_compare, left, right) if answer is not True), True)
    if left.keys() != right.keys():
        return False
    answers = {_compare(item, right[name]) for name, item in left.items()}
    return False if False in answers else None if None in answers else True


def _could_be(unknown: Unknown, value: Value) -> bool:
    if not is_never_null(value):
        return not unknown.not_null
    if not _could_match(unknown.type, surveyed_type(value)):
        return False
    if type(value) is str:
        return value.startswith(unknown.prefix)
    if unknown.type is NUMBER and (type(value) is int or type(value) is Fraction):
        least, most = number_bounds(unknown)
        return least <= value <= most
    if isinstance(unknown.type, COLLECTION_TYPES) and type(value) is not OpenObject:
        (least, most), (fewest, greatest) = length_bounds(unknown), length_bounds(value)
        return least <= greatest and fewest <= most
    return True


def _has_untyped_part(value: Value) -> bool:
    if type(value) is Unknown:
        return value.type is ANY
    if isinstance(value, dict):
        return type(value) is OpenObject or any(map(_has_untyped_part, value.values()))
    return isinstance(value, tuple) and any(map(_has_untyped_part, value))


def _could_match(left: Type, right: Type) -> bool:
    """Whether two types can be the same, once each `any` in them is settled."""
    if left is ANY or right is ANY:
        return True
    if type(left) is not type(right) or isinstance(left, Primitive):
        return left is right
    if isinstance(left, ObjectType) and isinstance(right, ObjectType):
        return left.attributes.keys() == right.attributes.keys() and all(
            _could_match(inner, right.attributes[name]) for name, inner in left.attributes.items()
        )
    lefts, rights = inner_types(left), inner_types(right)
    return len(lefts) == len(rights) and all(map(_could_match, lefts, rights))
