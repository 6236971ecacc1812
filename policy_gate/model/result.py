"""The result of a check. Every report is made from it, and it holds no secret."""

import errno
import logging
import operator
import os
import traceback
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, JsonValue, SkipValidation
from pydantic.json_schema import SkipJsonSchema

from policy_gate.errors import ErrorKind, GateError, UsageError
from policy_gate.model.changes import Action
from policy_gate.model.coverage import Evidence
from policy_gate.model.credentials import mask_credentials
from policy_gate.model.origin import RegionEvidence
from policy_gate.model.pin import FetchedModule
from policy_gate.model.policy import FailureMode, Rule, Severity

log = logging.getLogger(__name__)

Verdict: TypeAlias = Literal["pass", "fail", "error"]
Status: TypeAlias = Literal["fail", "unknown", "waived", "baselined"]
ControlStatus: TypeAlias = Literal["pass", "fail", "unknown", "not_applicable", "not_checked"]
GapCause: TypeAlias = Literal[
    "off", "needs_parameter", "not_loaded", "unfinished", "errors", "unread", "other_stacks"
]

EXIT_STATUS: dict[Verdict, int] = {"pass": 0, "fail": 1, "error": 2}

_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class ReportModel(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class Location(ReportModel):
    """Lines and columns count from 1, in code points; `end_column` is just past the end."""

    file: str
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    archive: str | None = Field(None, description="The zip that holds the file, and starts its path.")
    called_at: "Location | None" = Field(
        None,
        description="For a file of a fetched module: the call in the stack's own files, or else the stack.",
    )


class Snippet(ReportModel):
    """The source line of a location, with secrets masked."""

    text: str
    underline: tuple[int, int] = Field(description="Start and end offsets in the text.")


class TraceStep(ReportModel):
    what: str
    file: str | None = None
    line: int | None = None
    value: str | None = None
    fetched: bool = Field(False, description="The file is a fetched module's, and not the repository's.")


class MissingValue(ReportModel):
    """Something that an undecided finding waits on."""

    kind: str = Field(description="Such as `variable`, `data` or `computed`.")
    subject: str = Field(description="Such as `var.acl`.")
    hint: str = Field(description="Why it is missing, and how to give it.")


class AppliedWaiver(ReportModel):
    reason: str
    until: date | None = None
    inline: bool
    file: str | None = None
    line: int | None = None
    # The file and line of each inline waiver that it covers the finding only together with.
    joint: SkipJsonSchema[tuple[tuple[str, int], ...]] = Field((), exclude=True, repr=False)


class Extent(ReportModel):
    """How far a finding goes. An earlier finding excuses it only if it goes no further."""

    version: Literal[1] = 1
    severity: int | None = Field(None, description="Steps above the rule's own. Null if the config sets it.")
    stated: list[Any] | None = Field(None, description="What the rule says of it.")
    attributes: dict[str, str] = Field({}, description="Otherwise, a digest of each that the rule read.")
    lists: dict[str, str] = Field({}, description="Likewise, of those of which the message names one item.")
    message: str = Field("", description="A digest, for where the rest cannot tell.")
    rule: str = Field("", description="A digest of its texts. While that is the same, so is its wording.")
    block: str | None = Field(None, description="Identifies its nested block while only the extent changes.")
    bounds: dict[str, list[str]] = Field({}, description="Digests of the values that it is confined to.")
    terms: dict[str, list[str]] = Field({}, description="Of a grant, each other argument's items or digests.")
    traffic: dict[str, list[str]] = Field({}, description="Of an entry that allows, what it is confined to.")
    denied: list[dict[str, list[str]]] = Field([], description="What earlier entries deny of that.")
    grants: dict[str, "Extent"] = Field({}, description="Those of the grants or resources behind it.")
    cases: dict[str, "Extent | bool"] = Field(
        {}, description="By the allowed values that were tried. True if it is this one, false if it passes."
    )
    pooled: bool = Field(False, description="It joins its cases, and is not that of the values in force.")
    unknowns: dict[str, list[Any]] = Field({}, description="By argument, those beneath what the rule says.")
    limits: list[str] = Field([], description="Digests of validations, and of unknowns that may confine it.")
    secrets: int | None = Field(None, description="How many lie within its text, such as a script.")
    name: str | None = Field(None, description="A digest of its resource's.")
    instances: int | None = Field(None, description="Of its block, if only their positions tell them apart.")
    # Covers the secrets too, under a key that dies with the process. Both ends of a pull request share it.
    seal: SkipJsonSchema[bytes | None] = Field(None, exclude=True, repr=False)
    secret_seals: SkipJsonSchema[frozenset[bytes]] = Field(frozenset(), exclude=True, repr=False)
    # The fingerprint of the finding that stands for this one too, in a baseline that has no extents.
    part_of: SkipJsonSchema[str] = Field("", exclude=True, repr=False)

    def __eq__(self, other: object) -> bool:
        """Without the seals, so that a result equals the one that its JSON report gives."""
        return isinstance(other, Extent) and self.model_dump() == other.model_dump()


class Edit(ReportModel):
    """Text in place of a range, counted as in a location and after any byte-order mark."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(ReportModel):
    description: str
    edits: list[Edit] = Field(description="In order and apart, on the files as they were checked.")
    unsafe: bool = Field(False, description="It may replace a resource or cut off its users.")
    risk: str | None = Field(None, description="Why it is unsafe.")
    verified: bool = Field(False, description="It was tried on every stack that reads its files.")


class Finding(ReportModel):
    rule: str
    severity: Severity
    status: Status
    blocking: bool
    stack: str
    resource: str | None = None
    path: list[str | int] = []
    message: str
    fingerprint: str
    extent: Extent | None = None
    location: Location | None = None
    snippet: Snippet | None = None
    trace: list[TraceStep] = []
    related: list[str] = []
    undecided: bool = Field(False, description="It rests on an unknown; stays true when waived or baselined.")
    hint: str | None = Field(None, description="What is missing and how to give it, or which waiver lapsed.")
    when: dict[str, JsonValue] | None = Field(
        None, description="Values of variables under which the rule fails."
    )
    causes: list[MissingValue] = Field([], description="The first few values that it waits on.")
    remark: str | None = Field(None, description="What `hint` says beyond the hints of the causes.")
    waiver: AppliedWaiver | None = None
    fix: Fix | None = None
    unfixable: str | None = Field(None, description="Why the rule's remedy cannot be used here.")
    conceals: list["Finding"] = Field(
        [], description="What else the rule cannot decide on the resource. It counts once this is excused."
    )

    @property
    def is_open(self) -> bool:
        """Neither waived nor in the baseline."""
        return self.status in ("fail", "unknown")


class Problem(ReportModel):
    """Something that was not checked (in `errors`), or that deserves attention (in `warnings`)."""

    kind: ErrorKind | Literal["waiver"]
    message: str
    hint: str | None = None
    stack: str | None = None
    location: Location | None = None
    snippet: Snippet | None = None

    @classmethod
    def from_error(cls, error: Exception, stack: str | None = None) -> Self:
        """An unforeseen error's text is left out, since it may hold a secret."""
        if isinstance(error, OSError) and error.errno in _SHORTAGES:
            error = UsageError(f"This machine cannot finish the check: {os.strerror(error.errno)}")
        elif not isinstance(error, GateError):
            frames = traceback.extract_tb(error.__traceback__)
            log.debug("Internal error:\n%s", "".join(frames.format()))
            where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
            hint = "This is a bug: please report it, with the output of --verbose."
            error = GateError(f"policy-gate failed with {type(error).__name__}{where}", hint)
        location = Location(file=mask_credentials(error.file), line=error.line) if error.file else None
        message, advice = mask_credentials(error.message), error.hint and mask_credentials(error.hint)
        return cls(kind=error.kind, message=message, hint=advice, stack=stack, location=location)


class Coverage(ReportModel):
    covered: int = Field(description="The resources that a rule applied to, whether they passed or not.")
    uncovered: dict[str, int] = Field(description="The others, by their type as the template spells it.")


class ChangeReport(ReportModel):
    """One item of an execution plan. It has no values, since RFS does not mark the secret ones."""

    address: str = Field(description="Without a module, unless the template tells which one it is in.")
    action: Action
    attributes: list[str] = Field([], description="The names of those that change.")
    id: str | None = None
    reason: str | None = None
    drift: bool = Field(False, description="It was made outside RFS, and is not one that RFS will make.")
    imported: bool = False


class StackReport(ReportModel):
    name: str
    verdict: Verdict
    sha256: str | None = Field(None, description="Of the template; absent if it could not be read.")
    variables_sha256: str | None = None
    region: str | None = None
    resources: int = 0
    coverage: Coverage | None = Field(None, description="Null if the stack could not be read.")
    assumptions: dict[str, str] = Field({}, description="What --value gave, by address, written as HCL.")
    fetched: list[RegionEvidence] = Field([], description="The template and variable files from OBS.")
    evidence: SkipJsonSchema[SkipValidation[Evidence | None]] = Field(None, exclude=True, repr=False)
    modules: list[FetchedModule] = []
    changes: list[ChangeReport] | None = Field(
        None, exclude_if=lambda changes: changes is None, description="With `deploy --plan`."
    )

    def __eq__(self, other: object) -> bool:
        """Without the evidence, so that a result equals the one that its JSON report gives."""
        return isinstance(other, StackReport) and self.model_dump() == other.model_dump()


class PolicyReport(ReportModel):
    source: str
    sha256: str
    rules: int
    failure_mode: FailureMode = "FAIL"
    signature_verified: bool = False
    fetched: RegionEvidence | None = None


class Criteria(ReportModel):
    """What the verdict was measured by."""

    fail_on: Literal[Severity, "never"]
    on_unknown: Literal["fail", "warn"]
    on_uncovered: Literal["warn", "fail"] = "warn"
    rules: list[str] = Field(description="The ids of all the rules that ran.")


class Judged(ReportModel):
    """A pair of a rule and a resource."""

    rule: str
    stack: str
    resource: str | None = Field(description="Null for a finding on the whole stack.")
    status: Literal["pass", Status]
    undecided: bool = False
    fingerprint: str | None = Field(None, description="Of the gravest finding. Null for a pass.")


class Gap(ReportModel):
    """Something that was not checked, and so keeps a control from passing."""

    cause: GapCause
    rules: list[str] = []
    stacks: list[str] = []


class Control(ReportModel):
    """Its numbers count pairs of a rule and a resource."""

    framework: str
    control: str
    title: str
    status: ControlStatus
    rules: list[str] = Field(description="All that the framework maps to it, whether they ran or not.")
    passed: int
    failed: int = Field(description="Waived and baselined failures included.")
    undecided: int = Field(description="Waived and baselined ones included.")
    waived: int
    baselined: int
    unseen: str | None = Field(description="What it asks that a template cannot show.")
    gaps: list[Gap]
    resources: list[Judged]


class FrameworkReport(ReportModel):
    id: str
    title: str
    version: str = Field(description="Of the mapping, not of the standard.")
    sha256: str = Field(description="Of its file.")
    builtin: bool = Field(description="If so, its mapping is model-labelled. No mapping is a certification.")
    scope: str | None = Field(description="How much of the standard it lists.")
    checked_on: date
    parameters: dict[str, Any] = Field(description="Those of its rules, as they were in force.")
    rule_titles: dict[str, str]


class Summary(ReportModel):
    stacks: int = 0
    resources: int = 0
    covered: int | None = Field(
        None, description="Of the resources. Null in a report that did not count them."
    )
    rules: int = 0
    blocking: int = 0
    failed: int = 0
    unknown: int = 0
    waived: int = 0
    baselined: int = 0
    errors: int = 0


class Result(ReportModel):
    """Build it with `verdict.decide.conclude`, the one place where a verdict is reached."""

    schema_version: Literal[1] = Field(1, alias="schema")
    verdict: Verdict
    findings: list[Finding] = []
    errors: list[Problem] = []
    warnings: list[Problem] = []
    stacks: list[StackReport] = []
    policies: list[PolicyReport] = []
    rules: dict[str, Rule] = Field({}, description="The rules that have findings, by id.")
    criteria: Criteria | None = Field(None, description="Null if the run ended before any rule ran.")
    frameworks: list[FrameworkReport] = Field([], exclude_if=operator.not_, description="With --framework.")
    controls: list[Control] = Field([], exclude_if=operator.not_, description="With --framework.")
    summary: Summary = Summary()
    version: str = Field("", description="Of policy-gate.")

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]
