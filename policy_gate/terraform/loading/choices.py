"""What a root variable's type and validations allow it to be, where that is only a few values."""

import re
from contextlib import suppress

from policy_gate.errors import GateError
from policy_gate.hcl import syntax
from policy_gate.hcl.syntax import Expression
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.loading.declarations import Variable
from policy_gate.terraform.loading.early import EarlyEvaluator
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.variables import received
from policy_gate.terraform.problems import failed
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.types import ANY, BOOL
from policy_gate.values.value import Value, is_null, unmark

_WORD = r"(?:[\w ,:/@=-]|\\[.*+])*"
_WORDS = rf"{_WORD}(?:\|{_WORD})*"
_GROUPED = re.compile(rf"\^({_WORD})\((?:\?:)?({_WORDS})\)({_WORD})\$")  # ^s6\.(small|large)$
_ANCHORED = re.compile(rf"\^{_WORD}\$(?:\|\^{_WORD}\$)*")  # ^a$|^b$


class Choices:
    def __init__(self, root: ModuleNode, functions: Functions, workspace: Value) -> None:
        self._root, self._functions, self._workspace = root, functions, workspace
        declarations = root.config.declarations.values()
        self._variables = {each.name: each for each in declarations if type(each) is Variable}
        self._unknown: dict[str, Value] = {name: failed(f"var.{name}") for name in self._variables}

    def require_placeholders(self) -> None:
        """RFS's templates write a required variable with an empty default that its validation refuses."""
        for variable in self._variables.values():
            is_empty = is_null(variable.default) or variable.default in ("", (), {})
            if is_empty and not variable.required and self._refuses(variable, variable.default):
                variable.has_placeholder = True

    def note_optional(self) -> None:
        """A required variable is taken to be set, unless its validation makes room for an empty value."""
        for variable in self._variables.values():
            if variable.required and any(
                _spares_empty(each.test, variable.name) for each in variable.conditions
            ):
                empties: list[Value] = ["", (), {}, *([None] if variable.nullable else [])]
                variable.may_be_empty = any(self._accepts(variable, each) for each in empties)

    def _accepts(self, variable: Variable, value: Value) -> bool:
        try:
            return not self._refuses(variable, unmark(received(variable, value))[0])
        except GateError:  # it does not suit the type
            return False

    def of(self, name: str) -> list[Value] | None:
        """Every value that the variable may have, its default first. None if there are too many to list."""
        variable = self._variables.get(name)
        if variable is None or variable.marks or is_secret_name(name):  # a report would show what was tried
            return None
        found = [self._bound(condition.test, name) for condition in variable.conditions]
        declared = variable.constraint.type if variable.constraint else ANY
        if declared is BOOL or (declared is ANY and type(variable.default) is bool):
            found.append([False, True])
        candidates = min((each for each in found if each is not None), key=len, default=None)
        if candidates is None:
            return None
        allowed: dict[str, Value] = {}
        for candidate in candidates if variable.required else [variable.default, *candidates]:
            with suppress(GateError):  # it does not suit the type
                value = unmark(received(variable, candidate))[0]
                if not self._refuses(variable, value):
                    allowed.setdefault(as_hcl(value), value)
        return list(allowed.values()) or None

    def _evaluated(self, expression: Expression, given: dict[str, Value]) -> Value:
        """Other variables are unknown, so what is known of the result holds whatever they are."""
        try:
            early = EarlyEvaluator(self._unknown | given, self._functions, self._workspace)
            return unmark_deep(early.evaluate(expression, self._root))[0]
        except GateError:
            return failed("the validation")

    def _refuses(self, variable: Variable, value: Value) -> bool:
        return any(
            self._evaluated(each.test, {variable.name: value}) is False for each in variable.conditions
        )

    def _bound(self, test: Expression, name: str) -> list[Value] | None:
        """A list that holds every value for which the test can be true. It may hold others too."""
        match test:
            case syntax.Parentheses():
                return self._bound(test.inner, name)
            case syntax.Binary(operator="||"):
                return _union(self._bound(test.left, name), self._bound(test.right, name))
            case syntax.Binary(operator="&&"):
                return self._bound(test.left, name) or self._bound(test.right, name)
            case syntax.Binary(operator="==") if _is_variable(test.left, name) or _is_variable(
                test.right, name
            ):
                value = self._evaluated(test.right if _is_variable(test.left, name) else test.left, {})
                return None if causes_in(value) else [value]
            case syntax.Binary(operator=">", left=syntax.Call(name="length", arguments=[inner])):
                is_zero = type(test.right) is syntax.Literal and test.right.value == 0
                return self._matched(inner, "regexall", name) if is_zero else None
            case syntax.Call(name="can", arguments=[inner]):
                return self._matched(inner, "regex", name) or self._listed(inner, "index", name)
            case syntax.Conditional(
                condition=syntax.Binary(operator="!=", left=subject, right=syntax.Literal(value=None))
            ) if _is_variable(subject, name):
                return _union([None], self._bound(test.if_true, name))
            case syntax.Conditional():
                when_true = self._bound(test.condition, name) or self._bound(test.if_true, name)
                return _union(when_true, self._bound(test.if_false, name))
        return self._listed(test, "contains", name)

    def _first_argument(self, call: Expression, function: str, name: str) -> Value:
        """Of `function(ARGUMENT, var.name)`, if it is known."""
        if type(call) is not syntax.Call or call.name != function or len(call.arguments) != 2:
            return None
        value = self._evaluated(call.arguments[0], {}) if _is_variable(call.arguments[1], name) else None
        return None if causes_in(value) else value

    def _listed(self, call: Expression, function: str, name: str) -> list[Value] | None:
        items = self._first_argument(call, function, name)
        return list(items) if isinstance(items, tuple) else None

    def _matched(self, call: Expression, function: str, name: str) -> list[Value] | None:
        pattern = self._first_argument(call, function, name)
        if not isinstance(pattern, str):
            return None
        if grouped := _GROUPED.fullmatch(pattern):
            words = [grouped[1] + word + grouped[3] for word in grouped[2].split("|")]
        elif _ANCHORED.fullmatch(pattern):
            words = [word[1:-1] for word in pattern.split("|")]
        else:
            return None
        return [value for word in words for value in _spelt(word.replace("\\", ""))]


