"""The HTML report's chart, missing values, filters and list of findings."""

from collections import Counter
from collections.abc import Iterable, Sequence

from policy_gate.model.policy import SEVERITIES
from policy_gate.model.result import Finding, Result
from policy_gate.reports import grouping, summaries
from policy_gate.reports.language import clauses, later, listed, tr
from policy_gate.reports.page.markup import code, muted, prose, source_line, table, tag, text
from policy_gate.reports.wording import excuse, place, rule_of, step_text, term, translated_title, worst_first

_WORST_FIRST = SEVERITIES[::-1]
_ORDER = ("blocking", "warning", "waived", "baselined", *_WORST_FIRST)
_PAGE = 100  # findings laid out at first, so that a report of thousands opens quickly
_UNFOLDED = 10  # blocking findings that are shown in full from the start
_FILTERS = {  # the name of each, and its choice of all
    "state": (later("state"), later("Any state")),
    "outcome": (later("outcome"), later("Any outcome")),
    "severity": (later("severity"), later("Any severity")),
    "service": (later("service"), later("Any service")),
    "rule": (later("rule"), later("Any rule")),
    "stack": (later("stack"), later("Any stack")),
}
_OF_TERMS = ("state", "outcome", "severity")  # the other filters' choices are names


def chart(result: Result) -> str:
    """A stacked bar for each service. SVG's own attributes size the bars, as inline styles are forbidden."""
    counts = Counter((_service(each, result), each.severity) for each in result.findings if each.is_open)
    totals = Counter(service for service, _ in counts.elements())
    if not totals:
        return ""
    longest, rows = max(totals.values()), []
    for service, total in sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])):
        bars, labels, start = [], [], 0
        for severity in _WORST_FIRST:
            if count := counts[service, severity]:
                labels.append(_so_many(count, severity))
                size = f'x="{start / longest:.2%}" width="{count / longest:.2%}" height="100%"'
                bars.append(f'<rect class="{severity}" {size}><title>{labels[-1]}</title></rect>')
                start += count
        picture = f'<svg role="img" aria-label="{", ".join(labels)}">{"".join(bars)}</svg>'
        rows.append(f"<span>{text(service)}</span>{picture}<b>{total:,}</b>")
    severities = Counter(severity for _, severity in counts.elements())
    legend = " ".join(tag(name, _so_many(severities[name], name)) for name in _WORST_FIRST)
    return f'<p>{legend}</p><div class="chart">{"".join(rows)}</div>'


def _so_many(count: int, severity: str) -> str:
    return tr("{count:,} {severity}", count=count, severity=term(severity))


def causes(result: Result) -> str:
    """An entry for each missing value, with the rules that wait on it."""
    entries, head = [], [tr("Rule"), tr("Severity"), tr("Where")]
    for index, wait in enumerate(grouping.by_cause(result.findings)[0]):
        rows = [_waiting(findings, result) for findings in summaries.waiting_rules(wait)]
        state = "blocking" if wait.blocking else "warning"
        missing = text("\n".join(summaries.what_is_missing(wait)))
        entries.append(
            f'<details class="cause {state}"{" open" * (wait.blocking and index < _UNFOLDED)}><summary>'
            f'<span class="state">{term(state)}</span> <b>{missing}</b> '
            f'<span class="message">{summaries.who_waits(wait)}</span></summary>'
            f"{source_line(wait.findings[0].snippet)}{table(head, rows)}</details>"
        )
    return "\n".join(entries)


def _waiting(findings: Sequence[Finding], result: Result) -> list[str]:
    first, others = findings[0], len(grouping.grouped(findings, grouping.subject_of)) - 1
    parts = [code(first.resource)] if first.resource else []
    parts += [muted(place(first.location))] if first.location else []
    parts += [muted(tr("in {stack}", stack=first.stack))] if len(result.stacks) > 1 else []
    where = "\n".join([summaries.and_more(" ".join(parts), others), *map(text, summaries.remarks(findings))])
    severity = tag(first.severity) + ("" if first.blocking else f" {muted(tr(summaries.ONLY_WARNS))}")
    return [f"{code(first.rule)}\n{text(translated_title(first, result))}".rstrip(), severity, where]


