"""What a checkout lacks is not taken to be empty."""

import pytest

from policy_gate.storage.submodules import is_absent_submodule
from tests.support.cli import bucket, gate, write
from tests.support.clone import Clone
from tests.support.project import notes, statuses

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 11\n"
CALL = 'module "m" { source = "../shared" }'


def leave_out(project, path):
    write(project.folder, {".gitmodules": f'[submodule "s"]\n\tpath = {path}\n\turl = ../s\n'})
    (project.folder / path).mkdir()


@pytest.mark.parametrize("written", ["a b", '"a b"', "./a b/ # why", "a b\r"])
def test_a_submodules_path_is_read_as_git_reads_it(tmp_path, written):
    (tmp_path / ".gitmodules").write_bytes(f'[submodule "s"]\n Path={written}\n'.encode())
    for name in ("a b", "a"):
        (tmp_path / name).mkdir()
    assert (is_absent_submodule(tmp_path / "a b"), is_absent_submodule(tmp_path / "a")) == (True, False)
    (tmp_path / "a b/README.md").touch()
    assert not is_absent_submodule(tmp_path / "a b")


@pytest.mark.parametrize(
    "files",
    [
        {"app/main.tf": CALL},
        {"app/main.tf": CALL.replace("shared", "shared/below")},
        {"app/main.tf": 'output "o" { value = fileset("../shared", "*.yaml") }'},
        {"app/main.tf": 'output "o" { value = try(file("../shared/a/b"), "") }'},
        {"app/terragrunt.hcl": 'terraform { source = "../shared" }', "app/own.tf": ""},
    ],
)
def test_an_absent_submodule_cannot_be_read(project, files):
    leave_out(project, "shared")
    run = project.check(files, "app")
    assert run.status == 2
    assert "git submodule shared is not checked out" in run.report["errors"][0]["message"]


def test_an_absent_submodule_may_be_allowed_and_is_named_by_a_search(project):
    leave_out(project, "shared")
    config = 'modules.allow_missing = ["../shared"]'
    run = project.check({"app/main.tf": CALL, "policy-gate.toml": config}, "-r")
    assert run.status == 0
    assert "module.m" in notes(run)
    assert "The git submodule shared is not checked out, so nothing in it" in notes(run)


def test_policies_in_an_absent_submodule_are_an_error(project):
    leave_out(project, "rules/team")
    run = project.run({"main.tf": ""})
    assert (run.status, "rules/team is not checked out" in run.out + run.err) == (2, True)


def test_what_a_sparse_checkout_leaves_out_is_named(tmp_path):
    absent = ["m/more.tf", "pay/main.tf", "rules/team/a.rego"]
    files = {"app/main.tf": CALL.replace("shared", "m"), "m/main.tf": "", "pay/README.md": ""}
    clone = Clone(tmp_path).start({**files, **dict.fromkeys(absent, "")})
    clone.git("sparse-checkout", "set", "--no-cone", "/*", "!/pay/", "!/m/more.tf", "!/rules/team/")
    assert f"{', '.join(absent)} Widen" in notes(gate("check", "-r", "-f", "json", cwd=tmp_path))
    assert "\nm/more.tf, rules/team/a.rego Widen" in notes(gate("check", "app", "-f", "json", cwd=tmp_path))


def test_what_lies_behind_an_lfs_pointer_is_unknown(project):
    run = project.check({"main.tf": bucket("b", 'trimspace(file("acl.txt"))'), "acl.txt": POINTER})
    assert (statuses(run), "acl.txt" in notes(run)) == ({"b": "unknown"}, True)


@pytest.mark.parametrize("name", ["more.tf", "rules/data.yaml"])
def test_an_lfs_pointer_is_no_template_and_no_data(project, name):
    run = project.run({"main.tf": "", name: POINTER})
    assert (run.status, "Git LFS pointer" in run.out + run.err) == (2, True)
