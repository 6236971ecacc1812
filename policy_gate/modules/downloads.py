"""Archives over HTTP, and the pages that point at modules."""

import hashlib
import posixpath
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html.parser import HTMLParser

from policy_gate.archives.tars import read_tar
from policy_gate.archives.zips import read_zip
from policy_gate.errors import InputError
from policy_gate.limits import MIB, Limits
from policy_gate.modules import git, web
from policy_gate.modules.access import MOST_HOPS, Access
from policy_gate.modules.addresses import GitAddress, Url, WebAddress, parse_location
from policy_gate.modules.package import Package, Release

_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # by the length of a digest


def release_at(
    address: GitAddress | WebAddress,
    access: Access,
    commit: str | None = None,
    authorization: Callable[[Url], str | None] | None = None,
) -> Release:
    """`commit` is wanted in place of the one that a git address names today."""
    folder, authorization = ".", authorization or access.basic
    for _ in range(MOST_HOPS):
        if isinstance(address, GitAddress):
            return replace(git.release_at(address, access, commit), folder=folder)
        if address.archive:
            content = web.get(address.url, access, authorization).content
            _verify(content, address.checksum)
            files = partial(unpack, content, address.archive, address.url.server, access.limits)
            return Release(files, sha256=hashlib.sha256(content).hexdigest(), folder=folder)
        query = "&".join(filter(None, [address.url.query, "terraform-get=1"]))
        reply = web.get(replace(address.url, query=query), access, authorization)
        address, above = pointed_at(reply, reply.headers.get("X-Terraform-Get") or _meta_tag(reply.content))
        folder = posixpath.normpath(posixpath.join(above, folder))
    raise InputError("The pages that should say where it is keep pointing at others")


def pointed_at(reply: web.WebReply, location: object) -> tuple[GitAddress | WebAddress, str]:
    if not location or not isinstance(location, str):
        hint = (
            "If the address is an archive's, say so with ?archive=zip. "
            "If it is a repository's, put git:: first."
        )
        raise InputError(f"{reply.url.server} does not say where the module's code is", hint)
    if location.startswith(("/", "./", "../")):
        path, mark, query = location.partition("?")
        start = 2 if path.startswith("//") else 0
        place, slashes, subfolder = path[start:].partition("//")  # joining would drop the double slash
        location = reply.absolute(path[:start] + place) + slashes + subfolder + mark + query
    return parse_location(location)


class _MetaTags(HTMLParser):
    location: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "meta" and ("name", "terraform-get") in attrs:
            self.location = self.location or dict(attrs).get("content")


def _meta_tag(page: bytes) -> str | None:
    tags = _MetaTags()
    with suppress(AssertionError):  # how the parser refuses a malformed declaration
        tags.feed(page[: MIB // 16].decode("utf-8", "replace"))
    return tags.location


def _verify(content: bytes, checksum: str | None) -> None:
    if checksum is None:
        return
    named, _, wanted = checksum.lower().rpartition(":")
    algorithm = _ALGORITHMS.get(len(wanted))
    if algorithm is None or named not in ("", algorithm):
        raise InputError(
            "Its checksum is not an MD5, SHA-1, SHA-256 or SHA-512", "Write checksum=sha256:HEX."
        )
    found = hashlib.new(algorithm, content).hexdigest()
    if found != wanted:
        hint = "If the archive was meant to change, correct the checksum."
        raise InputError(
            f"The archive's {algorithm} is {found}, which is not the checksum in its address", hint
        )


def unpack(content: bytes, kind: str, name: str, limits: Limits) -> Package:
    if kind == "zip":
        contents = read_zip(content, name, limits)
    else:
        contents = read_tar(content, name, limits, "bz2" if "bz2" in kind else "xz" if "xz" in kind else "gz")
    for member in contents.members:
        if "\\" in member.name:  # on Linux, "a\b.tf" is a template of the top folder
            raise contents.refusal(member.name, "has a backslash, which systems unpack in different ways")
    return Package(contents.files)
