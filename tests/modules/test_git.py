import os

import pytest

from tests.support.cli import write
from tests.support.module_hosts import GIT_HOST, call, git_settings, marked


def test_links_are_followed_within_the_package(site, repository):
    (repository.folder / "vpc").mkdir()
    (repository.folder / "vpc/main.tf").symlink_to("../shared/text.tf")
    (repository.folder / "latest").symlink_to("vpc")
    template = marked('${file("${path.module}/../shared/name")}')["main.tf"]
    repository.commit({"shared/text.tf": template, "shared/name": "a"})
    assert site.marks(call(f"{repository.source}//latest")) == ["a"]


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("../../site/x.txt", "leads outside"),
        ("ABSOLUTE", "leads outside"),
        ("x.tf", "loop"),
        ("gone", "no file"),
    ],
)
def test_a_link_that_leaves_the_package_or_leads_nowhere_is_an_error(site, repository, target, said):
    write(site.folder, {"x.txt": ""})
    (repository.folder / "x.tf").symlink_to(target.replace("ABSOLUTE", str(site.folder / "x.txt")))
    repository.commit(marked("a"))
    assert said in site.refusal(call(repository.source))


def test_a_local_call_cannot_leave_the_package(site, repository):
    repository.commit({"main.tf": call("../other")})
    assert "leads outside" in site.refusal(call(repository.source))


def test_a_submodule_is_not_fetched_and_is_not_taken_for_empty(site, repository, other):
    modules = f'[submodule "s"]\npath = s\nurl = {other.url}/s.git\n'
    commit = repository.commit({**marked("a"), "caller/main.tf": call("../s"), ".gitmodules": modules})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},s")
    repository.git("commit", "--message", "Add a submodule")
    assert site.marks(call(repository.source)) == ["a"]
    assert "is a git submodule" in site.refusal(call(f"{repository.source}//caller"))
    assert other.requests == []


def test_attributes_hide_nothing_and_start_nothing(site, repository, tmp_path, monkeypatch):
    repository.commit({**marked("a"), ".gitattributes": "*.tf export-ignore filter=mine\n"})
    ran = tmp_path / "ran"
    write(tmp_path, {"hooks/reference-transaction": f"#!/bin/sh\ntouch {ran}\n"})
    (tmp_path / "hooks/reference-transaction").chmod(0o755)
    settings = f'[filter "mine"]\nsmudge = touch {ran}\n[core]\nhooksPath = {tmp_path}/hooks\n'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path, {"gitconfig": settings}) / "gitconfig"))
    short = repository.git("rev-parse", "--short", "HEAD")
    assert site.marks(call(f"{repository.source}?ref={short}")) == ["a"]
    assert not ran.exists()


def test_instead_of_cannot_lead_to_a_program(site, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    rules = (f"url.ext::touch {ran} .insteadOf", f"https://{GIT_HOST}/"), ("protocol.ext.allow", "always")
    for name, value in git_settings(*rules).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    assert "'ext' not allowed" in site.refusal(call(f"git::https://{GIT_HOST}/m.git"))
    assert not ran.exists()


def test_a_hooks_variables_do_not_lead_git_into_the_checked_repository(
    site, repository, tmp_path, monkeypatch
):
    repository.commit(marked("a"))
    (own := tmp_path / "own").mkdir()
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(own))
    assert site.marks(call(repository.source)) == ["a"]
    assert list(own.iterdir()) == []


def test_a_ref_must_name_one_commit(site, repository):
    repository.release("v1", marked("a"))
    repository.commit(marked("b"))
    repository.git("branch", "v1")
    assert "both a tag and a branch" in site.refusal(call(f"{repository.source}?ref=v1"))
    assert 'no tag or branch "v2"' in site.refusal(call(f"{repository.source}?ref=v2"))
    assert "no tag, branch or commit" in site.refusal(call(f"{repository.source}?ref={'1' * 40}"))


def test_a_redirect_to_a_host_that_is_not_allowed_is_not_followed(site, server, other):
    server.redirect("/m.git/info/refs", f"{other.forbidden}/m.git/info/refs?service=git-upload-pack", 301)
    for query in ("", f"?ref={'1' * 40}"):
        assert "localhost is not in allow_hosts" in site.refusal(call(f"git::{server.url}/m.git{query}"))
    assert other.requests == []


def test_a_password_does_not_follow_a_redirect_and_is_not_shown(site, server, other):
    moved = (301, {"Location": f"{other.url}/m.git/info/refs?service=git-upload-pack"}, b"")
    challenge = (401, {"WWW-Authenticate": 'Basic realm="m"', "Content-Type": "text/plain"}, b"hunter2")
    server.routes["/m.git/info/refs"] = lambda handler: (
        moved if handler.headers["Authorization"] else challenge
    )
    other.routes["/m.git/info/refs"] = challenge
    said = site.refusal(call(f"git::https://me:hunter2@{server.host}/m.git"))
    assert ("git cannot read" in said, "hunter2" in said) == (True, False)
    assert {each.authorization for each in other.requests} == {None}


def test_a_server_that_only_serves_files_will_do(site, repository, other):
    repository.release("v1", marked("a"))
    repository.git("update-server-info")
    top = repository.folder / ".git"
    for path in (path for path in top.rglob("*") if path.is_file()):
        other.put(f"/m.git/{path.relative_to(top)}", path.read_bytes())
    assert site.marks(call(f"git::{other.url}/m.git?ref=v1")) == ["a"]


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("files = 5", "number of files in a module's repository"),
        ("file_bytes = 10000", "size of 'noise'"),
        ("unpacked_bytes = 10000", "size of a module's repository"),
        ("unpacked_bytes = 100000", "size of a module's files"),
    ],
)
def test_a_repository_is_bounded(site, repository, limit, what):
    repository.commit({**marked("a"), "noise": os.urandom(20_000), **dict.fromkeys("vwxyz", bytes(30_000))})
    site.configure(f"[limits]\n{limit}")
    assert what in site.refusal(call(repository.source))


def test_git_is_ended_when_the_time_is_up(site, other):
    other.routes["/m.git/info/refs"] = lambda handler: handler.rfile.read(1)
    site.configure("[limits]\nfetch_seconds = 0.3")
    assert "fetch_seconds" in site.refusal(call(f"git::{other.url}/m.git"))


def test_without_git_the_error_says_so(site, repository, monkeypatch):
    monkeypatch.setenv("PATH", str(site.folder))
    assert "Install git" in site.refusal(call(repository.source))
