"""Policy sets, their rules, and what the rules return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, get_args

from policy_gate.errors import GateError
from policy_gate.model.coverage import ResourceKind
from policy_gate.model.origin import RegionEvidence
from policy_gate.model.remedy import Remedy
from policy_gate.model.stack import AttributePath, Json, Stack
from policy_gate.source import Span
from policy_gate.values.marks import Cause

Severity: TypeAlias = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
FailureMode: TypeAlias = Literal["FAIL", "WARN"]

BUILTIN = "builtin"


@dataclass(frozen=True, eq=False)
class PolicySet:
    source: str  # as shown: `builtin`, a path, or an address without keys or signatures
    files: Mapping[str, bytes]  # Rego, data files and `.manifest`, by POSIX path within the set
    sha256: str
    shown_under: str = "."  # where error messages place those paths
    failure_mode: FailureMode = "FAIL"
    region: RegionEvidence | None = None
    signature_verified: bool = False
    passed_over: tuple[str, ...] = ()  # files that look like Rego, and are no part of the set


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    title: str
    severity: Severity = "high"
    description: str = ""
    fix: str = ""
    service: str = ""
    references: tuple[str, ...] = ()  # such as a Huawei Config policy or a baseline item
    requires: tuple[str, ...] = ()  # parameters without which the rule is off
    parameters: tuple[str, ...] = ()  # all that it takes, required or not
    advisory: bool = False  # a `warn` rule, or one of a WARN set: it never blocks
    waivable: bool = True
    source: str = ""  # of its policy set
    file: str = ""
    line: int = 0
    remedies: tuple[Remedy, ...] = ()  # alternatives, the best first


class Translated(NamedTuple):
    """What a built-in rule saw in place of a sister provider's resource."""

    stack: Stack
    address: str
    path: AttributePath
    advice: str  # the rule's fix, in the sister's names


@dataclass(frozen=True, slots=True)
class Hit:
    """A rule's objection, or its inability to decide, before it is located and judged."""

    rule: str
    status: Literal["fail", "unknown"]
    message: str  # may still hold secrets
    address: str | None = None  # None if it concerns the whole stack
    path: AttributePath = ()
    key: str | None = None  # the rule's own way to tell its findings on one resource apart
    related: tuple[str, ...] = ()
    causes: frozenset[Cause] = frozenset()
    severity: Severity | None = None  # in place of the rule's
    span: Span | None = None  # in place of the address's, for objections to the text itself
    is_concealed: bool = False  # an unknown that need not be shown while its resource fails the same rule
    extent: tuple[Json, ...] | None = field(default=None, compare=False)  # each that the rule stated for it
    when: Mapping[str, Json] | None = field(default=None, compare=False)  # values under which the rule fails
    whenever: tuple[Mapping[str, Json], ...] = field(default=(), compare=False)  # all such sets of values
    # With no address of its own: the entities that may have given it.
    suspects: frozenset[str] = field(default=frozenset(), compare=False)
    hidden: frozenset[str] = field(default=frozenset(), compare=False)  # those that fail once it is mended
    # If an empty stack gives it too: a digest of each form in which the rule saw the rest, such as settings.
    surroundings: frozenset[str] = field(default=frozenset(), compare=False)
    gap_path: AttributePath | None = None  # of the unknown beside this entry, which has a hit too
    remark: str = ""  # on the allowed values that were tried
    translated: Translated | None = field(default=None, compare=False)


@dataclass(slots=True)
class Evaluation:
    hits: list[Hit] = field(default_factory=list)
    errors: list[GateError] = field(default_factory=list)  # rules that broke
    notes: list[GateError] = field(default_factory=list)  # on rules that checked less than they seem to
    printed: list[str] = field(default_factory=list)  # from `print()`; may hold secrets
    # By rule, the resources that it applied to, passes included. A rule that broke is not here.
    applied: dict[str, frozenset[ResourceKind]] = field(default_factory=dict)
