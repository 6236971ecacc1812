"""The real Gitea and a registry on loopback. `tofu get` says what each source stands for."""

import io
import json
import os
import tarfile

import pytest

from tests.support import tofu
from tests.support.cli import write
from tests.support.gitea import PASSWORD, running_gitea
from tests.support.module_hosts import ModuleRepository, call, git_settings, marked
from tests.support.stacks import inputs_of

VERSIONS = ["0.9.0", "1.0.0", "1.2.0", "1.2.5", "1.10.0", "1.11.0-rc1", "2.0.0", "3.0.0-beta"]
CONSTRAINTS = [
    *(None, "~> 1.0", "~> 1.2.0", "~> 1", "~>0.9", "1.2", "= 1.0.0", "v1.2.0", ">= 1.0, < 1.10"),
    *("< 2, != 1.10.0", "1.11.0-rc1", ">= 1.11.0-rc1", "<= 1.2.5", "> 1.10.0"),
]


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with running_gitea() as server:
        clone = ModuleRepository(tmp_path_factory.mktemp("clone") / "infra")
        inner = call("../b", "b") + call(f"git::{server.url}/owner/infra.git?ref=v2", "remote")
        files = {
            "mods/a/main.tf": inner,
            "mods/b/main.tf": marked('${file("${path.module}/name")}')["main.tf"],
        }
        server.first = clone.release("v1", {**marked("v1"), **files, "mods/b/name": "b"})
        clone.release("v2", marked("v2"))
        clone.git("checkout", "--quiet", "-b", "feature/x")
        clone.commit(marked("feature"))
        clone.git("checkout", "--quiet", "main")
        clone.commit(marked("main"))
        for name, is_private in (("infra", False), ("old-name", True)):
            server.call(
                "POST", "/user/repos", {"name": name, "private": is_private, "default_branch": "main"}
            )
            clone.git("push", "--quiet", "--tags", server.remote(f"owner/{name}"), "main", "feature/x")
        server.call("PATCH", "/repos/owner/old-name", {"name": "private"})
        yield server


def tar_of(compression, files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def test_every_kind_of_source_gives_what_tofu_gets(site, server, gitea, monkeypatch, tmp_path):
    mirrors = ("https://github.com/", "ssh://git@github.com/")
    git = git_settings(*((f"url.{gitea.url}/.insteadOf", each) for each in (*mirrors, "git@github.com:")))
    for name, value in git.items():
        monkeypatch.setenv(name, value)
    write(site.folder, {"policy-gate.toml": '[modules]\nallow_hosts = ["127.0.0.1", "github.com"]'})
    infra, wrapped = f"git::{gitea.url}/owner/infra.git", {"top/sub/main.tf": marked("wrapped")["main.tf"]}
    refs = ("v1", "v2&depth=1", "feature/x", "tags/v1", gitea.first, gitea.first[:8])
    page = f'<html><head><meta name="terraform-get" content="{infra}?ref=v2"></head></html>'
    server.put("/wrapped.tar.gz", tar_of("gz", wrapped))
    sources = [
        infra,
        *(f"{infra}?ref={ref}" for ref in refs),
        f"{infra}//mods/a?ref=v1",
        "github.com/owner/infra/mods/b?ref=v1",
        "git@github.com:owner/infra.git//mods/b",
        f"git::{gitea.remote('owner/private')}?ref=v2",
        f"{gitea.url}/owner/infra/archive/v1.tar.gz//infra/mods/b",
        f"{gitea.url}/owner/infra/archive/v2.zip//*",
        server.put("/m.tar.bz2", tar_of("bz2", marked("bz2"))),
        server.put("/m.txz", tar_of("xz", marked("xz"))),
        server.put_zip("/download?id=1", marked("one")) + "&archive=zip",
        server.put_zip("/download?id=2", marked("two")) + "&archive=zip",
        server.point("/page", f"{infra}//mods?ref=v1") + "//b",
        server.put("/tagged", page.encode()),
        server.publish("git", "1.0.0", location=f"{infra}//mods?ref=v1") + "//b",
        server.publish("wrapped", "1.0.0", location=f"{server.url}/wrapped.tar.gz//top") + "//sub",
    ]
    for version in VERSIONS:
        versioned = server.publish("versioned", version, marked(version))
    calls = [call(source, f"s{number}") for number, source in enumerate(sources)]
    calls += [call(versioned, f"v{number}", constraint) for number, constraint in enumerate(CONSTRAINTS)]

    stack = site.evaluate("".join(calls))
    assert [str(each) for each in stack.errors + stack.warnings] == []
    assert PASSWORD not in site.lock.read_text()

    kept = ("PATH", "SSL_CERT_FILE", "GIT_CONFIG_NOSYSTEM")
    variables = {**git, **{name: os.environ[name] for name in kept}, "TF_DATA_DIR": str(tmp_path / "data")}
    tofu.run(site.folder, "get", variables=variables)
    tofu.run(site.folder, "plan", "-input=false", "-out=.plan", variables=variables)
    expected = tofu.planned_inputs(
        json.loads(tofu.run(site.folder, "show", "-json", ".plan", variables=variables))
    )
    assert len(expected) == len(calls) + 1
    assert inputs_of(stack) == expected

    monkeypatch.setenv("TF_DATA_DIR", variables["TF_DATA_DIR"])
    installed = site.evaluate(fetch_modules=False)
    assert ([str(each) for each in installed.errors], inputs_of(installed)) == ([], expected)


def test_gits_own_credentials_open_a_private_repository_that_was_renamed(site, gitea, monkeypatch, tmp_path):
    template = call(f"git::{gitea.url}/owner/old-name.git?ref=v1")
    assert "git cannot read the repository" in site.refusal(template)
    write(tmp_path, {"credentials": gitea.remote("").removesuffix("/.git") + "\n"})
    for name, value in git_settings(("credential.helper", f"store --file={tmp_path}/credentials")).items():
        monkeypatch.setenv(name, value)
    assert site.marks() == ["v1"]
    assert site.pins == [{"source": f"git::{gitea.url}/owner/old-name.git?ref=v1", "commit": gitea.first}]
