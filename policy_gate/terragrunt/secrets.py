"""The secrets in a unit's files, which stay secrets even if they lose or no variable takes them."""

from collections.abc import Iterable, Iterator

from policy_gate.errors import did_you_mean
from policy_gate.hcl import syntax
from policy_gate.hcl.walk import children
from policy_gate.source import Span
from policy_gate.terraform.explain.routes import is_hidden, plain
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terragrunt.config import NAMES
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


def texts_among(trees: Iterable[syntax.Body | syntax.Expression]) -> Iterator[Span]:
    """The strings, quoted or not, that are written as values, and not as keys or a function's arguments."""
    pending = list(trees)
    while pending:
        node = pending.pop()
        if (type(node) is syntax.Literal and type(node.value) is str and node.value) or _lacks_quotes(node):
            yield node.span
        elif isinstance(node, syntax.Body):
            pending += (attribute.value for attribute in node.attributes.values())
            pending += (block.body for block in node.blocks)
        elif type(node) is syntax.ObjectOf:
            pending += (value for _, value in node.items)
        elif isinstance(node, _HOLDING) or (type(node) is syntax.Call and node.name == "merge"):
            pending += children(node)


def _lacks_quotes(node: syntax.Body | syntax.Expression) -> bool:
    """A name that means nothing here, and is no slip for one that does."""
    while isinstance(node, syntax.GetAttribute | syntax.Index):
        node = node.target
    return type(node) is syntax.Name and node.name not in NAMES and not did_you_mean(node.name, NAMES)
