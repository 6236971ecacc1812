"""`policy-gate inspect`"""

from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.errors import UsageError

if TYPE_CHECKING:
    from policy_gate.gate.search.targets import VariableOption


@click.command("inspect", cls=options.VariableCommand)
@click.argument("template", default=".", type=click.Path(readable=False))
@click.option("--show-sensitive", is_flag=True, help="Do not mask sensitive values.")
@options.variable_options
@click.option("--environment", metavar="NAME", help="Which environment of a configured stack.")
@options.template_options
@options.storage_options
@options.common_options
def command(
    template: str,
    variables: tuple["VariableOption", ...],
    show_sensitive: bool,
    environment: str | None,
    **given: Any,
) -> int:
    """Print the input document that policies see."""
    from policy_gate.cli.console import show_problem, write_out
    from policy_gate.gate.checking.excerpts import Excerpts
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.gate.search.targets import plan_targets
    from policy_gate.model.result import EXIT_STATUS
    from policy_gate.rego.input.document import full_document
    from policy_gate.reports.json import to_json

    with Pipeline(options.settings_from(given)) as pipeline:
        targets = plan_targets([template], pipeline.settings, variables, environment=environment)
        if len(targets) > 1:
            names = ", ".join(target.name for target in targets)
            raise UsageError(f"{template} is several stacks: {names}", "Choose one with --environment.")
        target = pipeline.reader.evaluate(targets[0])
    stack = target.stack
    document = full_document(stack, target.context, masked=not show_sensitive)
    write_out(to_json(document))
    excerpts = Excerpts(stack.masker, target.snapshot, target.name)
    for warning in stack.warnings:
        show_problem(excerpts.problem(warning), "note")
    for error in stack.errors:
        show_problem(excerpts.problem(error))
    return EXIT_STATUS["error"] if stack.errors else 0
