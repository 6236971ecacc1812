"""Has a stack read all that its check would, so that its tree knows what the result rests on.

Evaluation alone reads less. The check also looks into loops over unknowns, tries a variable's allowed
values, and evaluates provisioners for the rules that ask.
"""

import re

from policy_gate.gate.checking.outcome import StackChecker
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.verdict.baseline import Baseline

_READS_FILE = re.compile(r"file\w*\s*(\(|/[*/]|#)")


class Rehearsal:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._checker: StackChecker | None = None

    def finish_reading(self, target: EvaluatedTarget) -> bool:
        """False if the check broke off. It runs in this process, since a worker's reads are lost."""
        if not _may_read_more(target, self._pipeline.settings.all_values):
            return True
        try:
            self._checker = self._checker or self._pipeline.checker([target], baseline=Baseline())
            errors = self._checker.check(target, noting=[]).errors
        except Exception:  # checking it in earnest will report this
            return False
        return all(error.kind in ("template", "module", "coverage") for error in errors)


def _may_read_more(target: EvaluatedTarget, all_values: bool) -> bool:
    """Most stacks cannot, and are spared the check. A unit has many ways to, and so have its dependencies."""
    stack = target.stack
    if stack.extras is None:
        return False
    if target.snapshot.is_terragrunt or any(_READS_FILE.search(file.text) for file in stack.sources.values()):
        return True
    lookups = (one for one in stack.entities.values() if one.section == "data_sources" and one.schema is None)
    if any(hole.pieces for one in lookups for hole in one.holes):  # it may be part of a file's name
        return True
    # Another value may name another module, or another file to a data source.
    return any(
        one.section == "variables"
        and not one.values["given"]
        and (all_values or one.values["required"])
        and stack.extras.allowed_values(one.name)
        for one in stack.entities.values()
    )
