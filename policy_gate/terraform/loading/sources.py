"""Where the code of a called module lies."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from policy_gate.errors import InputError
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import decode_text
from policy_gate.terraform.loading.files import Folder

_MANIFEST = ".terraform/modules/modules.json"
_REGISTRIES = ("registry.terraform.io/", "registry.opentofu.org/")


@dataclass(frozen=True, slots=True)
class ModuleSources:
    mapped: Mapping[str, Snapshot] = field(default_factory=dict)  # by remote source
    allow_missing: Sequence[str] = ()  # sources, in which `*` matches any run of characters

    def allows(self, source: str) -> bool:
        package = split_subfolder(source)[0]
        spellings = {source, source.partition("?")[0], package, package.partition("?")[0]}
        patterns = [re.sub(r"[\[?]", r"[\g<0>]", pattern) for pattern in self.allow_missing]
        return any(fnmatchcase(spelling, pattern) for pattern in patterns for spelling in spellings)

    def folder(self, source: str) -> Folder | None:
        """The closest entry wins: the whole source, then without its query, then without its subfolder."""
        package, subfolder = split_subfolder(source)
        for name, below in (
            (source, "."),
            (source.partition("?")[0], "."),
            (package, subfolder),
            (package.partition("?")[0], subfolder),
        ):
            for written, snapshot in self.mapped.items():
                if _short(written) == _short(name):
                    return Folder(snapshot, Folder(snapshot, snapshot.root).join(below))
        return None


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def local_folder(caller: Folder, source: str) -> Folder:
    return Folder(caller.snapshot, caller.join(source.replace("\\", "/")))


def split_subfolder(source: str) -> tuple[str, str]:
    """`git::https://host/repo.git//vpc?ref=v1` is the folder `vpc` of `git::https://host/repo.git?ref=v1`."""
    address, mark, query = source.partition("?")
    scheme, separator, rest = address.rpartition("://")
    package, _, subfolder = rest.partition("//")
    return scheme + separator + package + mark + query, subfolder or "."


def _short(source: str) -> str:
    for registry in _REGISTRIES:
        source = source.removeprefix(registry)
    return source


def _identity(source: str) -> tuple[str, str, str]:
    """What survives the rewriting that `init` gives shorthands such as `github.com/a/b`."""
    package, subfolder = split_subfolder(_short(source))
    address, _, query = package.partition("?")
    address = address.rpartition("::")[2].rpartition("://")[2].rpartition("@")[2]
    address = address.replace(":", "/").rstrip("/").removesuffix(".git").lower()
    return address, posixpath.normpath(subfolder), "&".join(sorted(query.split("&")))


class Installed:
    """The modules that `init` has downloaded."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._root = Folder(snapshot, snapshot.root)

    @cached_property
    def _entries(self) -> dict[str, tuple[str, str, str]]:
        snapshot, path = self._root.snapshot, self._root.join(_MANIFEST)
        if snapshot.tree.kind(path) != "file":
            return {}
        try:
            modules = json.loads(decode_text(snapshot.read(path), snapshot.shown(path)))["Modules"]
            return {
                str(item["Key"]): (str(item["Source"]), str(item.get("Version", "")), str(item["Dir"]))
                for item in modules
            }
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{snapshot.shown(path)} is not a list of installed modules") from None

    def folder(self, key: str, source: str, version: str | None) -> Folder | None:
        """Raises `InputError` if other code was installed than the call now asks for."""
        if key not in self._entries:
            return None
        installed_source, installed_version, path = self._entries[key]
        if not _same_source(source, installed_source):
            raise InputError("init installed it from another source")
        if version and installed_version and not _admits(version, installed_version):
            raise InputError(f"init installed version {installed_version}, which is not {version}")
        return local_folder(self._root, path)


def _same_source(written: str, installed: str) -> bool:
    (address, subfolder, query), (other, other_subfolder, other_query) = map(_identity, (written, installed))
    return query == other_query and posixpath.normpath(f"{address}/{subfolder}") == posixpath.normpath(
        f"{other}/{other_subfolder}"
    )


def _admits(constraint: str, version: str) -> bool:
    found = _release(version)
    for clause in constraint.split(","):
        match = re.fullmatch(r"\s*(~>|[<>!]=|[<>=]?)\s*v?(\d{1,9}(?:\.\d{1,9})*)\S*\s*", clause)
        if match is None:
            return False
        wanted, fixed = _release(match[2]), max(1, match[2].count("."))
        verdicts = {
            "": found == wanted,
            "=": found == wanted,
            "!=": found != wanted,
            "<": found < wanted,
            "<=": found <= wanted,
            ">": found > wanted,
            ">=": found >= wanted,
            "~>": found >= wanted and found[:fixed] == wanted[:fixed],
        }
        if not verdicts[match[1]]:
            return False
    return True


def _release(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d{1,9}", re.split(r"[-+]", version)[0])), 0, 0, 0][:3]
