import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import InputError, LimitError
from policy_gate.inputs.load import load_template, load_variable_file, snapshot_of_bytes, snapshot_of_folder
from policy_gate.inputs.trees import FolderTree, MemoryTree
from policy_gate.limits import Limits
from policy_gate.storage.client import Storage
from tests.support.archives import zip_of

TF = b"locals {}\n"
PLAN = b'{"format_version": "1.2", "planned_values": {}}'
TOSCA = b"# web\ntosca_definitions_version: huaweicloud_tosca_version_1_0\n"
STORAGE = Storage(Settings(), Environment(), Cache(None))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def load(template, **settings):
    return load_template(str(template), settings=Settings(**settings), storage=STORAGE, region=None)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("main.tf", TF, "file"),
        ("网络 a.tf.json", b"{}", "file"),
        ("plan.json", b"\xef\xbb\xbf" + PLAN, "plan"),
        ("plan.out", PLAN, "plan"),
        ("APP.ZIP", zip_of({"main.tf": TF}), "zip"),
        ("download", zip_of({"main.tf": TF}), "zip"),
        ("quoting.tf", b"locals {\n  a = <<EOT\n" + TOSCA + b"EOT\n}\n", "file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds_of_file_on_disk_and_in_memory(name, content, kind):
    write({name: content})
    for snapshot in (load(f"./{name}"), snapshot_of_bytes(name, content, Limits())):
        assert (snapshot.name, snapshot.kind) == (name, kind)
        assert snapshot.sha256() == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    ("files", "template", "cause"),
    [
        ({}, "nowhere", "no such file or directory"),
        ({}, "", "no such file or directory"),
        ({}, "a\0b", "NUL"),
        ({"d/sub/main.tf": TF, "d/.hidden.tf": TF, "d/x.tf/a": b""}, "d", "No template found"),
        ({"a.txt": TF}, "a.txt", "No template found"),
        ({"a.json": b"{}"}, "a.json", "not a plan"),
        ({"a.json": PLAN.decode().encode("utf-16")}, "a.json", "UTF-16"),
        ({"a.tfvars": b""}, "a.tfvars", "variable file"),
        ({"a.zip": b"not a zip"}, "a.zip", "corrupt"),
        ({"a.zip": zip_of({})}, "a.zip", "No template found"),
        ({"a.zip": zip_of({"a/main.tf": TF, "b/main.tf": TF})}, "a.zip", "No template found"),
        ({"p": zip_of({"tfplan": "", "tfstate": "", "tfconfig/m-/main.tf": TF})}, "p", "binary plan"),
        ({"b.yaml": TOSCA}, "b.yaml", "TOSCA"),
        ({"b.tf": TOSCA}, "b.tf", "TOSCA"),
        ({"b.tf.json": b'{"tosca_definitions_version": "1"}'}, "b.tf.json", "TOSCA"),
        ({"d/blueprint.yaml": TOSCA}, "d", "TOSCA"),
        ({"b.zip": zip_of({"app/blueprint.yaml": TOSCA})}, "b.zip", "TOSCA"),
    ],
)
def test_what_is_no_template_is_refused_as_what_it_is(files, template, cause):
    write(files)
    with pytest.raises(InputError, match=cause):
        load(template)


def test_a_zip_from_macos_has_its_root_in_the_wrapping_folder():
    write({"app.zip": zip_of({"app/main.tf": TF, "__MACOSX/app/._main.tf": b"\0", ".DS_Store": b"\0"})})
    snapshot = load("app.zip")
    assert (snapshot.root, snapshot.tree.names("app")) == ("app", ["main.tf"])
    assert snapshot.shown("app/main.tf") == "app.zip/app/main.tf"
    assert os.listdir() == ["app.zip"]  # noqa: PTH208


@pytest.mark.parametrize("marker", ["repo/.git", "repo/.git/HEAD"])
def test_in_a_repository_paths_are_relative_to_it_from_anywhere(marker, monkeypatch):
    write({marker: b"", "repo/live/app/main.tf": TF, "repo/live/a.tfvars": b"", "repo/modules/m.tf": TF})
    monkeypatch.chdir("repo/live")
    for template in ("app/", "app/main.tf", Path("app").absolute()):
        snapshot = load(template)
        assert snapshot.shown(f"{snapshot.root}/main.tf") == "live/app/main.tf"
        assert snapshot.read("modules/m.tf") == TF
    narrowed = load("app", root=".")
    assert (narrowed.root, narrowed.shown("app/main.tf")) == ("app", "live/app/main.tf")
    assert load_variable_file("a.tfvars", storage=STORAGE, region=None)[0].name == "live/a.tfvars"


