"""What blocks, and the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from policy_gate.config.settings import Settings
from policy_gate.model.policy import SEVERITIES, Rule, Severity
from policy_gate.model.result import (
    Control,
    Criteria,
    Finding,
    Gap,
    PolicyReport,
    Problem,
    Result,
    StackReport,
    Status,
    Summary,
    Verdict,
)
from policy_gate.version import __version__

AnyResult = TypeVar("AnyResult", bound=Result)


def blocks(rule: Rule, severity: Severity, status: Status, settings: Settings) -> bool:
    if rule.advisory or settings.fail_on == "never" or status in ("waived", "baselined"):
        return False
    if status == "unknown" and settings.on_unknown == "warn":
        return False
    return SEVERITIES.index(severity) >= SEVERITIES.index(settings.fail_on)


def verdict_of(findings: Sequence[Finding], errors: Sequence[Problem]) -> Verdict:
    if errors:
        return "error"
    return "fail" if any(finding.blocking for finding in findings) else "pass"


def conclude(
    *,
    findings: Sequence[Finding] = (),
    errors: Sequence[Problem] = (),
    warnings: Sequence[Problem] = (),
    stacks: Sequence[StackReport] = (),
    policies: Sequence[PolicyReport] = (),
    rules: Mapping[str, Rule] | None = None,
    settings: Settings | None = None,
) -> Result:
    """`rules` are all the rules that ran."""
    rules = rules or {}
    statuses = Counter(finding.status for finding in findings)
    return Result(
        verdict=verdict_of(findings, errors),
        findings=list(findings),
        errors=list(errors),
        warnings=list(warnings),
        stacks=list(stacks),
        policies=list(policies),
        rules={rule_id: rules[rule_id] for rule_id in sorted({finding.rule for finding in findings})},
        criteria=None
        if settings is None
        else Criteria(
            fail_on=settings.fail_on,
            on_unknown=settings.on_unknown,
            on_uncovered=settings.on_uncovered,
            rules=sorted(rules),
        ),
        summary=Summary(
            stacks=len(stacks),
            resources=sum(stack.resources for stack in stacks),
            covered=sum(stack.coverage.covered for stack in stacks if stack.coverage),
            rules=len(rules),
            blocking=sum(finding.blocking for finding in findings),
            failed=statuses["fail"],
            unknown=statuses["unknown"],
            waived=statuses["waived"],
            baselined=statuses["baselined"],
            errors=len(errors),
        ),
        version=__version__,
    )


def with_errors(result: AnyResult, errors: Sequence[Problem]) -> AnyResult:
    """The result, after more has gone wrong."""
    everything = [*result.errors, *errors]
    return result.model_copy(
        update={
            "verdict": verdict_of(result.findings, everything),
            "errors": everything,
            "summary": result.summary.model_copy(update={"errors": len(everything)}),
            "controls": [_in_doubt(each, everything) if errors else each for each in result.controls],
        }
    )


def gap_of(errors: Sequence[Problem]) -> Gap:
    return Gap(cause="errors", stacks=sorted({error.stack for error in errors if error.stack}))


def _in_doubt(control: Control, errors: Sequence[Problem]) -> Control:
    """No control passes in a check that has errors."""
    if control.status == "not_checked":
        return control
    gaps = [*(gap for gap in control.gaps if gap.cause != "errors"), gap_of(errors)]
    return control.model_copy(update={"status": "fail" if control.failed else "unknown", "gaps": gaps})
