"""What an opening leads to counts, even if another resource says what that is."""

import json

import pytest

from tests.support.excuses import ingress, is_new, resource
from tests.support.hcl_text import block

ENTRY = """action = "allow"\nprotocol = "tcp"\nsource_ip_address = "0.0.0.0/0"\ndestination_port = "22"
destination_ip_address_group_id = huaweicloud_vpc_address_group.r.id"""
ACL = resource("vpc_address_group", "addresses = %s") + resource(
    "vpc_network_acl", block("ingress_rules", ENTRY)
)
FIREWALL = (
    resource("cfw_address_group", "")
    + resource(
        "cfw_address_group_member",
        "for_each = toset(%s)\ngroup_id = huaweicloud_cfw_address_group.r.id\naddress = each.key",
    )
    + resource(
        "cfw_acl_rule",
        'status = 1\naction_type = 0\nsource_addresses = ["0.0.0.0/0"]\n'
        "destination_address_groups = [huaweicloud_cfw_address_group.r.id]",
    )
)
LISTENER = (
    resource("elb_loadbalancer", 'iptype = "5_bgp"')
    + resource("elb_listener", "loadbalancer_id = huaweicloud_elb_loadbalancer.r.id\nprotocol_port = 22")
    + resource("elb_pool", "listener_id = huaweicloud_elb_listener.r.id")
    + resource("elb_member", "for_each = toset(%s)\npool_id = huaweicloud_elb_pool.r.id\naddress = each.key")
)
ALLOWED = resource("waf_batch_create_whiteblackip_rules", 'policy_ids = %s\nwhite = 1\naddr = "0.0.0.0/0"')
GROUP = "huaweicloud_identity_group.r.id"
MEMBERS = (
    'data "huaweicloud_identity_role" "a" { name = "te_admin" }\n'
    + resource("identity_group", "")
    + resource(
        "identity_group_role_assignment", f"group_id = {GROUP}\nrole_id = data.huaweicloud_identity_role.a.id"
    )
    + resource("identity_group_membership", f"group = {GROUP}\nusers = %s")
)
HOLDERS = resource(
    "identity_role", 'policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*:*:*"] }] })'
) + resource(
    "identity_group_role_assignment",
    "for_each = toset(%s)\ngroup_id = each.key\nrole_id = huaweicloud_identity_role.r.id",
)
BY_ID = 'variable "g" {}\n' + MEMBERS.replace(GROUP, "var.g")
SET = "permission_set_id = huaweicloud_identitycenter_permission_set.r.id"
CENTER = (
    resource("identitycenter_permission_set", "")
    + resource(
        "identitycenter_system_policy_attachment",
        f"{SET}\npolicy_ids = [data.huaweicloud_identity_role.a.id]",
    )
    + 'data "huaweicloud_identity_role" "a" { name = "te_admin" }\n'
    + resource("identitycenter_account_assignment", f'{SET}\nprincipal_id = "g"')
    + resource(
        "identitycenter_group_membership", 'for_each = toset(%s)\ngroup_id = "g"\nmember_id = each.key'
    )
)
BY_NAME = resource(
    "identity_role",
    'name = "all"\npolicy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*:*:*"] }] })',
) + resource("identity_agency", 'for_each = toset(%s)\nall_resources_roles = ["all"]')
A, B, C = "10.0.0.1", "10.0.0.2", "10.0.0.3"


@pytest.mark.parametrize(("after", "expected"), [([A], False), ([A, C], True)])
@pytest.mark.parametrize(
    ("rule", "template"),
    [
        ("acl-admin-ports-open", ACL),
        ("cfw-inbound-open", FIREWALL),
        ("elb-sensitive-port-public", LISTENER),
        ("waf-bypassed", ALLOWED),
        ("iam-group-admin", MEMBERS),
        ("iam-policy-admin", HOLDERS),
        ("iam-group-admin", BY_ID),
        ("identitycenter-admin", CENTER),
        ("iam-policy-admin", BY_NAME),
    ],
    ids=["ACL", "firewall", "listener", "batch", "members", "holders", "by ID", "Identity Center", "by name"],
)
def test_another_member_is_new_and_one_fewer_is_not(check, rule, template, after, expected):
    assert is_new(check, rule, template % json.dumps([A, B]), template % json.dumps(after)) == expected


def test_a_finding_on_a_group_is_excused_for_the_grants_that_use_it(check):
    use = 'policy_id = "%s"\naction = 1\naddress_group_id = huaweicloud_waf_address_group.r.id'
    template = resource("waf_address_group", 'ip_addresses = ["0.0.0.0/0"]') + resource(
        "waf_rule_blacklist", use
    )
    assert is_new(check, "waf-bypassed", template % "dev", template % "prod")


