"""Checks stacks as they would be with some files edited."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from policy_gate.edits.planner import Plan
from policy_gate.edits.proposals import Subject, is_download, mendable
from policy_gate.edits.wishes import NoFixError
from policy_gate.errors import GateError
from policy_gate.fixing.overlay import FileKey, Overlay, Resolve
from policy_gate.gate.checking.outcome import StackChecker, StackOutcome
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.limits import enforcing
from policy_gate.model.policy import Hit


class Checked(NamedTuple):
    outcome: StackOutcome
    target: EvaluatedTarget | None  # None if it could not be read
    hits: list[Hit]
    keys: dict[str, FileKey]  # of the files that it read, as reports show them


@dataclass
class Bench:
    reader: TemplateReader
    checker: StackChecker
    resolve: Resolve | None = None
    originals: dict[FileKey, bytes] = field(default_factory=dict)

    def files_read(self, target: Target) -> set[FileKey]:
        """As far as it can be read. Whatever stops that also stops a fix to those files."""
        overlay = Overlay({}, {}, self.resolve)
        with suppress(GateError):
            self.reader.evaluate(overlay.over(self.reader.open(target), target))
        return set(overlay.keys.values())

    def check(self, target: Target, edited: Mapping[FileKey, bytes]) -> Checked:
        overlay, hits = Overlay(self.originals, edited, self.resolve), list[Hit]()
        try:
            evaluated = self.reader.evaluate(overlay.over(self.reader.open(target), target))
            return Checked(self.checker.check(evaluated, hits), evaluated, hits, overlay.keys)
        except GateError as error:
            return Checked(StackOutcome.unchecked(target.name, error), None, [], overlay.keys)

    def plans(self, checked: Checked) -> dict[Subject, list[Plan]]:
        rules, found = self.checker.policies.selection.rules, {}
        planner = self.checker.planner(checked.target) if checked.target else None
        if planner is None:
            return {}
        own = {shown for shown, key in checked.keys.items() if not is_download(key)}
        with enforcing(self.checker.settings.limits):
            for subject, hit in mendable(checked.outcome.findings, checked.hits, rules).items():
                with suppress(NoFixError):  # the report says why
                    plans = planner.plans(hit, rules[hit.rule].remedies)
                    found[subject] = [
                        each for each in plans if {one.file.path for one in each.changes} <= own
                    ]
        return found
