"""What every function has in common: arity, conversion, null, unknown and marks. Bodies do the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, TypeAlias, TypeVar

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits
from policy_gate.values.convert import convert, describe, type_of
from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.marks import EPHEMERAL, NO_MARKS, SENSITIVE, UNDETERMINED, Cause, Marks
from policy_gate.values.text import nfc
from policy_gate.values.types import (
    ANY,
    BOOL,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    Primitive,
    SetType,
    TupleType,
    Type,
)
from policy_gate.values.value import (
    ListValue,
    MapValue,
    Marked,
    OpenObject,
    Presence,
    SetValue,
    TypedNull,
    Unknown,
    Value,
    unmark,
    with_marks,
)

Shape: TypeAlias = Primitive | type  # a primitive type, or the class of any other
_Result = TypeVar("_Result")

SECRET: Marks = frozenset({SENSITIVE, EPHEMERAL})  # no message may quote a value that has one of these

_SHAPES: dict[type, Shape] = {
    str: STRING,
    int: NUMBER,
    Fraction: NUMBER,
    bool: BOOL,
    tuple: TupleType,
    dict: ObjectType,
    OpenObject: ObjectType,
    ListValue: ListType,
    SetValue: SetType,
    MapValue: MapType,
}
_LARGE: dict[type, int] = {
    str: 256,
    **dict.fromkeys((tuple, dict, OpenObject, ListValue, SetValue, MapValue), 32),
}


def shape_of(value: Value) -> Shape:
    """The outermost layer of a value's type, found without looking inside the value."""
    if type(value) is Marked:
        value = value.value
    if type(value) is Unknown or type(value) is TypedNull:
        return value.type if isinstance(value.type, Primitive) else type(value.type)
    return _SHAPES.get(type(value), ANY)


def is_large(value: Value) -> bool:
    """Whether looking the value up in a cache costs less than going through it."""
    plain: Any = value.value if type(value) is Marked else value
    threshold = _LARGE.get(type(plain))
    return threshold is not None and len(plain) >= threshold


class NoExactAnswerError(Exception):
    """A body raises this where it could only guess. The result is then unknown."""


@dataclass(frozen=True, slots=True)
class Parameter:
    type: Type = ANY
    shapes: tuple[Shape, ...] = ()  # narrows ANY
    null: bool = False
    integer: bool = False  # one that fits in 64 bits
    late: bool = False  # a misfit is an error only once every argument is known
    chooses: bool = False  # it picks one of several candidates, as a key or an index does
    # How much of the argument must be known for the body to run.
    known: Literal["wholly", "outside", "nothing"] = "outside"
    # Which marks leave the argument for the result. "show" is "outer", but the body sees them too.
    lifts: Literal["all", "outer", "show", "none"] = "all"
    ready: "frozenset[object]" = field(init=False)  # the classes of arguments that need no work

    def __post_init__(self) -> None:
        shallow = self.lifts != "all" and self.known != "wholly"
        ready = frozenset(
            kind
            for kind, shape in _SHAPES.items()
            if self.type in (ANY, shape)
            and (not self.shapes or shape in self.shapes)
            and (shallow or isinstance(shape, Primitive))
            and not self.integer
        ) | ({type(None)} if self.null and self.type is ANY else set())
        object.__setattr__(self, "ready", ready)


TEXT = Parameter(STRING)
DECIMAL = Parameter(NUMBER)
INTEGER = Parameter(NUMBER, integer=True)
UNTOUCHED = Parameter(null=True, known="nothing", lifts="none")

_SHAPE_NAMES: dict[Shape, str] = {
    STRING: "a string",
    ListType: "a list",
    SetType: "a set",
    TupleType: "a tuple",
    MapType: "a map",
    ObjectType: "an object",
}


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    name: str
    body: Callable[..., Value]
    parameters: tuple[Parameter, ...]
    rest: Parameter | None
    # The type of an unknown result, or a function of the arguments that gives it.
    returns: Type | Callable[..., Type]
    not_null: bool
    hosted: bool  # the body's first argument is the caller's `host`

    def call(self, arguments: Sequence[Value], host: object) -> Value:
        try:
            return self._call(arguments, host)
        except TemplateError as error:
            if error.span is not None:
                raise
            raise TemplateError(f"{self.name}(): {error.message}", hint=error.hint) from None
        except RecursionError:
            raise active_limits().exceeded("nesting", f"The nesting in a call of {self.name}()") from None

    def _call(self, arguments: Sequence[Value], host: object) -> Value:
        values = list(arguments)
        marks = NO_MARKS
        causes: frozenset[Cause] | None = None
        misfit = None
        for position, parameter in enumerate(self._parameters_for(len(values))):
            if type(values[position]) in parameter.ready:
                continue
            try:
                values[position], lifted, missing = _prepare_argument(values[position], parameter, position)
            except TemplateError as error:
                misfit = misfit or error
                if not parameter.late:
                    raise misfit from None
                lax = Parameter(parameter.type)
                values[position], lifted, missing = _prepare_argument(values[position], lax, position)
            if lifted:
                marks = marks | lifted if marks else lifted
            if missing is not None:
                causes = causes | missing if causes else missing
        if causes is not None:
            return with_marks(self._unknown(causes, values), marks)
        if misfit is not None:
            raise misfit
        try:
            result = self.body(host, *values) if self.hosted else self.body(*values)
        except NoExactAnswerError:
            result = self._unknown(frozenset({Cause("function", f"{self.name}()")}), values)
        if type(result) is str:
            check_length(len(result))
            result = nfc(result)
        return with_marks(result, marks) if marks else result

    def _parameters_for(self, count: int) -> tuple[Parameter, ...]:
        extra = count - len(self.parameters)
        if extra == 0:
            return self.parameters
        if extra > 0 and self.rest is not None:
            return self.parameters + (self.rest,) * extra
        wanted = f"{'at least ' if self.rest else ''}{len(self.parameters)}"
        noun = "argument" if len(self.parameters) == 1 else "arguments"
        raise TemplateError(f"It takes {wanted} {noun}, not {count}")

    def _unknown(self, causes: frozenset[Cause], values: list[Value]) -> Unknown:
        is_not_null = self.not_null or self.returns in (STRING, BOOL)
        presence = Presence.NOT_NULL if is_not_null else Presence.MAYBE_NULL
        presence = Presence.SET if self.returns is BOOL else presence
        # As in a plan, an argument that has no type yet leaves the result without one.
        for parameter, value in zip(self._parameters_for(len(values)), values, strict=True):
            if parameter.known != "nothing" and isinstance(value, Unknown) and value.type is ANY:
                return Unknown(causes, presence=presence)
        result_type = self.returns(*values) if callable(self.returns) else self.returns
        return Unknown(causes, result_type, self.not_null and result_type is not ANY, presence=presence)


