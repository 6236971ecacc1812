"""What may be asked of the network: which hosts, with whose credentials, and for how long."""

import ipaddress
import netrc
import time
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError, UsageError
from policy_gate.limits import Limits
from policy_gate.modules.addresses import Url
from policy_gate.terraform.loading.sources import NotFetchedError

MOST_HOPS = 10  # redirects of one request, or pages that point at pages


class UnavailableError(InputError):
    """A host gave no usable answer. That says nothing about whether the module has changed."""


@dataclass(frozen=True)
class Access:
    hosts: Collection[str]
    environment: Environment
    limits: Limits
    deadline: float  # on the monotonic clock
    is_optional: bool = False  # a cached copy will do, so failures are not retried, and lateness is no error

    def require_allowed(self, url: Url) -> None:
        host = url.host.strip("[]")
        if host not in (each.lower().strip("[]") for each in self.hosts):
            hint = "If you trust that host, add it to allow_hosts under [modules] in policy-gate.toml."
            raise NotFetchedError(f"The host {host} is not in allow_hosts", hint)
        if url.scheme == "http" and not _is_loopback(host):
            raise NotFetchedError(f"Plain HTTP is for loopback only, and {host} is not that", "Use HTTPS.")

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0 and self.is_optional:
            raise UnavailableError("No answer came in time")
        if left <= 0:
            raise self.limits.exceeded("fetch_seconds", "The time spent fetching a stack's modules")
        return left

    def bearer(self, registry: Url) -> str | None:
        """The Authorization header from a registry's `TF_TOKEN_` variable."""
        tokens = {
            name.replace("__", "-").replace("_", ".").lower(): token.strip()
            for name, token in self.environment.with_prefix("TF_TOKEN_").items()
        }
        # No shell can set a variable with a port in its name.
        token = tokens.get(registry.server) or tokens.get(registry.host)
        if token and not (token.isascii() and token.isprintable()):
            raise UsageError(f"{token_variable(registry)} holds a character that no token has")
        return f"Bearer {token}" if token else None

    def basic(self, url: Url) -> str | None:
        """The Authorization header from the address itself, or from its host's own entry in `.netrc`."""
        user, _, password = map(unquote, url.user.partition(":"))
        if not url.user:
            user, _, password = self._netrc().get(url.host, ("", "", ""))
        return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}" if user or password else None

    def _netrc(self) -> dict[str, tuple[str, str, str]]:
        named, home = self.environment.get("NETRC"), self.environment.get("HOME", "USERPROFILE")
        path = Path(named) if named else home and Path(home, ".netrc")
        try:
            entries = netrc.netrc(path).hosts if path and path.is_file() else {}
        except (netrc.NetrcParseError, OSError, UnicodeError):  # its text may quote a password
            raise UsageError("Cannot read the .netrc file", file=str(path)) from None
        return {host.lower(): entry for host, entry in entries.items()}


def token_variable(registry: Url) -> str:
    return "TF_TOKEN_" + registry.host.replace("-", "__").replace(".", "_")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
