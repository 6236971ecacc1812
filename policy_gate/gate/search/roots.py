"""Which of a tree's folders must be checked as stacks for the resources of all of them to be."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Protocol, runtime_checkable

from policy_gate.errors import GateError
from policy_gate.limits import active_limits, enforcing
from policy_gate.model.snapshot import TERRAGRUNT_FILES, Snapshot, is_template_name
from policy_gate.model.variables import VARIABLE_SUFFIXES, GivenVariables
from policy_gate.terraform.calls import Outline, backends_of, local_calls, outline_of
from policy_gate.terraform.loading.files import Folder, template_paths
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import evaluate_stack

AUTOMATIC_VARIABLES = re.compile(r"(terraform|.*\.auto)\.tfvars(\.json)?")

_LOCAL_STATE = frozenset({"terraform.tfstate", "terraform.tfstate.d"})
NAMING_STATE = frozenset({"key", "address", "path", "prefix", "schema_name", "secret_suffix", "workspaces"})
_TRIAL_FOLDERS = frozenset({"example", "examples", "test", "tests"})


class Root(NamedTuple):
    path: str
    is_unused: bool = False  # it is called as a module, but no caller creates its resources


def root_modules(
    top: Snapshot,
    folders: Collection[str],
    declared: Collection[str],
    created_by: Callable[[Root], Iterable[str]],
) -> list[Root]:
    """`declared` folders count even if called. `created_by` evaluates a root, and gives shown folders."""
    shown = {top.shown(folder): folder for folder in folders}

    def created(root: Root) -> set[str]:
        return {shown[folder] for folder in created_by(root) if folder in shown}

    units, passed_over = _find_units(top, folders, lambda unit: created(Root(unit)))
    graph = _Graph(top, folders, units)
    graph.follow_computed_sources(lambda folder: created(Root(folder)))
    roots: list[Root] = []
    left = set(folders) - passed_over - _fragments(top, folders)
    alone = filter(graph.stands_alone, left - units.keys())
    added = [Root(folder) for folder in sorted({*declared, *units, *alone})]
    while added or left:
        roots += added
        left -= {root.path for root in added}
        reached = graph.reach((root.path for root in added), only_sure=True)
        left -= {folder for folder in reached & left if not graph.outline(folder).may_create_nothing}
        for root in added:
            if left and not left.isdisjoint(graph.reach([root.path])):  # only the values can tell
                left -= created(root)
        # Callers come first, since they give the arguments. Of those that only call each other, one does.
        callers = [folder for folder in left if left.isdisjoint(graph.callers[folder])]
        added = [Root(folder, is_unused=True) for folder in sorted(callers) or sorted(left)[:1]]
    return sorted(roots)


class _FoundUnits(NamedTuple):
    units: dict[str, set[str]]  # each with the folders that it takes code from
    passed_over: set[str]  # those folders, and the ones whose Terragrunt file only serves others


def _find_units(
    top: Snapshot, folders: Collection[str], created_by: Callable[[str], set[str]]
) -> _FoundUnits:
    """`created_by` evaluates a unit, and gives the folders whose resources it creates."""
    names: dict[str, list[str]] = {}
    for folder in folders:
        with suppress(GateError):  # checking it will say what is wrong
            if not TERRAGRUNT_FILES.isdisjoint(listed := top.tree.names(folder)):
                names[folder] = listed
    if not names:
        return _FoundUnits({}, set())
    from policy_gate.terragrunt.repository import Repository, way
    from policy_gate.terragrunt.unit import use_of

    uses = {}
    for folder in names:
        with enforcing(active_limits()):
            uses[folder] = use_of(Repository(top, is_whole=True), folder)
    has_code = {folder for folder, listed in names.items() if any(map(is_template_name, listed))}
    # A file with a source may be a unit that another copies, unless it lies above the one that includes it.
    shared = {
        other
        for folder, use in uses.items()
        for other in ((use.included | use.read) & uses.keys()) - has_code - {folder}
        if not uses[other].has_source or (other in use.included and not way(other, folder).startswith(".."))
    }
    units = {
        folder: {use.module} if use.module else set() for folder, use in uses.items() if folder not in shared
    }
    others = set(folders) - uses.keys() - set().union(*units.values())
    for folder, modules in units.items():
        # Only evaluation finds a mapped module, or what the unit's own files call from the module's folder.
        if others and uses[folder].has_source and (not modules or folder in has_code):
            modules |= created_by(folder)
            others -= modules
    used = set[str]().union(*units.values()).intersection(folders)
    used = {folder for folder in used if not _names_its_state(replace(top, root=folder))}
    return _FoundUnits(units, (shared | used) - units.keys())


def keeps_state(snapshot: Snapshot) -> bool:
    return _has_local_state(snapshot) or bool(backends_of(snapshot))


def _has_local_state(snapshot: Snapshot) -> bool:
    return not _LOCAL_STATE.isdisjoint(snapshot.tree.names(snapshot.root))


def _names_its_state(snapshot: Snapshot) -> bool:
    """A module that is only for Terragrunt may have a backend too, but leaves its key to each unit."""
    with suppress(GateError), enforcing(active_limits()):
        return _has_local_state(snapshot) or any(
            not NAMING_STATE.isdisjoint([*one.body.attributes, *(inner.type for inner in one.body.blocks)])
            for one in backends_of(snapshot)
        )
    return False


def _is_whole_stack(snapshot: Snapshot) -> bool:
    with suppress(GateError), enforcing(active_limits()):
        return keeps_state(snapshot) and _needs_nothing(snapshot)
    return False


def _needs_nothing(snapshot: Snapshot) -> bool:
    """Whether it creates something with no further file or value."""
    stack = evaluate_stack(snapshot, GivenVariables(), facts=ProviderFacts())
    return (
        not any(error.kind == "template" for error in stack.errors)
        and not any(one.section == "variables" and one.values["required"] for one in stack.entities.values())
        and any(use.declared or use.calls for use in stack.modules)
    )


def could_be_deployed(top: Snapshot, folder: str) -> bool:
    """Of a folder that was taken to serve other stacks only."""
    snapshot = replace(top, root=folder)
    with suppress(GateError):
        if not snapshot.is_terragrunt:
            return _needs_nothing(snapshot)
        from policy_gate.terragrunt.repository import Repository
        from policy_gate.terragrunt.unit import use_of

        return use_of(Repository(top, is_whole=True), folder).has_source
    return False


@runtime_checkable
class _TreeWithLinks(Protocol):
    def resolve(self, path: str) -> str:
        """The path with every link followed."""


def _fragments(top: Snapshot, folders: Collection[str]) -> set[str]:
    """Folders with no variable file, each of whose templates another folder takes in by a link."""
    tree, linked, templates = top.tree, set[str](), dict[str, list[str]]()
    if not isinstance(tree, _TreeWithLinks):
        return set()
    for folder in folders:
        with suppress(GateError):  # checking it will say what is wrong
            paths = template_paths(Folder(top, folder))
            linked.update(
                each for each in map(tree.resolve, paths) if (posixpath.dirname(each) or ".") != folder
            )
            if not any(name.endswith(VARIABLE_SUFFIXES) for name in top.tree.names(folder)):
                templates[folder] = paths
    shared = (folder for folder, paths in templates.items() if paths and linked.issuperset(paths))
    return {folder for folder in shared if not _is_whole_stack(replace(top, root=folder))}


class _Graph:
    """A folder that cannot be read calls nothing and stands alone: checking it will say what is wrong."""

    def __init__(self, top: Snapshot, folders: Collection[str], units: Mapping[str, set[str]]) -> None:
        self._top = top
        self._computing: set[str] = set()  # the folders that have a source which is an expression
        self._calls = {
            folder: dict.fromkeys(units.get(folder, ()), True) or self._called_by(folder)
            for folder in folders
        }
        self.callers: dict[str, set[str]] = {folder: set() for folder in folders}
        for caller, called in self._calls.items():
            for folder in (called.keys() & self.callers.keys()) - {caller}:
                self.callers[folder].add(caller)
        self.outline: Callable[[str], Outline] = cache(lambda folder: outline_of(replace(top, root=folder)))

    def follow_computed_sources(self, created_by: Callable[[str], set[str]]) -> None:
        """Only evaluation shows where they lead, and a caller's arguments may decide it."""
        reaching = [each for each in self._calls if self._computing and self._computing & self.reach([each])]
        for caller in reaching:
            for folder in created_by(caller) - {caller}:
                self._calls[caller].setdefault(folder, False)
                self.callers[folder].add(caller)

    def reach(self, starts: Iterable[str], *, only_sure: bool = False) -> set[str]:
        reached, pending = set[str](), list(starts)
        while pending:
            if (folder := pending.pop()) not in reached:
                reached.add(folder)
                calls = self._calls.get(folder, {})
                pending += [called for called, is_sure in calls.items() if is_sure or not only_sure]
        return reached

    def stands_alone(self, folder: str) -> bool:
        """Values or a backend of its own show that a called folder is also used as a root.

        So does a provider, unless a real stack calls the folder: old modules configure their own.
        """
        snapshot, callers = replace(self._top, root=folder), self.callers[folder]
        try:
            with enforcing(active_limits()):  # each folder has its own time, so that all shards agree
                return (
                    not callers
                    or any(map(AUTOMATIC_VARIABLES.fullmatch, snapshot.tree.names(folder)))
                    or keeps_state(snapshot)
                    or (
                        self.outline(folder).has_provider and all(_is_trial(each, folder) for each in callers)
                    )
                )
        except GateError:
            return True

    def _called_by(self, folder: str) -> dict[str, bool]:
        try:
            with enforcing(active_limits()):
                calls = local_calls(replace(self._top, root=folder))
        except GateError:
            return {}
        if calls.are_computed:
            self._computing.add(folder)
        return calls.folders


def _is_trial(caller: str, folder: str) -> bool:
    """Whether the caller is an example or a test, and the folder that it calls is not part of the same."""
    own, other = caller.split("/"), folder.split("/")
    return any(name in _TRIAL_FOLDERS and own[:at] != other[:at] for at, name in enumerate(own, start=1))
