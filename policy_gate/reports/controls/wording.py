"""What the formats share. Each sentence is whole, so that it can be translated."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from policy_gate.model.result import Control, ControlStatus, Finding, FrameworkReport, Gap, Judged, Result
from policy_gate.reports.coverage import Tally
from policy_gate.reports.language import later, listed, look_up, sentences, tr

Show = Callable[[str], str]  # marks up a name
Worded = TypeVar("Worded", FrameworkReport, Control)

STATUSES: dict[ControlStatus, str] = {
    "fail": later("Fail"),
    "unknown": later("Unknown"),
    "pass": later("Pass"),
    "not_applicable": later("Not applicable"),
    "not_checked": later("Not checked"),
}
MEANINGS: dict[ControlStatus, str] = {
    "fail": later("A rule failed. A failure that is waived or in the baseline still counts."),
    "unknown": later("Nothing failed, but a rule was undecided, or something was not checked."),
    "pass": later("Every rule passed on all that it applies to. That is evidence for a part of the control."),
    "not_applicable": later(
        "The templates hold no resource that its rules apply to. It may still apply to you."
    ),
    "not_checked": later("No rule that ran speaks to it. It needs other evidence."),
}
LIMITS = later(
    "A template shows what is declared. It cannot show what is running, what was changed by hand or made "
    "elsewhere, what happens inside servers and applications, or how people work."
)
STATUS_LIMITS = later(
    "A pass is evidence for a part of a control. "
    '"Not applicable" means only that no such resource is declared.'
)
NOT_THE_VERDICT = later(
    "The verdict says only whether a finding blocks. A control can fail while nothing blocks."
)
CANNOT_SHOW = later("A template cannot show this: {unseen}")
PARAMETERS = later("Parameters in force: {values}.")
_BUILTIN = later("The mapping of rules to controls is model-labelled. This report is no certification.")
_OWN = later(
    "The mapping of rules to controls comes from a file of your own. This report is no certification."
)
_UNCOVERED = later(
    "Resources that no rule covers, and that count towards no control: {count:,} of {total:,}."
)
_ASSUMED = later("The results rest on values that were stated, and not read from the templates: {names}.")
_GAPS = {
    "off": later("These rules were turned off: {names}."),
    "needs_parameter": later("These rules are off until their parameters are set: {names}."),
    "not_loaded": later("These rules are not among the policies that were loaded: {names}."),
    "unfinished": later("These rules broke, or an exception switched them off: {names}."),
    "errors": later("No control can pass, because these stacks have errors: {names}."),
    "unread": later("No control can pass, because a part of these stacks was not read: {names}."),
    "other_stacks": later("No control can pass, because this run checked only some of the stacks."),
}
_ERRORS = later("No control can pass, because the check has errors.")
_IDLE = later("These rules give no evidence here: {names}.")
_WHOLE_STACK = later("the stack {stack} as a whole")
_IN_STACK = later("{resource} in {stack}")
_AND_MORE = later("{names} and {count:,} more")
_OUTCOMES = {
    ("fail", False): later("Failed"),
    ("baselined", False): later("Failed, in the baseline"),
    ("waived", False): later("Failed, waived"),
    ("unknown", True): later("Undecided"),
    ("baselined", True): later("Undecided, in the baseline"),
    ("waived", True): later("Undecided, waived"),
    ("pass", False): later("Passed"),
}
COLUMNS = (later("Status"), later("Passed"), later("Failed"), later("Undecided"), later("Waived"))
_MOST_NAMED = 8


class Outcome(NamedTuple):
    """The resources on which one rule had one result."""

    label: str
    tone: ControlStatus
    pairs: list[Judged]


class Standard:
    """One framework's part of a result."""

    def __init__(self, result: Result, framework: FrameworkReport) -> None:
        self._result, self.framework = result, framework
        self.controls = [each for each in result.controls if each.framework == framework.id]
        if framework.builtin:
            self.framework = _translated(framework, "title", "scope")
            self.controls = [_translated(each, "title", "unseen") for each in self.controls]
        self.counts = Counter(control.status for control in self.controls)
        self._findings = {(each.fingerprint, each.status): each for each in reversed(result.findings)}

    def tally(self) -> str:
        return sentences(_told(tr(word), f"{self.counts[status]:,}") for status, word in STATUSES.items())

    def disclaimer(self) -> str:
        return tr(_BUILTIN if self.framework.builtin else _OWN)

    def cautions(self, show: Show) -> list[str]:
        """What limits all the controls alike."""
        gaps = {gap.cause: gap for control in self.controls for gap in control.gaps if not gap.rules}
        lines = [_gap(gap, show, _MOST_NAMED) for gap in gaps.values()]
        if (tally := Tally(self._result.stacks)).gaps:
            lines.append(tr(_UNCOVERED, count=tally.gaps.total(), total=tally.resources))
        if assumed := sorted({address for stack in self._result.stacks for address in stack.assumptions}):
            lines.append(tr(_ASSUMED, names=names(assumed, show, _MOST_NAMED)))
        return lines

    def parameters(self) -> list[str]:
        values = self.framework.parameters.items()
        return [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values]

    def finding(self, pair: Judged) -> Finding | None:
        return None if pair.status == "pass" else self._findings.get((pair.fingerprint or "", pair.status))

    def subject(self, pair: Judged, show: Show) -> str:
        if pair.resource is None:
            return tr(_WHOLE_STACK, stack=show(pair.stack))
        if len(self._result.stacks) == 1:
            return show(pair.resource)
        return tr(_IN_STACK, resource=show(pair.resource), stack=show(pair.stack))

    def results(self, control: Control, show: Show, most: int | None) -> Iterator[tuple[str, str]]:
        """Rules, and what they found."""
        for rules, found in outcomes(control):
            told = (_told(each.label, self._subjects(each.pairs, show, most)) for each in found)
            yield listed(map(show, rules)), sentences(told)

    def _subjects(self, pairs: Sequence[Judged], show: Show, most: int | None) -> str:
        return _listed([self.subject(pair, show) for pair in pairs[:most]], len(pairs))


