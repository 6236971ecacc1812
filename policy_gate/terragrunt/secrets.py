"""The secrets in a unit's files, which stay secrets even if they lose or no variable takes them."""

from collections.abc import Iterable, Iterator

from policy_gate.hcl import syntax
from policy_gate.hcl.walk import children
from policy_gate.source import Span
from policy_gate.terraform.explain.routes import is_hidden, plain
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terragrunt.written import Written
from policy_gate.values.value import Value

_HOLDING = (syntax.TupleOf, syntax.Conditional, syntax.Parentheses, syntax.Template)


def secrets_among(data: Iterable[Written]) -> Iterator[Value]:
    """The strings under a secret's name, and whatever `sensitive()` has marked."""
    pending = [(written.what.rpartition(".")[2], written.evaluated) for written in data]
    seen: set[int] = set()  # values share their parts
    while pending:
        name, marked = pending.pop()
        value = plain(marked)
        if is_hidden(marked) or (type(value) is str and is_secret_name(name)):
            yield marked
        elif isinstance(value, dict | tuple) and id(value) not in seen:
            seen.add(id(value))
            pending += value.items() if isinstance(value, dict) else ((name, item) for item in value)


def texts_among(data: Iterable[Written]) -> Iterator[Span]:
    """The strings that are written as values, and not as keys or as a function's arguments."""
    pending = [written.expression for written in data]
    while pending:
        node = pending.pop()
        if type(node) is syntax.Literal and type(node.value) is str and node.value:
            yield node.span
        elif type(node) is syntax.ObjectOf:
            pending += (value for _, value in node.items)
        elif isinstance(node, _HOLDING) or (type(node) is syntax.Call and node.name == "merge"):
            pending += children(node)
