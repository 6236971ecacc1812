"""Type constraints, such as `list(object({ name = string, port = optional(number, 443) }))`."""

from dataclasses import dataclass, field, replace
from typing import NoReturn

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import did_you_mean
from policy_gate.hcl import syntax
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.traversal import Evaluate
from policy_gate.values.convert import convert
from policy_gate.values.deep import survey
from policy_gate.values.types import (
    ANY,
    ListType,
    MapType,
    ObjectType,
    Primitive,
    SetType,
    TupleType,
    Type,
)
from policy_gate.values.value import Marked, OpenObject, Unknown, Value, is_null, unmark, with_marks

_PRIMITIVES = {primitive.value: primitive for primitive in Primitive}
_COLLECTIONS: dict[str, type[ListType | SetType | MapType]] = {
    "list": ListType,
    "set": SetType,
    "map": MapType,
}
_EXAMPLES = {
    **{name: f"{name}(string)" for name in _COLLECTIONS},
    "object": "object({ name = string })",
    "tuple": "tuple([string, number])",
}
_ELEMENT = ""


@dataclass(frozen=True, slots=True)
class Constraint:
    type: Type
    defaults: dict[str, Value] = field(default_factory=dict)  # of an object's optional attributes
    inner: dict[str | int, "Constraint"] = field(default_factory=dict)  # only the parts that hold defaults

    def apply(self, value: Value) -> Value:
        """Fill in the defaults of optional attributes, then convert."""
        if self.defaults or self.inner:
            survey(value)
            value = self._filled(value)
        return convert(value, self.type)

    def _filled(self, value: Value) -> Value:
        """Collections come back as tuples and objects, since their items may now differ in type."""
        if type(value) is Marked:
            return with_marks(self._filled(value.value), value.marks)
        if isinstance(value, tuple) and value:
            return tuple(self._filled_part(position, item) for position, item in enumerate(value))
        if not isinstance(value, dict) or not (value or self.defaults):
            return value
        filled = {name: self._filled_part(name, item) for name, item in value.items()}
        for name, default in self.defaults.items():
            if name not in filled and type(value) is OpenObject:
                filled[name] = value.absent(name)
            if is_null(filled.get(name)):
                filled[name] = self._filled_part(name, default)
            elif not is_null(default):
                filled[name] = _never_null(filled[name])
        return OpenObject(filled, value.absent, value.causes) if type(value) is OpenObject else filled

    def _filled_part(self, key: str | int, value: Value) -> Value:
        inner = self.inner.get(_ELEMENT) or self.inner.get(key)
        return value if inner is None else inner._filled(value)


def _never_null(value: Value) -> Value:
    plain, marks = unmark(value)
    if type(plain) is not Unknown or plain.type is ANY:
        return value
    return with_marks(replace(plain, not_null=True), marks)


class _NothingInScope:
    def lookup(self, name: str) -> NoReturn:
        raise TemplateError("A default in a type cannot refer to anything")

    def call(self, name: str, arguments: list[Value]) -> NoReturn:
        raise TemplateError("A default in a type cannot call functions")


def read_constraint(expression: syntax.Expression, evaluate: Evaluate) -> Constraint:
    """`evaluate` works out the defaults of optional attributes."""
    if type(expression) is syntax.Name and expression.name in _PRIMITIVES:
        return Constraint(_PRIMITIVES[expression.name])
    if type(expression) is syntax.Call and len(expression.arguments) == 1:
        (argument,) = expression.arguments
        if expression.name in _COLLECTIONS:
            element = read_constraint(argument, evaluate)
            return Constraint(
                _COLLECTIONS[expression.name](element.type), {}, _with_defaults({_ELEMENT: element})
            )
        if expression.name == "tuple" and type(argument) is syntax.TupleOf:
            items = [read_constraint(item, evaluate) for item in argument.items]
            return Constraint(
                TupleType(tuple(item.type for item in items)), {}, _with_defaults(dict(enumerate(items)))
            )
        if expression.name == "object" and type(argument) is syntax.ObjectOf:
            return _read_object(argument, evaluate)
    raise TemplateError("This is not a valid type", expression.span, _hint(expression))


def _with_defaults(parts: dict[str | int, Constraint]) -> dict[str | int, Constraint]:
    return {key: part for key, part in parts.items() if part.defaults or part.inner}


def _hint(expression: syntax.Expression) -> str | None:
    if type(expression) is not syntax.Name and type(expression) is not syntax.Call:
        return "Write a type without quotes, such as string or list(string)."
    if expression.name in _EXAMPLES:
        return f"Write it like {_EXAMPLES[expression.name]}."
    if expression.name == "optional":
        return "optional() is only for the attributes of an object type."
    return did_you_mean(expression.name, [*_PRIMITIVES, *_EXAMPLES])


def _read_object(node: syntax.ObjectOf, evaluate: Evaluate) -> Constraint:
    parts: dict[str | int, Constraint] = {}
    types: dict[str, Type] = {}
    defaults: dict[str, Value] = {}
    optional = set()
    for key, declared in node.items:
        if type(key) is not syntax.Literal or type(key.value) is not str or key.span.text.startswith('"'):
            raise TemplateError("The attributes of an object type must be bare names", key.span)
        name = key.value
        if name in types:
            raise TemplateError(f'The attribute "{name}" is declared twice', key.span)
        default = None
        if type(declared) is syntax.Call and declared.name == "optional":
            if len(declared.arguments) not in (1, 2):
                raise TemplateError("optional() takes a type and, at most, a default", declared.span)
            optional.add(name)
            default = declared.arguments[1] if len(declared.arguments) == 2 else None
            declared = declared.arguments[0]
        parts[name] = read_constraint(declared, evaluate)
        types[name] = parts[name].type
        if default is not None:
            defaults[name] = _read_default(default, types[name], evaluate)
    return Constraint(ObjectType(types, frozenset(optional)), defaults, _with_defaults(parts))


def _read_default(expression: syntax.Expression, of_type: Type, evaluate: Evaluate) -> Value:
    value = evaluate(expression, Scope(_NothingInScope(), {}))
    try:
        return convert(value, of_type)
    except TemplateError as error:
        raise TemplateError(f"The default does not fit its type. {error.message}", expression.span) from None
