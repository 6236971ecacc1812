"""A folder with one rule, for tests of the whole gate."""

from tests.support.cli import PUBLIC_ACL_RULE, gate, write


class Project:
    def __init__(self, folder):
        self.folder = write(folder, {"rules/public_acl.rego": PUBLIC_ACL_RULE, ".git/HEAD": ""})

    def run(self, files, *arguments, cwd="."):
        write(self.folder, files)
        return gate("check", "-p", self.folder / "rules", *arguments, cwd=self.folder / cwd)

    def check(self, files, *arguments, cwd="."):
        """With the JSON report."""
        return self.run(files, "-f", "json", *arguments, cwd=cwd)


def statuses(run):
    """Each finding's status, by the last part of its address."""
    return {each["resource"].replace("huaweicloud_obs_bucket.", ""): each["status"] for each in run.findings}


def notes(run):
    return "\n".join(f"{each['message']} {each['hint']}" for each in run.report["warnings"])
