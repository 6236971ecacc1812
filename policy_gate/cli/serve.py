"""`policy-gate serve`"""

import logging
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

from policy_gate.cli import options
from policy_gate.errors import UsageError

_EXTRA = ("fastapi", "uvicorn", "prometheus_client", "python_multipart")


def _option(flag: str, setting: str, **details: Any) -> Callable[[Any], Any]:
    """Kubernetes sets POLICY_GATE_PORT beside a Service named policy-gate, hence the longer prefix."""
    return click.option(flag, setting, envvar=f"POLICY_GATE_SERVE_{setting.upper()}", **details)


@click.command("serve")
@_option("--host", "host", metavar="HOST", help="Off loopback, a token is needed.  [default: 127.0.0.1]")
@_option("--port", "port", type=int, metavar="N", help="0 takes a free one.  [default: 8080]")
@_option(
    "--allow-bucket",
    "allowed_buckets",
    multiple=True,
    metavar="NAME",
    help="A bucket that template_uri and vars_uri may name. Repeatable.  [default: none]",
)
@_option("--workers", "workers", type=int, metavar="N", help="Checks at once.  [default: the cores, 2 to 8]")
@_option("--queue", "queue", type=int, metavar="N", help="Checks that may wait.  [default: 64]")
@_option("--body-bytes", "body_bytes", type=int, metavar="N", help="The largest body.  [default: 4 MiB]")
@_option("--timeout", "timeout_seconds", type=float, metavar="SECONDS", help="For a check.  [default: 30]")
@_option(
    "--refresh",
    "refresh_seconds",
    type=float,
    metavar="SECONDS",
    help="Between readings of the policies.  [default: 30]",
)
@options.source_options
@options.verdict_options
@options.target_option
@options.language_option
@options.storage_options
@options.common_options
def command(**given: Any) -> int:
    """Check templates over HTTP, against policies that callers cannot change.

    POST /v1/checks takes RFS's fields or a zip; GET /openapi.json describes the rest. Callers must send
    POLICY_GATE_API_TOKEN as a bearer token, if it is set. SIGTERM drains, then exits 0.
    """
    if sys.platform == "win32":
        raise UsageError("The service runs on Linux and macOS only")
    if not all(map(find_spec, _EXTRA)):
        raise UsageError(
            'The service needs the extra "server"', "In a clone of policy-gate, run: pip install '.[server]'"
        )
    from policy_gate.cli.root import INCOMPLETE
    from policy_gate.config.environment import Environment
    from policy_gate.config.settings import ServeSettings
    from policy_gate.service.server import serve

    own = {name: given.pop(name) for name in ServeSettings.model_fields if name in given}
    own["allowed_buckets"] = tuple(
        name for each in own["allowed_buckets"] for name in each.split(",") if name
    )
    own = {name: value for name, value in own.items() if value not in (None, ())}
    settings = options.settings_from({**given, "serve": own})
    verbose = logging.getLogger("policy_gate").isEnabledFor(logging.DEBUG)
    return 0 if serve(settings, Environment.of_process(), verbose=verbose) else INCOMPLETE
