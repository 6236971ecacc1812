"""The HTML report's chart, missing values, filters and list of findings."""

from collections import Counter
from collections.abc import Iterable, Sequence

from policy_gate.model.policy import SEVERITIES
from policy_gate.model.result import Finding, Result
from policy_gate.reports import grouping, summaries
from policy_gate.reports.html_markup import code, muted, prose, source_line, table, tag, text
from policy_gate.reports.wording import excuse, place, step_text, worst_first

_WORST_FIRST = SEVERITIES[::-1]
_ORDER = ("blocking", "warning", "waived", "baselined", *_WORST_FIRST)
_PAGE = 100  # findings laid out at first, so that a report of thousands opens quickly
_UNFOLDED = 10  # blocking findings that are shown in full from the start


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
                labels.append(f"{count:,} {severity}")
                size = f'x="{start / longest:.2%}" width="{count / longest:.2%}" height="100%"'
                bars.append(f'<rect class="{severity}" {size}><title>{labels[-1]}</title></rect>')
                start += count
        picture = f'<svg role="img" aria-label="{", ".join(labels)}">{"".join(bars)}</svg>'
        rows.append(f"<span>{text(service)}</span>{picture}<b>{total:,}</b>")
    severities = Counter(severity for _, severity in counts.elements())
    legend = " ".join(tag(name, f"{severities[name]:,} {name}") for name in _WORST_FIRST)
    return f'<p>{legend}</p><div class="chart">{"".join(rows)}</div>'


def causes(result: Result) -> str:
    """An entry for each missing value, with the rules that wait on it."""
    entries = []
    for index, wait in enumerate(grouping.by_cause(result.findings)[0]):
        rows = [_waiting(findings, result) for findings in summaries.waiting_rules(wait)]
        state = "blocking" if wait.blocking else "warning"
        missing = text("\n".join(summaries.what_is_missing(wait)))
        entries.append(
            f'<details class="cause {state}"{" open" * (wait.blocking and index < _UNFOLDED)}><summary>'
            f'<span class="state">{state}</span> <b>{missing}</b> '
            f'<span class="message">{summaries.who_waits(wait)}</span></summary>'
            f"{source_line(wait.findings[0].snippet)}{table(['Rule', 'Severity', 'Where'], rows)}</details>"
        )
    return "\n".join(entries)


def _waiting(findings: Sequence[Finding], result: Result) -> list[str]:
    first, others = findings[0], len(grouping.grouped(findings, grouping.subject_of)) - 1
    parts = [code(first.resource)] if first.resource else []
    parts += [muted(place(first.location))] if first.location else []
    parts += [muted(f"in {first.stack}")] if len(result.stacks) > 1 else []
    where = "\n".join([summaries.and_more(" ".join(parts), others), *map(text, summaries.remarks(findings))])
    severity = tag(first.severity) + ("" if first.blocking else f" {muted(summaries.ONLY_WARNS)}")
    return [code(first.rule), severity, where]


def listing(result: Result) -> str:
    if not result.findings:
        return '<p class="muted">No findings.</p>'
    findings = worst_first(result.findings)
    facets = [_facets(finding, result) for finding in findings]
    choices = {name: {each[name] for each in facets} for name in facets[0]}
    filters = "".join(_select(name, options) for name, options in choices.items() if len(options) > 1)
    search = '<input type="search" name="search" placeholder="Search" aria-label="Search the findings">'
    items = "\n".join(
        _finding(finding, facets[index], index, result) for index, finding in enumerate(findings)
    )
    return (
        f'<form id="filters" data-page="{_PAGE}" hidden>{search}{filters}<output></output></form>\n'
        f'<div id="list">{items}</div>\n<button id="more" hidden>Show more</button>'
    )


def _service(finding: Finding, result: Result) -> str:
    return result.rules[finding.rule].service or "other"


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
    listed = "".join(f'<option value="{text(option)}">{text(option)}</option>' for option in ordered)
    return f'<select name="{name}" aria-label="{name}"><option value="">Any {name}</option>{listed}</select>'


def _finding(finding: Finding, facets: dict[str, str], index: int, result: Result) -> str:
    rule, state = result.rules[finding.rule], facets["state"]
    data = " ".join(f'data-{name}="{text(value)}"' for name, value in facets.items())
    steps = "".join(f"<li>{code(step_text(step))} {muted(place(step))}</li>" for step in finding.trace)
    facts = {
        "Where": finding.location and text(place(finding.location)) + source_line(finding.snippet),
        "Value from": steps and f"<ol>{steps}</ol>",
        "Related": ", ".join(map(code, finding.related)),
        "Hint": text(finding.hint or ""),
        "Excused": "" if finding.is_open else text(excuse(finding)),
        "Rule": prose(f"{rule.title.removesuffix('.')}. {rule.description}"),
        "Fix": prose(rule.fix),
        "References": text("; ".join(rule.references)),
        "Fingerprint": code(finding.fingerprint),
    }
    stack = f" {muted(f'in {finding.stack}')}" if len(result.stacks) > 1 else ""
    classes = f"finding {state}" + (" later" if index >= _PAGE else "")
    unfolded = " open" if finding.blocking and not finding.causes and index < _UNFOLDED else ""
    return (
        f'<details class="{classes}" {data}{unfolded}><summary>'
        f'<span class="state">{state}{", undecided" if finding.undecided else ""}</span> '
        f"{tag(finding.severity)} <b>{text(finding.rule)}</b> {code(finding.resource or '')}{stack} "
        f'<span class="message">{text(finding.message)}</span></summary> <dl>'
        + " ".join(f"<dt>{name}</dt> <dd>{value}</dd>" for name, value in facts.items() if value)
        + "</dl></details>"
    )
