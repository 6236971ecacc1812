"""One stack's calls, made through Huawei's SDK."""

import logging
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

from policy_gate.deploy.account import Account
from policy_gate.deploy.order import Agency
from policy_gate.deploy.sdk import make_client
from policy_gate.errors import RfsError
from policy_gate.model.stack import MASK
from policy_gate.retry import retry_after, with_retries

log = logging.getLogger(__name__)

RETRY_PAUSES: Sequence[float] = (1, 2, 4, 8, 16)

_LONGEST_PAUSE = 60
_LONGEST_MESSAGE = 2000
_MOST_PAGES = 1000
_NOT_RFS = "its answer is not one that RFS would give"
_TOO_MANY_AT_ONCE = "RF.10012540"  # a 403, though it means "try again later"
_CREATION_PATIENCE = 10  # times the usual pauses: other stacks take minutes to be created
_NOT_ALLOWED = "RF.10012507"
ROLLBACK_HINT = "Deploy without --auto-rollback until the stack is healthy, and turn it on afterwards."
_HINTS: dict[int | str, str] = {
    _TOO_MANY_AT_ONCE: "Create fewer stacks at a time, or try again later.",
    "RF.10012538": "Delete a stack, or have the quota of stacks raised.",
    "RF.10012546": ROLLBACK_HINT,
    401: "Check the keys, and that the project belongs to this region.",
    409: "Another operation has the stack. Deploy again when it has ended.",
    429: "RFS is limiting requests. Try again later.",
}


class RfsRefusedError(RfsError):
    """RFS did not act on the request: it said so, or was never reached."""

    def __init__(
        self, message: str, hint: str | None = None, status: int | None = None, code: str = ""
    ) -> None:
        super().__init__(message, hint)
        self.status, self.code = status, code

    @property
    def is_temporary(self) -> bool:
        return self.status in (None, 429) or self.code == _TOO_MANY_AT_ONCE


class RfsNoAnswerError(RfsError):
    """RFS may have acted on the request."""


class StackState(NamedTuple):
    id: str
    status: str
    message: str = ""
    agencies: tuple[Agency, ...] = ()
    auto_rollback: bool = False


class Event(NamedTuple):
    time: str
    type: str
    resource: str
    message: str


class Started(NamedTuple):
    stack_id: str
    deployment_id: str | None  # a new stack has only one deployment, named or not


