"""The operators of the language, on values."""

import operator
from collections.abc import Callable
from typing import Any

from policy_gate.diagnostics import TemplateError
from policy_gate.values import numbers
from policy_gate.values.access import get_attribute, index
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in
from policy_gate.values.equality import equal
from policy_gate.values.refine import number_bounds
from policy_gate.values.types import BOOL, NUMBER, Type
from policy_gate.values.value import Number, Unknown, Value, is_null, unmark, with_marks

__all__ = ["binary", "equal", "get_attribute", "index", "operand", "result_type", "unary"]

_ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": numbers.add,
    "-": numbers.subtract,
    "*": numbers.multiply,
    "/": numbers.divide,
    "%": numbers.modulo,
}
_COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def result_type(symbol: str) -> Type:
    return NUMBER if symbol in _ARITHMETIC else BOOL


def operand(symbol: str, value: Value, wanted: Type) -> Value:
    try:
        return convert(value, wanted)
    except TemplateError as error:
        raise TemplateError(f'Invalid operand for "{symbol}". {error.message}') from None


def unary(symbol: str, value: Value) -> Value:
    if symbol == "!" and type(value) is bool:
        return not value
    plain: Any
    plain, marks = unmark(operand(symbol, value, result_type(symbol)))
    _refuse_null(symbol, plain)
    if type(plain) is Unknown:
        return with_marks(Unknown(plain.causes, plain.type, True), marks)
    return with_marks(not plain if symbol == "!" else -plain, marks)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol == "==":
        return equal(left, right)
    if symbol == "!=":
        return unary("!", equal(left, right))
    logical = symbol in ("&&", "||")
    if not logical and type(left) is int and type(right) is int:
        return (_ARITHMETIC.get(symbol) or _COMPARISONS[symbol])(left, right)
    left, left_marks = unmark(operand(symbol, left, BOOL if logical else NUMBER))
    right, right_marks = unmark(operand(symbol, right, BOOL if logical else NUMBER))
    result = _logical(symbol, left, right) if logical else _numeric(symbol, left, right)
    return with_marks(result, left_marks | right_marks)


def _logical(symbol: str, left: Value, right: Value) -> Value:
    decisive = symbol == "||"
    if left is decisive or right is decisive:
        return decisive
    if symbol == "&&" and (is_null(left) or is_null(right)):
        return False
    if type(left) is Unknown or type(right) is Unknown:
        return Unknown(causes_in((left, right)), BOOL, True)
    _refuse_null(symbol, left, right)
    return not decisive


def _numeric(symbol: str, left: Any, right: Any) -> Value:
    _refuse_null(symbol, left, right)
    if type(left) is not Unknown and type(right) is not Unknown:
        return (_ARITHMETIC.get(symbol) or _COMPARISONS[symbol])(left, right)
    if symbol in _COMPARISONS:
        (left_least, left_most), (right_least, right_most) = number_bounds(left), number_bounds(right)
        if left_most < right_least or left_least > right_most:
            return _COMPARISONS[symbol](left_most, right_most)
    return Unknown(causes_in((left, right)), result_type(symbol), True)


def _refuse_null(symbol: str, *operands: Value) -> None:
    if any(map(is_null, operands)):
        raise TemplateError(f'An operand of "{symbol}" is null')
