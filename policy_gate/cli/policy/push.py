"""`policy-gate policy push`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line, show_problem
from policy_gate.cli.policy.pack import compiled_set, signer_for, signing_alg_option, signing_key_option
from policy_gate.cli.recording import INCOMPLETE, close_record, complain, record_options, say
from policy_gate.errors import RfsError, UsageError

if TYPE_CHECKING:
    from policy_gate.deploy.hooks.order import HookOrder
    from policy_gate.deploy.record import Journal
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.policy import PolicySet

_FOR_HOOKS = ("make_default", "target_stacks", "failure_mode", "dry_run", "record")


class _Source(NamedTuple):
    path: str
    signing_key: Path | None
    signing_alg: str

    def packed(self, pipeline: "Pipeline") -> tuple["PolicySet", bytes]:
        from policy_gate.policysets.publish import pack, suffix_of
        from policy_gate.storage.local import locate, read_file

        policies, suffix, limits = (
            compiled_set(pipeline, self.path),
            suffix_of(self.path),
            pipeline.settings.limits,
        )
        if suffix and self.signing_key is None:
            return policies, read_file(locate(self.path, "policies"), self.path, limits)
        signer = signer_for(pipeline, self.signing_key, self.signing_alg)
        return policies, pack(policies, suffix or ".zip", limits, signer)


@click.command("push")
@click.argument("source")
@click.argument("destination")
@click.option("--version", required=True, metavar="X.Y.Z", help="A semantic version, never to be reused.")
@signing_key_option
@signing_alg_option
@click.option("--hook", metavar="NAME", help="Also register it as a version of this private hook of RFS.")
@click.option("--make-default", is_flag=True, help="Make it the version that the hook runs.")
@click.option(
    "--target-stacks",
    type=click.Choice(["none", "all"], case_sensitive=False),
    help="Which of the account's stacks the hook acts on.  [default: as it is, or none]",
)
@click.option(
    "--failure-mode",
    type=click.Choice(["warn", "fail"], case_sensitive=False),
    help="Whether the hook can stop a deployment.  [default: as it is, or warn]",
)
@click.option("--dry-run", is_flag=True, help="With --hook: check, but change nothing in RFS or OBS.")
@options.rfs_option
@record_options
@options.storage_options
@options.common_options
def command(
    source: str,
    destination: str,
    version: str,
    signing_key: Path | None,
    signing_alg: str,
    hook: str | None,
    **given: Any,
) -> int:
    """Upload policies to OBS as DESTINATION/VERSION.zip, and print the pinned address.

    SOURCE is a directory, which is packed, or a file from `policy pack`, which is sent as it is.
    DESTINATION is a prefix, such as obs://BUCKET/policies.
    """
    asked = {name: given.pop(name) for name in _FOR_HOOKS}
    signed = _Source(source, signing_key, signing_alg)
    if hook is None:
        if stray := [name.replace("_", "-") for name in asked if asked[name]]:
            raise click.UsageError(f"--{stray[0]} needs --hook")
        return _push(signed, destination, version, given)

    from policy_gate.deploy.hooks.order import HookOrder
    from policy_gate.deploy.record import HookRecord, Journal

    targets, mode = (asked[name] and asked[name].upper() for name in ("target_stacks", "failure_mode"))
    order = HookOrder(hook, version, asked["make_default"], targets, mode)
    journal = Journal("hook", asked["dry_run"], asked["record"], hook=HookRecord(name=hook, version=version))
    journal.folder = given["record_dir"] or journal.folder
    try:
        status = _push_hook(signed, destination, order, journal, given)
    except KeyboardInterrupt:
        status = _stop(journal, RfsError("Interrupted"))
    except Exception as error:
        status = _stop(journal, error)
    return close_record(journal, status)


def _push(source: _Source, destination: str, version: str, given: dict[str, Any]) -> int:
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.policysets.publish import push, suffix_of, versioned

    stem = versioned(destination, version)
    with Pipeline(options.settings_from(given)) as pipeline:
        _, packed = source.packed(pipeline)
        suffix = suffix_of(source.path) or ".zip"
        pushed = push(packed, suffix, stem, storage=pipeline.storage, region=pipeline.settings.region)
    if not pushed.created:
        click.echo(f"Version {version} is already there, with the same content.", err=True)
    print_line(pushed.pinned)
    return 0


def _push_hook(
    source: _Source, destination: str, order: "HookOrder", journal: "Journal", given: dict[str, Any]
) -> int:
    from policy_gate.deploy.hooks.push import HookPush
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.policysets.publish import suffix_of, versioned

    settings = options.settings_from(given)
    journal.folder = settings.record_dir or journal.folder
    stem = versioned(destination, order.version)
    order.require_valid()
    if suffix_of(source.path) == ".tar.gz":
        raise UsageError("RFS takes no bundle as a hook", "Push the directory, or a zip from `policy pack`.")
    with Pipeline(settings) as pipeline:
        journal.note(outcome="refused")  # until the set has passed
        policies, packed = source.packed(pipeline)
        pushing = HookPush(pipeline, order, journal, say)
        for warning in pushing.check(policies, packed):
            show_problem(warning, "warning")
        if pinned := pushing.send(packed, stem):
            print_line(pinned)
    return 0


def _stop(journal: "Journal", error: Exception) -> int:
    """Say what an error or Ctrl-C leaves behind."""
    complain(journal, error)
    again = "Running the same command again is safe: it looks first, and sends only what is missing."
    if journal.record.outcome == "requested":
        journal.note(outcome="unknown")
        say(f"It is not known whether the last change took effect. {again}")
    elif journal.record.outcome == "in_progress":
        journal.note(outcome="failed")
        say(f"The version is registered, but not all that you asked for is done. {again}")
    elif journal.record.outcome != "complete":
        say("No hook was changed.")
    return INCOMPLETE
