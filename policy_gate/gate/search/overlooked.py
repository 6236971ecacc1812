"""Notes on what lies in the checked folders, and looks as if it counted, but was not read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.config.load import CONFIG_NAME, find_config
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, InputError
from policy_gate.gate.search import omissions
from policy_gate.gate.search.checkout import sparse_files
from policy_gate.gate.search.discovery import (
    TOOL_FOLDERS,
    boundary_of,
    holds_rule_tests,
    holds_templates,
    is_excluded,
)
from policy_gate.gate.search.roots import AUTOMATIC_VARIABLES, could_be_deployed
from policy_gate.gate.search.targets import VariableOption
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.limits import enforcing
from policy_gate.model.snapshot import TERRAGRUNT_FILES, is_stacks_name, is_template_name
from policy_gate.model.stack import ModuleUse
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.policysets.files import belongs
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, relative, repository_of, shown_path
from policy_gate.storage.submodules import is_absent_submodule

_MOST_BEHIND_LINK = 1000  # folders, since a link may lead to a whole disk
_BUILT = (".json", ".zip")
_NEAR_MISS = re.compile(r"[^.].*\.(tf|tofu|tf-?vars?|tvars)(\.?json)?(\.txt)?[ .]*", re.IGNORECASE)


def is_misnamed(name: str) -> bool:
    """Whether a name is nearly that of a template or a variable file, as `main.TF` is."""
    return bool(_NEAR_MISS.fullmatch(name)) and not (
        is_template_name(name) or name.endswith(VARIABLE_SUFFIXES)
    )


class Survey:
    """`uses` are the folders that the stacks read, or None if some stack was not read to its end.

    `checked` are the stacks' templates.
    """

    def __init__(
        self,
        settings: Settings,
        environment: Environment,
        variables: Sequence[VariableOption],
        uses: Sequence[ModuleUse] | None,
        checked: Iterable[object],
        *,
        recursive: bool,
    ) -> None:
        self._settings, self._environment, self._recursive = settings, environment, recursive
        self._read = None if uses is None else {use.folder for use in uses}
        self._checked = list(checked)
        self._passed = {name for use in uses or () for name in use.variable_files}
        tables = [table for stack in settings.stacks for table in (stack, *stack.environments.values())]
        self._given = _places([*variables, *(name for table in tables for name in table.var_files)])
        self._declared = _places(stack.path for stack in settings.stacks)
        self._stacks = set(self._declared)
        self._policies = _places(policy.source.partition("#")[0] for policy in settings.policies)
        # The nearest file is passed over only on purpose.
        self._configs = _places(str(path) for path in (settings.file, find_config(Path.cwd())) if path)
        self._found = defaultdict[omissions.Omission, dict[str, Path]](dict)

    def notes(self, templates: Sequence[str]) -> list[GateError]:
        tops = sorted(place for place in _places(templates or ["."]) if os.path.isdir(place))  # noqa: PTH112
        for place in _places(templates) - self._declared if self._declared else ():
            if place.parent in self._declared and is_template_name(place.name) and place not in tops:
                self._found[omissions.PARTS][shown_path(place, boundary_of(place.parent, self._settings))] = (
                    place
                )
        for place in self._declared:
            # A plan or a zip may be made only for the run that checks it.
            if (
                not os.path.lexists(place)
                and place.suffix not in _BUILT
                and place not in self._checked_folders
            ):
                self._found[omissions.MISSING][shown_path(place, place.parent)] = place
            elif self._is_passed_over(place):
                self._found[omissions.FILE_ENTRIES][
                    shown_path(place, boundary_of(place.parent, self._settings))
                ] = place
        if not templates:
            self._note_stacks_outside(tops[0])
        self._stacks.update(tops)
        for top in tops:
            self._search(top, tops)
        for repository in set(filter(None, map(repository_of, [*tops, *self._policies]))):
            self._note_sparse_files(repository, tops)
        found = self._found.pop(omissions.VARIABLES, {})
        variables = {shown: path for shown, path in found.items() if shown not in self._passed}
        notes = omissions.VARIABLES.notes(
            shown for shown, path in variables.items() if _real(path) not in self._given
        )
        return notes + [note for kind, paths in self._found.items() for note in kind.notes(paths)]

    def _note_stacks_outside(self, here: Path) -> None:
        """Beside its config, a run with no template seems to be of all that the config lists."""
        if self._settings.file and _real(self._settings.file.parent).is_relative_to(here):
            for place in self._declared:
                if not place.is_relative_to(here) and os.path.lexists(place):
                    self._found[omissions.OUTSIDE][Path(os.path.relpath(place, here)).as_posix()] = place

    def _note_sparse_files(self, repository: Path, tops: Sequence[Path]) -> None:
        try:
            absent = sparse_files(repository, self._environment)
        except InputError:
            self._found[omissions.PERHAPS_SPARSE][shown_path(repository, repository)] = repository
            return
        for path in absent:
            if any(path.is_relative_to(top) and belongs(relative(path, top)) for top in self._policies):
                self._found[omissions.SPARSE][shown_path(path, repository)] = path
            elif holds_templates([path.name]) or path.name.endswith(VARIABLE_SUFFIXES):
                shown = shown_path(path, repository)
                is_searched = TOOL_FOLDERS.isdisjoint(shown.split("/")) and any(
                    map(path.is_relative_to, tops)
                )
                is_called = shown_path(path.parent, repository) in (self._read or ())
                if is_called or (is_searched and not is_excluded(shown, self._settings.exclude)):
                    self._found[omissions.SPARSE][shown] = path

    def _is_passed_over(self, entry: Path) -> bool:
        """Whether the entry names one file, and some template of its folder was checked only without it."""
        folder, checked = entry.parent, self._checked_folders
        if not is_template_name(entry.name) or folder not in checked or not os.path.isfile(entry):  # noqa: PTH113
            return False
        others = (each for each in folder.iterdir() if is_template_name(each.name) and each not in checked)
        return entry not in checked or (folder not in self._declared and any(others))

    def _search(self, top: Path, tops: Sequence[Path]) -> None:
        boundary = boundary_of(top, self._settings)
        if not top.is_relative_to(boundary):
            return

        def add(kind: omissions.Omission, path: Path) -> None:
            if not is_excluded(shown := shown_path(path, boundary), self._settings.exclude):
                self._found[kind][shown] = path

        if (config := find_config(top)) and _real(config) not in self._configs:
            add(omissions.CONFIGS, _real(config.parent) / CONFIG_NAME)
        self._note_excluded_stacks(top, boundary)
        elsewhere: set[Path] = set()  # other stacks, whose files are not this run's business
        for name, subfolders, files in os.walk(top):
            folder = Path(name)
            subfolders[:] = [each for each in subfolders if self._is_searched(folder / each, boundary)]
            if whole := self._kind_of_folder(folder, files, boundary):
                add(whole, folder)
                continue
            has_templates = holds_templates(files)
            is_stack = has_templates and (self._recursive or folder in self._stacks)
            if has_templates and not is_stack and shown_path(folder, boundary) not in (self._read or ()):
                elsewhere.add(folder)
                if self._read is not None:
                    add(omissions.FOLDERS, folder)
            if not is_stack and (folder in elsewhere or folder.parent in elsewhere):
                elsewhere.add(folder)
                continue
            automatic = set(filter(AUTOMATIC_VARIABLES.fullmatch, files)) if is_stack else set()
            self._given.update(_real(folder / file) for file in automatic)
            for file in files:
                if file not in automatic and (kind := self._kind_of(folder, file)):
                    add(kind, folder / file)
            if is_stack and self._is_only_shared(folder, boundary):
                add(omissions.SHARED, folder)
            for link in self._blind_links(folder, subfolders if self._recursive else (), tops):
                add(omissions.LINKS, link)

    def _note_excluded_stacks(self, top: Path, boundary: Path) -> None:
        exclude = self._settings.exclude
        for stack in self._declared - self._checked_folders if self._recursive and exclude else ():
            if stack.is_relative_to(top) and is_excluded(shown := shown_path(stack, boundary), exclude):
                self._found[omissions.EXCLUDED][shown] = stack

    def _is_only_shared(self, folder: Path, boundary: Path) -> bool:
        if not self._recursive or self._read is None or folder in self._checked_folders:
            return False
        if shown_path(folder, boundary) in self._read:
            return False
        with enforcing(limits := self._settings.limits):
            return could_be_deployed(snapshot_of_folder(boundary, limits), relative(folder, boundary))

    @cached_property
    def _checked_folders(self) -> set[Path]:
        return _places(self._checked)

    def _blind_links(self, folder: Path, names: Sequence[str], tops: Sequence[Path]) -> Iterator[Path]:
        links = filter(os.path.islink, (folder / name for name in names))
        return (link for link in links if self._hides_templates(_real(link), tops))

    def _kind_of_folder(
        self, folder: Path, files: Sequence[str], boundary: Path
    ) -> omissions.Omission | None:
        if all(name.startswith(".") for name in files) and is_absent_submodule(folder):
            return omissions.SUBMODULES
        return omissions.RULE_TESTS if self._is_for_rules(folder, files, boundary) else None

    def _is_for_rules(self, folder: Path, files: Sequence[str], boundary: Path) -> bool:
        if not holds_rule_tests(files):
            return False
        is_named = folder in self._stacks and not self._recursive
        is_read = is_named or shown_path(folder, boundary) in (self._read or ())
        return not is_read and folder not in self._policies

    def _is_searched(self, folder: Path, boundary: Path) -> bool:
        if folder.name in TOOL_FOLDERS or (folder.name.startswith(".") and not self._recursive):
            return False
        exclude = self._settings.exclude
        return folder not in self._policies and not (
            exclude and is_excluded(shown_path(folder, boundary), exclude)
        )

    def _kind_of(self, folder: Path, name: str) -> omissions.Omission | None:
        if name == CONFIG_NAME:
            return None if _real(folder / name) in self._configs else omissions.CONFIGS
        if name.endswith(VARIABLE_SUFFIXES):
            return omissions.VARIABLES
        if self._recursive and name.endswith(".zip"):
            return omissions.ZIPS if self._is_unchecked_zip(folder / name) else None
        if is_stacks_name(name):
            return omissions.STACKS
        return omissions.MISNAMED if is_misnamed(name) and _real(folder / name) not in self._given else None

    def _is_unchecked_zip(self, path: Path) -> bool:
        from policy_gate.archives.zips import names_in_zip

        is_read = _real(path) in self._checked_folders or _real(path) in self._policies
        return not is_read and any(is_template_name(name.rpartition("/")[2]) for name in names_in_zip(path))

    def _hides_templates(self, target: Path, tops: Sequence[Path]) -> bool:
        listings = [files for _, _, files in islice(os.walk(target), _MOST_BEHIND_LINK)]
        for top in filter(target.is_relative_to, tops):
            if TOOL_FOLDERS.isdisjoint(target.relative_to(top).parts):
                # It is searched, or excluded, under its own name. But a unit has other parents there.
                return any(not TERRAGRUNT_FILES.isdisjoint(files) for files in listings)
        return len(listings) == _MOST_BEHIND_LINK or any(map(holds_templates, listings))


def _places(names: Iterable[object]) -> set[Path]:
    local = (name for name in names if isinstance(name, str) and not is_remote(name) and "\0" not in name)
    return {_real(Path(native(name))) for name in local}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links
