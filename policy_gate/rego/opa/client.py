"""opa-python-client, wrapped so that every failure has a name and nothing is retried or rewritten unseen."""

import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from policy_gate.config.settings import Settings
from policy_gate.errors import OpaError, UsageError
from policy_gate.model.stack import Json

_CONNECT_SECONDS = 5
_ALIAS = "_policy_gate_opa_client"


class UnreachableError(OpaError):
    """No connection could be made, or it broke before the answer came."""


class OpaNoAnswerError(OpaError):
    """OPA took the request and did not answer in time."""


class OpaRefusedError(OpaError):
    """OPA answered with an error. `problems` are those that it places in Rego code."""

    problems: list[dict[str, Any]]


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None

    @classmethod
    def of_sidecar(cls, url: str, settings: Settings) -> "Endpoint":
        token = settings.opa_token.get_secret_value().strip() if settings.opa_token else None
        if token and not (token.isascii() and token.isprintable()):
            raise UsageError("The OPA token holds characters that a header cannot carry")
        files = (settings.opa_ca_file, settings.opa_client_cert, settings.opa_client_key)
        for file in filter(None, files):
            if not file.is_file():
                raise UsageError(f"The TLS file {file} for OPA does not exist")
        if settings.opa_client_key and not settings.opa_client_cert:
            raise UsageError("opa_client_key is given without opa_client_cert")
        return cls(_checked_url(url), token, *files)


def _checked_url(url: str) -> str:
    hint = "Write it as http://HOST:PORT or https://HOST:PORT, and give a token in POLICY_GATE_OPA_TOKEN."
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("The OPA address is not valid", hint)
    return url.rstrip("/").removesuffix("/v1")


@cache
def synchronous_client_class() -> Any:
    """`opa_client.OpaClient`, without the package's `__init__`, which imports aiohttp for its other half.

    The package's folder is mounted under a private name, so `import opa_client` stays whole for others.
    """
    package = importlib.util.find_spec("opa_client")
    if package is None:
        raise OpaError("opa-python-client is not installed")
    alias = ModuleSpec(_ALIAS, None, is_package=True)
    alias.submodule_search_locations = package.submodule_search_locations
    sys.modules.setdefault(_ALIAS, importlib.util.module_from_spec(alias))
    return importlib.import_module(f"{_ALIAS}.opa").OpaClient


@contextmanager
def importing_meanwhile() -> Iterator[None]:
    """Import the client, which takes a tenth of a second, while the block waits for other processes."""

    def import_client() -> None:
        with suppress(Exception):  # its first use will raise that again
            synchronous_client_class()

    thread = threading.Thread(target=import_client)
    thread.start()
    try:
        yield
    finally:
        thread.join()  # a child forked in the middle of an import could never finish it


class Client:
    """Each thread of each process gets a connection of its own."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        self._endpoint = endpoint
        self.seconds = seconds
        self._local = threading.local()

    def is_healthy(self) -> bool:
        try:
            with self._calling(_CONNECT_SECONDS) as client:
                return bool(client.check_health(diagnostic_url=f"{self._endpoint.url}/health"))
        except OpaError:
            return False

    def query(
        self, package: str, rule: str, document: Json, seconds: float | None = None, **flags: str
    ) -> dict[str, Json]:
        """OPA's whole reply, which has no `result` if the rule is undefined."""
        with self._calling(seconds or self.seconds) as client:
            reply = client.query_rule(document, package, rule, query_params=flags)
        if not isinstance(reply, dict):
            raise self._not_opa()
        return reply

    def put_policy(self, name: str, text: str) -> None:
        with self._calling(self.seconds) as client:
            client.update_policy_from_string(text, name, rego_compat=False)

    def put_data(self, path: str, document: dict[str, Json]) -> None:
        with self._calling(self.seconds) as client:
            client.update_or_create_data(document, path)

    def delete_policy(self, name: str) -> None:
        with self._calling(self.seconds, may_be_missing=True) as client:
            client.delete_policy(name)

    def delete_data(self, path: str) -> None:
        with self._calling(self.seconds, may_be_missing=True) as client:
            client.delete_data(path)

    def close(self) -> None:
        if getattr(self._local, "pid", None) == os.getpid():
            self._local.client.close_connection()

    @contextmanager
    def _calling(self, seconds: float, *, may_be_missing: bool = False) -> Iterator[Any]:
        import requests

        if getattr(self._local, "pid", None) != os.getpid():
            self._local.client, self._local.pid = self._connect(), os.getpid()
        self._local.client.timeout = (_CONNECT_SECONDS, seconds)
        where = f"OPA at {self._endpoint.url}"
        try:
            yield self._local.client
        except requests.HTTPError as error:
            if not (may_be_missing and error.response.status_code == requests.codes.not_found):
                raise self._refusal(error.response) from None
        except requests.exceptions.SSLError as error:
            hint = "Check opa_ca_file, and opa_client_cert if the sidecar wants one."
            raise OpaError(f"TLS with {where} failed: {_root_cause(error)}", hint) from None
        except requests.exceptions.JSONDecodeError:
            raise self._not_opa() from None
        except requests.RequestException as error:
            if isinstance(error, requests.ReadTimeout) or "Read timed out" in str(error):
                raise OpaNoAnswerError(f"{where} did not answer within {seconds:g} seconds") from None
            raise UnreachableError(f"{where} cannot be reached: {_root_cause(error)}") from None

    def _connect(self) -> Any:
        endpoint = self._endpoint
        certificate = tuple(str(file) for file in (endpoint.client_cert, endpoint.client_key) if file)
        client = synchronous_client_class()(
            ssl=str(endpoint.ca_file) if endpoint.ca_file else True,
            cert=certificate[0] if len(certificate) == 1 else certificate,
            token=endpoint.token,
            retries=0,
        )
        client.root_url = f"{endpoint.url}/v1"
        # No proxy, .netrc or CA bundle from the environment; and the client hides most statuses.
        client._session.trust_env = False
        client._session.hooks["response"].append(_raise_unless_successful)
        return client

    def _refusal(self, response: Any) -> OpaError:
        if response.status_code in (401, 403):
            return OpaError(
                f"OPA at {self._endpoint.url} refused the gate's token (HTTP {response.status_code})",
                "Set POLICY_GATE_OPA_TOKEN to a token that may read and write its policies and data.",
            )
        try:
            body = response.json()
            error = OpaRefusedError(f"OPA at {self._endpoint.url} refused the request: {body['message']}")
            error.problems = [problem for problem in body.get("errors", ()) if problem.get("message")]
        except (ValueError, LookupError, TypeError, AttributeError):
            if response.status_code in (502, 503, 504):
                return UnreachableError(
                    f"OPA at {self._endpoint.url} cannot be reached: HTTP {response.status_code}"
                )
            return self._not_opa(f" (HTTP {response.status_code})")
        return error

    def _not_opa(self, detail: str = "") -> OpaError:
        return OpaError(f"{self._endpoint.url} does not answer as OPA would{detail}")


def _raise_unless_successful(response: Any, **_: object) -> None:
    """A redirect counts as a failure too: following one would drop the input."""
    import requests

    writes_data = response.request.method in ("PUT", "DELETE") and "/v1/data/" in response.url
    if response.status_code != (requests.codes.no_content if writes_data else requests.codes.ok):
        raise requests.HTTPError(response=response)


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(getattr(error, "strerror", None) or error)
