"""A secret that nothing marks is planted where people type one, and is then sought in every report."""

import json
import random
import string

import pytest

from policy_gate.reports import FORMATS
from tests.support.cli import bucket, gate, write
from tests.support.reports import all_reports

SECRET = "Zq7xHunter2Kp9w"
QUOTING_POLICY = """
package quoting

deny contains {"resource": r.address, "path": ["password"], "message": "Too short"} if {
	some r in input.resources.huaweicloud_rds_mysql_account
	count(r.values.password) < 99
}

deny contains sprintf("Calls %s", [call.source]) if some call in input.modules
"""


def account(password, before=""):
    return f'{before}resource "huaweicloud_rds_mysql_account" "a" {{\n  password = {password}\n}}\n'


def call(source, more=""):
    return f'module "net" {{\n  source = {source}\n{more}}}\n'


def given(name, text):
    return {
        "main.tf": 'variable "size" { type = number }\nvariable "conn" { sensitive = true }\n',
        name: text,
    }


# Each has "§" where the secret goes. None of the first two kinds is valid Terraform.
UNQUOTED = [
    *(
        "§",
        '"ab${§}"',
        "ab.§",
        "§.ab",
        "my_pass.§",
        "§.a.b",
        "§(1)",
        "ab(§)",
        "§[0]",
        "ab*§",
        "§-1",
        "§!",
        "1§",
    ),
    *("P@§", "'§'", "“§”", "ab §", "ab#§", "ab::§()", "try(§())", '"ab%{§}"', '"ab"§"', '"§', "<<§", "[§]"),
    "<<EOT\nab${§}\nEOT",
]
NAMES = [
    *map(account, UNQUOTED),
    account("local.v", "locals {\n  v = §\n}\n"),
    account("local.v.a", 'locals {\n  v = { a = "x${§}" }\n}\n'),
    account("local.v", "locals {\n  v = §(1)\n}\n"),
    account("var.v", 'variable "v" {\n  default = §\n}\n'),
    {"main.tf": account("var.v", 'variable "v" {}\n'), "terraform.tfvars": "v = §\n"},
    {"main.tf": call('"./m"', "  v = §\n"), "m/main.tf": 'variable "v" { sensitive = true }\n'},
    {"main.tf": call('"./m"', "  v = §\n"), "m/main.tf": account("var.v", 'variable "v" {}\n')},
    {"main.tf.json": '{"resource": {"a_b": {"c": {"password": "ab${§}"}}}}'},
    'provider "huaweicloud" {\n  secret_key = §\n}\n',
    'output "o" {\n  sensitive = true\n  value = §\n}\n',
    "locals {\n  db_password = §\n}\n" + bucket("b", "local.db_password"),
    "locals {\n  password = §\n}\n" + call("local.password"),
    given("terraform.tfvars", "conn = §\n"),
]
VALUES = [
    *map(account, ('file("§")', 'try(file("a\\"§"))', 'lookup({}, "§")')),
    {"main.tf": account("file(var.v)", 'variable "v" {}\n'), "terraform.tfvars": 'v = "§"\n'},
    account("local.v", 'locals {\n  v = file("§")\n}\n'),
    # A path outside the template is another kind of error, which has no source line.
    account('file("/§")', "locals {\n  v = 1 + true\n}\n"),
    account("local.v", 'locals {\n  v = file("~§")\n  w = 1 + true\n}\n'),
    'locals {\n  v = { user = "a", password = file("/§") }\n  w = 1 + true\n}\n',
    {"main.tf": account('templatefile("t.tpl", { p = "§" })'), "t.tpl": "${file(p)}"},
]
UNDECLARED = [
    given("terraform.tfvars", 'con = "§"\n'),
    given("terraform.tfvars", 'old = "x" # was §\n'),
    given("terraform.tfvars", 'old = { a = "§",\n  b = ["§"] }\r\nolder = <<EOT\n§\nEOT\n'),
    given("terraform.tfvars", 'old = "§"\nold = "§"\n'),
    given("terraform.tfvars", 'variable "old" { default = "§" }\n'),
    given("a.auto.tfvars.json", '{"old": "§", "size": "many", "older": {"§": ["§"]}}'),
    {"main.tf": 'old = "§"\n'},
    {"main.tf": 'locals {\n  old { a = "§" }\n}\n'},
    {"main.tf": 'varible "v" { default = "§" }\n'},
    {"main.tf": 'variable "v" { defualt = "§" }\n'},
    {"main.tf": call('"./m"', '  con = "§"\n'), "m/main.tf": 'variable "size" { default = 1 }\n'},
]
ADDRESSES = [
    "git::https://§@git.example.invalid/net.git",
    "git::https://ci:§@git.example.invalid/net.git//vpc?ref=v1",
    "git::https://ci:a@b/c?§@git.example.invalid/net.git",
    "git::https://§:x-oauth-basic@git/net.git",
    "git::ssh://git@git.example.invalid/net.git?ref=v1&sshkey=§==",
    "git:https://§@git.example.invalid/net.git",
    "git@git.example.invalid:a/net.git?sshkey=§",
    "§@git.example.invalid:a/net.git",
    "ci:§@git.example.invalid/a/net.git",
    "github.com/a/net?ref=v1?sshkey=§",
    "https://b.example.invalid/net.zip?AccessKeyId=§&Expires=1&Signature=§",
    "s3::https://b.example.invalid/net.zip?aws_access_key_secret=§",
    "https://b.example.invalid/net.zip?§",
]
SOURCES = [
    *(call(f'"{address}"') for address in ADDRESSES),
    'module "net" { souce = "git::https://§@git.example.invalid/net.git" }\n',
    call('"git::https://${var.t}@git.example.invalid/net.git"', "  t = var.t\n")
    + 'variable "t" { default = "§" }\n',
    {"main.tf.json": '{"module": {"net": {"source": "git::https://§@git.example.invalid/net.git"}}}'},
]
UNPARSED = [
    'locals {\n  conn = "§" oops\n}\n',
    "locals {\n  §==\n}\n",
    '{"locals": {"conn": "§"}}',
    'locals {\n  a = 1 1\n  conn = "§" # policy-gate:waive\n  b = "§" # policy-gate: waive\n}\n',
    {"main.tf.json": '{"locals": {"conn": "§",}}'},
    {"main.tf.json": '{"locals": {"conn": "§${"}}'},
    {"main.tf.json": '["§"]'},
    given("terraform.tfvars", "conn: §\n"),
    given("terraform.tfvars", "§\n"),
    given("terraform.tfvars", "export TF_VAR_old=§\n"),
    {**given("terraform.tfvars", 'conn = "§"\n'), "main.tf": 'variable "conn" {\n'},
    {"main.tf": bucket("b", 'templatefile("t.tpl", {})'), "t.tpl": "login § ${1 +}\n"},
    {"main.tf": bucket("b", 'yamldecode(file("a.yaml"))'), "a.yaml": "conn: *§\n"},
    {"main.tf": bucket("b", 'yamldecode(file("a.yaml"))'), "a.yaml": "conn: !§ a: b\n"},
    {"main.tf": bucket("b", 'jsondecode(file("a.json"))'), "a.json": '{"conn": §}'},
]
STACKS = [
    each if isinstance(each, dict) else {"main.tf": each}
    for each in (*NAMES, *UNDECLARED, *SOURCES, *UNPARSED)
]
# Only the name beside this one says that it is a secret, so it is not among those that are damaged.
IN_A_SCRIPT = {"main.tf": bucket("b", 'templatefile("t.tpl", {})'), "t.tpl": "DB_PASSWORD=ab${§}\n"}


