"""A password that is put together is hard-coded if the written part is the secret one."""

import pytest

from tests.support.cli import gate, write
from tests.support.hcl_text import block

TEMPLATE = """
variable "env" {{}}
variable "open" {{}}
variable "password" {{}}
variable "hidden" {{ sensitive = true }}
variable "db" {{}}
resource "random_string" "r" {{}}
data "huaweicloud_account" "a" {{}}
variable "n" {{}}
module "m" {{
  source = "./m"
  count  = var.n
  env    = var.env
}}
locals {{ password = "Sup3rS3cret99" }}
resource "huaweicloud_compute_instance" "s" {{ admin_pass = {} }}
"""
GIVEN = (
    'env = "development"\npassword = "Given-Pass-1"\nhidden = "Given-Pass-2"\ndb = { password = "Given-3" }\n'
)
FILES = {
    "terraform.tfvars": GIVEN,
    "c.yaml": "name: db-${env}\npassword: Sup3rS3cret99\nother: ${env}\n",
    "c.json": '{"name": "db-${env}", "password": "Sup3rS3cret99"}',
    "password.txt": "Sup3rS3cret99-${env}\n",
    "m/main.tf": """
        variable "env" {}
        resource "random_password" "p" {}
        output "whole" { value = "Sup3rS3cret99" }
        output "part" { value = "Sup3rS3cret99-${var.env}" }
        output "made" { value = random_password.p.result }
    """,
}


def statuses(folder, template, rule):
    write(folder, {"main.tf": template, **FILES})
    run = gate("check", "-f", "json", "--select", rule, cwd=folder)
    assert run.status == bool(run.findings)
    assert "Sup3rS3cret99" not in run.out
    return [each["status"] for each in run.findings]


@pytest.mark.parametrize(
    ("password", "fails"),
    [
        ('"Sup3rS3cret99-${var.env}"', True),
        ('"Sup3rS3cret99-${var.open}"', True),
        ('"Admin@${var.env}"', True),
        ('"${local.password}${var.env}"', True),
        ('format("Sup3rS3cret99-%s", var.env)', True),
        ('join("-", [local.password, var.open])', True),
        ('base64encode("Sup3rS3cret99-${var.env}")', True),
        ('var.open == "" ? "Sup3rS3cret99-${var.env}" : var.open', True),
        ('var.open == "" ? "Sup3rS3cret99-${var.env}" : var.password', True),
        ('"Sup3rS3cret99-${data.huaweicloud_account.a.name}"', True),
        ('yamldecode(templatefile("c.yaml", { env = var.env })).password', True),
        ('yamldecode(templatefile("c.yaml", { env = var.password })).password', True),
        ('lookup(yamldecode("a: ${var.env}\\nb: Sup3rS3cret99"), "b")', True),
        ('templatefile("password.txt", { env = var.env })', True),
        ('split(",", "${var.env},Sup3rS3cret99")[1]', True),
        ('replace("Sup3rS3cret99-X", "X", var.env)', True),
        ('substr(sha256("Sup3rS3cret99${var.env}"), 0, 16)', True),
        ('"Sup3rS3cret99 ${var.env}"', True),
        ('jsonencode({ user = var.env, password = "Sup3rS3cret99" })', True),
        ('jsonencode({ user = var.env, password = "development" })', True),
        ("yamlencode(merge({ token = var.password }, { db = { password = local.password } }))", True),
        ('jsonencode({ password = coalesce(var.open, "Sup3rS3cret99") })', True),
        ('jsonencode({ url = "mysql://root:Sup3rS3cret99@${var.open}/a" })', True),
        ('"Server=${var.env};Password=Sup3rS3cret99"', True),
        ("jsonencode({ user = var.env, password = 83749261 })", True),
        ('"Hua\'wei@2024-${var.env}"', True),
        ('"Correct horse battery ${var.env}"', True),
        ('"Correct horse battery ${var.open}"', True),
        ('"Sup3rS3cret99@${formatdate("YYYY", timestamp())}"', True),
        ('"huawei@${formatdate("YYYY", plantimestamp())}"', True),
        ('"Sup3rS3cret99-${basename(path.cwd)}"', True),
        ('"Bearer ${var.open}"', False),
        ('"host=${var.open} user=administrator"', False),
        ('trimprefix(var.open, "secret-")', False),
        ('replace(var.open, "/[^a-z0-9]/", "")', False),
        ('substr("prefix-${random_string.r.result}", 0, 20)', False),
        ("module.m[0].whole", True),
        ("module.m[0].part", True),
        ("module.m[0].made", False),
        ('yamldecode(templatefile("c.yaml", { env = var.env })).other', False),
        ('yamldecode(templatefile("c.yaml", { env = var.open })).other', False),
        ('jsonencode({ user = "Administrator1", password = var.open })', False),
        ('jsonencode({ user = "Administrator1", password = sha256(var.env) })', False),
        ('"mysql://administrator:${urlencode(var.env)}@db.example.com/a"', False),
        ('"-----BEGIN PRIVATE KEY-----\\n${var.open}\\n-----END PRIVATE KEY-----"', False),
        ("substr(sha256(var.env), 0, 16)", False),
        ('file(pathexpand("~/password"))', False),
        ("var.env", False),
        ('"${var.env}Aa1!"', False),
        ('"Prefix-2024-${var.password}"', False),
        ('"Prefix-2024-${var.hidden}"', False),
        ('"Prefix-2024-${var.db.password}"', False),
        ('"Prefix-2024-${random_string.r.result}"', False),
        ('"Prefix-2024-${uuid()}"', False),
        ('trimprefix(var.env, "secret-")', False),
        ('jsonencode({ user = "Administrator1", word = var.env })', False),
    ],
)
def test_the_written_part_counts_if_no_other_is_secret(tmp_path, password, fails):
    assert statuses(tmp_path, TEMPLATE.format(password), "hardcoded-password") == ["fail"] * fails


