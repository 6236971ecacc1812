"""A job's link to a committed file, or its copy of one, stands for that file at each commit."""

import shutil

import pytest

from tests.support.cli import bucket
from tests.support.clone import sorted_names

PRIVATE, PUBLIC = 'acl = "private"\n', 'acl = "public-read"\n'
STACK = {
    "main.tf": 'variable "acl" { default = "private" }\n' + bucket("b", "var.acl") + bucket("old"),
    "envs/prod.tfvars": PRIVATE,
}


def link(clone, target, name):
    (clone.folder / name).symlink_to(target)


def copy(clone, source, name):
    shutil.copy(clone.folder / source, clone.folder / name)


@pytest.mark.parametrize("make", [link, copy])
@pytest.mark.parametrize(("name", "flags"), [("terraform.tfvars", []), ("ci.txt", ["--var-file", "ci.txt"])])
def test_a_change_to_the_original_is_new(clone, make, name, flags):
    make(clone.propose(STACK, {"envs/prod.tfvars": PUBLIC}), "envs/prod.tfvars", name)
    run = clone.review(*flags)
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"], "existing": ["old"]})
    assert run.report["change"]["unchecked"] == []


def test_a_copy_from_the_bases_checkout_stands_for_the_heads_file(clone):
    clone.propose(STACK, {"envs/prod.tfvars": PUBLIC}).git("checkout", "--quiet", "main")
    copy(clone, "envs/prod.tfvars", "terraform.tfvars")
    assert sorted_names(clone.review("--head", "change"))["new"] == ["b"]


def test_a_committed_link_behind_the_jobs_is_followed_in_each_commit(clone):
    link(clone, "envs/prod.tfvars", "current")
    clone.start({**STACK, "envs/open.tfvars": PUBLIC})
    (clone.folder / "current").unlink()
    link(clone, "envs/open.tfvars", "current")
    clone.commit({})
    link(clone, "current", "terraform.tfvars")
    assert sorted_names(clone.review())["new"] == ["b"]


def test_a_linked_template_is_read(clone):
    clone.propose({"main.tf": "", "envs/prod.hcl": ""}, {"envs/prod.hcl": bucket("b")})
    link(clone, "envs/prod.hcl", "env.tf")
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_a_copy_of_either_of_two_files_hides_no_change(clone):
    clone.propose({**STACK, "envs/dev.tfvars": PUBLIC}, {"envs/prod.tfvars": PUBLIC})
    copy(clone, "envs/prod.tfvars", "terraform.tfvars")
    assert "b" in sorted_names(clone.review())["new"]


def test_a_copy_of_either_of_two_files_excuses_no_change(clone):
    base = {**STACK, "envs/dev.tfvars": PUBLIC, "main.tf": STACK["main.tf"].replace("private", "public-read")}
    clone.propose(base, {"envs/dev.tfvars": PRIVATE, "main.tf": 'variable "acl" {}\n' + bucket("b")})
    copy(clone, "envs/prod.tfvars", "terraform.tfvars")
    assert sorted_names(clone.review())["new"] == ["b"]
