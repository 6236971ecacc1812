import base64
import gzip
import hashlib
import io
import logging
import tarfile
import time

import pytest

from policy_gate.archives.zips import write_zip
from tests.support.cli import write
from tests.support.module_hosts import call, marked


def basic(pair):
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


def test_an_archive_is_pinned_by_its_digest_and_verified_by_its_checksum(site, server):
    url = server.put_zip("/m.zip", marked("a"))
    digest = hashlib.sha256(server.routes["/m.zip"][2]).hexdigest()
    assert site.marks(call(f"{url}?checksum=sha256:{digest}")) == ["a"]
    assert (site.pins, server.requests[0].path) == ([{"source": url, "sha256": digest}], "/m.zip")
    assert f"sha256 is {digest}" in site.refusal(call(f"{url}?checksum=sha256:{'0' * 64}"))
    assert "checksum=sha256:HEX" in site.refusal(call(f"{url}?checksum=file:{url}"))


def test_a_host_that_is_not_allowed_is_not_asked(site, server, other):
    other.put_zip("/m.zip", marked("a"))
    away = f"{other.forbidden}/m.zip"
    sources = [
        away,
        server.redirect("/moved.zip", away),
        server.point("/page", away),
        server.publish("m", "1.0.0", location=away),
        server.publish("g", "1.0.0", location=f"git::{other.forbidden}/m.git"),
    ]
    for source in sources:
        assert "The host localhost is not in allow_hosts".lower() in site.refusal(call(source)).lower()
    server.put("/.well-known/terraform.json", {"modules.v1": f"{other.forbidden}/v1/"})
    assert "not in allow_hosts" in site.refusal(call(sources[-1]))
    assert (other.requests, site.lock.exists()) == ([], False)


def test_plain_http_is_for_loopback_only(site, other):
    assert site.marks(call(other.put_zip("/m.zip", marked("a")))) == ["a"]
    assert "loopback only" in site.refusal(call("git::http://git.example.test/infra.git"))


@pytest.mark.parametrize(
    "location", ["git::file:///srv/m.git", "file:///srv/m", "s3::https://127.0.0.1/m.zip"]
)
def test_a_registry_cannot_point_at_the_disk_or_at_another_kind(site, server, location):
    assert "[modules.sources]" in site.refusal(call(server.publish("m", "1.0.0", location=location)))


def test_a_password_follows_a_redirect_only_within_its_origin(site, server, other, caplog):
    caplog.set_level(logging.DEBUG)
    server.redirect("/a.zip", "/b.zip")
    server.redirect("/b.zip", other.put_zip("/c.zip", marked("a")) + "?signature=hunter3")
    assert site.marks(call(f"https://me:hunter%32@{server.host}/a.zip?token=hunter4")) == ["a"]
    assert [each.authorization for each in server.requests] == [basic("me:hunter2")] * 2
    assert other.requests == [("/c.zip?signature=hunter3", None)]
    kept = b"".join(path.read_bytes() for path in (site.folder.parent / "cache").rglob("*") if path.is_file())
    assert b"terraform_data" in kept
    assert "hunter" not in f"{kept}{site.lock.read_text()}{caplog.text}"


def test_netrc_serves_only_the_hosts_that_it_names(site, server, other, tmp_path):
    write(tmp_path, {"netrc": "machine 127.0.0.1 login me password one\ndefault login me password two\n"})
    write(site.folder, {"policy-gate.toml": '[modules]\nallow_hosts = ["127.0.0.1", "LOCALHOST"]'})
    other.put_zip("/m.zip", marked("a"))
    assert site.marks(call(server.redirect("/m.zip", f"{other.forbidden}/m.zip"))) == ["a"]
    assert [each.authorization for each in server.requests + other.requests] == [basic("me:one"), None]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_registrys_token_goes_to_that_registry_alone(site, server, other, monkeypatch, is_shared):
    monkeypatch.setenv("TF_TOKEN_127_0_0_1", "hunter2")
    source = server.publish("m", "1.0.0", location="/m.zip")
    answer = {"location": "/m.zip", "use_registry_credentials": is_shared}
    server.put("/v1/acme/m/huaweicloud/1.0.0/download", answer)
    server.redirect("/m.zip", other.put_zip("/m.zip", marked("a")))
    assert site.marks(call(source)) == ["a"]
    sent = [each.authorization == "Bearer hunter2" for each in server.requests + other.requests]
    assert sent == [True, True, True, is_shared, False]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((401, {}, b"hunter2"), "answered 401 Check the address, and the token in TF_TOKEN_127_0_0_1."),
        ((200, {}, b"<html>"), "does not answer as a module registry"),
        ((200, {}, b'{"modules": []}'), "does not answer as a module registry"),
        ((200, {"Content-Length": 99}, b"{}"), "no answer from"),
        ((302, {"Location": "versions"}, b""), "keeps redirecting"),
        ((302, {"Location": "https://[broken"}, b""), "not a URL"),
        ((302, {}, b""), "answered 302"),
        (
            (200, {}, b'{"modules": [{"versions": [{"version": "../2"}, {"version": "1.0.0"}]}]}'),
            "newest is 1.0.0",
        ),
    ],
)
def test_what_a_registry_gets_wrong_is_named(site, server, answer, said):
    source = server.publish("m", "2.0.0", marked("a"))
    server.routes["/v1/acme/m/huaweicloud/versions"] = answer
    assert said in site.refusal(call(source, version="~> 2.0"))


