"""Evaluate a parcel with only what RFS will have, and compare it with the stack that passed."""

from policy_gate.config.environment import Environment
from policy_gate.config.settings import ModuleSettings
from policy_gate.deploy.parcel import Parcel
from policy_gate.errors import UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.targets import Target, VariableOption
from policy_gate.gate.templates import EvaluatedTarget, TemplateReader
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.model.stack import Entity, Stack
from policy_gate.model.variables import VariableAssignment, VariableFile


def require_same_stack(parcel: Parcel, checked: EvaluatedTarget, pipeline: Pipeline) -> None:
    if checked.modules:
        message = f"RFS cannot be held to the code that was checked: {checked.modules[0].source} was fetched"
        raise UsageError(message, "Copy the module below the root module's folder, and call it by its path.")
    difference = _difference(checked.stack, _as_rfs_sees(parcel, checked, pipeline))
    if difference is None:
        return
    workspace = checked.context["workspace"]
    causes = []
    if workspace != "default":
        causes.append(f'RFS has only the default workspace, not "{workspace}": use a variable.')
    if pipeline.settings.modules.sources:
        causes.append("RFS does not use [modules.sources]: copy the module below the root module's folder.")
    hint = " ".join(causes) or "RFS gets only the templates in and below the root module's folder."
    message = f"RFS would not deploy the stack that was checked: {difference}"
    raise UsageError(checked.stack.masker.mask(message), hint)


def _as_rfs_sees(parcel: Parcel, checked: EvaluatedTarget, pipeline: Pipeline) -> Stack:
    modules = ModuleSettings(allow_missing=pipeline.settings.modules.allow_missing)
    settings = pipeline.settings.model_copy(
        update={"modules": modules, "fetch_modules": False, "update_modules": False, "workspace": "default"}
    )
    variables: list[VariableOption] = [
        VariableFile("vars_body", parcel.variables.body),
        VariableFile("vars_uri", parcel.variables.file),
        *(VariableAssignment(name, text) for name, text in parcel.variables.pairs.items()),
    ]
    snapshot = snapshot_of_bytes(parcel.name, parcel.content, settings.limits)
    target = Target(checked.name, snapshot, tuple(variables), checked.region)
    return TemplateReader(settings, Environment(), pipeline.storage).evaluate(target).stack


def _difference(checked: Stack, sent: Stack) -> str | None:
    """Values are not quoted, since they may be secret."""
    if sent.errors:
        return f"what is sent does not evaluate ({sent.errors[0].message})"
    for address, entity in checked.entities.items():
        if address not in sent.entities:
            return f"it would have no {address}"
        if part := _differing_part(entity, sent.entities[address]):
            return f"{address} would differ in {part}"
    if added := sent.entities.keys() - checked.entities.keys():
        return f"it would also have {min(added)}"
    return None if checked.settings == sent.settings else "its terraform block would differ"


def _differing_part(checked: Entity, sent: Entity) -> str | None:
    for name in sorted(checked.values.keys() | sent.values.keys()):
        if checked.values.get(name) != sent.values.get(name):
            return f'"{name}"'
    if {hole.path for hole in checked.holes} != {hole.path for hole in sent.holes}:
        return "what is not known yet"
    if (checked.refs, checked.provider) != (sent.refs, sent.provider):
        return "what it refers to"
    return None
