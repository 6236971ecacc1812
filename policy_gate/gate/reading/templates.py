"""Read and evaluate one target. No policy is involved yet."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache, read_named_file
from policy_gate.errors import InputError, UsageError
from policy_gate.gate.reading.ambient import Workspace, choose_workspace, unread_arguments
from policy_gate.gate.reading.committed import mark_committed_secrets
from policy_gate.gate.reading.context import with_facts_of
from policy_gate.gate.reading.embedded import embedded_template_notes
from policy_gate.gate.reading.modules import ModuleFinder
from policy_gate.gate.reading.tracked import TrackedFiles
from policy_gate.gate.reading.units import UnitPlace, UnitReader
from policy_gate.gate.search.discovery import TOOL_FOLDERS
from policy_gate.gate.search.overlooked import is_misnamed
from policy_gate.gate.search.targets import Target
from policy_gate.inputs.load import load_template, load_variable_file
from policy_gate.limits import enforcing
from policy_gate.model.origin import RegionEvidence
from policy_gate.model.pin import FetchedModule
from policy_gate.model.snapshot import LFS_HINT, Snapshot, is_lfs_pointer, is_stacks_name, is_template_name
from policy_gate.model.stack import Json, Stack
from policy_gate.model.variables import VARIABLE_SUFFIXES, GivenVariables, VariableAssignment, VariableFile
from policy_gate.storage.client import Storage
from policy_gate.storage.region import require_region
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import ModuleSources, evaluate_stack
from policy_gate.values.value import Value

_MOST_NAMED = 10


@dataclass(frozen=True)
class OpenedTarget:
    """All that evaluating a stack may take from outside, besides the settings.

    The result cache relies on that: whatever reads the disk or the environment goes through here.
    """

    name: str
    stated_region: str | None
    snapshot: Snapshot
    workspace: Workspace
    given: GivenVariables
    fetched: list[RegionEvidence]  # of the variable files
    modules: ModuleSources
    unit: UnitPlace | None
    environment: Environment
    is_tracked: Callable[[str], bool]  # whether git tracks a variable file, by the name that reports show
    home_region: str | None = None
    label: str | None = None
    former_secrets: Callable[[], Iterable[str]] = tuple


@dataclass(frozen=True)
class EvaluatedTarget:
    name: str
    snapshot: Snapshot
    given: GivenVariables
    stack: Stack
    region: str | None
    fetched: list[RegionEvidence]
    context: dict[str, Json]  # `input.context`
    evaluate: Callable[[GivenVariables], Stack]  # the same files and settings, for other variables
    modules: list[FetchedModule] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)  # the addresses that a later commit gives
    home_region: str | None = None
    label: str | None = None
    planned: "EvaluatedTarget | None" = None  # if a saved plan may have other values
    former_name: str | None = None  # by which waivers know it, if a later commit gives it `name`

    def renamed(self, name: str) -> "EvaluatedTarget":
        """For fingerprints and reports. Rules and waivers still see the name that it had."""
        planned = self.planned and self.planned.renamed(name)
        return replace(self, name=name, former_name=self.name, planned=planned)

    def created_folders(self) -> set[str]:
        return {use.folder for use in self.stack.modules if use.is_created}

    def again(self, tried: Mapping[str, Value]) -> "EvaluatedTarget":
        """With these values for variables that nothing gives."""
        stack = self.evaluate(replace(self.given, tried=tried))
        return replace(self, stack=stack, context=with_facts_of(stack, self.context))


class TemplateReader:
    def __init__(
        self,
        settings: Settings,
        environment: Environment,
        storage: Storage,
        modules: ModuleFinder | None = None,
    ) -> None:
        self.modules = modules or ModuleFinder(settings, environment, Cache(None))
        self._settings, self._environment, self._storage = settings, environment, storage
        self._tracked = TrackedFiles(environment)

    @cached_property
    def facts(self) -> ProviderFacts:
        path = self._settings.provider_schema
        return ProviderFacts(read_named_file(path, "provider schema"), str(path)) if path else ProviderFacts()

    def forget(self) -> None:
        """The next check asks git and the modules' sources again."""
        self._tracked.forget()
        self.modules.forget()

    def snapshot(self, target: Target) -> Snapshot:
        if target.error is not None:
            raise target.error
        if isinstance(target.template, Snapshot):
            return target.template
        region = target.region or self._settings.region
        settings = self._settings.model_copy(update={"root": self._settings.root or target.root})
        return load_template(target.template, settings=settings, storage=self._storage, region=region)

    def open(self, target: Target) -> OpenedTarget:
        settings, environment = self._settings, self._environment
        region = target.region or (None if target.ignores_region else settings.region)
        snapshot = self.snapshot(target)
        workspace = choose_workspace(target, snapshot, settings, environment)
        given, fetched = self._variables(target, target.home_region or region)
        modules = self.modules.sources_for(target, snapshot)
        unit = UnitPlace.of(target, snapshot, settings) if snapshot.is_terragrunt else None
        is_tracked = partial(self._tracked.includes, target, given)
        return OpenedTarget(
            target.name,
            region,
            snapshot,
            workspace,
            given,
            fetched,
            modules,
            unit,
            environment,
            is_tracked,
            target.home_region,
            target.label,
            target.former_secrets,
        )

    def evaluate(self, target: Target | OpenedTarget) -> EvaluatedTarget:
        opened = self.open(target) if isinstance(target, Target) else target
        settings = self._settings
        snapshot, workspace, modules = opened.snapshot, opened.workspace, opened.modules
        former_secrets = opened.former_secrets()

        def evaluate(variables: GivenVariables) -> Stack:
            def restore(restored: frozenset[tuple[str, str]]) -> Stack:
                with enforcing(settings.limits):
                    return self._stack(opened, replace(variables, restored=restored))

            stack = restore(frozenset())
            mark_committed_secrets(stack, opened.is_tracked, restore)
            for secret in former_secrets:
                stack.masker.add(secret)
            return stack

        stack = evaluate(opened.given)
        stack.warnings += modules.remote.notes if modules.remote else []
        stack.warnings += workspace.notes_for(stack)
        if snapshot.kind != "plan" and settings.target != "rfs":
            stack.warnings += unread_arguments(opened.environment)
        stack.warnings += _unread_in_zip(snapshot) if snapshot.members else []
        stack.warnings += _unread_pointers(snapshot, stack)
        stack.warnings += embedded_template_notes(stack)
        region = opened.stated_region or stack.region
        if stack.region not in (None, region):
            message = f"The stack's region is {region}, but its provider deploys to {stack.region}"
            stack.warnings.append(UsageError(stack.masker.mask(message)))
        fetched = [snapshot.region, *opened.fetched] if snapshot.region else opened.fetched
        for evidence in fetched:
            require_region(evidence, opened.home_region or region, settings.allow_unverified_region)
        context: dict[str, Json] = {
            "stack": opened.name,
            "region": region,
            "target": settings.target,
            "workspace": workspace.name if snapshot.kind == "plan" else stack.workspace,
            "parameters": settings.parameters.as_input(),
        }
        remote = modules.remote.fetched if modules.remote else []
        planned = None
        if stack.varies_by_command and opened.given.command != "plan":
            planned = self.evaluate(replace(opened, given=replace(opened.given, command="plan")))
        return EvaluatedTarget(
            opened.name,
            snapshot,
            opened.given,
            stack,
            region,
            fetched,
            with_facts_of(stack, context),
            evaluate,
            remote,
            home_region=opened.home_region,
            label=opened.label,
            planned=planned,
        )

    def created_by(self, target: Target) -> set[str]:
        """The folders whose resources a stack creates. Checking it will report what goes wrong here."""
        try:
            return self.evaluate(target).created_folders()
        except Exception:
            return set()

    def _variables(self, target: Target, region: str | None) -> tuple[GivenVariables, list[RegionEvidence]]:
        options: list[VariableFile | VariableAssignment] = []
        fetched = []
        for option in target.variables:
            if isinstance(option, str):
                option, evidence = load_variable_file(option, storage=self._storage, region=region)
                fetched += [evidence] if evidence else []
            options.append(option)
        environment = self._environment.with_prefix("TF_VAR_")
        return GivenVariables(environment, tuple(options), for_callers=target.is_unused), fetched

    def _stack(self, opened: OpenedTarget, given: GivenVariables) -> Stack:
        snapshot, workspace, modules = opened.snapshot, opened.workspace, opened.modules
        if snapshot.kind == "plan":
            from policy_gate.terraform.plan.reader import read_plan

            if given.options:
                raise UsageError("A plan's variables are fixed, so --var and --var-file cannot apply to it")
            return read_plan(snapshot, self.facts)
        if opened.unit:
            units = UnitReader(self._settings, opened.environment, self.facts, modules)
            return units.evaluate(opened.unit, snapshot, given, workspace)
        return evaluate_stack(
            snapshot,
            given,
            facts=self.facts,
            workspace=workspace.name,
            modules=modules,
            values=self._settings.values,
        )


