"""The controls, for a terminal."""

from collections.abc import Callable, Iterator

from policy_gate.model.result import Control, Result
from policy_gate.reports.columns import wrapped
from policy_gate.reports.controls import wording
from policy_gate.reports.language import listed, sentences, tr
from policy_gate.reports.wording import visible

Paint = Callable[[str, str], str]  # text, in the colour of a status

_WIDTH = 106
_MOST_NAMED = 3


def lines(result: Result, paint: Paint, *, full: bool) -> Iterator[str]:
    """Unless `full`, long lists are cut short, and what a template cannot show is said only of a pass."""
    for standard in wording.standards(result):
        framework = standard.framework
        yield from (visible(f"== {framework.id}: {framework.title}"), "")
        for control in standard.controls:
            yield from _control(standard, control, paint, full)
        yield ""
        values = listed(standard.parameters())
        for paragraph in (
            standard.tally(),
            *standard.cautions(str),
            values and tr(wording.PARAMETERS, values=values),
            framework.scope,
            sentences([tr(wording.STATUS_LIMITS), tr(wording.LIMITS), standard.disclaimer()]),
        ):
            yield from _wrapped(paragraph or "", "  ")
        yield ""


def _control(standard: wording.Standard, control: Control, paint: Paint, full: bool) -> Iterator[str]:
    most = None if full else _MOST_NAMED
    status = paint(tr(wording.STATUSES[control.status]).upper(), control.status)
    yield f"{status} {visible(control.control)}  {visible(control.title)}"
    for rules, told in standard.results(control, str, most):
        yield from _wrapped(rules, "  ")
        yield from _wrapped(told, "    ")
    for remark in wording.remarks(control, str, most):
        yield from _wrapped(remark, "  ", "    ")
    if control.unseen and (full or control.status == "pass"):
        yield from _wrapped(tr(wording.CANNOT_SHOW, unseen=control.unseen), "  ", "    ")


def _wrapped(text: str, first: str, later: str | None = None) -> Iterator[str]:
    """A CI runner would obey a line that began with `::`, indented or not."""
    shown = visible(text.replace("\n", " "))
    for index, line in enumerate(wrapped(shown, _WIDTH)):
        yield f"{later or first if index else first}{'| ' if line.lstrip().startswith('::') else ''}{line}"
