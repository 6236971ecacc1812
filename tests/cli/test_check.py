import json

import pytest

import policy_gate
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, gate_process, write

UNSET = {"main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")}


def test_the_report_traces_a_value_through_a_module_to_its_variable_file(project):
    files = {
        "main.tf": 'variable "acl" {}\nmodule "site" {\n  source = "./modules/site"\n  acl = var.acl\n}\n',
        "modules/site/main.tf": 'variable "acl" {}\n'
        + bucket("b", "var.acl", '  for_each = toset(["eu"])\n'),
        "prod.tfvars": '# Production\n\nacl = "public-read"\n',
    }
    run = project.check(files, "--var-file", "prod.tfvars")
    [finding] = run.findings
    assert (run.status, run.report["schema"], run.report["verdict"]) == (1, 1, "fail")
    expected = {
        "rule": "public-acl",
        "severity": "high",
        "status": "fail",
        "blocking": True,
        "stack": ".",
        "resource": 'module.site.huaweicloud_obs_bucket.b["eu"]',
        "path": ["acl"],
        "message": "The ACL is public-read",
    }
    assert {key: finding[key] for key in expected} == expected
    assert (finding["location"]["file"], finding["location"]["line"]) == ("modules/site/main.tf", 4)
    assert [(step["what"], step["file"], step["line"]) for step in finding["trace"]] == [
        ("module.site.acl", "main.tf", 4),
        ("var.acl", "prod.tfvars", 3),
    ]
    assert [len(each["sha256"]) for each in run.report["stacks"] + run.report["policies"]] == [64, 64]


def test_the_text_report_underlines_the_value_and_has_no_colour_in_a_pipe(project):
    main = 'resource "huaweicloud_obs_bucket" "b" {\n  /* 桶 */ acl = "public-read"\n}\n'
    write(project.folder, {"main.tf": main})
    run = gate_process("check", "-p", "rules", cwd=project.folder, env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (run.status, run.err) == (1, "")
    assert run.out.splitlines()[:6] == [
        "FAIL public-acl (high)  huaweicloud_obs_bucket.b",
        "  The ACL is public-read",
        "  --> main.tf:2",
        '    2 |   /* 桶 */ acl = "public-read"',
        "      |                  ^^^^^^^^^^^^^",
        '  fix: Set `acl = "private"`.',
    ]
    assert run.out.endswith("FAIL: 1 blocking finding. 1 resource in 1 stack, 1 rule.\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 1),
        (["--on-unknown", "warn"], 0),
        (["--fail-on", "critical"], 0),
        (["--var", "acl=private"], 0),
        (["--var", "acl=public-read", "--on-unknown", "warn"], 1),
        (["--var", "acl=public-read", "--fail-on", "never"], 0),
        (["--var", "acl=private", "--var-file", "public.tfvars"], 1),
        (["--var-file", "public.tfvars", "--var", "acl=private"], 0),
    ],
)
def test_what_blocks(project, arguments, status):
    assert project.check({**UNSET, "public.tfvars": 'acl = "public-read"'}, *arguments).status == status


def test_an_undecided_finding_says_how_to_give_the_value(project):
    [finding] = project.check(UNSET).findings
    assert finding["status"] == "unknown"
    assert "--var acl=..." in finding["hint"]


def test_a_set_that_only_warns_blocks_nothing(project):
    config = 'policies = [{ source = "rules", failure_mode = "WARN" }]'
    write(project.folder, {"main.tf": bucket("b"), "policy-gate.toml": config})
    run = gate("check", "-f", "json", cwd=project.folder)
    assert (run.status, [finding["blocking"] for finding in run.findings]) == (0, [False])


@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [
        ({"main.tf": "locals {\n  a = \n}\n"}, [], "main.tf:2"),
        ({"main.tf": "", "rules/public_acl.rego": "package a\n\ndeny contains {"}, [], "public_acl.rego:3"),
        ({"main.tf": "", "rules/public_acl.rego": "package a\nallow := true"}, [], "rule"),
        ({"main.tf": 'module "m" { source = "acme/vpc/huaweicloud" }'}, [], "acme/vpc/huaweicloud"),
        ({"main.tf": 'output "o" { value = try(file(".git/HEAD"), "") }'}, [], "under .git"),
        ({"a.zip": "not a zip"}, ["a.zip"], "a.zip"),
        ({}, [], "No template"),
        ({"a.yaml": "tosca_definitions_version: huaweicloud_tosca_version_1_0"}, ["a.yaml"], "TOSCA"),
        ({"main.tf": ""}, ["--var-file", "absent.tfvars"], "absent.tfvars"),
        ({"main.tf": "", "policy-gate.toml": "fail_onn = 1"}, [], "policy-gate.toml:1"),
        ({"main.tf": "", "taken": ""}, ["-o", "json=taken/report.json"], "Cannot write"),
    ],
)
def test_no_threshold_turns_an_incomplete_check_into_a_pass(project, files, arguments, said):
    run = project.run(files, "--fail-on", "never", "--on-unknown", "warn", *arguments)
    assert run.status == 2
    assert said in run.out
    assert run.out.splitlines()[-1].startswith("ERROR: the check is incomplete")


