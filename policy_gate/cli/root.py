"""The `policy-gate` command, and how each kind of ending becomes an exit status."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

import click

from policy_gate.cli.groups import LazyGroup
from policy_gate.version import __version__

INCOMPLETE = 2
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000  # nearly all that a check makes lives as long as its stack
_SECONDS_BETWEEN_THREADS = 0.001  # the one that talks to OPA waits this long after each system call


@click.group(
    cls=LazyGroup,
    modules={
        "audit": "audit",
        "check": "check",
        "deploy": "deploy",
        "fix": "fix",
        "init": "init",
        "inspect": "inspect",
        "policy": "policy",
        "pr": "pr",
        "serve": "serve",
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="policy-gate")
def cli() -> None:
    """A compliance gate for Terraform templates on Huawei Cloud.

    \b
    Exit status:
      0  every rule ran on all that it applies to, and nothing blocks
      1  a finding blocks
      2  the check could not be made or finished
      3  deploy only: the deployment failed, or was rolled back
    """


def main() -> NoReturn:
    # Python makes a closed stream None. A report must then fail to be written, and a log must not.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, _interrupt)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package
    if sys.argv[1:2] != ["serve"]:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        sys.setswitchinterval(_SECONDS_BETWEEN_THREADS)
    status = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # all is closed, and Python would first free every object, one by one


def run(arguments: list[str]) -> int:
    try:
        status = cli.main(arguments, prog_name="policy-gate", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
    except (click.Abort, KeyboardInterrupt):
        with suppress(OSError):
            click.echo("Interrupted.", err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
    except Exception as error:
        from policy_gate.cli.console import show_problem
        from policy_gate.model.result import Problem

        show_problem(Problem.from_error(error))
    else:
        return int(status or 0)
    return INCOMPLETE


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    raise KeyboardInterrupt
