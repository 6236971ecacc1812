"""Where the tests' remote modules live: a registry and web server on loopback, and local repositories."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from policy_gate.archives.zips import write_zip
from tests.support.clone import Clone

GIT_HOST = "git.example.test"  # never looked up: `insteadOf` leads to a folder


class Request(NamedTuple):
    path: str
    authorization: str | None


class WebServer(ThreadingHTTPServer):
    """`routes` holds, by path, a status, headers and body, or a function that answers by itself."""

    daemon_threads = True

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if certificate else 'http'}://{self.host}"
        self.routes, self.requests, self._versions = {}, [], {}
        self.put("/.well-known/terraform.json", {"modules.v1": "/v1/"})

    def put(self, path, body):
        self.routes[path] = (200, {}, body if isinstance(body, bytes) else json.dumps(body).encode())
        return self.url + path

    def put_zip(self, path, files):
        return self.put(path, write_zip({name: text.encode() for name, text in files.items()}))

    def redirect(self, path, location, status=302):
        self.routes[path] = (status, {"Location": location}, b"")
        return self.url + path

    def point(self, path, location):
        self.routes[path] = (204, {"X-Terraform-Get": location}, b"")
        return self.url + path

    def publish(self, name, version, files=None, location=None):
        """A version of the module acme/NAME/huaweicloud. Returns its source."""
        module = f"acme/{name}/huaweicloud"
        self._versions.setdefault(name, []).append({"version": version})
        self.put(f"/v1/{module}/versions", {"modules": [{"versions": self._versions[name]}]})
        if files:
            self.put_zip(location := f"/{name}-{version}.zip", files)
        self.point(f"/v1/{module}/{version}/download", location)
        return f"{self.host}/{module}"

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that hangs up is what some tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers["Authorization"]))
        routes = self.server.routes
        answer = routes.get(self.path) or routes.get(self.path.partition("?")[0], (404, {}, b""))
        if callable(answer):
            with suppress(OSError):
                answer = answer(self)
        if isinstance(answer, tuple):
            status, headers, body = answer
            self.send_response(status)
            for name, value in {
                "Content-Length": len(body),
                "Content-Type": "application/json",
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *details):
        pass


@contextmanager
def web_server(certificate=None):
    server = WebServer(certificate)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.stop()


class ModuleRepository(Clone):
    def __init__(self, folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(folder)
        self.git("init", "--quiet", "--template=", "--initial-branch=main")
        self.source = f"git::https://{GIT_HOST}/{folder.name}"

    def release(self, tag, files):
        """Returns the commit. A tag that exists is moved."""
        commit = self.commit(files)
        self.git("tag", "--force", "--annotate", "--message", tag, tag)
        return commit


def git_settings(*pairs):
    variables = {"GIT_CONFIG_COUNT": str(len(pairs))}
    for number, (key, value) in enumerate(pairs):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def call(source, name="m", version=None, extra=""):
    constraint = f'  version = "{version}"\n' if version else ""
    return f'module "{name}" {{\n  source = "{source}"\n{constraint}{extra}}}\n'


def marked(mark):
    """A module that says which it is."""
    return {"main.tf": f'resource "terraform_data" "mark" {{\n  input = "{mark}"\n}}\n'}
