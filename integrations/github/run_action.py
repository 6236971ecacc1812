"""The last step of action.yml: turn the inputs into a command line, with no shell between."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

VERDICTS = {0: "pass", 1: "fail"}
INCOMPLETE = 2


def run() -> int:
    variables = dict(os.environ)
    command, token = variables["GATE_COMMAND"], variables.pop("GATE_TOKEN")
    try:
        arguments = shlex.split(variables["GATE_ARGS"])
    except ValueError as error:
        return refuse(f"The input `args` cannot be read: {error}")
    if command == "check":
        arguments = ["--format", "github", *(arguments or ["--recursive"])]
    elif command == "pr":
        variables.setdefault("POLICY_GATE_FORGE_TOKEN", token)
    else:
        return refuse("The input `command` must be check or pr")
    program = Path(variables["GATE_BIN"], "policy-gate")
    status = subprocess.run([program, command, *arguments], env=variables, check=False).returncode
    return status if status in VERDICTS else INCOMPLETE


def refuse(message: str) -> int:
    sys.stdout.write(f"::error title=policy-gate::{message}\n")
    return INCOMPLETE


if __name__ == "__main__":
    exit_status = run()
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as outputs:
        outputs.write(f"verdict={VERDICTS.get(exit_status, 'error')}\n")
    sys.exit(exit_status)
