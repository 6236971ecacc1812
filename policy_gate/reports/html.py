"""One offline HTML file. It reads without its script, which only adds the filters."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from policy_gate.model.policy import SEVERITIES
from policy_gate.model.result import Finding, Problem, Result, Snippet
from policy_gate.reports.markdown import sentence
from policy_gate.reports.wording import (
    excuse,
    place,
    policy_facts,
    region_text,
    step_text,
    visible,
    worst_first,
)

_WORST_FIRST = SEVERITIES[::-1]
_STATES = ("blocking", "warning", "waived", "baselined")


def render(result: Result) -> str:
    assets = files(__package__) / "assets"
    style, script = ((assets / name).read_text("utf-8") for name in ("report.css", "report.js"))
    summary = result.summary
    figures = {
        "Blocking": summary.blocking,
        "Warnings": summary.failed + summary.unknown - summary.blocking,
        "Undecided": summary.unknown,
        "Waived": summary.waived,
        "In the baseline": summary.baselined,
        "Errors": summary.errors,
    }
    return Template((assets / "report.html").read_text("utf-8")).substitute(
        security=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        verdict=result.verdict,
        headline=result.verdict.upper(),
        sentence=_text(sentence(result)),
        version=_text(result.version),
        figures="".join(f"<div><dt>{name}</dt><dd>{number:,}</dd></div>" for name, number in figures.items()),
        errors=_problems("Not checked", "errors", result.errors),
        chart=_chart(result),
        findings=_findings(result),
        notes=_problems("Notes", "notes", result.warnings),
        stacks=_stacks(result),
        policies=_policies(result),
    )


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _text(text: str) -> str:
    return "\n".join(escape(visible(line)) for line in text.split("\n"))


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", _text(text))


def _service(finding: Finding, result: Result) -> str:
    return result.rules[finding.rule].service or "other"


def _state(finding: Finding) -> str:
    return "blocking" if finding.blocking else "warning" if finding.is_open else finding.status


def _problems(title: str, style: str, problems: Sequence[Problem]) -> str:
    items = []
    for problem in problems:
        where = place(problem.location) if problem.location else problem.stack
        items.append(
            "<li>"
            + (f"<code>{_text(where)}</code> " if where else "")
            + _text(problem.message)
            + _snippet(problem.snippet)
            + (f'<p class="muted">{_text(problem.hint)}</p>' if problem.hint else "")
            + "</li>"
        )
    return f'<section class="{style}"><h2>{title}</h2><ul>{"".join(items)}</ul></section>' if items else ""


def _chart(result: Result) -> str:
    """A stacked bar for each service. SVG's own attributes size the bars, as inline styles are forbidden."""
    counts = Counter((_service(each, result), each.severity) for each in result.findings if each.is_open)
    totals = Counter(service for service, _ in counts.elements())
    if not totals:
        return ""
    longest, rows = max(totals.values()), []
    for service, total in sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])):
        bars, start = [], 0
        for severity in _WORST_FIRST:
            if count := counts[service, severity]:
                size = f'x="{start / longest:.2%}" width="{count / longest:.2%}" height="100%"'
                bars.append(f'<rect class="{severity}" {size}><title>{count} {severity}</title></rect>')
                start += count
        rows.append(f'<span>{_text(service)}</span><svg role="img">{"".join(bars)}</svg><b>{total:,}</b>')
    severities = Counter(severity for _, severity in counts.elements())
    legend = " ".join(f'<span class="tag {name}">{severities[name]:,} {name}</span>' for name in _WORST_FIRST)
    chart = f'<p>{legend}</p><div class="chart">{"".join(rows)}</div>'
    return f"<section><h2>Open findings by service and severity</h2>{chart}</section>"


def _findings(result: Result) -> str:
    if not result.findings:
        return '<p class="muted">No findings.</p>'
    choices = {
        "state": _STATES,
        "severity": _WORST_FIRST,
        "service": sorted({_service(finding, result) for finding in result.findings}),
        "stack": sorted({finding.stack for finding in result.findings}),
    }
    filters = "".join(_select(name, options) for name, options in choices.items() if len(options) > 1)
    search = '<input type="search" name="search" placeholder="Search" aria-label="Search the findings">'
    items = "\n".join(_finding(finding, result) for finding in worst_first(result.findings))
    return f'<form id="filters" hidden>{search}{filters}<output></output></form>\n{items}'


def _select(name: str, options: Iterable[str]) -> str:
    listed = "".join(f'<option value="{_text(option)}">{_text(option)}</option>' for option in options)
    return f'<select name="{name}" aria-label="{name}"><option value="">Any {name}</option>{listed}</select>'


def _finding(finding: Finding, result: Result) -> str:
    rule, state = result.rules[finding.rule], _state(finding)
    facets = {"state": state, "severity": finding.severity, "service": _service(finding, result)}
    data = " ".join(
        f'data-{name}="{_text(value)}"' for name, value in {**facets, "stack": finding.stack}.items()
    )
    steps = "".join(
        f'<li><code>{_text(step_text(step))}</code> <span class="muted">{_text(place(step))}</span></li>'
        for step in finding.trace
    )
    facts = {
        "Where": finding.location and _text(place(finding.location)) + _snippet(finding.snippet),
        "Value from": steps and f"<ol>{steps}</ol>",
        "Hint": _text(finding.hint or ""),
        "Excused": "" if finding.is_open else _text(excuse(finding)),
        "Rule": _prose(" ".join(filter(None, [f"{rule.title}.", rule.description]))),
        "Fix": _prose(rule.fix),
        "References": _text("; ".join(rule.references)),
        "Stack": _text(finding.stack),
        "Fingerprint": f"<code>{_text(finding.fingerprint)}</code>",
    }
    return (
        f'<details class="finding {state}" {data}{" open" if finding.blocking else ""}><summary>'
        f'<span class="tag {finding.severity}">{finding.severity}</span> <b>{_text(finding.rule)}</b> '
        f"<code>{_text(finding.resource or '')}</code>"
        f'<span class="state">{state}{", undecided" if finding.undecided else ""}</span>'
        f'<span class="message">{_text(finding.message)}</span></summary><dl>'
        + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if value)
        + "</dl></details>"
    )


def _snippet(snippet: Snippet | None) -> str:
    if snippet is None:
        return ""
    text, (start, end) = snippet.text.replace("\t", " "), snippet.underline
    return (
        f"<pre>{_text(text[:start].lstrip())}<mark>{_text(text[start:end])}</mark>{_text(text[end:])}</pre>"
    )


def _stacks(result: Result) -> str:
    rows = [
        [
            _text(
                "\n".join([stack.name, *(f"{each.address}: {region_text(each)}" for each in stack.fetched)])
            ),
            f'<b class="{stack.verdict}">{stack.verdict}</b>',
            _text(stack.region or "not stated"),
            f"{stack.resources:,}",
            f"<code>{stack.sha256 or ''}</code>",
        ]
        for stack in result.stacks
    ]
    return _table(["Stack", "Verdict", "Region", "Resources", "SHA-256"], rows)


def _policies(result: Result) -> str:
    rows = [
        [_text(policy.source), _text(", ".join(policy_facts(policy))), f"<code>{policy.sha256}</code>"]
        for policy in result.policies
    ]
    return _table(["Policies", "In use", "SHA-256"], rows)


def _table(head: list[str], rows: list[list[str]]) -> str:
    heading = "".join(f"<th>{cell}</th>" for cell in head)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>" if rows else ""
