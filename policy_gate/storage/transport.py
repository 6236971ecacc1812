"""Every request goes through here: bounded in size, time and retries, and never redirected."""

import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from botocore import exceptions
from botocore.awsrequest import AWSPreparedRequest, AWSRequest
from botocore.httpsession import URLLib3Session
from botocore.utils import get_environ_proxies
from urllib3.exceptions import HTTPError, ReadTimeoutError

from policy_gate.limits import MIB
from policy_gate.retry import with_retries
from policy_gate.unlogged import unlogged

CONNECTIONS = 8
CONNECT_SECONDS, SILENCE_SECONDS, TRANSFER_SECONDS = 5, 10, 120
RETRY_PAUSES = (0.2, 0.8)

_PASSING_TROUBLE = {408, 429, 500, 502, 503, 504}
_ERROR_BYTES = MIB // 16


@dataclass(frozen=True, slots=True)
class ObsReply:
    status: int
    headers: Mapping[str, str] = field(repr=False)  # by lower-case name
    content: bytes = field(repr=False)

    def word(self, element: str) -> str | None:
        """An XML element's text, if it is one plain word. Other text may echo keys and signatures."""
        pattern = rb"<%b(?:\s[^<>]{0,200})?>\s*([\w.-]{1,64})\s*<" % element.encode()
        match = re.search(pattern, self.content)
        return match[1].decode() if match else None


class ObsRefusedError(Exception):
    """The server answered, but not with success."""

    def __init__(self, reply: ObsReply) -> None:
        super().__init__(f"the server answered {reply.status}")
        self.reply = reply


class ObsNoAnswerError(Exception):
    """No whole answer came. The text says why, and is safe to show."""


class TooLargeError(Exception):
    """The answer is longer than the caller allows."""


@dataclass(frozen=True, slots=True)
class Transport:
    ca_bundle: str | None = None
    use_proxy: bool = True

    def fetch(self, url: str, most: int, headers: Mapping[str, str], method: str = "GET") -> ObsReply:
        """A request with no credentials of ours."""
        escaped = quote(url, safe="%/:?=&[]@!$'()*+,;")
        return self.send(AWSRequest(method, escaped, dict(headers)).prepare(), most)

    def send(self, request: AWSPreparedRequest, most: int) -> ObsReply:
        """A successful reply of at most `most` bytes."""
        return with_retries(lambda: self._attempt(request, most), RETRY_PAUSES, _may_pass)

    def _attempt(self, request: AWSPreparedRequest, most: int) -> ObsReply:
        request.reset_stream()
        proxies = get_environ_proxies(request.url) if self.use_proxy else {}
        try:
            with unlogged():
                reply = _exchange(_session(self.ca_bundle, tuple(proxies.items())), request, most)
        except (exceptions.BotoCoreError, HTTPError, OSError) as error:
            cause = _cause_of(error)
        else:
            if reply.status >= 300:
                raise ObsRefusedError(reply)
            return reply
        raise ObsNoAnswerError(
            cause
        )  # outside the handler: the library's error holds the URL and its signature


def _may_pass(failure: Exception) -> bool:
    if isinstance(failure, ObsRefusedError):
        return failure.reply.status in _PASSING_TROUBLE
    return isinstance(failure, ObsNoAnswerError)


def _exchange(session: URLLib3Session, request: AWSPreparedRequest, most: int) -> ObsReply:
    deadline = time.monotonic() + TRANSFER_SECONDS
    request.stream_output = True
    response = session.send(request)
    headers = {name.lower(): value for name, value in response.headers.items()}
    succeeded = response.status_code < 300
    stream, content = response.raw, bytearray()
    try:
        if succeeded and (stream.length_remaining or 0) > most:
            raise TooLargeError
        while chunk := stream.read1(MIB):
            content += chunk
            if succeeded and len(content) > most:
                raise TooLargeError
            if not succeeded and len(content) > _ERROR_BYTES:
                break
            if time.monotonic() > deadline:
                raise ObsNoAnswerError(f"the transfer took more than {TRANSFER_SECONDS} seconds")
        if succeeded and stream.length_remaining:
            raise ObsNoAnswerError("the answer was cut short")
    finally:
        stream.close()  # drops the connection only if it has not gone back to the pool
        stream.release_conn()
    return ObsReply(response.status_code, headers, bytes(content))


def _cause_of(error: Exception) -> str:
    if isinstance(error, exceptions.SSLError):
        return "TLS failed; if a private authority signs its certificate, name that in AWS_CA_BUNDLE"
    if isinstance(error, exceptions.ProxyConnectionError):
        return "the proxy cannot be reached"
    if isinstance(error, exceptions.ConnectTimeoutError | exceptions.ReadTimeoutError | ReadTimeoutError):
        return "it timed out"
    if isinstance(error, exceptions.EndpointConnectionError):
        return "the host is unknown or refuses the connection"
    return "the connection broke"


@lru_cache(maxsize=8)
def _session(ca_bundle: str | None, proxies: tuple[tuple[str, str], ...]) -> URLLib3Session:
    return URLLib3Session(
        verify=ca_bundle or True,  # type: ignore[arg-type]
        proxies=dict(proxies),
        timeout=(CONNECT_SECONDS, SILENCE_SECONDS),  # type: ignore[arg-type]
        max_pool_connections=CONNECTIONS,
    )


if hasattr(os, "register_at_fork"):  # a child must not talk on its parent's connections
    os.register_at_fork(after_in_child=_session.cache_clear)
