"""Findings that were there before, and so do not block."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from policy_gate.errors import InputError
from policy_gate.model.result import Finding, Status
from policy_gate.source import decode_text


class _Entry(BaseModel):
    """What a compact baseline and a JSON report both say about a finding."""

    model_config = ConfigDict(defer_build=True)
    fingerprint: str
    status: Status = "fail"
    undecided: bool = False
    conceals: list["_Entry"] = []


class _Document(BaseModel):
    model_config = ConfigDict(defer_build=True)
    schema_version: Literal[1] = Field(alias="schema")
    findings: list[_Entry]


class Baseline:
    """Counts each fingerprint, so that a second violation with the same one is still new."""

    def __init__(self, findings: Iterable[Finding | _Entry] = ()) -> None:
        # A waived finding is left out, or the baseline would outlive the waiver's date.
        self._counts = Counter(
            (each.fingerprint, each.undecided)
            for finding in findings
            for each in (finding, *finding.conceals)
            if each.status != "waived"
        )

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

    def apply(self, findings: Sequence[Finding]) -> list[Finding]:
        return self.judge(self.uncover(findings))

    def uncover(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings, and after each old failure the new unknowns that it would otherwise conceal."""
        used: Counter[str] = Counter()
        result = []
        for finding in findings:
            old: list[Finding] = []
            new: list[Finding] = []
            for unknown in finding.conceals if self._counts[finding.fingerprint, False] else ():
                used[unknown.fingerprint] += 1
                is_new = used[unknown.fingerprint] > self._counts[unknown.fingerprint, True]
                (new if unknown.is_open and is_new else old).append(unknown)
            result += [finding.model_copy(update={"conceals": old}), *new] if new else [finding]
        return result

    def judge(self, findings: Sequence[Finding]) -> list[Finding]:
        """An old failure excuses an undecided finding, but an old undecided one never excuses a failure."""
        used: Counter[tuple[str, bool]] = Counter()
        judged = list(findings)
        for status, undecided in (("fail", False), ("unknown", True), ("unknown", False)):
            for index, finding in enumerate(judged):
                key = (finding.fingerprint, undecided)
                if finding.status == status and used[key] < self._counts[key]:
                    used[key] += 1
                    judged[index] = finding.model_copy(update={"status": "baselined", "blocking": False})
        return judged
