"""A real OPA that stands for a shared sidecar, and short ways to an engine and a policy set."""

import os
import subprocess
import time
from textwrap import dedent

import requests

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.model.policy import PolicySet
from policy_gate.model.snapshot import digest_of
from policy_gate.rego.engine import Engine
from tests.support.programs import free_port, program


class SharedOpa:
    """`with SharedOpa(folder, token=..., tls=True) as opa:`. It keeps its address over `kill` and `start`."""

    def __init__(self, folder, *, token=None, tls=False, client_certificates=False, arguments=()):
        port = free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        self.token = token
        self.settings = {"opa_url": self.url, "opa_token": token}
        self._session = requests.Session()
        self._session.trust_env = False
        self._command = [program("opa"), "run", "--server", f"--addr=127.0.0.1:{port}", *arguments]
        self._command += ["--skip-version-check", "--log-level=error"]
        if token:
            (folder / "authz.rego").write_text(
                f'package system.authz\nallow := input.identity == "{token}"\n'
            )
            self._command += ["--authentication=token", "--authorization=basic", folder / "authz.rego"]
            self._session.headers["Authorization"] = f"Bearer {token}"
        if tls:
            certificate, key = self_signed(folder)
            self._command += ["--tls-cert-file", certificate, "--tls-private-key-file", key]
            self._session.verify = str(certificate)
            self.settings["opa_ca_file"] = certificate
        if client_certificates:
            self._command += ["--authentication=tls", "--tls-ca-cert-file", certificate]
            self._session.cert = (str(certificate), str(key))
            self.settings.update(opa_client_cert=certificate, opa_client_key=key)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._process = subprocess.Popen(self._command, env={}, stderr=subprocess.DEVNULL)
        wait_until(self._is_up)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def get(self, path):
        return self._session.get(f"{self.url}/v1/{path}", timeout=30).json().get("result")

    def put(self, path, document):
        self._session.put(f"{self.url}/v1/{path}", json=document, timeout=30).raise_for_status()

    def loaded(self):
        """The ids of the modules that gates have loaded."""
        return sorted(
            policy["id"] for policy in self.get("policies") if policy["id"].startswith("policy_gate/")
        )

    def _is_up(self):
        assert self._process.poll() is None, "OPA did not start"
        try:
            return self._session.get(f"{self.url}/health", timeout=5).ok
        except requests.ConnectionError:
            return False


def self_signed(folder):
    certificate, key = folder / "opa.crt", folder / "opa.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=opa"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"{condition} stayed false"
        time.sleep(0.02)
    return outcome


def opa_processes(ancestor=None):
    """The ids of the living OPA servers that descend from a process, by default this one."""
    listing = subprocess.run(["ps", "-Awwo", "pid=,ppid=,args="], capture_output=True, text=True, check=True)
    rows = [line.split(None, 2) for line in listing.stdout.splitlines()]
    family = [ancestor or os.getpid()]
    for member in family:
        family += [int(pid) for pid, parent, _ in rows if int(parent) == member]
    servers = (int(pid) for pid, _, command in rows if "run --server" in command)
    return [pid for pid in servers if pid in family]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def engine_with(cache=None, **settings):
    return Engine(Settings(**{"opa": program("opa"), **settings}), Environment(), Cache(cache))


def policy_set(files, source="policy", **fields):
    """`files` is {path: text}, or the text of main.rego."""
    files = {"main.rego": files} if isinstance(files, str) else files
    content = {
        path: text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
        for path, text in files.items()
    }
    return PolicySet(source, content, digest_of(content), source, **fields)
