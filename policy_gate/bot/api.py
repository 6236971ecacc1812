"""A forge's JSON API. The token goes to one origin only, and into no message."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from policy_gate.errors import GateError
from policy_gate.limits import MIB
from policy_gate.model.stack import MASK
from policy_gate.retry import retry_after, with_retries
from policy_gate.version import __version__

log = logging.getLogger(__name__)

_CONNECT_SECONDS, _SILENCE_SECONDS, _TRANSFER_SECONDS = 5, 20, 60
_PATIENCE_SECONDS = 120  # for all the waiting of one run
_SHORTEST_TOKEN = 8  # anything shorter is a placeholder, and may be part of any word
_PAGE_SIZE = "per_page=100&limit=50"  # as GitHub and GitLab spell it, and as Gitea does
_RETRY_PAUSES = (0.5, 2.0)
_MOST_ATTEMPTS, _MOST_PAGES, _MOST_BYTES = 6, 200, 64 * MIB


class ForgeError(GateError):
    """The forge refused a request or could not be reached. It never changes the verdict."""

    kind = "usage"

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # None unless it is a refusal for good


class ForgeNoAnswerError(ForgeError):
    """The connection failed or broke."""


class Api:
    def __init__(
        self,
        url: str,
        credentials_for: Callable[[requests.PreparedRequest], Mapping[str, str]],
        secrets: Sequence[str],
    ) -> None:
        self._url, self._credentials_for, self._secrets = url, credentials_for, secrets
        self._patience = float(_PATIENCE_SECONDS)
        self._unreachable: ForgeError | None = None

    def call(self, method: str, route: str, body: Mapping[str, Any] | None = None) -> Any:
        return self._request(method, self._url + route, body)[0]

    def pages(self, route: str) -> Iterator[dict[str, Any]]:
        """Every item of a list. Only the query of a `Link` is used, so it cannot lead to another host."""
        query, seen = f"{_PAGE_SIZE}&page=1", set[object]()
        for number in range(1, _MOST_PAGES + 1):
            items, response = self._request("GET", f"{self._url}{route}?{query}", None)
            fresh = [item for item in items if item["id"] not in seen]
            seen.update(item["id"] for item in fresh)
            yield from fresh
            if fresh and "next" in response.links:
                query = urlsplit(response.links["next"]["url"]).query
            elif fresh and (page := response.headers.get("X-Next-Page", "")).isdecimal():
                query = f"{_PAGE_SIZE}&page={page}"
            elif fresh and len(seen) < int(response.headers.get("X-Total-Count", 0)):  # Gitea's reviews
                query = f"{_PAGE_SIZE}&page={number + 1}"
            else:
                return
        raise ForgeError(f"the list has more than {_MOST_PAGES} pages")

    def unlinked_pages(self, route: str, query: Callable[[int, int], str]) -> Iterator[dict[str, Any]]:
        """The same, where no answer says whether more follows. `query` takes a page and an offset."""
        offset, seen = 0, set[object]()
        for number in range(1, _MOST_PAGES + 1):
            items = self.call("GET", f"{route}?{query(number, offset)}")
            if not (fresh := [item for item in items if item["id"] not in seen]):
                return
            offset += len(items)
            seen.update(item["id"] for item in fresh)
            yield from fresh
        raise ForgeError(f"the list has more than {_MOST_PAGES} pages")

    def post_each(self, route: str, bodies: Iterable[Mapping[str, Any]]) -> int:
        """Returns how many of them the forge found invalid."""
        refused = 0
        for body in bodies:
            try:
                self.call("POST", route, body)
            except ForgeError as error:
                if error.status not in (400, 422):
                    raise
                refused += 1
        return refused

    def _request(
        self, method: str, url: str, body: Mapping[str, Any] | None
    ) -> tuple[Any, requests.Response]:
        if self._unreachable:
            raise self._unreachable
        # A POST that may have arrived is not repeated, or its comment could appear twice.
        pauses = iter(() if method == "POST" else _RETRY_PAUSES)
        for _ in range(_MOST_ATTEMPTS):
            try:
                response, content = with_retries(partial(self._attempt, method, url, body), pauses, _may_pass)
            except ForgeNoAnswerError as failure:
                self._unreachable = None if method == "POST" else failure
                raise
            if response.status_code < 300:
                return _parsed(content), response
            if response.is_redirect:
                url = _same_origin(url, response.headers["Location"])
            elif (pause := _rate_limit_pause(response, content)) is not None:
                self._wait_out(pause)
            else:
                raise self._refusal(response.status_code, content)
        raise ForgeError(f"the forge kept limiting or redirecting the request, {_MOST_ATTEMPTS} times")

    def _attempt(
        self, method: str, url: str, body: Mapping[str, Any] | None
    ) -> tuple[requests.Response, bytes]:
        try:
            response, content = self._send(method, url, body)
        except (requests.RequestException, OSError) as error:  # its text may quote a header
            cause = f"no answer from {urlsplit(url).netloc} ({type(error).__name__})"
            raise ForgeNoAnswerError(cause) from None
        log.debug("%s %s: %s", method, masked(urlsplit(url).path, self._secrets), response.status_code)
        if response.status_code >= 500:
            raise self._refusal(response.status_code, content)
        return response, content

    def _send(self, method: str, url: str, body: Mapping[str, Any] | None) -> tuple[requests.Response, bytes]:
        text = None if body is None else masked(json.dumps(body), self._secrets)
        deadline, content = time.monotonic() + _TRANSFER_SECONDS, bytearray()
        with requests.request(
            method,
            url,
            data=text,
            headers={
                "Accept": "application/json",
                "Content-Type": "application/json",
                "User-Agent": f"policy-gate/{__version__}",
            },
            auth=self._sign,  # as `auth`, or an entry in ~/.netrc would replace it
            timeout=(_CONNECT_SECONDS, _SILENCE_SECONDS),
            allow_redirects=False,
            stream=True,
        ) as response:
            for chunk in response.iter_content(MIB // 16):
                content += chunk
                if len(content) > _MOST_BYTES or time.monotonic() > deadline:
                    raise ForgeError("the forge's answer does not end")
        return response, bytes(content)

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update(self._credentials_for(request))
        return request

    def _wait_out(self, seconds: float) -> None:
        if seconds > self._patience:
            self._unreachable = ForgeError(f"the rate limit asks for a wait of {seconds:,.0f} s")
            raise self._unreachable
        self._patience -= seconds
        log.info("Waiting %.0f s for the forge's rate limit", seconds)
        time.sleep(seconds)

    def _refusal(self, status: int, content: bytes) -> ForgeError:
        reason = ""
        with suppress(ForgeError, AttributeError):
            answer = _parsed(content)
            if message := answer.get("message") or answer.get("error_msg"):  # the latter is Huawei's
                reason = f" ({masked(str(message), self._secrets)[:200]})"
        return ForgeError(f"the forge answered {status}{reason}", status)


def _may_pass(failure: Exception) -> bool:
    return isinstance(failure, ForgeNoAnswerError) or (
        isinstance(failure, ForgeError) and (failure.status or 0) >= 500
    )


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_TOKEN:
            text = text.replace(secret, MASK)
    return text


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content) if content else None
    except (ValueError, RecursionError):
        raise ForgeError("the answer is not JSON: check --api-url") from None


def _same_origin(url: str, location: str) -> str:
    """A renamed repository redirects within its forge."""
    target = urljoin(url, location)
    if urlsplit(target)[:2] != urlsplit(url)[:2]:
        raise ForgeError("the forge redirects to another host, and the token will not follow")
    return target


def _rate_limit_pause(response: requests.Response, content: bytes) -> float | None:
    """None if this is no rate limit. On GitHub, a 403 may be one."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if (seconds := retry_after(headers)) is not None:
        return seconds
    for prefix in ("X-RateLimit", "RateLimit"):
        reset = headers.get(f"{prefix}-Reset", "")
        if headers.get(f"{prefix}-Remaining") == "0" and reset.isdecimal():
            return max(1.0, float(reset) - time.time())
    return 60 if response.status_code == 429 or b"rate limit" in content.lower() else None
