"""An unknown counts as set only if the template has no way to leave it out or empty."""

import pytest

from policy_gate import Gate, Settings
from tests.support.cli import write

GIVEN = """
variable "on" { type = bool }
variable "text" { type = string }
variable "texts" { type = list(string) }
variable "by_name" { type = map(string) }
variable "disk" { type = object({
  id = string, kms = optional(string), pw = optional(string, "Hard#Coded123")
}) }
variable "known" { default = "Hard#Coded123" }
locals { fallback = "Hard#Coded123" }
resource "huaweicloud_kms_key" "k" {}
resource "huaweicloud_kms_key" "maybe" { count = var.on ? 1 : 0 }
resource "random_password" "p" {}
data "huaweicloud_kms_keys" "found" {}
module "fallback" {
  source = "./fallback"
  text   = var.on ? var.text : null
  given  = var.text
}
module "m" {
  source = "./m"
  disk   = var.disk
}
module "maybe" {
  source = "./m"
  count  = var.on ? 1 : 0
  disk   = var.disk
}
"""
MODULE = (
    'variable "disk" { type = any }\noutput "kms" { value = var.disk.kms }\noutput "none" { value = "" }\n'
)
FALLBACK = "".join(
    f'variable "{name}" {{\n default = "Hard#Coded123"\n nullable = false\n}}\n'
    f'output "{name}" {{ value = var.{name} }}\n'
    for name in ("text", "given")
)
KEY = "huaweicloud_kms_key.k.id"
MAYBE = "huaweicloud_kms_key.maybe"


@pytest.fixture(scope="module")
def gate():
    with Gate(Settings(rules={"select": ["evs-encryption", "hardcoded-password"]})) as opened:
        yield opened


def statuses(gate, folder, resource):
    files = {"main.tf": GIVEN + resource, "m/main.tf": MODULE, "fallback/main.tf": FALLBACK}
    result = gate.check(write(folder, files))
    assert result.errors == []
    assert "Hard#Coded123" not in result.model_dump_json()
    return [finding.status for finding in result.findings]


@pytest.mark.parametrize(
    "key",
    [
        f'var.on ? {KEY} : ""',
        f'join("", {MAYBE}[*].id)',
        f'join("", compact([var.on ? {KEY} : ""]))',
        f'try({MAYBE}[0].id, "")',
        f"one({MAYBE}[*].id)",
        f'element(concat({MAYBE}[*].id, [""]), 0)',
        f'(var.on ? {{ id = {KEY} }} : {{ id = "" }}).id',
        f'"%{{if var.on}}${{{KEY}}}%{{endif}}"',
        f'format("%s", var.on ? {KEY} : "")',
        f'lower(var.on ? {KEY} : "")',
        'try(var.by_name.key, "")',
        'try(var.by_name["key"], null)',
        'lookup(var.by_name, "key", "")',
        'replace(var.text, "none", "")',
        'split(":", var.text)[1]',
        "var.disk.kms",
        'var.disk["kms"]',
        "merge(var.disk, {}).kms",
        "module.m.kms",
        'join("", data.huaweicloud_kms_keys.found.keys[*].id)',
        f'trimspace(<<EOT\n${{var.on ? {KEY} : ""}}\nEOT\n)',
        f'chomp("${{var.on ? {KEY} : ""}}\\n")',
        f'trimspace(var.on ? {KEY} : " ")',
        "module.maybe[0].none",
        "try(huaweicloud_kms_key.k.no_such_attribute, null)",
    ],
)
def test_what_may_be_empty_is_undecided(gate, tmp_path, key):
    assert statuses(gate, tmp_path, f'resource "huaweicloud_evs_volume" "v" {{\n kms_id = {key}\n}}') == [
        "unknown"
    ]


@pytest.mark.parametrize(
    "key",
    [
        KEY,
        "var.text",
        "var.disk.id",
        "var.texts[0]",
        f"{MAYBE}[0].id",
        f"var.on ? {KEY} : var.text",
        f"coalesce(var.disk.kms, {KEY})",
        f"try({MAYBE}[0].id, {KEY})",
        "try(random_password.p.result, null)",
        "try(var.text, null)",
        f'lookup(var.by_name, "key", {KEY})',
        '"key-${var.disk.kms}"',
        'format("key-%s", var.disk.kms)',
        'join(",", var.texts)',
        "lower(var.text)",
        "trimspace(var.text)",
        f'chomp("${{{KEY}}}\\n")',
        "data.huaweicloud_kms_keys.found.keys[0].id",
    ],
)
def test_what_cannot_be_empty_is_set(gate, tmp_path, key):
    assert statuses(gate, tmp_path, f'resource "huaweicloud_evs_volume" "v" {{\n kms_id = {key}\n}}') == []


@pytest.mark.parametrize(
    ("password", "expected"),
    [
        ('coalesce(var.text, "Hard#Coded123")', ["fail"]),
        ("coalesce(var.text, local.fallback)", ["fail"]),
        ("coalesce(var.text, var.known)", ["fail"]),
        ('var.text != "" ? var.text : "Hard#Coded123"', ["fail"]),
        ('try(var.by_name.pw, "Hard#Coded123")', ["fail"]),
        ('lookup(var.by_name, "pw", "Hard#Coded123")', ["fail"]),
        ('sensitive(coalesce(var.text, "Hard#Coded123"))', ["fail"]),
        ('"%{if var.on}${var.text}%{else}Hard#Coded123%{endif}"', ["fail"]),
        ('element(compact([var.text, "Hard#Coded123"]), 0)', ["unknown"]),
        ('concat(var.texts, ["Hard#Coded123"])[0]', ["fail"]),
        ("module.fallback.text", ["unknown"]),
        ("module.fallback.given", []),
        ('concat(var.texts, [""])[0]', []),
        ("var.disk.pw", ["unknown"]),
        ("coalesce(var.text, random_password.p.result)", []),
        ('var.on ? var.text : ""', []),
        ("try(var.by_name.pw, null)", []),
        ('"${random_password.p.result}!"', []),
        ('replace(var.text, "a", "b")', []),
        ('var.text == "auto" ? random_password.p.result : var.text', []),
    ],
)
def test_a_literal_fallback_is_a_hard_coded_password(gate, tmp_path, password, expected):
    account = f'resource "huaweicloud_rds_mysql_account" "a" {{\n password = {password}\n}}'
    assert statuses(gate, tmp_path, account) == expected
