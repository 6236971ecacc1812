"""A rule that parses a text is decided unless it reads the unknown within it."""

import pytest

from policy_gate import Gate, Settings
from tests.support.cli import write

GIVEN = """
variable "text" { type = string }
variable "texts" { type = list(string) }
resource "huaweicloud_vpc" "v" {}
resource "huaweicloud_obs_bucket" "b" { bucket = "logs" }
resource "random_password" "p" {}
data "huaweicloud_identity_projects" "p" {}
data "terraform_remote_state" "s" {}
"""
ID = "huaweicloud_vpc.v.id"
STATEMENT = "some r in input.resources.holder\nsome s in json.unmarshal(r.values.text).Statement\n"
RULES = {
    "action": STATEMENT + '"*" in s.Action',
    "equal": STATEMENT + 's.Resource[_] == "*"',
    "contains": STATEMENT + 'some one in s.Resource\ncontains(lower(one), "*")',
    "named": STATEMENT + 's.Resource[_] == "vpc/0123"',
    "plan": (
        'some r in input.resource_changes\n"*" in json.unmarshal(r.change.after.text).Statement[_].Action'
    ),
    "whole": 'some r in input.resources.holder\nregex.match("vpc/0", r.values.text)',
}


def statuses(gate, folder, text):
    result = gate.check(write(folder, {"main.tf": GIVEN + text, "policy.tftpl": document('"a"', '"${id}"')}))
    assert result.errors == []
    return {finding.rule: finding.status for finding in result.findings}


def document(action, resource):
    return f'{{"Statement": [{{"Effect": "Allow", "Action": [{action}], "Resource": [{resource}]}}]}}'


def encoded(action, resource):
    return f"jsonencode({document(action, resource)})"


def heredoc(action, resource):
    return f"<<EOT\n{document(action, resource)}\nEOT"


@pytest.fixture(scope="module")
def own_rules(tmp_path_factory):
    head = 'deny contains {"resource": r.address, "path": ["text"], "message": "bad"} if'
    files = {f"{name}.rego": f"package {name}_\n{head} {{\n{body}\n}}" for name, body in RULES.items()}
    with Gate(Settings(policies=[str(write(tmp_path_factory.mktemp("rules"), files))])) as gate:
        yield gate


@pytest.fixture(scope="module")
def library():
    rules = ["iam-policy-*", "obs-policy-*", "policy-document-invalid", "ecs-user-data-secret", "sg-ssh-open"]
    with Gate(Settings(rules={"select": rules})) as gate:
        yield gate


@pytest.mark.parametrize(
    ("text", "failed", "undecided"),
    [
        (encoded('"a"', f'"vpc/${{{ID}}}"'), "", "named whole"),
        (encoded('"*"', f'"vpc/${{{ID}}}"'), "action plan", "named whole"),
        (encoded('"a"', f'"key/${{{ID}}}/*"'), "contains", "whole"),
        (encoded('"a"', f'format("key/%s", {ID})'), "", "whole"),
        (encoded('"a"', f'join("/", ["key", {ID}])'), "", "whole"),
        (encoded('"a"', '"key/${data.huaweicloud_identity_projects.p.projects[0].id}"'), "", "whole"),
        (encoded('"a"', '"${huaweicloud_obs_bucket.b.id}/a"'), "", ""),
        (encoded('"a"', '"key/${var.text}"'), "", "contains whole"),
        (encoded('"a"', "var.text"), "", "equal contains named whole"),
        (encoded('"a"', "data.terraform_remote_state.s.outputs.id"), "", "equal contains named whole"),
        (encoded("var.text", '"a"'), "", "action plan whole"),
        (heredoc('"a"', f'"key/${{{ID}}}"'), "", "whole"),
        (heredoc('"*"', "${jsonencode(var.text)}"), "action plan", "equal contains named whole"),
        (f'templatefile("policy.tftpl", {{ id = {ID} }})', "", "named whole"),
        (heredoc('"a"', '"key/${var.text}"'), "", " ".join(RULES)),
        (heredoc('"a"', '"key/${random_password.p.result}"'), "", " ".join(RULES)),
        (heredoc('"a"', f"${{{ID}}}"), "", " ".join(RULES)),
    ],
)
def test_plain_json_unmarshal_sees_what_is_known(own_rules, tmp_path, text, failed, undecided):
    found = statuses(own_rules, tmp_path, f'resource "holder" "h" {{\n text = {text}\n}}')
    expected = dict.fromkeys(failed.split(), "fail") | dict.fromkeys(undecided.split(), "unknown")
    assert {rule.removesuffix("_"): status for rule, status in found.items()} == expected


@pytest.mark.parametrize("test", ["> 3", "> 40", "== 11"])
@pytest.mark.parametrize("text", ["r.values.name", "json.unmarshal(r.values.text).name"])
def test_the_length_of_a_partly_known_text_is_unknown(project, text, test):
    rule = f'package r\ndeny contains "bad" if {{\nsome r in input.resources.holder\ncount({text}) {test}\n}}'
    holder = (
        'resource "holder" "h" {\n name = "a-${var.text}"\n text = jsonencode({ name = "a-${var.text}" })\n}'
    )
    run = project.check({"main.tf": GIVEN + holder, "rules/r.rego": rule})
    assert [each["status"] for each in run.findings] == ["unknown"]


