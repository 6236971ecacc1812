"""The secrets that a stack had at the base. The head may quote one that it no longer marks or uses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from policy_gate.bot.compare.stacks import Pair
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.limits import Limits, enforcing


class FormerSecrets:
    def __init__(self, pairs: Sequence[Pair], reader: TemplateReader, limits: Limits) -> None:
        self._reader, self._limits, self._texts = reader, limits, cache(self._read)
        self._earlier: dict[str | None, list[Target]] = {}  # by the later name, or None if it is removed
        for pair in pairs:
            if pair.before:
                name = pair.after.target.name if pair.after else None
                self._earlier.setdefault(name, []).append(pair.before.target)

    def hidden_in(self, target: Target) -> Target:
        """A new stack may be made of any removed one."""
        name = target.name if target.name in self._earlier else None
        return replace(target, former_secrets=partial(self._texts, name))

    def _read(self, name: str | None) -> set[str]:
        texts: set[str] = set()
        for target in self._earlier.get(name, ()):
            try:
                masker = self._reader.evaluate(target).stack.masker
                with enforcing(self._limits):
                    texts |= masker.texts()
            except Exception:  # checking it will report this
                continue
        return texts
