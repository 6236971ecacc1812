"""Who may call: the holder of the token, or without one, this machine alone."""

import hashlib
import hmac
import ipaddress
import re
import socket
from http import HTTPStatus

from starlette.datastructures import Headers

from policy_gate.errors import UsageError
from policy_gate.service.answers import RequestRefusedError

TOKEN_VARIABLE = "POLICY_GATE_API_TOKEN"


class TokenCheck:
    def __init__(self, token: str | None, host: str) -> None:
        token = (token or "").strip()  # a secret file often ends in a newline
        if not (token.isascii() and token.isprintable()):
            raise UsageError(f"{TOKEN_VARIABLE} holds characters that a header cannot carry")
        self._digest = _digest_of(token) if token else None
        self._own_names = {"localhost", host.lower()}

    @property
    def wants_token(self) -> bool:
        return self._digest is not None

    def require(self, headers: Headers) -> None:
        if self._digest is None:
            self._require_local_name(headers.get("host", "localhost"))
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        # Digests have one length, so the time taken does not tell the token's either.
        if not hmac.compare_digest(_digest_of(given.strip()), self._digest) or scheme.lower() != "bearer":
            hint = "Send the header Authorization: Bearer TOKEN."
            raise RequestRefusedError(HTTPStatus.UNAUTHORIZED, "The token is missing or wrong", hint)

    def _require_local_name(self, host: str) -> None:
        """A web page can reach loopback through a name of its own, and so can anyone behind a local proxy."""
        name = re.sub(r":\d*\Z", "", host).strip("[]").lower()
        if name not in self._own_names and not _is_loopback(name):
            message = "Without a token, the service answers only to a loopback name"
            raise RequestRefusedError(HTTPStatus.FORBIDDEN, message, f"Start it with {TOKEN_VARIABLE} set.")


def bind(host: str, port: int, access: TokenCheck) -> socket.socket:
    """What counts is the address that the name stands for. The socket does not listen yet."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not access.wants_token and not _is_loopback(str(address[0])):
            hint = f"Set {TOKEN_VARIABLE} to a long random string, or leave out --host."
            raise UsageError(f"Listening on {host}, which is not loopback, needs a token", hint)
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "it is not a valid name"
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}") from None
    return listener


def _digest_of(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False
