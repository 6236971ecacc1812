"""What a rule's extent leaves out counts all the same: who is given what, and which unknowns."""

import json

import pytest

from policy_gate.reports import baseline as compact
from policy_gate.reports import json as report
from tests.support.excuses import ingress, is_new, resource, status_after
from tests.support.hcl_text import block

AROUND = """
variable "a" {}
variable "b" {}
data "huaweicloud_identity_group" "g" { name = "admin" }
data "huaweicloud_identity_role" "a" { name = "te_admin" }
data "huaweicloud_identity_users" "u" {}
resource "huaweicloud_vpc" "a" {}
resource "huaweicloud_vpc" "b" {}
"""
A, B = "huaweicloud_vpc.a.id", "huaweicloud_vpc.b.id"
MEMBERS = resource("identity_group_membership", "group = data.huaweicloud_identity_group.g.id\nusers = %s")
ASSIGNED = resource("identity_group_role_assignment", "role_id = data.huaweicloud_identity_role.a.id\n%s")
AGENCY = resource("identity_agency", 'all_resources_roles = ["Tenant Administrator"]\n%s')
CLUSTER = resource(
    "cce_access_policy",
    'policy_type = "CCEClusterAdminPolicy"\nclusters = ["c"]\n'
    + block("principal", 'type = "user"\nids = %s'),
)
FIREWALL = resource("cfw_acl_rule", 'status = 1\naction_type = 0\nsource_addresses = ["0.0.0.0/0"]\n%s')
OUTBOUND = resource(
    "cfw_acl_rule",
    'status = 1\naction_type = 0\ndirection = 1\ndestination_addresses = ["0.0.0.0/0"]\n'
    "source_addresses = %s",
)
FORWARDED = resource("nat_dnat_rule", 'protocol = "any"\nprivate_ip = "%s"')
ALIASES = 'provider "huaweicloud" { alias = "dev" }\nprovider "huaweicloud" { alias = "prod" }\n'
TOPIC = resource(
    "smn_topic_attributes",
    'topic_urn = "%s"\n'
    'value = jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "*" }] })',
)
ENTRY = resource("network_acl_rule", 'protocol = "tcp"\naction = "allow"\ndestination_port = "22"', "e")
SERVICE = resource("vpcep_service", 'permissions = ["*"]\n%s')
PORT = block("port_mapping", "service_port = %s")
LISTENER = (
    resource("lb_loadbalancer", "")
    + resource("vpc_eip_associate", "port_id = huaweicloud_lb_loadbalancer.r.vip_port_id")
    + resource(
        "lb_listener",
        'loadbalancer_id = huaweicloud_lb_loadbalancer.r.id\nprotocol = "TCP"\nprotocol_port = 22',
    )
)
WHITELIST = resource(
    "lb_whitelist", 'listener_id = huaweicloud_lb_listener.r.id\nenable_whitelist = true\nwhitelist = "%s"'
)
SSH = ingress("22", remote='"0.0.0.0/0"\n%s')


def listing(subnets, name="acl"):
    listed = "inbound_rules = [huaweicloud_network_acl_rule.e.id]"
    return resource("network_acl", f"{listed}\nsubnets = {subnets}", name)


def policy(*statements, kind="obs_bucket_policy"):
    return resource(kind, f"policy = jsonencode({{ Statement = [{', '.join(statements)}] }})")


def to_users(*ids, actions='["*"]'):
    users = ", ".join(f'"domain/d:user/${{{each}}}"' for each in ids)
    return f'{{ Effect = "Allow", Action = {actions}, Resource = ["b/*"], Principal = {{ ID = [{users}] }} }}'


def to_users_in_heredoc(*ids):
    users = [f"domain/d:user/${{{each}}}" for each in ids]
    statement = {"Effect": "Allow", "Action": ["*"], "Principal": {"ID": users}}
    return resource("obs_bucket_policy", f"policy = <<EOT\n{json.dumps({'Statement': [statement]})}\nEOT")


def all_keys_but(*ids):
    keys = ", ".join(f'"kms:*:*:KeyId:${{{each}}}"' for each in ids)
    denial = f'{{ Effect = "Deny", Action = ["kms:*:*"], Resource = [{keys}] }}'
    return policy('{ Effect = "Allow", Action = ["kms:*:*"] }', denial, kind="identity_role")


