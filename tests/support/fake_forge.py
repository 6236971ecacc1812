"""What the fake forges share: a JSON server on loopback, paging, and scripted trouble."""

import html
import itertools
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import cmarkgfm

TOKEN = "dummy-forge-token-5f2c"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: dict
    content: bytes


class Row(NamedTuple):
    """A row of a file's diff. A line that one side lacks has no number there, and a header has neither."""

    hunk: int
    old: int | None
    new: int | None


def rows_of(diff):
    rows, hunk, old, new = [], 0, 0, 0
    for text in diff.split("\n"):
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            hunk, old, new = hunk + 1, int(header[1]), int(header[2])
        is_old, is_new = text.startswith((" ", "-")), text.startswith((" ", "+"))
        rows.append(Row(hunk, old if is_old else None, new if is_new else None))
        old, new = old + is_old, new + is_new
    return rows


def code_blocks(markdown):
    """The language and the lines of each, as GitHub's own parser reads them."""
    page = cmarkgfm.github_flavored_markdown_to_html(markdown)
    blocks = re.findall(r'(?s)<pre lang="([^"]*)"><code>(.*?)</code></pre>', page)
    return [(language, html.unescape(text).split("\n")[:-1]) for language, text in blocks]


class Suggested(NamedTuple):
    path: str
    first: int
    last: int
    lines: list

    def accepted(self, folder):
        """The file as one click leaves it, for `Clone.commit`."""
        lines = (folder / self.path).read_text().split("\n")
        lines[self.first - 1 : self.last] = self.lines
        return {self.path: "\n".join(lines).encode()}


class FakeForge:
    """Subclasses give `routes()`, a list of (method, pattern, function), and `is_signed(request)`.

    For the tests that all forges share, they also give `add(login, body)`, `places()` and `passes()`.
    """

    default_page = 30
    error_field = "message"
    repo = "acme/infra"

    def __init__(self):
        self.url = None
        self.requests = []
        self.read_only = False
        self.link_host = None  # in place of its own, in Link headers
        self.diff = None  # the (path, side, line) that can take a comment; None for any
        self.head = self.base = None
        self.diffs = {}  # by path, once `show` has been called
        self.comments, self.line_comments, self.statuses = [], [], []
        self.ids = itertools.count(1)
        self._trouble = []

    def show(self, clone):
        """Take the pull request's commits and its diff from the branch `change`."""
        self.head, self.base = clone.git("rev-parse", "change"), clone.git("merge-base", "main", "change")
        parts = re.split(r"(?m)^diff --git ", clone.git("diff", self.base, self.head))
        files = (re.search(r"(?ms)^\+\+\+ b/([^\n]*)\n(.*)", part) for part in parts)
        self.diffs = {file[1]: file[2] for file in files if file}
        return self

    def row(self, path, side, line):
        """Of a line on the side "old" or "new", if the diff shows it."""
        return next((row for row in rows_of(self.diffs.get(path, "")) if getattr(row, side) == line), None)

    def flags(self):
        return ["--forge", self.name, "--api-url", self.api_url(), "--repo", self.repo, "--number", 7]

    def api_url(self):
        return self.url

    def fail(self, method, pattern, status, headers=None, message="trouble", times=1):
        """Answer the next matching requests like this."""
        self._trouble += [(method, pattern, (status, {self.error_field: message}, headers or {}))] * times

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
            return 401, {self.error_field: "Bad credentials"}
        if self.read_only and request.method != "GET":
            return 403, {self.error_field: "Resource not accessible by integration"}
        for method, pattern, function in self.routes():
            if method == request.method and (match := re.fullmatch(pattern, request.path)):
                return function(request, *match.groups())
        return 404, {self.error_field: "Not Found"}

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
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(address.query))
            request = Request(self.command, address.path, query, self.headers, json.loads(sent or "{}"), sent)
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
