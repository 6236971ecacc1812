"""Find the root modules among a repository's folders."""

import os
import posixpath
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, InputError
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.limits import enforcing
from policy_gate.model.snapshot import Snapshot
from policy_gate.storage.local import relative, repository_of, shown_path
from policy_gate.terraform.calls import local_module_folders
from policy_gate.terraform.loading.files import is_template_name

TOOL_FOLDERS = frozenset({".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules", "__MACOSX"})

AUTOMATIC_VARIABLES = re.compile(r"(terraform|.*\.auto)\.tfvars(\.json)?")
_KEEPS_STATE = re.compile(rb'^\s*(backend\s+"|cloud\s*\{)|"backend"\s*:', re.MULTILINE)


def find_root_modules(folder: Path, settings: Settings, declared: Collection[str] = ()) -> list[str]:
    """The paths of the root modules at or under a local folder. `declared` ones count even if called."""
    boundary = (settings.root or repository_of(folder.resolve()) or folder).resolve()
    if not folder.resolve().is_relative_to(boundary):
        raise InputError(f'The folder is outside the root folder "{settings.root}"', file=str(folder))

    def is_left_out(place: Path) -> bool:
        return bool(settings.exclude) and is_excluded(shown_path(place.resolve(), boundary), settings.exclude)

    def included(paths: Iterable[str]) -> dict[str, str]:
        places = {Path(path).resolve(): os.path.normpath(path) for path in paths}
        return {relative(place, boundary): path for place, path in places.items() if not is_left_out(place)}

    found = included(_folders_with_templates(folder, is_left_out))
    top = snapshot_of_folder(
        boundary, replace(settings.limits, files=sys.maxsize, unpacked_bytes=sys.maxsize)
    )
    with enforcing(settings.limits):
        roots = {root: found[root] for root in root_modules(top, found)} | included(declared)
    return [roots[root] for root in sorted(roots)]


def holds_templates(names: Sequence[str]) -> bool:
    return any(map(is_template_name, names))


def is_excluded(folder: str, patterns: Sequence[str]) -> bool:
    """As in `.gitignore`: a pattern with no slash matches a folder's name at any depth."""
    names = [] if folder == "." else folder.split("/")
    return any(_starts_with(names, pattern) for pattern in patterns)


def _starts_with(names: list[str], pattern: str) -> bool:
    steps = [step for step in pattern.split("/") if step not in ("", ".")]
    if not steps:
        return not names  # "." is the top folder's own stack
    reached = {0}  # how many of the names the steps so far can have matched
    for step in steps if "/" in pattern.rstrip("/") else ["**", *steps]:
        if step == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {
                index + 1 for index in reached if index < len(names) and fnmatchcase(names[index], step)
            }
    return bool(reached)


def root_modules(top: Snapshot, folders: Collection[str]) -> list[str]:
    """Those of a tree's folders that must be checked for all of them to be."""
    calls = {folder: _called_by(replace(top, root=folder)) - {folder} for folder in folders}
    called = set().union(*calls.values())
    roots = [folder for folder in folders if folder not in called or _is_deployed(top, folder)]
    reached: set[str] = set()

    def reach(start: str) -> None:
        pending = [start]
        while pending:
            if (folder := pending.pop()) not in reached:
                reached.add(folder)
                pending += calls.get(folder, ())

    for root in roots:
        reach(root)
    for folder in sorted(folders):  # modules that only call each other would otherwise go unchecked
        if folder not in reached:
            roots.append(folder)
            reach(folder)
    return sorted(roots)


def _folders_with_templates(top: Path, is_left_out: Callable[[Path], bool]) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list the folder: {error.strerror}", file=error.filename)

    for folder, subfolders, files in os.walk(top, onerror=refuse):
        subfolders[:] = [
            name for name in subfolders if name not in TOOL_FOLDERS and not is_left_out(Path(folder, name))
        ]
        if holds_templates(files):
            yield folder


def _templates(snapshot: Snapshot, folder: str) -> Iterator[bytes]:
    for name in snapshot.tree.names(folder):
        if holds_templates([name]):
            yield snapshot.tree.read(posixpath.normpath(posixpath.join(folder, name)))


def _called_by(snapshot: Snapshot) -> set[str]:
    """A folder that cannot be read calls nothing: checking it will say what is wrong."""
    try:
        may_call = any(b"module" in content for content in _templates(snapshot, snapshot.root))
        return local_module_folders(snapshot) if may_call else set()
    except GateError:
        return set()


def _is_deployed(top: Snapshot, folder: str) -> bool:
    """Variable values or a backend of its own show that a called folder is also used as a root."""
    try:
        return any(map(AUTOMATIC_VARIABLES.fullmatch, top.tree.names(folder))) or any(
            map(_KEEPS_STATE.search, _templates(top, folder))
        )
    except GateError:
        return True
