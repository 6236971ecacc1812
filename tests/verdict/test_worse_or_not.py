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


PROD = 'var.e == "prod"'
SISTER_SSH = block(
    'resource "opentelekomcloud_networking_secgroup_rule_v2" "r"',
    'direction = "ingress"\nprotocol = "tcp"\nport_range_min = 22\nport_range_max = 22',
    f'remote_ip_prefix = "0.0.0.0/0"\nsecurity_group_id = {PROD} ? %s : "a"',
)
OPEN_ENTRY = 'action = "allow"\nip_version = 4\nprotocol = "tcp"\nsource_ip_address = "0.0.0.0/0"'
CHOSEN_ENTRIES = resource(
    "vpc_network_acl",
    block(
        'dynamic "ingress_rules"',
        f"for_each = {PROD} ? [22, 443] : [22]",
        block("content", OPEN_ENTRY, "destination_port = ingress_rules.value"),
    )
    + block("associated_subnets", f'subnet_id = {PROD} ? %s : "a"'),
)
GRANTS = {
    "count": STAGE + ADMINS % f'count.index == 0 && {PROD} ? [%s] : ["a"]\ncount = {PROD} ? 2 : 1',
    "for_each": STAGE + ADMINS % f'[each.value]\nfor_each = {PROD} ? {{ k = %s }} : {{ k = "a" }}',
    "nested blocks": STAGE + CHOSEN_ENTRIES,
    "sister cloud": STAGE + SISTER_SSH,
    "absent by default": STAGE.replace('"prod"]', '"lab", "prod"]')
    + ADMINS % f'{PROD} ? [%s] : ["a"]\ncount = var.e == "dev" ? 0 : 1',
}


@pytest.mark.parametrize("template", GRANTS.values(), ids=GRANTS)
@pytest.mark.parametrize(("values", "status"), [("aa", 0), ("bb", 0), ("ab", 1), ("bc", 1)])
def test_a_grant_is_compared_for_each_allowed_value(tmp_path, template, values, status):
    options = ("--all-values", "--select", "iam-user-admin,sg-ssh-open,vpc")
    assert status_after(tmp_path, "main.tf", template, [f'"{each}"' for each in values], *options) == status


def test_a_grant_grows_if_another_value_gets_what_the_default_had(tmp_path):
    users = (f'{PROD} ? ["a"] : ["a", "b"]', '["a", "b"]')
    options = ("--all-values", "--select", "iam-user-admin")
    assert status_after(tmp_path, "main.tf", STAGE + ADMINS, users, *options) == 1


def test_a_baseline_of_the_defaults_excuses_what_no_other_value_changes(tmp_path):
    write(tmp_path, {"main.tf": STAGE + ADMINS % '["a"]'})
    assert gate("check", "-o", "baseline=known.json", cwd=tmp_path).status == 1
    assert gate("check", "--baseline", "known.json", "--all-values", cwd=tmp_path).status == 0


def test_an_upgrade_beside_an_old_password_is_not_a_new_password(tmp_path):
    assert (
        status_after(tmp_path, "main.tf", DATABASE, ('"8.0"', '"8.4"'), "--select", "hardcoded-password") == 0
    )


def test_an_outputs_precondition_counts(tmp_path):
    write(tmp_path, {"main.tf": SSH})
    assert status_after(tmp_path, "m/main.tf", CHECKED, ('"0.0.0.0/0"', '""'), "--select", "sg-ssh-open") == 1


STAGES = condition("validation", 'contains(["dev", "lab", "prod"], var.e)')
EITHER = 'var.e == "dev" || var.debug'


def opened(when="true", ports='"22"', e='default = "prod"', debug="false"):
    rule = f'direction = "ingress"\nports = {ports}\nremote_ip_prefix = {when} ? "0.0.0.0/0" : "10.0.0.0/8"'
    variables = block('variable "e"', e, STAGES) + block('variable "debug"', f"default = {debug}")
    return variables + resource("networking_secgroup_rule", rule)


def by_stage(dev, lab, prod, **more):
    return opened(ports=f'{{ dev = "{dev}", lab = "{lab}", prod = "{prod}" }}[var.e]', **more)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (opened(EITHER), opened(), 1),
        (opened(EITHER), opened(EITHER, debug="true"), 1),
        (opened(EITHER), opened('var.e != "prod" || var.debug'), 1),
        (opened(EITHER), opened("var.debug"), 0),
        (opened(EITHER), opened('var.e == "dev"'), 0),
        (opened(EITHER), opened('var.e == "dev" && var.debug'), 0),
        (opened(PROD), opened(), 1),
        (opened(), opened(PROD), 0),
        (opened(), opened(EITHER), 0),
        (by_stage("3306,5432", 3306, 3306), by_stage("3306,5432", "3306,5432", 3306), 1),
        (by_stage("3306,5432", 3306, 3306), by_stage(3306, 3306, 3306), 0),
    ],
)
def test_each_choice_of_values_is_compared_with_itself(tmp_path, before, after, status):
    assert (
        status_after(tmp_path, "main.tf", "%s", (before, after), "--all-values", "--select", "vpc") == status
    )


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (by_stage("3306,5432", 3306, "3306,5432", e=""), 1),
        (opened(ports='"3306,5432"', e=""), 1),
        (opened(ports='"3306"', e=""), 0),
        (by_stage(5432, 3306, 3306, e=""), 0),
    ],
)
def test_one_required_value_does_not_excuse_another(tmp_path, after, status):
    before = by_stage("3306,5432", 3306, 3306, e="")
    assert status_after(tmp_path, "main.tf", "%s", (before, after), "--select", "vpc") == status


