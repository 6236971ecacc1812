"""Findings gathered as a person wants them: by cause, by likeness, by rule and by stack."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from policy_gate.model.result import Finding, MissingValue, Problem, Result, StackReport
from policy_gate.reports.wording import gravity, label, worst_first

Key = TypeVar("Key", bound=Hashable)

_INSTANCE_KEY = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]')


class Wait(NamedTuple):
    """Values that are missing, and the undecided findings that wait on them, the worst first."""

    causes: list[MissingValue]
    findings: list[Finding]

    @property
    def blocking(self) -> bool:
        return self.findings[0].blocking


class Standing(NamedTuple):
    """How one stack fared."""

    stack: StackReport
    findings: list[Finding]
    errors: list[Problem]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]


def grouped(findings: Iterable[Finding], key: Callable[[Finding], Key]) -> list[list[Finding]]:
    """In the order of each group's first finding."""
    groups: dict[Key, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[key(finding)].append(finding)
    return list(groups.values())


def by_cause(findings: Iterable[Finding]) -> tuple[list[Wait], list[Finding]]:
    """What the undecided findings wait on, and the findings that wait on nothing or are excused.

    Each cause is in one entry, so a finding with two causes may be in two. Causes that hold up just the
    same findings share an entry, as do the instances of one block.
    """
    waiting, others = list[Finding](), list[Finding]()
    for finding in findings:
        (waiting if finding.causes and finding.status == "unknown" else others).append(finding)
    waiting = worst_first(waiting)
    causes: dict[str, dict[MissingValue, None]] = defaultdict(dict)
    held_up: dict[str, dict[int, None]] = defaultdict(dict)
    for index, finding in enumerate(waiting):
        for cause in finding.causes:
            subject = _INSTANCE_KEY.sub("", cause.subject)
            causes[subject][cause] = held_up[subject][index] = None
    waits: dict[tuple[int, ...], Wait] = {}
    for subject, indexes in held_up.items():
        wait = waits.setdefault(tuple(indexes), Wait([], [waiting[index] for index in indexes]))
        wait.causes.extend(causes[subject])
    return list(waits.values()), others


def alike(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those of which a report would say the same, apart from where they are."""
    return grouped(findings, lambda each: (each.rule, each.severity, each.status, each.message, each.hint))


def subject_of(finding: Finding) -> Hashable:
    return finding.stack, finding.resource


def by_place(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The instances of a block, in one stack, are together."""
    return grouped(
        findings, lambda each: (each.stack, _INSTANCE_KEY.sub("", each.resource or "") or each.location)
    )


def by_rule(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The worst first, then the largest. A rule that both blocks and warns, say, has a group for each."""
    groups = grouped(worst_first(findings), lambda each: (each.rule, label(each), each.blocking))
    return sorted(groups, key=lambda group: (gravity(group[0]), -len(group)))


def by_stack(result: Result) -> list[Standing]:
    findings = {group[0].stack: group for group in grouped(result.findings, lambda each: each.stack)}
    errors: dict[str | None, list[Problem]] = defaultdict(list)
    for error in result.errors:
        errors[error.stack].append(error)
    return [Standing(stack, findings.get(stack.name, []), errors[stack.name]) for stack in result.stacks]
