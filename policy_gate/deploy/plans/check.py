"""Check a stack together with the changes that an execution plan would make to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy_gate.deploy.plans.placing import place_changes
from policy_gate.errors import did_you_mean
from policy_gate.gate.checking.excerpts import Excerpts
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.changes import DATA_LOSS, Change
from policy_gate.model.result import ChangeReport, Problem, Result
from policy_gate.model.stack import Stack
from policy_gate.terraform.explain.masker import TemplateMasker


def may_plan(result: Result, policies: Policies) -> bool:
    """Until there is a plan every resource counts as new, so a cap on the changes cannot be judged yet."""

    def reads_changes(rule: str) -> bool:
        shapes = policies.program.reads[rule].shapes if rule in policies.program.rules else ()
        return any(pattern[:1] == ("resource_drift",) or "actions" in pattern[3:4] for pattern, _ in shapes)

    blocking = (finding for finding in result.findings if finding.blocking)
    return not result.errors and all(each.resource is None and reads_changes(each.rule) for each in blocking)


def check_changes(
    pipeline: Pipeline, target: EvaluatedTarget, policies: Policies, changes: Sequence[Change] | None
) -> Result:
    """Every rule runs again. Without `changes` the stack does not exist, and all of it is new."""
    settings, stack, evaluate = pipeline.settings, target.stack, target.evaluate
    placed = list(_all_new(stack)) if changes is None else place_changes(changes, stack)
    target = replace(
        target, stack=_with(stack, placed), evaluate=lambda variables: _with(evaluate(variables), placed)
    )
    result = pipeline.run([target], policies.with_changes(settings), partial=bool(settings.stacks))
    excerpts, mask = Excerpts(stack.masker, target.snapshot, target.name), stack.masker.mask
    reports = [
        ChangeReport(
            address=excerpts.address(change.address),
            action=change.action,
            attributes=[] if change.action in ("create", "delete") else sorted(map(mask, change.attributes)),
            id=mask(change.id) or None,
            reason=mask(change.reason) or None,
            drift=change.is_drift,
            imported=change.is_import,
        )
        for change in placed
    ]
    return result.model_copy(
        update={
            "stacks": [each.model_copy(update={"changes": reports}) for each in result.stacks],
            "warnings": [*result.warnings, *_unused(settings.allow_data_loss, result, excerpts)],
        }
    )


def _all_new(stack: Stack) -> Iterator[Change]:
    for each in stack.entities.values():
        if each.section == "resources":
            yield Change(each.type, each.name, None, ("create",), address=each.address, is_placed=True)


def _with(stack: Stack, changes: Sequence[Change]) -> Stack:
    """Rules see what a value was before, and may quote it."""
    assert isinstance(stack.masker, TemplateMasker)
    for change in changes:
        entity = stack.entities.get(change.address)
        secret = {path[0] for path in entity.sensitive if path} if entity else set()
        before = {name: each.before for name, each in change.attributes.items() if each.before}
        stack.masker.hide(before)
        stack.masker.hide_whole(text for name, text in before.items() if name in secret)
    return replace(stack, changes=changes)


def _unused(allowed: Sequence[str], result: Result, excerpts: Excerpts) -> Iterator[Problem]:
    lost = {finding.resource or "" for finding in result.findings if finding.rule == DATA_LOSS}
    for address in dict.fromkeys(map(excerpts.address, allowed)):
        if address not in lost:
            hint = did_you_mean(address, lost) or "The plan destroys nothing that holds data at that address."
            yield Problem(
                kind="waiver", message=f"The allowance of data loss for {address} is unused", hint=hint
            )
