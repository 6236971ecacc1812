"""Giving each policy set a namespace of its own, and deciding which set a `data` reference means."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Protocol

from policy_gate.errors import PolicyError, did_you_mean
from policy_gate.model.stack import Json
from policy_gate.rego.tree import DataPath, Module, Node, data_references, string, target_of

CONFTEST = ("conftest",)


class Catalogue:
    """The documents that one set defines, by the paths under which its authors know them."""

    def __init__(
        self,
        namespace: DataPath,
        rules: Iterable[DataPath],
        data: Iterable[DataPath] = (),
        document: Json = None,
    ) -> None:
        self.namespace, self._document = namespace, document
        self.rules, self.data = sorted(set(rules)), sorted(set(data))
        # A path, and each series of steps that leads from the root of all sets to where it starts.
        self._whole: dict[DataPath, set[DataPath]] = {}
        self._partial: dict[DataPath, set[DataPath]] = {}
        for path in (*self.rules, *self.data):
            self._add(path, namespace)
        # `conftest --data FOLDER` leaves that folder out of the paths.
        for path in self.data:
            for start in range(1, len(path)):
                self._add(path[start:], (*namespace, *path[:start]))

    def _add(self, path: DataPath, lead: DataPath) -> None:
        self._whole.setdefault(path, set()).add(lead)
        for length in range(len(path)):
            self._partial.setdefault(path[:length], set()).add(lead)

    def leads_to(self, target: DataPath) -> list[DataPath]:
        """What to put before a reference to reach a document of this set. A shortened one may fit several."""
        leads = self._leads(target)
        return [self.namespace] if self.namespace in leads else sorted(leads, key=lambda one: (len(one), one))

    def hidden_by(self, target: DataPath) -> list[DataPath]:
        """The whole paths of the data that the reference would also fit if it were a shortened one."""
        others = (
            lead for lead in self._leads(target) - {self.namespace} if not self.missing_key(lead, target)
        )
        return sorted((*lead[len(self.namespace) :], *target) for lead in others) if target else []

    def _leads(self, target: DataPath) -> set[DataPath]:
        leads = {lead for length in range(len(target)) for lead in self._whole.get(target[: length + 1], ())}
        return leads.union(self._partial.get(target, ()))

    def missing_key(self, lead: DataPath, target: DataPath) -> tuple[DataPath, list[str]] | None:
        """If the reference leaves a data file's content, its steps so far, and the keys that are there."""
        folders, held = lead[len(self.namespace) :], self._document
        path = (*folders, *target)
        if any(rule[: len(path)] == path[: len(rule)] for rule in self.rules):
            return None
        for length, key in enumerate(path, 1):
            if not isinstance(held, dict) or key not in held:
                return path[len(folders) : length], list(held) if isinstance(held, dict) else []
            held = held[key]
        return None

    def names(self) -> Iterator[str]:
        return map(_name, (*self._whole, *self._partial))


def _name(path: DataPath) -> str:
    return ".".join(("data", *path))


class Linked(NamedTuple):
    uses: set[DataPath]  # the namespaces that were referred to
    is_closed: bool  # no other policy set could have changed the outcome
    wants_data: bool  # some rule refers to data files, or to what does not exist
    warnings: list[PolicyError]
    errors: list[PolicyError]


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
                linker.find(target_of(reference), module, item["row"], is_read=False)
        for rule in module.rules:
            for row, reference in _references_by_row(rule):
                reference["value"][1:1] = map(string, linker.find(target_of(reference), module, row))
    for module in modules:
        module.package = (*own.namespace, *module.package)
    return Linked(
        linker.uses, linker.is_closed, linker.wants_data, list(linker.warnings.values()), linker.errors
    )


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
        self.errors: list[PolicyError] = []
        self.warnings: dict[tuple[str, DataPath], PolicyError] = {}

    def find(self, target: DataPath, module: Module, row: int, *, is_read: bool = True) -> DataPath:
        for catalogue in self._in_order(module, target):
            if leads := catalogue.leads_to(target):
                self.uses.add(catalogue.namespace)
                if catalogue is self._own and not module.is_test:
                    self.wants_data |= not self._own_rules.leads_to(target)
                if is_read and not module.is_test:
                    self._check(catalogue, leads, target, module.file, row)
                return leads[0]
        if target[:1] == CONFTEST:
            return ()
        if not module.is_test:
            self.wants_data = True
            self._warn(target, chain(self._own.names(), self._neighbours.library().names()), module.file, row)
        return self._own.namespace

    def _check(
        self, catalogue: Catalogue, leads: list[DataPath], target: DataPath, file: str, row: int
    ) -> None:
        if len(leads) > 1:
            names = (_name((*lead[len(catalogue.namespace) :], *target)) for lead in leads)
            message, hint = f"{_name(target)} fits several data files", f"Write {' or '.join(names)}."
            self.errors.append(PolicyError(message, hint, file, row))
        elif leads[0] == catalogue.namespace and (hidden := catalogue.hidden_by(target)):
            message = f"{_name(target)} is a whole path here, so it does not read {_name(hidden[0])}"
            self.warnings[file, target] = PolicyError(message, "Write that path to read it.", file, row)
        elif missing := catalogue.missing_key(leads[0], target):
            path, keys = missing
            self._warn(path, (_name((*path[:-1], str(key))) for key in keys), file, row)

    def _in_order(self, module: Module, target: DataPath) -> Iterator[Catalogue]:
        if module.is_test:
            yield self._tests
        yield self._own
        if target[:1] != CONFTEST:
            yield self._neighbours.library()
            self.is_closed = False
            yield from self._neighbours.others(self._own.namespace)

    def _warn(self, target: DataPath, known: Iterable[str], file: str, row: int) -> None:
        if any((file, target[:length]) in self.warnings for length in range(len(target) + 1)):
            return
        name = _name(target)
        self.warnings[file, target] = PolicyError(
            f"{name} is not defined by any policy set or data file, so whatever reads it is undefined",
            did_you_mean(name, list(known)),
            file,
            row,
        )
