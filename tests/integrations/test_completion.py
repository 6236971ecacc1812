"""The lines of docs/installing.md that turn completion on, in the real shells."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import REPOSITORY, program

# How each shell is asked what it would offer for `policy-gate check --format sa`.
ASK = {
    "bash": "COMP_WORDS=(policy-gate check --format sa) COMP_CWORD=3; _policy_gate_completion policy-gate; "
    'echo "${COMPREPLY[@]}"',
    "zsh": "words=(policy-gate check --format sa) CURRENT=4; compadd() { print -r -- $completions }; "
    "$_comps[policy-gate]",
    "fish": "complete --do-complete 'policy-gate check --format sa'",
}


@pytest.mark.parametrize("shell", ASK)
def test_the_documented_line_completes_a_format(tmp_path, shell):
    (line,) = re.findall(
        rf"^(.*={shell}_source .*?) +#", (REPOSITORY / "docs/installing.md").read_text(), re.MULTILINE
    )
    start = "autoload -U compinit; compinit -u -D\n" if shell == "zsh" else ""
    command = {"bash": ["bash"], "zsh": [program("zsh"), "-f"], "fish": [program("fish"), "--no-config"]}[
        shell
    ]
    variables = {
        "HOME": str(tmp_path),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    offered = subprocess.check_output(
        [*command, "-c", f"{start}{line}\n{ASK[shell]}"], env=variables, text=True
    )
    assert offered.split() == ["sarif"]