def _spelt(word: str) -> list[Value]:
    """A pattern also matches the number or bool that is written so, which a variable with no type may be."""
    if re.fullmatch(r"-?[0-9]{1,18}", word):
        return [word, int(word)]
    return [word, word == "true"] if word in ("true", "false") else [word]


def _spares_empty(test: Expression, name: str) -> bool:
    """Whether a way through the test is for an empty value, as in `var.key == "" || ...`."""
    match test:
        case syntax.Parentheses():
            return _spares_empty(test.inner, name)
        case syntax.Binary(operator="||" | "&&"):
            return _spares_empty(test.left, name) or _spares_empty(test.right, name)
        case syntax.Conditional():
            ways = (test.condition, test.if_true, test.if_false)
            return _asks_if_empty(test.condition, name) or any(_spares_empty(way, name) for way in ways)
        case syntax.Call(name="contains", arguments=[syntax.TupleOf() as listed, subject]):
            return _is_variable(subject, name) and any(map(_is_empty, listed.items))
    return type(test) is syntax.Binary and test.operator == "==" and _asks_if_empty(test, name)


def _asks_if_empty(test: Expression, name: str) -> bool:
    match test:
        case syntax.Parentheses():
            return _asks_if_empty(test.inner, name)
        case syntax.Binary(operator="&&" | "||"):
            return _asks_if_empty(test.left, name) or _asks_if_empty(test.right, name)
        case syntax.Binary(
            left=syntax.Call(name="length", arguments=[subject]), right=syntax.Literal(value=0)
        ):
            return _is_variable(subject, name)
        case syntax.Binary(operator="==" | "!="):
            sides = ((test.left, test.right), (test.right, test.left))
            return any(_is_variable(one, name) and _is_empty(other) for one, other in sides)
    return False


def _is_empty(node: Expression) -> bool:
    return type(node) is syntax.Literal and node.value in ("", None)


def _is_variable(node: Expression, name: str) -> bool:
    match node:
        case syntax.GetAttribute(target=syntax.Name(name="var")):
            return node.name == name
    return False


def _union(left: list[Value] | None, right: list[Value] | None) -> list[Value] | None:
    return None if left is None or right is None else left + right
