"""`policy-gate policy push`"""

from pathlib import Path
from typing import Any

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line
from policy_gate.cli.policy_pack import compiled_set, signer_for, signing_alg_option, signing_key_option


@click.command("push")
@click.argument("source")
@click.argument("destination")
@click.option("--version", required=True, metavar="X.Y.Z", help="A semantic version, never to be reused.")
@signing_key_option
@signing_alg_option
@options.storage_options
@options.common_options
def command(
    source: str, destination: str, version: str, signing_key: Path | None, signing_alg: str, **given: Any
) -> None:
    """Upload policies to OBS as DESTINATION/VERSION.zip, and print the pinned address.

    SOURCE is a directory, which is packed, or a file from `policy pack`, which is sent as it is.
    DESTINATION is a prefix, such as obs://BUCKET/policies.
    """
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.policysets.publish import pack, push, suffix_of, versioned
    from policy_gate.storage.local import locate, read_file

    stem = versioned(destination, version)
    with Pipeline(options.settings_from(given)) as pipeline:
        limits = pipeline.settings.limits
        policies = compiled_set(pipeline, source)
        packed_as = suffix_of(source)
        suffix = packed_as or ".zip"
        if packed_as and signing_key is None:
            packed = read_file(locate(source, "policies"), source, limits)
        else:
            packed = pack(policies, suffix, limits, signer_for(pipeline, signing_key, signing_alg))
        pushed = push(packed, suffix, stem, storage=pipeline.storage, region=pipeline.settings.region)
    if not pushed.created:
        click.echo(f"Version {version} is already there, with the same content.", err=True)
    print_line(pushed.pinned)