def planted(files, secret):
    return {name: text.replace("§", secret).encode() for name, text in files.items()}


def check_all(folder, stacks, *options):
    write(folder, {".git/HEAD": "", "rules/quoting.rego": QUOTING_POLICY})
    names = [f"s{number}" for number in range(len(stacks))]
    for name, files in zip(names, stacks, strict=True):
        write(folder / name, files)
    return all_reports(folder, *names, "-j1", "-p", "builtin", "-p", "rules", "--verbose", *options)


def lines_with(secret, *texts):
    """Half of a secret is a leak too."""
    halves = (secret[:7].lower(), secret[-7:].lower())
    lines = (line for text in texts for line in text.splitlines())
    return [line[:300] for line in lines if any(half in line.lower() for half in halves)]


@pytest.fixture(scope="module", params=[(), ("--target", "rfs")], ids=["plain", "rfs"])
def reports(request, tmp_path_factory):
    values = [each if isinstance(each, dict) else {"main.tf": each} for each in VALUES]
    stacks = [planted(files, SECRET) for files in (*STACKS, *values, IN_A_SCRIPT)]
    return check_all(tmp_path_factory.mktemp("planted"), stacks, *request.param)


def test_each_mistake_is_reported_with_its_line(reports):
    report = reports.json
    shown = {each["stack"] for each in (*report["errors"], *report["warnings"]) if each["snippet"]}
    assert shown == {f"s{number}" for number in range(len(STACKS) + len(VALUES) + 1)}
    assert "internal" not in {each["kind"] for each in report["errors"]}


