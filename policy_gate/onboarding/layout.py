"""What a repository holds that its configuration should speak of. Nothing is fetched, and no rule runs."""

import glob
import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import GateError
from policy_gate.gate.reading.modules import data_folder_patterns
from policy_gate.gate.reading.shared import declared_by
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.discovery import (
    TOOL_FOLDERS,
    boundary_of,
    holds_rule_tests,
    holds_templates,
    is_excluded,
)
from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES, keeps_state
from policy_gate.gate.search.targets import Target, plan_targets
from policy_gate.limits import Limits, enforcing
from policy_gate.model.stack import Stack
from policy_gate.model.variables import VARIABLE_SUFFIXES, VariableFile
from policy_gate.onboarding.environments import StackEntry, StackFacts, assign
from policy_gate.onboarding.hosts import HostRecorder
from policy_gate.preflight.variables import names_in
from policy_gate.storage.client import Storage
from policy_gate.storage.local import read_file, relative
from policy_gate.terraform.loading.workspace import reads_workspace

_VENDORED = frozenset({"vendor", "vendored", "third_party", "third-party", "thirdparty"})
# Not "test", which is as often an environment.
_TRIALS = frozenset(
    {"example", "examples", "sample", "samples", "tests", "testdata", "fixtures", "terratest"}
)


@dataclass
class Layout:
    folder: Path
    stacks: list[Path] = field(default_factory=list)
    entries: list[StackEntry] = field(default_factory=list)
    unused_files: list[Path] = field(default_factory=list)
    vendored: list[str] = field(default_factory=list)  # these three as patterns for `exclude`
    examples: list[str] = field(default_factory=list)
    kept_examples: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    policies: list[Path] = field(default_factory=list)  # folders of rules that have this gate's tests


class Surveyor:
    def __init__(self, folder: Path, environment: Environment) -> None:
        self._folder = folder.resolve()
        self._boundary = boundary_of(self._folder, Settings())
        # The file is for everyone, so what this shell gives the stacks does not count.
        environment = Environment(
            {name: text for name, text in environment.variables.items() if not name.startswith("TF_VAR_")}
        )
        settings = Settings(root=self._boundary, exclude=tuple(data_folder_patterns(environment)))
        self._settings, self._recorder = settings, HostRecorder(settings, environment)
        storage = Storage(settings, environment, Cache(None))
        self._reader = TemplateReader(settings, environment, storage, self._recorder)
        self._files = dict(_walk(self._folder))
        self._code = [folder for folder, names in self._files.items() if holds_templates(names)]

    def layout(self) -> Layout:
        layout = Layout(self._folder)
        layout.policies = [folder for folder in self._code if holds_rule_tests(self._files[folder])]
        roots = self._roots([])
        for names, left_out in ((_VENDORED, layout.vendored), (_TRIALS, layout.examples)):
            for top in self._tops(names):
                pattern = f"/{glob.escape(relative(top, self._boundary))}"
                if not any(root.is_relative_to(top) for root in roots):
                    continue
                others = self._roots([*layout.vendored, *layout.examples, pattern])
                inside = (target for root, target in roots.items() if root.is_relative_to(top))
                # A module that only its examples call would be checked bare, with nothing decided.
                if others and others.keys() <= roots.keys() and not any(map(self._is_deployed, inside)):
                    left_out.append(pattern)
                    roots = others
                else:
                    layout.kept_examples.append(pattern)
        layout.stacks = sorted(roots)
        self._recorder.hosts.clear()  # of what was left out since
        facts = {root: self._facts(root, target) for root, target in roots.items()}
        layout.entries, unused = assign(self._variable_files(roots, layout), facts)
        layout.unused_files = [file for file in unused if file.name.endswith(VARIABLE_SUFFIXES)]
        layout.hosts = sorted(self._recorder.hosts)
        return layout

    def _roots(self, exclude: Iterable[str]) -> dict[Path, Target]:
        settings = self._settings.model_copy(update={"exclude": (*self._settings.exclude, *exclude)})
        found = plan_targets([str(self._folder)], settings, created_by=self._reader.created_by)
        return {Path(str(target.template)).resolve(): target for target in found if target.error is None}

    def _tops(self, names: Collection[str]) -> list[Path]:
        """The outermost folders of these names that have templates in or below them."""
        tops = set()
        for folder in self._code:
            parts = folder.relative_to(self._folder).parts
            if depth := next((at for at, name in enumerate(parts, 1) if name.lower() in names), 0):
                tops.add(self._folder.joinpath(*parts[:depth]))
        return sorted(tops)

    def _is_deployed(self, target: Target) -> bool:
        try:
            snapshot = self._reader.snapshot(target)
            return snapshot.is_terragrunt or keeps_state(snapshot)
        except GateError:
            return True

    def _facts(self, root: Path, target: Target) -> StackFacts:
        """A Terragrunt unit names its own variable files, so it is given none."""
        with suppress(GateError):  # the check will say what is wrong
            evaluated = self._reader.evaluate(target)
            stack, declared = evaluated.stack, declared_by(evaluated.stack)
            if not evaluated.snapshot.is_terragrunt:
                required = {name for name in declared if stack.entities[f"var.{name}"].values["required"]}
                has_values = any(map(AUTOMATIC_VARIABLES.fullmatch, self._files[root]))
                uses_workspace = reads_workspace(stack) and not _has_one_workspace(stack)
                return StackFacts(
                    declared, frozenset(required - stack.given.keys()), has_values, uses_workspace
                )
        return StackFacts(frozenset(), frozenset(), has_values=False, uses_workspace=False)

    def _variable_files(self, roots: Collection[Path], layout: Layout) -> dict[Path, frozenset[str]]:
        """Those of the stacks, and those in folders with no code of their own."""
        exclude = [*layout.vendored, *layout.examples]
        found = [
            folder / name
            for folder, names in self._files.items()
            if folder in roots
            or not (holds_templates(names) or is_excluded(relative(folder, self._boundary), exclude))
            for name in names
            if name.endswith(VARIABLE_SUFFIXES)
            or (folder in roots and name.endswith(".json") and not holds_templates([name]))
        ]
        ignored = _ignored_by_git(found, self._folder)
        return {file: _names_set_by(file) for file in found if file not in ignored}


def _has_one_workspace(stack: Stack) -> bool:
    """Whether a `cloud` block or the `remote` backend names it, so that no other can be selected."""
    server = stack.settings.get("cloud") or stack.settings.get("backend", {}).get("remote") or {}
    match server.get("workspaces"):
        case [{"name": _}] | {"name": _}:
            return True
    return any("workspaces" in hole.path and hole.path[-1] == "name" for hole in stack.backend_holes)


def _walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - TOOL_FOLDERS)
        yield Path(folder), sorted(files)


def _names_set_by(file: Path) -> frozenset[str]:
    try:
        with enforcing(Limits()):
            return frozenset(names_in(VariableFile(file.name, read_file(file, file.name, Limits()))))
    except GateError:
        return frozenset()


def _ignored_by_git(files: Collection[Path], folder: Path) -> set[Path]:
    """A configuration that named one would work here, and fail in CI."""
    command = ["git", "-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"]
    try:
        listed = b"\0".join(map(os.fsencode, files))
        answer = subprocess.run(command, input=listed, cwd=folder, capture_output=True, check=False).stdout
    except OSError:  # without git, nothing is ignored
        return set()
    return {Path(os.fsdecode(name)) for name in answer.split(b"\0") if name}
