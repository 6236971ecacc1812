"""Where the module of a unit lies."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import parse_qs

from policy_gate.errors import InputError
from policy_gate.model.credentials import without_credentials
from policy_gate.source import Span
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.sources import ModuleSources, split_subfolder
from policy_gate.terraform.problems import ModuleError
from policy_gate.terragrunt.config import Config

# Terragrunt takes any other source for a path, even one that does not start with a dot.
_REMOTE = re.compile(
    r"\w+::|[a-zA-Z][\w+.-]*://|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)/"
    r"|[\w.-]+\.(amazonaws|googleapis)\.com/"
)

_HOW_TO_SUPPLY = (
    "Add --fetch-modules, or map the source to a folder under [modules.sources] in policy-gate.toml. "
    "To go on without checking it, list the source in allow_missing under [modules]."
)


class Source(NamedTuple):
    address: str  # a path, or an address as a `module` block would have it
    version: str | None
    span: Span

    @property
    def is_remote(self) -> bool:
        return self.is_registry or bool(_REMOTE.match(self.address))

    @property
    def is_registry(self) -> bool:
        return self.version is not None

    @property
    def subfolder(self) -> str:
        """Where Terraform runs, within what is copied or fetched."""
        path = self.address.partition("?")[0].replace("\\", "/").split("://", 1)[-1]
        return path.partition("//")[2] or "."

    def unread(self, cause: InputError) -> ModuleError:
        reason = cause.message[:1].lower() + cause.message[1:]
        message = f'The unit\'s module ("{without_credentials(self.address)}") was not checked: {reason}'
        return ModuleError(message, self.span, cause.hint)


def source_of(config: Config) -> Source | None:
    section = config.launching.section if config.launching else None
    if section is None or not (address := section.text("source", "")):
        return None
    span = section.arguments["source"].span
    if not address.startswith("tfr://"):
        return Source(address.removeprefix("file://"), None, span)
    address, _, query = address.removeprefix("tfr://").partition("?")
    version = parse_qs(query).get("version", [section.text("version", "")])[0]
    return Source(address.lstrip("/"), version, span)


def module_folder(config: Config, source: Source, modules: ModuleSources) -> Folder:
    """Raises `InputError`."""
    if source.is_remote:
        try:
            folder = modules.locate(source.address, source.version or None)
        except InputError as error:
            raise (error if modules.remote else error.replaced(hint=_HOW_TO_SUPPLY)) from None
    else:
        repository = config.session.repository
        folder = Folder(
            repository.snapshot,
            repository.locate(config.folder, source.address.partition("?")[0].replace("\\", "/")),
        )
    path = posixpath.normpath(folder.path)
    if folder.snapshot.tree.kind(path) != "folder":
        raise InputError(f"There is no folder {folder.snapshot.shown(path)}")
    folder.snapshot.tree.names(path)  # it may be a submodule that cannot be read
    return Folder(folder.snapshot, path)


def copied_root(config: Config, source: Source | None) -> str | None:
    """The folder that Terragrunt copies for a local source: what stands before any `//`."""
    if source is None:
        return config.folder
    if source.is_remote:
        return None
    path = source.address.partition("?")[0].replace("\\", "/")
    return posixpath.normpath(config.session.repository.locate(config.folder, path.partition("//")[0]))


def package_root(source: Source | None, module: Folder) -> str:
    """The folder that Terragrunt fetches for a remote source, as far as the module's tree has it."""
    subfolder = posixpath.normpath(split_subfolder(source.address)[1]) if source else "."
    top = module.join("../" * len(PurePosixPath(subfolder).parts))
    return "." if top.partition("/")[0] == ".." else top
