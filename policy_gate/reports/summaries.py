"""What the reports say of a group of findings. Each sentence is whole, so that it can be translated."""

from collections.abc import Callable, Iterable, Sequence

from policy_gate.model.result import Finding, Result
from policy_gate.reports.grouping import Standing, Wait, grouped
from policy_gate.reports.language import Noun, clauses, later, listed, plural, sentences, tr
from policy_gate.reports.wording import counted, excuse, rule_of, translated_title

SEE_FULL = later("These do not block. --full shows each of them, with its place and its fix.")
ONLY_WARNS = later("only warns")

_MOST_LINES = 4  # of causes or of hints, in one entry
_MOST_RULES = 4  # on a stack's line


def finding_count(findings: Sequence[Finding]) -> str:
    return plural(len(findings), "{n} finding", "{n} findings")


def and_more(first: str, others: int) -> str:
    return plural(others, "{first} and {n} more", "{first} and {n} more", first=first) if others else first


def first_of(names: Iterable[str], most: int) -> str:
    every = list(names)
    return and_more(listed(every[:most]), len(every[most:]))


def what_is_missing(wait: Wait) -> list[str]:
    """With how to give it: a line for each cause."""
    lines = list(dict.fromkeys(cause.hint for cause in wait.causes))
    return _cut(
        lines, lambda rest: plural(rest, "{n} more value is missing.", "{n} more values are missing.")
    )


def who_waits(wait: Wait) -> str:
    rules = {finding.rule for finding in wait.findings}
    blocking = {finding.rule for finding in wait.findings if finding.blocking}
    waiting = plural(len(rules), "{n} rule waits on this.", "{n} rules wait on this.")
    if not blocking:
        return waiting
    if blocking == rules:
        return plural(len(rules), "{n} rule waits on this, and blocks.", "{n} rules wait on this, and block.")
    return sentences([waiting, plural(len(blocking), "{n} of them blocks.", "{n} of them block.")])


def who_warns(rules: int, where: str) -> str:
    return plural(rules, "{n} rule waits, at {where}:", "{n} rules wait, first at {where}:", where=where)


def waiting_rules(wait: Wait) -> list[list[Finding]]:
    return grouped(wait.findings, lambda finding: finding.rule)


def gist(findings: Sequence[Finding], result: Result) -> str:
    """Of one rule's findings: what they all say, or else what the rule asks for."""
    first = findings[0]
    said = {finding.message if finding.is_open else excuse(finding) for finding in findings}
    if len(said) > 1:
        return rule_of(first, result).title
    return message_of(first, result) if first.is_open else said.pop()


def message_of(finding: Finding, result: Result, show: Callable[[str], str] = str) -> str:
    """Its message, after the rule's title if that is translated."""
    title, message = translated_title(finding, result), show(finding.message)
    return tr("{title}. {text}", title=show(title), text=message) if title else message


def rule_count(findings: Sequence[Finding], show: Callable[[str], str] = str) -> str:
    return show(findings[0].rule) + (f" ({len(findings):,})" if len(findings) > 1 else "")


def why_not_passed(standing: Standing) -> str:
    blocking = standing.blocking
    rules = first_of(map(rule_count, grouped(blocking, lambda finding: finding.rule)), _MOST_RULES)
    found = plural(
        len(blocking), "{n} blocking finding: {rules}", "{n} blocking findings: {rules}", rules=rules
    )
    errors = plural(len(standing.errors), "{n} error", "{n} errors")
    return clauses([errors] * bool(standing.errors) + [found] * bool(blocking))


def standing_counts(standing: Standing) -> str:
    blocking = len(standing.blocking)
    excused = sum(not finding.is_open for finding in standing.findings)
    counts = [
        (len(standing.errors), Noun("error")),
        (blocking, Noun("blocking finding")),
        (len(standing.findings) - blocking - excused, Noun("warning")),
        (excused, Noun("excused finding")),
    ]
    return clauses(counted(number, noun) for number, noun in counts if number) or tr("no findings")


def more_stacks(standings: Sequence[Standing]) -> str:
    if failing := sum(each.stack.verdict != "pass" for each in standings):
        return plural(
            failing,
            "{total} more, of which {n} does not pass",
            "{total} more, of which {n} do not pass",
            total=f"{len(standings):,}",
        )
    return plural(len(standings), "{n} more stack, which passes", "{n} more stacks, which all pass")


def stacks_not_passed(failing: int, total: int) -> str:
    return plural(
        failing,
        "{n} of {total} stacks does not pass:",
        "{n} of {total} stacks do not pass:",
        total=f"{total:,}",
    )


def remarks(findings: Iterable[Finding]) -> list[str]:
    """What their hints say beyond the causes, such as the values under which the rule fails."""
    said = (finding.remark if finding.causes else finding.hint for finding in findings)
    lines = list(dict.fromkeys(filter(None, said)))
    return _cut(lines, lambda rest: plural(rest, "There is {n} more hint.", "There are {n} more hints."))


def rest_of_rules(rules: Sequence[Sequence[Finding]], are_all: bool) -> str:
    number = sum(map(len, rules))
    if are_all:
        return plural(number, "{n} finding:", "{n} findings:")
    return plural(number, "{n} more finding:", "{n} more findings:")


def more_alike(findings: Sequence[Finding]) -> str:
    return plural(len(findings), "--full shows {n} more like it.", "--full shows {n} more like it.")


def more_causes(number: int) -> str:
    return plural(
        number, "{n} more missing value holds up warnings:", "{n} more missing values hold up warnings:"
    )


def _cut(lines: list[str], count_rest: Callable[[int], str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines if rest <= 1 else [*lines[:_MOST_LINES], count_rest(rest)]
