"""`policy-gate policy list`"""

from typing import Any

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line, write_out
from policy_gate.errors import UsageError

format_option = click.option(
    "-f", "--format", "format_name", type=click.Choice(["text", "json"]), default="text", show_default=True
)


def described_rules(given: dict[str, Any]) -> list[dict[str, Any]]:
    """The rules of the sets that these options name, each with whether it would run."""
    from policy_gate.cli.console import show_problem
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.result import Problem

    with Pipeline(options.settings_from(given)) as pipeline:
        policies = pipeline.compile_policies(pipeline.fetch_policies(pipeline.settings.region))
    for warning in policies.warnings:
        show_problem(Problem.from_error(warning), "note")
    return policies.describe()


def echo_json(value: Any) -> None:
    from policy_gate.reports.json import to_json

    write_out(to_json(value))


@click.command("list")
@options.source_options
@format_option
@click.option("--target", type=click.Choice(["rfs"]), help="Also list that target's preflight.")
@click.option(
    "--provider", metavar="NAME", help="List only the built-in rules that apply to this sister provider."
)
@options.storage_options
@options.common_options
def command(format_name: str, provider: str | None, **given: Any) -> None:
    """List the rules of a policy set."""
    from policy_gate.reports.wording import counted, visible
    from policy_gate.terraform.provider.profile import provider_names

    sisters = provider_names()[1:]
    if provider not in (None, *sisters):
        raise UsageError(f'There is no sister provider "{provider}"', f"They are {', '.join(sisters)}.")
    rules = [rule for rule in described_rules(given) if provider is None or provider in rule["sisters"]]
    if format_name == "json":
        echo_json(rules)
        return
    width = max((len(rule["id"]) for rule in rules), default=0)
    for rule in rules:
        needs = f": needs {', '.join(rule['requires'])}" if rule["requires"] else ""
        state = "" if rule["enabled"] else f" (off{needs})"
        places = ", ".join(rule["sisters"][provider] if provider else rule["sisters"])
        where = f" [{'on' if provider else 'also'} {places}]" if places else ""
        print_line(visible(f"{rule['id']:{width}}  {rule['severity']:8}  {rule['title']}{state}{where}"))
    click.echo(f"{counted(len(rules), 'rule')}, {sum(rule['enabled'] for rule in rules)} on", err=True)
