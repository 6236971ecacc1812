"""No report, error or log shows a secret. Each one here holds the word in MARK."""

import json

import pytest

from policy_gate.reports import FORMATS
from tests.support.cli import gate, write
from tests.support.reports import all_reports

MARK = "hunter"
POLICY = """
package leaky

deny contains {"resource": r.address, "path": [name], "message": sprintf("%s is %v", [name, value])} if {
	some resources in input.resources
	some r in resources
	some name, value in r.values
	print(r.address, value)
}

deny contains {"resource": r.address, "path": ["tags", key], "message": "A tag", "key": key} if {
	some r in input.resources.huaweicloud_obs_bucket
	some key, _ in r.values.tags
}

deny contains sprintf("Everything: %s", [json.marshal([input.providers, input.variables, input.outputs])])
"""
BREAKING_POLICY = """
package breaking

deny contains "Too long" if to_number(input.resources.huaweicloud_compute_instance[_].values.admin_pass) > 1
"""
MAIN = """
provider "huaweicloud" {
  region     = "cn-north-4"
  secret_key = "hunter-provider-1"
}
variable "by_default" {
  sensitive = true
  default   = "hunter-default-2"
}
variable "by_file" { sensitive = true }
variable "by_flag" { sensitive = true }
variable "by_environment" { sensitive = true }
variable "db_password" { default = "hunter-named-3" }
variable "both" {}
locals {
  joined = "${var.by_default}/${var.by_file}/${var.by_flag}/${var.by_environment}"
  beside = { acl = "public-read", password = "hunter-beside-4" }
}
resource "huaweicloud_obs_bucket" "b" {
  bucket = local.joined
  acl    = local.beside.acl
  policy = jsonencode({ text = upper(var.by_file), encoded = base64encode(var.by_flag) })
  tags   = { owner = "ops", password = "hunter-same-line-5", (var.db_password) = var.both.acl }
}
resource "huaweicloud_obs_bucket" "keyed" {
  for_each = toset([var.db_password])
  bucket   = each.key
}
resource "huaweicloud_compute_instance" "vm" {
  name       = "vm"
  admin_pass = "hunter-neighbour-6"
}
# policy-gate:waive leaky the password is hunter-neighbour-6
resource "huaweicloud_rds_instance" "db" {
  db { password = "hunter-block-7" }
}
module "child" {
  source = "./child"
  text   = "hunter-argument-8"
}
output "token" {
  sensitive = true
  value     = sensitive("hunter-output-9")
}
"""
FILES = {
    ".git/HEAD": "",
    "rules/leaky.rego": POLICY,
    "rules/breaking.rego": BREAKING_POLICY,
    "app/main.tf": MAIN,
    "app/terraform.tfvars": 'by_file = "hunter-10"\nboth = { acl = "x", secret_key = "hunter-11" }\n',
    "app/child/main.tf": 'variable "text" { sensitive = true }\nresource "a_b" "c" { d = var.text }\n',
}
BROKEN = {
    "syntax/main.tf": 'resource "a" "b" {\n  password = "hunter-syntax-1" oops\n}\n',
    "unquoted/main.tf": 'provider "huaweicloud" {\n  secret_key = hunter$unquoted\n}\n',
    "unclosed/main.tf": 'variable "x" {\n  sensitive = true\n  default = "hunter-unclosed\n}\n',
    "tfvars/main.tf": 'variable "x" { sensitive = true }\n',
    "tfvars/terraform.tfvars": 'x = "hunter-tfvars" "again"\n',
    "type/main.tf": 'variable "x" {\n  sensitive = true\n  type = number\n}\n',
    "type/terraform.tfvars": 'x = "hunter-type"\n',
    "call/main.tf": 'variable "password" { default = "hunter-c" }\nlocals { a = tonumber(var.password) }\n',
    "json/main.tf.json": '{"resource": {"a": {"b": {"password": "hunter-json", oops}}}}',
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("secrets"), {**FILES, **BROKEN})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TF_VAR_by_environment", "hunter-environment-12")
        whole = all_reports(folder, "app", "-p", "rules", "--var", "by_flag=hunter-flag-13", "--verbose")
    return whole, all_reports(folder, "-r", "-j1", "--exclude", "app", "-p", "rules", "--verbose")


def test_the_secrets_reach_messages_lines_traces_errors_and_logs(runs):
    whole, broken = runs
    messages = "\n".join(each["message"] for each in whole.json["findings"])
    assert all(f"{part} " in messages for part in ("admin_pass is", "bucket is", "d is", "Everything:"))
    assert [each["kind"] for each in whole.json["errors"]] == ["policy"]
    assert 'owner = "ops", password = "(sensitive)"' in whole.raw["text"]
    assert "print: " in whole.err
    shown = {each["stack"] for each in broken.json["errors"] if each["snippet"]}
    assert shown == {name.partition("/")[0] for name in BROKEN}


