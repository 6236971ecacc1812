"""A password that is put together is hard-coded if the written part is the secret one."""

import pytest

from tests.support.cli import gate, write

TEMPLATE = """
variable "env" {{}}
variable "open" {{}}
variable "password" {{}}
variable "hidden" {{ sensitive = true }}
variable "db" {{}}
resource "random_string" "r" {{}}
data "huaweicloud_account" "a" {{}}
locals {{ password = "Sup3rS3cret99" }}
resource "huaweicloud_compute_instance" "s" {{ admin_pass = {} }}
"""
GIVEN = (
    'env = "development"\npassword = "Given-Pass-1"\nhidden = "Given-Pass-2"\ndb = { password = "Given-3" }\n'
)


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
    write(tmp_path, {"main.tf": TEMPLATE.format(password), "terraform.tfvars": GIVEN})
    run = gate("check", "-f", "json", "--select", "hardcoded-password", cwd=tmp_path)
    assert [each["status"] for each in run.findings] == ["fail"] * fails
    assert run.status == fails
    assert "Sup3rS3cret99" not in run.out
