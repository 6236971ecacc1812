"""The record of one decision. Like a report, it holds no secret and no signature."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from policy_gate.deploy.variables import Form
from policy_gate.disk import write_atomically
from policy_gate.errors import UsageError
from policy_gate.model.pin import FetchedModule
from policy_gate.model.result import (
    AppliedWaiver,
    ChangeReport,
    Criteria,
    PolicyReport,
    Problem,
    ReportModel,
    Result,
    Summary,
    Verdict,
)
from policy_gate.reports.json import to_json
from policy_gate.rfs.errors import RfsRefusedError
from policy_gate.version import __version__

DEFAULT_FOLDER = Path(".policy-gate", "records")

Outcome: TypeAlias = Literal[
    "refused", "not_deployed", "dry_run", "requested", "in_progress", "complete", "failed", "unknown"
]

Evidence: TypeAlias = Literal["summary", "status_change", "instances"]
InstanceOutcome: TypeAlias = Literal["not_deployed", "complete", "failed", "cancelled", "unknown"]
Kind: TypeAlias = Literal["stack", "plan", "stack_set", "hook"]
Answer: TypeAlias = Literal["accepted", "refused", "unknown"]


class SentRequest(ReportModel):
    """One that changes something."""

    operation: str  # as RFS's API names it
    id: str  # its Client-Request-Id
    time: datetime
    answer: Answer = "unknown"


class SentTemplate(ReportModel):
    form: Literal["template_body", "template_uri"]
    sha256: str
    size: int


class RecordedFinding(ReportModel):
    rule: str
    resource: str | None
    fingerprint: str
    waiver: AppliedWaiver | None


class PlanRecord(ReportModel):
    name: str
    id: str | None = None
    status: str | None = None  # the last that was seen
    changes: list[ChangeReport] | None = None  # None until they are checked
    deleted: bool = False


class InstanceRecord(ReportModel):
    region: str
    account: str
    checked_as: str | None = None  # its stack in the report
    verdict: Verdict | None = None
    variables_sha256: str | None = None
    outcome: InstanceOutcome = "not_deployed"
    status: str | None = None  # the last that was seen under this deployment
    message: str = ""


class StackSetRecord(ReportModel):
    name: str
    id: str | None = None
    instances: list[InstanceRecord] = Field([])


class HookRecord(ReportModel):
    name: str
    version: str
    id: str | None = None
    policy_uri: str | None = None  # without a signature
    sha256: str | None = None
    settings_sent: dict[str, str] = Field({})  # by RFS's names for them


class Record(BaseModel):
    model_config = ReportModel.model_config

    schema_version: Literal[1] = Field(1, alias="schema")
    id: str
    kind: Kind = "stack"
    time: datetime
    finished: datetime | None = None
    version: str = __version__
    verdict: Verdict = "error"
    outcome: Outcome = "not_deployed"
    dry_run: bool
    exit_status: int | None = None

    template: str | None = None
    template_sha256: str | None = None
    variables_sha256: str | None = None
    assumptions: dict[str, str] = {}
    modules: list[FetchedModule] = []
    policies: list[PolicyReport] = []
    criteria: Criteria | None = None
    summary: Summary = Summary()
    blocking: list[RecordedFinding] = []
    waivers: list[RecordedFinding] = []
    baselined: list[RecordedFinding] = []
    errors: list[Problem] = []
    warnings: list[Problem] = []

    sent: SentTemplate | None = None
    variables: dict[str, Form] = {}
    staged: dict[str, str] = {}

    region: str | None = None
    endpoint: str | None = None
    project_id: str | None = None
    stack: str | None = None
    stack_id: str | None = None
    action: Literal["create", "update"] | None = None
    agencies: dict[str, str] = {}
    settings_sent: dict[str, bool | dict[str, str]] = {}
    request_id: str | None = None
    deployment_id: str | None = None
    status: str | None = None
    evidence: list[Evidence] = []
    requests: list[SentRequest] = []

    plan: PlanRecord | None = None
    stack_set: StackSetRecord | None = None
    hook: HookRecord | None = None


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Journal:
    """Keeps a record, and its file."""

    def __init__(self, kind: Kind, dry_run: bool, file: Path | None, **fields: Any) -> None:
        self.record = Record(id=str(uuid.uuid4()), kind=kind, time=now(), dry_run=dry_run, **fields)
        self.folder = DEFAULT_FOLDER
        self._file = file

    @property
    def path(self) -> Path:
        return self._file or self.folder / f"{self.record.time:%Y%m%dT%H%M%SZ}-{self.record.id[:8]}.json"

    def note(self, **fields: Any) -> None:
        self.record = self.record.model_copy(update=fields)

    def note_result(self, result: Result) -> None:
        findings = [
            (each, RecordedFinding.model_validate(each, from_attributes=True)) for each in result.findings
        ]
        self.note(
            verdict=result.verdict,
            outcome="not_deployed" if result.verdict == "pass" else "refused",
            policies=result.policies,
            criteria=result.criteria,
            summary=result.summary,
            errors=result.errors,
            blocking=[recorded for each, recorded in findings if each.blocking],
            waivers=[recorded for each, recorded in findings if each.status == "waived"],
            baselined=[recorded for each, recorded in findings if each.status == "baselined"],
        )
        for stack in result.stacks:
            self.note(
                template_sha256=stack.sha256,
                variables_sha256=None if self.record.stack_set else stack.variables_sha256,
                assumptions=stack.assumptions,
                modules=list(dict.fromkeys([*self.record.modules, *stack.modules])),
            )

    def note_hook(self, **fields: Any) -> None:
        assert self.record.hook is not None
        self.note(hook=self.record.hook.model_copy(update=fields))

    def note_problem(self, problem: Problem) -> None:
        self.note(errors=[*self.record.errors, problem])

    @contextmanager
    def sending(self, operation: str, *, deploys: bool = False) -> Iterator[str]:
        """Around one call that changes something. It gives the request's id, once that is on disk.

        With `deploys`, it is the request that the record's outcome is about.
        """
        before = self.record
        request = SentRequest(operation=operation, id=str(uuid.uuid4()), time=now())

        def answered(answer: Answer) -> None:
            self.note(requests=[*before.requests, request.model_copy(update={"answer": answer})])

        answered("unknown")
        if deploys:
            self.note(outcome="requested", request_id=request.id)
        try:
            self.save()
        except UsageError:
            self.record = before
            raise
        try:
            yield request.id
        except RfsRefusedError:
            answered("refused")
            self.note(outcome=before.outcome)
            raise
        answered("accepted")

    def save(self) -> None:
        text = to_json(self.record.model_dump(mode="json"))
        try:
            write_atomically(self.path, text.encode("utf-8", "backslashreplace"))
        except OSError as error:
            message = f"Cannot write the record to {self.path}: {error.strerror}"
            raise UsageError(message, "Choose another place with --record or --record-dir.") from None
