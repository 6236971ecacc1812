"""Rego modules as OPA's JSON syntax trees.

The nodes are those of `opa parse --format json`, less their locations: a rule, an import, an
expression and a call keep only a `row`. A wildcard is a variable whose name starts with `$`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]
DataPath: TypeAlias = tuple[str, ...]  # without the leading `data`


@dataclass(eq=False)
class Module:
    file: str
    package: DataPath
    row: int  # of the package clause
    imports: list[Node]
    rules: list[Node]
    comments: list[tuple[int, str]] = field(default_factory=list)  # whole-line ones: row, text after `#`

    @property
    def is_test(self) -> bool:
        return self.file.endswith("_test.rego")

    def path_of(self, rule: Node) -> DataPath:
        """The document that a rule defines or adds to, as far as its head is constant."""
        head = rule["head"]["ref"]
        return (*self.package, head[0]["value"], *constant_prefix(head[1:]))


def variable(name: str) -> Node:
    return {"type": "var", "value": name}


def string(text: str) -> Node:
    return {"type": "string", "value": text}


def constant_prefix(terms: Sequence[Node]) -> DataPath:
    """The strings with which the steps of a reference begin."""
    prefix = []
    for term in terms:
        if term["type"] != "string":
            break
        prefix.append(term["value"])
    return tuple(prefix)


def root_of(reference: Node) -> str | None:
    """The variable with which a reference starts, unless it starts with a call or a literal."""
    first = reference["value"][0]
    return first["value"] if first["type"] == "var" else None


def operator_name(operator: Node) -> str:
    """The dotted name of what is called, such as `object.get` or `data.gate.tf.is_set`."""
    steps = operator["value"] if operator["type"] == "ref" else [operator]
    return ".".join(str(step["value"]) for step in steps)


def nodes_in(tree: Node | list[Any]) -> Iterator[Node]:
    """Every node of a tree. One that the caller changes is followed in its new shape."""
    pending: list[Any] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending.extend(child for child in item.values() if isinstance(child, dict | list))
        else:
            pending.extend(child for child in item if isinstance(child, dict | list))


def data_references(tree: Node | list[Any]) -> Iterator[Node]:
    """The references that start with `data`, in a resolved tree."""
    return (node for node in nodes_in(tree) if node.get("type") == "ref" and root_of(node) == "data")


def target_of(reference: Node) -> DataPath:
    """The document that a `data` reference names, as far as it is constant."""
    return constant_prefix(reference["value"][1:])
