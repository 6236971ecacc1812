"""Evaluates a stack's files to the values that a plan would hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from policy_gate.errors import GateError
from policy_gate.limits import active_limits, enforcing
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import (
    AttributePath,
    BackendSecret,
    GivenValue,
    Hole,
    Json,
    ModuleUse,
    OverriddenValue,
    Stack,
    Steps,
)
from policy_gate.model.variables import GivenVariables
from policy_gate.source import SourceFile
from policy_gate.terraform.connections import connection_secrets
from policy_gate.terraform.evaluation.assumptions import Assumptions
from policy_gate.terraform.evaluation.entities import Entities, module_uses
from policy_gate.terraform.evaluation.evaluator import Evaluator
from policy_gate.terraform.evaluation.extras import TemplateExtras
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.evaluation.settings import read_settings, workspace_of
from policy_gate.terraform.explain.explainer import TemplateExplainer
from policy_gate.terraform.explain.masker import TemplateMasker
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.literals import as_hcl, from_json
from policy_gate.terraform.loading.choices import Choices
from policy_gate.terraform.loading.early import EarlyEvaluator
from policy_gate.terraform.loading.order import evaluation_order
from policy_gate.terraform.loading.sources import ModuleSources
from policy_gate.terraform.loading.tree import TreeLoader
from policy_gate.terraform.loading.variables import Passed, RootVariables
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.provider.profile import region_of
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown, Value

__all__ = ["Launch", "ModuleSources", "evaluate_stack"]

_NO_MODULES = ModuleSources()


class _NotStartedError(Exception):
    """The reason is among the problems already."""


@dataclass
class Launch:
    """What a program that starts Terraform, as Terragrunt does, has read and passes on."""

    passed: Passed | None = field(default_factory=Passed)  # None if it would not get that far
    sources: dict[str, SourceFile] = field(default_factory=dict)
    problems: Problems = field(default_factory=Problems)
    addresses: list[str] = field(default_factory=list)  # of modules, with their credentials
    calls: dict[str, tuple[str, str | None]] = field(default_factory=dict)  # its own, as in `ModuleUse`
    secrets: Sequence[Value] = ()  # even those that no variable gets
    varies_by_command: bool = False


def evaluate_stack(
    snapshot: Snapshot,
    given: GivenVariables,
    *,
    facts: ProviderFacts,
    workspace: str | Unknown | None = None,
    modules: ModuleSources = _NO_MODULES,
    launch: Launch | None = None,
    values: Mapping[str, Json] = MappingProxyType({}),
) -> Stack:
    """Errors are collected in the result, and all else is still evaluated. Past a limit, nothing is."""
    launch = launch or Launch()
    problems, sources = launch.problems, launch.sources
    settings: dict[str, Json] = {}
    backend_holes: list[Hole] = []
    exposed: dict[AttributePath, BackendSecret] = {}
    doubted: dict[AttributePath, frozenset[Cause]] = {}
    behind_exposed: list[Hop] = []
    in_backend: set[str] = set()
    variables = RootVariables(sources, problems)
    entities = Entities(variables, facts, problems)
    root_instance, is_evaluated = None, False
    moves: dict[Steps, dict[Steps, Steps]] = {}
    loader = TreeLoader(snapshot, facts, modules, sources, problems)
    uses: list[ModuleUse] = []
    assumptions = Assumptions(values, sources)
    in_use: str | Unknown = workspace or "default"
    try:
        if launch.passed is None:
            raise _NotStartedError
        functions = Functions(loader.files.as_snapshot() if modules.lie_apart else snapshot)
        root = loader.load_root()
        in_use = workspace_of(root.config, workspace)
        choices = Choices(root, functions, in_use)
        choices.require_placeholders()
        choices.note_optional()
        variables.load(root.config, snapshot, given, launch.passed)
        loader.load_children(root, EarlyEvaluator(variables.values, functions, in_use))
        moves = {node.names: node.config.moves for node in loader.nodes if node.config.moves}
        evaluator = Evaluator(root, variables, facts, functions, in_use, assumptions, problems)
        root_instance = evaluator.root
        evaluator.run(evaluation_order(loader.nodes, problems))
        settings, backend_holes = read_settings(root.config, root_instance.scope, problems)
        if "backend" in settings or "cloud" in settings:
            from policy_gate.terraform.explain.backend import BackendSecrets

            supplied = (each.hcl for each in _given_values(variables).values())
            search = BackendSecrets(Subjects(root_instance, entities, variables), sources.values(), supplied)
            exposed, behind_exposed, in_backend = search.find(root_instance)
        entities.collect(root_instance)
        uses = module_uses(loader.nodes, root_instance)
        is_evaluated = True
    except _NotStartedError:
        pass
    except (GateError, RecursionError) as error:
        too_deep = active_limits().exceeded("nesting", "The depth of an expression or value")
        problems.add(error if isinstance(error, GateError) else too_deep)
        entities.by_address.clear()  # without their links, they would give false findings
    # Secrets are hidden even once the time is up.
    with enforcing(replace(active_limits(), evaluation_seconds=math.inf)):
        subjects = Subjects(root_instance, entities, variables)
        masker = TemplateMasker(root_instance, entities, variables, subjects, problems)
        masker.hide_credentials({*loader.addresses, *launch.addresses})
        masker.hide_whole(launch.secrets)
        masker.hide_unless_words(in_backend)
        explainer = TemplateExplainer(entities, subjects, masker)
        if is_evaluated:
            written, doubted, starts, in_connections = connection_secrets(entities, subjects)
            exposed |= written
            behind_exposed += starts
            masker.hide_whole(text for secret in written.values() for text in secret.texts)
            masker.hide_unless_words(in_connections)
        masker.hide_behind(behind_exposed)
        errors, warnings = masker.masked_problems()
        # Without that function, Terraform itself refuses to print what is sensitive.
        if any("nonsensitive" in file.text for file in sources.values()):
            explainer.mark_shown_secrets()
    return Stack(
        entities.by_address,
        explainer,
        masker,
        settings,
        sources,
        region_of(entities.by_address),
        errors,
        warnings,
        _given_values(variables),
        _overridden_values(variables),
        TemplateExtras(root_instance, entities, masker.hide, choices)
        if root_instance and is_evaluated
        else None,
        moves=moves,
        has_imports=any(node.config.names("import") for node in loader.nodes),
        assumed={address: as_hcl(from_json(value)) for address, value in assumptions.used.items()},
        assumable=assumptions.known_addresses,
        modules=uses,
        outputs=_outputs(root_instance) if root_instance else {},
        workspace=in_use if isinstance(in_use, str) else None,
        backend_secrets=exposed,
        doubted_secrets=doubted,
        backend_holes=backend_holes,
        varies_by_command=launch.varies_by_command,
    )


def _outputs(root: ModuleInstance) -> dict[str, Value]:
    return {name: value for (kind, name), value in root.values.items() if kind == "output"}


def _given_values(variables: RootVariables) -> dict[str, GivenValue]:
    return {
        name: GivenValue(
            as_hcl(given.value),
            given.value if type(given.value) is str else None,
            variables.is_secret(name),
            given.source,
        )
        for name, given in sorted(variables.given.items())
        if type(given.value) is not Unknown  # encrypted, or an error
    }


def _overridden_values(variables: RootVariables) -> list[OverriddenValue]:
    return [
        OverriddenValue(name, lost.source, lost.value, lost.attribute.value.span)
        for name, lost in variables.outranked
        if lost.attribute and lost.source != variables.given[name].source
    ]
