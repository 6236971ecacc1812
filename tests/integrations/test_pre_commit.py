"""Real pre-commit builds the package from a copy of this checkout, and git runs the hook."""

import os
import shutil
import subprocess
import sys

from tests.support.cli import bucket, write
from tests.support.programs import REPOSITORY

SOURCES = [
    "policy_gate",
    "policies",
    "tools",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".pre-commit-hooks.yaml",
]
CONFIG = """
repos:
  - repo: {source}
    rev: v0
    hooks:
      - id: policy-gate
        args: [--select, obs-acl-public-read]
"""


def test_the_hook_refuses_a_commit_that_breaks_a_stack_through_any_file_that_it_reads(tmp_path):
    variables = {
        **os.environ,
        **{f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
        "GIT_CONFIG_GLOBAL": os.devnull,
        "PRE_COMMIT_HOME": str(tmp_path / "home"),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_COMPILE": "0",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }

    def shell(folder, script):
        return subprocess.run(
            ["sh", "-ec", f"exec 2>&1; {script}", sys.executable],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )

    def commit(files):
        return shell(write(tmp_path / "user", files), "git add -A; git commit -qm change")

    def left_out(folder, names):
        if folder == str(REPOSITORY / "policies"):  # to compile them all is most of the build
            return set(names) - {"lib", "obs"}
        return set(names) - set(SOURCES) if folder == str(REPOSITORY) else {"_generated", "__pycache__"}

    source = shutil.copytree(str(REPOSITORY), tmp_path / "source", ignore=left_out)
    assert shell(source, "git init -q; git add -A; git commit -qm source; git tag v0").returncode == 0
    write(tmp_path / "user", {".pre-commit-config.yaml": CONFIG.format(source=source)})
    assert shell(tmp_path / "user", 'git init -q; "$0" -m pre_commit install').returncode == 0

    first = commit({"app/main.tf": 'variable "acl" { default = "private" }\n' + bucket("b", "var.acl")})
    assert (first.returncode, "Passed" in first.stdout) == (0, True), first.stdout
    reading = {
        "web/main.tf": bucket("b", 'yamldecode(file("site.yaml")).acl'),
        "web/site.yaml": "acl: private",
    }
    assert commit(reading).returncode == 0
    assert "FAIL obs-acl-public-read" in commit({"web/site.yaml": "acl: public-read"}).stdout
    write(tmp_path / "user", reading)
    refused = commit({"app/terraform.tfvars": 'acl = "public-read"\n'})
    assert refused.returncode == 1
    assert "FAIL obs-acl-public-read" in refused.stdout
    assert "app/terraform.tfvars:1" in refused.stdout
