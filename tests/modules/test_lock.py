import multiprocessing
import shutil

import pytest

from policy_gate.model.pin import Pin
from policy_gate.modules import fetcher
from policy_gate.modules.lock import LockFile, lock_text, parse_lock
from tests.support.cli import write
from tests.support.module_hosts import call, marked

VERSION_1 = f"""\
# The remote modules that policy-gate has checked. Commit this file.
# To accept a module that has changed, run `policy-gate check --update-modules`.
version = 1

[[module]]
source = "git::https://git.example.test/网络.git?ref=v1"
commit = "{"a" * 40}"

[[module]]
source = "registry.example.test/acme/vpc/huaweicloud"
constraint = "~> 1.0"
version = "1.2.0"
sha256 = "{"b" * 64}"
folder = "*"
"""


@pytest.mark.parametrize(
    "saved", [VERSION_1, "\ufeff" + VERSION_1.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_the_format_reads_and_writes_the_same_in_any_order(saved):
    pins = list(parse_lock(saved.encode(), "policy-gate.lock").values())
    assert lock_text(pins) == lock_text(pins[::-1]) == VERSION_1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (VERSION_1.replace("version = 1\n", "version = 2\n"), "Upgrade policy-gate"),
        ("", "version = 1"),
        (VERSION_1 + "<<<<<<< HEAD\n", "line 15"),
        (VERSION_1.replace("a" * 40, "--option"), "Module 1 of the lock file is malformed: commit"),
        (VERSION_1.replace("sha256 =", "# "), "either a commit or a sha256"),
        (VERSION_1 + VERSION_1.partition("version = 1\n")[2].replace("a" * 40, "c" * 40), "two pins"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_lock_that_cannot_be_read_stops_the_check_and_is_kept(site, server, text, said):
    site.configure('allow_missing = ["*"]')
    site.lock.write_text(text, encoding="utf-8")
    assert said in site.refusal(call(server.put_zip("/m.zip", marked("a"))))
    assert site.lock.read_text(encoding="utf-8") == text


def _record(path, numbers):
    for number in numbers:
        LockFile(path).record(Pin(source=str(number), commit="a" * 40))


def test_processes_that_add_pins_at_once_lose_none(tmp_path):
    path, context = tmp_path / "policy-gate.lock", multiprocessing.get_context("fork")
    workers = [context.Process(target=_record, args=(path, range(start, 60, 4))) for start in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert path.read_text() == lock_text(Pin(source=str(number), commit="a" * 40) for number in range(60))


def test_two_runs_cannot_pin_different_code(site, server):
    url = server.put_zip("/m.zip", marked("a"))
    archive, rival = server.routes["/m.zip"], Pin(source=url, sha256="0" * 64)
    server.routes["/m.zip"] = lambda handler: LockFile(site.lock).record(rival) and archive
    assert "pins sha256 000000000000" in site.refusal(call(url))


@pytest.mark.parametrize("cache", [True, False])
def test_a_moved_tag_is_an_error_until_it_is_accepted(site, repository, cache):
    old = repository.release("v1", marked("old"))
    assert site.marks(call(f"{repository.source}?ref=v1"), cache=cache) == ["old"]
    new = repository.release("v1", marked("new"))
    said = site.refusal(cache=cache)
    assert f"pins commit {old[:12]}, but the source now has commit {new[:12]}" in said
    assert "--update-modules" in said
    assert site.pins == [{"source": f"{repository.source}?ref=v1", "commit": old}]
    assert (
        site.marks(cache=cache, fetch_modules=None, update_modules=True) == site.marks(cache=cache) == ["new"]
    )
    assert [pin["commit"] for pin in site.pins] == [new]


def test_a_changed_archive_is_an_error_even_if_the_module_may_be_missing(site, server):
    site.configure('allow_missing = ["*"]')
    assert site.marks(call(server.publish("m", "1.0.0", marked("old")))) == ["old"]
    server.put_zip("/m-1.0.0.zip", marked("new"))
    assert "pins version 1.0.0 (sha256" in site.refusal()


def test_a_newer_release_is_noted_and_taken_only_on_request(site, server):
    assert site.marks(call(server.publish("m", "1.0.0", marked("old")), version="~> 1.0")) == ["old"]
    server.publish("m", "2.0.0", marked("too new"))
    assert site.marks() == ["old"]
    server.publish("m", "1.1.0", marked("new"))
    assert site.marks(notes=1) == ["old"]
    assert "a fresh init would take 1.1.0" in site.notes[0]
    assert site.marks(update_modules=True) == ["new"]
    write(site.folder, {"policy-gate.lock": site.lock.read_text().replace("1.1.0", "2.0.0")})
    assert "which the call does not allow" in site.refusal()


def test_a_pinned_module_in_the_cache_needs_no_network(site, server, repository, tmp_path):
    commit = repository.release("v1", marked("git"))
    calls = [
        call(server.publish("m", "1.0.0", marked("registry")), "a"),
        call(f"{repository.source}?ref=v1", "b"),
        call(f"{repository.source}?ref={commit}", "c"),
    ]
    expected = site.marks("".join(calls))
    server.requests.clear()
    site.configure("offline = true")
    assert (site.marks(), server.requests) == (expected, [])
    assert "offline is set" in site.refusal(call(f"{repository.source}?ref=main"))

    site.configure("")
    server.stop()
    shutil.rmtree(repository.folder)
    assert site.marks("".join(calls), notes=2) == expected == ["registry", "git", "git"]
    assert all("may have changed since" in note for note in site.notes)
    site.lock.unlink()
    assert len(site.evaluate().errors) == 2  # a commit's id is a pin in itself


def test_a_host_that_never_answers_is_waited_for_once(site, server, monkeypatch):
    site.marks("".join(call(server.put_zip(f"/{name}.zip", marked(name)), name) for name in "ab"))
    server.routes = dict.fromkeys(server.routes, lambda handler: handler.rfile.read(1))
    server.requests.clear()
    monkeypatch.setattr(fetcher, "CONFIRM_SECONDS", 0.2)
    assert site.marks(notes=2) == ["a", "b"]
    assert "/b.zip" not in [each.path for each in server.requests]


def test_the_cache_does_not_open_a_host_that_is_no_longer_allowed(site, server):
    site.marks(call(server.put_zip("/m.zip", marked("a"))))
    write(site.folder, {"policy-gate.toml": "[modules]\nallow_hosts = []\noffline = true"})
    assert "not in allow_hosts" in site.refusal()


def test_a_damaged_cache_is_filled_again(site, repository, tmp_path):
    repository.commit(marked("good"))
    site.marks(call(repository.source))
    [entry] = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    entry.write_bytes(entry.read_bytes().replace(b"good", b"evil"))
    assert site.marks() == ["good"]


def test_pins_can_be_required(site, server):
    site.configure("require_pins = true")
    assert "no pin for it" in site.refusal(call(server.put_zip("/m.zip", marked("a"))))
    assert server.requests == []
    assert site.marks(update_modules=True) == site.marks() == ["a"]


def test_a_lock_that_cannot_be_written_is_noted(site, server, tmp_path):
    site.lock.symlink_to(tmp_path / "elsewhere")
    assert site.marks(call(server.put_zip("/m.zip", marked("a"))), notes=1) == ["a"]
    assert "Cannot write the lock file: it is a symbolic link" in site.notes[0]
    assert not (tmp_path / "elsewhere").exists()