@pytest.mark.parametrize(
    "password",
    [
        'yamldecode(file("${abspath(path.module)}/c.yaml")).password',
        'file(abspath("password.txt"))',
        'replace("huawei@2024-env", "env", var.open)',
        'substr("changeme@123-${var.open}", 0, 20)',
        'replace("Sup3rS3cret99-X", "X", var.open)',
        'jsondecode(templatefile("c.json", { env = var.open })).password',
        'yamldecode(templatefile("c.yaml", { env = var.open })).password',
        'file("${path.cwd}/password.txt")',
        'sort(["Sup3rS3cret99", var.open])[0]',
        '"${file(abspath("password.txt"))}-${var.env}"',
        'templatefile("${var.open}.txt", { env = var.env })',
        'regex("password: (.*)", templatefile("c.yaml", { env = var.open }))[0]',
    ],
)
def test_a_secret_that_cannot_be_followed_is_undecided(tmp_path, password):
    assert statuses(tmp_path, TEMPLATE.format(password), "hardcoded-password") == ["unknown"]


@pytest.mark.parametrize(
    ("url", "fails"),
    [
        ("mysql://root:Sup3rS3cret99@${var.env}/shop", True),
        ("mysql://root:Sup3rS3cret99@${var.open}/shop", True),
        ("mysql://root:Sup3rS3cret99@${data.huaweicloud_account.a.name}/shop?token=${var.password}", True),
        ("mysql://root:${var.env}@db.example.com/shop", False),
        ("mysql://root:${var.open}@db.example.com/shop", False),
        ("mysql://root:${random_string.r.result}@db.example.com/shop", False),
    ],
)
def test_the_password_in_an_address_is_judged_alone(tmp_path, url, fails):
    config = f'resource "huaweicloud_cciv2_config_map" "c" {{ data = {{ URL = "{url}" }} }}'
    found = statuses(tmp_path, TEMPLATE.format("null") + config, "container-plaintext-secret")
    assert len(found) == fails


def test_a_variable_that_is_named_by_env_name_is_masked(tmp_path):
    variable = block("envs", 'env_name = "HF_TOKEN"', 'value = "Sup3rS3cret99"')
    job = block(
        'resource "huaweicloud_modelarts_training_job" "j"',
        block("ftjob_config", block("task_env", variable)),
    )
    assert statuses(tmp_path, job, "container-plaintext-secret") == ["fail"]
