"""Compiling the policy sets that are neither shipped compiled nor cached."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from policy_gate.disk import Cache
from policy_gate.errors import GateError
from policy_gate.limits import active_limits
from policy_gate.model.stack import Json
from policy_gate.rego.compile.datafiles import DataFiles, read_data_files
from policy_gate.rego.compile.discover import Discovery, discover, is_test
from policy_gate.rego.compile.metadata import Annotations
from policy_gate.rego.compile.parse import parse_modules
from policy_gate.rego.compile.sandbox import Sandbox
from policy_gate.rego.compile.shipped import read_library_modules
from policy_gate.rego.compile.stored import CompiledSet, Member, Notice, shown_path
from policy_gate.rego.program.link import Catalogue, Linked, link
from policy_gate.rego.program.model import Code, Entry, RulePart, SavedReads, Unit
from policy_gate.rego.program.printer import print_rule
from policy_gate.rego.program.resolve import resolve
from policy_gate.rego.reads.analysis import analyse
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.rego.tree import DataPath, Module, data_references, target_of
from policy_gate.source import decode_text


@dataclass
class _Draft:
    modules: list[Module]
    data: DataFiles
    found: Discovery
    catalogue: Catalogue
    warnings: list[GateError]
    linked: Linked | None = None


class Compiler:
    """Sets are parsed only if they must be compiled, or if one that must refers to them."""

    def __init__(self, members: Sequence[Member], library: Member, opa: Path, cache: Cache) -> None:
        self._members = {member.namespace: member for member in (*members, library)}
        self._library = library
        self._opa = opa
        self._sandbox = Sandbox(opa, cache)
        self._drafts: dict[DataPath, _Draft] = {}
        self._catalogues: dict[DataPath, Catalogue] = {}

    def compile(self, member: Member) -> tuple[CompiledSet, bool]:
        """The set, and whether it would be the same beside any other sets."""
        involved = self._with_dependencies(member)
        draft, linked = self._draft(member), self._linked(member)
        units = {each.namespace: self._units(each) for each in involved}
        shown = Code([unit for each in involved for unit in each.shown(units[each.namespace])])
        own = [module for module in draft.modules if not module.is_test]
        self._sandbox.check(
            shown.reachable(
                module.path_of(rule) for module in own for rule in module.rules if not is_test(rule)
            )
        )
        rules = [found._replace(entry=_moved(found.entry, member.namespace)) for found in draft.found.rules]
        entries = {str(index): found.entry.paths for index, found in enumerate(rules)}
        with _blaming(member):
            modules = [module for each in involved for module in self.modules(each)]
            data = {key: value for each in involved for key, value in each.mounted(self._data(each)).items()}
            reads = analyse(modules, entries, data)
            taking = {at: paths for at, paths in entries.items() if reads[at].keys & member.parameters.keys()}
            given = analyse(modules, taking, data, member.parameters) if taking else {}
        compiled = CompiledSet(
            rules=[found._replace(remarks=reads[str(index)].warnings) for index, found in enumerate(rules)],
            reads=[SavedReads.of(reads[str(index)]) for index in range(len(rules))],
            given={at: each.to_json() for at, each in given.items() if _names_more(each, reads[at])},
            tests=[test._replace(entry=_moved(test.entry, member.namespace)) for test in draft.found.tests],
            units=units[member.namespace],
            data=draft.data.document,
            rule_paths=draft.catalogue.rules,
            data_paths=draft.catalogue.data,
            uses=sorted(linked.uses - {member.namespace}),
            warnings=[
                Notice(warning.message, warning.hint, warning.file, warning.line)
                for warning in (*draft.warnings, *linked.warnings)
            ],
        )
        return compiled, linked.is_closed

    def modules(self, member: Member) -> list[Module]:
        """The set's syntax trees, without its tests. It must have been linked."""
        return self._shipped(member) or [
            module for module in self._draft(member).modules if not module.is_test
        ]

    def _shipped(self, member: Member) -> list[Module] | None:
        return self._library_modules if member is self._library and member.compiled else None

    @cached_property
    def _library_modules(self) -> list[Module] | None:
        return read_library_modules(self._library)

    def _data(self, member: Member) -> dict[str, Json]:
        return member.compiled.data if member.compiled else self._draft(member).data.document

    def library(self) -> Catalogue:
        return self._catalogue(self._library)

    def others(self, namespace: DataPath) -> Iterator[Catalogue]:
        if namespace == self._library.namespace:
            return
        for member in self._members.values():
            if member.namespace != namespace and member is not self._library:
                yield self._catalogue(member)

    def _catalogue(self, member: Member) -> Catalogue:
        if member.compiled is None:
            return self._draft(member).catalogue
        if member.namespace not in self._catalogues:
            paths = member.compiled.rule_paths, member.compiled.data_paths
            self._catalogues[member.namespace] = Catalogue(member.namespace, *paths, member.compiled.data)
        return self._catalogues[member.namespace]

    def _with_dependencies(self, member: Member) -> list[Member]:
        involved = [member]
        for each in involved:
            uses = () if self._shipped(each) else self._linked(each).uses  # the library refers to no set
            used = (self._members[namespace] for namespace in sorted(uses))
            involved += [other for other in used if other not in involved]
        return involved

    def _draft(self, member: Member) -> _Draft:
        if member.namespace not in self._drafts:
            with _blaming(member):
                self._drafts[member.namespace] = self._read(member)
        return self._drafts[member.namespace]

    def _read(self, member: Member) -> _Draft:
        files = member.policy_set.files
        texts = {name: decode_text(files[name], name) for name in sorted(files) if name.endswith(".rego")}
        modules = parse_modules(self._opa, texts)
        resolve(modules)
        annotations = Annotations(modules)
        for module in modules:
            if "rego.metadata" in texts[module.file] or 'rego["' in texts[module.file]:
                annotations.inline_calls(module)
        found = discover(modules, annotations)
        data = read_data_files(files)
        rules = (module.path_of(rule) for module in modules if not module.is_test for rule in module.rules)
        catalogue = Catalogue(member.namespace, rules, data.paths, data.document)
        return _Draft(
            modules + found.copies, data, found, catalogue, [*annotations.warnings, *found.warnings]
        )

    def _linked(self, member: Member) -> Linked:
        draft = self._draft(member)
        if draft.linked is None:
            draft.linked = link(draft.modules, draft.catalogue, self)
            with _blaming(member):
                if draft.data.problems and (draft.linked.wants_data or not draft.found.rules):
                    raise draft.data.problems[0]
                if draft.linked.errors:
                    raise draft.linked.errors[0]
        return draft.linked

    def _units(self, member: Member) -> list[Unit]:
        if member.compiled is not None:
            return member.compiled.units
        units = []
        with _blaming(member):
            for module in self._draft(member).modules:
                for rule in module.rules:
                    text, rows = print_rule(module, rule)
                    needs = sorted({target_of(reference) for reference in data_references(rule)})
                    units.append(Unit(module.path_of(rule), text, module.file, rows, needs, module.is_test))
        return units


def _names_more(given: ReadSet, plain: ReadSet) -> bool:
    """Whether the parameters name something to read, and the analysis could still follow the rule."""
    more = {pattern for pattern, _ in given.shapes} - {pattern for pattern, _ in plain.shapes}
    return bool(given.rows) and any(pattern[:1] != ("context",) for pattern in more)


def _moved(entry: Entry, namespace: DataPath) -> Entry:
    return entry._replace(
        parts=[RulePart((*namespace, *part.path), part.severity) for part in entry.parts],
        exception=(*namespace, *entry.exception) if entry.exception else None,
    )


@contextmanager
def _blaming(member: Member) -> Iterator[None]:
    """Errors in the block name files within the set; users know them under the set's own path."""
    try:
        yield
    except RecursionError:
        raise active_limits().exceeded(
            "nesting", "The nesting of a policy", member.policy_set.source
        ) from None
    except GateError as error:
        if error.file is None:
            raise
        file = shown_path(member.policy_set, error.file)
        raise type(error)(error.message, error.hint, file, error.line) from None