@pytest.mark.parametrize("name", [*FORMATS, "stderr"])
def test_no_format_shows_one(runs, name):
    for reports in runs:
        lines = reports.raw.get(name, reports.err).splitlines()
        assert [line for line in lines if MARK in line.lower() or "aHVudGVy" in line] == []


SCRIPTS = [
    'echo "DB_PASSWORD=\\"%s\\"" > env',
    "mysql -uroot -p%s",
    "mysql -h db -p%s -u root",
    "mysql -u root \\\n  -p%s",
    "export DB_PASSWORD1=%s",
    "export DBPASS=%s",
    "export ENCRYPTIONKEY=%s",
    "export RESET_TOKEN_PROD=%s",
    "export JWT_SECRET='k9$&%s'",
    "echo 'root:%s' | /usr/sbin/chpasswd",
    "sshpass -p %s ssh db",
    "redis-cli -h cache -a %s",
    "curl -u ci:%s https://repo.example.com",
    "chpasswd <<< 'root:%s'",
    "net user Administrator %s",
    "ConvertTo-SecureString '%s' -AsPlainText",
    "CREATE USER app IDENTIFIED WITH mysql_native_password BY '%s'",
    "obsutil config -k=%s",
]


def test_what_a_built_in_rule_calls_a_secret_is_not_shown(tmp_path):
    blocks = [("compute_instance", f"user_data = {json.dumps(each)}") for each in SCRIPTS]
    blocks += [
        ("compute_instance", f'metadata = {{ {name} = "%s" }}')
        for name in ("reset_password", "reset_token", "masterkey", "signingkey", "use_api_key")
    ]
    blocks += [
        ("cciv2_secret", 'string_data = {\n"tls.key" = "%s"\n}'),
        ("cciv2_secret", 'data = { conn = "%s" }'),
        ("cciv2_secret", 'data = { conn = "%s-${var.v}" }'),
        ("cciv2_config_map", 'data = { file = "a=b\\ndb.password=%s" }'),
        ("compute_instance", 'user_data = templatefile("u.sh", { p = coalesce(var.v, "%s") })'),
        ("compute_instance", 'connection {\npassword = coalesce(var.v, "%s")\n}'),
        ("fgs_function", 'user_data = jsonencode({ DSN = "app:%s@tcp(db)/shop" })'),
    ]
    text = "".join(
        f'resource "huaweicloud_{kind}" "r{n}" {{\n{body % f"{MARK}Example{n}Example"}\n}}\n'
        for n, (kind, body) in enumerate(blocks)
    )
    write(tmp_path, {"main.tf": f'variable "v" {{}}\n{text}', "u.sh": "export DB_PASSWORD=${p}\n"})
    rules = "connection-*,ecs-user-data-secret,container-plaintext-secret,fgs-plaintext-secret"
    assert len(gate("check", "--select", rules, "-f", "json", cwd=tmp_path).findings) == len(blocks)
    assert MARK not in gate("check", "--select", rules, "--full", cwd=tmp_path).out


def test_secrets_of_a_module_call_and_a_remote_state_fail_and_stay_hidden(tmp_path):
    main = f"""
        module "m" {{
          source      = "./m"
          db_password = "{MARK}-module"
        }}
        data "terraform_remote_state" "s" {{
          config = {{ http_auth = "me:{MARK}-auth", sse_customer_key = "{MARK}-key" }}
        }}
    """
    module = """
        variable "db_password" {}
        resource "huaweicloud_compute_instance" "s" { user_data = "install ${var.db_password}" }
    """
    write(tmp_path, {"main.tf": main, "m/main.tf": module})
    run = gate("check", "--select", "backend-*,ecs-user-data-secret", "-f", "json", cwd=tmp_path)
    assert [finding["status"] for finding in run.findings] == ["fail"] * 3
    assert MARK not in run.out


BUCKET = 'resource "huaweicloud_obs_bucket" "b" {\n  acl = %s\n}\n'
DECODED = 'locals {\n  c = yamldecode(file("c.yaml"))\n}\n'


