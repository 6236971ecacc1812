"""What is a secret at one end of a change. The other end may quote it without marking or using it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from policy_gate.bot.compare.stacks import Pair
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.limits import Limits, enforcing
from policy_gate.model.policy import Rule
from policy_gate.model.result import Finding
from policy_gate.model.stack import AttributePath, Masker

_QUOTING_NOTHING = ("rule", "severity", "status", "blocking", "stack", "fingerprint", "location", "undecided")


class _Secrets(NamedTuple):
    texts: set[str]
    places: set[tuple[str, AttributePath]]
    maskers: list[Masker]


class ChangedSecrets:
    def __init__(self, pairs: Sequence[Pair], reader: TemplateReader, limits: Limits) -> None:
        self._reader, self._limits = reader, limits
        self._former, self._newly_hidden = cache(self._at_base), cache(self._at_head)
        self._earlier: dict[str | None, list[Target]] = {}  # by the later name, or None if it is removed
        self._later: dict[str, Target] = {}
        for pair in pairs:
            if pair.before:
                name = pair.after.target.name if pair.after else None
                self._earlier.setdefault(name, []).append(pair.before.target)
            if pair.after:
                self._later[pair.after.target.name] = pair.after.target

    def hidden_in(self, target: Target) -> Target:
        """A stack at the head, with the base's secrets."""
        return replace(target, former_secrets=partial(self._former_texts, target.name))

    def mask(self, text: str, stack: str) -> str:
        """A text from the base, without the head's secrets."""
        for masker in self._maskers(stack):
            text = masker.mask(text)
        return text

    def withheld(self, finding: Finding, rules: Mapping[str, Rule]) -> Finding:
        """A finding from the base. A mask would miss the old value of what the head marks and also edits."""
        if not self._maskers(finding.stack):
            return finding
        mask: Callable[[str], str] = partial(self.mask, stack=finding.stack)
        return Finding(
            **{name: getattr(finding, name) for name in _QUOTING_NOTHING},
            resource=finding.resource and mask(finding.resource),
            path=finding.path[:1],
            message=rules[finding.rule].title,
        )

    def _maskers(self, stack: str) -> list[Masker]:
        """A removed stack's values may have gone to any other."""
        names = [stack] if stack in self._later else self._later
        return [masker for name in names for masker in self._newly_hidden(name)]

    def _former_texts(self, name: str) -> set[str]:
        return self._before(name).texts

    def _before(self, name: str) -> _Secrets:
        """A new stack may be made of any removed one."""
        return self._former(name if name in self._earlier else None)

    def _at_base(self, name: str | None) -> _Secrets:
        return self._read(self._earlier.get(name, ()))._replace(maskers=[])

    def _at_head(self, name: str) -> list[Masker]:
        """Its masker, if it has a secret that it did not have."""
        old, new = self._before(name), self._read([self._later[name]])
        return [] if new.texts <= old.texts and new.places <= old.places else new.maskers

    def _read(self, targets: Sequence[Target]) -> _Secrets:
        found = _Secrets(set(), set(), [])
        for target in targets:
            try:
                stack = self._reader.evaluate(target).stack
                with enforcing(self._limits):
                    found.texts.update(stack.masker.texts())
            except Exception:  # checking it will report this
                continue
            found.places.update((one.address, at) for one in stack.entities.values() for at in one.sensitive)
            found.maskers.append(stack.masker)
        return found
