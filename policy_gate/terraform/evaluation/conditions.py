"""Validations, preconditions, postconditions and assertions."""

from policy_gate.diagnostics import FailedConditionError, TemplateError
from policy_gate.hcl.scope import Scope
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.loading.declarations import Condition
from policy_gate.values.convert import convert
from policy_gate.values.marks import EPHEMERAL, SENSITIVE
from policy_gate.values.types import BOOL
from policy_gate.values.value import is_null, unmark

_FAILURES = {
    "validation": "Invalid value for {}",
    "precondition": "A precondition of {} fails",
    "postcondition": "A postcondition of {} fails",
    "assert": "An assertion of {} fails",
}


def failure(
    condition: Condition, subject: str, scope: Scope, content: ContentEvaluator
) -> TemplateError | None:
    """The error for a condition that is definitely false."""
    result = unmark(content.value(condition.test, scope))[0]
    # A plan works out the message even if the condition holds.
    message, marks = unmark(content.value(condition.message, scope))
    try:
        if is_null(result):
            raise TemplateError("A condition must be true or false, not null")
        if convert(result, BOOL) is not False:
            return None
    except TemplateError as error:
        content.report(error, condition.test.span)
        return None
    summary = _FAILURES[condition.kind].format(subject)
    if type(message) is str and marks.isdisjoint((SENSITIVE, EPHEMERAL)):
        summary += f": {' '.join(message.split())}"
    return FailedConditionError(summary, condition.test.span)