@pytest.mark.parametrize(("prod", "status"), [("10.1.0.0/16", 0), ("0.0.0.0/0", 1)])
def test_an_allowed_value_may_begin_to_fail_through_its_file(tmp_path, prod, status):
    rule = 'direction = "ingress"\nports = "22"\nremote_ip_prefix = file("${var.e}.txt")'
    main = block('variable "e"', STAGES) + resource("networking_secgroup_rule", rule)
    write(tmp_path, {"main.tf": main, "dev.txt": "0.0.0.0/0", "lab.txt": "10.0.0.0/8"})
    assert status_after(tmp_path, "prod.txt", "%s", ("10.0.0.0/8", prod), "--select", "vpc") == status


@pytest.mark.parametrize(("groups", "status"), [('["a"]', 0), ('["a", "b", "c"]', 1)])
def test_a_firewall_rules_blocks_are_one_grant(tmp_path, groups, status):
    main = (
        resource("cfw_address_group", "")
        + resource(
            "cfw_address_group_member", 'group_id = huaweicloud_cfw_address_group.r.id\naddress = "0.0.0.0/0"'
        )
        + resource(
            "cfw_protection_rule",
            "type = 0\ndirection = 0\naction_type = 0\nstatus = 1\n"
            + block("source", "type = 1\naddress_set_id = huaweicloud_cfw_address_group.r.id")
            + block("destination", "type = 5\naddress_group = %s")
            + block("service", 'type = 0\nprotocol = 6\ndest_port = "22"'),
        )
    )
    assert status_after(tmp_path, "main.tf", main, ('["a", "b"]', groups), "--select", "cfw") == status


ENTRY_TO = resource(
    "vpc_network_acl",
    block("ingress_rules", OPEN_ENTRY, "destination_port = 22", "destination_ip_address = %s"),
)
AGENCY_IN = resource(
    "identity_agency",
    'delegated_domain_name = "other"\n'
    + block("project_role", "project = %s", 'roles = ["Tenant Administrator"]'),
)


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        (ENTRY_TO, '"${var.u}/32"', '"${var.u}/8"'),
        (ENTRY_TO, '"${var.u}/32"', "null"),
        (AGENCY_IN, '"${var.u}_dev"', '"${var.u}_prod"'),
    ],
)
def test_the_known_part_of_a_text_in_a_block_counts(tmp_path, template, before, after):
    template = 'variable "u" {}\n' + template
    assert status_after(tmp_path / "same", "main.tf", template, (before, f"({before})")) == 0
    assert status_after(tmp_path / "other", "main.tf", template, (before, after)) == 1


@pytest.mark.parametrize(("users", "status"), [("a", 0), ("ab", 1)])
def test_a_secret_in_a_policy_does_not_hide_a_further_principal(tmp_path, users, status):
    def principals(names):
        return ", ".join(
            f'"domain/0123456789abcdef:user/${{huaweicloud_identity_user.{each}.id}}"' for each in names
        )

    policy = """policy = jsonencode({ Statement = [
      { Effect = "Allow", Action = ["*"], Resource = ["b/*"], Principal = { ID = [%s] } },
      { Effect = "Deny", Action = ["GetObject"], Resource = ["b/*"], Principal = { ID = ["*"] },
        Condition = { StringNotEquals = { Referer = [sensitive("https://dummy.example.com/")] } } },
    ] })"""
    main = "".join(resource("identity_user", "", each) for each in "ab") + resource(
        "obs_bucket_policy", policy
    )
    values = (principals("a"), principals(users))
    assert status_after(tmp_path, "main.tf", main, values, "--select", "obs-policy-wildcard-action") == status


@pytest.mark.parametrize(("port", "status"), [(22, 0), (3306, 1)])
def test_an_undecided_balancer_does_not_excuse_another_members_port(tmp_path, port, status):
    main = (
        'data "huaweicloud_lb_loadbalancer" "b" { name = "b" }\n'
        + resource(
            "lb_listener",
            'loadbalancer_id = data.huaweicloud_lb_loadbalancer.b.id\nprotocol = "TCP"\nprotocol_port = 9999',
        )
        + resource("lb_pool", "listener_id = huaweicloud_lb_listener.r.id")
        + resource("lb_member", "pool_id = huaweicloud_lb_pool.r.id\nprotocol_port = %s")
    )
    assert (
        status_after(tmp_path, "main.tf", main, (22, port), "--select", "elb-sensitive-port-public") == status
    )
