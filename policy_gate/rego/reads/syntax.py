"""Questions about OPA's JSON syntax trees."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from policy_gate.rego.tree import Node

COMPREHENSIONS = {"arraycomprehension": "array", "setcomprehension": "set", "objectcomprehension": "object"}
SCALARS = ("null", "boolean", "number", "string")


class Names(NamedTuple):
    """The variables of one statement."""

    own: set[str]  # outside any closure
    captured: set[str]  # within closures, and not declared there
    declared: set[str]


def operator_of(terms: list[Node]) -> tuple[str, ...]:
    head = terms[0]
    return tuple(part["value"] for part in (head["value"] if head["type"] == "ref" else [head]))


def names_in(statement: Node) -> Names:
    names = Names(set(), set(), _declared_by(statement))
    _collect(statement, names)
    return names


def _collect(node: Any, names: Names) -> None:
    if isinstance(node, list):
        for item in node:
            _collect(item, names)
    elif not isinstance(node, dict):
        return
    elif node.get("type") == "var":
        if node["value"] not in ("input", "data") and not node["value"].startswith("$"):
            names.own.add(node["value"])
    elif node.get("type") == "call":
        _collect(node["value"][1:], names)
    elif "body" in node:
        _collect_closure(node, names)
    elif isinstance(node.get("terms"), list):
        _collect([node["terms"][1:], [modifier["value"] for modifier in node.get("with", ())]], names)
    else:
        _collect([part for key, part in node.items() if key != "target"], names)


def _collect_closure(closure: Node, names: Names) -> None:
    heads = Names(set(), set(), set())
    _collect([closure.get(part) for part in ("term", "key", "value")], heads)
    inner = [heads, *map(names_in, closure["body"])]
    local = {name for statement in inner for name in statement.declared}
    if "domain" in closure:
        _collect(closure["domain"], names)
        local |= heads.own
    names.captured.update(
        {name for statement in inner for name in statement.own | statement.captured} - local
    )


def _declared_by(statement: Node) -> set[str]:
    terms = statement["terms"]
    targets: list[Node] = []
    if isinstance(terms, list) and operator_of(terms) == ("assign",):
        targets = [terms[1]]
    elif isinstance(terms, dict):
        for symbol in terms.get("symbols", ()):
            targets += symbol["value"][1:-1] if symbol["type"] == "call" else [symbol]
    return {name for target in targets for name in pattern_variables(target)}


def pattern_variables(node: Node) -> Iterator[str]:
    """The variables that unifying with the term could bind."""
    if node["type"] == "var":
        yield node["value"]
    elif node["type"] == "array":
        for item in node["value"]:
            yield from pattern_variables(item)
    elif node["type"] == "object":
        for _, item in node["value"]:
            yield from pattern_variables(item)


def evaluated_first(statement: Node) -> list[Node]:
    """The operands that OPA may move out of a negation. If one is undefined, `not` may fail as well."""
    terms = statement["terms"]
    if isinstance(terms, list) and operator_of(terms) not in (("eq",), ("equal",)):
        return list(terms[1:])
    operands = []
    for side in terms[1:] if isinstance(terms, list) else [terms]:
        if side.get("type") != "ref":
            operands += [side] if "type" in side else []
        else:
            operands += side["value"][side["value"][0]["type"] == "var" :]
    return operands
