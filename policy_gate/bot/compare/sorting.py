"""Sort findings into new, already there and fixed."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from policy_gate.model.result import Finding
from policy_gate.verdict.baseline import Baseline


class Sorted(NamedTuple):
    findings: list[Finding]  # the head's, in their order
    new: list[Finding]
    existing: list[Finding]


def sort_findings(before: Sequence[Finding], after: Sequence[Finding], block_all: bool) -> Sorted:
    """What was already there gets the status `baselined`, unless all findings are to block."""
    result = Sorted([], [], [])
    after = Baseline(each for each in before if each.is_open).uncover(after)
    for finding, judged in zip(after, _excused(before, after), strict=True):
        kept = finding if block_all else judged
        result.findings.append(kept)
        if judged.status != "waived":
            (result.new if judged.is_open else result.existing).append(kept)
    return result


def beyond(known: Sequence[Finding], further: Sequence[Finding]) -> list[Finding]:
    """What a second view of the same stacks adds. Waived findings count, since the waiver may be new."""
    further = Baseline(each for each in known if each.is_open).uncover(further)
    if_unwaived = Baseline(map(unwaived, known)).judge(list(map(unwaived, further)))
    return [
        finding
        for finding, judged, bare in zip(further, _excused(known, further), if_unwaived, strict=True)
        if (bare if finding.waiver else judged).is_open
    ]


def unwaived(finding: Finding) -> Finding:
    """As it would be without its waiver, which is how a `Baseline` can compare it."""
    if finding.status != "waived":
        return finding
    return finding.model_copy(update={"status": "unknown" if finding.undecided else "fail", "waiver": None})


def fixed_findings(
    before: Sequence[Finding], after: Sequence[Finding], incomplete: Collection[str | None]
) -> list[Finding]:
    """Nothing counts as fixed in a stack that was not checked in full, and a waiver is no fix."""
    left, fixed = Counter(map(_identity, after)), []
    for finding in sorted(before, key=lambda each: each.status != "waived"):
        left[_identity(finding)] -= 1
        if left[_identity(finding)] < 0 and finding.status != "waived" and finding.stack not in incomplete:
            fixed.append(finding)
    return [] if None in incomplete else fixed


def _identity(finding: Finding) -> str:
    """A finding that is still there to another degree is not fixed, even if its nested block was edited."""
    return (finding.extent and finding.extent.block) or finding.fingerprint


def _excused(before: Sequence[Finding], after: Sequence[Finding]) -> list[Finding]:
    """An old warning does not excuse a finding that now blocks, as a rule's own severities may make it."""
    judged: dict[int, Finding] = {}
    for blocking in (True, False):
        old = Baseline(each for each in before if each.is_open and (each.blocking or not blocking))
        indices = [index for index, each in enumerate(after) if each.blocking == blocking]
        judged.update(zip(indices, old.judge([after[index] for index in indices]), strict=True))
    return [judged[index] for index in range(len(after))]
