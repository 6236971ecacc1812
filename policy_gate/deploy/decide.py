"""Choose the one stack, and once it has passed make ready what would be sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from policy_gate.deploy.parcel import Parcel, pack
from policy_gate.deploy.record import Journal, SentTemplate
from policy_gate.deploy.replay import require_same_stack, unchecked_modules
from policy_gate.deploy.staging import StagedObject, objects_to_stage
from policy_gate.errors import InputError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target, VariableOption, plan_targets
from policy_gate.model.result import Problem, Result
from policy_gate.model.variables import VariableFile
from policy_gate.rfs.account import find_account, require_named_cloud, rfs_endpoint, unread_variables
from policy_gate.rfs.connection import Connection
from policy_gate.storage.address import endpoint_of_region
from policy_gate.storage.client import Storage

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Clearance:
    """What would be sent of a stack that passed."""

    region: str
    parcel: Parcel
    staged: dict[str, StagedObject]
    storage: Storage
    warnings: list[Problem]

    def inspect(self) -> None:
        """Raise what `stage` would, as far as reading can tell."""
        for each in self.staged.values():
            each.inspect(self.storage, self.region)

    def stage(self, say: Callable[[str], None]) -> dict[str, Any]:
        """Store what does not fit in a request. Gives the fields that carry the template and variables."""
        parcel, variables = self.parcel, self.parcel.variables
        content: dict[str, Any] = {
            "template_body": parcel.content.decode() if parcel.is_inline else None,
            "vars_structure": [{"var_key": key, "var_value": text} for key, text in variables.pairs.items()],
            "vars_body": variables.body.decode(),
        }
        # Every address comes first: nothing is stored, least of all a secret, if RFS would refuse one.
        content |= {form: each.presign(self.storage, self.region) for form, each in self.staged.items()}
        for each in self.staged.values():
            say(f"Staging {each.address}")
            each.upload(self.storage, self.region)
        return {name: value for name, value in content.items() if value}


def choose_target(
    pipeline: Pipeline,
    journal: Journal,
    template: str,
    variables: Sequence[VariableOption],
    environment: str | None,
) -> tuple[Target, EvaluatedTarget]:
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
    return targets[0], target


def clear(
    pipeline: Pipeline,
    target: EvaluatedTarget,
    result: Result,
    journal: Journal,
    instances: Sequence[tuple[EvaluatedTarget, Sequence[VariableFile]]] = (),
) -> Clearance:
    """For a stack set, `instances` has each stack that was checked, with the overrides that made it."""
    settings = pipeline.settings
    if target.region is None:
        raise UsageError("Deploying needs a region", "Give it with --region or HW_REGION_NAME.")
    parcel = pack(target, takes_pairs=not instances)
    if {stack.sha256 for stack in result.stacks} != {target.snapshot.sha256()}:
        raise InputError("A file was added while the template was being checked", "Deploy again.")
    for checked, overrides in instances or [(target, ())]:
        require_same_stack(parcel, checked, pipeline, overrides)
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
    )
    warnings = [
        *_warnings(parcel, staged, endpoint),
        *dict.fromkeys(note for each, _ in instances or [(target, ())] for note in unchecked_modules(each)),
        *unread_variables(pipeline.environment),
    ]
    return Clearance(target.region, parcel, staged, pipeline.storage, warnings)


def connect(
    pipeline: Pipeline, region: str | None, mask: Callable[[str], str], journal: Journal
) -> Connection:
    account = find_account(pipeline.settings, pipeline.environment, region, "Deploying")
    journal.note(endpoint=account.endpoint, project_id=account.project_id)
    return Connection(account, mask)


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
