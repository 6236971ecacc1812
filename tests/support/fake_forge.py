"""What the fake GitHub and the fake GitLab share: a JSON server on loopback, paging, and scripted trouble."""

import itertools
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

TOKEN = "dummy-forge-token-5f2c"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: dict


class FakeForge:
    """Subclasses give `routes()`, a list of (method, pattern, function), and `is_signed(request)`."""

    default_page = 30

    def __init__(self):
        self.url = None
        self.requests = []
        self.read_only = False
        self.link_host = None  # in place of its own, in Link headers
        self.diff = None  # the (path, side, line) that can take a comment; None for any
        self.comments, self.line_comments, self.statuses = [], [], []
        self.ids = itertools.count(1)
        self._trouble = []

    def fail(self, method, pattern, status, headers=None, message="trouble", times=1):
        """Answer the next matching requests like this."""
        self._trouble += [(method, pattern, (status, {"message": message}, headers or {}))] * times

    def writes(self):
        return [each for each in self.requests if each.method != "GET"]

    def page(self, request, items):
        size = min(100, int(request.query.get("per_page", self.default_page)))
        number = int(request.query.get("page", 1))
        following = f"{self.link_host or self.url}{request.path}?per_page={size}&page={number + 1}"
        headers = {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return 200, items[(number - 1) * size : number * size], headers

    def answer(self, request):
        self.requests.append(request)
        for index, (method, pattern, reply) in enumerate(self._trouble):
            if method == request.method and re.search(pattern, request.path):
                del self._trouble[index]
                return reply
        if not self.is_signed(request):
            return 401, {"message": "Bad credentials"}
        if self.read_only and request.method != "GET":
            return 403, {"message": "Resource not accessible by integration"}
        for method, pattern, function in self.routes():
            if method == request.method and (match := re.fullmatch(pattern, request.path)):
                return function(request, *match.groups())
        return 404, {"message": "Not Found"}

    def comment(self, comment_id):
        return next(each for each in self.comments if each["id"] == int(comment_id))

    def delete(self, request, comment_id):
        self.comments.remove(self.comment(comment_id))
        return 204, None


@contextmanager
def serving(forge):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            address = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
            status, document, *headers = forge.answer(request)
            content = b"" if document is None else json.dumps(document).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **(headers[0] if headers else {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        forge.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield forge
        finally:
            server.shutdown()
