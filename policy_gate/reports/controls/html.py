"""The controls, as sections of the HTML report. Nothing in them is folded, so that all of it prints."""

from collections.abc import Iterator
from importlib.resources import files

from policy_gate.model.result import Control, ControlStatus, Judged, Result
from policy_gate.reports.controls import wording
from policy_gate.reports.language import later, look_up, tr
from policy_gate.reports.page.markup import code, muted, table, text
from policy_gate.reports.wording import excuse, place

_SHARE = later("{count:,} of {total:,}")
_FAILING = later("Controls of {framework} that fail")
_EVIDENCE = later("Evidence for {framework}")
_MAPPING = later("{framework}, version {version}, SHA-256 {digest}")
_COUNTS = later(
    "The numbers count pairs of a rule and a resource. Those that are waived or in the baseline are also "
    "counted as failed or undecided."
)


def style() -> str:
    return (files(__package__) / "controls.css").read_text("utf-8")


def figures(result: Result) -> dict[str, str]:
    """For the page's header, so that a verdict of PASS is not read without them."""
    return {
        tr(_FAILING, framework=text(each.framework.id)): tr(
            _SHARE, count=each.counts["fail"], total=len(each.controls)
        )
        for each in wording.standards(result)
    }


def sections(result: Result) -> Iterator[tuple[str, str, str]]:
    """The anchor, title and body of each. The summaries come first, and the evidence after them all."""
    standards = list(enumerate(wording.standards(result), 1))
    for number, standard in standards:
        body = _about(standard, result) + _summary(standard, number)
        yield f"framework-{number}", text(standard.framework.title), body
    legend = [[_status(status), tr(meaning)] for status, meaning in wording.MEANINGS.items()]
    meanings = table([tr("Status"), tr("Meaning")], legend)
    yield "statuses", tr("How to read a status"), f"{meanings}<p>{tr(_COUNTS)}</p>"
    for number, standard in standards:
        articles = (
            _evidence(standard, control, f"control-{number}-{index}")
            for index, control in enumerate(standard.controls, 1)
        )
        yield (
            f"evidence-{number}",
            tr(_EVIDENCE, framework=text(standard.framework.id)),
            "\n".join(articles),
        )


def _status(status: ControlStatus, label: str = "") -> str:
    return f'<b class="status {status}">{label or tr(wording.STATUSES[status])}</b>'


def _about(standard: wording.Standard, result: Result) -> str:
    framework = standard.framework
    counts = "".join(
        f'<div class="{status}"><dt>{tr(word)}</dt><dd>{standard.counts[status]:,}</dd></div>'
        for status, word in wording.STATUSES.items()
    )
    stacks = wording.names([stack.name for stack in result.stacks], code, 8)
    facts = {
        tr("Checked on"): f"<time>{framework.checked_on}</time> (UTC)",
        tr("Stacks"): f'{stacks} <a href="#scope">{tr("Digests")}</a>' if stacks else "",
        tr("Controls listed"): text(framework.scope or ""),
        tr("Parameters"): "<br>".join(map(code, standard.parameters())),
        tr("Mapping"): tr(
            _MAPPING,
            framework=code(framework.id),
            version=text(framework.version),
            digest=code(framework.sha256),
        ),
    }
    rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if value)
    cautions = [
        f"<b>{standard.disclaimer()}</b>",
        *map(tr, (wording.LIMITS, wording.STATUS_LIMITS, wording.NOT_THE_VERDICT)),
        *standard.cautions(code),
    ]
    return (
        f'<div class="framework"><dl class="figures">{counts}</dl>'
        f'<ul class="cautions">{"".join(f"<li>{each}</li>" for each in cautions)}</ul>'
        f'<dl class="facts">{rows}</dl></div>'
    )


def _summary(standard: wording.Standard, number: int) -> str:
    rows = [
        [
            f'<a href="#control-{number}-{index}">{text(control.control)}</a>',
            text(control.title),
            _status(control.status),
            *(
                f"{count:,}" if count else muted("0")
                for count in (control.passed, control.failed, control.undecided, control.waived)
            ),
        ]
        for index, control in enumerate(standard.controls, 1)
    ]
    head = [tr("Control"), tr("Subject"), *map(tr, wording.COLUMNS)]
    return f'<div class="controls">{table(head, rows)}</div>'


def _evidence(standard: wording.Standard, control: Control, anchor: str) -> str:
    titles = {rule: look_up("rules", title) for rule, title in standard.framework.rule_titles.items()}
    rows = [
        [
            "" if index else "".join(f"<p>{text(titles[rule])}<br>{code(rule)}</p>" for rule in rules),
            _status(outcome.tone, outcome.label),
            "".join(_resource(standard, pair) for pair in outcome.pairs),
        ]
        for rules, outcomes in wording.outcomes(control)
        for index, outcome in enumerate(outcomes)
    ]
    above = [wording.figures(control) or tr(wording.MEANINGS[control.status])]
    above += [tr(wording.CANNOT_SHOW, unseen=text(control.unseen))] if control.unseen else []
    return (
        f'<article class="control {control.status}" id="{anchor}">'
        f"<h3>{_status(control.status)} {text(control.control)} {text(control.title)}</h3>"
        + "".join(f'<p class="lead">{each}</p>' for each in above)
        + table([tr("Rules"), tr("Result"), tr("Resources")], rows)
        + "".join(f'<p class="muted">{each}</p>' for each in wording.remarks(control, code))
        + "</article>"
    )


def _resource(standard: wording.Standard, pair: Judged) -> str:
    lines = [standard.subject(pair, code)]
    if finding := standard.finding(pair):
        where = f" ({place(finding.location)})" if finding.location else ""
        lines += [muted(finding.message + where), *([] if finding.is_open else [text(excuse(finding))])]
    return f"<p>{'<br>'.join(lines)}</p>"
