"""Which findings of a stack a remedy could mend, and which of its files may be edited."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from policy_gate.edits.planner import Planner
from policy_gate.errors import GateError, UsageError
from policy_gate.model.policy import Hit, Rule
from policy_gate.model.result import Finding
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import AttributePath, Json, Stack
from policy_gate.model.variables import VariableFile
from policy_gate.terraform.explain.explainer import TemplateExplainer

FEWER_PROPOSALS = "`policy-gate fix` tries them all. For a report with more, raise proposals under [limits]."
_DOWNLOADS = frozenset({".terraform", ".terragrunt-cache"})


class Subject(NamedTuple):
    """What a finding is about. An address or a path that had to be masked matches no hit."""

    rule: str
    address: str | None
    path: AttributePath

    @classmethod
    def of(cls, finding: Finding) -> "Subject":
        return cls(finding.rule, finding.resource, tuple(finding.path))


def is_failure(finding: Finding) -> bool:
    """A waiver says that a failure is meant, and a baseline only that it is old."""
    return finding.status != "waived" and not finding.undecided


def is_download(path: str) -> bool:
    return not _DOWNLOADS.isdisjoint(path.replace("\\", "/").split("/"))


def planner_for(
    stack: Stack, snapshot: Snapshot, variable_files: Sequence[VariableFile], parameters: Mapping[str, Json]
) -> Planner | None:
    """None for a zip, a plan or a template in OBS. A fetched or mapped module is no part of the snapshot."""
    if snapshot.kind == "zip" or snapshot.region or not isinstance(stack.explainer, TemplateExplainer):
        return None
    own = {snapshot.shown(path): content for path, content in snapshot.files_read.items()}
    own |= {each.name: each.content for each in variable_files}
    editable = {path: content for path, content in own.items() if not is_download(path)}
    unit = snapshot.shown(f"{snapshot.root}/terragrunt.hcl")
    last = variable_files[-1].name if variable_files else unit if unit in editable else None
    return Planner(stack, stack.explainer.origins, editable, last, parameters)


def mendable(
    findings: Iterable[Finding], hits: Iterable[Hit], rules: Mapping[str, Rule]
) -> dict[Subject, Hit]:
    """The failures whose rule has a remedy."""
    failures = {Subject(hit.rule, hit.address, hit.path): hit for hit in hits if hit.status == "fail"}
    subjects = (Subject.of(each) for each in findings if is_failure(each) and rules[each.rule].remedies)
    return {subject: failures[subject] for subject in subjects if subject in failures}


def with_proposals(
    findings: list[Finding],
    hits: Iterable[Hit],
    rules: Mapping[str, Rule],
    planner: Planner | None,
    most: int,
) -> tuple[list[Finding], list[GateError]]:
    """Each takes about as long as its finding did, so only the `most` pressing get one, with a note."""
    if planner is None:
        return findings, []
    pressing = mendable(sorted(findings, key=lambda each: (not each.blocking, not each.is_open)), hits, rules)
    proposals = {
        subject: planner.propose(hit, rules[hit.rule].remedies)
        for subject, hit in islice(pressing.items(), most)
    }

    def marked(finding: Finding) -> Finding:
        found = proposals.get(Subject.of(finding)) if is_failure(finding) else None
        return finding.model_copy(update={"fix": found[0], "unfixable": found[1]}) if found else finding

    note = UsageError(
        f"Fixes were looked for in only {most:,} of {len(pressing):,} findings", FEWER_PROPOSALS
    )
    return list(map(marked, findings)), [note] if len(pressing) > most else []
