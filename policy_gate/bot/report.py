"""The result of checking a pull request: a check's result, and what the change has to do with it."""

from typing import Literal

from pydantic import Field

from policy_gate.model.result import Finding, Location, ReportModel, Result


class GateChange(ReportModel):
    """A file of the change that configures the gate."""

    file: str
    role: str
    action: Literal["added", "changed", "removed"]


class Unchecked(ReportModel):
    """A file or folder of the change that no check covers."""

    file: str
    reason: str


class NewWaiver(ReportModel):
    rule: str
    location: Location
    reason: str | None = Field(None, description="Absent if the waiver meets no finding.")


class ChangeReport(ReportModel):
    base: str = Field(description="The base branch's name.")
    base_sha: str = Field(description="Its tip, which supplied the policies and the config.")
    merge_base_sha: str
    head_sha: str
    merged: bool = Field(
        False, description="The base branch has moved on, so its tip and the merge were compared."
    )
    new: list[Finding]
    existing: list[Finding]
    fixed: list[Finding] = Field(description="Located at the merge base, or at the tip if `merged`.")
    gate_changes: list[GateChange]
    new_waivers: list[NewWaiver]
    new_waivers_accepted: bool
    unchecked: list[Unchecked]
    unaffected_stacks: list[str]
    removed_stacks: list[str]


class Review(Result):
    change: ChangeReport | None = Field(None, description="Absent if the commits could not be compared.")
