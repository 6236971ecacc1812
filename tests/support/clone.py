"""A real git repository with a `main` branch and a change to it."""

import os
import subprocess

from tests.support.cli import PUBLIC_ACL_RULE, gate, write

GIT_VARIABLES = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}
CONFIG = 'policies = ["rules"]\n'
GATE_FILES = {"policy-gate.toml": CONFIG, "rules/public_acl.rego": PUBLIC_ACL_RULE}
_REMEDY = "#   remedy: {set: {acl: private}, risk: Anonymous readers are cut off.}\n"
FIXING_RULES = {
    "rules/public_acl.rego": PUBLIC_ACL_RULE.replace("package ", f"{_REMEDY}package "),
    "rules/no_cors.rego": """
        # METADATA
        # custom:
        #   id: no-cors
        #   remedy: {remove: [cors_rule]}
        package rules.no_cors

        deny contains {"resource": r.address, "path": ["cors_rule"], "message": "It has a CORS rule"} if {
            some r in input.resources.huaweicloud_obs_bucket
            count(r.values.cors_rule) > 0
        }
    """,
}


class Clone:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **GIT_VARIABLES},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files):
        """Returns the commit. A file whose content is None is deleted."""
        for name in (name for name, content in files.items() if content is None):
            (self.folder / name).unlink()
        write(self.folder, {name: content for name, content in files.items() if content is not None})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def start(self, base):
        """Commit these files and a gate of one rule to `main`, and leave the branch `change` checked out."""
        self.git("init", "--quiet", "--template=", "--initial-branch=main")
        self.base = self.commit({**GATE_FILES, **base})
        self.git("checkout", "--quiet", "-b", "change")
        return self

    def propose(self, base, change):
        self.head = self.start(base).commit(change)
        return self

    def advance_main(self, files):
        self.git("checkout", "--quiet", "main")
        self.commit(files)
        self.git("checkout", "--quiet", "change")

    def pr(self, *arguments, cwd="."):
        return gate("pr", *arguments, cwd=self.folder / cwd)

    def preview(self, *arguments, cwd="."):
        return self.pr("--base", "main", "--dry-run", *arguments, cwd=cwd)

    def review(self, *arguments, cwd="."):
        """With the JSON report."""
        return self.preview("-f", "json", *arguments, cwd=cwd)


def sorted_names(run):
    """The buckets' names under `new`, `existing` and `fixed`, where there are any."""
    change = run.report["change"]
    assert change, run.err
    return {
        kind: [each["resource"].rpartition(".")[2] for each in change[kind]]
        for kind in ("new", "existing", "fixed")
        if change[kind]
    }
