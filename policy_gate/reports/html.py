"""One offline HTML file. It reads without its script, which only adds the filters."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from policy_gate.model.result import Problem, Result, StackReport
from policy_gate.reports import changes
from policy_gate.reports.coverage import Tally
from policy_gate.reports.language import (
    LANGUAGES,
    clauses,
    current,
    labelled,
    listed,
    look_up,
    plural,
    sentences,
    tr,
)
from policy_gate.reports.markdown import sentence
from policy_gate.reports.page.findings import causes, chart, listing
from policy_gate.reports.page.markup import code, muted, source_line, table, tag, text
from policy_gate.reports.page.stacks import by_stack
from policy_gate.reports.wording import (
    assumptions,
    counted,
    place,
    policy_facts,
    region_text,
    term,
    worst_first,
)

_LONG_TABLE = 12  # rows past which a table starts folded


def render(result: Result) -> str:
    assets = files(__package__) / "assets"
    style, script = ((assets / name).read_text("utf-8") for name in ("report.css", "report.js"))
    summary = result.summary
    figures = {
        tr("Blocking"): summary.blocking,
        tr("Warnings"): summary.failed + summary.unknown - summary.blocking,
        tr("Waived"): summary.waived,
        tr("In the baseline"): summary.baselined,
        tr("Errors"): summary.errors,
    }
    tally = Tally(result.stacks)
    shown = {name: f"{number:,}" for name, number in figures.items()}
    if tally.resources:
        shown[tr("Resources covered")] = tr(
            "{count:,} of {total:,}", count=tally.covered, total=tally.resources
        )
    sections = [
        ("errors", tr("Not checked"), _problems(result.errors, result)),
        ("changes", tr("Execution plan"), _changes(result)),
        ("coverage", tr("Not covered by any rule"), _gaps(tally)),
        ("stacks", tr("By stack"), by_stack(result)),
        ("causes", tr("Undecided, by what is missing"), causes(result)),
        ("chart", tr("Open findings by service"), chart(result)),
        ("scope", tr("What was checked"), _stacks(result) + _policies(result)),
        ("findings", tr("Findings"), listing(result)),
        ("waivers", tr("Waivers"), _waivers(result)),
        ("notes", tr("Notes"), _problems(result.warnings, result)),
        ("rules", tr("Rules"), _rules(result)),
    ]
    if result.controls:
        from policy_gate.reports.controls import html as controls

        style += controls.style()
        shown |= controls.figures(result)
        sections[1:1] = controls.sections(result)  # only what could not be checked comes before them
    sections = [section for section in sections if section[2]]
    headline = term(result.verdict).upper()
    return Template((assets / "report.html").read_text("utf-8")).substitute(
        security=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        verdict=result.verdict,
        language=LANGUAGES[current()],
        title=tr("{verdict}: policy-gate report", verdict=headline),
        byline=tr("Compliance report by policy-gate {version}", version=text(result.version)),
        theme=tr("Light / dark"),
        headline=headline,
        sentence=text(sentence(result)),
        criteria=_criteria(result),
        figures="".join(f"<div><dt>{name}</dt><dd>{figure}</dd></div>" for name, figure in shown.items()),
        contents=" ".join(f'<a href="#{name}">{title}</a>' for name, title, _ in sections),
        sections="\n".join(
            f'<section id="{name}"><h2>{title}</h2>\n{body}\n</section>' for name, title, body in sections
        ),
    )


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _criteria(result: Result) -> str:
    if result.criteria is None:
        return ""
    if result.criteria.fail_on == "never":
        return tr("This run was set so that no finding blocks, whatever its severity.")
    least = tr("Findings block from severity {severity} up.", severity=term(result.criteria.fail_on))
    if result.criteria.on_unknown == "fail":
        return sentences([least, tr("Undecided ones count as failures.")])
    return sentences([least, tr("Undecided ones are only warnings.")])


def _folded(rows: int, title: str, body: str) -> str:
    return f'<details class="fold"><summary>{title}</summary>{body}</details>' if rows > _LONG_TABLE else body


def _problems(problems: Sequence[Problem], result: Result) -> str:
    items = []
    for problem in problems:
        where = place(problem.location) if problem.location else problem.stack
        names_stack = len(result.stacks) > 1 and problem.stack not in (None, where)
        items.append(
            f"<li>{code(where) + ': ' if where else ''}{text(problem.message)}"
            + (f" {muted(tr('in {stack}', stack=problem.stack))}" if names_stack else "")
            + source_line(problem.snippet)
            + (f"<p>{muted(problem.hint)}</p>" if problem.hint else "")
            + "</li>"
        )
    return f"<ul>{''.join(items)}</ul>" if items else ""


def _changes(result: Result) -> str:
    if (planned := changes.planned(result)) is None:
        return ""
    rows = [
        [action, code(address), text(details)] for action, address, details in map(changes.cells, planned)
    ]
    return f"<p>{changes.totals(planned)}</p>{table(changes.headings(), rows)}"


def _stacks(result: Result) -> str:
    rows = [
        [
            text(
                "\n".join(
                    [stack.name, *(labelled(each.address, region_text(each)) for each in stack.fetched)]
                )
            ),
            f'<b class="{stack.verdict}">{term(stack.verdict)}</b>',
            text(stack.region) if stack.region else muted(tr("not stated")),
            f"{stack.resources:,}",
            _covered(stack),
            _digests(stack),
        ]
        for stack in result.stacks
    ]
    stacks = table(
        [tr("Stack"), tr("Verdict"), tr("Region"), tr("Resources"), tr("Covered"), "SHA-256"], rows
    )
    return _folded(len(rows), tr("{stacks}, with their digests", stacks=counted(len(rows), "stack")), stacks)


def _covered(stack: StackReport) -> str:
    if stack.coverage is None:
        return muted(tr("not known"))
    if Tally([stack]).bare_stacks:
        return f'<b class="error">{tr("none")}</b>'
    return f"{stack.coverage.covered:,}"


def _gaps(tally: Tally) -> str:
    """In brief, and then in full if the brief left types out."""
    if not tally.gaps:
        return ""
    brief = "".join(f"<li>{line}</li>" for line in tally.details(code))
    rows = [
        [text(provider), code(type), f"{count:,}"]
        for provider, types in tally.by_provider()
        for type, count in types
    ]
    title = plural(len(rows), "All {n} type", "All {n} types")
    types_table = table([tr("Provider"), tr("Type"), tr("Resources")], rows)
    full = f'<details class="fold"><summary>{title}</summary>{types_table}</details>'
    return f"<p>{tally.sentence()}</p><ul>{brief}</ul>{'' if tally.is_brief_whole() else full}"


def _digests(stack: StackReport) -> str:
    template = code(stack.sha256) if stack.sha256 else muted(tr("not read"))
    return template + (
        f"\n{muted(tr('variables:'))}\n{code(stack.variables_sha256)}" if stack.variables_sha256 else ""
    )


def _policies(result: Result) -> str:
    rows = [
        [text(policy.source), text(clauses(policy_facts(policy))), code(policy.sha256)]
        for policy in result.policies
    ]
    assumed = [[code(assumption)] for assumption in assumptions(result)]
    return table([tr("Policies"), tr("In use"), "SHA-256"], rows) + (
        table([tr("Assumed")], assumed) if assumed else ""
    )


def _waivers(result: Result) -> str:
    """Each waiver once, with the number of findings that it excuses."""
    uses = Counter((finding.rule, finding.waiver) for finding in result.findings)
    rows = [
        [
            code(rule),
            text(waiver.reason),
            f"<time>{waiver.until}</time>" if waiver.until else f"<b>{tr('no end date')}</b>",
            text(f"{waiver.file}:{waiver.line}" if waiver.inline else tr("the config")),
            f"{count:,}",
        ]
        for (rule, waiver), count in uses.items()
        if waiver is not None
    ]
    return table([tr("Rule"), tr("Reason"), tr("Until"), tr("Written in"), tr("Findings")], rows)


def _rules(result: Result) -> str:
    counts = Counter((finding.rule, finding.is_open) for finding in result.findings)
    rules = [result.rules[name] for name in dict.fromkeys(each.rule for each in worst_first(result.findings))]
    rows = [
        [
            code(rule.id),
            tag(rule.severity),
            text(look_up("rules", rule.title)),
            *(f"{counts[rule.id, is_open]:,}" for is_open in (True, False)),
        ]
        for rule in rules
    ]
    quiet = [name for name in result.criteria.rules if name not in result.rules] if result.criteria else []
    number = counted(len(quiet), "rule")
    if result.errors:
        title = tr("{rules} found nothing in what was checked", rules=number)
    else:
        title = tr("{rules} found nothing", rules=number)
    others = f'<details class="fold"><summary>{title}</summary><p>{listed(map(code, quiet))}</p></details>'
    return table([tr("Rule"), tr("Severity"), tr("Requirement"), tr("Open"), tr("Excused")], rows) + (
        others if quiet else ""
    )
