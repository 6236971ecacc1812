"""`policy-gate policy pack`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policy_gate.cli import options
from policy_gate.cli.console import print_line
from policy_gate.errors import UsageError
from policy_gate.policysets.signatures import ALGORITHMS

if TYPE_CHECKING:
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.model.policy import PolicySet
    from policy_gate.policysets.publish import Signer

signing_key_option = click.option(
    "--signing-key", type=options.FILE, metavar="FILE", help="Sign with this private key (PEM)."
)
signing_alg_option = click.option(
    "--signing-alg",
    type=click.Choice(ALGORITHMS, case_sensitive=False),
    default="RS256",
    metavar="NAME",
    help="RS, PS, ES or HS, then 256, 384 or 512.  [default: RS256]",
)


def compiled_set(pipeline: "Pipeline", source: str) -> "PolicySet":
    """A set that does not compile, or that has no rule, is not worth publishing."""
    from policy_gate.config.settings import PolicySource
    from policy_gate.policysets.builtin import library_set
    from policy_gate.policysets.load import load_policy_set
    from policy_gate.storage.address import is_remote

    if is_remote(source) or not source.strip():
        raise UsageError("SOURCE must be a local file or directory")
    unsigned = pipeline.settings.model_copy(update={"verify_key": None})
    policies = load_policy_set(
        PolicySource(source=source), settings=unsigned, storage=pipeline.storage, region=None
    )
    pipeline.engine.compile([policies], library_set())
    return policies


def signer_for(pipeline: "Pipeline", key: Path | None, algorithm: str) -> "Signer | None":
    from policy_gate.policysets.publish import Signer
    from policy_gate.rego.opa.binary import find_opa

    return Signer(key, algorithm, lambda: find_opa(pipeline.settings, pipeline.environment)) if key else None


@click.command("pack")
@click.argument("source")
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    default="policies.zip",
    show_default=True,
    metavar="FILE",
    help="A .zip, or a .tar.gz for an OPA bundle.",
)
@signing_key_option
@signing_alg_option
@options.common_options
def command(source: str, output: Path, signing_key: Path | None, signing_alg: str, **given: Any) -> None:
    """Pack a directory of policies into one reproducible file, and print its pinned name."""
    from policy_gate.disk import write_atomically
    from policy_gate.gate.pipeline import Pipeline
    from policy_gate.policysets.publish import pack, suffix_of

    suffix = suffix_of(output.name)
    if suffix is None:
        raise UsageError("The output's name must end in .zip or .tar.gz", file=str(output))
    with Pipeline(options.settings_from(given)) as pipeline:
        policies = compiled_set(pipeline, source)
        packed = pack(
            policies, suffix, pipeline.settings.limits, signer_for(pipeline, signing_key, signing_alg)
        )
    try:
        write_atomically(output, packed)
    except OSError as error:
        raise UsageError(f"Cannot be written: {error.strerror}", file=str(output)) from None
    print_line(f"{output}#sha256={policies.sha256}")
