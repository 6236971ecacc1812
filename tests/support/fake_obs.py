"""A small loopback server for the behaviour of OBS that MinIO lacks. It checks no signature."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def key(self):
        return self.path[1:].partition("/")[2]

    @property
    def call(self):
        if self.key:
            return self.method.lower()
        if self.method == "HEAD":
            return "head"
        return "location" if "location" in self.query else "list"


def error(status, code, extra=""):
    return status, {}, f"<Error><Code>{code}</Code>{extra}</Error>".encode()


def listing(keys, truncated=False, extra=""):
    contents = "".join(f"<Contents><Key>{key}</Key><Size>1</Size></Contents>" for key in keys)
    state = f"<IsTruncated>{str(truncated).lower()}</IsTruncated>"
    return 200, {}, f"<ListBucketResult>{state}{extra}{contents}</ListBucketResult>".encode()


DENIED = error(403, "AccessDenied")


@dataclass
class FakeObs:
    """`answers` overrides a call (head, list, location, get, put) with a reply, or a function that makes one.

    A reply is (status, headers, body); a body that is not bytes is streamed, with no length.
    """

    endpoint: str = ""
    region: str = "cn-north-4"
    objects: dict = field(default_factory=dict)
    answers: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    @property
    def calls(self):
        return [request.call for request in self.requests]

    def answer(self, request):
        self.requests.append(request)
        answer = self.answers.get(request.call, self.usual)
        return answer(request) if callable(answer) else answer

    def usual(self, request):
        if request.call == "head":
            return 200, {"x-amz-bucket-region": self.region}, b""
        if request.call == "list":
            prefix, marker = request.query.get("prefix", ""), request.query.get("marker", "")
            keys = sorted(key for key in self.objects if key.startswith(prefix) and key > marker)
            return listing(keys[:2], truncated=len(keys) > 2)
        if request.call == "location":
            return DENIED
        if request.call == "put":
            self.objects[request.key] = request.body
            return 200, {}, b""
        if request.key not in self.objects:
            return error(404, "NoSuchKey")
        etag = f'"{hashlib.sha1(self.objects[request.key]).hexdigest()}"'
        if request.headers["If-None-Match"] == etag:
            return 304, {"ETag": etag}, b""
        return 200, {"ETag": etag}, self.objects[request.key]


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        if self.headers["Expect"]:
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        request = Request(self.command, unquote(url.path), query, self.headers, body)
        status, headers, content = self.server.fake.answer(request)
        if isinstance(content, bytes):
            headers, content = {"Content-Length": len(content), **headers}, [content]
        with suppress(OSError):
            self.send_response(status)
            for name, value in {**headers, "Connection": "close"}.items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in content if self.command != "HEAD" else ():
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_PUT = respond  # noqa: N815

    def log_message(self, *arguments):
        pass


@contextmanager
def running_fake_obs():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.fake = FakeObs(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.fake
        finally:
            server.shutdown()