@pytest.mark.parametrize("name", [*FORMATS, "stderr"])
def test_no_format_shows_the_secret(reports, name):
    assert lines_with(SECRET, reports.raw.get(name, reports.err)) == []


def test_inspect_shows_none(tmp_path):
    for number, files in enumerate(STACKS):
        run = gate("inspect", cwd=write(tmp_path / str(number), planted(files, SECRET)))
        assert run.report["variables"] is not None
        assert lines_with(SECRET, run.out, run.err) == [], files


def damaged(text, chance):
    """As a slip of the hand or a bad paste leaves it. The secret itself stays whole."""
    at = chance.randrange(len(text))
    marks = [index for index, character in enumerate(text) if character in '"={}[](),:\n']
    mark = chance.choice(marks or [at])
    return chance.choice(
        [
            text[:mark] + text[mark + 1 :],
            text[:mark] + chance.choice("\"'={}[](),:;\\$@“\n") + text[mark:],
            text[:mark] + chance.choice("':; ") + text[mark + 1 :],
            text[:at],
            text[at:],
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_file_shows_none(tmp_path, seed):
    chance = random.Random(seed)
    secret = "".join(chance.choices(string.ascii_letters, k=1) + chance.choices(string.hexdigits, k=15))
    stacks = []
    for files in chance.choices(STACKS, k=200):
        name = chance.choice([name for name, text in files.items() if "§" in text])
        stacks.append(planted({**files, name: damaged(files[name], chance)}, secret))
    reports = check_all(tmp_path, stacks)
    assert len({each["stack"] for each in reports.json["errors"] if each["snippet"]}) > 150
    assert lines_with(secret, *reports.raw.values(), reports.err) == []


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        (account("Zq7x"), '"(sensitive)" means nothing here', "  password = (sensitive)"),
        (account("Zq.7x"), "Expected a new line, but found a name", "  password = (sensitive)"),
        (account("var.typo"), "var.typo is not declared", "  password = var.typo"),
        (account('"a${local.typo}"'), "local.typo is not declared", '  password = "(sensitive)"'),
        (account('file("${path.module}/key.txt")'), "key.txt", "  password = (sensitive)"),
        (account('file("Zq7x")'), 'There is no file at "(sensitive)"', "  password = (sensitive)"),
        (bucket("b", 'file("Zq7x")'), 'There is no file at "Zq7x"', '  acl = file("Zq7x")'),
        (account("tls_key.a.b"), "tls_key.a is not declared", "  password = tls_key.a.b"),
        (bucket("b", "private"), '"private" means nothing here', "  acl = private"),
        (
            bucket("b", '"a b" c'),
            "Expected a new line, but found a name",
            '  acl = "(sensitive)" (sensitive)',
        ),
        (
            bucket("b", '[var.a "b"]'),
            'Expected "," or "]", but found a value',
            '  acl = [var.a "(sensitive)"]',
        ),
        (
            'resource "a_b" "c"\n{}',
            'Expected a label or "{", but found the end of the line',
            'resource "a_b" "c"',
        ),
        (
            call('"git::ssh://git@a.invalid/b?ref=v1&key=c"'),
            '"git::ssh://git@a.invalid/b?ref=v1"',
            '  source = "git::ssh://git@a.invalid/b?ref=v1&key=(sensitive)"',
        ),
    ],
)
def test_an_error_stays_useful(tmp_path, text, message, line):
    run = gate("inspect", cwd=write(tmp_path, {"main.tf": text}))
    assert message in run.err
    assert f"| {line}\n" in run.err