def listing(result: Result) -> str:
    if not result.findings:
        return f'<p class="muted">{tr("No findings.")}</p>'
    findings = worst_first(result.findings)
    facets = [_facets(finding, result) for finding in findings]
    choices = {name: {each[name] for each in facets} for name in facets[0]}
    filters = "".join(_select(name, options) for name, options in choices.items() if len(options) > 1)
    search = (
        f'<input type="search" name="search" placeholder="{tr("Search")}" '
        f'aria-label="{tr("Search the findings")}">'
    )
    # The script fills in the numbers.
    matches = tr("{count} of {total} findings", count="{count}", total="{total}")
    more = tr("Show more ({count} left)", count="{count}")
    items = "\n".join(
        _finding(finding, facets[index], index, result) for index, finding in enumerate(findings)
    )
    return (
        f'<form id="filters" data-page="{_PAGE}" data-phrase="{matches}" hidden>'
        f"{search}{filters}<output></output></form>\n"
        f'<div id="list">{items}</div>\n<button id="more" data-phrase="{more}" hidden></button>'
    )


def _service(finding: Finding, result: Result) -> str:
    return result.rules[finding.rule].service or tr("other")


def _facets(finding: Finding, result: Result) -> dict[str, str]:
    return {
        "state": "blocking" if finding.blocking else "warning" if finding.is_open else finding.status,
        "outcome": "undecided" if finding.undecided else "failed",
        "severity": finding.severity,
        "service": _service(finding, result),
        "rule": finding.rule,
        "stack": finding.stack,
    }


def _select(name: str, options: Iterable[str]) -> str:
    ordered = sorted(options, key=lambda each: (_ORDER.index(each) if each in _ORDER else len(_ORDER), each))
    show = term if name in _OF_TERMS else text
    choices = "".join(f'<option value="{text(option)}">{show(option)}</option>' for option in ordered)
    label, every = map(tr, _FILTERS[name])
    return f'<select name="{name}" aria-label="{label}"><option value="">{every}</option>{choices}</select>'


def _finding(finding: Finding, facets: dict[str, str], index: int, result: Result) -> str:
    rule, state = rule_of(finding, result), facets["state"]
    data = " ".join(f'data-{name}="{text(value)}"' for name, value in facets.items())
    steps = "".join(f"<li>{code(step_text(step))} {muted(place(step))}</li>" for step in finding.trace)
    facts = {
        tr("Where"): finding.location and text(place(finding.location)) + source_line(finding.snippet),
        tr("Value from"): steps and f"<ol>{steps}</ol>",
        tr("Related"): listed(map(code, finding.related)),
        tr("Hint"): text(finding.hint or ""),
        tr("Excused"): "" if finding.is_open else text(excuse(finding)),
        tr("Rule"): prose(tr("{title}. {text}", title=rule.title.removesuffix("."), text=rule.description)),
        tr("Fix"): prose(rule.fix),
        tr("References"): text("; ".join(rule.references)),
        tr("Fingerprint"): code(finding.fingerprint),
    }
    stack = f" {muted(tr('in {stack}', stack=finding.stack))}" if len(result.stacks) > 1 else ""
    states = [state, "undecided"] if finding.undecided else [state]
    classes = f"finding {state}" + (" later" if index >= _PAGE else "")
    unfolded = " open" if finding.blocking and not finding.causes and index < _UNFOLDED else ""
    return (
        f'<details class="{classes}" {data}{unfolded}><summary>'
        f'<span class="state">{clauses(map(term, states))}</span> '
        f"{tag(finding.severity)} <b>{text(finding.rule)}</b> {code(finding.resource or '')}{stack} "
        f'<span class="message">{summaries.message_of(finding, result, text)}</span></summary> <dl>'
        + " ".join(f"<dt>{name}</dt> <dd>{value}</dd>" for name, value in facts.items() if value)
        + "</dl></details>"
    )
