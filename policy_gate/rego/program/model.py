"""What compiling gives: rules as printed text, and what to ask OPA for each."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from policy_gate.errors import GateError
from policy_gate.model.policy import Rule, Severity
from policy_gate.model.stack import Json
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.rego.tree import DataPath

RULE_NAMES_HINT = (
    "Rules are called deny, violation or warn, with or without a _suffix, or policy.hook_result."
)


class Unit(NamedTuple):
    """One definition of a Rego rule or function."""

    path: DataPath
    text: str
    file: str
    rows: list[int]  # for each line of the text, its line in the file
    needs: list[DataPath]  # the documents that it refers to
    is_test: bool


class RulePart(NamedTuple):
    """A document that holds some of a rule's results."""

    path: DataPath
    severity: Severity | None = None  # where it differs from the rule's


class Entry(NamedTuple):
    """What is asked of OPA for one rule or test."""

    kind: Literal["findings", "hook", "test", "todo"]
    parts: list[RulePart]
    exception: DataPath | None = None  # the package's `exception` rule
    suffix: str = ""  # by which an exception names this rule

    @property
    def paths(self) -> list[DataPath]:
        return [part.path for part in self.parts] + ([self.exception] if self.exception else [])


class Found(NamedTuple):
    """A rule as its set defines it."""

    fields: dict[str, Any]  # of its `Rule`
    has_own_id: bool
    entry: Entry
    remarks: Sequence[str] = ()  # warnings from the analysis of what it reads


class RegoTest(NamedTuple):
    name: str
    file: str
    line: int
    entry: Entry  # a second part, if there is one, lists the cases that must pass


class RegoTestOutcome(NamedTuple):
    name: str
    file: str
    line: int
    status: Literal["pass", "fail", "error", "skip"]
    message: str = ""
    printed: tuple[str, ...] = ()


@dataclass(eq=False)
class Code:
    """Rules and data, by their paths under the root of the one module that is loaded."""

    units: list[Unit] = field(default_factory=list)
    data: dict[str, Json] = field(default_factory=dict)

    def reachable(self, paths: Iterable[DataPath], *, tests: bool = False) -> list[Unit]:
        """The units that these documents depend on, in their order."""
        at, under = self._index
        pending, seen, chosen = list(paths), set[DataPath](), set[int]()
        while pending:
            path = pending.pop()
            if path in seen:
                continue
            seen.add(path)
            above = (number for length in range(len(path)) for number in at.get(path[:length], ()))
            for number in (*under.get(path, ()), *above):
                if number not in chosen and (tests or not self.units[number].is_test):
                    chosen.add(number)
                    pending += self.units[number].needs
        return [self.units[number] for number in sorted(chosen)]

    @cached_property
    def _index(self) -> tuple[dict[DataPath, list[int]], dict[DataPath, list[int]]]:
        at, under = defaultdict(list), defaultdict(list)
        for number, unit in enumerate(self.units):
            at[unit.path].append(number)
            for length in range(len(unit.path) + 1):
                under[unit.path[:length]].append(number)
        return at, under


class SavedReads(NamedTuple):
    needs_types: frozenset[str] | None
    content: bytes

    @classmethod
    def of(cls, reads: ReadSet) -> "SavedReads":
        return cls(reads.needs_types, json.dumps(reads.to_json(), separators=(",", ":")).encode())


class ReadSets(Mapping[str, ReadSet]):
    """Read sets are most of a compiled set, and one stack needs few of them. Each is decoded on first use."""

    def __init__(self) -> None:
        self.saved: dict[str, SavedReads] = {}
        self._decoded: dict[str, ReadSet] = {}

    def for_types(self, rule_ids: Iterable[str], types: set[str]) -> dict[str, ReadSet]:
        """Those of the rules that may have something to say where there are only these types."""
        needs = ((rule_id, self.saved[rule_id].needs_types) for rule_id in rule_ids)
        return {
            rule_id: self[rule_id]
            for rule_id, one_of in needs
            if one_of is None or not types.isdisjoint(one_of)
        }

    def forget(self) -> None:
        """Let go of what has been decoded, which takes many times the memory."""
        self._decoded.clear()

    def __getitem__(self, rule_id: str) -> ReadSet:
        if rule_id not in self._decoded:
            self._decoded[rule_id] = ReadSet.from_json(json.loads(self.saved[rule_id].content))
        return self._decoded[rule_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.saved)

    def __len__(self) -> int:
        return len(self.saved)


@dataclass(eq=False)
class Program:
    """Policy sets, ready to be evaluated."""

    digest: str
    rules: dict[str, Rule]
    reads: ReadSets
    warnings: list[GateError]
    entries: dict[str, Entry] = field(repr=False)
    tests: list[RegoTest] = field(repr=False)
    code: Code = field(repr=False)
    # For rules whose parameters name what they read: the configured ones, and the read set that they give.
    given: dict[str, tuple[Mapping[str, Json], ReadSet]] = field(default_factory=dict, repr=False)

    def reads_with(self, rule_id: str, parameters: Mapping[str, Json]) -> ReadSet:
        """A test of a rule may set other parameters than the config does."""
        configured, reads = self.given.get(rule_id, ({}, None))
        is_same = all(parameters.get(name) == value for name, value in configured.items())
        return reads if reads and is_same else self.reads[rule_id]
