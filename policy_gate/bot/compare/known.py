"""The code that the base already had under the gate, and whose inline waivers are therefore not new."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from policy_gate.bot.compare.stacks import Pair, StackFinder
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import folder_of, is_under
from policy_gate.errors import GateError
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.model.snapshot import is_template_name


class KnownCode:
    def __init__(
        self, pairs: Sequence[Pair], change: Change, finder: StackFinder, reader: TemplateReader
    ) -> None:
        self._pairs, self._change, self._finder, self._reader = pairs, change, finder, reader
        self._read_before = cache(self._sources)

    def includes(self, stack: str, file: str) -> bool:
        """A module that the search sees is known to every stack. Any other file is only to its readers."""
        change = self._change
        with suppress(GateError):  # it is no file of the repository
            path = change.former(change.after.resolve(file))
            if change.before.kind(path) == "file" and self._is_shared(path, stack):
                return True
        return change.former(file) in self._read_before(stack)

    def _is_shared(self, path: str, stack: str) -> bool:
        """Values are meant for the stacks below them, and a root module's code for its own."""
        folder = folder_of(path)
        if self._finder.is_skipped(folder):
            return False
        if not is_template_name(path.rpartition("/")[2]):
            return is_under(self._change.former(stack.partition(":")[0]), folder)
        if folder in self._finder.dropped:  # it may be a module that had no caller yet
            return "modules" in folder.split("/")
        return folder not in self._finder.checked

    def _sources(self, stack: str) -> set[str]:
        files: set[str] = set()
        for pair in self._pairs:
            if pair.before and pair.after and pair.after.target.name == stack:
                with suppress(GateError):
                    files.update(self._reader.evaluate(pair.before.target).stack.sources)
        return files
