"""Fixes one group of stacks in memory, until a further search would change nothing."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from policy_gate.edits.proposals import Subject, is_failure
from policy_gate.fixing.bench import Bench, Checked
from policy_gate.fixing.drafts import Draft
from policy_gate.fixing.overlay import FileKey
from policy_gate.fixing.search import Reader, Search, Veto, Wanted, ladders_of
from policy_gate.model.result import Finding, Problem

_MOST_SEARCHES = 10  # a fix can bring on a finding that does not block, and that has a fix of its own


@dataclass
class Mended:
    """It can cross from one process to another."""

    drafts: dict[FileKey, Draft] = field(default_factory=dict)
    read: dict[FileKey, bytes] = field(default_factory=dict)  # all that the verification rests on
    fixed: list[list[Finding]] = field(default_factory=list)  # by search. Each one's edits follow the last's
    reasons: dict[Wanted, str] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)


def mend(
    bench: Bench, readers: Sequence[Reader], names: Set[str], twins: Set[str], veto: Veto | None
) -> Mended:
    """The stacks of `names` are fixed. `twins` have the same code, and may lose the same findings."""
    bench = Bench(bench.reader, bench.checker)
    known, mended = dict[str, Checked](), Mended()
    for _ in range(_MOST_SEARCHES):
        search = Search(bench, readers, mended.drafts, known, veto)
        own = {
            each.target.name: search.before(each.target)
            for each in readers
            if each.target.name in names | twins
        }
        ladders = ladders_of(
            (
                (name, subject),
                checked,
                [each for each in plans if bench.checker.settings.unsafe or not each.risk],
            )
            for name, checked in own.items()
            for subject, plans in bench.plans(checked).items()
        )
        search.run({wanted: ladder for wanted, ladder in ladders.items() if wanted[0] in names})
        mended.reasons |= search.reasons
        if not search.accepted:
            break
        fixes = {wanted: plan for candidate in search.accepted for wanted, plan in candidate.plans.items()}
        mended.fixed.append(
            [
                finding.model_copy(update={"fix": plan.as_fix(verified=True)})
                for name, checked in own.items()
                for finding in checked.outcome.findings
                if name in names and is_failure(finding) and (plan := fixes.get((name, Subject.of(finding))))
            ]
        )
        mended.drafts, known = search.drafts, known | search.after
        readers = [
            each._replace(files={*each.files, *checked.keys.values()})
            if (checked := known.get(each.target.name))
            else each
            for each in readers
        ]
    mended.read = bench.originals if mended.drafts else {}
    return mended
