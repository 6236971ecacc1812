"""The built-in rules on sister providers, from the template or plan to the report."""

import json
import subprocess
import sys

import pytest

from tests.support.cli import gate, write

OTC = "opentelekomcloud"
RULE = """
resource "{type}" "{name}" {{
  direction = "ingress"
  protocol  = "tcp"
  {rest}
}}
"""
UNKNOWNS = f"""
variable "acl" {{}}
variable "keys" {{}}
variable "ips" {{}}
variable "actions" {{}}
variable "protected" {{}}
variable "port" {{}}
variable "password" {{}}
variable "choice" {{
  validation {{
    condition     = contains(["private", "log-delivery-write"], var.choice)
    error_message = "No."
  }}
}}
resource "{OTC}_kms_key_v1" "key" {{}}
resource "{OTC}_obs_bucket" "open" {{ acl = var.acl }}
resource "{OTC}_obs_bucket" "chosen" {{ acl = var.choice }}
resource "{OTC}_obs_bucket" "keyed" {{
  bucket = "keyed"
  server_side_encryption {{ kms_key_id = {OTC}_kms_key_v1.key.id }}
}}
resource "{OTC}_obs_bucket" "dynamic" {{
  dynamic "server_side_encryption" {{
    for_each = var.keys
    content {{ kms_key_id = server_side_encryption.value }}
  }}
}}
resource "{OTC}_obs_bucket_policy" "keyed" {{
  bucket = "keyed"
  policy = jsonencode({{ Statement = [{{
    Effect = "Allow", Principal = "*", Action = ["PutObject"], Resource = "${{{OTC}_obs_bucket.keyed.id}}/*"
  }}] }})
}}
resource "{OTC}_cts_tracker_v3" "literal" {{
  bucket_name = "keyed"
  status      = "disabled"
}}
resource "{OTC}_evs_volume_v3" "plain" {{}}
resource "{OTC}_evs_volume_v3" "copy" {{ kms_id = {OTC}_evs_volume_v3.plain.kms_id }}
resource "{OTC}_evs_volume_v3" "many" {{ count = length(var.keys) }}
resource "{OTC}_rds_instance_v3" "given" {{
  public_ips = length(var.ips) > 1 ? var.ips : null
  db {{ password = var.password }}
}}
resource "{OTC}_rds_instance_v3" "written" {{
  public_ips = ["203.0.113.7"]
  db {{ password = "Hunter2-is-not-safe" }}
}}
resource "{OTC}_ecs_instance_v1" "server" {{
  password  = "Hunter3-is-not-safe"
  user_data = "id=${{{OTC}_kms_key_v1.key.id}}\\npassword=Hunter4-is-not-safe"
  data_disks {{ kms_id = {OTC}_kms_key_v1.key.id }}
  data_disks {{ size = 10 }}
}}
resource "{OTC}_identity_role_v3" "open" {{
  statement {{
    effect = "Allow"
    action = var.actions
  }}
}}
resource "{OTC}_identity_role_v3" "narrow" {{
  statement {{
    effect   = "Allow"
    action   = ["kms:cmk:decrypt"]
    resource = ["KMS:*:*:KeyId:${{{OTC}_kms_key_v1.key.id}}"]
  }}
}}
resource "{OTC}_identity_role_v3" "admin" {{
  statement {{
    effect   = "Allow"
    action   = ["*:*:*"]
    resource = ["KMS:*:*:KeyId:${{{OTC}_kms_key_v1.key.id}}"]
  }}
}}
resource "flexibleengine_identity_acl" "newer" {{
  ipv6_cidrs {{ cidr = "::/0" }}
}}
resource "{OTC}_identity_user_v3" "open" {{
  login_protection {{
    enabled             = var.protected
    verification_method = "vmfa"
  }}
}}
resource "{OTC}_identity_user_v3" "off" {{
  login_protection {{
    enabled             = false
    verification_method = "vmfa"
  }}
}}
""" + "".join(
    RULE.format(type="hcs_networking_secgroup_rule", name=name, rest=rest)
    for name, rest in {
        "omitted": "",
        "unset": "port_range_min = -1\nport_range_max = -1",
        "text": 'port_range_min = "22"\nport_range_max = "22"',
        "web": "port_range_min = 443\nport_range_max = 443",
        "open": "port_range_min = var.port\nport_range_max = var.port",
        "wrong": 'port_range_min = "ssh"\nport_range_max = "ssh"',
    }.items()
)


