"""The functions of the built-in `terraform` provider, which read and write HCL."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NoReturn

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_body
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Call
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile
from policy_gate.terraform.functions.formats.json import bounded_text, to_json
from policy_gate.terraform.functions.graphemes import clusters
from policy_gate.terraform.literals import as_hcl, is_identifier, quote
from policy_gate.values.function import TEXT, Parameter, check_length, function
from policy_gate.values.types import STRING, ObjectType
from policy_gate.values.value import Value


class _Nothing:
    def lookup(self, name: str) -> NoReturn:
        raise TemplateError("A variable cannot be used here")

    def call(self, name: str, arguments: list[Value]) -> NoReturn:
        raise TemplateError("A function cannot be called here")


@function(TEXT, not_null=False, name="provider::terraform::decode_tfvars")
def decode_tfvars(text: str) -> Value:
    try:
        body = parse_body(SourceFile("", text))
        expressions = {name: attribute.value for name, attribute in body.attributes.items()}
        if body.blocks or any(isinstance(node, Call) for each in expressions.values() for node in walk(each)):
            raise TemplateError("There can be no blocks or calls")
        return {name: evaluate(expression, Scope(_Nothing(), {})) for name, expression in expressions.items()}
    except TemplateError as error:
        # The message could quote the text, which may be sensitive.
        place = f" (line {error.line})" if error.line else ""
        raise TemplateError(f"The text is not a variable file of constant arguments{place}") from None


@dataclass(slots=True)
class _Line:
    key: str
    pieces: list[str]
    opened: int = 0  # brackets, less those that it closes

    def add(self, bracket: str) -> None:
        self.pieces.append(bracket)
        self.opened += 1 if bracket in "[{" else -1

    @property
    def is_aligned(self) -> bool:
        return bool(self.key) and not self.opened


def _write(value: Value, lines: list[_Line]) -> None:
    if isinstance(value, tuple):
        lines[-1].add("[")
        for position, item in enumerate(value):
            lines[-1].pieces.append(", " if position else "")
            _write(item, lines)
        lines[-1].add("]")
    elif isinstance(value, dict) and value:
        lines[-1].add("{")
        _write_attributes(value, lines)
        lines.append(_Line("", []))
        lines[-1].add("}")
    else:
        lines[-1].pieces.append(as_hcl(value))


def _write_attributes(attributes: dict[str, Value], lines: list[_Line]) -> None:
    for name in sorted(attributes):
        lines.append(_Line(name if is_identifier(name) else quote(name), []))
        _write(attributes[name], lines)


def _check_fits(value: Value) -> None:
    """The JSON is no longer than the HCL, and is given up as soon as it is too long."""
    check_length(len(to_json(value)))


def _formatted(lines: list[_Line]) -> Iterator[str]:
    """As `terraform fmt` has it: a level for each line that leaves brackets open, and `=` in columns."""
    levels: list[int] = []
    for is_aligned, group in groupby(lines, lambda line: line.is_aligned):
        run = list(group)
        width = max(len(clusters(line.key)) for line in run) if is_aligned else 0
        for line in run:
            closed = -line.opened
            while closed > 0 and levels:
                levels[-1], closed = levels[-1] - closed, closed - levels[-1]
                if levels[-1] <= 0:
                    levels.pop()
            key = f"{line.key}{' ' * (width - len(clusters(line.key)))} = " if line.key else ""
            yield f"{'  ' * len(levels)}{key}{''.join(line.pieces)}\n"
            if line.opened > 0:
                levels.append(line.opened)


@function(Parameter(known="wholly"), returns=STRING, not_null=False, name="provider::terraform::encode_expr")
def encode_expr(value: Value) -> str:
    _check_fits(value)
    lines = [_Line("", [])]
    _write(value, lines)
    return bounded_text(_formatted(lines)).removesuffix("\n")


@function(
    Parameter(shapes=(ObjectType,), known="wholly"),
    returns=STRING,
    not_null=False,
    name="provider::terraform::encode_tfvars",
)
def encode_tfvars(variables: dict[str, Value]) -> str:
    if not all(map(is_identifier, variables)):
        raise TemplateError("The name of a variable is not an identifier")
    _check_fits(variables)
    lines: list[_Line] = []
    _write_attributes(variables, lines)
    return bounded_text(_formatted(lines))