def test_a_shared_variable_file_shows_nothing_to_a_stack_that_declares_less(tmp_path):
    files = {"a/main.tf": 'variable "conn" { sensitive = true }', "b/main.tf": ""}
    write(tmp_path, {**files, "common.tfvars": f'conn = "{SECRET}"'})
    reports = all_reports(tmp_path, "a", "b", "--var-file", "common.tfvars")
    notes = [each["snippet"]["text"] for each in reports.json["warnings"] if each["snippet"]]
    assert notes == ['conn = "(sensitive)"']
    assert lines_with(SECRET, *reports.raw.values()) == []


@pytest.mark.parametrize(
    ("arguments", "config"),
    [
        (["--var", "old=§"], ""),
        (["--var", "old:§=="], ""),
        (["--var", "§"], ""),
        (["git::https://§@git.example.invalid/net.git"], ""),
        (["-p", "git::https://§@git.example.invalid/rules.git"], ""),
        (["--var-file", "ci:§@git.example.invalid:a.tfvars"], ""),
        ([], '[modules.sources]\n"git::https://§@git.example.invalid/net.git" = 1'),
        ([], '[modules.sources]\n"a/b/c" = "git::https://§@git.example.invalid/net.git"'),
        ([], '[modules.sources."git::https://§@a.invalid/b"]\n' * 2),
        ([], '[modules]\nallow_missing = "git::https://§@git.example.invalid/net.git"'),
        ([], "[parameters]\nconn = §"),
        ([], 'conn = "§"'),
    ],
)
def test_an_error_in_an_option_or_the_configuration_shows_none(tmp_path, arguments, config):
    write(tmp_path, planted({"main.tf": call('"a/b/c"'), "policy-gate.toml": config}, SECRET))
    run = gate("check", "-f", "json", "-v", *(each.replace("§", SECRET) for each in arguments), cwd=tmp_path)
    assert run.status == 2
    assert lines_with(SECRET, run.out, run.err) == []


def test_a_mapped_source_shows_none(tmp_path):
    source = f"git::https://{SECRET}@git.example.invalid/net.git"
    config = f'[modules.sources]\n"{source}" = "net"'
    write(
        tmp_path, {"app/main.tf": call(f'"{source}"'), "net/main.tf": bucket("b"), "policy-gate.toml": config}
    )
    reports = all_reports(tmp_path, "app")
    assert reports.status == 1
    assert lines_with(SECRET, *reports.raw.values(), reports.err) == []


def test_a_plan_shows_no_credentials_of_its_modules(tmp_path):
    calls = {
        f"m{number}": {"source": address.replace("§", secret), "module": {}}
        for number, (address, secret) in enumerate((a, s) for a in ADDRESSES for s in (SECRET, SECRET[:7]))
    }
    plan = {
        "format_version": "1.2",
        "planned_values": {"root_module": {}},
        "configuration": {"root_module": {"module_calls": calls}},
    }
    write(tmp_path, {"plan.json": json.dumps(plan), "rules/quoting.rego": QUOTING_POLICY})
    reports, inspected = (
        all_reports(tmp_path, "plan.json", "-p", "rules"),
        gate("inspect", "plan.json", cwd=tmp_path),
    )
    assert "Calls github.com/a/net?ref=v1" in reports.raw["text"]
    assert len(inspected.report["modules"]) == len(calls)
    assert lines_with(SECRET, *reports.raw.values(), inspected.out) == []


def test_an_argument_that_a_module_lacks_is_named_although_its_value_repeats_the_name(project):
    main = 'variable "region" {}\nmodule "m" {\n source = "./m"\n region = var.region\n}'
    (error,) = project.check({"main.tf": main, "m/main.tf": "locals {}"}).report["errors"]
    assert error["message"] == 'module.m has no variable "region"'
