"""`policy-gate pr`"""

import re
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from policy_gate.bot.forges import NAMES
from policy_gate.cli import options
from policy_gate.cli.output import (
    ReportOutput,
    append_step_summary,
    is_printed,
    output_options,
    print_reports,
    write_reports,
)
from policy_gate.config.environment import Environment

if TYPE_CHECKING:
    from policy_gate.bot.post.comment import Comments
    from policy_gate.bot.report import Review
    from policy_gate.gate.search.targets import VariableOption


def _label(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"(?!.*--)[\w./-]{1,60}", value):
        raise click.BadParameter("expected up to 60 letters, digits, dots, slashes and single hyphens")
    return value


@click.command("pr", cls=options.VariableCommand)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--base", metavar="REF", help="The branch that the change would be merged into.")
@click.option("--head", metavar="REF", help="The change's last commit.  [default: HEAD]")
@click.option("--dry-run", is_flag=True, help="Print the comment, and post nothing.")
@click.option(
    "--forge", "forge_name", type=click.Choice(NAMES, case_sensitive=False), help="The kind of forge."
)
@click.option("--api-url", metavar="URL", default="", help="Its API, such as https://git.example.com/api/v1.")
@click.option("--repo", metavar="OWNER/NAME", default="", help="The repository there. On CodeArts, its id.")
@click.option("--number", type=click.IntRange(min=1), metavar="N", help="The pull request's number.")
@click.option("--label", metavar="NAME", callback=_label, help="Keep a comment apart from other jobs'.")
@click.option(
    "--block",
    type=click.Choice(["new", "all"], case_sensitive=False),
    default="new",
    help="Which findings block.  [default: new]",
)
@click.option("--accept-new-waivers", is_flag=True, help="Let the change's own inline waivers take effect.")
@options.source_options
@options.variable_options
@output_options
@options.verdict_options
@options.target_option
@options.search_options
@options.template_options
@options.storage_options
@options.common_options
def command(
    paths: tuple[str, ...],
    base: str | None,
    head: str | None,
    dry_run: bool,
    forge_name: str | None,
    api_url: str,
    repo: str,
    number: int | None,
    label: str | None,
    block: str,
    accept_new_waivers: bool,
    variables: tuple["VariableOption", ...],
    format_name: str,
    outputs: list[ReportOutput],
    **given: Any,
) -> int:
    """Check what a pull request changes, and comment on it.

    The stacks under each PATH (default: .) that the change affects are checked at the merge base and
    at the head, with the base branch's policies and config. In GitHub Actions, GitLab CI, Gitea
    Actions and Gitee Go the pull request is detected. The token is read from POLICY_GATE_FORGE_TOKEN.
    """
    from policy_gate.bot.forge import PullRequest
    from policy_gate.bot.git.change import Revisions
    from policy_gate.bot.post.comment import Comments
    from policy_gate.bot.post.connect import connect, without_token
    from policy_gate.bot.post.publish import publish
    from policy_gate.bot.review import Request, review_change
    from policy_gate.cli.console import show_problem, showing_progress, write_out
    from policy_gate.model.result import Problem

    environment = Environment.of_process()
    named = PullRequest(api_url, repo, number or 0, revisions=Revisions(base=base, head=head))
    forge, revisions = connect(forge_name, named, environment, dry_run)
    request = Request(
        revisions,
        paths,
        variables,
        given["config"],
        options.overrides_from(given),
        block_all=block == "all",
        accept_new_waivers=accept_new_waivers,
        is_preview=dry_run,
    )
    with showing_progress() as progress:
        outcome = review_change(request, without_token(environment, forge), progress)
    options.choose_language(outcome.lang)
    # Files come first: one that cannot be written changes the verdict that is posted.
    review = write_reports(outcome.review, format_name, outputs, outcome.full)
    outcome = replace(outcome, review=review)
    comments = Comments(outcome, forge, label, options.chosen_language())
    format_source = click.get_current_context().get_parameter_source("format_name")
    if dry_run and format_source is ParameterSource.DEFAULT and not any(map(is_printed, outputs)):
        write_out(comments.summary())
        for problem in review.errors:
            show_problem(problem)
        return review.exit_status
    if forge is not None and not dry_run:
        publication = publish(forge, outcome, comments)
        for problem in publication.problems:
            show_problem(problem, "warning")
        if not publication.commented and format_name != "github":
            _fall_back(review, comments, environment, format_name)
    for each in review.change.unchecked if review.change else ():
        show_problem(Problem(kind="input", message=f"{each.file}: {each.reason}"), "warning")
    return print_reports(review, format_name, outputs, outcome.full)


def _fall_back(review: "Review", comments: "Comments", environment: Environment, format_name: str) -> None:
    """Annotations and the step summary need no token."""
    from policy_gate.cli.console import show_problem
    from policy_gate.reports import render

    for problem in append_step_summary(lambda room: comments.summary()):
        show_problem(problem, "warning")
    if environment.get("GITHUB_ACTIONS"):
        still_open = [finding for finding in review.findings if finding.is_open]
        lines = render(review.model_copy(update={"findings": still_open}), "github").splitlines(keepends=True)
        # The runner reads both streams, and a report for a program must stay alone on its own.
        (sys.stdout if format_name == "text" else sys.stderr).writelines(lines[:-1])
