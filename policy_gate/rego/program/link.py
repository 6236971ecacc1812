"""Giving each policy set a namespace of its own, and deciding which set a `data` reference means."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from policy_gate.errors import PolicyError, did_you_mean
from policy_gate.rego.tree import DataPath, Module, Node, data_references, string, target_of

CONFTEST = ("conftest",)


class Catalogue:
    """The documents that one set defines, by the paths under which its authors know them."""

    def __init__(self, namespace: DataPath, rules: Iterable[DataPath], data: Iterable[DataPath] = ()) -> None:
        self.namespace = namespace
        self.rules, self.data = sorted(set(rules)), sorted(set(data))
        # A path, and the steps that lead from the root of all sets to where it starts.
        self._whole: dict[DataPath, DataPath] = {}
        self._partial: dict[DataPath, DataPath] = {}
        for path in (*self.rules, *self.data):
            self._add(path, namespace)
        # `conftest --data FOLDER` leaves that folder out of the paths.
        for path in self.data:
            for start in range(1, len(path)):
                self._add(path[start:], (*namespace, *path[:start]))

    def _add(self, path: DataPath, lead: DataPath) -> None:
        self._whole.setdefault(path, lead)
        for length in range(len(path)):
            self._partial.setdefault(path[:length], lead)

    def lead_to(self, target: DataPath) -> DataPath | None:
        """What to put before a reference to reach this set's document, if it has one there."""
        leads = [self._whole.get(target[:length]) for length in range(1, len(target) + 1)]
        return min(
            (lead for lead in (*leads, self._partial.get(target)) if lead is not None), key=len, default=None
        )

    def names(self) -> Iterator[str]:
        return (".".join(("data", *path)) for path in (*self._whole, *self._partial))


class Linked(NamedTuple):
    uses: set[DataPath]  # the namespaces that were referred to
    is_closed: bool  # no other policy set could have changed the outcome
    wants_data: bool  # some rule refers to data files, or to what does not exist
    warnings: list[PolicyError]


class Neighbours(Protocol):
    """What lies outside one set. Each is looked at only when needed, since that may mean parsing it."""

    def library(self) -> Catalogue: ...

    def others(self, namespace: DataPath) -> Iterator[Catalogue]: ...


def link(modules: list[Module], own: Catalogue, neighbours: Neighbours) -> Linked:
    """Move a set's resolved modules into its namespace, in place."""
    tests = Catalogue(
        own.namespace, (module.path_of(rule) for module in modules if module.is_test for rule in module.rules)
    )
    linker = _Linker(own, tests, neighbours)
    for module in modules:
        for item in module.imports:
            for reference in data_references(item):
                linker.find(target_of(reference), module, item["row"])
        for rule in module.rules:
            for row, reference in _references_by_row(rule):
                reference["value"][1:1] = map(string, linker.find(target_of(reference), module, row))
    for module in modules:
        module.package = (*own.namespace, *module.package)
    return Linked(linker.uses, linker.is_closed, linker.wants_data, list(linker.warnings.values()))


def _references_by_row(rule: Node) -> list[tuple[int, Node]]:
    pieces = [(rule["row"], [rule["head"], rule.get("else")])]
    pieces += [(expression.get("row", rule["row"]), [expression]) for expression in rule["body"]]
    return [(row, reference) for row, piece in pieces for reference in data_references(piece)]


class _Linker:
    def __init__(self, own: Catalogue, tests: Catalogue, neighbours: Neighbours) -> None:
        self._own, self._tests, self._neighbours = own, tests, neighbours
        self._own_rules = Catalogue(own.namespace, own.rules)
        self.uses: set[DataPath] = set()
        self.is_closed = True
        self.wants_data = False
        self.warnings: dict[tuple[str, DataPath], PolicyError] = {}

    def find(self, target: DataPath, module: Module, row: int) -> DataPath:
        for catalogue in self._in_order(module, target):
            if (lead := catalogue.lead_to(target)) is not None:
                self.uses.add(catalogue.namespace)
                if catalogue is self._own and not module.is_test:
                    self.wants_data |= self._own_rules.lead_to(target) is None
                return lead
        if target[:1] == CONFTEST:
            return ()
        if not module.is_test:
            self.wants_data = True
            self._warn(target, module.file, row)
        return self._own.namespace

    def _in_order(self, module: Module, target: DataPath) -> Iterator[Catalogue]:
        if module.is_test:
            yield self._tests
        yield self._own
        if target[:1] != CONFTEST:
            yield self._neighbours.library()
            self.is_closed = False
            yield from self._neighbours.others(self._own.namespace)

    def _warn(self, target: DataPath, file: str, row: int) -> None:
        if any((file, target[:length]) in self.warnings for length in range(len(target) + 1)):
            return
        name = ".".join(("data", *target))
        self.warnings[file, target] = PolicyError(
            f"{name} is not defined by any policy set or data file, so whatever reads it is undefined",
            did_you_mean(name, (*self._own.names(), *self._neighbours.library().names())),
            file,
            row,
        )
