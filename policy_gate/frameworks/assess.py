"""Each control's status, from a check's findings and from what its rules applied to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from policy_gate.config.parameters import Parameters
from policy_gate.config.settings import Settings
from policy_gate.frameworks.binding import parameters_of
from policy_gate.frameworks.definition import ControlDefinition, Framework
from policy_gate.model.coverage import Evidence, ResourceKind
from policy_gate.model.result import (
    Control,
    ControlStatus,
    Finding,
    FrameworkReport,
    Gap,
    GapCause,
    Judged,
    Result,
    StackReport,
)
from policy_gate.model.stack import Stack
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.sisters.profiles import sister_of
from policy_gate.verdict.decide import AnyResult, gap_of
from policy_gate.verdict.selection import missing_parameters

_UNREAD = ("module", "input")  # the kinds of a stack's notes on code that was left out


class Assessor:
    def __init__(
        self, frameworks: Sequence[Framework], program: Program, running: Collection[str], settings: Settings
    ) -> None:
        """`settings` hold the frameworks' thresholds already."""
        self._frameworks, self._program = frameworks, program
        self.parameters = settings.parameters.as_input()
        mapped = {rule_id for framework in frameworks for rule_id in framework.rule_ids}
        self._loaded = mapped.intersection(program.rules)
        self._running = mapped.intersection(running)
        self._off: dict[str, GapCause] = {}
        for rule_id in mapped - self._running:
            if (rule := program.rules.get(rule_id)) is None:
                self._off[rule_id] = "not_loaded"
            else:
                self._off[rule_id] = "needs_parameter" if missing_parameters(rule, settings) else "off"

    def digests(self) -> list[str]:
        return [framework.sha256 for framework in self._frameworks]

    def evidence(
        self, stack: Stack, applied: Mapping[str, frozenset[ResourceKind]], show: Callable[[str], str]
    ) -> Evidence:
        """`show` masks an address as a finding's is masked."""
        members: dict[ResourceKind, list[str]] = defaultdict(list)
        for entity in stack.entities.values():
            if entity.section == "resources":
                members[ResourceKind.of(entity)].append(show(entity.address))
        addresses = {
            rule_id: [address for kind in sorted(kinds) for address in members[kind]]
            for rule_id, kinds in applied.items()
            if rule_id in self._running
        }
        has_unread = any(note.kind in _UNREAD for note in stack.warnings)
        # The engine passes over a rule that has nothing to say without a type that the stack lacks.
        for_types = self._program.reads.for_types
        called_for = {*for_types(self._loaded, stack.types())}
        if bases := set(_base_types(stack)):
            called_for.update(for_types(self._loaded - self._running, bases))
        return Evidence(addresses, frozenset(called_for.difference(addresses)), has_unread)

    def assess(self, result: AnyResult, *, is_share: bool) -> AnyResult:
        """The result with its controls. `is_share`: the run was asked about more stacks than it checked."""
        doubts = list(_doubts(result, is_share))
        judged = self._judged(result)
        missed = self._missed(result)
        controls = [
            self._control(framework, control, judged, missed, doubts)
            for framework in self._frameworks
            for control in framework.definition.controls
        ]
        frameworks = [self._report(framework) for framework in self._frameworks]
        return result.model_copy(update={"frameworks": frameworks, "controls": controls})

    def _judged(self, result: Result) -> dict[str, list[Judged]]:
        """By rule, each resource that it judged."""
        findings: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        for finding in result.findings:
            findings[finding.stack, finding.rule].append(finding)
        broken = {error.stack for error in result.errors}
        judged: dict[str, list[Judged]] = defaultdict(list)
        for stack in result.stacks:
            # An error may have kept from the rules the very value that they would object to.
            applied = stack.evidence.applied if stack.evidence and stack.name not in broken else {}
            for rule_id in self._running:
                found, addresses = findings.get((stack.name, rule_id), []), applied.get(rule_id, ())
                judged[rule_id] += _pairs(rule_id, stack.name, found, addresses)
        return judged

    def _missed(self, result: Result) -> dict[str, GapCause]:
        """The rules that gave no answer on something that they may apply to."""
        missed: dict[str, GapCause] = {
            rule: cause for rule, cause in self._off.items() if cause == "not_loaded"
        }
        for evidence in filter(None, (stack.evidence for stack in result.stacks)):
            missed |= {rule_id: self._off.get(rule_id, "unfinished") for rule_id in evidence.missed}
        return missed

    def _control(
        self,
        framework: Framework,
        control: ControlDefinition,
        judged: Mapping[str, list[Judged]],
        missed: Mapping[str, GapCause],
        doubts: Sequence[Gap],
    ) -> Control:
        is_checked = not self._running.isdisjoint(control.rules)
        by_cause: dict[GapCause, list[str]] = defaultdict(list)
        for rule_id in control.rules:
            if cause := (missed if is_checked else self._off).get(rule_id):
                by_cause[cause].append(rule_id)
        gaps = [Gap(cause=cause, rules=rules) for cause, rules in by_cause.items()]
        gaps += doubts if is_checked else ()
        pairs = [
            pair
            for rule_id in control.rules
            for pair in judged.get(rule_id, ())
            if pair.status != "pass" or rule_id not in control.fail_only
        ]
        statuses = Counter(pair.status for pair in pairs)
        undecided = sum(pair.undecided for pair in pairs)
        failed = len(pairs) - statuses["pass"] - undecided
        status: ControlStatus
        if not is_checked:
            status = "not_checked"
        elif failed:
            status = "fail"
        elif undecided or gaps:
            status = "unknown"
        else:
            status = "pass" if pairs else "not_applicable"
        return Control(
            framework=framework.definition.id,
            control=control.id,
            title=control.title,
            status=status,
            rules=list(control.rules),
            passed=statuses["pass"],
            failed=failed,
            undecided=undecided,
            waived=statuses["waived"],
            baselined=statuses["baselined"],
            unseen=control.unseen,
            gaps=gaps,
            resources=pairs,
        )

    def _report(self, framework: Framework) -> FrameworkReport:
        definition, rules = framework.definition, self._program.rules
        # A parameter of the user's own may hold anything, so it is shown only as a threshold.
        shown = parameters_of(self._running.intersection(framework.rule_ids), self._program)
        shown &= {*Parameters.model_fields, *definition.thresholds} & self.parameters.keys()
        return FrameworkReport(
            id=definition.id,
            title=definition.title,
            version=definition.version,
            sha256=framework.sha256,
            builtin=framework.is_builtin,
            scope=definition.scope,
            checked_on=datetime.now(UTC).date(),
            parameters={name: self.parameters[name] for name in sorted(shown)},
            rule_titles={rule_id: rules[rule_id].title for rule_id in framework.rule_ids if rule_id in rules},
        )


