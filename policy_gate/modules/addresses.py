"""What kind of place a module's source names.

The forms are narrower than a URL's, so that git, ssh and our own client cannot disagree about the host.
"""

import hashlib
import re
from dataclasses import dataclass, field, replace
from typing import TypeAlias
from urllib.parse import parse_qsl, unquote, unquote_plus

from policy_gate.errors import InputError
from policy_gate.rfs.names import NAME
from policy_gate.terraform.loading.sources import NotFetchedError, split_subfolder

_HOST = r"(?P<host>[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])"
_PORT = r"(?::(?P<port>[0-9]{1,5}))?"
_SSH_USER = r"(?P<user>[A-Za-z0-9_][A-Za-z0-9_.-]*)"
_WEB = re.compile(
    rf"(?P<scheme>https?)://(?:(?P<user>[\w.~%!$&'()*+,;=:-]*)@)?{_HOST}{_PORT}"
    r"(?P<path>/[^?#\\]*)?(?:\?(?P<query>[^#]*))?(?:#.*)?",
    re.ASCII | re.IGNORECASE,
)
_SSH = re.compile(rf"(?P<scheme>ssh)://(?:{_SSH_USER}@)?{_HOST}{_PORT}(?P<path>/[^?#\\]*)")
_SCP = re.compile(rf"{_SSH_USER}@{_HOST}:(?P<path>[^?#\\-][^?#\\]*)")
_SHORTHAND = re.compile(r"(?:github\.com|bitbucket\.org)/[\w.-]+/[\w.-]+/?", re.ASCII)
_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
_REGISTRY = re.compile(rf"(?:{_HOST}{_PORT}/)?(?P<path>{_NAME}/{_NAME}/[a-z0-9]{{1,64}})")
_PRIVATE = re.compile(
    r"rf://(?P<host>rfs\.(?P<region>[a-z0-9-]+)\.myhuaweicloud\.[a-z]+)"
    rf"(?P<path>/private/[A-Za-z0-9_-]+/(?P<module>{NAME}))\?version==(?P<version>[0-9][0-9A-Za-z.+-]*)"
)
_REF = re.compile(r"(?!.*\.\.)[^\s~^:?*\[\\-][^\s~^:?*\[\\]*")
_USUAL_PORTS = {"http": 80, "https": 443, "ssh": 22}

ARCHIVE_KINDS = ("zip", "tar.gz", "tgz", "tar.bz2", "tar.tbz2", "tbz2", "tar.xz", "txz")


