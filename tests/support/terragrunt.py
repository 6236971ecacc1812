"""Evaluate Terragrunt units, with our reader and with the real program."""

import json
import os
import subprocess
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from tests.support import tofu
from tests.support.cli import write
from tests.support.clone import Clone
from tests.support.programs import program

BUCKET = """
    variable "acl" { default = "private" }
    resource "huaweicloud_obs_bucket" "b" {
      bucket = "store"
      acl    = var.acl
    }
"""
SOURCE = 'terraform {\n  source = "../../modules//m"\n}\n'
ROOT = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'


def echo(**types):
    """A module that passes its variables to `terraform_data.echo`. A type of None is left out."""
    variables = "".join(
        f'variable "{name}" {{\n  default = null\n  {f"type = {kind}" if kind else ""}\n}}\n'
        for name, kind in types.items()
    )
    members = ", ".join(f"{name} = var.{name}" for name in types)
    return f'{variables}resource "terraform_data" "echo" {{\n  input = {{ {members} }}\n}}\n'


class Live:
    """A repository whose unit is live/prod, unless another is named."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        write(self.folder, {".git/HEAD": ""})

    def evaluate(self, files, *options, unit="live/prod", environment=None, **settings):
        write(self.folder, files)
        with Pipeline(Settings(**settings), environment=Environment(environment or {})) as pipeline:
            return pipeline.reader.evaluate(Target(unit, str(self.folder / unit), options))

    def stack(self, files, *options, **more):
        stack = self.evaluate(files, *options, **more).stack
        assert [str(error) for error in stack.errors] == []
        return stack

    def values(self, files, *options, **more):
        """What the `echo` module is given. An unknown is the text "?" and its causes."""
        entity = self.stack(files, *options, **more).entities["terraform_data.echo"]
        for hole in entity.holes:
            holder = entity.values
            for step in hole.path[:-1]:
                holder = holder[step]
            holder[hole.path[-1]] = "?" + ",".join(sorted(cause.subject for cause in hole.causes))
        return {name: value for name, value in entity.values["input"].items() if value is not None}

    def error(self, files, **more):
        [error] = self.evaluate(files, **more).stack.errors
        return str(error)

    def trace(self, files, *path, **more):
        steps = self.stack(files, **more).explainer.trace("terraform_data.echo", ("input", *path))
        return [
            f"{step.what} {step.span.file.path}:{step.span.line}" if step.span else step.what
            for step in steps
        ]

    def ask(self, *arguments, unit="live/prod", environment=None):
        """Run the real Terragrunt. Only for files that a test has written, since it runs what they say."""
        (self.folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
        Clone(self.folder).git("init", "--quiet", "--template=")
        done = subprocess.run(
            [program("terragrunt"), *arguments],
            cwd=self.folder / unit,
            env={
                "PATH": os.environ["PATH"],
                "HOME": str(self.folder / ".git"),
                "TG_TF_PATH": str(program("tofu")),
                "TG_NON_INTERACTIVE": "true",
                "TG_NO_TIPS": "true",
                "TG_TELEMETRY_TRACE_EXPORTER": "none",
                "TG_TELEMETRY_METRIC_EXPORTER": "none",
                "TF_CLI_CONFIG_FILE": os.devnull,
                "CHECKPOINT_DISABLE": "1",
                **(environment or {}),
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def rendered(self, **more):
        """With the paths that our reader gives."""
        return json.loads(self.ask("render", "--json", **more).replace(str(self.folder), "/repository"))

    def planned(self, *arguments, **more):
        """What the `echo` module is given when Terragrunt runs OpenTofu."""
        plan = self.folder / ".git" / "plan"
        self.ask("run", "--", "plan", f"-out={plan}", *arguments, **more)
        document = json.loads(tofu.run(self.folder, "show", "-json", plan))
        values = tofu.planned_inputs(document)["terraform_data.echo"]["input"]
        return {name: value for name, value in values.items() if value is not None}