@pytest.mark.parametrize(
    "main",
    [
        'locals {\n  raw = file("c.yaml")\n}\n' + BUCKET % "yamldecode(local.raw).acl",
        'locals {\n  raw = file("c.csv")\n}\n' + BUCKET % "csvdecode(local.raw)[0].acl",
        'locals {\n  p = yamldecode(file("c.yaml")).db_password\n}\n'
        + BUCKET % 'local.p != "" ? "public-read" : "private"',
        DECODED + BUCKET % "file(local.c.db_password)",
        DECODED + BUCKET % "{ a = 1 }[local.c.db_password]",
        DECODED
        + 'check "c" {\nassert {\ncondition = local.c.acl == ""\nerror_message = local.c.db_password\n}\n}\n',
        'module "m" {\nsource = "./m"\ncount = 0\ndb = { conn = "hunter-Example-1", x = local.nope }\n}\n',
    ],
)
def test_a_secret_that_no_resource_holds_is_not_shown(tmp_path, main):
    files = {
        "c.yaml": "acl: public-read\ndb_password: hunter-Example-1\n",
        "c.csv": "acl,password\npublic-read,hunter-Example-1\n",
        "m/main.tf": 'variable "db" { sensitive = true }\n',
    }
    write(tmp_path, {"main.tf": main, **files})
    out = gate("check", "--full", cwd=tmp_path).out
    assert "main.tf:" in out
    assert MARK not in out


def test_a_rule_cannot_quote_a_secret_in_a_provisioner_a_local_or_a_key(tmp_path):
    main = """
        variable "later" {}
        variable "tokens" {
          sensitive = true
          default   = { q8Zr71mmXpLEAK = "ci", holds = "x" }
        }
        locals { cfg = { licence = sensitive(lower("LEAK-in-a-local")) } }
        resource "terraform_data" "b" {
          provisioner "local-exec" { command = "use ${sensitive(lower("LEAK-in-a-command"))}" }
          provisioner "local-exec" { command = "use ${sensitive(lower("LEAK-in-part"))} ${var.later}" }
        }
    """
    rule = """package main
        deny contains sprintf("holds %v", [input[view]]) if some view in ["variables", "locals", "resource"]
    """
    out = gate("check", "-p", "r.rego", cwd=write(tmp_path, {"main.tf": main, "r.rego": rule})).out
    assert all(word in out for word in ("holds", "licence", "command", "tokens"))
    assert "leak" not in out.lower()


@pytest.mark.parametrize(
    "shown",
    [
        "json.unmarshal(r.encrypted_user_data).CONN",
        '{"a": json.marshal(r.admin_pass)}',
        "time.parse_rfc3339_ns(r.admin_pass)",
    ],
)
def test_a_rule_cannot_show_a_member_of_a_secret_document_or_a_secret_as_go_escapes_it(tmp_path, shown):
    main = r"""
        resource "other_thing" "t" {
          admin_pass          = "hunter<a&b>\"\\\u00e9\tKw81"
          encrypted_user_data = jsonencode({ CONN = "hunterExample1" })
        }
    """
    rule = f"""package main
        deny contains sprintf("Seen: %v", [{shown}]) if r := input.resources.other_thing[_].values
    """
    out = gate("check", "-p", "r.rego", cwd=write(tmp_path, {"main.tf": main, "r.rego": rule})).out
    assert "(sensitive)" in out
    assert MARK not in out


@pytest.mark.parametrize("name", ["u.sh", "u.json"])
@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("psql postgres://app:Zq7hunter3v@${HOST}/db", "...${HOST}..."),
        ("psql postgres://app:Zq7hunter3v@${none}/db", "...${none}..."),
        ("mysql -uroot -pZq7hunter3v -h ${HOST}", "...${HOST}"),
        ('echo "root:Zq7hunter3v" | chpasswd; ping ${HOST}', "...${HOST}"),
        ('${lookup({ a = "}" }, HOST)} hunter', '${lookup({ a = "}" }, HOST)}...'),
        ("%{ if HOST }hunter%{ endif }", "%{ if HOST }..."),
    ],
)
def test_an_error_in_a_template_file_shows_only_its_interpolation(tmp_path, name, line, shown):
    main = f'output "o" {{\n  value = templatefile("{name}", {{ none = null }})\n}}\n'
    write(tmp_path, {"main.tf": main, name: f"#!/bin/bash\n{line}\n"})
    run = gate("check", "-f", "json", cwd=tmp_path)
    assert MARK not in run.out + run.err
    assert [each["snippet"]["text"] for each in run.report["errors"]] == [shown]


@pytest.mark.parametrize(
    ("value", "script"),
    [
        ('templatefile("u.sh", {})', "ping ${lower(\nHOST)}; redis-cli -a Zq7hunter3v"),
        ('templatefile("u.sh", { user = 1 })', "ping ${lower(\nHOST)}; curl -u ${user}:hunter-two x"),
        ('"curl -u ${local.user}:hunter-two x"', ""),
    ],
)
def test_a_password_beside_an_interpolation_is_hidden(tmp_path, value, script):
    write(tmp_path, {"main.tf": f'output "o" {{\n  value = {value}\n}}\n', "u.sh": script})
    run = gate("check", "-f", "json", cwd=tmp_path)
    assert (run.status, MARK in run.out + run.err) == (2, False)