def check(folder, files, *arguments):
    return gate("check", "-f", "json", *arguments, cwd=write(folder, {**files, ".git/HEAD": ""}))


def found(run, rule, address):
    return [each for each in run.findings if each["rule"] == rule and each["resource"].endswith(address)]


def status(run, rule, address):
    return "+".join(sorted({each["status"] for each in found(run, rule, address)})) or "pass"


@pytest.fixture(scope="module")
def unknowns(tmp_path_factory):
    run = check(tmp_path_factory.mktemp("unknowns"), {"main.tf": UNKNOWNS})
    assert run.report["errors"] == []
    return run


@pytest.mark.parametrize(
    ("rule", "address", "expected"),
    [
        ("obs-acl-public-read", "bucket.open", "unknown"),
        ("obs-acl-public-read", "bucket.chosen", "pass"),
        ("obs-encryption", "bucket.open", "fail"),
        ("obs-encryption", "bucket.keyed", "pass"),
        ("obs-encryption", "bucket.dynamic", "unknown"),
        ("obs-customer-key", "bucket.keyed", "pass"),
        ("obs-https-only", "bucket.keyed", "fail"),
        ("obs-multi-az", "bucket.keyed", "pass"),
        ("obs-policy-public-write", "policy.keyed", "fail"),
        ("cts-bucket-public", "bucket.keyed", "fail"),
        ("evs-cascade-delete", "v3.plain", "fail"),
        ("evs-encryption", "v3.copy", "unknown"),
        ("evs-encryption", "v3.many[*]", "fail"),
        ("rds-public-ip", "v3.given", "unknown"),
        ("rds-public-ip", "v3.written", "fail"),
        ("hardcoded-password", "v3.given", "pass"),
        ("hardcoded-password", "v3.written", "fail"),
        ("ecs-user-data-secret", "v1.server", "fail"),
        ("iam-policy-admin", "role_v3.open", "unknown"),
        ("iam-policy-admin", "role_v3.narrow", "pass"),
        ("iam-policy-kms-decrypt", "role_v3.narrow", "pass"),
        ("iam-policy-admin", "role_v3.admin", "fail"),
        ("iam-user-login-protection", "user_v3.open", "unknown"),
        ("iam-user-login-protection", "user_v3.off", "fail"),
        ("sg-ssh-open", "rule.omitted", "fail"),
        ("sg-ssh-open", "rule.unset", "fail"),
        ("sg-ssh-open", "rule.text", "fail"),
        ("sg-ssh-open", "rule.web", "pass"),
        ("sg-ssh-open", "rule.open", "unknown"),
        ("iam-acl-open", "acl.newer", "unknown"),
        ("sg-ssh-open", "rule.wrong", "unknown"),
    ],
)
def test_what_is_known_and_unknown_carries_over(unknowns, rule, address, expected):
    assert status(unknowns, rule, address) == expected


def test_findings_use_the_names_that_were_written(unknowns):
    [disk] = found(unknowns, "ecs-data-disk-encryption", "v1.server")
    assert (disk["path"], disk["message"]) == (["data_disks", 1, "kms_id"], "data_disks[1] has no kms_id")
    [password] = found(unknowns, "hardcoded-password", "v1.server")
    assert (password["path"], password["message"]) == (["password"], "password is written in the template")
    assert password["snippet"]["text"].split()[0] == "password"
    assert found(unknowns, "cts-tracker-disabled", "literal")[0]["message"] == 'status is "disabled"'
    assert found(unknowns, "obs-encryption", "open")[0]["message"] == "server_side_encryption is not set"
    [role] = found(unknowns, "iam-policy-admin", "role_v3.open")
    assert role["message"].startswith("Cannot be decided: statement is unknown")
    assert "`kms_id`" in unknowns.report["rules"]["ecs-data-disk-encryption"]["fix"]
    shown = json.dumps([unknowns.findings, [rule["fix"] for rule in unknowns.report["rules"].values()]])
    assert "huaweicloud" not in shown
    assert "Hunter" not in json.dumps(unknowns.report)


