"""The arguments and blocks of a Terragrunt file, each evaluated when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import GateError, InputError, LimitError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.syntax import Attribute, Block, Expression, GetAttribute, Literal, ObjectOf, Parentheses
from policy_gate.source import Span
from policy_gate.terraform.explain.routes import Route, plain
from policy_gate.terraform.explain.sites import FAILED, Definition, Frame, Hop, Part
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.types import BOOL, STRING, ListType, Type
from policy_gate.values.value import Value, is_null


@dataclass(eq=False)
class Written:
    """An expression, in the file that gives its names their meaning."""

    what: str  # as traces and errors name it
    span: Span
    expression: Expression
    frame: Frame

    def __post_init__(self) -> None:
        self._outcome: tuple[Value] | GateError | None = None

    @classmethod
    def of(cls, attribute: Attribute, frame: Frame, prefix: str = "") -> Self:
        return cls(prefix + attribute.name, attribute.span, attribute.value, frame)

    @property
    def value(self) -> Value:
        if self._outcome is None:
            self._outcome = TemplateError(f"{self.what} depends on itself", self.span)
            try:
                self._outcome = (evaluate(self.expression, self.frame.scope),)
            except GateError as error:
                self._outcome = located(error, self.expression.span)
        if isinstance(self._outcome, GateError):
            raise self._outcome.replaced()
        return self._outcome[0]

    @property
    def evaluated(self) -> Value:
        """None unless the value has been worked out already."""
        return self._outcome[0] if isinstance(self._outcome, tuple) else None

    def as_type(self, wanted: Type) -> Value:
        value = unmark_deep(self.value)[0]
        try:
            return convert(value, wanted)
        except TemplateError as error:
            raise TemplateError(f"The value does not suit {self.what}: {error.message}", self.span) from None

    def known(self, wanted: Type) -> Value:
        """For what decides which code is checked, and so cannot be left open."""
        value = self.as_type(wanted)
        if causes_in(value):
            raise self.unknown_error(value)
        return value

    def unknown_error(self, value: Value) -> GateError:
        needed = ", ".join(sorted(cause.subject for cause in causes_in(value)))
        message = f"The unit was not checked: {self.what} depends on {needed}, which is not known"
        return located(InputError(message), self.span)

    def item(self, key: str, what: str) -> "Written":
        """One member of the value, at its own line if the object is written out."""
        if found := self._members.get(key):
            return Written(what, *found, self.frame)
        return Written(what, self.span, GetAttribute(*self.expression.span, self.expression, key), self.frame)

    def members(self) -> dict[str, "Written"]:
        value = plain(self.value)
        if not (isinstance(value, dict) or is_null(value)):
            if causes_in(value):
                raise self.unknown_error(value)
            raise TemplateError(f"{self.what} must be an object", self.span)
        names = value if isinstance(value, dict) else ()
        return {name: self.item(name, f"{self.what}.{name}") for name in names}

    @cached_property
    def _members(self) -> dict[str, tuple[Span, Expression]]:
        expression, found = self.expression, {}
        while type(expression) is Parentheses:
            expression = expression.inner
        for key, value in expression.items if type(expression) is ObjectOf else ():
            try:
                name = key.value if type(key) is Literal else evaluate(key, self.frame.scope)
            except LimitError:
                raise
            except GateError:
                return {}
            if type(name) is not str:  # it may be any of the others
                return {}
            found[name] = (Span(key.file, key.start, value.end), value)
        return found

    def hop(self, route: Route) -> Hop:
        return Hop(self._definition, route)

    @cached_property
    def _definition(self) -> Definition:
        try:
            value = self.value
        except GateError:
            value = FAILED
        secret = is_secret_name(self.what.rpartition(".")[2])
        return Definition(self.what, self.span, value, Part(self.expression, self.frame), secret=secret)


@dataclass(frozen=True)
class Section:
    """A block, or an object that stands for one. An argument that is null counts as left out."""

    span: Span
    arguments: Mapping[str, Written]
    layers: tuple["Section", ...] = ()  # those that it was merged from

    @classmethod
    def of_block(cls, block: Block, frame: Frame) -> Self:
        prefix = ".".join([block.type, *block.labels, ""])
        attributes = block.body.attributes
        return cls(block.header, {name: Written.of(each, frame, prefix) for name, each in attributes.items()})

    @classmethod
    def of_object(cls, written: Written) -> Self:
        return cls(written.span, written.members())

    def get(self, name: str) -> Written | None:
        written = self.arguments.get(name)
        return None if written is None or is_null(written.value) else written

    def require(self, name: str) -> Written:
        if (written := self.get(name)) is None:
            raise TemplateError(f'This needs a value for "{name}"', self.span)
        return written

    def text(self, name: str, default: str | None = None) -> str:
        if default is not None and self.get(name) is None:
            return default
        return cast(str, self.require(name).known(STRING))

    def choice(self, name: str, *choices: str, default: str | None = None) -> str:
        chosen = self.text(name, default) or default
        if chosen not in choices:
            written = self.arguments[name]
            raise TemplateError(f"{written.what} must be one of {', '.join(choices)}", written.span)
        return chosen

    def flag(self, name: str) -> bool:
        written = self.get(name)
        return written is not None and written.known(BOOL) is True

    def texts(self, name: str) -> list[str]:
        written = self.get(name)
        items = cast(tuple[Value, ...], written.known(ListType(STRING))) if written else ()
        return [item for item in items if isinstance(item, str)]

    def values(self) -> dict[str, Value]:
        return {name: written.value for name, written in self.arguments.items()}

    def over(self, lower: "Section | None") -> "Section":
        return Section(self.span, {**lower.arguments, **self.arguments}, (self, lower)) if lower else self

    def every(self, name: str) -> list[Written]:
        """The argument in each merged block, since a deep merge joins maps and does not replace them."""
        found = [each for layer in self.layers for each in layer.every(name)]
        return list(dict.fromkeys(found if self.layers else filter(None, [self.arguments.get(name)])))
