"""The controls, for a terminal."""

import textwrap
from collections.abc import Callable, Iterator

from policy_gate.model.result import Control, Result
from policy_gate.reports.controls import wording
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
        values = ", ".join(standard.parameters())
        for paragraph in (
            standard.tally(),
            *standard.cautions(str),
            values and wording.PARAMETERS.format(values=values),
            framework.scope,
            f"{wording.STATUS_LIMITS} {wording.LIMITS} {standard.disclaimer()}",
        ):
            yield from _wrapped(paragraph or "", "  ")
        yield ""


def _control(standard: wording.Standard, control: Control, paint: Paint, full: bool) -> Iterator[str]:
    most = None if full else _MOST_NAMED
    status = paint(wording.STATUSES[control.status].upper(), control.status)
    yield f"{status} {visible(control.control)}  {visible(control.title)}"
    for rules, told in standard.results(control, str, most):
        yield from _wrapped(rules, "  ")
        yield from _wrapped(told, "    ")
    for remark in wording.remarks(control, str, most):
        yield from _wrapped(remark, "  ", "    ")
    if control.unseen and (full or control.status == "pass"):
        yield from _wrapped(wording.CANNOT_SHOW.format(unseen=control.unseen), "  ", "    ")


def _wrapped(text: str, first: str, later: str | None = None) -> Iterator[str]:
    """A CI runner would obey a line that began with `::`, indented or not."""
    shown = visible(text.replace("\n", " "))
    for index, line in enumerate(
        textwrap.wrap(shown, _WIDTH, break_long_words=False, break_on_hyphens=False)
    ):
        yield f"{later or first if index else first}{'| ' if line.lstrip().startswith('::') else ''}{line}"
