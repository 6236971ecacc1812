import subprocess

import pytest

from tests.support.cli import gate, write


class Repository:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run(["git", "init", "-q", folder], check=True)

    def run(self, command, files, *arguments, cwd="."):
        write(self.folder, files)
        return gate(command, *arguments, cwd=self.folder / cwd)

    def fix(self, files, rules, *arguments, cwd="."):
        """With the JSON report, and the files that differ afterwards as `changed`."""
        write(self.folder, files)
        before = self.contents()
        done = self.run("fix", {}, "--select", rules, "-f", "json", *arguments, cwd=cwd)
        done.changed = {name: text for name, text in self.contents().items() if text != before.get(name)}
        done.reasons = [each["unfixable"] for each in done.findings if each["unfixable"]]
        return done

    def contents(self):
        paths = (path for path in self.folder.rglob("*") if ".git" not in path.parts and path.is_file())
        return {
            path.relative_to(self.folder).as_posix(): path.read_bytes().decode(errors="replace")
            for path in paths
            if not path.is_symlink()
        }


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)