class Rfs:
    """All text that it hands on from RFS is free of secrets, which RFS is known to echo."""

    def __init__(self, account: Account, stack: str, mask: Callable[[str], str]) -> None:
        self._account, self._stack, self._mask = account, stack, mask
        self._retry_after = 0.0
        self._patience = 1
        self.events_refusal: str | None = None  # why they cannot be listed
        self._client = make_client(account, self._note_response)
        self._models = self._client.model_package

    def state(self, stack_id: str | None = None) -> StackState | None:
        """None if there is no such stack."""
        try:
            answer = self._call("look up", "GetStackMetadata", stack_name=self._stack, stack_id=stack_id)
        except RfsRefusedError as refusal:
            if _is_missing(refusal):
                return None
            raise
        if not (answer.stack_id and answer.status):
            raise RfsNoAnswerError(self._failure("look up", _NOT_RFS))
        agencies = tuple(
            Agency(each.provider_name, each.agency_urn or each.agency_name) for each in answer.agencies or ()
        )
        message = self._clean(answer.status_message)
        rollback = bool(answer.enable_auto_rollback)
        return StackState(answer.stack_id, answer.status, message, agencies, rollback)

    def event_pages(self, stack_id: str, deployment_id: str | None = None) -> Iterator[list[Event]]:
        """Newest first. A deployment that RFS does not list yet has no page, not even an empty one."""
        doing, marker = "list the events of", None
        which = {"stack_name": self._stack, "stack_id": stack_id, "deployment_id": deployment_id}
        for _ in range(_MOST_PAGES):
            try:
                answer = self._call(doing, "ListStackEvents", marker=marker, **which)
            except RfsRefusedError as refusal:
                if marker is not None:  # part of the list must not pass for the whole
                    raise
                if _is_missing(refusal):
                    return
                if refusal.status in (403, 404):  # the status can still be followed
                    self.events_refusal = f"{refusal.message}. That needs {_action('ListStackEvents')}"
                    return
                raise
            if answer.stack_events is None and not answer.raw_content.lstrip().startswith(b"{"):
                break
            yield [self._event(each) for each in answer.stack_events or ()]
            marker = answer.page_info and answer.page_info.next_marker
            if not marker:
                return
        raise RfsNoAnswerError(self._failure(doing, _NOT_RFS))

    def create(
        self, request_id: str, content: Mapping[str, Any], agencies: Sequence[Agency], rollback: bool | None
    ) -> Started:
        """With a template, RFS deploys the new stack at once."""
        body = self._models.CreateStackRequestBody(
            stack_name=self._stack, agencies=_agencies(agencies), enable_auto_rollback=rollback, **content
        )
        answer = self._call("create", "CreateStack", request_id, body=body)
        return Started(self._named("create", answer.stack_id), answer.deployment_id)

    def deploy(self, request_id: str, content: Mapping[str, Any], stack_id: str) -> Started:
        body = self._models.DeployStackRequestBody(stack_id=stack_id, **content)
        answer = self._call("deploy", "DeployStack", request_id, stack_name=self._stack, body=body)
        return Started(stack_id, self._named("deploy", answer.deployment_id))

    def configure(self, stack_id: str, agencies: Sequence[Agency], rollback: bool | None) -> None:
        body = self._models.UpdateStackRequestBody(
            stack_id=stack_id, agencies=_agencies(agencies), enable_auto_rollback=rollback
        )
        self._call(
            "change the settings of", "UpdateStack", str(uuid.uuid4()), stack_name=self._stack, body=body
        )

    def _named(self, doing: str, identifier: str | None) -> str:
        if not identifier:
            raise RfsNoAnswerError(self._failure(doing, "its answer has no id"))
        return identifier

    def _call(self, doing: str, operation: str, request_id: str | None = None, **fields: Any) -> Any:
        """A request that changes something brings its id. It is repeated only if RFS did not act on it."""
        method = getattr(self._client, re.sub(r"\B([A-Z])", r"_\1", operation).lower())
        request_type = getattr(self._models, f"{operation}Request")

        def attempt() -> Any:
            request = request_type(client_request_id=request_id or str(uuid.uuid4()), **fields)
            log.debug("%s, request %s", operation, request.client_request_id)
            self._retry_after = 0
            try:
                return method(request)
            except Exception as error:  # the SDK lets those of its HTTP and JSON libraries through
                failure = self._explain(doing, operation, error)
            raise failure  # outside the handler: the SDK's error may hold the request

        def may_repeat(failure: Exception) -> bool:
            self._patience = 1
            if isinstance(failure, RfsRefusedError):
                if failure.code == _TOO_MANY_AT_ONCE:
                    self._patience = _CREATION_PATIENCE
                    log.warning("%s", failure.message)
                return failure.is_temporary
            return isinstance(failure, RfsNoAnswerError) and not request_id

        pauses = (max(pause * self._patience, self._retry_after) for pause in RETRY_PAUSES)
        return with_retries(attempt, pauses, may_repeat)

    def _note_response(self, response: Any, **_: object) -> None:
        self._retry_after = min(retry_after(response.headers) or 0, _LONGEST_PAUSE)

    def _explain(self, doing: str, operation: str, error: Exception) -> RfsError:
        from huaweicloudsdkcore.exceptions import exceptions

        if isinstance(error, exceptions.ServiceResponseException):
            status, code = error.status_code, self._clean(error.error_code)
            said = "too many requests" if status == 429 else self._clean(error.error_msg) or "no reason given"
            message = self._failure(doing, f"{said} ({status}{'' if code == str(status) else f' {code}'})")
            if status >= 500 or status == 408:
                return RfsNoAnswerError(message)
            hint = f"The keys need {_action(operation)}." if code == _NOT_ALLOWED else _HINTS.get(code)
            return RfsRefusedError(message, hint or _HINTS.get(status), status, code)
        if _never_connected(error):
            message = self._failure(doing, f"{self._account.endpoint} cannot be reached")
            return RfsRefusedError(message, "Check the region, --rfs-endpoint and the network.")
        if isinstance(error, exceptions.SslHandShakeException):
            message = self._failure(doing, f"TLS failed: {self._clean(error.error_msg)}")
            return RfsNoAnswerError(message, "To trust a private authority, set REQUESTS_CA_BUNDLE.")
        return RfsNoAnswerError(self._failure(doing, f"no usable answer came ({type(error).__name__})"))

    def _failure(self, doing: str, cause: str) -> str:
        return f"Cannot {doing} the stack {self._stack}: {cause}"

    def _event(self, event: Any) -> Event:
        resource = ".".join(filter(None, (event.resource_type, event.resource_name)))
        if event.resource_key:
            resource += f"[{event.resource_key}]"
        return Event(*map(self._clean, (event.time, event.event_type, resource, event.event_message)))

    def _clean(self, said: object) -> str:
        text = re.sub(r"\?[^\s\"']*(?i:signature|credential|token)=[^\s\"']*", "", str(said or ""))
        keys = self._account.credentials
        for key in filter(None, (keys.token, keys.secret_key, keys.access_key)):
            text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, text)
        return self._mask(text).strip()[:_LONGEST_MESSAGE]


def _agencies(agencies: Sequence[Agency]) -> list[dict[str, str]] | None:
    return [
        {"provider_name": each.provider, "agency_urn" if each.is_urn else "agency_name": each.name}
        for each in agencies
    ] or None


def _action(operation: str) -> str:
    return f"the IAM action rf:stack:{operation[0].lower()}{operation[1:]}"


def _is_missing(refusal: RfsRefusedError) -> bool:
    """A gateway's 404 says that the endpoint is wrong, not that the stack is absent."""
    return refusal.status == 404 and refusal.code.startswith("RF.")


def _never_connected(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, NewConnectionError | ConnectTimeoutError):
        error = error.__cause__ or error.__context__
    return error is not None