def _base_types(stack: Stack) -> Iterator[str]:
    """The types that the built-in rules see in place of sister providers' own."""
    for entity in stack.entities.values():
        if sister := sister_of(entity):
            yield sister.mapping(entity.section, entity.type).base


def _doubts(result: Result, is_share: bool) -> Iterator[Gap]:
    """What keeps every control from passing."""

    def has_unread(stack: StackReport) -> bool:
        return stack.evidence is not None and stack.evidence.has_unread

    if result.errors:
        yield gap_of(result.errors)
    if unread := [stack.name for stack in result.stacks if has_unread(stack)]:
        yield Gap(cause="unread", stacks=unread)
    if is_share:
        yield Gap(cause="other_stacks")


def _pairs(rule: str, stack: str, findings: Sequence[Finding], applied: Sequence[str]) -> Iterator[Judged]:
    """One for each resource with findings, by the gravest of them, and one for each that is in the clear."""
    gravest: dict[str | None, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.undecided, not each.is_open, bool(each.waiver))):
        gravest.setdefault(finding.resource, finding)
    for resource, finding in gravest.items():
        yield Judged(
            rule=rule,
            stack=stack,
            resource=resource,
            status=finding.status,
            undecided=finding.undecided,
            fingerprint=finding.fingerprint,
        )
    if None not in gravest:  # a finding on the whole stack does not say which resources it spares
        involved = {*gravest, *(address for finding in findings for address in finding.related)}
        for address in applied:
            if address not in involved:
                yield Judged(rule=rule, stack=stack, resource=address, status="pass")
