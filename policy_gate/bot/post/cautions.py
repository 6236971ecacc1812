"""What a comment says of a change that touches the gate itself, or lies outside it."""

from policy_gate.bot.report import ChangeReport, GateChange, NewWaiver
from policy_gate.reports.language import Noun, labelled, later, look_up, tr, with_aside
from policy_gate.reports.markdown import Document, ShowPlace
from policy_gate.reports.markup import code, plain

_LONGEST_MESSAGE = 1000
_NOT_FROM_BASE = (later("module pins"), later("workflow"), later("installed module"))
_FROM_BASE = (  # the other roles of a gate's files, for the catalogue
    *(later("config"), later("policy"), later("baseline"), later("framework"), later("verify key")),
    *(later("provider schema"), later("OPA certificate"), later("OPA key")),
)
_ACTIONS = {
    "added": later("{role} added"),
    "changed": later("{role} changed"),
    "removed": later("{role} removed"),
}


def add_cautions(page: Document, change: ChangeReport, show: ShowPlace) -> None:
    """The headings come first and always fit, so that no flood of findings can hide them."""
    if change.gate_changes:
        taken = tr(
            "Policies, config, its waivers and the baseline were taken from {branch}. "
            "Once merged, these files apply:",
            branch=code(change.base[:200]),
        )
        page.add(f"### ⚠️ {tr('This change alters the gate')}\n\n{taken}")
        files = sorted(change.gate_changes, key=lambda each: each.role != "config")
        page.add_list("", map(_gate_file, files), Noun("gate file"), share=0.15)
    if change.new_waivers:
        effect = (
            tr("They are **in effect**, so what they excuse does not block.")
            if change.new_waivers_accepted
            else tr("They are **not in effect** until they are on the base branch.")
        )
        page.add(f"### ⚠️ {tr('This change adds inline waivers')}\n\n{effect}")
        page.add_list(
            "", (_new_waiver(each, show) for each in change.new_waivers), Noun("new waiver"), share=0.15
        )
    if change.unchecked:
        page.add(f"### ⚠️ {tr('Outside the gate')}")
        items = (
            f"- {labelled(code(each.file), plain(look_up('reports', each.reason)))}"
            for each in change.unchecked
        )
        page.add_list("", items, Noun("unchecked file"), share=0.15)


def _gate_file(file: GateChange) -> str:
    what = tr(_ACTIONS[file.action], role=look_up("reports", file.role))
    effect = f"**{tr('in effect in this run')}**" if file.role in _NOT_FROM_BASE else None
    return f"- {labelled(code(file.file), with_aside(what, effect))}"


def _new_waiver(waiver: NewWaiver, show: ShowPlace) -> str:
    where = f"{code(waiver.rule)} {tr('at {place}', place=show(waiver.location))}"
    if waiver.reason:
        return f"- {labelled(where, plain(shortened(waiver.reason)))}"
    return "- " + tr("{waiver}, which excuses nothing here", waiver=where)


def shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