def test_an_unknown_authority_is_not_trusted(site, server, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "SSL_CERT_FILE" in site.refusal(call(server.put_zip("/m.zip", marked("a"))))


def test_passing_trouble_is_retried(site, server):
    url = server.put_zip("/m.zip", marked("a"))
    answers = [server.routes["/m.zip"], (503, {}, b"")]
    server.routes["/m.zip"] = lambda handler: answers.pop()
    assert site.marks(call(url)) == ["a"]


def endless(pause):
    def answer(handler):
        handler.send_response(200)
        handler.end_headers()
        while True:
            handler.wfile.write(b"x" * 1000)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize(
    ("limit", "answer"),
    [
        ("file_bytes = 10000", endless(0)),
        ("fetch_seconds = 0.2", endless(0.05)),
        ("unpacked_bytes = 10000", (200, {}, gzip.compress(bytes(100_000)))),
    ],
)
def test_a_download_is_bounded(site, server, limit, answer):
    site.configure(f"[limits]\n{limit}")
    server.routes["/m.tgz"] = answer
    assert f"over the limit ({limit.split()[0]}" in site.refusal(call(f"{server.url}/m.tgz"))


def test_all_the_modules_of_a_stack_are_bounded_together(site, server):
    site.configure("[limits]\nunpacked_bytes = 10000")
    calls = [call(server.put_zip(f"/{name}.zip", {**marked(name), "big": "x" * 6000}), name) for name in "ab"]
    assert "a stack's remote modules" in site.refusal("".join(calls))


def test_fetching_does_not_use_up_the_time_for_evaluation(site, server, monkeypatch):
    url, real, passed = server.put_zip("/m.zip", marked("a")), time.monotonic, []
    archive = server.routes["/m.zip"]
    server.routes["/m.zip"] = lambda handler: passed.append(90) or archive
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(passed))
    assert site.marks(call(url)) == ["a"]


def test_a_module_that_calls_itself_ends(site, server):
    url = server.put_zip("/m.zip", {"main.tf": call(f"{server.url}/m.zip")})
    assert "module_depth" in site.refusal(call(url))
    assert len(server.requests) == 1


def tar_with_link():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("main.tf")
        entry.type, entry.linkname = tarfile.SYMTYPE, "../main.tf"
        archive.addfile(entry)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("m.tgz", tar_with_link(), "is a link"),
        ("m.zip", write_zip({"../main.tf": b""}), '".."'),
        ("m.zip", write_zip({"main.tf": b"", "a\\b.tf": b""}), "backslash"),
        ("m.txz", b"not xz at all", "corrupt"),
        ("m.zip", b"<html>", "corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_and_not_pinned(site, server, name, content, said):
    assert said in site.refusal(call(server.put(f"/{name}", content)))
    assert not site.lock.exists()


@pytest.mark.parametrize(
    ("subfolder", "said"), [("../a", "leads outside"), ("*", "matches 2"), ("c", "no folder")]
)
def test_a_subfolder_must_be_one_folder_of_the_package(site, server, subfolder, said):
    url = server.put_zip("/m.zip", {"a/main.tf": "", "b/main.tf": ""})
    assert said in site.refusal(call(f"{url}//{subfolder}"))
