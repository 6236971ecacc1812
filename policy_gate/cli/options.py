"""Options that several commands share. Unless noted, each is the setting of the same name."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from policy_gate.config.environment import Environment
from policy_gate.model.variables import VariableAssignment
from policy_gate.reports.language import ENGLISH, LANGUAGES

if TYPE_CHECKING:
    from policy_gate.config.settings import Settings

_ASSIGNMENT = re.compile(r"[A-Za-z_][\w-]*=")

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(path_type=Path)
SEVERITY_CHOICES = ["low", "medium", "high", "critical"]
_LANGUAGE = "policy_gate.language"  # in click's context


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _switch(name: str, help: str) -> Callable[[Any], Any]:
    """Absent, it leaves the variable and the config to decide."""
    return click.option(name, is_flag=True, default=None, help=help)


def _values(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    if not given:
        return None
    from policy_gate.terraform.evaluation.assumptions import parse_assumption

    return dict(map(parse_assumption, given))


def _show_logs(ctx: click.Context, param: click.Parameter, verbose: bool) -> None:
    if verbose:
        from policy_gate.cli.console import show_logs

        show_logs()


def choose_language(language: str | None) -> None:
    """For this command's reports."""
    if language and (ctx := click.get_current_context(silent=True)):
        ctx.meta[_LANGUAGE] = language


def chosen_language() -> str:
    ctx = click.get_current_context(silent=True)
    return str(ctx.meta.get(_LANGUAGE, ENGLISH)) if ctx else ENGLISH


def _language(ctx: click.Context, param: click.Parameter, language: str | None) -> str | None:
    choose_language(language)  # already, for the report that says the config cannot be read
    return language


language_option = click.option(
    "--lang",
    type=click.Choice(list(LANGUAGES), case_sensitive=False),
    envvar="POLICY_GATE_LANG",
    callback=_language,
    help="The language of the reports for people.  [default: en]",
)
common_options = _together(
    click.option("--config", type=FILE, metavar="FILE", help="[default: the nearest policy-gate.toml]"),
    click.option("--no-cache", "cache", flag_value=False, default=None, help="Read and write no cache."),
    click.option(
        "-v",
        "--verbose",
        is_flag=True,
        expose_value=False,
        callback=_show_logs,
        help="Log each step, and what policies print().",
    ),
)
storage_options = _together(
    click.option("--region", metavar="ID", help="Where the stack deploys."),
    click.option(
        "--obs-endpoint", metavar="URL", help="An S3-compatible endpoint in place of the region's OBS."
    ),
    _switch("--allow-unverified-region", "Accept an object whose region cannot be established."),
    _switch("--use-metadata-service", "Without keys, ask the machine's metadata service for some."),
)
rfs_option = click.option("--rfs-endpoint", metavar="URL", help="In place of the region's RFS.")
source_options = _together(
    click.option(
        "-p",
        "--policy",
        "policies",
        multiple=True,
        metavar="SOURCE",
        help="A .rego file, directory, zip or bundle, local or in OBS. Repeatable.  [default: builtin]",
    ),
    click.option(
        "--verify-key", type=FILE, metavar="FILE", help="Require policies signed for this public key."
    ),
    click.option("--opa-url", metavar="URL", help="A running OPA sidecar.  [default: start our own]"),
)
verdict_options = _together(
    click.option(
        "--select", multiple=True, metavar="RULE", help="Run only these: an id, pattern or service."
    ),
    click.option("--ignore", multiple=True, metavar="RULE", help="Do not run these."),
    click.option(
        "--fail-on",
        type=click.Choice([*SEVERITY_CHOICES, "never"], case_sensitive=False),
        help="The least severity that blocks.  [default: high]",
    ),
    click.option(
        "--on-unknown",
        type=click.Choice(["fail", "warn"], case_sensitive=False),
        help="Whether an undecided rule blocks where its failure would.  [default: fail]",
    ),
    click.option(
        "--on-uncovered",
        type=click.Choice(["warn", "fail"], case_sensitive=False),
        help="Whether a cloud resource that no rule knows exits 2.  [default: warn]",
    ),
    _switch("--all-values", "Also try every allowed value of the variables left at their defaults."),
    click.option(
        "--framework",
        "frameworks",
        multiple=True,
        metavar="ID|FILE",
        help="Add the controls of mlps-3, pci-dss-4, nist-800-53, iso-27001 or your own .toml. Repeatable.",
    ),
    click.option("--baseline", type=FILE, metavar="FILE", help="Only findings not in this file block."),
)
target_option = click.option(
    "--target",
    type=click.Choice(["rfs"], case_sensitive=False),
    help="Also refuse what RFS itself would refuse.",
)
jobs_option = click.option(
    "-j", "--jobs", type=int, metavar="N", help="Stacks checked at once.  [default: every core]"
)
search_options = _together(
    click.option(
        "--exclude", multiple=True, metavar="PATTERN", help="Folders not to search for stacks. Repeatable."
    ),
    jobs_option,
)
value_option = click.option(
    "--value",
    "values",
    multiple=True,
    metavar="ADDRESS=EXPR",
    callback=_values,
    help="What only the cloud knows: a data source's attribute, or path.cwd. Repeatable.",
)
fetch_option = _switch("--fetch-modules", "Download remote modules, from the hosts in allow_hosts.")
schema_option = click.option(
    "--provider-schema", type=FILE, metavar="FILE", help="From `tofu providers schema -json`."
)
template_options = _together(
    value_option,
    click.option("--workspace", metavar="NAME", help="The value of terraform.workspace."),
    click.option(
        "--root", type=FILE, metavar="DIR", help="How far a template may read.  [default: its repository]"
    ),
    fetch_option,
    schema_option,
)
update_option = _switch("--update-modules", "Fetch modules, and pin those that have changed anew.")
variable_options = _together(  # for a VariableCommand, which hands them on as `variables`
    click.option("--var", multiple=True, metavar="NAME=VALUE", help="Set a variable. Repeatable."),
    click.option(
        "--var-file", multiple=True, metavar="FILE", help="A tfvars file, local or in OBS. Repeatable."
    ),
)


