"""A verified fix as Markdown: a suggestion where the forge can apply it, and a diff everywhere else."""

import difflib
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from policy_gate.bot.api import masked
from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.compare.offers import Offer
from policy_gate.bot.forge import Forge
from policy_gate.reports.fixes import risk_text
from policy_gate.reports.language import Noun, labelled, listed, tr, with_aside
from policy_gate.reports.markdown import Document
from policy_gate.reports.markup import code, diff_block, html_code, prose, verbatim_block


class OneClick(NamedTuple):
    anchor: Anchor
    block: str
    digest: str  # it stays while the lines only move, and changes when the forge would call them outdated


def one_click(offer: Offer, forge: Forge) -> OneClick | None:
    """Only a fix in one piece: a part of one was never verified."""
    replacement, *others = offer.replacements
    if others or (place := forge.suggestion_for(replacement)) is None:
        return None
    block = verbatim_block(replacement.new, place.language)
    # The token is masked on the way out, and the mask would then be committed.
    if block is None or masked(block, forge.pull.secrets) != block:
        return None
    if len(block.encode()) > forge.comment_bytes // 4:
        return None
    identity = [min(each.fingerprint for each in offer.findings), replacement.old, replacement.new]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    return OneClick(place.anchor, block, digest)


def offered(offer: Offer, click: OneClick | None = None) -> str:
    return f"{_introduction(offer)}\n\n{click.block if click else diff_block(_patch(offer))}\n"


def add_offers(page: Document, offers: Sequence[Offer]) -> None:
    how = tr(
        "Each was verified on its own. `policy-gate fix` makes the safe ones in your clone, "
        "and with `--unsafe` the others too."
    )
    head = f"### {tr('Verified fixes')}\n\n{how}\n"
    page.add_list(head, map(_folded, offers), Noun("verified edit"), share=0.5)


def _folded(offer: Offer) -> str:
    rules = listed(map(html_code, _rules(offer)))
    first = offer.replacements[0]
    title = f"{rules} {tr('at {place}', place=html_code(f'{first.path}:{first.lines.start}'))}"
    title = with_aside(title, tr("unsafe") if offer.fix.unsafe else None)
    return f"<details><summary>{title}</summary>\n\n{offered(offer)}\n</details>\n"


def _introduction(offer: Offer) -> str:
    text = tr("**Verified fix** for {rules}", rules=listed(map(code, _rules(offer))))
    if offer.fix.unsafe:
        text += "\n\n⚠️ " + labelled(f"**{tr('Unsafe')}**", prose(risk_text(offer.fix)))
    return text


def _rules(offer: Offer) -> Iterable[str]:
    return dict.fromkeys(each.rule for each in offer.findings)


def _patch(offer: Offer) -> Iterator[str]:
    """With no lines around the edits, as only the edited ones are known to hold no secret."""
    path, growth = None, 0
    for each in offer.replacements:
        if each.path != path:
            path, growth = each.path, 0
            yield from (f"--- a/{path}", f"+++ b/{path}")
        start = each.lines.start
        yield f"@@ -{start},{len(each.old)} +{start + growth - (not each.new)},{len(each.new)} @@"
        _, _, _, *rows = difflib.unified_diff(each.old, each.new, n=len(each.old), lineterm="")
        yield from rows
        growth += len(each.new) - len(each.old)
