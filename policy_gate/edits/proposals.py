"""Which findings of a stack a remedy could mend, and which of its files may be edited."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from policy_gate.edits.planner import Planner
from policy_gate.model.policy import Hit, Rule
from policy_gate.model.result import Finding
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import AttributePath, Json, Stack
from policy_gate.terraform.explain.explainer import TemplateExplainer

_DOWNLOADS = frozenset({".terraform", ".terragrunt-cache"})


class Subject(NamedTuple):
    """What a finding is about. An address or a path that had to be masked matches no hit."""

    rule: str
    address: str | None
    path: AttributePath

    @classmethod
    def of(cls, finding: Finding) -> "Subject":
        return cls(finding.rule, finding.resource, tuple(finding.path))


def is_download(path: str) -> bool:
    return not _DOWNLOADS.isdisjoint(path.replace("\\", "/").split("/"))


def planner_for(
    stack: Stack, snapshot: Snapshot, variable_files: Sequence[str], parameters: Mapping[str, Json]
) -> Planner | None:
    """None for a zip, a plan or a template in OBS. A fetched or mapped module is no part of the snapshot."""
    if snapshot.kind == "zip" or snapshot.region or not isinstance(stack.explainer, TemplateExplainer):
        return None
    own = (*map(snapshot.shown, snapshot.files_read), *variable_files)
    editable = {path for path in own if not is_download(path)}
    last = variable_files[-1] if variable_files else None
    return Planner(stack, stack.explainer.origins, editable, last, parameters)


def mendable(
    findings: Iterable[Finding], hits: Iterable[Hit], rules: Mapping[str, Rule]
) -> dict[Subject, Hit]:
    """The open failures whose rule has a remedy."""
    failures = {Subject(hit.rule, hit.address, hit.path): hit for hit in hits if hit.status == "fail"}
    subjects = (Subject.of(each) for each in findings if each.status == "fail" and rules[each.rule].remedies)
    return {subject: failures[subject] for subject in subjects if subject in failures}


def with_proposals(
    findings: list[Finding], hits: Iterable[Hit], rules: Mapping[str, Rule], planner: Planner | None
) -> list[Finding]:
    if planner is None:
        return findings
    proposals = {
        subject: planner.propose(hit, rules[hit.rule].remedies)
        for subject, hit in mendable(findings, hits, rules).items()
    }

    def marked(finding: Finding) -> Finding:
        found = proposals.get(Subject.of(finding)) if finding.status == "fail" else None
        return finding.model_copy(update={"fix": found[0], "unfixable": found[1]}) if found else finding

    return list(map(marked, findings))
