"""Going over a syntax tree without recursion."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from policy_gate.hcl import syntax
from policy_gate.hcl.syntax import Expression

_CHILDREN: dict[type[Expression], Callable[[Any], Sequence[Expression]]] = {
    syntax.GetAttribute: lambda node: (node.target,),
    syntax.Index: lambda node: (node.target, node.key),
    syntax.Splat: lambda node: (node.target, node.each),
    syntax.Call: lambda node: node.arguments,
    syntax.Unary: lambda node: (node.operand,),
    syntax.Binary: lambda node: (node.left, node.right),
    syntax.Conditional: lambda node: (node.condition, node.if_true, node.if_false),
    syntax.Parentheses: lambda node: (node.inner,),
    syntax.TupleOf: lambda node: node.items,
    syntax.ObjectOf: lambda node: [part for item in node.items for part in item],
    syntax.For: lambda node: [
        part for part in (node.collection, node.key, node.value, node.condition) if part is not None
    ],
    syntax.Template: lambda node: node.parts,
    syntax.TemplateFor: lambda node: (node.loop,),
}


def children(expression: Expression) -> Sequence[Expression]:
    """The expressions directly inside this one, in the order of the source."""
    find = _CHILDREN.get(type(expression))
    return () if find is None else find(expression)


def operands(expression: Expression) -> Sequence[Expression]:
    """The children that are evaluated: the second argument of `convert` is a type."""
    if type(expression) is syntax.Call and expression.name.removeprefix("core::") == "convert":
        return expression.arguments[:1]
    return children(expression)


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and all inside it, each before its children."""
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def first_below(expression: Expression, depth: int) -> Expression | None:
    """A node that lies more than `depth` levels down. A chain such as `a + b + c` is one level."""
    level = [expression]
    for _ in range(depth + 1):
        below: list[Expression] = []
        for node in level:
            while type(node) is syntax.Binary and type(node.left) is syntax.Binary:
                below.append(node.right)
                node = node.left
            below += children(node)
        if not below:
            return None
        level = below
    return level[0]
