"""The controls, as Markdown."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policy_gate.model.result import Control, Result
from policy_gate.reports.controls import wording
from policy_gate.reports.language import Noun, labelled, later, listed, sentences, tr
from policy_gate.reports.markup import code, html_code, plain

_DETAILS = later("Rules and resources of {framework}")
_ICONS = {"fail": "❌ ", "unknown": "❔ ", "pass": "✅ "}


class Listing(NamedTuple):
    """The arguments of `Document.add_list`."""

    head: str
    items: Iterable[str]
    noun: Noun
    foot: str = ""


def listings(result: Result, most: int | None) -> Iterator[Listing]:
    """A status never comes without its cautions: they head its table. `most` shortens the lists of names."""
    standards = wording.standards(result)
    for standard in standards:
        framework, values = standard.framework, listed(map(code, standard.parameters()))
        paragraphs = [
            f"### {plain(framework.title)} ({code(framework.id)})",
            standard.tally(),
            *standard.cautions(code),
            sentences([tr(wording.LIMITS), standard.disclaimer()]),
            sentences([tr(wording.STATUS_LIMITS), tr(wording.NOT_THE_VERDICT)]),
            plain(framework.scope or ""),
            values and tr(wording.PARAMETERS, values=values),
            f"| {' | '.join([tr('Control'), *map(tr, wording.COLUMNS)])} |\n|---|---|--:|--:|--:|--:|",
        ]
        yield Listing("\n\n".join(filter(None, paragraphs)), map(_row, standard.controls), Noun("control"))
    for standard in standards:
        title = tr(_DETAILS, framework=html_code(standard.framework.id))
        details = [_detail(standard, each, most) for each in standard.controls if each.rules or each.unseen]
        yield Listing(
            f"<details><summary>{title}</summary>\n", details, Noun("control detail"), "\n</details>"
        )


def _name(control: Control) -> str:
    return f"{code(control.control)} {plain(control.title)}"


def _row(control: Control) -> str:
    counts = (control.passed, control.failed, control.undecided, control.waived)
    status = _ICONS.get(control.status, "") + tr(wording.STATUSES[control.status])
    return f"| {' | '.join([_name(control), status, *(f'{count:,}' for count in counts)])} |"


def _detail(standard: wording.Standard, control: Control, most: int | None) -> str:
    items = [labelled(rules, told) for rules, told in standard.results(control, code, most)]
    items += wording.remarks(control, code, most)
    items += [tr(wording.CANNOT_SHOW, unseen=plain(control.unseen))] if control.unseen else []
    heading = "- " + labelled(_name(control), f"**{tr(wording.STATUSES[control.status])}**")
    return "\n".join([heading, *(f"  - {item}" for item in items)])
