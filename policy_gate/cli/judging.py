"""What `check`, `fix` and `audit` share: from the options to the reports, whatever goes wrong in between."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from policy_gate.cli.options import settings_from
from policy_gate.cli.output import ReportOutput, deliver, starts_baseline
from policy_gate.errors import GateError

if TYPE_CHECKING:
    from policy_gate.config.settings import Settings
    from policy_gate.model.result import Result


def settings_for(given: dict[str, Any], format_name: str, outputs: list[ReportOutput]) -> "Settings":
    """Without the baseline, if this run is to write the first one."""
    settings = settings_from(given)
    if starts_baseline(settings.baseline, format_name, outputs):
        return settings.model_copy(update={"baseline": None})
    return settings


def judge_and_report(
    judge: Callable[["Settings"], "Result"],
    given: dict[str, Any],
    format_name: str,
    outputs: list[ReportOutput],
) -> int:
    from policy_gate.model.result import Problem
    from policy_gate.verdict.decide import conclude

    full = False
    try:
        settings = settings_for(given, format_name, outputs)
        full = settings.full
        result = judge(settings)
    except GateError as error:
        result = conclude(errors=[Problem.from_error(error)])
    return deliver(result, format_name, outputs, full)
