"""What all calls share: signatures, routing, faults and paging."""

import json
import re
import threading
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.signatures import is_signed_with_keys

PROJECT_ID = "0123456789abcdef0123456789abcdef"
HANG_UP = object()
PAGE = 3
MIB = 1024 * 1024


class Route(NamedTuple):
    method: str
    path: str
    fields: frozenset
    handler: object


_ROUTES = {}


def route(call, method, path, fields=()):
    """Registers `handler(fake, request)`. `path` follows /v1, with {project}, {name} and any other {part}."""

    def register(handler):
        assert call not in _ROUTES
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", f"/v1{path}")
        _ROUTES[call] = Route(method, pattern, frozenset(fields), handler)
        return handler

    return register


class RefusalError(Exception):
    pass


def refusal(status, code, message):
    return status, {"error_code": code, "error_msg": message}


def require(condition, code, message, status=400):
    if not condition:
        raise RefusalError(*refusal(status, code, message))


def paged(request, listed, items):
    start = int(request.query.get("marker", 0))
    page, more = items[start : start + PAGE], start + PAGE < len(items)
    page_info = {"current_count": len(page), **({"next_marker": str(start + PAGE)} if more else {})}
    return 200, {listed: page, "page_info": page_info}


def fetch(uri, suffixes, code):
    url = urlsplit(uri)
    require(len(uri) <= 2048 and url.path.endswith(suffixes), code, "The address is not valid")
    require((url.scheme, url.hostname) == ("http", "127.0.0.1"), code, "This fake fetches from loopback only")
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(uri, timeout=20) as reply:
            return reply.read()
    except OSError:
        raise RefusalError(*refusal(400, code, f"Cannot download {uri}")) from None


@dataclass
class Request:
    call: str
    name: str
    query: dict
    headers: object
    body: dict
    parts: dict  # of the path


@dataclass
class Server:
    """`faults` gives, by call, the next replies: (status, body[, headers]), HANG_UP, None for the usual one,
    or a function of the request that returns one of those.
    """

    endpoint: str = ""
    token: str | None = None
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    _parts: dict = field(default_factory=dict)

    @property
    def changes(self):
        return [request for request in self.requests if _ROUTES[request.call].method != "GET"]

    def part(self, kind):
        """The one instance of the class in which a feature keeps its state."""
        return self._parts.setdefault(kind, kind())

    def answer(self, method, target, headers, content):
        try:
            request = self._read(method, urlsplit(target), headers, content)
            self.requests.append(request)
            reply = next(iter(self.faults.get(request.call, ())), None)
            del self.faults.get(request.call, [])[:1]
            return (reply(request) if callable(reply) else reply) or self.usual(request)
        except RefusalError as error:
            return error.args

    def usual(self, request):
        return _ROUTES[request.call].handler(self, request)

    def _read(self, method, url, headers, content):
        self._check_signature(method, url, headers, content)
        paths = {
            call: re.fullmatch(each.path, url.path) for call, each in _ROUTES.items() if each.method == method
        }
        call = next(filter(paths.get, paths), None)
        require(call, "APIGW.0101", "The API does not exist", 404)
        parts = {name: unquote(text) for name, text in paths[call].groupdict().items()}
        project = parts.get("project", PROJECT_ID)
        require(project == headers["X-Project-Id"] == PROJECT_ID, "APIGW.0301", "Wrong project", 401)
        request_id = headers["Client-Request-Id"] or ""
        require(36 <= len(request_id) <= 128, "RF.10011001", "Client-Request-Id is not valid")
        body, fields = json.loads(content or "{}"), _ROUTES[call].fields
        require(body.keys() <= fields, "RF.10011001", f"Unknown fields: {body.keys() - fields}")
        return Request(call, parts.get("name", ""), dict(parse_qsl(url.query)), headers, body, parts)

    def _check_signature(self, method, url, headers, content):
        require(headers["X-Security-Token"] == self.token, "APIGW.0301", "Unknown keys", 401)
        is_signed = is_signed_with_keys(method, url.path, parse_qsl(url.query), headers, content)
        require(is_signed, "APIGW.0301", "The signature is wrong", 401)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.fake.answer(self.command, self.path, self.headers, content)
        if reply is HANG_UP:
            return
        status, body, *extra = reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **dict(*extra)}
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = respond  # noqa: N815

    def log_message(self, *arguments):
        pass


@contextmanager
def running(kind, tls=None):
    """`tls` is a server's SSLContext."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.fake = kind(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.fake
        finally:
            server.shutdown()