def public(rest):
    return policy(f'{{ Effect = "Allow", Action = ["GetObject"], Principal = {{ ID = ["*"] }}, {rest} }}')


def referred(*values, operator="StringLike"):
    return public(f"Condition = {{ {operator} = {{ Referer = {json.dumps(values)} }} }}")


def prefixed(*values):
    return public(f"Condition = {{ StringEquals = {{ prefix = {json.dumps(values)} }} }}")


def admitting(cidr):
    """A listener's copy, the members behind it and an accelerator."""
    copy = 'loadbalancer_id = huaweicloud_elb_loadbalancer.r.id\nprotocol_port = 22\naccess_policy = "white"'
    copy += '\nip_group = huaweicloud_elb_ipgroup.r.id\nip_group_enable = "true"'
    pool = (
        'protocol = "TCP"\nlistener_id = huaweicloud_elb_listener_copy.r.id\nmembers { protocol_port = 22 }'
    )
    use = 'listeners {\nid = huaweicloud_ga_listener.r.id\ntype = "WHITE"\n}'
    return (
        resource("elb_loadbalancer", 'iptype = "5_bgp"')
        + resource("elb_ipgroup", f'ip_list {{ ip = "{cidr}" }}')
        + resource("elb_listener_copy", copy)
        + resource("elb_active_standby_pool", pool)
        + resource("ga_listener", "port_ranges {\nfrom_port = 22\nto_port = 22\n}")
        + resource("ga_address_group", f'ip_addresses {{ cidr = "{cidr}" }}\n{use}')
    )


def test_every_published_port_says_whom_it_admits(check):
    found = [
        each for each in check(admitting("17.0.0.0/8")).findings if each.rule == "elb-sensitive-port-public"
    ]
    assert [each.extent.stated[0]["from"] for each in found] == [["17.0.0.0/8"]] * 3


OVER_TLS = 'Bool = { SecureTransport = "true" }'
SITE = "https://a.example/*"


