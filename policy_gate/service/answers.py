"""A result as an HTTP answer. Only a finished check is a 200; all else has the verdict `error`."""

from dataclasses import dataclass, field
from http import HTTPStatus

from policy_gate.errors import ErrorKind, GateError
from policy_gate.model.result import Problem, Result, Verdict
from policy_gate.reports import render
from policy_gate.reports.language import ENGLISH
from policy_gate.service.formats import media_type_of
from policy_gate.verdict.decide import conclude

# In order of precedence. Every other kind of error lies in what the caller sent.
_SERVICE_FAULTS = {
    "internal": HTTPStatus.INTERNAL_SERVER_ERROR,
    "opa": HTTPStatus.SERVICE_UNAVAILABLE,
    "storage": HTTPStatus.BAD_GATEWAY,
    "policy": HTTPStatus.INTERNAL_SERVER_ERROR,
}
_OPA_IS_DOWN = {"message": "OPA is not available", "hint": "Try again shortly.", "location": None}


class RequestRefusedError(Exception):
    """A request ends with this status, and no verdict on its template."""

    def __init__(
        self, status: HTTPStatus, message: str, hint: str | None = None, kind: ErrorKind = "usage"
    ) -> None:
        super().__init__(message)
        self.status, self.problem = status, Problem(kind=kind, message=message, hint=hint)

    @classmethod
    def because_of(cls, error: GateError, status: HTTPStatus) -> "RequestRefusedError":
        return cls(status, str(error), error.hint, error.kind)


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    verdict: Verdict
    media_type: str
    body: bytes = field(repr=False)
    record: dict[str, object]  # for the log


def answer_with(
    result: Result, format_name: str = "json", status: HTTPStatus | None = None, lang: str = ENGLISH
) -> Answer:
    shown = [each.model_copy(update=_OPA_IS_DOWN) if each.kind == "opa" else each for each in result.errors]
    report = render(result.model_copy(update={"errors": shown}), format_name, lang=lang)
    return Answer(
        int(status or _status_of(result)),
        result.verdict,
        media_type_of(format_name),
        report.encode("utf-8", "backslashreplace"),
        _record_of(result),
    )


def refusal(error: RequestRefusedError) -> Answer:
    return answer_with(conclude(errors=[error.problem]), status=error.status)


def _status_of(result: Result) -> HTTPStatus:
    if result.verdict != "error":
        return HTTPStatus.OK
    kinds = {error.kind for error in result.errors}
    faults = (status for kind, status in _SERVICE_FAULTS.items() if kind in kinds)
    return next(faults, HTTPStatus.UNPROCESSABLE_ENTITY)


def _record_of(result: Result) -> dict[str, object]:
    """Names, counts and digests. Messages may quote a template, so only those about the service are kept."""
    record: dict[str, object] = {}
    for stack in result.stacks:
        record |= {
            "stack": stack.name,
            "region": stack.region,
            "template_sha256": stack.sha256,
            "variables_sha256": stack.variables_sha256,
            "resources": stack.resources,
            "blocking": result.summary.blocking,
            "blocking_rules": sorted({each.rule for each in result.findings if each.blocking}),
            "waived_rules": sorted({each.rule for each in result.findings if each.status == "waived"}),
            "policies": {each.source: each.sha256 for each in result.policies},
        }
    if result.errors:
        record["errors"] = sorted({error.kind for error in result.errors})
    if faults := [error.message for error in result.errors if error.kind in ("opa", "internal")]:
        record["fault"] = faults[0]
    return record
