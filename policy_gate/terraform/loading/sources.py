"""Where the code of a called module lies."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple, Protocol

from policy_gate.errors import GateError, InputError
from policy_gate.model.pin import FetchedModule
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.versions import admits
from policy_gate.source import decode_text
from policy_gate.terraform.loading.files import Folder

_REGISTRIES = ("registry.terraform.io/", "registry.opentofu.org/")
_SHORTHAND = re.compile(r"((?:git::)?(?:github\.com|bitbucket\.org)/[^/]+/[^/]+)/(.+)")
_OTHER_WAYS = (
    "map the source to a folder under [modules.sources] in policy-gate.toml. "
    "To go on without checking it, list the source in allow_missing under [modules]."
)


class NotFetchedError(InputError):
    """The source is of a kind, or on a host, that is not fetched. Its code may still be installed."""


class RemoteModules(Protocol):
    """Fetches for one stack, and keeps count."""

    fetched: list[FetchedModule]
    notes: list[GateError]

    def folder(self, source: str, version: str | None) -> Folder:
        """Where the code of a source that is not local lies. Raises `InputError` or `LimitError`."""


class DataFolder(NamedTuple):
    """The folder `modules` of what TF_DATA_DIR names, in place of `.terraform/modules`."""

    snapshot: Snapshot
    spellings: Sequence[str]  # how `init` may have written its path


@dataclass(frozen=True, slots=True)
class ModuleSources:
    mapped: Mapping[str, Snapshot] = field(default_factory=dict)  # by remote source
    allow_missing: Sequence[str] = ()  # sources, in which `*` matches any run of characters
    remote: RemoteModules | None = None
    data_folder: DataFolder | None = None
    uninstalled: Set[str] = frozenset()  # the keys of calls whose installed code is known to be another's

    @property
    def lie_apart(self) -> bool:
        """Whether a module's files can be outside the stack's own tree."""
        return bool(self.mapped or self.remote or self.data_folder)

    def allows(self, source: str) -> bool:
        package = split_subfolder(source)[0]
        spellings = {source, source.partition("?")[0], package, package.partition("?")[0]}
        patterns = [re.sub(r"[\[?]", r"[\g<0>]", pattern) for pattern in self.allow_missing]
        return any(fnmatchcase(spelling, pattern) for pattern in patterns for spelling in spellings)

    def locate(
        self, source: str, version: str | None = None, installed: "Installed | None" = None, key: str = ""
    ) -> Folder:
        """The code of a source that is not local: mapped, else fetched, else installed under `key`.

        Raises `InputError`, with a hint on how to supply it.
        """
        if folder := self.folder(source):
            return folder
        missing = InputError("Its code is not here")
        advice = f"Add --fetch-modules, run `tofu init` or `terraform init` first, or {_OTHER_WAYS}"
        if self.remote:
            try:
                return self.remote.folder(source, version)
            except NotFetchedError as error:
                missing = error
                advice = f"{error.hint or ''} You can also run `init` first, or {_OTHER_WAYS}".lstrip()
        try:
            if (
                installed
                and key not in self.uninstalled
                and (folder := installed.folder(key, source, version))
            ):
                return folder
        except InputError as error:
            missing = error
        raise missing.replaced(hint=advice)

    def folder(self, source: str) -> Folder | None:
        """A mapping with the query wins, since that names the version. Then the deepest folder does."""
        exact = [(source, "."), *_above(source), split_subfolder(source)]
        for name, below in (*exact, *((name.partition("?")[0], below) for name, below in exact)):
            for written, snapshot in self.mapped.items():
                if _short(written) == _short(name):
                    return Folder(snapshot, Folder(snapshot, snapshot.root).join(below))
        return None


def _above(source: str) -> list[tuple[str, str]]:
    """`github.com/a/b/c//d` is also the folder `d` of `github.com/a/b/c`."""
    address, mark, query = source.partition("?")
    package, slashes, subfolder = address.partition("//")
    is_twofold = slashes and _SHORTHAND.fullmatch(package)
    return [(package + mark + query, subfolder)] if is_twofold else []


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def local_folder(caller: Folder, source: str) -> Folder:
    """Terraform joins the path as text, then follows its links. So `..` in the module starts from there."""
    return Folder(caller.snapshot, caller.snapshot.tree.resolve(_joined(caller, source)))


def _joined(folder: Folder, path: str) -> str:
    return folder.join(path.replace("\\", "/"))


def split_subfolder(source: str) -> tuple[str, str]:
    """`git::https://host/repo.git//vpc?ref=v1` is the folder `vpc` of `git::https://host/repo.git?ref=v1`.

    In the shorthand `github.com/acme/modules/vpc`, one slash does the same.
    """
    address, mark, query = source.partition("?")
    scheme, separator, rest = address.rpartition("://")
    package, _, subfolder = rest.partition("//")
    if not separator and (short := _SHORTHAND.fullmatch(package)):
        package, subfolder = short[1], f"{short[2]}/{subfolder}".strip("/")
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

    def __init__(self, snapshot: Snapshot, data_folder: DataFolder | None = None) -> None:
        self._root, self._data_folder = Folder(snapshot, snapshot.root), data_folder

    @cached_property
    def _entries(self) -> dict[str, tuple[str, str, str]]:
        snapshot, path = self._root.snapshot, self._root.join(".terraform/modules/modules.json")
        if self._data_folder:
            snapshot, path = self._data_folder.snapshot, "modules.json"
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
        if version and installed_version and not admits(version, installed_version):
            raise InputError(f"init installed version {installed_version}, which is not {version}")
        if self._data_folder is None:
            return Folder(self._root.snapshot, _joined(self._root, path))
        path = posixpath.normpath(path.replace("\\", "/"))
        for spelling in self._data_folder.spellings:
            if path.startswith(start := posixpath.normpath(spelling) + "/"):
                return Folder(self._data_folder.snapshot, path.removeprefix(start))
        raise InputError("init installed it somewhere else than TF_DATA_DIR now names")


def _same_source(written: str, installed: str) -> bool:
    (address, subfolder, query), (other, other_subfolder, other_query) = map(_identity, (written, installed))
    return query == other_query and posixpath.normpath(f"{address}/{subfolder}") == posixpath.normpath(
        f"{other}/{other_subfolder}"
    )