@dataclass(frozen=True, slots=True)
class Url:
    scheme: str  # "scp" stands for `user@host:path`
    host: str
    port: int | None
    path: str
    user: str = field(default="", repr=False)  # with the password, if there is one
    query: str = field(default="", repr=False)

    @property
    def server(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def origin(self) -> tuple[str, str]:
        return self.scheme, self.server

    @property
    def shown(self) -> str:
        """Without the query or a password. A user's name over HTTP is often a token."""
        return self.written(self.user if self.scheme in ("ssh", "scp") else "")

    def written(self, user: str) -> str:
        place = f"{user}@{self.server}" if user else self.server
        return f"{place}:{self.path}" if self.scheme == "scp" else f"{self.scheme}://{place}{self.path}"


@dataclass(frozen=True, slots=True)
class GitAddress:
    url: Url
    ref: str | None  # None for the default branch

    @property
    def name(self) -> str:
        return f"git::{self.url.shown}" + (f"?ref={self.ref}" if self.ref else "")


@dataclass(frozen=True, slots=True)
class WebAddress:
    """An archive, or a page that says where the module is."""

    url: Url
    archive: str | None  # one of ARCHIVE_KINDS
    checksum: str | None

    @property
    def name(self) -> str:
        """A query may hold a token, but it may also choose the file, so a short digest stands for it."""
        digest = hashlib.sha256(self.url.query.encode()).hexdigest()[:12]
        return self.url.shown + (f"#{digest}" if self.url.query else "")


@dataclass(frozen=True, slots=True)
class RegistryAddress:
    url: Url  # its path is /NAMESPACE/NAME/SYSTEM
    constraint: str | None

    @property
    def name(self) -> str:
        return self.url.server + self.url.path


@dataclass(frozen=True, slots=True)
class PrivateAddress:
    """A private module of RFS."""

    url: Url
    region: str
    module: str
    version: str

    @property
    def name(self) -> str:
        return f"{self.url.shown}?version=={self.version}"


Address: TypeAlias = GitAddress | WebAddress | RegistryAddress | PrivateAddress


def parse_source(source: str, version: str | None, registry: str) -> tuple[Address, str]:
    """The package, and the folder in it. `registry` is the host of an address that names none."""
    package, subfolder = split_subfolder(source)
    match = _REGISTRY.fullmatch(package)
    if match is None or _SHORTHAND.fullmatch(package):
        is_private = source.startswith("rf://")
        found = (_private_address(package), subfolder) if is_private else parse_location(source)
        if version:
            hint = "Its source gives the version already." if is_private else "For git, write ?ref=TAG."
            raise InputError("Only a registry's module has a version", hint)
        return found
    url = parse_url(f"https://{package}" if match["host"] else f"https://{registry}/{package}")
    return RegistryAddress(url, version and " ".join(version.split())), subfolder


def parse_location(source: str) -> tuple[GitAddress | WebAddress, str]:
    """The same for what a registry or a page may point at."""
    package, subfolder = split_subfolder(source)
    if not source.isprintable():
        raise InputError("Its address holds a control character")
    forced = re.match(r"([A-Za-z0-9]+)::", package)
    kind, package = (forced[1], package[forced.end() :]) if forced else (None, package)
    place, _, query = package.partition("?")
    if kind in (None, "git") and _SHORTHAND.fullmatch(place):
        kind, place = "git", f"https://{place.rstrip('/').removesuffix('.git')}.git"
    if kind == "git" or (kind is None and place.startswith("git@")):
        return _git_address(place, query), subfolder
    if kind in (None, "http", "https") and package.lower().startswith(("http://", "https://")):
        return _web_address(parse_url(package)), subfolder
    raise NotFetchedError("Only git repositories, registries and HTTP archives can be fetched")


def parse_url(text: str) -> Url:
    match = _WEB.fullmatch(text) if text.isprintable() else None
    if match is None:
        raise NotFetchedError("It leads to an address that is not a valid HTTPS URL")
    return _url(match)


def _url(match: re.Match[str]) -> Url:
    parts = {name: text for name, text in match.groupdict().items() if text}
    scheme, port = parts.get("scheme", "scp").lower(), int(parts.get("port", 0))
    if port > 0xFFFF:
        raise NotFetchedError(f"{port} is not a port")
    return Url(
        scheme,
        parts["host"].lower(),
        None if port in (0, _USUAL_PORTS.get(scheme)) else port,
        parts.get("path", "/"),
        parts.get("user", ""),
        parts.get("query", ""),
    )


def _private_address(package: str) -> PrivateAddress:
    match = _PRIVATE.fullmatch(package)
    if match is None:
        form = "rf://rfs.REGION.myhuaweicloud.com/private/DOMAIN_ID/NAME?version==1.2.3"
        raise NotFetchedError(f"A private module's source must look like {form}")
    url = Url("rf", match["host"], None, match["path"])
    return PrivateAddress(url, match["region"], match["module"], match["version"])


def _git_address(place: str, query: str) -> GitAddress:
    options = dict(reversed(parse_qsl(query, keep_blank_values=True)))  # Terraform takes a key's first value
    if options.keys() - {"ref", "depth"}:
        raise NotFetchedError(
            "Of a git address's query, only ref and depth are supported",
            "Give git its keys and passwords through ssh-agent or a credential helper.",
        )
    ref = options.get("ref") or None
    if ref and not (ref.isprintable() and _REF.fullmatch(ref)):
        raise InputError("Its ref is not the name of a tag, a branch or a commit", "Correct the source.")
    return GitAddress(git_url(place), ref)


def git_url(text: str) -> Url:
    match = _WEB.fullmatch(text) or _SSH.fullmatch(text) or _SCP.fullmatch(text)
    if match is None:
        raise NotFetchedError("A git address must start with https://, ssh:// or USER@HOST:")
    url = _url(match)
    # Git takes "@[" anywhere for the start of a host, and ".." would climb out of an `insteadOf` prefix.
    path = unquote(url.path)
    if ".." in path.split("/") or re.search(r"[\[\]\\]", path) or not path.isprintable():
        raise NotFetchedError('The path of a git address cannot hold "..", brackets or backslashes')
    return replace(url, path=url.path.rstrip("/") or "/")


def _web_address(url: Url) -> WebAddress:
    """`archive` and `checksum` are for the client. The rest of the query goes out as written."""
    own: dict[str, str] = {}
    rest = []
    for parameter in filter(None, url.query.split("&")):
        name, _, value = parameter.partition("=")
        if name in ("archive", "checksum"):
            own[name] = unquote_plus(value)
        else:
            rest.append(parameter)
    by_suffix = next((kind for kind in ARCHIVE_KINDS if url.path.endswith(f".{kind}")), None)
    archive = own.get("archive") or by_suffix
    if archive not in (None, *ARCHIVE_KINDS):
        raise NotFetchedError(f"An archive must be one of: {', '.join(ARCHIVE_KINDS)}")
    return WebAddress(replace(url, query="&".join(rest)), archive, own.get("checksum"))