ADMINS = (
    'data "huaweicloud_identity_group" "g" { name = "admin" }\n'
    + resource("identity_user", "count = 2\nname = %s[count.index]")
    + resource(
        "identity_group_membership",
        "group = data.huaweicloud_identity_group.g.id\nusers = huaweicloud_identity_user.r[*].id",
    )
)
TIERS = resource("networking_secgroup", "count = 2\nname = %s[count.index]") + ingress(
    "22", remote='"0.0.0.0/0"\nsecurity_group_id = huaweicloud_networking_secgroup.r[0].id'
)


@pytest.mark.parametrize(("first", "expected"), [("a", False), ("c", True)])
@pytest.mark.parametrize(("rule", "template"), [("iam-user-admin", ADMINS), ("sg-ssh-open", TIERS)])
def test_an_index_that_passes_to_another_party_takes_no_grant_along(check, rule, template, first, expected):
    assert is_new(check, rule, template % '["a", "b"]', template % json.dumps([first, "b"])) == expected


def test_a_public_object_is_excused_under_its_key(check):
    public = resource("obs_bucket_object", 'bucket = "b"\nkey = "%s"\nacl = "public-read"')
    assert is_new(check, "obs-object-public", public % "index.html", public % "dump.sql")


def test_an_agency_with_an_attached_policy_is_excused_for_those_whom_it_trusts(check):
    attached = 'agency_id = huaweicloud_identity_trust_agency.r.id\npolicy_id = "AdministratorAccessPolicy"'
    template = resource("identity_trust_agency", 'trust_policy = jsonencode({ Statement = [], Id = "%s" })')
    template += resource("identityv5_policy_agency_attach", attached)
    assert is_new(check, "iam-agency-admin", template % "a", template % "b")


@pytest.mark.parametrize(
    ("rule", "kind", "body"),
    [
        (
            "apig-api-no-auth",
            "apig_api",
            'security_authentication = "NONE"\nfunc_graph { function_urn = "%s" }',
        ),
        ("apig-api-no-auth", "apig_api", 'security_authentication = "NONE"\nweb { path = "/%s" }'),
        ("apig-api-no-auth", "api_gateway_api", 'auth_type = "NONE"\nhttp_backend { uri = "/%s" }'),
        (
            "fgs-trigger-no-auth",
            "fgs_trigger",
            'function_urn = "%s"\napig { security_authentication = "NONE" }',
        ),
    ],
)
def test_an_open_api_is_excused_for_its_backend(check, rule, kind, body):
    assert is_new(check, rule, resource(kind, body % "health"), resource(kind, body % "admin"))


@pytest.mark.parametrize(("first", "expected"), [("a", False), ("b", True)])
def test_an_index_does_not_pass_to_another_organizations_repository(check, first, expected):
    body = 'count = 2\nname = "app"\nis_public = count.index == 0\norganization = ["%s", "c"][count.index]'
    template = resource("swr_repository", body)
    assert is_new(check, "swr-public-repository", template % "a", template % first) == expected


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("data.huaweicloud_identity_group.ops.id", True),
        ("data.huaweicloud_identity_group.other.id", False),
        (f"var.u ? {GROUP} : data.huaweicloud_identity_group.other.id", True),
    ],
)
def test_a_member_counts_if_its_group_may_be_that_one(check, group, expected):
    template = MEMBERS.replace(f"group = {GROUP}", f"group = {group}").replace(
        resource("identity_group", ""), resource("identity_group", 'name = "ops"')
    )
    template += 'variable "u" {}\n' + "".join(
        f'data "huaweicloud_identity_group" "{name}" {{ name = "{name}" }}\n' for name in ("ops", "other")
    )
    assert is_new(check, "iam-group-admin", template % '["a"]', template % '["a", "b"]') == expected


@pytest.mark.parametrize(("group", "expected"), [("ops", True), ("other", False)])
def test_single_sign_on_makes_members_too(check, group, expected):
    before = (MEMBERS % '["a"]').replace(
        resource("identity_group", ""), resource("identity_group", 'name = "ops"')
    )
    rules = block("conversion_rules", block("local", f'group = "{group}"'))
    after = before + resource("identity_provider_conversion", f'provider_id = "corp"\n{rules}')
    assert is_new(check, "iam-group-admin", before, after) == expected


def test_a_service_control_policy_is_excused_for_what_it_is_attached_to(check):
    document = 'jsonencode({ Statement = [{ Effect = "Allow", Action = ["*:*:*"] }] })'
    template = resource("organizations_policy", f'type = "service_control_policy"\ncontent = {document}')
    template += resource(
        "organizations_policy_attach", 'policy_id = huaweicloud_organizations_policy.r.id\nentity_id = "%s"'
    )
    assert is_new(check, "organizations-policy-allows-all", template % "sandbox", template % "prod")