def test_a_mixed_stack_keeps_each_cloud_to_itself(tmp_path):
    template = f"""
    terraform {{
      required_providers {{
        hcs = {{ source = "hashicorp/hcs" }}
        ru  = {{ source = "mirror.example/mirror/sbercloud" }}
      }}
    }}
    provider "huaweicloud" {{ region = "allowed" }}
    provider "ru" {{
      region     = "elsewhere"
      secret_key = "Hunter2-is-not-safe"
    }}
    provider "{OTC}" {{}}
    resource "huaweicloud_obs_bucket" "a" {{}}
    resource "hcs_obs_bucket" "a" {{}}
    resource "{OTC}_obs_bucket" "a" {{}}
    resource "{OTC}_obs_bucket" "waived" {{
    }}
    resource "huaweicloud_cbr_vault" "all" {{
      type      = "disk"
      auto_bind = true
    }}
    resource "sbercloud_evs_volume" "a" {{ provider = ru }}
    resource "sbercloud_lb_certificate" "a" {{
      provider    = ru
      certificate = "Hunter3-is-not-safe"
    }}
    resource "sbercloud_vpc_eip" "used" {{ provider = ru }}
    resource "sbercloud_vpc_eip" "idle" {{ provider = ru }}
    resource "helm_release" "a" {{ values = [sbercloud_vpc_eip.used.address] }}
    resource "{OTC}_dns_recordset_v2" "a" {{ region = "elsewhere" }}
    """
    config = f"""
    [parameters]
    allowed_regions = ["allowed"]
    [[waivers]]
    rule = "obs-encryption"
    address = "{OTC}_obs_bucket.waived"
    reason = "It holds nothing"
    """
    run = check(tmp_path, {"main.tf": template, "policy-gate.toml": config})
    assert run.report["errors"] == []
    assert run.report["stacks"][0]["coverage"]["uncovered"] == {"hcs_obs_bucket": 1, "helm_release": 1}
    assert status(run, "obs-encryption", "bucket.waived") == "waived"
    assert status(run, "evs-backup", "sbercloud_evs_volume.a") == "fail"
    assert [each["resource"] for each in found(run, "eip-unbound", "")] == ["sbercloud_vpc_eip.idle"]
    assert status(run, "provider-hardcoded-credentials", "provider.ru") == "fail"
    assert {each["resource"] for each in found(run, "provider-region-not-allowed", "")} == {
        "provider.ru",
        f"provider.{OTC}",
        f"{OTC}_dns_recordset_v2.a",
    }
    assert "SBC_SECRET_KEY" in run.report["rules"]["provider-hardcoded-credentials"]["fix"]
    fix = run.report["rules"]["obs-encryption"]["fix"]
    assert fix.startswith("For huaweicloud: ")
    assert f"For {OTC}_obs_bucket: Add a `server_side_encryption` block" in fix
    assert "Hunter" not in json.dumps(run.report)


def test_other_rules_see_what_was_written(tmp_path):
    rules = f"""package mine
    deny contains "default" if input.resources.{OTC}_obs_bucket[_].values.acl
    deny contains "translated" if input.resources.huaweicloud_obs_bucket[_]
    deny contains "own" if input.resources.{OTC}_obs_bucket[_].values.server_side_encryption
    deny contains "conftest" if input.resource.{OTC}_obs_bucket.a[_].server_side_encryption
    deny contains change.type if some change in input.resource_changes
    """
    template = f'resource "{OTC}_obs_bucket" "a" {{\nserver_side_encryption {{}}\n}}'
    run = check(tmp_path, {"main.tf": template, "rules/mine.rego": rules}, "-p", "builtin", "-p", "rules")
    mine = {each["message"] for each in run.findings if "mine" in each["rule"]}
    assert mine == {"own", "conftest", f"{OTC}_obs_bucket"}


