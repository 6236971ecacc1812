"""The result of `fix`."""

from policy_gate.model.result import Finding, Result


class FixResult(Result):
    """A check of the files afterwards."""

    fixed: list[Finding]  # as they were found, each with the fix that was verified
