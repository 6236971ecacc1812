"""templatefile() and templatestring(). A template sees its own variables, and every function."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, NoReturn, cast

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import syntax
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_template
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.walk import operands
from policy_gate.limits import active_limits, check_deadline
from policy_gate.source import SourceFile
from policy_gate.terraform.functions.files.paths import PATH, discreetly, locate, read_text
from policy_gate.terraform.functions.host import Host
from policy_gate.terraform.functions.shapes import MAPPINGS, sensitivity_of
from policy_gate.terraform.literals import is_identifier
from policy_gate.values.function import Parameter, function
from policy_gate.values.marks import Marks
from policy_gate.values.value import OpenObject, Value, unmark, with_marks

_VARIABLES = Parameter(shapes=MAPPINGS, lifts="show")


class _Template(NamedTuple):
    expression: syntax.Expression
    names: dict[str, syntax.Name]  # that it takes from its variables


class _Context(NamedTuple):
    host: Host

    def lookup(self, name: str) -> NoReturn:
        raise TemplateError(f'The template is given no variable "{name}"')

    def call(self, name: str, arguments: list[Value]) -> Value:
        return self.host.call(name, arguments)


@lru_cache(maxsize=64)
def _parse(path: str, text: str) -> _Template:
    expression = parse_template(SourceFile(path, text.removeprefix("\ufeff")))
    return _Template(expression, {node.name: node for node in _free_names(expression)})


def _free_names(expression: syntax.Expression) -> Iterator[syntax.Name]:
    pending: list[tuple[syntax.Expression, frozenset[str | None]]] = [(expression, frozenset())]
    while pending:
        node, bound = pending.pop()
        if isinstance(node, syntax.Name) and node.name not in bound:
            yield node
        elif isinstance(node, syntax.For):
            inner = bound | {node.key_name, node.value_name}
            pending += ((child, bound if child is node.collection else inner) for child in operands(node))
        else:
            pending += ((child, bound) for child in operands(node))


def _render(host: Host, template: _Template, variables: Value) -> Value:
    given, marks = cast(tuple[dict[str, Value], Marks], unmark(variables))
    if not all(map(is_identifier, given)):
        raise TemplateError("The name of a template variable is not an identifier")
    bindings = {}
    for name, node in template.names.items():
        if name not in given and not isinstance(given, OpenObject):
            raise TemplateError(f'The template is given no variable "{name}"', node.span)
        value = given.absent(name) if isinstance(given, OpenObject) and name not in given else given[name]
        bindings[name] = with_marks(value, marks)
    check_deadline()
    active_limits().check("nesting", host.template_depth + 1, "The depth of templates within templates")
    host.template_depth += 1
    try:
        return evaluate(template.expression, Scope(_Context(host), bindings))
    finally:
        host.template_depth -= 1


@function(PATH, _VARIABLES, not_null=False, hosted=True)
def templatefile(host: Host, path: Value, variables: Value) -> Value:
    written, marks = cast(tuple[str, Marks], unmark(path))
    text = read_text(host.snapshot, path)
    with discreetly(marks):
        template = _parse(host.snapshot.shown(locate(host.snapshot, written)), text)
        return with_marks(_render(host, template, variables), sensitivity_of(variables))


@function(PATH, _VARIABLES, not_null=False, hosted=True)
def templatestring(host: Host, source: Value, variables: Value) -> Value:
    text, marks = cast(tuple[str, Marks], unmark(source))
    with discreetly(marks):
        try:
            return _render(host, _parse("", text), variables)
        except TemplateError as error:
            if error.file != "":
                raise
            # The text is in no file, so the error belongs at the call.
            raise TemplateError(
                f"Line {error.line} of the template: {error.message}", hint=error.hint
            ) from None
