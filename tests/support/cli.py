"""Run the command line, in this process or as users do."""

import contextlib
import io
import json
import logging
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from policy_gate.cli.root import run

PUBLIC_ACL_RULE = """
# METADATA
# title: Buckets are private
# custom:
#   id: public-acl
#   fix: Set `acl = "private"`.
package rules.public_acl

deny contains {"resource": r.address, "path": ["acl"], "message": message} if {
	some r in input.resources.huaweicloud_obs_bucket
	startswith(r.values.acl, "public")
	message := sprintf("The ACL is %s", [r.values.acl])
}
"""


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return self.report["findings"]


def gate(*arguments, cwd="."):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        logger = logging.getLogger("policy_gate")
        logger.propagate = False  # as in a process of its own, where nothing else listens
        try:
            status = run([str(argument) for argument in arguments])
        finally:
            logger.handlers.clear()
            logger.setLevel(logging.NOTSET)
            logger.propagate = True
    return Run(status, out.getvalue(), err.getvalue())


def gate_process(*arguments, cwd=".", env=None):
    done = subprocess.run(
        [sys.executable, "-m", "policy_gate", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def bucket(name, acl='"public-read"', extra=""):
    return f'resource "huaweicloud_obs_bucket" "{name}" {{\n  bucket = "{name}"\n  acl = {acl}\n{extra}}}\n'


def heed_interrupts():
    """For `preexec_fn`. A background job ignores SIGINT, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