def function(
    *parameters: Parameter,
    rest: Parameter | None = None,
    returns: Type | Callable[..., Type] = ANY,
    not_null: bool = True,
    hosted: bool = False,
    name: str = "",
) -> Callable[[Callable[..., Value]], Function]:
    """Make a function of a body. By default it takes the body's name, less a trailing underscore."""

    def wrap(body: Callable[..., Value]) -> Function:
        return Function(name or body.__name__.rstrip("_"), body, parameters, rest, returns, not_null, hosted)

    return wrap


class _Same:
    """A cache key that stands for one very object, and keeps it alive."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def remembering(work: Callable[..., _Result]) -> Callable[..., _Result]:
    """Do `work` once for a large collection, since each of 10,000 instances may pass the same one.

    Its other arguments, too, are told apart by identity.
    """

    @lru_cache(maxsize=16)
    def cached(*keys: _Same) -> _Result:
        return work(*(key.value for key in keys))

    def wrapper(value: Value, *others: Value) -> _Result:
        if is_large(value):
            return cached(_Same(value), *map(_Same, others))
        return work(value, *others)

    return wrapper


def _prepare_argument(
    value: Value, parameter: Parameter, position: int
) -> tuple[Value, Marks, frozenset[Cause] | None]:
    """The argument as the body wants it, the marks it gives up, and what keeps the body from running."""
    inner, outer = unmark(value)
    try:
        inner, lifted, missing = _prepare(inner, parameter)
    except TemplateError as error:
        # The details may name a key.
        details = "; the details would show a sensitive value" if outer & SECRET else f". {error.message}"
        raise TemplateError(f"Argument {position + 1} is invalid{details}") from None
    if parameter.lifts in ("none", "show") and missing is None:
        return with_marks(inner, outer), outer if parameter.lifts == "show" else NO_MARKS, None
    return inner, lifted | outer if lifted and outer else lifted or outer, missing


@remembering
def _prepare(value: Value, parameter: Parameter) -> tuple[Value, Marks, frozenset[Cause] | None]:
    if not parameter.null and (value is None or isinstance(value, TypedNull)):
        raise TemplateError("It must not be null")
    if parameter.shapes and shape_of(value) not in (*parameter.shapes, ANY):
        *others, last = (_SHAPE_NAMES[shape] for shape in parameter.shapes)
        wanted = f"{', '.join(others)} or {last}" if others else last
        raise TemplateError(f"It must be {wanted}, not {describe(type_of(value))}")
    value = convert(value, parameter.type)
    value, marks = unmark_deep(value) if parameter.lifts == "all" else unmark(value)
    if isinstance(value, Unknown):
        marks = marks | {UNDETERMINED} if parameter.chooses else marks
        return value, marks, None if parameter.known == "nothing" else value.causes
    if parameter.integer and not (type(value) is int and -(2**63) <= value < 2**63):
        raise TemplateError("It must be a whole number that fits in 64 bits")
    return value, marks, (causes_in(value) or None) if parameter.known == "wholly" else None


def unknown_result(value: Value, result_type: Type, prefix: str = "") -> Unknown:
    """A result that is not null, and is unknown for the reasons that `value` is."""
    return Unknown(causes_in(value), result_type, result_type is not ANY, prefix, presence=Presence.NOT_NULL)


def check_length(length: int) -> None:
    if length > active_limits().string_length:
        raise active_limits().exceeded("string_length", "The length of a function's result")


def check_size(items: int) -> None:
    if items > active_limits().collection_items:
        raise active_limits().exceeded("collection_items", "The size of a function's result")