class VariableCommand(click.Command):
    """Keeps `--var` and `--var-file` in the order given, since in Terraform the later one wins."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        parsed, _, order = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        given = {name: iter(ctx.params.pop(name, None) or ()) for name in ("var", "var_file")}
        if not ctx.resilient_parsing:
            ctx.params["variables"] = tuple(
                _assignment(next(given["var"])) if option.name == "var" else next(given["var_file"])
                for option in order
                if option.name in given
            )
            _refuse_stray_values(parsed)
        return rest


def _refuse_stray_values(parsed: dict[str, Any]) -> None:
    """An error about a missing file would quote the value, which may be a secret."""
    places = (parsed.get(name) for name in ("template", "templates", "paths", "var_file"))
    for text in (text for each in places for text in (each if isinstance(each, list | tuple) else [each])):
        if isinstance(text, str) and (stray := _ASSIGNMENT.match(text)) and not os.path.lexists(text):
            raise click.UsageError(f'"{stray[0]}…" is not a file. Put --var before each NAME=VALUE.')


def _assignment(text: str) -> VariableAssignment:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise click.BadParameter("expected NAME=VALUE", param_hint="--var")
    return VariableAssignment(name, value)


def overrides_from(options: dict[str, Any]) -> dict[str, Any]:
    """Options as the settings that they override."""
    overrides = {name: value for name, value in options.items() if name not in ("config", "select", "ignore")}
    rules = {
        name: [selector for given in options[name] for selector in given.split(",")]
        for name in ("select", "ignore")
        if options.get(name)
    }
    return {**overrides, "rules": rules or None}


def settings_from(options: dict[str, Any]) -> "Settings":
    from policy_gate.config.load import load_settings

    settings = load_settings(options.get("config"), Environment.of_process(), **overrides_from(options))
    choose_language(settings.lang)
    return settings
