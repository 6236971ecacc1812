"""The HTML report's view by stack."""

from collections.abc import Sequence

from policy_gate.model.result import Finding, Result
from policy_gate.reports import grouping, summaries
from policy_gate.reports.coverage import Tally
from policy_gate.reports.language import sentences, tr
from policy_gate.reports.page.markup import code, muted, table, tag, text
from policy_gate.reports.wording import label, place, problem_text, term

_WORST_FIRST = ("error", "fail", "pass")
_IN_SIGHT = 12  # stacks, past which the others are folded


def by_stack(result: Result) -> str:
    """A line for each stack, the worst first, which unfolds into its errors and its findings by rule."""
    if len(result.stacks) < 2:
        return ""
    standings = sorted(
        grouping.by_stack(result),
        key=lambda each: (_WORST_FIRST.index(each.stack.verdict), -len(each.blocking)),
    )
    entries = [_entry(standing, result) for standing in standings]
    if rest := standings[_IN_SIGHT:]:
        title, folded = summaries.more_stacks(rest), "\n".join(entries[_IN_SIGHT:])
        entries[_IN_SIGHT:] = [f'<details class="fold"><summary>{title}</summary>{folded}</details>']
    return "\n".join(entries)


def _entry(standing: grouping.Standing, result: Result) -> str:
    stack, tally = standing.stack, Tally([standing.stack])
    errors = "".join(f"<li>{text(problem_text(error))}</li>" for error in standing.errors)
    rows = [_row(findings, result) for findings in grouping.by_rule(standing.findings)]
    coverage = sentences([tally.sentence(), *tally.details(code)])
    button = f'<p><button value="{text(stack.name)}" hidden>{tr("List these findings")}</button></p>'
    head = [tr("Rule"), tr("Severity"), tr("State"), tr("Finding"), tr("Where")]
    return (
        f'<details class="stack {stack.verdict}"><summary><span class="tag">{term(stack.verdict)}</span> '
        f"<b>{text(stack.name)}</b> {muted(summaries.standing_counts(standing))}</summary>"
        f"{errors and f'<ul>{errors}</ul>'}{table(head, rows)}"
        f"{coverage.strip() and f'<p>{coverage}</p>'}{button if rows else ''}</details>"
    )


def _row(findings: Sequence[Finding], result: Result) -> list[str]:
    first = findings[0]
    where = place(first.location) if first.location else first.resource or first.stack
    return [
        code(first.rule),
        tag(first.severity),
        f"<b>{term('blocking')}</b>" if first.blocking else term(label(first)),
        text(summaries.gist(findings, result)),
        summaries.and_more(text(where.removeprefix(f"{first.stack}/")), len(findings) - 1),
    ]