def test_a_type_without_a_counterpart_is_not_covered(tmp_path):
    types = ("flexibleengine_elb_listener", f"{OTC}_obs_bucket", f"{OTC}_lb_monitor_v2")
    files = {"main.tf": "".join(f'resource "{type}" "a" {{ protocol = "HTTP" }}\n' for type in types)}
    run = check(tmp_path, files, "--on-uncovered", "fail", "--select", "obs-multi-az", "--select", "elb-*")
    assert run.findings == []
    assert run.report["stacks"][0]["coverage"] == {"covered": 0, "uncovered": dict.fromkeys(types, 1)}
    assert [types[0] in each["message"] for each in run.report["errors"]] == [True]


def test_a_block_in_json_syntax_may_be_an_object(tmp_path):
    rds = {"db": {"type": "MySQL", "password": "Hunter2-is-not-safe"}, "volume": {"disk_encryption_id": "k"}}
    run = check(tmp_path, {"main.tf.json": json.dumps({"resource": {"sbercloud_rds_instance": {"a": rds}}})})
    assert status(run, "hardcoded-password", ".a") == "fail"
    assert status(run, "rds-disk-encryption", ".a") == "pass"


def test_json_syntax_may_repeat_the_key_of_a_block(tmp_path):
    rules = ", ".join(
        '"rule": ' + json.dumps({"from_port": 22, "to_port": 22, "ip_protocol": "tcp", "cidr": cidr})
        for cidr in ("10.0.0.0/8", "0.0.0.0/0", "10.1.0.0/16")
    )
    text = '{"resource": {"opentelekomcloud_compute_secgroup_v2": {"a": {' + rules + "}}}}"
    run = check(tmp_path, {"main.tf.json": text})
    assert (run.status, run.report["errors"]) == (1, [])
    assert check(tmp_path, {"main.tf.json": text.replace("0.0.0.0/0", "10.2.0.0/16")}).status == 0
    assert check(tmp_path, {"main.tf.json": text.replace(rules, '"name": "a", "name": "b"')}).status == 2


def test_a_baseline_notices_a_finding_that_got_worse(tmp_path):
    def role(*actions):
        statement = f'statement {{\neffect = "Allow"\naction = {json.dumps(actions)}\n}}'
        return {"main.tf": f'resource "{OTC}_identity_role_v3" "a" {{\n{statement}\n}}'}

    only = ("--select", "iam-policy-service-wildcard")
    check(tmp_path, role("ecs:*:*"), *only, "-o", "baseline=baseline.json")
    statuses = [
        check(tmp_path, role(*actions), *only, "--baseline", "baseline.json").findings[0]["status"]
        for actions in (["ecs:*:*"], ["ecs:*:*", "rds:*:*"])
    ]
    assert statuses == ["baselined", "fail"]


