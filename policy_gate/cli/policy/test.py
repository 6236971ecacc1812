"""`policy-gate policy test`"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line
from policy_gate.errors import PolicyError

if TYPE_CHECKING:
    from policy_gate.authoring.testing import PolicyTestResult

log = logging.getLogger(__name__)


@click.command("test")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
@click.option("--run", "wanted", default="", metavar="TEXT", help="Only the tests whose name has this in it.")
@options.source_options
@options.common_options
def command(paths: tuple[str, ...], wanted: str, **given: Any) -> int:
    """Run the *_test.tf templates and Rego test_ rules of local policies.

    PATH (default: policies, or else .) is a folder of policies, or a .rego file.
    """
    from policy_gate.authoring.testing import run_tests
    from policy_gate.gate.pipeline import Pipeline

    sources = (*paths, *given["policies"]) or ("policies" if Path("policies").is_dir() else ".",)
    with Pipeline(options.settings_from({**given, "policies": sources})) as pipeline:
        outcomes, warnings = run_tests(pipeline, [Path(source) for source in sources], wanted)
    _show(outcomes, warnings)
    if not outcomes:
        raise PolicyError("No test was found", "`policy-gate policy new ID` writes a rule with a test.")
    broken = sum(bool(outcome.errors) for outcome in outcomes)
    failed = sum(bool(outcome.failures or outcome.errors) for outcome in outcomes)
    print_line(f"Policy tests: {len(outcomes) - failed} passed, {failed} failed")
    return 2 if broken else 1 if failed else 0


def _show(outcomes: Sequence["PolicyTestResult"], warnings: Sequence[Exception]) -> None:
    from policy_gate.cli.console import show_problem
    from policy_gate.model.result import Problem
    from policy_gate.reports.wording import visible

    for warning in warnings:
        show_problem(Problem.from_error(warning), "note")
    for outcome in outcomes:
        for line in outcome.printed:
            log.info("%s: print: %s", outcome.name, line)
        if outcome.failures or outcome.errors:
            print_line(visible(f"{'ERROR' if outcome.errors else 'FAIL'} {outcome.name}"))
        else:
            log.info("passed: %s", outcome.name)
        for detail in (
            *outcome.failures,
            *(f"{error} {error.hint or ''}".strip() for error in outcome.errors),
        ):
            print_line(f"  {visible(detail)}")
