"""Fixes for a pull request. Each is verified alone, since the author may accept any one of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from policy_gate.edits.proposals import Subject
from policy_gate.edits.text import split_lines
from policy_gate.fixing.bench import Bench, Checked
from policy_gate.fixing.drafts import Draft
from policy_gate.fixing.overlay import FileKey, Resolve
from policy_gate.fixing.search import Reader, Search, ladders_of
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Finding, Fix
from policy_gate.verdict.baseline import Baseline


class Hunk(NamedTuple):
    """Whole lines, counted from 1 and without their line ends. `old` is never empty."""

    file: str
    first_line: int
    last_line: int
    old: list[str]
    new: list[str]


class Suggestion(NamedTuple):
    fix: Fix
    hunks: list[Hunk]


def suggestions_for(
    pipeline: Pipeline,
    targets: Sequence[Target],
    findings: Iterable[Finding],
    policies: Policies,
    baseline: Baseline,
    resolve: Resolve,
) -> dict[str, Suggestion]:
    """By fingerprint. `targets` are all the stacks, since any may read a file.

    `resolve` gives the committed path for one that reports show, or None if git does not hold the file.
    """
    asked = {(each.stack, Subject.of(each)): each for each in findings if each.fix and each.status == "fail"}
    if not asked:
        return {}
    checker = pipeline.checker([], policies, baseline)
    bench, names = Bench(pipeline.reader, checker, resolve), {name for name, _ in asked}
    known: dict[str, Checked] = {each.name: bench.check(each, {}) for each in targets if each.name in names}
    readers = [
        Reader(each, set(known[each.name].keys.values()) if each.name in known else bench.files_read(each))
        for each in targets
    ]
    ladders = ladders_of(
        ((name, subject), checked, plans)
        for name, checked in known.items()
        for subject, plans in bench.plans(checked).items()
        if (name, subject) in asked
    )
    found: dict[str, Suggestion] = {}
    for wanted, ladder in ladders.items():
        if asked[wanted].fingerprint in found:
            continue
        search = Search(bench, readers, {}, known, _shows_a_secret)
        search.run({wanted: ladder})
        for candidate in search.accepted:
            risks = dict.fromkeys(plan.risk for plan in candidate.plans.values() if plan.risk)
            fix = candidate.plans[wanted]._replace(risk=" ".join(risks) or None).as_fix(verified=True)
            hunks = [hunk for key, draft in search.drafts.items() for hunk in _hunks(key, draft)]
            suggestion = Suggestion(fix, hunks)
            found = {asked[each].fingerprint: suggestion for each in candidate.plans} | found
    return found


def _hunks(key: FileKey, draft: Draft) -> Iterator[Hunk]:
    """New lines that replace none take along the line before them, or else the one after."""
    old = split_lines(draft.original.decode())
    for start, end, new in draft.changes():
        first, last, lines = start, end, new
        if start == end and start and (start - 1 not in draft.secret_lines or start == len(old)):
            first, lines = start - 1, [old[start - 1], *new]
        elif start == end:
            last, lines = end + 1, [*new, *old[end : end + 1]]
        yield Hunk(key, first + 1, last, _bare(old[first:last]), _bare(lines))


def _bare(lines: Iterable[str]) -> list[str]:
    return [line.removesuffix("\n").removesuffix("\r") for line in lines]


def _shows_a_secret(draft: Draft) -> str | None:
    for hunk in _hunks("", draft):
        if not hunk.old or not draft.secret_lines.isdisjoint(range(hunk.first_line - 1, hunk.last_line)):
            return "No line that is free of secrets could carry it."
    return None