def test_a_plan_is_translated_too(tmp_path):
    key = {"references": [f"{OTC}_kms_key_v1.key.id", f"{OTC}_kms_key_v1.key"]}
    open_volume = {"volume": [{"disk_encryption_id": True}]}
    resources = {
        f"{OTC}_kms_key_v1.key": ({}, {"id": True}, {}),
        f"{OTC}_obs_bucket.open": ({"acl": "public-read"}, {}, {"acl": {"constant_value": "public-read"}}),
        "hcs_obs_bucket.namesake": ({"acl": "public-read"}, {}, {}),
        f"{OTC}_rds_instance_v3.keyed": (
            {"volume": [{}]},
            open_volume,
            {"volume": [{"disk_encryption_id": key}]},
        ),
        f"{OTC}_rds_instance_v3.omitted": ({"volume": [{}]}, open_volume, {"volume": [{}]}),
        f"{OTC}_rds_instance_v3.dynamic": ({"volume": [{}]}, open_volume, {}),
    }
    changes, blocks = [], []
    for address, (after, unknown, expressions) in resources.items():
        type, name = address.split(".")
        source = "hashicorp/hcs" if name == "namesake" else f"{OTC}/{OTC}"
        record = {"address": address, "mode": "managed", "type": type, "name": name}
        change = {"actions": ["create"], "before": None, "after": after, "after_unknown": unknown}
        changes.append({**record, "provider_name": f"registry.opentofu.org/{source}", "change": change})
        blocks.append({**record, "expressions": expressions})
    provider = {"name": OTC, "expressions": {"region": {"constant_value": "eu-de"}}}
    configuration = {"provider_config": {OTC: provider}, "root_module": {"resources": blocks}}
    plan = {"format_version": "1.2", "resource_changes": changes, "configuration": configuration}
    run = check(tmp_path, {"plan.json": json.dumps(plan)}, "plan.json")
    assert [each["resource"] for each in found(run, "obs-acl-public-read", "")] == [f"{OTC}_obs_bucket.open"]
    statuses = [status(run, "rds-disk-encryption", name) for name in ("keyed", "omitted", "dynamic")]
    assert statuses == ["pass", "fail", "unknown"]
    assert run.report["stacks"][0]["region"] == "eu-de"


def test_a_run_that_meets_no_sister_loads_none(tmp_path):
    write(tmp_path, {"main.tf": 'resource "huaweicloud_obs_bucket" "a" {}\nresource "random_id" "a" {}'})
    code = "import sys; from policy_gate.cli.root import run; run(['check']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "FAIL obs-encryption" in done.stdout
    assert [word for word in done.stdout.split() if ".sisters" in word] == ["policy_gate.gate.sisters"]


def test_the_list_says_where_a_rule_applies(tmp_path):
    listed = gate("policy", "list", "-f", "json", "--provider", OTC, cwd=tmp_path)
    rules = {rule["id"]: rule["sisters"] for rule in listed.report}
    assert rules["obs-encryption"][OTC] == [f"{OTC}_obs_bucket"]
    assert "obs-multi-az" not in rules


def statuses(folder, template, rule):
    run = gate("check", "-f", "json", "--select", rule, cwd=write(folder, {"main.tf": template}))
    return {each["resource"].partition(".")[2]: each["status"] for each in run.report["findings"]}


@pytest.mark.parametrize("provider", [OTC, "flexibleengine"])
def test_a_key_in_a_volumes_metadata_needs_its_switch(tmp_path, provider):
    switches = {"on": '"1"', "number": "1", "off": '"0"', "omitted": "null", "open": "var.switch"}
    template = 'variable "switch" {}\n' + "".join(
        f'resource "{provider}_blockstorage_volume_v2" "{name}" {{\n'
        f'  metadata = {{ __system__cmkid = "k", __system__encrypted = {switch} }}\n}}\n'
        for name, switch in switches.items()
    )
    assert statuses(tmp_path, template, "evs-encryption") == {
        "off": "fail",
        "omitted": "fail",
        "open": "unknown",
    }


def test_a_newer_argument_is_unknown_to_a_rule_that_would_not_apply_without_it(tmp_path):
    template = f'resource "{OTC}_obs_bucket" "newer" {{ policy = "{{}}" }}\n'
    template += f'resource "{OTC}_obs_bucket" "plain" {{}}\n'
    assert statuses(tmp_path, template, "obs-policy-public-write") == {"newer": "unknown"}


def test_a_rule_sees_the_variables_beside_a_sisters_resources(tmp_path):
    server = 'resource "sbercloud_compute_instance" "s" { user_data = "setup ${var.db_password}" }\n'
    write(tmp_path, {"main.tf": 'variable "db_password" { default = "Example-Pass-1" }\n' + server})
    run = gate("check", "-f", "json", "--select", "ecs-user-data-secret", cwd=tmp_path)
    assert [each["message"] for each in run.findings] == ["user_data holds var.db_password"]