@pytest.mark.parametrize(
    "arguments", [["--var", "acl"], ["-o", "jsn=a"], ["-o", "json=a", "-o", "html=a"], ["--shard", "3/2"]]
)
def test_bad_usage_exits_2(project, arguments):
    run = project.run({"main.tf": ""}, *arguments)
    assert (run.status, run.out) == (2, "")


def test_a_bug_is_an_error_that_shows_no_value(project, monkeypatch):
    def broken(*arguments, **keywords):
        raise ValueError("hunter2")

    monkeypatch.setattr("policy_gate.gate.reading.templates.evaluate_stack", broken)
    run = project.check({"main.tf": ""})
    assert (run.status, run.report["errors"][0]["kind"]) == (2, "internal")
    assert "hunter2" not in run.out + run.err


def test_printed_lines_show_only_when_verbose(project):
    rule = PUBLIC_ACL_RULE.replace("\tstartswith", '\tprint("saw", r.name)\n\tstartswith')
    files = {"main.tf": bucket("b"), "rules/public_acl.rego": rule}
    assert "saw b" not in project.run(files).err
    assert "saw b" in project.run(files, "--verbose").err


def test_a_rule_that_reads_no_such_attribute_gets_a_suggestion(project):
    rule = PUBLIC_ACL_RULE.replace("startswith(r.values.acl", "startswith(r.values.acll")
    [warning] = project.check({"main.tf": bucket("b"), "rules/public_acl.rego": rule}).report["warnings"]
    assert "acll" in warning["message"]
    assert '"acl"' in warning["message"]


@pytest.mark.parametrize(
    ("name", "warned"), [("main.tofu", True), ("override.tofu", True), ("b.tofu", False)]
)
def test_a_tofu_file_that_hides_what_terraform_would_deploy_gets_a_warning(project, name, warned):
    main = bucket("b") if warned else ""
    run = project.check({"main.tf": main, name: bucket("b", '"private"')})
    assert [each["location"]["file"] for each in run.report["warnings"]] == [name] * warned


def test_inspect_masks_a_secret_in_an_instances_key(project):
    secrets = 'for_each = toset(["Zq8vLm2Xw9Tk", "Hn4bRt7Yc1Pd"])\nsecret_text = each.key'
    write(project.folder, {"main.tf": f'resource "huaweicloud_csms_secret" "s" {{\n{secrets}\n}}'})
    run = gate("inspect", ".", cwd=project.folder)
    assert (len(run.report["resources"]["huaweicloud_csms_secret"]), "Zq8vLm2Xw9Tk" in run.out) == (2, False)


def test_inspect_masks_secrets_unless_told_not_to_and_needs_no_opa(project, monkeypatch):
    monkeypatch.setenv("POLICY_GATE_OPA", "no-such-program")
    write(project.folder, {"main.tf": bucket("b", 'sensitive("public-read")')})

    def acl(*arguments):
        document = gate("inspect", ".", *arguments, cwd=project.folder).report
        return document["resources"]["huaweicloud_obs_bucket"]["huaweicloud_obs_bucket.b"]["values"]["acl"]

    assert (acl(), acl("--show-sensitive")) == ("(sensitive)", "public-read")


def test_the_python_api_gives_the_commands_result(project, monkeypatch):
    run = project.check(UNSET, "--var", "acl=public-read")
    monkeypatch.chdir(project.folder)
    result = policy_gate.check(
        ".", variables={"acl": "public-read"}, policies=[str(project.folder / "rules")]
    )
    assert json.loads(policy_gate.render(result, "json")) == run.report
    assert policy_gate.Result.model_validate_json(run.out) == result
    assert policy_gate.check("missing").exit_status == 2


def test_the_shell_completes_commands_and_formats():
    def completions(words):
        variables = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return gate_process(env={"_POLICY_GATE_COMPLETE": "bash_complete", **variables}).out.split()

    assert completions("policy-gate ch") == ["plain,check"]
    assert completions("policy-gate check -f sa") == ["plain,sarif"]


@pytest.mark.parametrize("before", [("--var", "a=b"), ("--var-file",)])
def test_a_value_that_lacks_its_option_is_not_quoted(project, before):
    run = project.run({"main.tf": ""}, *before, "password=Zq7xKp2w9a")
    assert run.status == 2
    assert "Put --var before" in run.err
    assert "Zq7x" not in run.out + run.err
