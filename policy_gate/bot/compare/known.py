"""The code that the base already had under the gate, and whose inline waivers are therefore not new."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from policy_gate.bot.compare.stacks import Pair, StackFinder
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import folder_of, is_under
from policy_gate.errors import GateError
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.model.snapshot import is_template_name
from policy_gate.model.stack import INSTANCE_KEY, Stack


class KnownCode:
    def __init__(
        self, pairs: Sequence[Pair], change: Change, finder: StackFinder, reader: TemplateReader
    ) -> None:
        self._pairs, self._change, self._finder, self._reader = pairs, change, finder, reader
        self._read_before, self._redirected = cache(self._sources), cache(self._calls_of_other_code)

    def includes(self, stack: str, file: str) -> bool:
        """A module that the search sees is known to every stack. Any other file is only to its readers."""
        change = self._change
        with suppress(GateError):  # it is no file of the repository
            path = change.former(change.after.resolve(file))
            if change.before.kind(path) == "file" and self._is_shared(path, stack):
                return True
        return change.former(file) in self._read_before(stack)

    def reaches_other_code(self, stack: str, file: str, resource: str) -> bool:
        """Whether a file of old now leads to the resource through a call whose source has changed."""
        address = INSTANCE_KEY.sub("", resource)
        is_behind = address.startswith(self._redirected(stack))
        return is_behind and self._change.former(file) in self._read_before(stack)

    def _is_shared(self, path: str, stack: str) -> bool:
        """Values are meant for the stacks below them, and a root module's code for its own."""
        folder = folder_of(path)
        if self._finder.is_skipped(folder):
            return False
        if not is_template_name(path.rpartition("/")[2]):
            return is_under(self._change.former(stack.partition(":")[0]), folder)
        # It may be a module that had no caller yet, or one that the search does not get to.
        if folder in self._finder.dropped or not self._finder.is_in_scope(folder):
            return "modules" in folder.split("/")
        return folder not in self._finder.checked

    def _sources(self, stack: str) -> set[str]:
        files: set[str] = set()
        for before, _ in self._ends(stack):
            with suppress(GateError):
                files.update(self._reader.evaluate(before).stack.sources)
        return files

    def _calls_of_other_code(self, stack: str) -> tuple[str, ...]:
        found: list[str] = []
        for ends in self._ends(stack):
            with suppress(GateError):
                old, new = (_sources_of_calls(self._reader.evaluate(each).stack) for each in ends)
                found += (prefix for prefix in old.keys() & new.keys() if old[prefix] != new[prefix])
        return tuple(found)

    def _ends(self, stack: str) -> Iterator[tuple[Target, Target]]:
        for pair in self._pairs:
            if pair.before and pair.after and pair.after.target.name == stack:
                yield pair.before.target, pair.after.target


def _sources_of_calls(stack: Stack) -> dict[str, str | None]:
    """By how the addresses within each begin. A Terragrunt unit calls its root module."""
    found: dict[str, str | None] = {}
    if stack.modules and stack.modules[0].is_called:
        found[""] = stack.modules[0].folder
    for key, (source, _) in (call for use in stack.modules for call in use.calls.items()):
        found["".join(f"module.{name}." for name in key.split("."))] = source
    return found
