"""Evaluates a unit: its module, with the files and values that Terragrunt would give it."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import GateError, InputError, LimitError, UsageError
from policy_gate.inputs.trees import MemoryTree
from policy_gate.limits import active_limits
from policy_gate.model.snapshot import STACK_FILE, Snapshot
from policy_gate.model.stack import Json, Stack
from policy_gate.model.variables import VARIABLE_SUFFIXES, GivenVariables, OwnValues, VariableFile
from policy_gate.terraform.loading.files import Folder, template_paths
from policy_gate.terraform.loading.variables import Given, Passed, Setting
from policy_gate.terraform.loading.workspace import reads_workspace
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import Launch, ModuleSources, evaluate_stack
from policy_gate.terragrunt.config import Config, Files, Outputs
from policy_gate.terragrunt.dependencies import DependencyOutputs, Evaluated
from policy_gate.terragrunt.generate import declares_resources, generate, may_generate_resources
from policy_gate.terragrunt.passing import ExtraArguments, PassedInputs
from policy_gate.terragrunt.repository import TOP, Repository, folder_of
from policy_gate.terragrunt.secrets import secrets_among, texts_among
from policy_gate.terragrunt.session import Session, Variables
from policy_gate.terragrunt.source import copied_root, module_folder, package_root, source_of
from policy_gate.terragrunt.workdir import Site, Surroundings, WorkingCopy, WorkingTree
from policy_gate.terragrunt.workspaces import Selected, Selections
from policy_gate.terragrunt.written import Section
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown

_AUTOINCLUDE = "terragrunt.autoinclude.hcl"
_PREPARING = {"terragrunt-read-config", "init", "init-from-module"}
_MOST_NOTES = 5
MOVING_CACHE = ("TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD")
_NO_CODE = "The unit has no code of its own"
_NOT_ALONE = InputError(
    "The unit's own files and generated code were not checked either",
    "They cannot be evaluated without its module.",
)
_NOT_COPIED = UsageError(
    "The module looks for a file above the folder that Terragrunt copies, where it is not at hand",
    "Put `//` in terraform.source after a folder that holds both, or pass an absolute path as an input.",
)
_PERHAPS_NOT_COPIED = UsageError(
    "The unit looks for a file above its folder. Whether that is at hand depends on Terragrunt's version, "
    "so what it finds is unknown",
    "Pass an absolute path as an input, such as one that starts with ${get_terragrunt_dir()}.",
)
_HOOKED = {"before_hook": {*_PREPARING, "plan", "apply"}, "after_hook": _PREPARING}  # these run before a plan


class RingError(InputError):
    """Units depend on each other, so none of them can be deployed."""


class Use(NamedTuple):
    """What a unit shows without its module."""

    has_source: bool = True  # or may have, or generates resources
    module: str | None = None  # if the source is a folder of the tree
    included: frozenset[str] = frozenset()  # the folders whose own Terragrunt file it includes
    read: frozenset[str] = frozenset()  # and those whose file it reads


@dataclass(eq=False)
class Units:
    """A unit that is checked, and those that it depends on."""

    repository: Repository
    variables: Variables
    facts: ProviderFacts
    modules: ModuleSources
    workspace: str | None = None
    # What the user gives the checked unit may be meant for its dependencies too, so there it is unknown.
    withheld: Collection[str] = ()
    own_values: Callable[[str], Sequence[OwnValues]] = lambda folder: ()  # that the config gives a unit
    reads_all: bool = False  # even of a unit that cannot be started, to learn what a change can affect
    selections: Selections | None = None  # if each unit has its own, unless a workspace is named for it
    _evaluated: dict[str, Evaluated] = field(default_factory=dict)
    _waiting: list[str] = field(default_factory=list)
    _lacking: set[str] = field(default_factory=set)  # the units whose module is missing, and may be
    _alone: str | None = None  # one of those, to be evaluated with an empty module

    def evaluate(self, folder: str, given: GivenVariables, values: Mapping[str, Json]) -> Stack:
        stack, differing = self._evaluate(folder, given, values, "in place")
        if folder in self._lacking and not (self._waiting or stack.errors or self._alone):
            own = replace(self, _alone=folder).evaluate(folder, given, values)
            if not own.errors:
                return own
            if own.errors[0].message != _NO_CODE:
                stack.warnings.append(_NOT_ALONE)
        if differing == "cache":
            stack.warnings.append(_NOT_COPIED)
        # A unit that fails in the cache can be deployed only in place.
        elif differing and not self._evaluate(folder, given, values, "cache")[0].errors:
            stack, _ = self._evaluate(folder, given, values, "either")
            stack.warnings.append(_PERHAPS_NOT_COPIED)
        return stack

    def _evaluate(
        self, folder: str, given: GivenVariables, values: Mapping[str, Json], site: Site
    ) -> tuple[Stack, Site | None]:
        """`site` holds for a unit without a source. Also gives the site that was used, if it mattered."""
        launch, snapshot, workspace = Launch(passed=None), self.repository.snapshot, Selected(self.workspace)
        self._waiting.append(folder)
        session = Session(self.repository, folder, self.variables, launch.sources)
        files = Files(session, lambda *dependency: self._outputs(launch, *dependency))
        try:
            snapshot, workspace = self._prepare(files, launch, given.command, site) or (snapshot, workspace)
        except GateError as error:
            launch.problems.add(error)
        except RecursionError:
            launch.problems.add(active_limits().exceeded("nesting", "The depth of an expression or value"))
        finally:
            if launch.passed is None and self.reads_all and files.all:
                with suppress(GateError, RecursionError):
                    files.all[0].read_all()
            self._waiting.pop()
        data = [written for config in files.all for written in config.data()]
        launch.secrets = list(secrets_among(data))
        if launch.passed is None:  # then the module has not said which of its variables are sensitive
            launch.problems.withheld += texts_among([*(each.expression for each in data), *files.refused])
        stack = evaluate_stack(
            snapshot,
            given,
            facts=self.facts,
            workspace=workspace.name,
            modules=self.modules,
            launch=launch,
            values=values,
        )
        if workspace.note and reads_workspace(stack):
            stack.warnings.append(workspace.note)
        read = frozenset(name for name in stack.sources if name.endswith(VARIABLE_SUFFIXES))
        shown = self.repository.snapshot.shown(folder)
        stack.modules = [
            use
            if use.is_called
            else use._replace(
                is_called=use.folder != shown, variable_files=read, calls={**use.calls, **launch.calls}
            )
            for use in stack.modules
        ]
        around = snapshot.files.surroundings if isinstance(snapshot, WorkingCopy) else None
        return stack, around.site if around and around.differ else None

    def _prepare(
        self, files: Files, launch: Launch, command: str, site: Site
    ) -> tuple[Snapshot, Selected] | None:
        folder = files.session.unit
        config = _unit_config(files, folder)
        module = self._module(config, launch)
        config.check_locals()
        if module is None:
            return None
        copying = config.launching.copying if config.launching else []
        included, excluded = (
            [pattern for section in copying for pattern in section.texts(name)]
            for name in ("include_in_copy", "exclude_from_copy")
        )
        source = source_of(config)
        root = copied_root(config, source)
        around = Surroundings(
            self.repository,
            folder,
            module.snapshot.tree,
            root or package_root(source, module),
            "cache" if source else site,
            is_moved=config.sets("download_dir") or any(map(self.variables.values.get, MOVING_CACHE)),
        )
        copy = WorkingCopy.of(WorkingTree(self.repository, folder, module, around, included, excluded, root))
        copy.called_at = source.span if source else None
        generate(config.generating, copy)
        if not any(map(copy.files.holds_code, template_paths(Folder(copy, copy.root)))):
            raise InputError(_NO_CODE) if folder == self._alone else _no_template(config, module)
        inputs, extra = PassedInputs(config), ExtraArguments(config, copy, launch.problems)
        inputs.add_nulls(copy)
        for (kind, name), hook in config.launching.hooks.items() if config.launching else ():
            with suppress(TemplateError, InputError):
                if _HOOKED.get(kind, set()).isdisjoint(hook.texts("commands")):
                    continue
            launch.problems.warn(
                f'The hook "{name}" was not run, so what it changes was not checked', hook.span
            )
        withheld = self.withheld if len(self._waiting) > 1 else ()
        unknowns = [
            (name, Given(Unknown(frozenset({Cause("variable", f"var.{name}")})), "")) for name in withheld
        ]
        launch.passed = Passed(inputs.given, extra.environment, [*extra.arguments, *map(Setting, unknowns)])
        launch.varies_by_command = extra.differ
        named = extra.workspaces.get(command) or self.workspace
        if named or self.selections is None:
            return copy, Selected(named)
        moved_by = (
            "download_dir" if config.sets("download_dir") else "TF_DATA_DIR" if extra.moves_data else None
        )
        return copy, self.selections.of(copy, source, moved_by)

    def _module(self, config: Config, launch: Launch) -> Folder | None:
        """None if it is missing, and may be."""
        source = source_of(config)
        if source is None:
            return Folder(self.repository.snapshot, config.folder)
        launch.addresses.append(source.address)
        if source.is_remote:
            launch.calls["(unit)"] = source.address, source.version or None
        try:
            return module_folder(config, source, self.modules)
        except InputError as error:
            if not self.modules.allows(source.address):
                raise source.unread(error) from None
            launch.problems.add(source.unread(error).replaced(hint=None), warning=True)
            self._lacking.add(folder := config.session.unit)
            empty = Snapshot("(missing)", "directory", MemoryTree({}))
            return Folder(empty, ".") if folder == self._alone else None

    def _outputs(self, launch: Launch, name: str, section: Section, seen_from: str) -> Outputs:
        def evaluate() -> Evaluated:
            try:
                place = self.repository.locate(seen_from, section.text("config_path"))
                if (path := self.repository.config_at(place)) is None:
                    raise InputError(f"There is no unit at {self.repository.snapshot.shown(place)}")
            except InputError as error:
                raise located(error, section.span) from None
            unit = self._dependency(path, section)
            if unit.doubt:
                launch.problems.warn(
                    f"The outputs of dependency.{name} are unknown: {unit.doubt}", section.span
                )
            elif notes := [each for stack in unit.stacks for each in stack.warnings]:
                said = "; ".join(dict.fromkeys(each.message for each in notes[:_MOST_NOTES]))
                message = f"The outputs of dependency.{name} were worked out with notes: {said}"
                launch.problems.warn(message, section.span)
            # A change of their versions is a change of what this unit is given.
            for use in (use for stack in unit.stacks for use in stack.modules):
                for key, (source, version) in use.calls.items():
                    if source:
                        launch.calls[f"(dependency {name}).{key}"] = source, version
            return unit

        return DependencyOutputs(name, section, evaluate)

    def _dependency(self, path: str, section: Section) -> Evaluated:
        folder, shown = folder_of(path), self.repository.snapshot.shown
        if folder in self._waiting:
            ring = " -> ".join(map(shown, [*self._waiting[self._waiting.index(folder) :], folder]))
            raise located(RingError(f"These units depend on each other: {ring}"), section.span)
        if path not in self._evaluated:
            active_limits().check(
                "module_depth", len(self._waiting), "The chain of dependencies", shown(path)
            )
            # A snapshot of its own tells what it reads, and reads through ours.
            snapshot = replace(self.repository.snapshot, tree=self.repository)
            apart = replace(self, repository=replace(self.repository, snapshot=snapshot))
            self._evaluated[path] = apart._as_dependency(path)._replace(files=dict(snapshot.files_read))
        unit = self._evaluated[path]
        for each in unit.files:
            self.repository.read(each)
        for error in (error for stack in unit.stacks for error in stack.errors):
            if isinstance(error, LimitError | RingError):
                raise error.replaced()
        return unit

    def _as_dependency(self, path: str) -> Evaluated:
        folder, shown = folder_of(path), self.repository.snapshot.shown
        if path != self.repository.config_at(folder):
            self.repository.read(path)
            return Evaluated(doubt=f"{shown(path)} is not the file of its folder's unit", is_whole=False)
        environment = {
            name.removeprefix("TF_VAR_"): text
            for name, text in self.variables.values.items()
            if name.startswith("TF_VAR_")
        }
        stacks, is_whole, configured = [], True, self.own_values(folder)
        for own in configured or [OwnValues()]:
            files = self._variable_files(own)
            given = GivenVariables(environment, files)
            units = replace(self, workspace=own.workspace or self.workspace)
            stacks.append(units.evaluate(folder, given, {}))
            if stacks[-1].varies_by_command:
                stacks.append(units.evaluate(folder, replace(given, command="plan"), {}))
            is_whole &= len(files) == len(own.files)
        is_whole &= all(stack.modules and not stack.errors for stack in stacks)
        doubt = ""
        if configured:
            doubt = f"{shown(folder)} gets values of its own from policy-gate.toml"
        elif not is_whole:
            doubt = f"{shown(folder)} cannot be evaluated"
        elif len(stacks) > 1 and stacks[0].outputs != stacks[1].outputs:
            doubt = f"{shown(folder)} has other outputs with plan's extra_arguments than with apply's"
        return Evaluated(stacks, doubt, is_whole=is_whole)

    def _variable_files(self, own: OwnValues) -> tuple[VariableFile, ...]:
        """Those that can be read."""
        files = []
        for shown in filter(None, own.files):
            with suppress(InputError):
                path = self.repository.locate(".", f"{TOP}/{shown}")
                files.append(VariableFile(shown, self.repository.read(path)))
        return tuple(files)


def use_of(repository: Repository, folder: str) -> Use:
    """What is wrong with the unit is left for its check to report."""
    files = Files(
        Session(repository, folder, Variables(is_known=False), {}),
        lambda name, section, _: DependencyOutputs(name, section, Evaluated),
    )

    def folders(paths: Collection[str]) -> frozenset[str]:
        return frozenset(folder_of(path) for path in paths if repository.config_at(folder_of(path)) == path)

    use = Use()
    with suppress(GateError, RecursionError):
        config = _unit_config(files, folder)
        use = Use(included=folders([each.config.path for each in config.includes.values()]))
        if (source := source_of(config)) is None:
            use = use._replace(has_source=_generates_resources(config))
        elif not source.is_remote:
            use = use._replace(module=module_folder(config, source, ModuleSources()).path)
        config.check_locals()
    return use._replace(read=folders(files.read))


def _generates_resources(config: Config) -> bool:
    try:
        return any(map(may_generate_resources, config.generating.files.values()))
    except TemplateError:  # a file that serves others need not evaluate on its own
        return any(declares_resources(file.text) for file in config.session.sources.values())
    except InputError:
        return True


def _unit_config(files: Files, folder: str) -> Config:
    repository = files.session.repository
    for name in (STACK_FILE, _AUTOINCLUDE):
        if repository.kind(path := posixpath.normpath(f"{folder}/{name}")):
            hint = "Run `terragrunt stack generate`, and check the folder .terragrunt-stack with --recursive."
            message = f"The gate does not read {name}, so this was not checked"
            raise InputError(message, hint if name == STACK_FILE else None, repository.snapshot.shown(path))
    if (config := repository.config_at(folder)) is None:
        raise InputError("The unit's terragrunt.hcl is not a file", file=repository.snapshot.shown(folder))
    return Config(files, config)


def _no_template(config: Config, module: Folder) -> GateError:
    if source := source_of(config):
        return source.unread(InputError(f"There is no template in {module.snapshot.shown(module.path)}"))
    hint = "If other units only include this file, check those: add --recursive, or name one."
    return InputError("The unit has no terraform.source, and no .tf file of its own", hint, config.shown)