@pytest.mark.parametrize(
    ("rule", "milder", "worse"),
    [
        ("iam-user-admin", MEMBERS % '["a"]', MEMBERS % '["a", "b"]'),
        ("iam-user-admin", MEMBERS % f"[{A}]", MEMBERS % f"[{B}, {A}]"),
        ("iam-user-admin", MEMBERS % "[var.a]", MEMBERS % "[var.a, var.b]"),
        ("acl-admin-ports-open", ENTRY + listing('["a"]'), ENTRY + listing('["a", "b"]')),
        ("acl-admin-ports-open", ENTRY + listing(f"[{A}]"), ENTRY + listing(f"[{A}]") + listing("[]", "b")),
        ("elb-sensitive-port-public", LISTENER + WHITELIST % "17.0.0.0/8", LISTENER),
        ("elb-sensitive-port-public", *(LISTENER + WHITELIST % each for each in ("17.0.0.0/8", "0.0.0.0/0"))),
        ("obs-policy-public-read", *(prefixed(*each) for each in (["Docs/"], ["Docs/", "docs/"]))),
        (
            "obs-policy-public-read",
            public(f'Condition = {{ {OVER_TLS}, StringLike = {{ prefix = "a/*" }} }}'),
            public(f"Condition = {{ {OVER_TLS} }}"),
        ),
        ("vpcep-service-open", SERVICE % (PORT % 443), SERVICE % (PORT % 443 + PORT % 22)),
        ("cce-access-policy-admin", CLUSTER % '["a"]', CLUSTER % '["a", "b"]'),
        ("cfw-outbound-open", OUTBOUND % '["10.1.0.0/16"]', OUTBOUND % '["10.0.0.0/8"]'),
        (
            "cfw-inbound-open",
            FIREWALL % 'destination_addresses = ["1.2.3.4/32"]',
            FIREWALL % 'destination_addresses = ["0.0.0.0/0"]',
        ),
        (
            "cfw-inbound-open",
            FIREWALL % 'destination_addresses = ["1.2.3.4"]',
            FIREWALL % 'destination_addresses = ["1.2.3.4", var.a]',
        ),
        (
            "cfw-inbound-open",
            FIREWALL % 'destination_address_groups = ["a"]',
            FIREWALL % 'destination_address_groups = ["a", "b"]',
        ),
        ("obs-policy-wildcard-action", policy(to_users(A)), policy(to_users(A, B))),
        ("obs-policy-wildcard-action", to_users_in_heredoc(A), to_users_in_heredoc(A, B)),
        ("obs-policy-wildcard-action", policy(to_users(A)), policy(to_users('"*"'))),
        ("iam-policy-service-wildcard", all_keys_but(A, B), all_keys_but(A)),
        (
            "obs-policy-public-read",
            public('Resource = ["b/${var.a}/*"]'),
            public('Resource = ["b/${var.a}/*", "b/${var.b}/*"]'),
        ),
        ("obs-policy-public-read", referred(SITE), referred("*")),
        ("obs-policy-public-read", referred(SITE), referred("https://*")),
        ("obs-policy-public-read", referred(SITE), referred("https://*.example/*")),
        ("obs-policy-public-read", referred(SITE), referred(SITE, "https://b.example/*")),
        ("obs-policy-public-read", *(referred(*each, operator="StringNotLike") for each in ("ab", "a"))),
    ],
)
def test_more_is_new_and_less_is_not(check, rule, milder, worse):
    assert is_new(check, rule, AROUND + milder, AROUND + worse)
    assert not is_new(check, rule, AROUND + worse, AROUND + milder)


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("iam-agency-admin", *(AGENCY % f'delegated_domain_name = "{each}"' for each in ("ours", "theirs"))),
        (
            "iam-agency-admin",
            *(ALIASES + AGENCY % f"provider = huaweicloud.{each}" for each in ("dev", "prod")),
        ),
        ("iam-user-admin", *(MEMBERS % f"toset([{A}, {each}])" for each in ('"a"', '"a", "b"'))),
        ("sg-ssh-open", *(SSH % f'security_group_id = compact(["{each}", {A}])[0]' for each in ("", "b"))),
        ("smn-topic-public", TOPIC % "a", TOPIC % "b"),
        ("iam-group-admin", *(ASSIGNED % f"group_id = {each}" for each in (A, B))),
        ("iam-group-admin", *(ASSIGNED % f"project_id = {each}" for each in (A, B))),
        (
            "rds-public-ip",
            *(resource("rds_instance_eip_associate", f"instance_id = {each}") for each in (A, B)),
        ),
        (
            "dcs-public-access",
            *(
                resource("dcs_instance_public_access", f'instance_id = "i"\nelb_id = {each}')
                for each in (A, B)
            ),
        ),
        (
            "dms-public-access",
            *(
                resource(
                    "dms_kafka_instance_public_access_switch", f'eip_address = "a"\ninstance_id = {each}'
                )
                for each in (A, B)
            ),
        ),
        (
            "policy-document-invalid",
            *(policy(f'{{ effect = "Allow", principal = {{ ID = ["{each}"] }} }}') for each in "a*"),
        ),
        ("nat-dnat-all-ports", FORWARDED % "10.0.0.1", FORWARDED % "10.0.0.2"),
        ("sg-ssh-open", *(SSH % f"security_group_id = {each}" for each in (A, B))),
        (
            "obs-acl-public-read",
            *(
                resource(
                    "obs_bucket_acl",
                    f'bucket = "{each}"\n' + block("public_permission", 'access_to_bucket = ["READ"]'),
                )
                for each in "ab"
            ),
        ),
        ("cfw-inbound-open", FIREWALL % 'destination_address_groups = ["a"]', FIREWALL % ""),
        (
            "cfw-inbound-open",
            *(FIREWALL % f"destination_addresses = {each}" for each in ("var.a", '["0.0.0.0/0"]')),
        ),
        (
            "obs-policy-wildcard-action",
            *(policy(to_users(f"data.huaweicloud_identity_users.u.users[{n}].id")) for n in "01"),
        ),
        (
            "obs-policy-wildcard-action",
            *(policy(to_users(x), to_users(y, actions='["GetObject"]')) for x, y in ((A, B), (B, A))),
        ),
        (
            "obs-policy-public-read",
            public('Resource = [for p in var.a : "b/public/${p}"]'),
            public('Resource = concat(var.a, ["b/*"])'),
        ),
        (
            "iam-policy-admin",
            *(
                policy(
                    f'{{ Effect = "Allow", Action = ["*:*:*"], Condition = {each} }}', kind="identity_role"
                )
                for each in ("var.a", "{}")
            ),
        ),
    ],
)
def test_something_else_is_new(check, rule, before, after):
    assert is_new(check, rule, AROUND + before, AROUND + after)


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("sg-ssh-open", SSH % "", SSH % 'description = "Why"\naction = "allow"\nethertype = "IPv4"'),
        (
            "sg-ssh-open",
            SSH % "",
            (SSH % "port_range_min = 22\nport_range_max = 22").replace('ports = "22"', ""),
        ),
        (
            "sg-ssh-open",
            SSH % f"security_group_id = {A}",
            SSH % "security_group_id = local.g" + f"locals {{ g = {A} }}",
        ),
        ("iam-user-admin", MEMBERS % '["a", var.a]', MEMBERS % '[var.a, "a"]'),
        (
            "iam-agency-admin",
            AGENCY % 'domain_roles = ["Security Administrator"]',
            AGENCY % 'description = "Why"',
        ),
        ("cfw-inbound-open", FIREWALL % 'name = "a"', FIREWALL % 'name = "b"\ntags = { a = var.a }'),
        (
            "obs-policy-wildcard-action",
            policy(to_users(A, B)),
            policy(to_users(B, A).replace("{ E", '{ Sid = "S", E')),
        ),
        (
            "obs-policy-wildcard-action",
            policy(to_users(A)),
            policy(f'{{ Effect = "Allow", Action = ["GetObject"], Resource = ["b/${{{B}}}"] }}', to_users(A)),
        ),
    ],
)
def test_an_edit_that_grants_nothing_stays_excused(check, rule, before, after):
    assert not is_new(check, rule, AROUND + before, AROUND + after)


