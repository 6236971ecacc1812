"""Which comments go on which lines, given what earlier runs have said."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.compare.offers import Offer
from policy_gate.bot.forge import Forge, InlineComment
from policy_gate.bot.post.comment import Comments
from policy_gate.bot.post.offers import OneClick, one_click
from policy_gate.bot.review import ReviewOutcome
from policy_gate.model.result import Finding

_MOST_COMMENTS = 25  # in one run
_BYTES_PER_FINDING = 60  # a comment lists its findings' fingerprints, and needs room for words too


class _Draft(NamedTuple):
    anchor: Anchor
    findings: Sequence[Finding]
    offers: Sequence[Offer]
    click: OneClick | None = None  # for its only offer


def line_comments(
    outcome: ReviewOutcome, comments: Comments, forge: Forge, said: Set[str]
) -> list[InlineComment]:
    """`said` has the fingerprints and digests that the earlier ones list. What blocks comes first."""
    most = forge.comment_bytes // _BYTES_PER_FINDING
    pending: list[_Draft] = []
    told, taken = set(said), set[tuple[str, int]]()
    for offer in sorted(outcome.offers, key=lambda each: each.fix.unsafe):
        click, findings = one_click(offer, forge), offer.findings[:most]
        if click is None:
            continue
        lines = set(_lines_of(offer))
        if click.digest in said:
            taken |= lines
            continue
        # Accepting one suggestion outdates all others on its lines. Only one of those comes back at a time.
        if taken & lines and all(each.fingerprint in said for each in findings):
            continue
        taken |= lines
        pending.append(_Draft(click.anchor, findings, [offer], click))
        told.update(each.fingerprint for each in findings)
    for anchor, caused in outcome.anchored.items():
        untold = [each for each in caused if each.fingerprint not in told]
        for start in range(0, len(untold), most):
            findings = untold[start : start + most]
            pending.append(_Draft(anchor, findings, _offers_for(findings, outcome.offers)))
    pending.sort(key=lambda draft: not any(each.blocking for each in draft.findings))
    return [
        InlineComment(each.anchor, comments.inline(each.findings, each.offers, each.click))
        for each in pending[:_MOST_COMMENTS]
    ]


def _lines_of(offer: Offer) -> Iterator[tuple[str, int]]:
    return ((each.path, line) for each in offer.replacements for line in each.lines)


def _offers_for(findings: Sequence[Finding], offers: Sequence[Offer]) -> list[Offer]:
    wanted = {each.fingerprint for each in findings}
    return [offer for offer in offers if any(each.fingerprint in wanted for each in offer.findings)]