def _unread_pointers(snapshot: Snapshot, stack: Stack) -> Iterator[InputError]:
    refused = {error.file for error in stack.errors}
    pointers = {snapshot.shown(path) for path, data in snapshot.files_read.items() if is_lfs_pointer(data)}
    if found := sorted(pointers - refused)[:_MOST_NAMED]:
        message = f"These files are Git LFS pointers, so their content is unknown: {', '.join(found)}"
        yield InputError(stack.masker.mask(message), LFS_HINT)


def _looks_like_code(name: str) -> bool:
    return is_template_name(name) or is_misnamed(name) or is_stacks_name(name)


def _unread_in_zip(snapshot: Snapshot) -> Iterator[UsageError]:
    names = {
        posixpath.normpath(each.name.replace("\\", "/")) for each in snapshot.members if not each.is_folder
    }
    unread = sorted(
        name for name in names - snapshot.files_read.keys() if TOOL_FOLDERS.isdisjoint(name.split("/"))
    )
    if found := [name for name in unread if name.endswith(VARIABLE_SUFFIXES)][:_MOST_NAMED]:
        message = f"The stack is not given these variable files of the zip: {', '.join(found)}"
        yield UsageError(message, "Unpack one, and give it with --var-file.")
    files = ((name, posixpath.basename(name)) for name in unread)
    if found := [name for name, file in files if _looks_like_code(file)][:_MOST_NAMED]:
        message = f"These files of the zip are no part of its stack, and were not checked: {', '.join(found)}"
        yield UsageError(message, "Look at their endings, or unpack the zip and add --recursive.")
