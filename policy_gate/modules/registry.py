"""The module registry protocol: discovery, the list of versions, and where one of them lies."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from policy_gate.errors import InputError
from policy_gate.model.versions import newest
from policy_gate.modules import downloads, web
from policy_gate.modules.access import Access, UnavailableError, token_variable
from policy_gate.modules.addresses import RegistryAddress, Url, parse_url
from policy_gate.modules.package import Release

T = TypeVar("T")


def release_at(address: RegistryAddress, access: Access, version: str | None, commit: str | None) -> Release:
    """`version` is wanted in place of the newest that the call allows."""
    registry = _Registry(address, access)
    latest = registry.newest_version()
    version = version or latest
    reply = registry.get(registry.route(f"{version}/download"))
    answer = _read(reply, dict) if reply.content.lstrip().startswith(b"{") else {}
    location, folder = downloads.pointed_at(
        reply, answer.get("location") or reply.headers.get("X-Terraform-Get")
    )
    shares_token = answer.get("use_registry_credentials") is True
    release = downloads.release_at(location, access, commit, registry.authorization if shares_token else None)
    return replace(
        release,
        version=version,
        folder=posixpath.normpath(posixpath.join(release.folder, folder)),
        newer=latest if newest([version, latest], address.constraint) != version else None,
    )


class _Registry:
    def __init__(self, address: RegistryAddress, access: Access) -> None:
        self._address, self._access = address, access
        reply = self.get(replace(address.url, path="/.well-known/terraform.json"))
        self._base = parse_url(reply.absolute(_read(reply, lambda services: str(services["modules.v1"]))))

    def route(self, tail: str) -> Url:
        return replace(self._base, path=f"{self._base.path.rstrip('/')}{self._address.url.path}/{tail}")

    def authorization(self, url: Url) -> str | None:
        home = self._address.url
        return self._access.bearer(home) if url.origin == home.origin else None

    def get(self, url: Url) -> web.WebReply:
        try:
            return web.get(url, self._access, self.authorization)
        except web.WebError as error:
            if error.status not in (401, 403, 404):
                raise
            variable = token_variable(self._address.url)
            raise error.replaced(hint=f"Check the address, and the token in {variable}.") from None

    def newest_version(self) -> str:
        reply, constraint = self.get(self.route("versions")), self._address.constraint
        versions = _read(
            reply, lambda found: [str(each["version"]) for each in found["modules"][0]["versions"]]
        )
        chosen = newest(versions, constraint)
        if chosen is None:
            latest = newest(versions, None)
            hint = (
                f"Its newest is {latest}."
                if latest
                else "A pre-release must be asked for by its exact version."
            )
            wanted = f'version that "{constraint}" allows' if constraint else "released version"
            raise InputError(f"The registry has no {wanted}", hint)
        return chosen


def _read(reply: web.WebReply, take: Callable[[Any], T]) -> T:
    try:
        return take(json.loads(reply.content))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UnavailableError(f"{reply.url.server} does not answer as a module registry does") from None