def test_outside_a_repository_a_folder_is_its_own_boundary(tmp_path, monkeypatch):
    write({"live/app/main.tf": TF, "live/modules/m.tf": TF, "elsewhere/x": b""})
    assert load("live/app").shown("main.tf") == "live/app/main.tf"
    with pytest.raises(InputError, match="outside"):
        load("live/app").read("../modules/m.tf")
    assert load("live/app", root="live").read("modules/m.tf") == TF
    with pytest.raises(InputError, match="outside the root"):
        load("live/app", root="elsewhere")
    monkeypatch.chdir("elsewhere")
    assert load(tmp_path / "live/app").shown("main.tf") == "main.tf"


def test_a_mapped_module_cannot_read_the_rest_of_its_repository():
    write({".git": b"", "vendor/m/main.tf": TF})
    snapshot = snapshot_of_folder(Path("vendor/m"), Limits())
    assert (snapshot.root, snapshot.shown("main.tf")) == (".", "vendor/m/main.tf")


def test_links_are_followed_only_within_the_boundary():
    write({"app/shared/a.tf": TF, "app-private/b.tf": TF})
    Path("app/inside.tf").symlink_to("shared/a.tf")
    Path("app/outside.tf").symlink_to("../app-private/b.tf")
    Path("app/door").symlink_to("../app-private")
    Path("shortcut").symlink_to("app")
    tree = load("shortcut").tree
    assert tree.read("inside.tf") == TF
    for reach in (
        lambda: tree.read("outside.tf"),
        lambda: tree.names("door"),
        lambda: tree.kind("door/b.tf"),
    ):
        with pytest.raises(InputError, match="symbolic link leads outside"):
            reach()
    with pytest.raises(InputError, match="symbolic link leads outside"):
        load("app/outside.tf")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("gone"), "points to nothing"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (os.mkfifo, "not a regular file"),
    ],
)
def test_a_template_that_cannot_be_read_is_an_error_and_never_skipped(make, cause):
    make(Path("main.tf"))
    tree = load(".").tree
    assert tree.kind("main.tf") == "file"
    with pytest.raises(InputError, match=cause):
        tree.read("main.tf")
    with pytest.raises(InputError):
        load_variable_file("main.tf", storage=STORAGE, region=None)


@pytest.mark.parametrize("limit", [{"file_bytes": 5}, {"files": 1}, {"unpacked_bytes": 15}])
def test_limits_on_a_folder(limit):
    write({"a.tf": TF, "b.tf": TF})
    snapshot = load(".", limits=Limits(**limit))
    with pytest.raises(LimitError, match=f"{next(iter(limit))} ="):
        snapshot.read("a.tf"), snapshot.read("b.tf")


def test_the_two_trees_agree():
    files = {"a.tf": b"a", "m/n/b.tf": b"b", "m/c.tf": b"c"}
    write(files)
    for tree in (MemoryTree(files), FolderTree(Path())):
        assert [tree.names(folder) for folder in (".", "m")] == [["a.tf", "m"], ["c.tf", "n"]]
        kinds = [tree.kind(path) for path in (".", "m/n", "m/c.tf", "x", "a.tf/x", "x" * 5000)]
        assert kinds == ["folder", "folder", "file", None, None, None]
        for call, path in [(tree.read, "m"), (tree.read, "x"), (tree.names, "a.tf"), (tree.kind, "/x")]:
            with pytest.raises(InputError):
                call(path)


def test_chinese_names_are_read_in_an_ascii_locale():
    write({"模块/网络.tf": TF})
    script = (
        "from pathlib import Path; from policy_gate.inputs.trees import FolderTree;"
        "tree = FolderTree(Path());"
        rf"assert tree.names('.') == [{'模块'!a}] and tree.read({'模块/网络.tf'!a})"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], env=locale, check=True)