@pytest.mark.parametrize(
    "template",
    [
        referred("SECRET"),
        referred("SECRET").replace('"GetObject"]', '"GetObject"], Resource = ["b/${var.a}"]'),
        MEMBERS % '[sensitive("SECRET")]',
        MEMBERS % '["${var.a}${sensitive("SECRET")}"]',
        policy(to_users(A, 'sensitive("SECRET")')),
    ],
)
def test_nothing_that_is_stored_depends_on_a_secret(check, template):
    one, other = (check(AROUND + template.replace("SECRET", each)) for each in ("Hunter2a", "Tr0ub4dor"))
    extents = [[each["extent"] for each in json.loads(report.render(r))["findings"]] for r in (one, other)]
    assert (compact.render(one), extents[0]) == (compact.render(other), extents[1])


def test_a_grant_in_a_plan_is_the_same_once_it_has_been_applied(check):
    group, rule = (f"huaweicloud_networking_{each}" for each in ("secgroup", "secgroup_rule"))
    ssh = {"direction": "ingress", "protocol": "tcp", "ports": "22", "remote_ip_prefix": "0.0.0.0/0"}

    def plan(of, is_applied):
        written = {name: {"constant_value": value} for name, value in ssh.items()}
        written["security_group_id"] = {"references": [f"{group}.{of}.id", f"{group}.{of}"]}
        assigned = {"id": "r-1", "priority": 1, "security_group_id": f"{of}-1"}
        blocks = [(group, name, {}, {}, {"id": f"{name}-1"}) for name in "ab"]
        changes, configured = [], []
        for kind, name, expressions, known, later in [*blocks, (rule, "r", written, ssh, assigned)]:
            head = {"address": f"{kind}.{name}", "mode": "managed", "type": kind, "name": name}
            change = (
                {"after": known | later}
                if is_applied
                else {"after": known, "after_unknown": dict.fromkeys(later, True)}
            )
            changes.append({**head, "change": {"actions": ["no-op" if is_applied else "create"], **change}})
            configured.append({**head, "expressions": expressions})
        return {
            "format_version": "1.2",
            "planned_values": {},
            "resource_changes": changes,
            "configuration": {"root_module": {"resources": configured}},
        }

    def files(*arguments):
        return {"plan.json": json.dumps(plan(*arguments))}

    assert not is_new(check, "sg-ssh-open", files("a", False), files("a", True))
    assert is_new(check, "sg-ssh-open", files("a", False), files("b", True))


@pytest.mark.parametrize(
    ("rule", "kind", "body"),
    [
        ("ecs-data-disk-encryption", "compute_instance", block("data_disks", "size = %s")),
        ("cce-node-disk-encryption", "cce_node", block("data_volumes", "size = %s")),
        ("workspace-disk-encryption", "workspace_desktop", block("data_volume", "size = %s")),
        (
            "as-disk-encryption",
            "as_configuration",
            block("instance_config", block("disk", 'disk_type = "DATA"\nsize = %s')),
        ),
    ],
)
def test_an_unencrypted_disk_may_grow_but_a_further_one_is_new(check, rule, kind, body):
    assert not is_new(check, rule, resource(kind, body % 10), resource(kind, body % 20))
    assert is_new(check, rule, resource(kind, body % 10), resource(kind, f"{body % 10}\n{body % 20}"))


