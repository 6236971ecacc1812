"""Making every reference to a rule or an import absolute, by the scoping rules of OPA's compiler.

Afterwards `input` and `data` appear only at the start of a `ref` node, and any other variable is a
local or, where it is called or replaced by `with`, a built-in.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from policy_gate.errors import PolicyError
from policy_gate.rego.tree import DataPath, Module, Node, operator_name, root_of, string, variable

_ROOTS = ("input", "data")
_RENAMED_ROOTS = ("input__", "data__")  # Rego v0 lets a local shadow them


def resolve(modules: Iterable[Module]) -> None:
    """Resolve, in place, the modules of one policy set. Only tests see what test files define."""
    modules = list(modules)
    names: dict[tuple[DataPath, bool], set[str]] = defaultdict(set)
    for module in modules:
        names[module.package, module.is_test].update(rule["head"]["ref"][0]["value"] for rule in module.rules)
    for module in modules:
        own = names[module.package, False] | names[module.package, module.is_test]
        visible = {name: ("data", *module.package, name) for name in own}
        resolver = _Resolver({**visible, **_imported(module), "input": ("input",), "data": ("data",)})
        for rule in module.rules:
            resolver.rule(rule)


def _imported(module: Module) -> dict[str, tuple[str, ...]]:
    imported: dict[str, tuple[str, ...]] = {}
    for item in module.imports:
        path = tuple(step["value"] for step in item["path"]["value"])
        name = item.get("alias") or path[-1]
        if path[0] in _ROOTS and imported.setdefault(name, path) != path:
            raise PolicyError(f"Two imports are both called {name}", None, module.file, item["row"])
    return imported


class _Resolver:
    def __init__(self, names: Mapping[str, tuple[str, ...]]) -> None:
        self._names = names

    def rule(self, rule: Node) -> None:
        clause: Node | None = rule
        while clause is not None:
            head = clause["head"]
            arguments = head.get("args", [])
            hidden = frozenset((*_pattern_variables(arguments), *_declared(clause["body"])))
            self._visit([head["ref"][1:], arguments, head.get("key"), head.get("value")], hidden)
            self._visit(clause["body"], hidden)
            clause = clause.get("else")

    def _visit(self, item: Any, hidden: frozenset[str]) -> None:
        if isinstance(item, list):
            for child in item:
                self._visit(child, hidden)
        elif not isinstance(item, dict):
            return
        elif item.get("type") == "var":
            if steps := self._absolute(item, hidden):
                item.update(type="ref", value=steps)
        elif item.get("type") == "ref" and root_of(item):
            first, *rest = item["value"]
            self._visit(rest, hidden)
            item["value"] = [*(self._absolute(first, hidden) or [first]), *rest]
            if not rest and first["value"] in _RENAMED_ROOTS:
                item.update(first)
        elif "domain" in item:
            self._visit(item["domain"], hidden)
            bound = [item["key"], item["value"]]
            hidden = hidden.union(_pattern_variables(bound), _declared(item["body"]))
            self._visit([bound, item["body"]], hidden)
        else:
            if "body" in item:
                hidden = hidden.union(_declared(item["body"]))
            self._visit(list(item.values()), hidden)

    def _absolute(self, name: Node, hidden: frozenset[str]) -> list[Node] | None:
        if name["value"] in hidden:
            if name["value"] in _ROOTS:
                name["value"] += "__"
            return None
        path = self._names.get(name["value"])
        return [variable(path[0]), *map(string, path[1:])] if path else None


def _declared(body: list[Node]) -> Iterator[str]:
    """The variables that `:=` and `some` introduce in a body, leaving nested bodies aside."""
    for expression in body:
        terms = expression["terms"]
        if isinstance(terms, list):
            if operator_name(terms[0]) == "assign":
                yield from _pattern_variables(terms[1])
            continue
        for symbol in terms.get("symbols", ()):
            yield from _pattern_variables(symbol["value"][1:-1] if symbol["type"] == "call" else symbol)


def _pattern_variables(pattern: Any) -> Iterator[str]:
    if isinstance(pattern, list):
        for item in pattern:
            yield from _pattern_variables(item)
    elif pattern is None:
        return
    elif pattern["type"] == "var":
        yield pattern["value"]
    elif pattern["type"] == "array" or (pattern["type"] == "ref" and len(pattern["value"]) == 1):
        yield from _pattern_variables(pattern["value"])
    elif pattern["type"] == "object":
        yield from _pattern_variables([value for _, value in pattern["value"]])
