"""Edits that leave a finding's message as it was, and that only its extent can judge."""

import pytest

from tests.support.cli import gate, write
from tests.support.excuses import resource
from tests.support.hcl_text import block, condition

STAGE = block('variable "e"', 'default = "dev"', condition("validation", 'contains(["dev", "prod"], var.e)'))
ADMINS = 'data "huaweicloud_identity_group" "g" { name = "admin" }\n' + resource(
    "identity_group_membership", "group = data.huaweicloud_identity_group.g.id\nusers = %s"
)
DATABASE = resource("rds_instance", block("db", 'password = "dummy-Passw0rd"', "version = %s"))
SSH = (
    'variable "u" {}\n'
    + block('module "m"', 'source = "./m"', "u = var.u")
    + resource(
        "networking_secgroup_rule", 'direction = "ingress"\nports = "22"\nremote_ip_prefix = module.m.cidr'
    )
)
CHECKED = 'variable "u" {}\n' + block(
    'output "cidr"', "value = var.u", condition("precondition", "var.u != %s")
)


def status_after(folder, file, template, values, *options):
    before, after = ({file: template % value} for value in values)
    assert gate("check", "-o", "baseline=known.json", *options, cwd=write(folder, before)).status == 1
    return gate("check", "--baseline", "known.json", *options, cwd=write(folder, after)).status


@pytest.mark.parametrize(("users", "status"), [('["a"]', 0), ('var.e == "prod" ? ["a", "b"] : ["a"]', 1)])
def test_a_grant_may_grow_for_another_allowed_value(tmp_path, users, status):
    options = ("--all-values", "--select", "iam-user-admin")
    assert status_after(tmp_path, "main.tf", STAGE + ADMINS, ('["a"]', users), *options) == status


def test_an_upgrade_beside_an_old_password_is_not_a_new_password(tmp_path):
    assert (
        status_after(tmp_path, "main.tf", DATABASE, ('"8.0"', '"8.4"'), "--select", "hardcoded-password") == 0
    )


def test_an_outputs_precondition_counts(tmp_path):
    write(tmp_path, {"main.tf": SSH})
    assert status_after(tmp_path, "m/main.tf", CHECKED, ('"0.0.0.0/0"', '""'), "--select", "sg-ssh-open") == 1