@pytest.mark.parametrize(("group", "new"), [("ops", False), ("everyone", True)])
def test_an_undecided_finding_has_the_terms_of_the_grant_that_rests_on_it(check, group, new):
    template = AROUND.replace('"te_admin"', "var.a") + ASSIGNED % 'project_id = "p"\ngroup_id = "%s"'
    assert is_new(check, "iam-group-admin", template % "ops", template % group) == new


@pytest.mark.parametrize("wrapped", [f"try({A}, null)", f"one([{A}])"])
def test_an_id_is_the_same_within_a_wrapper(check, wrapped):
    before, after = (AROUND + SSH % f"security_group_id = {each}" for each in (A, wrapped))
    assert not is_new(check, "sg-ssh-open", before, after)


def test_an_unencrypted_database_may_grow(check):
    before, after = (resource("rds_instance", block("volume", f"size = {size}")) for size in (40, 80))
    assert not is_new(check, "rds-disk-encryption", before, after)


@pytest.mark.parametrize(("region", "expected"), [("cn-north-4", False), ("cn-east-3", True)])
def test_to_spell_out_the_providers_region_grants_nothing(check, region, expected):
    template = f'provider "huaweicloud" {{ region = "cn-north-4" }}\n{SSH}'
    assert is_new(check, "sg-ssh-open", template % "", template % f'region = "{region}"') == expected


EVENT = 'type = "APIG"\nevent_data = jsonencode({ auth = "NONE", path = "%s" })\n%s'


@pytest.mark.parametrize(("path", "expected"), [("/health", False), ("/", True)])
@pytest.mark.parametrize(
    ("rule", "template"),
    [
        ("apig-api-no-auth", resource("apig_api", 'request_path = "%s"\n%s')),
        ("apig-api-no-auth", resource("api_gateway_api", 'auth_type = "NONE"\nrequest_uri = "%s"\n%s')),
        ("fgs-trigger-no-auth", resource("fgs_function_trigger", EVENT)),
    ],
)
def test_an_open_api_is_excused_for_its_route(check, rule, template, path, expected):
    assert is_new(check, rule, template % ("/health", ""), template % (path, 'region = "r"')) == expected


@pytest.mark.parametrize(
    "loop", ["count = length(local.names)", "for_each = { for at, _ in local.names : at => at }"]
)
@pytest.mark.parametrize("suffix", ["", "-${var.a}"])
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("a", "ba", True), ("ab", "b", True), ("a", "ab", False), ("a", "b", False)],
)
def test_a_position_that_passes_to_another_keeps_no_excuse(check, loop, suffix, before, after, expected):
    def stack(names):
        at = "count.index" if "count" in loop else "each.value"
        body = (
            f'{loop}\nbucket = "${{local.names[{at}]}}{suffix}"\nacl = {at} == 0 ? "public-read" : "private"'
        )
        return f'variable "a" {{}}\nlocals {{ names = {json.dumps([*names])} }}\n' + resource(
            "obs_bucket", body
        )

    assert is_new(check, "obs-acl-public-read", stack(before), stack(after)) == expected


def test_so_it_is_once_a_block_gains_a_count(check):
    counted = 'count = 2\nbucket = ["b", "a"][count.index]\nacl = ["public-read", "private"][count.index]'
    before = resource("obs_bucket", 'bucket = "a"\nacl = "public-read"')
    assert is_new(check, "obs-acl-public-read", before, resource("obs_bucket", counted))


def test_a_grant_that_is_on_by_default_is_another_once_it_is_off(tmp_path):
    finding = 'tf.graded(r, "action", "Allows", 1) if some r in input.resources.huaweicloud_network_acl_rule'
    rule = f"package main\n\nimport data.gate.tf\n\ndeny contains {finding}\n"
    off = resource("network_acl_rule", "enabled = false")
    assert (
        status_after(
            tmp_path, {"policy/p.rego": rule, "main.tf": off}, {"main.tf": off.replace("false", "true")}
        )
        == 1
    )
