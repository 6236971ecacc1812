"""The stacks at both ends of a change, paired up."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from policy_gate.bot.compare.folders import former_folders
from policy_gate.bot.compare.links import linked_folders
from policy_gate.bot.compare.states import state_of
from policy_gate.bot.compare.trusted import TrustedSetup
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, folder_of, is_under
from policy_gate.bot.git.originals import copied_from, link_target, original_in
from policy_gate.bot.git.trees import StackTree
from policy_gate.config.settings import Settings, StackSettings, stack_path
from policy_gate.errors import GateError, InputError, UsageError
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.discovery import TOOL_FOLDERS, holds_templates, is_excluded
from policy_gate.gate.search.roots import Root, root_modules
from policy_gate.gate.search.targets import Target, VariableOption, environments_of, plan_targets
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.inputs.recognise import kind_of_file
from policy_gate.limits import enforcing
from policy_gate.model.snapshot import TERRAGRUNT_FILES, Snapshot
from policy_gate.model.stack import Json
from policy_gate.model.variables import VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native


@dataclass(frozen=True)
class Side:
    """A stack at one commit."""

    target: Target
    tree: StackTree
    planned: Target  # before its files were taken from the commit
    path: str | None  # None if git does not hold it


@dataclass(frozen=True)
class Pair:
    before: Side | None
    after: Side | None


class StackFinder:
    def __init__(
        self,
        change: Change,
        setup: TrustedSetup,
        paths: Sequence[str],
        variables: Sequence[VariableOption],
        reader: TemplateReader,
    ) -> None:
        self._reader = reader
        self._unused: set[str] = set()  # the modules whose resources no caller creates, at either end
        self.change, self.settings, self._variables = change, setup.settings, tuple(variables)
        self.setup = setup
        self._locks = {
            end: setup.lock_at(end, is_before=end is not change.after)
            for end in (change.before, change.after)
        }
        self._policy_paths = list(setup.policy_paths.values())
        self._scopes = [self._scope(path) for path in paths or ["."]]
        self.planned: list[Target] = []
        self.moved: dict[str, str] = {}  # the former path of each
        self.missing: dict[str, list[Side]] = {}  # by the path in the config
        self.checked: set[str] = set()  # the paths of the head's stacks
        self.dropped: set[str] = set()  # those that a search of the head would no longer find
        self.variable_files: set[str] = set()  # that a stack is given, and where links among them lead
        self.declared: dict[str, list[StackSettings]] = {}
        for stack in self.settings.stacks:
            if (path := self._in_scope(stack)) and change.is_committed(path):
                self.declared.setdefault(path, []).append(stack)

    def pairs(self, proposal: Settings | None = None) -> list[Pair]:
        change = self.change
        old = self.roots(change.before)
        deployed = old - self._unused
        new = self.roots(change.after)
        # A module that the change declares as a stack was never one. It is checked by its proposed entry.
        listed = self.paths_in(proposal) - deployed - self.declared.keys() if proposal else set()
        promoted = {
            path
            for path in listed
            if proposal
            and self.is_wanted(path, proposal.exclude)
            and all(holds_stack(end, path) for end in (change.before, change.after))
        }
        old, new, self._unused = old - promoted, new - promoted, self._unused - promoted
        # A stack that gains a caller is still checked alone, or harmless arguments would hide its findings.
        self.dropped = {path for path in old - new if holds_stack(change.after, path)}
        new |= self.dropped
        # A module that only lost its last caller is no new stack.
        touched = set(map(folder_of, change.paths))
        old |= {path for path in new - touched if holds_stack(change.before, path)}
        # A stack is followed even to where the search does not look, or moving it would "fix" it.
        added = new - old | self._out_of_sight(touched if old - new else ())
        moves = self.moved = former_folders(change, old - new, added, self._state_at)
        self.dropped |= moves.keys() - new
        new |= self.dropped
        pairs = []
        for path in sorted(new | old - set(moves.values())):
            former = moves.get(path, path)
            for stack in self.declared.get(path) or self.declared.get(former) or [StackSettings(path=path)]:
                earlier, later = (environments_of(stack, Target(each, each)) for each in (former, path))
                for was, now in zip(earlier, map(self._following_renames, later), strict=True):
                    self.planned.append(now)
                    before = self.side(was, former, change.before) if former in old else None
                    pair = Pair(before, self.side(now, path, change.after) if path in new else None)
                    pairs += [pair] if former == path else self._apart_unless_moved(pair)
        pairs += self._uncommitted()
        if not (pairs or promoted):
            raise UsageError("No root module was found", "Check the paths and the excludes.")
        return pairs

    def paths_in(self, settings: Settings) -> set[str]:
        paths = (self.change.inside(stack.path) for stack in settings.stacks if not is_remote(stack.path))
        return {path for path in paths if path and self.is_in_scope(path)}

    def without_new_tofu_files(self, sides: Sequence[Side]) -> list[Target]:
        """The stacks as Terraform reads them, if the change adds a file that only OpenTofu reads.

        It could otherwise hide a `.tf` file behind a harmless twin or override.
        """
        change = self.change
        added = {
            path
            for path in change.paths - change.before.entries.keys()
            if path.endswith((".tofu", ".tofu.json"))
            and any(name.endswith((".tf", ".tf.json")) for name in change.after.folders[folder_of(path)])
        }
        return [self.side(each.planned, each.path, change.after, added).target for each in sides if added]

    def is_in_scope(self, path: str) -> bool:
        return any(is_under(path, scope) for scope in self._scopes)

    def is_left_out(self, folder: str) -> bool:
        return self.is_skipped(folder) and folder not in self.checked

    def is_skipped(self, folder: str) -> bool:
        return is_excluded(folder, self.settings.exclude) or not TOOL_FOLDERS.isdisjoint(folder.split("/"))

    def linked(self, commit: Commit, exclude: Sequence[str] | None = None) -> Iterator[tuple[str, str]]:
        """The folders of the search that lie behind a link, each with its real path."""
        patterns = self.settings.exclude if exclude is None else exclude
        found = linked_folders(commit, lambda path: not is_excluded(path, patterns))
        return (each for each in found if self.is_in_scope(each[0]))

    def _following_renames(self, target: Target) -> Target:
        change = self.change

        def followed(name: str) -> str:
            if is_remote(name) or (path := change.inside(name)) not in change.paths:
                return name
            renamed = (new for new, old in change.renames.items() if old == path)
            return next((os.path.relpath(change.top / native(new)) for new in renamed), name)

        return replace(target, variables=tuple(followed(str(name)) for name in target.variables))

    def _scope(self, named: str) -> str:
        path = None if is_remote(named) else self.change.committed(stack_path(named))
        if path is None:
            shown = "(an address)" if is_remote(named) else named
            raise UsageError("This is not a committed folder or file of the repository", file=shown)
        return path

    def _in_scope(self, stack: StackSettings) -> str | None:
        path = None if is_remote(stack.path) else self.change.inside(stack.path)
        return path if path and self.is_wanted(path) else None

    def is_wanted(self, path: str, exclude: Sequence[str] | None = None) -> bool:
        patterns = self.settings.exclude if exclude is None else exclude
        return self.is_in_scope(path) and not is_excluded(path, patterns)

    def _out_of_sight(self, folders: Collection[str]) -> set[str]:
        """Those that become a root module, wherever they lie."""
        before, after = self.change.before, self.change.after
        added = {each for each in folders if holds_stack(after, each) and not holds_stack(before, each)}
        return added and added & self.roots(after, added)

    def roots(
        self,
        commit: Commit,
        further: Collection[str] = (),
        exclude: Sequence[str] | None = None,
        declared: Mapping[str, list[StackSettings]] | None = None,
    ) -> set[str]:
        entries = self.declared if declared is None else declared
        folders = [
            folder
            for folder, names in commit.folders.items()
            if holds_templates(names)
            and TOOL_FOLDERS.isdisjoint(folder.split("/"))
            and self.is_wanted(folder, exclude)
            and not self._holds_only_rule_tests(folder, names)
        ]
        # Terragrunt looks for a unit's parents above the link, so there it is another stack.
        folders += [
            path
            for path, real in self.linked(commit, exclude)
            if not TERRAGRUNT_FILES.isdisjoint(commit.folders[real])
        ]
        named = [*entries, *(scope for scope in self._scopes if scope not in commit.folders)]
        with enforcing(self.settings.limits):
            roots = root_modules(
                Snapshot(".", "directory", commit),
                {*folders, *further},
                [path for path in named if holds_stack(commit, path)],
                lambda root: self._created_by(root, commit, entries.get(root.path)),
            )
        self._unused.update(root.path for root in roots if root.is_unused)
        return {root.path for root in roots}

    def _created_by(self, root: Root, commit: Commit, entries: list[StackSettings] | None) -> Iterator[str]:
        plain = Target(root.path, root.path, is_unused=root.is_unused)
        for stack in entries or [StackSettings(path=root.path)]:
            for target in environments_of(stack, plain):
                planned = self._following_renames(target) if commit is self.change.after else target
                yield from self._reader.created_by(self.side(planned, root.path, commit).target)

    def _holds_only_rule_tests(self, folder: str, names: list[str]) -> bool:
        is_policy = any(is_under(folder, path) for path in self._policy_paths if path != ".")
        return is_policy and not holds_templates([name for name in names if not name.endswith("_test.tf")])

    def _apart_unless_moved(self, pair: Pair) -> list[Pair]:
        """With another state, the same code makes new resources."""
        before, after = pair.before, pair.after
        assert before and after
        if (state := self._state(after)) is not None and state == self._state(before):
            return [pair]
        return [Pair(before, None), Pair(None, after)]

    def _state_at(self, path: str, commit: Commit) -> Json:
        return self._state(self.side(Target(path, path), path, commit))

    def _state(self, side: Side) -> Json:
        return state_of(side.target, side.path or ".", self._reader)

    def _uncommitted(self) -> Iterator[Pair]:
        """Configured stacks that git does not hold: one in OBS is the same at both ends, a plan is not."""
        change = self.change
        for named in dict.fromkeys(stack.path for stack in self.settings.stacks):
            path = None if is_remote(named) else change.inside(named)
            if not (is_remote(named) or (path and self.is_wanted(path))):
                continue
            is_committed = path is not None and change.is_committed(path)
            commits = (change.before, change.after, change.base_branch)
            if path and is_committed and any(holds_stack(commit, path) for commit in commits):
                continue
            for target in plan_targets([named], self.settings):
                before = self.side(target, None, change.before) if is_remote(named) else None
                after = self.side(target, None, change.after)
                if path and (is_committed or not os.path.lexists(named)):
                    hint = "Have the job make it, or mend its entry in a change that edits only the config."
                    error = InputError("There is no template at this path under [[stacks]]", hint, path)
                    after = replace(after, target=replace(after.target, error=error))
                    self.missing.setdefault(named, []).append(after)
                yield Pair(before, after)

    def side(
        self, planned: Target, path: str | None, commit: Commit, unlisted: Set[str] = frozenset()
    ) -> Side:
        target = replace(planned, lock=self._locks[commit])
        tree = StackTree(self.change, commit, self.settings, unlisted)
        if path and commit is self.change.after:
            self.checked.add(path)
        try:
            given = [self._variable(option, commit) for option in (*target.variables, *self._variables)]
            folders = {name: self.change.committed(at) for name, at in self.settings.modules.sources.items()}
            target = replace(
                target,
                template=self._snapshot(target.name, path, tree) if path else target.template,
                variables=tuple(filter(None, given)),
                is_unused=target.is_unused or path in self._unused,
                is_committed=self._is_committed,
                modules={name: Snapshot(at, "directory", tree, at) for name, at in folders.items() if at},
                data_folder=self.setup.data_folder_of(path) if path in commit.folders else None,
            )
        except GateError as error:
            target = replace(target, error=error)
        return Side(target, tree, planned, path)

    def _is_committed(self, path: str) -> bool:
        return self.change.is_committed(path) or link_target(self.change, path) is not None

    def _snapshot(self, name: str, path: str, tree: StackTree) -> Snapshot:
        if tree.kind(path) == "folder":
            tree.require_clear_copies(path)
            return Snapshot(name, "directory", tree, path)
        content = tree.read(path)
        kind = kind_of_file(path, content)
        if kind == "zip":
            return replace(snapshot_of_bytes(path, content, self.settings.limits), shown_under=path)
        return Snapshot(name, kind, tree, folder_of(path), path)

    def _variable(self, option: VariableOption, commit: Commit) -> VariableOption | None:
        change = self.change
        if not isinstance(option, str) or is_remote(option):
            return option
        if (path := change.committed(option)) is None:
            copy = change.inside(option) or os.path.abspath(option)  # noqa: PTH100
            if not (originals := copied_from(change, copy)):
                return option
            path = original_in(commit, change, copy, originals)
        self.variable_files |= {path, commit.resolve(path)}
        if commit.kind(path) is not None:
            return VariableFile(path, commit.read(path))
        if path not in change.paths:  # the base branch has added it since
            return VariableFile(path, change.base_branch.read(path))
        if commit is change.before:
            return None
        hint = "First merge a change that stops naming it."
        raise InputError("The change removes a variable file that the gate is told to read", hint, path)


def holds_stack(commit: Commit, path: str) -> bool:
    """What cannot be read counts, so that checking it says why."""
    try:
        kind = commit.kind(path)
        return holds_templates(commit.names(path)) if kind == "folder" else kind is not None
    except GateError:
        return True
