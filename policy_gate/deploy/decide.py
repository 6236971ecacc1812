"""Check one stack, and on a pass make ready what would be sent. Nothing here changes anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from policy_gate.deploy.order import DeployOrder
from policy_gate.deploy.parcel import Parcel, pack
from policy_gate.deploy.record import Journal, SentTemplate
from policy_gate.deploy.replay import require_same_stack, unchecked_modules
from policy_gate.deploy.staging import StagedObject, objects_to_stage
from policy_gate.errors import InputError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.targets import VariableOption, plan_targets
from policy_gate.gate.templates import EvaluatedTarget
from policy_gate.model.result import Problem, Result
from policy_gate.preflight.templates import import_blocks
from policy_gate.rfs.account import (
    NoAccountError,
    account_in,
    require_named_cloud,
    rfs_endpoint,
    unread_variables,
)
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.stacks import Rfs
from policy_gate.source import Span
from policy_gate.storage.address import endpoint_of_region
from policy_gate.storage.client import Storage
from policy_gate.verdict.decide import with_errors

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Clearance:
    """All that is needed to deploy a stack that passed."""

    order: DeployOrder
    region: str
    parcel: Parcel
    staged: dict[str, StagedObject]
    storage: Storage
    rfs: Rfs | None  # None in a dry run without an account
    warnings: list[Problem]
    imports: list[Span]  # the template's import blocks


def decide(
    pipeline: Pipeline,
    template: str,
    variables: Sequence[VariableOption],
    environment: str | None,
    order: DeployOrder,
    journal: Journal,
) -> tuple[Result, Clearance | None]:
    settings = pipeline.settings
    journal.note(region=settings.region)
    targets = plan_targets([template], settings, variables, environment=environment)
    if len(targets) > 1:
        names = ", ".join(target.name for target in targets)
        raise UsageError(f"The template is several stacks: {names}", "Choose one with --environment.")
    journal.note(template=targets[0].name)
    pipeline.engine.start()
    target = pipeline.reader.evaluate(targets[0])
    journal.note(region=target.region, template_sha256=target.snapshot.sha256())
    if target.snapshot.kind == "plan":
        raise UsageError("A plan cannot be deployed, since RFS takes none", "Deploy its template.")
    result = pipeline.run([target], partial=bool(settings.stacks))
    if result.verdict != "pass":
        return result, None
    try:
        return result, _clear(pipeline, target, result.stacks[0].sha256, order, journal)
    except Exception as error:
        return with_errors(result, [Problem.from_error(error, target.name)]), None


def _clear(
    pipeline: Pipeline, target: EvaluatedTarget, digest: str | None, order: DeployOrder, journal: Journal
) -> Clearance:
    settings = pipeline.settings
    if target.region is None:
        raise UsageError("Deploying needs a region", "Give it with --region or HW_REGION_NAME.")
    parcel = pack(target)
    if target.snapshot.sha256() != digest:
        raise InputError("A file was added while the template was being checked", "Deploy again.")
    require_same_stack(parcel, target, pipeline)
    imports = import_blocks(target.snapshot, target.stack.sources)
    if order.auto_rollback:
        refuse_imports(imports, "--auto-rollback is given")
    staged = objects_to_stage(parcel, settings.staging_bucket, settings.obs_endpoint)
    endpoint = rfs_endpoint(settings.rfs_endpoint, target.region)
    if settings.rfs_endpoint is None:
        require_named_cloud(pipeline.environment, endpoint, "--rfs-endpoint")
    if staged and settings.obs_endpoint is None:
        require_named_cloud(pipeline.environment, endpoint_of_region(target.region), "--obs-endpoint")
    form = "template_body" if parcel.is_inline else "template_uri"
    journal.note(
        sent=SentTemplate(form=form, sha256=parcel.sha256, size=len(parcel.content)),
        variables=parcel.variables.forms,
        staged={name: each.address for name, each in staged.items()},
        endpoint=endpoint,
        agencies=dict(order.agencies),
    )
    warnings = (
        _warnings(parcel, staged, endpoint)
        + unchecked_modules(target)
        + unread_variables(pipeline.environment)
    )
    try:
        account = account_in(pipeline.environment, endpoint)
        journal.note(project_id=account.project_id)
        rfs = Rfs(Connection(account, target.stack.masker.mask), order.stack)
    except NoAccountError as error:
        if not journal.record.dry_run:
            raise
        rfs = None
        warnings.append(
            Problem(kind="usage", message=f"{error.message}, so RFS was not asked", hint=error.hint)
        )
    return Clearance(order, target.region, parcel, staged, pipeline.storage, rfs, warnings, imports)


def refuse_imports(imports: Sequence[Span], because: str) -> None:
    if imports:
        message = f"RFS refuses a template with an import block, because {because}"
        hint = "Deploy with --no-auto-rollback. You can turn it on again once the import blocks are removed."
        raise UsageError(message, hint, imports[0].file.path, imports[0].line)


def _warnings(parcel: Parcel, staged: dict[str, StagedObject], endpoint: str) -> list[Problem]:
    messages = []
    if names := ", ".join(f"var.{name}" for name in parcel.variables.secret):
        messages.append(
            f"Sensitive variables are sent unencrypted, so RFS shows them in "
            f"clear to all who may read the stack: {names}"
        )
    if parcel.variables.file_is_secret:
        messages.append(f"{staged['vars_uri'].address} will hold sensitive variables: delete it afterwards")
    url = urlsplit(endpoint)
    if url.scheme == "http" and url.hostname not in _LOOPBACK:
        messages.append(f"{endpoint} is not HTTPS, so the template and variables travel in clear")
    return [Problem(kind="rfs", message=message) for message in messages]
