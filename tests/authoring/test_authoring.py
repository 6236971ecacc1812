import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write

REGO_TESTS = """
package rules.public_acl_test

test_nothing_is_denied_in_an_empty_stack if count(data.rules.public_acl.deny) == {} with input as {{}}
"""


def run_tests(folder, template, *arguments, **more):
    write(folder / "policies", {"public_acl.rego": PUBLIC_ACL_RULE, "public_acl_test.tf": template, **more})
    return gate("policy", "test", *arguments, cwd=folder)


def test_a_new_rule_passes_its_own_test_and_is_listed(tmp_path):
    assert gate("policy", "new", "bucket-owner", cwd=tmp_path).status == 0
    run = gate("policy", "test", cwd=tmp_path)
    assert (run.status, run.out) == (0, "Policy tests: 1 passed, 0 failed\n")
    [rule] = gate("policy", "list", "-p", "policies", "-f", "json", cwd=tmp_path).report
    assert (rule["id"], rule["severity"], rule["enabled"]) == ("bucket-owner", "high", True)
    assert "Fix: Add an `owner`" in gate("policy", "show", "bucket-owner", "-p", "policies", cwd=tmp_path).out
    assert '"bucket-owner"' in gate("policy", "show", "bucket-ownr", "-p", "policies", cwd=tmp_path).err


@pytest.mark.parametrize("repository", [True, False])
def test_a_template_tests_only_the_rule_beside_it_from_any_folder(tmp_path, repository):
    noisy = 'package rules.noisy\n\ndeny contains "Always" if input.resources\n'
    write(tmp_path, {"policies/noisy.rego": noisy, "elsewhere/notes.txt": ""})
    if repository:
        write(tmp_path, {".git/HEAD": "ref: refs/heads/main\n"})
    assert gate("policy", "new", "bucket-owner", cwd=tmp_path).status == 0
    run = gate("policy", "test", "../policies", cwd=tmp_path / "elsewhere")
    assert (run.status, run.out) == (0, "Policy tests: 1 passed, 0 failed\n")


def test_a_new_rule_overwrites_nothing(tmp_path):
    write(tmp_path, {"policies/mine_test.tf": "kept"})
    assert gate("policy", "new", "mine", cwd=tmp_path).status == 2
    assert [path.read_text() for path in (tmp_path / "policies").iterdir()] == ["kept"]


@pytest.mark.parametrize(
    ("template", "status", "said"),
    [
        (
            "# expect: fail\n" + bucket("b", '"private"'),
            1,
            '_test.tf:1: expected "fail", which did not happen',
        ),
        ("# expect: fail\n" + bucket("a") + bucket("b"), 1, "_test.tf:8: unexpected fail from public-acl"),
        ("# expect: unknown\n" + bucket("b"), 1, "unexpected fail"),
        ("# expect: pass\n" + bucket("b"), 1, "unexpected fail"),
        ("# expect: fail [0]\n" + bucket("b", extra="count = 2\n"), 1, "b[1]"),
        (bucket("b", '"private"'), 2, "expects nothing"),
        ("# expect: fial\n" + bucket("b"), 2, "Malformed"),
        ("# expect: fail public-alc\n" + bucket("b"), 2, '"public-acl"'),
        ("# expect: pass\n" + bucket("b", "var.undeclared"), 2, "undeclared"),
    ],
)
def test_a_test_fails_unless_the_findings_are_exactly_those_marked(tmp_path, template, status, said):
    run = run_tests(tmp_path, template)
    assert run.status == status
    assert said in run.out


def test_variables_come_from_the_file_beside_the_test(tmp_path):
    template = 'variable "acl" {}\n# expect: fail\n' + bucket("b", "var.acl")
    assert run_tests(tmp_path, template, **{"public_acl_test.tfvars": 'acl = "public-read"'}).status == 0


@pytest.mark.parametrize(("count", "status", "tally"), [(0, 0, "2 passed, 0"), (1, 1, "1 passed, 1")])
def test_rego_tests_run_too(tmp_path, count, status, tally):
    run = run_tests(tmp_path, "# expect: fail\n" + bucket("b"), **{"a_test.rego": REGO_TESTS.format(count)})
    assert run.status == status
    assert tally in run.out


def test_running_no_test_is_an_error(tmp_path):
    assert run_tests(tmp_path, "# expect: fail\n" + bucket("b"), "--run", "no-such-name").status == 2


def test_helpers_are_tested_without_any_rule(tmp_path):
    files = {
        "names.rego": "package names\n\nshort(name) if count(name) < 5\n",
        "names_test.rego": 'package names_test\n\ntest_short if data.names.short("web")\n',
    }
    write(tmp_path / "policies", files)
    run = gate("policy", "test", cwd=tmp_path)
    assert run.status == 0, run.err
    assert "1 passed" in run.out