def role(policy):
    return f'resource "huaweicloud_identity_role" "r" {{\n policy = {policy}\n}}'


def bucket_policy(principal, resource):
    statement = (
        f'{{ Effect = "Allow", Principal = {{ ID = [{principal}] }}, Action '
        f'= ["PutObject"], Resource = [{resource}] }}'
    )
    return (
        f'resource "huaweicloud_obs_bucket_policy" "p" {{\n'
        f" policy = jsonencode({{ Statement = [{statement}] }})\n}}"
    )


def server(script, wrap="{}"):
    script = f'"#!/bin/sh\\n{script}\\n"'
    return f'resource "huaweicloud_compute_instance" "i" {{\n user_data = {wrap.format(script)}\n}}'


def ssh_from(prefix):
    return (
        f'resource "huaweicloud_networking_secgroup_rule" "r" {{\n direction = "ingress"\n'
        f' protocol = "tcp"\n ports = "22"\n remote_ip_prefix = {prefix}\n}}'
    )


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (role(encoded('"ecs:servers:list"', f'"vpc/${{{ID}}}"')), {}),
        (role(encoded('"*:*:*"', f'"vpc/${{{ID}}}"')), {"iam-policy-admin": "fail"}),
        (bucket_policy(f'"domain/${{{ID}}}:user/*"', '"${var.text}/*"'), {}),
        (bucket_policy('"*"', '"${basename(path.cwd)}/*"'), {"obs-policy-public-write": "fail"}),
        (bucket_policy('"domain/${var.text}:user/*"', '"a/*"'), {"obs-policy-public-write": "unknown"}),
        (server(f"mount ${{{ID}}}\\ntoken=${{{ID}}}"), {}),
        (server(f"mount ${{{ID}}}", "base64encode({})"), {}),
        (server("mount ${var.text}"), {"ecs-user-data-secret": "unknown"}),
        (server("password=${random_password.p.result}"), {"ecs-user-data-secret": "unknown"}),
        (server("mount ${var.text}\\npassword=Xk29-fq7"), {"ecs-user-data-secret": "fail"}),
        (
            server("mount ${var.text}\\npassword=Xk29-fq7", "base64encode({})"),
            {"ecs-user-data-secret": "fail"},
        ),
        (server(f"mount ${{{ID}}}\\npassword=Xk29-fq7"), {"ecs-user-data-secret": "fail"}),
        (ssh_from('"${data.huaweicloud_identity_projects.p.public_ip}/32"'), {}),
        (ssh_from('"${data.huaweicloud_identity_projects.p.public_ip}/0"'), {"sg-ssh-open": "fail"}),
        (ssh_from('"${data.huaweicloud_identity_projects.p.public_ip}/8"'), {"sg-ssh-open": "unknown"}),
        (ssh_from('"${var.text}/32"'), {}),
        (ssh_from('"${var.text}/8"'), {"sg-ssh-open": "unknown"}),
    ],
)
def test_the_library_sees_what_is_known(library, tmp_path, resource, expected):
    found = statuses(library, tmp_path, resource)
    assert {rule: found[rule] for rule in found if rule in expected or not expected} == expected


def test_a_secret_in_the_known_text_reaches_no_report(project):
    rule = (
        "package r\ndeny contains r.values.user_data if some r in "
        "input.resources.huaweicloud_compute_instance"
    )
    quoting = (
        "package q\nimport data.gate.tf\n"
        "deny contains tf.any_id(r.values.user_data) if some r in input.resources[_]"
    )
    files = {"main.tf": GIVEN + server(f"mount ${{{ID}}}\\npassword=Xk29-fq7"), "rules/r.rego": rule}
    run = project.check(files | {"rules/q.rego": quoting})
    assert [each["message"] for each in run.findings if each["status"] == "fail"] == ["(sensitive)\n"] * 2
    assert "Xk29-fq7" not in run.out


def test_a_placeholder_that_breaks_a_built_in_is_no_error(project):
    body = 'some r in input.resources.holder\nnet.cidr_contains("10.0.0.0/8", r.values.text)\nr.values.on'
    holder = 'resource "holder" "h" {\n text = "${var.text}/32"\n on = false\n}'
    run = project.check(
        {"main.tf": GIVEN + holder, "rules/r.rego": f'package r\ndeny contains "bad" if {{\n{body}\n}}'}
    )
    assert (run.status, run.findings) == (0, [])


def test_an_unknown_beside_a_script_does_not_put_the_script_in_doubt(library, tmp_path):
    resource = server("mount ${var.text}").replace("user_data", "name = var.text\nuser_data")
    (tmp_path / "main.tf").write_text('variable "text" {}\n' + resource)
    findings = library.check(str(tmp_path)).findings
    assert [each.path for each in findings if each.rule == "ecs-user-data-secret"] == [["user_data"]]
