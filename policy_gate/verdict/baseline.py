"""Findings that were there before, and so do not block."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from policy_gate.errors import InputError
from policy_gate.model.changes import DATA_LOSS
from policy_gate.model.result import Extent, Finding, Status
from policy_gate.source import decode_text
from policy_gate.verdict.extent import has_other_secrets, is_within

_WORSE = "An earlier finding here is excused, but this one goes further or rests on other values."
_EDITED = "An earlier finding here is excused, but what it rests on has been edited since."
_NO_SECRET = frozenset({b""})  # is the seal of none


class _Entry(BaseModel):
    """What a compact baseline and a JSON report both say about a finding."""

    model_config = ConfigDict(defer_build=True)
    fingerprint: str
    status: Status = "fail"
    undecided: bool = False
    extent: Extent | None = None  # older files have none, and excuse a fingerprint to any extent
    conceals: list["_Entry"] = []


class _Document(BaseModel):
    model_config = ConfigDict(defer_build=True)
    schema_version: Literal[1] = Field(alias="schema")
    findings: list[_Entry]


class Baseline:
    """Each earlier finding excuses one finding, which has its fingerprint and goes no further."""

    def __init__(self, findings: Iterable[Finding | _Entry] = ()) -> None:
        # A waived finding is left out, or the baseline would outlive the waiver's date.
        self._entries = [
            each for finding in findings for each in (finding, *finding.conceals) if each.status != "waived"
        ]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(self._entries):
            for key in _keys(entry):
                self._by_key[key].append(index)

    @classmethod
    def parse(cls, content: bytes, name: str) -> "Baseline":
        try:
            return cls(_Document.model_validate_json(decode_text(content, name)).findings)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InputError(
                f"Not a baseline or a JSON report: {place + ': ' if place else ''}{first['msg']}",
                "Write one with `policy-gate check -o baseline=FILE`.",
                name,
            ) from None

    def digest(self) -> str:
        entries = "\n".join(entry.model_dump_json() for entry in self._entries)
        return hashlib.sha256(entries.encode()).hexdigest()

    def bounded_by(
        self, findings: Sequence[Finding], later: Sequence[Finding], *, is_complete: bool
    ) -> "Baseline":
        """Going no further than these findings do, so that what has been fixed or narrowed cannot return.

        `later` are those of a later commit, in the stacks of which all the findings are given.
        If all stacks' are, an entry that excuses none of them knows of no secret that is there now.
        """
        everything = [each for finding in findings for each in (finding, *finding.conceals)]
        matches = self._matches(everything)
        excused: dict[int, list[Finding]] = defaultdict(list)
        for position, index in matches.items():
            excused[index].append(everything[position])
        compared = {key for finding in later for each in (finding, *finding.conceals) for key in _keys(each)}
        worse = Baseline(each for position, each in enumerate(everything) if position not in matches)
        entries: list[Finding | _Entry] = []
        for index, entry in enumerate(self._entries):
            if found := excused.get(index):
                entries += found
            elif compared.isdisjoint(_keys(entry)) or worse._goes_as_far_as(entry):
                entries.append(_without_secrets(entry) if is_complete else entry)
        return Baseline(each.model_copy(update={"conceals": []}) for each in entries)

    def _goes_as_far_as(self, entry: Finding | _Entry) -> bool:
        indices = (index for key in _keys(entry) for index in self._by_key.get(key, ()))
        return any(_covers(self._entries[index], entry) for index in indices)

    def apply(self, findings: Sequence[Finding]) -> list[Finding]:
        return self.judge(self.uncover(findings))

    def uncover(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings, and after each old failure the new unknowns that it would otherwise conceal."""
        excused = self._matches(findings)
        concealed = [unknown for position in sorted(excused) for unknown in findings[position].conceals]
        known = {id(concealed[position]) for position in self._matches(concealed)}
        result = []
        for position, finding in enumerate(findings):
            old: list[Finding] = []
            new: list[Finding] = []
            for unknown in finding.conceals if position in excused else ():
                (new if unknown.is_open and id(unknown) not in known else old).append(unknown)
            result += [finding.model_copy(update={"conceals": old}), *new] if new else [finding]
        return result

    def judge(self, findings: Sequence[Finding]) -> list[Finding]:
        matches = self._matches(findings)
        used, judged = set(matches.values()), []
        for position, finding in enumerate(findings):
            update: dict[str, object] = {}
            if position in matches:
                update = {"status": "baselined", "blocking": False}
            elif finding.is_open and not used.issuperset(self._by_key.get(finding.fingerprint, ())):
                why = _EDITED if finding.undecided else _WORSE
                update = {"hint": f"{(finding.hint or '').removesuffix(why).rstrip()} {why}".lstrip()}
            judged.append(finding.model_copy(update=update) if update else finding)
        return judged

    def _matches(self, findings: Sequence[Finding]) -> dict[int, int]:
        """The index of the entry that excuses each finding, by the finding's position.

        The closest matches are made first, so that a new finding does not take an unchanged one's entry.
        """
        matches: dict[int, int] = {}
        free: dict[str, dict[int, None]] = {}
        for fits, key_of in _ROUNDS if self._entries else ():
            for position, finding in enumerate(findings):
                key = None if finding.rule == DATA_LOSS else key_of(finding)  # each loss is a new one
                if key not in self._by_key or position in matches or not finding.is_open:
                    continue
                if key not in free:
                    free[key] = dict.fromkeys(self._by_key[key])
                index = next((each for each in free[key] if fits(self._entries[each], finding)), None)
                if index is not None:
                    matches[position] = index
                    entry = self._entries[index]
                    for own in _keys(entry):
                        del free.setdefault(own, dict.fromkeys(self._by_key[own]))[index]
        for position, finding in enumerate(findings):
            for index in self._by_key.get(finding.extent.part_of, ()) if finding.extent else ():
                if finding.is_open and self._entries[index].extent is None:  # it excuses to any extent
                    matches.setdefault(position, index)
        return matches


def _without_secrets(entry: Finding | _Entry) -> Finding | _Entry:
    extent = entry.extent and entry.extent.model_copy(update={"secret_seals": _NO_SECRET})
    return entry.model_copy(update={"extent": extent})


def _keys(finding: Finding | _Entry) -> list[str]:
    return list(filter(None, (finding.fingerprint, _block(finding))))


def _block(finding: Finding | _Entry) -> str:
    return (finding.extent and finding.extent.block) or ""


def _is_same(old: Finding | _Entry, new: Finding) -> bool:
    if old.extent and new.extent and has_other_secrets(new.extent, old.extent):
        return False
    return old.undecided == new.undecided and old.extent == new.extent


def _covers(old: Finding | _Entry, new: Finding | _Entry) -> bool:
    is_as_far = old.extent is None or new.extent is None or is_within(new.extent, old.extent)
    return old.undecided == new.undecided and is_as_far


def _is_unbounded_failure(old: Finding | _Entry, new: Finding) -> bool:
    """With no extent to go by, a failure also excuses an undecided finding. The reverse never holds."""
    return old.extent is None and new.undecided


_ROUNDS: list[tuple[Callable[[Finding | _Entry, Finding], bool], Callable[[Finding], str]]] = [
    (_is_same, attrgetter("fingerprint")),
    (_covers, attrgetter("fingerprint")),
    (_covers, _block),
    (_is_unbounded_failure, attrgetter("fingerprint")),
]
