"""Find the root modules among a repository's folders."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from policy_gate.config.settings import Settings
from policy_gate.errors import InputError
from policy_gate.gate.search.roots import Root, root_modules
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.limits import enforcing
from policy_gate.model.policy import BUILTIN
from policy_gate.model.snapshot import TERRAGRUNT_FILES, is_template_name
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import relative, repository_of, shown_path

TOOL_FOLDERS = frozenset({".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules", "__MACOSX"})
TEST_SUFFIX = "_test.tf"


def boundary_of(folder: Path, settings: Settings) -> Path:
    return (settings.root or repository_of(folder.resolve()) or folder).resolve()


def find_root_modules(
    folder: Path, settings: Settings, declared: Collection[str], created_by: Callable[[Root], Iterable[str]]
) -> list[Root]:
    """The root modules at or under a local folder, by their paths on the disk."""
    boundary = boundary_of(folder, settings)
    if not folder.resolve().is_relative_to(boundary):
        raise InputError(f'The folder is outside the root folder "{settings.root}"', file=str(folder))

    def is_left_out(place: Path) -> bool:
        return bool(settings.exclude) and is_excluded(shown_path(place.resolve(), boundary), settings.exclude)

    def included(paths: Iterable[str]) -> dict[str, str]:
        places = {Path(path).resolve(): os.path.normpath(path) for path in paths}
        return {relative(place, boundary): path for place, path in places.items() if not is_left_out(place)}

    sources = (policy.source.partition("#")[0] for policy in settings.policies)
    policies = {Path(os.path.realpath(each)) for each in sources if each != BUILTIN and not is_remote(each)}

    def is_wanted(place: Path, names: Sequence[str]) -> bool:
        if holds_only_test_names(names) and any(map(place.resolve().is_relative_to, policies - {boundary})):
            return False
        return holds_templates(names) and not holds_rule_tests(names)

    found = included(_folders(folder, is_left_out, is_wanted))
    top = snapshot_of_folder(
        boundary, replace(settings.limits, files=sys.maxsize, unpacked_bytes=sys.maxsize)
    )
    named = included(declared)
    paths = found | named

    def on_disk(root: Root) -> Root:
        return root._replace(path=paths[root.path])

    with enforcing(settings.limits):
        return list(map(on_disk, root_modules(top, found, named, lambda root: created_by(on_disk(root)))))


def holds_templates(names: Sequence[str]) -> bool:
    """A Terragrunt file counts as one, since it makes its folder a stack."""
    return any(is_template_name(name) or name.rpartition("/")[2] in TERRAGRUNT_FILES for name in names)


def holds_unit(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in TERRAGRUNT_FILES)


def holds_only_test_names(names: Sequence[str]) -> bool:
    return not holds_templates([name for name in names if not name.endswith(TEST_SUFFIX)])


def holds_rule_tests(names: Sequence[str]) -> bool:
    """Whether each template is the test of a rule beside it, as `policy new` writes them."""
    rules = {name.removesuffix(TEST_SUFFIX) + ".rego" for name in names if name.endswith(TEST_SUFFIX)}
    return bool(rules) and rules.issubset(names) and holds_only_test_names(names)


def is_excluded(folder: str, patterns: Sequence[str]) -> bool:
    """As in `.gitignore`: a pattern with no slash matches a folder's name at any depth, and `!` undoes."""
    names = [] if folder == "." else folder.split("/")
    verdicts: dict[int, bool] = {}  # for the folder and each above it, by the last pattern that matches
    for pattern in patterns:
        verdicts |= dict.fromkeys(_depths_matched(names, pattern.removeprefix("!")), pattern[:1] != "!")
    return any(verdicts.values())


def _depths_matched(names: list[str], pattern: str) -> set[int]:
    steps = [step for step in pattern.split("/") if step not in ("", ".")]
    if not steps:
        return set() if names else {0}  # "." is the top folder's own stack
    reached = {0}  # how many of the names the steps so far can have matched
    for step in steps if "/" in pattern.rstrip("/") else ["**", *steps]:
        if step == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {
                index + 1 for index in reached if index < len(names) and fnmatchcase(names[index], step)
            }
    return reached


def _folders(
    top: Path, is_left_out: Callable[[Path], bool], is_wanted: Callable[[Path, Sequence[str]], bool]
) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list the folder: {error.strerror}", file=error.filename)

    for folder, subfolders, files in os.walk(top, onerror=refuse):
        subfolders[:] = [
            name for name in subfolders if name not in TOOL_FOLDERS and not is_left_out(Path(folder, name))
        ]
        if is_wanted(Path(folder), files):
            yield folder
