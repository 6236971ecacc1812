"""What Huawei Cloud's Resource Formation Service would refuse after an upload."""

from policy_gate.model.policy import Evaluation
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import Stack
from policy_gate.model.variables import GivenVariables
from policy_gate.preflight.rules import RULES

__all__ = ["RULES", "check_for_rfs"]


def check_for_rfs(snapshot: Snapshot, stack: Stack, given: GivenVariables, region: str | None) -> Evaluation:
    """Without a region, what only one of RFS's two sites refuses is undecided."""
    from policy_gate.preflight.run import run_checks  # most runs need only RULES

    return run_checks(snapshot, stack, given, region)
