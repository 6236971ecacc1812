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
    return policies.with_changes(pipeline.settings).describe()


def echo_json(value: Any) -> None:
    from policy_gate.reports.json import to_json

    write_out(to_json(value))


def _list_hooks(format_name: str, given: dict[str, Any]) -> None:
    from policy_gate.cli.console import show_problem
    from policy_gate.config.environment import Environment
    from policy_gate.reports.wording import counted, visible
    from policy_gate.rfs.account import find_account, unread_variables
    from policy_gate.rfs.connection import Connection
    from policy_gate.rfs.hooks import list_hooks

    settings, environment = options.settings_from(given), Environment.of_process()
    hooks = list_hooks(Connection(find_account(settings, environment, settings.region, "Listing hooks")))
    for warning in unread_variables(environment, hint=None):
        show_problem(warning, "note")
    if format_name == "json":
        echo_json([hook._asdict() for hook in hooks])
        return
    rows = [(hook.name, hook.default_version, hook.target_stacks, hook.failure_mode) for hook in hooks]
    rows = [("HOOK", "DEFAULT", "STACKS", "ON FAILURE"), *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print_line(visible("  ".join(map(str.ljust, row, widths)).rstrip()))
    acting = sum(hook.target_stacks != "NONE" for hook in hooks)
    click.echo(f"{counted(len(hooks), 'hook')} in {settings.region}, {acting} acting on stacks", err=True)


@click.command("list")
@options.source_options
@format_option
@click.option("--target", type=click.Choice(["rfs"]), help="Also list that target's preflight.")
@click.option(
    "--provider", metavar="NAME", help="List only the built-in rules that apply to this sister provider."
)
@click.option("--hooks", is_flag=True, help="List the account's private hooks in RFS instead.")
@options.rfs_option
@options.storage_options
@options.common_options
def command(format_name: str, provider: str | None, hooks: bool, **given: Any) -> None:
    """List the rules of a policy set, or the account's private hooks."""
    from policy_gate.reports.wording import counted, visible
    from policy_gate.terraform.provider.profile import provider_names

    if hooks and (provider or given["policies"] or given["target"]):
        raise click.UsageError("--hooks lists no rules, so it takes no --policy, --provider or --target")
    if hooks:
        _list_hooks(format_name, given)
        return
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
