"""Calls through Huawei's SDK: when one is repeated, what its failure means, and how a list is paged."""

import logging
import math
import re
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from urllib3.exceptions import ConnectTimeoutError, NewConnectionError

from policy_gate.errors import RfsError
from policy_gate.model.stack import MASK
from policy_gate.retry import retry_after, with_retries
from policy_gate.rfs.account import Account
from policy_gate.rfs.errors import TOO_MANY_AT_ONCE, RfsNoAnswerError, RfsRefusedError
from policy_gate.rfs.sdk import make_client

log = logging.getLogger(__name__)

RETRY_PAUSES: Sequence[float] = (1, 2, 4, 8, 16)

_LONGEST_PAUSE = 60
_LONGEST_MESSAGE = 2000
_MOST_PAGES = 1000
_CREATION_PATIENCE = 10  # times the usual pauses: other stacks take minutes to be created
_NOT_ALLOWED = "RF.10012507"
_OUTSIDE_STACKS = re.compile("Private|StackSet|StackInstance")
ROLLBACK_HINT = "Deploy without --auto-rollback until the stack is healthy, and turn it on afterwards."
_HINTS: dict[int | str, str] = {
    "RF.10012540": "Create fewer stacks at a time, or try again later.",
    "RF.10012538": "Delete a stack, or have the quota of stacks raised.",
    "RF.10012546": ROLLBACK_HINT,
    401: "Check the keys, and that the project belongs to this region.",
    409: "Another operation has the stack. Deploy again when it has ended.",
    429: "RFS is limiting requests. Try again later.",
}


class Connection:
    """`doing` completes "Cannot ...", as in "look up the stack web". Threads may share a connection.

    RFS is known to echo secrets, so pass whatever text it gives through `clean`.
    """

    def __init__(
        self,
        account: Account,
        mask: Callable[[str], str] = str,
        *,
        deadline: float = math.inf,
        repeats: bool = True,
    ) -> None:
        """`deadline` is on the monotonic clock. No call is repeated after it."""
        self.account, self._mask = account, mask
        self._last_repeat = deadline if repeats else -math.inf
        self._thread = threading.local()
        self._client = make_client(account, self._note_response, max(deadline - time.monotonic(), 0.1))
        self.models = self._client.model_package

    def call(self, doing: str, operation: str, request_id: str | None = None, **fields: Any) -> Any:
        """A request that changes something brings its id. It is repeated only if RFS did not act on it."""
        method = getattr(self._client, re.sub(r"\B([A-Z])", r"_\1", operation).lower())
        request_type = getattr(self.models, f"{operation}Request")
        patience = 1

        def attempt() -> Any:
            request = request_type(client_request_id=request_id or str(uuid.uuid4()), **fields)
            log.debug("%s, request %s", operation, request.client_request_id)
            self._thread.retry_after = 0
            try:
                return method(request)
            except Exception as error:  # the SDK lets those of its HTTP and JSON libraries through
                failure = self._explain(doing, operation, error)
            raise failure  # outside the handler: the SDK's error may hold the request

        def may_repeat(failure: Exception) -> bool:
            nonlocal patience
            patience = 1
            if isinstance(failure, RfsRefusedError):
                if failure.code in TOO_MANY_AT_ONCE:
                    patience = _CREATION_PATIENCE
                    log.warning("%s", failure.message)
                return failure.is_temporary
            return isinstance(failure, RfsNoAnswerError) and not request_id

        pauses = (max(pause * patience, self._thread.retry_after) for pause in RETRY_PAUSES)
        in_time = takewhile(lambda pause: time.monotonic() + pause < self._last_repeat, pauses)
        return with_retries(attempt, in_time, may_repeat)

    def find(self, doing: str, operation: str, **fields: Any) -> Any:
        """None if RFS says that there is no such thing."""
        try:
            return self.call(doing, operation, **fields)
        except RfsRefusedError as refusal:
            if refusal.is_missing:
                return None
            raise

    def pages(self, doing: str, operation: str, listed: str, **fields: Any) -> Iterator[list[Any]]:
        """The SDK's objects under `listed`, page by page. A list that does not end is an error."""
        marker = None
        for _ in range(_MOST_PAGES):
            answer = self.call(doing, operation, marker=marker, **fields)
            may_be_empty = answer.page_info or (not marker and answer.raw_content.lstrip().startswith(b"{"))
            if getattr(answer, listed) is None and not may_be_empty:
                break
            yield getattr(answer, listed) or []
            marker = answer.page_info and answer.page_info.next_marker
            if not marker:
                return
        raise strange_answer(doing)

    def clean(self, said: object) -> str:
        text = re.sub(r"\?[^\s\"']*(?i:signature|credential|token)=[^\s\"']*", "", str(said or ""))
        keys = self.account.credentials
        for key in filter(None, (keys.token, keys.secret_key, keys.access_key)):
            text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, text)
        return self._mask(text).strip()[:_LONGEST_MESSAGE]

    def _note_response(self, response: Any, **_: object) -> None:
        self._thread.retry_after = min(retry_after(response.headers) or 0, _LONGEST_PAUSE)

    def _explain(self, doing: str, operation: str, error: Exception) -> RfsError:
        from huaweicloudsdkcore.exceptions import exceptions

        if isinstance(error, exceptions.ServiceResponseException):
            status, code = error.status_code, self.clean(error.error_code)
            said = "too many requests" if status == 429 else self.clean(error.error_msg) or "no reason given"
            message = _failure(doing, f"{said} ({status}{'' if code == str(status) else f' {code}'})")
            if status >= 500 or status == 408:
                return RfsNoAnswerError(message)
            hint = f"The keys need {permission(operation)}." if code == _NOT_ALLOWED else _HINTS.get(code)
            if status == 409 and "PrivateHook" in operation:
                hint = "Someone else has changed the hook meanwhile. Run the command again."
            return RfsRefusedError(message, hint or _HINTS.get(status), status, code)
        if _never_connected(error):
            message = _failure(doing, f"{self.account.endpoint} cannot be reached")
            return RfsRefusedError(message, "Check the region, --rfs-endpoint and the network.")
        if isinstance(error, exceptions.SslHandShakeException):
            message = _failure(doing, f"TLS failed: {self.clean(error.error_msg)}")
            return RfsNoAnswerError(message, "To trust a private authority, set REQUESTS_CA_BUNDLE.")
        return RfsNoAnswerError(_failure(doing, f"no usable answer came ({type(error).__name__})"))


def strange_answer(doing: str, cause: str = "its answer is not one that RFS would give") -> RfsNoAnswerError:
    return RfsNoAnswerError(_failure(doing, cause))


def permission(operation: str) -> str:
    """Huawei's documents name the IAM actions of stacks and plans only."""
    if _OUTSIDE_STACKS.search(operation):
        return f"the IAM action for RFS's {operation}"
    return f"the IAM action rf:stack:{operation[0].lower()}{operation[1:]}"


def _failure(doing: str, cause: str) -> str:
    return f"Cannot {doing}: {cause}"


def _never_connected(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, NewConnectionError | ConnectTimeoutError):
        error = error.__cause__ or error.__context__
    return error is not None
