"""The fixes that a pull request is offered, in the lines of its head."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.compare.merged import at_head
from policy_gate.bot.git.change import Change
from policy_gate.errors import GateError
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Finding, Fix
from policy_gate.reports import grouping
from policy_gate.reports.wording import worst_first
from policy_gate.verdict.baseline import Baseline

_MOST_OFFERS = 25  # each costs a check of every stack that reads its files
_CONTEXT = 3  # the unchanged lines that a forge shows around a changed one


class Replacement(NamedTuple):
    path: str
    lines: range
    old: Sequence[str]
    new: Sequence[str]
    shown: Sequence[Anchor]  # those of the lines that the pull request's diff has


class Offer(NamedTuple):
    fix: Fix
    findings: Sequence[Finding]  # that it mends, the worst first
    replacements: Sequence[Replacement]


def find_offers(
    findings: Sequence[Finding],
    change: Change,
    pipeline: Pipeline,
    stacks: Sequence[Target],
    policies: Policies,
) -> list[Offer]:
    """`stacks` are all of them, as a fix may edit a file that an unaffected one reads."""
    if not (chosen := _worth_verifying(findings)):
        return []
    from policy_gate.fixing.suggestions import suggestions_for

    suggestions = suggestions_for(pipeline, stacks, chosen, policies, Baseline(), partial(_committed, change))
    mended = (each for each in chosen if each.fingerprint in suggestions)
    offers = []
    for group in grouping.grouped(mended, lambda each: id(suggestions[each.fingerprint])):
        fix, hunks = suggestions[group[0].fingerprint]
        placed = [_placed(change, each.file, each.first_line, each.old, each.new) for each in hunks]
        group = [at_head(each.model_copy(update={"fix": fix}), change) for each in group]
        if all(placed):  # or else it edits a line that only the base branch has
            offers.append(Offer(fix, group, list(filter(None, placed))))
    return offers


def with_verified_fixes(findings: Sequence[Finding], offers: Sequence[Offer]) -> list[Finding]:
    fixes = {each.fingerprint: each.fix for offer in offers for each in offer.findings}
    return [
        each.model_copy(update={"fix": fixes[each.fingerprint]}) if each.fingerprint in fixes else each
        for each in findings
    ]


def _worth_verifying(findings: Sequence[Finding]) -> list[Finding]:
    """The worst of those that have a fix. Instances that share their edits count as one."""
    fixable = [each for each in worst_first(findings) if each.fix and each.is_open]
    groups = grouping.grouped(fixable, lambda each: str(each.fix and each.fix.edits))
    return [finding for group in groups[:_MOST_OFFERS] for finding in group]


def _committed(change: Change, path: str) -> str | None:
    """With its links followed. None for what the job has added, which no commit can fix."""
    try:
        real = change.after.resolve(path)
    except GateError:
        return None
    return real if real in change.after.entries else None


def _placed(
    change: Change, path: str, first: int, old: Sequence[str], new: Sequence[str]
) -> Replacement | None:
    if (lines := change.lines_at_head(path, range(first, first + len(old)))) is None:
        return None
    if first == 1:  # a forge that keeps a byte-order mark by itself would otherwise write two
        old, new = ([*(line.removeprefix("\ufeff") for line in side[:1]), *side[1:]] for side in (old, new))
    shown = (_in_diff(change.proposed, path, line) for line in lines)
    return Replacement(path, lines, old, new, list(filter(None, shown)))


def _in_diff(change: Change, path: str, line: int) -> Anchor | None:
    hunks, anchor = change.hunks(path), Anchor(path, change.former(path), line)
    if any(line in hunk.added for hunk in hunks):
        return anchor
    if not any(hunk.added.start - _CONTEXT <= line < hunk.added.stop + _CONTEXT for hunk in hunks):
        return None
    above = (hunk for hunk in hunks if hunk.added.stop <= line)
    return anchor._replace(former_line=line + sum(len(each.removed) - len(each.added) for each in above))
