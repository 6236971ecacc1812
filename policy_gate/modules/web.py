"""GET requests. Every redirect is checked like the first address, and no error quotes a query."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urljoin

import requests
import urllib3
from requests.adapters import HTTPAdapter

from policy_gate.errors import InputError
from policy_gate.limits import MIB
from policy_gate.modules.access import MOST_HOPS, Access, UnavailableError
from policy_gate.modules.addresses import Url, parse_url
from policy_gate.retry import with_retries
from policy_gate.unlogged import unlogged
from policy_gate.version import __version__

log = logging.getLogger(__name__)

RETRY_PAUSES = (0.5, 2.0)

_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 20
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING_TROUBLE = (None, 408, 429, 500, 502, 503, 504)


class WebError(UnavailableError):
    def __init__(self, message: str, hint: str | None = None, status: int | None = None) -> None:
        super().__init__(message, hint)
        self.status = status  # None if no whole answer came


@dataclass(frozen=True, slots=True)
class WebReply:
    url: Url  # that answered
    status: int
    headers: Mapping[str, str] = field(repr=False)
    content: bytes = field(repr=False)

    def absolute(self, reference: str) -> str:
        try:
            return urljoin(self.url.shown, reference)
        except ValueError:
            raise InputError(f"{self.url.server} points at an address that is not a URL") from None


def get(url: Url, access: Access, authorization: Callable[[Url], str | None]) -> WebReply:
    """`authorization` is asked again for each address, so that a header never follows a redirect."""
    pauses = iter(() if access.is_optional else RETRY_PAUSES)
    for _ in range(MOST_HOPS):
        access.require_allowed(url)
        reply = with_retries(partial(_attempt, url, access, authorization(url)), pauses, _may_pass)
        if reply.status not in _REDIRECTS:
            return reply
        following = parse_url(reply.absolute(reply.headers["Location"]))
        url = (
            replace(following, user=following.user or url.user)
            if following.origin == url.origin
            else following
        )
    raise InputError(f"{url.server} keeps redirecting the request")


def _may_pass(failure: Exception) -> bool:
    return isinstance(failure, WebError) and failure.status in _PASSING_TROUBLE


def _attempt(url: Url, access: Access, authorization: str | None) -> WebReply:
    try:
        with unlogged():
            reply = _exchange(url, access, authorization)
    except (requests.RequestException, urllib3.exceptions.HTTPError, OSError) as error:
        access.seconds_left()
        is_tls = isinstance(error, requests.exceptions.SSLError)
        hint = "If a private authority signs its certificate, name that in SSL_CERT_FILE." if is_tls else None
        raise WebError(f"No answer from {url.server} ({type(error).__name__})", hint) from None
    log.debug("GET %s: %s", url.server, reply.status)
    if reply.status >= 300 and not (reply.status in _REDIRECTS and "Location" in reply.headers):
        raise WebError(f"{url.server} answered {reply.status}", status=reply.status)
    return reply


def _exchange(url: Url, access: Access, authorization: str | None) -> WebReply:
    """Through a bare adapter, since a session would add `.netrc`'s default entry and read on by itself."""
    address, left = url.shown + (url.query and f"?{url.query}"), access.seconds_left()
    headers = {"User-Agent": f"policy-gate/{__version__}", "Accept-Encoding": "identity"}
    if authorization:
        headers["Authorization"] = authorization
    with (
        closing(HTTPAdapter()) as adapter,
        adapter.send(
            requests.Request("GET", address, headers).prepare(),
            stream=True,
            timeout=(min(_CONNECT_SECONDS, left), min(_SILENCE_SECONDS, left)),
            verify=access.environment.get("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE") or True,
            proxies=requests.utils.get_environ_proxies(address),
        ) as response,
    ):
        content = bytearray()
        while response.status_code < 300 and (chunk := response.raw.read1(MIB, decode_content=False)):
            content += chunk
            expected = len(content) + (response.raw.length_remaining or 0)
            access.limits.check("file_bytes", expected, f"The size of a download from {url.server}")
            access.seconds_left()
        return WebReply(url, response.status_code, response.headers, bytes(content))
