"""The summary comment stays short."""

from tests.support.cli import bucket

MANY = "".join(bucket(f"b{number}") for number in range(40))


def test_a_green_comment_counts_what_was_there_by_rule(clone):
    clone.propose({"main.tf": MANY}, {"more.tf": bucket("fine", '"private"')})
    run = clone.preview()
    assert (run.status, "`public-acl` (40)" in run.out, len(run.out) < 1000) == (0, True, True)


def test_many_new_warnings_take_a_row_for_each_rule(clone):
    clone.propose({"main.tf": bucket("fine", '"private"')}, {"more.tf": MANY})
    run = clone.preview("--fail-on", "never")
    assert (run.status, run.out.count("public-acl"), "and 39 more" in run.out) == (0, 1, True)


def test_a_missing_variable_is_one_entry_and_notes_follow_unfolded(clone):
    template = 'variable "acl" {}\n' + bucket("a", "var.acl") + bucket("b", "var.acl")
    clone.propose(
        {"main.tf": bucket("fine", '"private"')}, {"more.tf": template, "terraform.tfvars": "x = 1"}
    )
    run = clone.preview()
    assert (run.status, run.out.count("var.acl has no value"), "and 1 more" in run.out) == (1, 1, True)
    assert "declares no variable" in run.out.rpartition("</details>")[2]
