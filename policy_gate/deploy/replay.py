"""Evaluate a parcel with only what RFS will have, and compare it with the stack that passed."""

from collections.abc import Sequence

from policy_gate.deploy.parcel import Parcel
from policy_gate.errors import UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.model.pin import Lock, Pin
from policy_gate.model.result import Problem
from policy_gate.model.stack import Entity, Stack
from policy_gate.model.variables import VariableAssignment, VariableFile
from policy_gate.rfs.stored import without_terraforms_variables


def require_same_stack(
    parcel: Parcel, checked: EvaluatedTarget, pipeline: Pipeline, overrides: Sequence[VariableFile]
) -> None:
    """Private modules are downloaded again, so neither the cache nor an old answer vouches for one."""
    if foreign := [each.source for each in checked.modules if not each.source.startswith("rf://")]:
        message = f"RFS cannot be held to the code that was checked: {foreign[0]} was fetched"
        raise UsageError(message, "Copy the module below the root module's folder, and call it by its path.")
    sent = _as_rfs_sees(parcel, checked, pipeline, overrides)
    if unconfirmed := [each.source for each in checked.modules if each not in sent.modules]:
        causes = [
            each.message for each in (*sent.stack.errors, *sent.stack.warnings) if each.kind == "module"
        ]
        message = f"RFS did not confirm that {unconfirmed[0]} still holds the code that was checked"
        raise UsageError(message, f"{causes[0]}." if causes else None)
    difference = _difference(checked.stack, sent.stack)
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


def unchecked_modules(checked: EvaluatedTarget) -> list[Problem]:
    """Those that `allow_missing` lets through. The log and the record name them, as well as the report."""
    hint = "To have a private module checked, give --fetch-modules, and take it out of allow_missing."
    return [
        Problem(
            kind="module", message=f"RFS will deploy code that no rule has seen. {note.message}", hint=hint
        )
        for note in checked.stack.warnings
        if note.kind == "module"
    ]


def _as_rfs_sees(
    parcel: Parcel, checked: EvaluatedTarget, pipeline: Pipeline, overrides: Sequence[VariableFile]
) -> EvaluatedTarget:
    modules = pipeline.settings.modules.model_copy(
        update={"sources": {}, "require_pins": True, "offline": False}
    )
    fetches = bool(checked.modules)
    settings = pipeline.settings.model_copy(
        update={"modules": modules, "fetch_modules": fetches, "update_modules": False, "workspace": "default"}
    )
    variables: list[VariableOption] = [
        VariableFile("vars_body", parcel.variables.body),
        VariableFile("vars_uri", parcel.variables.file),
        *(VariableAssignment(name, text) for name, text in parcel.variables.pairs.items()),
        *overrides,
    ]
    snapshot = snapshot_of_bytes(parcel.name, parcel.content, settings.limits)
    target = Target(
        checked.name, snapshot, tuple(variables), checked.region, lock=_lock_of(checked) if fetches else None
    )
    environment = without_terraforms_variables(pipeline.environment)
    return TemplateReader(settings, environment, pipeline.storage).evaluate(target)


def _lock_of(checked: EvaluatedTarget) -> Lock:
    from policy_gate.modules.lock import FixedLock, lock_text

    pins = [Pin(**each.model_dump(exclude={"path"})) for each in checked.modules]
    return FixedLock("the modules that were checked", lock_text(pins).encode)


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