def _translated(model: Worded, *fields: str) -> Worded:
    return model.model_copy(update={name: look_up("frameworks", getattr(model, name)) for name in fields})


def _told(label: str, text: str) -> str:
    return tr("{label}: {text}.", label=label, text=text)


def standards(result: Result) -> list[Standard]:
    return [Standard(result, framework) for framework in result.frameworks]


def outcomes(control: Control) -> list[tuple[list[str], list[Outcome]]]:
    """By rule, the worst first. Rules that did nothing but pass the same resources come together."""
    pairs: dict[tuple[str, bool], dict[str, list[Judged]]] = defaultdict(lambda: defaultdict(list))
    for pair in control.resources:
        pairs[pair.status, pair.undecided][pair.rule].append(pair)
    by_rule: dict[str, list[Outcome]] = defaultdict(list)
    for (status, undecided), label in _OUTCOMES.items():
        tone: ControlStatus = "unknown" if undecided else "pass" if status == "pass" else "fail"
        for rule, own in pairs[status, undecided].items():
            by_rule[rule].append(Outcome(tr(label), tone, own))
    alike: dict[object, list[str]] = defaultdict(list)
    for rule, (worst, *_) in by_rule.items():
        passed = tuple((pair.stack, pair.resource) for pair in worst.pairs)
        alike[passed if worst.tone == "pass" else rule].append(rule)
    return [(rules, by_rule[rules[0]]) for rules in alike.values()]


def figures(control: Control) -> str:
    """Pairs of a rule and a resource. Empty if there is none."""
    counts = {
        later("Passed: {count:,}."): control.passed,
        later("Failed: {count:,}."): control.failed,
        later("Undecided: {count:,}."): control.undecided,
        later("Waived among them: {count:,}."): control.waived,
        later("In the baseline among them: {count:,}."): control.baselined,
    }
    return sentences(tr(sentence, count=count) for sentence, count in counts.items() if count)


def remarks(control: Control, show: Show, most: int | None = None) -> Iterator[str]:
    """On the control's rules that have no resource to show."""
    yield from (_gap(gap, show, most) for gap in control.gaps if gap.rules)
    spoken = {
        *(pair.rule for pair in control.resources),
        *(rule for gap in control.gaps for rule in gap.rules),
    }
    if idle := [rule for rule in control.rules if rule not in spoken]:
        yield tr(_IDLE, names=names(idle, show, most))


def _gap(gap: Gap, show: Show, most: int | None) -> str:
    if gap.cause == "errors" and not gap.stacks:
        return tr(_ERRORS)
    return tr(_GAPS[gap.cause], names=names(gap.rules or gap.stacks, show, most))


def names(all: Sequence[str], show: Show, most: int | None) -> str:
    return _listed(map(show, all[:most]), len(all))


def _listed(shown: Iterable[str], total: int) -> str:
    kept = list(shown)
    more = total - len(kept)
    return tr(_AND_MORE, names=listed(kept), count=more) if more else listed(kept)
