"""A real Gitea on loopback, offline."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support.programs import free_port, program

NOBODY = 65534
PASSWORD = "dummy-password"
SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    """`owner` is its administrator."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.api_url = f"{self.url}/api/v1"

    def call(self, method, route, body=None, user="owner"):
        response = self._send(method, route, body, user)
        return response.json() if response.content else None

    def render(self, markdown, repo):
        """As HTML, the way that a comment there is shown."""
        return self._send("POST", "/markdown", {"Text": markdown, "Mode": "comment", "Context": repo}).text

    def _send(self, method, route, body, user="owner"):
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(
                method, self.api_url + route, json=body, auth=(user, PASSWORD), timeout=60
            )
        assert response.ok, response.text
        return response

    def add_user(self, name):
        account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        self.call("POST", "/admin/users", {**account, "must_change_password": False})

    def token(self, user, *scopes):
        body = {"name": os.urandom(4).hex(), "scopes": scopes}
        return self.call("POST", f"/users/{user}/tokens", body, user)["sha1"]

    def remote(self, repo):
        return f"{self.url.replace('://', f'://owner:{PASSWORD}@')}/{repo}.git"


@contextmanager
def running_gitea():
    """Gitea will not run as root, so root runs it as nobody, in a folder that nobody can reach."""
    port, is_root = free_port(), os.geteuid() == 0
    with tempfile.TemporaryDirectory(prefix="gitea-") as name:
        folder = Path(name)
        settings, log, binary = folder / "app.ini", folder / "gitea.log", program("gitea")
        settings.write_text(SETTINGS.format(port=port))
        if is_root:
            if not all(parent.stat().st_mode & 0o001 for parent in binary.resolve().parents):
                binary = shutil.copy(binary, folder)
            for path in (folder, settings):
                os.chown(path, NOBODY, NOBODY)
        command = [binary, "--work-path", folder, "--config", settings]
        with log.open("wb") as output:
            options = {
                "env": {"HOME": name, "PATH": os.environ["PATH"], "USER": "gitea"},
                "cwd": folder,
                "stdout": output,
                "stderr": output,
                **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if is_root else {}),
            }
            owner = ["--username", "owner", "--password", PASSWORD, "--email", "owner@example.com", "--admin"]
            for step in (["migrate"], ["admin", "user", "create", *owner, "--must-change-password=false"]):
                assert subprocess.run([*command, *step], check=False, **options).returncode == 0, (
                    log.read_text()
                )
            server = subprocess.Popen([*command, "web"], **options)
        try:
            yield _when_ready(Gitea(port), server, log)
        finally:
            server.kill()
            server.wait()
            shutil.rmtree(folder, ignore_errors=True)  # a hook may still be writing


def _when_ready(gitea, server, log):
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            gitea.call("GET", "/version")
            return gitea
        time.sleep(0.2)
    raise AssertionError(f"Gitea did not start:\n{log.read_text()}")
