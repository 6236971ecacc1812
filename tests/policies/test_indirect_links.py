"""A rule that follows a link fails, or is undecided, wherever the link takes a detour."""

import pytest

from tests.support.cli import gate, write

BASE = """
variable "ip" { default = "10.0.0.5" }
variable "open" { type = string }
data "terraform_remote_state" "net" { backend = "local" }
resource "huaweicloud_vpc_subnet" "a" { cidr = "10.0.0.0/24" }
resource "huaweicloud_vpc_subnet" "b" { cidr = var.open }
"""
S = "huaweicloud_compute_instance.s"
IN_A, IN_B = "cidrhost(huaweicloud_vpc_subnet.a.cidr, 9)", "cidrhost(huaweicloud_vpc_subnet.b.cidr, 9)"
REMOTE = "data.terraform_remote_state.net.outputs.port"
PORT = "data.huaweicloud_networking_port.p.id"
FOUND = "data.huaweicloud_compute_instance.f.network[0].port"


def block(header, *lines):
    return "\n".join([f"{header} {{", *lines, "}\n"])


def statuses(folder, rule, *blocks):
    write(folder, {"main.tf": "".join([BASE, *blocks])})
    run = gate("check", "-f", "json", "--no-cache", "--select", rule, cwd=folder)
    assert run.report["errors"] == []
    return [each["status"] for each in run.findings]


def port(*lines):
    return block('data "huaweicloud_networking_port" "p"', *lines)


def found(*lines):
    return block('data "huaweicloud_compute_instance" "f"', *lines)


def relay(value):
    return block('resource "terraform_data" "t"', f"input = {value}")


@pytest.mark.parametrize(
    ("network", "binding", "other", "expected"),
    [
        ('fixed_ip_v4 = "10.0.0.5"', f"fixed_ip = {S}.network[0].fixed_ip_v4", "", ["fail"]),
        ("fixed_ip_v4 = var.open", f"fixed_ip = {S}.network[0].fixed_ip_v4", "", ["fail"]),
        ("fixed_ip_v4 = var.ip", "fixed_ip = var.ip", "", ["fail"]),
        (f"fixed_ip_v4 = {IN_A}", f"fixed_ip = {IN_A}", "", ["fail"]),
        (f"fixed_ip_v4 = {IN_B}", f"fixed_ip = {IN_B}", "", ["unknown"]),
        ("fixed_ip_v4 = var.ip", f"fixed_ip = {IN_B}", "", ["unknown"]),
        ("fixed_ip_v4 = var.open", "fixed_ip = var.ip", "", ["unknown"]),
        ("fixed_ip_v4 = var.ip", 'fixed_ip = "10.0.0.6"', "", []),
        ("fixed_ip_v4 = var.ip", "fixed_ip = var.ip\nnetwork_id = huaweicloud_vpc_subnet.b.id", "", []),
        ('port = "p1"', 'port_id = "p1"', "", ["fail"]),
        (f"port = {PORT}", f"port_id = {PORT}", port('fixed_ip = "10.0.0.7"'), ["fail"]),
        (f"port = {REMOTE}", f"port_id = {REMOTE}", "", ["unknown"]),
        ("", f"port_id = {REMOTE}", "", []),
        ("fixed_ip_v4 = var.ip", f"port_id = {PORT}", port("fixed_ip = var.ip"), ["fail"]),
        ("", f"port_id = {PORT}", port(f"mac_address = {S}.network[0].mac"), ["fail"]),
        ("", f"port_id = {PORT}", port("fixed_ip = var.open"), ["unknown"]),
        ("", f"port_id = {PORT}", port("network_id = huaweicloud_vpc_subnet.a.id"), ["unknown"]),
        ("", f"port_id = {PORT}", port('fixed_ip = "10.0.0.7"'), []),
        ("", f"port_id = {FOUND}", found(f"instance_id = {S}.id"), ["fail", "fail"]),
        ("", f"port_id = {FOUND}", found('name = "s"'), ["unknown", "fail"]),
        ("", f"port_id = {FOUND}", found(f"depends_on = [{S}]"), ["unknown", "fail"]),
        ("", f"port_id = {FOUND}", found('name = "elsewhere"'), ["fail"]),
        ("", "port_id = terraform_data.t.output", relay(f"{S}.network[0].port"), ["unknown"]),
    ],
)
def test_an_eip_is_followed_to_its_server(tmp_path, network, binding, other, expected):
    nic = block("network", "uuid = huaweicloud_vpc_subnet.a.id", network)
    server = block('resource "huaweicloud_compute_instance" "s"', 'name = "s"', nic)
    eip = block('resource "huaweicloud_vpc_eip_associate" "e"', binding)
    assert statuses(tmp_path, "ecs-public-ip", server, eip, other) == expected


@pytest.mark.parametrize(
    ("rule", "type", "address"),
    [
        ("rds-public-ip", "rds_instance", f"fixed_ip = {IN_A}"),
        ("dcs-public-access", "dcs_instance", f"private_ip = {IN_A}"),
        ("cce-node-public-ip", "cce_node", f"fixed_ip = {IN_A}"),
        ("gaussdb-public-ip", "taurusdb_instance", f"private_write_ip = {IN_A}"),
        ("elb-public", "elb_loadbalancer", f"ipv4_address = {IN_A}"),
        ("elb-public", "lb_loadbalancer", f"vip_address = {IN_A}"),
        ("bms-public-ip", "bms_instance", block("nics", f"ip_address = {IN_A}")),
    ],
)
def test_every_kind_of_owner_is_found_by_its_address(tmp_path, rule, type, address):
    owner = block(f'resource "huaweicloud_{type}" "o"', address)
    eip = block('resource "huaweicloud_vpc_eip_associate" "e"', f"port_id = {PORT}")
    assert statuses(tmp_path, rule, owner, eip, port(f"fixed_ip = {IN_A}")) == ["fail"]


@pytest.mark.parametrize(
    ("bound", "path"), [("var.ip", ["fixed_ip"]), ("huaweicloud_rds_instance.d.fixed_ip", [])]
)
def test_a_databases_finding_keeps_the_path_that_baselines_know(tmp_path, bound, path):
    database = block('resource "huaweicloud_rds_instance" "d"', "fixed_ip = var.ip")
    eip = block('resource "huaweicloud_vpc_eip_associate" "e"', f"fixed_ip = {bound}")
    write(tmp_path, {"main.tf": BASE + database + eip})
    [finding] = gate("check", "-f", "json", "--select", "rds-public-ip", cwd=tmp_path).findings
    assert (finding["status"], finding["path"]) == ("fail", path)


@pytest.mark.parametrize(
    "bound",
    ["opentelekomcloud_networking_port_v2.p.id", "opentelekomcloud_compute_instance_v2.s.network[0].port"],
)
def test_a_sisters_server_is_found_by_its_port(tmp_path, bound):
    nic = block("network", "port = opentelekomcloud_networking_port_v2.p.id")
    assert statuses(
        tmp_path,
        "ecs-public-ip",
        block('resource "opentelekomcloud_networking_port_v2" "p"'),
        block('resource "opentelekomcloud_compute_instance_v2" "s"', nic),
        block('resource "opentelekomcloud_networking_floatingip_associate_v2" "f"', f"port_id = {bound}"),
    ) == ["fail"]


def listing(type, *filters):
    return block(f'data "huaweicloud_{type}" "l"', *filters)


ASSIGNED = ("iam-group-admin", "identity_group_role_assignment", "role_id")
ATTACHED = ("iam-group-admin", "identityv5_policy_group_attach", "policy_id")
IN_SET = ("identitycenter-admin", "identitycenter_system_policy_attachment", "policy_ids")
JOINED = ("iam-user-admin", "identity_group_membership", "group")
SECURED = ("ecs-default-security-group", "compute_instance", "security_group_ids")
PERMISSIONS = "data.huaweicloud_identity_permissions.l.permissions"
FIRST, PICKED = (
    f"{PERMISSIONS}[0].id",
    f'[for p in {PERMISSIONS} : p.id if p.name == "Tenant Administrator"][0]',
)
ROLE, GROUP = "data.huaweicloud_identity_role.l.id", "data.huaweicloud_identity_groups.l.groups[0].id"
LISTED_ROLE = "data.huaweicloud_identity_roles.l.roles[0].id"
POLICY = "data.huaweicloud_identityv5_policies.l.policies[0].policy_id"
SECURITY_GROUPS = "data.huaweicloud_networking_secgroups.l.security_groups[0].id"


@pytest.mark.parametrize(
    ("use", "value", "source", "expected"),
    [
        (ASSIGNED, PICKED, listing("identity_permissions"), "unknown"),
        (ASSIGNED, FIRST, listing("identity_permissions", 'name = "Administrator"'), "unknown"),
        (ASSIGNED, FIRST, listing("identity_permissions", 'name = "Tenant Administrator"'), "fail"),
        (ASSIGNED, FIRST, listing("identity_permissions", 'name = "ECS FullAccess"'), None),
        (ASSIGNED, FIRST, listing("identity_permissions", 'catalog = "ELB"'), None),
        (ASSIGNED, FIRST, listing("identity_permissions", 'type = "custom"'), None),
        (ASSIGNED, '"an-id"', listing("identity_permissions"), None),
        (ASSIGNED, LISTED_ROLE, listing("identity_roles", 'name = "te_admin"'), "unknown"),
        (ASSIGNED, LISTED_ROLE, listing("identity_roles", 'name = "readonly"'), None),
        (
            ASSIGNED,
            "terraform_data.t.output",
            listing("identity_role", 'name = "te_admin"') + relay(ROLE),
            "unknown",
        ),
        (ATTACHED, POLICY, listing("identityv5_policies"), "unknown"),
        (ATTACHED, POLICY, listing("identityv5_policies", 'policy_type = "custom"'), None),
        (ATTACHED, "terraform_data.t.input", relay('"AdministratorAccessPolicy"'), "fail"),
        (ATTACHED, REMOTE, "", "unknown"),
        (IN_SET, f'[{ROLE}, "FullAccess"]', listing("identity_role", 'name = "readonly"'), "fail"),
        (IN_SET, f'[{ROLE}, "Other"]', listing("identity_role", 'name = "readonly"'), None),
        (IN_SET, f"compact([{ROLE}])", listing("identity_role", 'name = "readonly"'), None),
        (JOINED, GROUP, listing("identity_groups"), "unknown"),
        (JOINED, GROUP, listing("identity_groups", 'name = "readers"'), None),
        (SECURED, f"[{SECURITY_GROUPS}]", listing("networking_secgroups", 'name = "default"'), "unknown"),
        (SECURED, f"[{SECURITY_GROUPS}]", listing("networking_secgroups", 'name = "web"'), None),
    ],
)
def test_a_lookup_is_harmless_only_if_it_cannot_find_what_the_rule_forbids(
    tmp_path, use, value, source, expected
):
    rule, type, argument = use
    user = block(f'resource "huaweicloud_{type}" "u"', f"{argument} = {value}")
    assert set(statuses(tmp_path, rule, source, user)) == {expected} - {None}


@pytest.mark.parametrize(("name", "expected"), [("Tenant Administrator", ["fail"]), ("Tenant Guest", [])])
def test_a_pick_from_a_list_is_decided_once_the_list_is_given(tmp_path, name, expected):
    grant = block('resource "huaweicloud_identity_group_role_assignment" "u"', f"role_id = {FIRST}")
    write(tmp_path, {"main.tf": listing("identity_permissions") + grant})
    rest = 'catalog = "", description = "", description_cn = "", policy = ""'
    given = f'{PERMISSIONS}=[{{ id = "a1", name = "{name}", {rest} }}]'
    run = gate("check", "-f", "json", "--select", "iam-group-admin", "--value", given, cwd=tmp_path)
    assert (run.report["errors"], [each["status"] for each in run.findings]) == ([], expected)


@pytest.mark.parametrize(("other", "expected"), [('"*"', ["fail"]), ('"an-id"', [])])
def test_a_link_hides_no_wildcard_beside_it(tmp_path, other, expected):
    lines = 'policy_type = "CCEAdminPolicy"', f"clusters = [huaweicloud_cce_cluster.c.id, {other}]"
    policy = block('resource "huaweicloud_cce_access_policy" "p"', *lines)
    cluster = block('resource "huaweicloud_cce_cluster" "c"')
    assert statuses(tmp_path, "cce-access-policy-admin", cluster, policy) == expected


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ({22: "world"}, "fail"),
        ({22: "office"}, None),
        ({443: "world"}, None),
        ({22: "world", 80: "office"}, "unknown"),
    ],
)
def test_an_acl_is_followed_to_its_address_group(tmp_path, sources, expected):
    groups = [
        block(f'resource "huaweicloud_vpc_address_group" "{name}"', f'addresses = ["{range}"]')
        for name, range in {"world": "0.0.0.0/0", "office": "203.0.113.0/24"}.items()
    ]
    entries = [
        block(
            "ingress_rules",
            f'action = "allow"\nip_version = 4\nprotocol = "tcp"\ndestination_port = "{number}"',
            f"source_ip_address_group_id = huaweicloud_vpc_address_group.{group}.id",
        )
        for number, group in sources.items()
    ]
    acl = block('resource "huaweicloud_vpc_network_acl" "a"', *entries)
    assert set(statuses(tmp_path, "acl-admin-ports-open", acl, *groups)) == {expected} - {None}


@pytest.mark.parametrize(
    ("own", "sought", "waits", "expected"),
    [
        ("var.open", "var.open", False, ["unknown"]),
        ("var.open", '"web"', True, ["unknown"]),
        ('"web-1"', '"web"', True, ["unknown"]),
        ('"web-1"', '"db"', True, []),
        ('"web-1"', "var.open", False, []),
    ],
)
def test_a_lookup_by_a_name_that_may_match_may_find_the_server(tmp_path, own, sought, waits, expected):
    server = block('resource "huaweicloud_compute_instance" "s"', f"name = {own}")
    lookup = found(f"name = {sought}", f"depends_on = [{S if waits else ''}]")
    eip = block('resource "huaweicloud_vpc_eip_associate" "e"', f"port_id = {FOUND}")
    of_server, of_lookup = expected, ["fail"]
    assert statuses(tmp_path, "ecs-public-ip", server, lookup, eip) == of_server + of_lookup


def test_a_port_is_followed_through_a_search_by_address(tmp_path):
    database = block('resource "huaweicloud_rds_instance" "r"')
    sought = 'fixed_ips = ["ip_address=${huaweicloud_rds_instance.r.private_ips[0]}"]'
    ports = block('data "huaweicloud_vpc_network_interfaces" "p"', sought)
    bound = "port_id = data.huaweicloud_vpc_network_interfaces.p.ports[0].id"
    eip = block('resource "huaweicloud_vpc_eip_associate" "e"', bound)
    assert statuses(tmp_path, "rds-public-ip", database, ports, eip) == ["fail"]


def test_an_eip_on_what_is_only_looked_up_fails(tmp_path):
    lookups = {
        "bms-public-ip": ("bms_instances", "servers[0].nics[0].ip_address"),
        "cce-node-public-ip": ("cce_node_v3", "private_ip"),
        "dcs-public-access": ("dcs_instances", "instances[0].private_ip"),
        "dds-public-ip": ("dds_instances", "instances[0].groups[0].nodes[0].private_ip"),
        "gaussdb-public-ip": ("gaussdb_mysql_instance", "private_write_ip"),
        "rds-public-ip": ("rds_instances", "instances[0].private_ips[0]"),
    }
    main = ""
    for type, address in lookups.values():
        main += block(f'data "huaweicloud_{type}" "d"')
        bound = f"fixed_ip = data.huaweicloud_{type}.d.{address}"
        main += block(f'resource "huaweicloud_vpc_eip_associate" "{type}"', bound)
    run = gate("check", "-f", "json", "--select", "*-public-*", cwd=write(tmp_path, {"main.tf": main}))
    assert sorted((each["rule"], each["resource"], each["status"]) for each in run.findings) == [
        (rule, f"data.huaweicloud_{type}.d", "fail") for rule, (type, _) in lookups.items()
    ]


NICS = block('resource "huaweicloud_vpc_network_interface" "n"', 'for_each = toset(["a", "b"])')
SOME_NETWORKS = block(
    'dynamic "network"', 'for_each = split(",", var.open)', block("content", "fixed_ip_v4 = network.value")
)


def attached(key):
    port_id = f"port_id = huaweicloud_vpc_network_interface.n[{key}].id"
    return block('resource "huaweicloud_compute_interface_attach" "i"', f"instance_id = {S}.id", port_id)


@pytest.mark.parametrize(
    ("server", "binding", "other", "expected"),
    [
        ("", 'port_id = huaweicloud_vpc_network_interface.n["a"].id', NICS + attached('"a"'), {"fail"}),
        ("", 'port_id = huaweicloud_vpc_network_interface.n["a"].id', NICS + attached('"b"'), set()),
        (
            "",
            'port_id = huaweicloud_vpc_network_interface.n["a"].id',
            NICS + attached("var.open"),
            {"unknown"},
        ),
        (SOME_NETWORKS, "fixed_ip = var.ip", "", {"unknown"}),
        (
            block("network", "fixed_ip_v4 = var.ip"),
            "port_id = data.huaweicloud_vpc_network_interfaces.p.ports[0].id",
            block('data "huaweicloud_vpc_network_interfaces" "p"', 'fixed_ips = ["ip_address=10.0.0.5"]'),
            {"fail"},
        ),
    ],
)
def test_an_eip_may_be_on_a_port_whose_holder_is_not_plain(tmp_path, server, binding, other, expected):
    server = block('resource "huaweicloud_compute_instance" "s"', server)
    binding = block('resource "huaweicloud_vpc_eip_associate" "e"', binding)
    assert set(statuses(tmp_path, "ecs-public-ip", server, binding, other)) == expected


@pytest.mark.parametrize(
    ("rule", "lookup", "argument", "owner", "address"),
    [
        ("cbh-public-ip", "cbh_instances", "", "", "instances[0].private_ip"),
        ("rds-public-ip", "rds_mysql_proxies", "", "", "proxy_list[0].proxy[0].address"),
        (
            "rds-public-ip",
            "rds_mysql_proxies",
            "instance_id",
            "rds_instance",
            "proxy_list[0].proxy[0].address",
        ),
        ("dws-public-ip", "dws_cluster_cns", "cluster_id", "dws_cluster", "cns[0].private_ip"),
        (
            "bms-public-ip",
            "bms_interface_attachments",
            "server_id",
            "bms_instance",
            "interface_attachments[0].port_id",
        ),
        (
            "workspace-public-ip",
            "workspace_desktops",
            "desktop_id",
            "workspace_desktop",
            "desktops[0].ip_addresses[0]",
        ),
    ],
)
def test_an_eip_on_what_a_lookup_finds_fails_it_and_its_owner(
    tmp_path, rule, lookup, argument, owner, address
):
    blocks = [
        block(f'data "huaweicloud_{lookup}" "f"', f"{argument} = huaweicloud_{owner}.o.id" if owner else ""),
        block(
            'resource "huaweicloud_vpc_eip_associate" "a"',
            f"fixed_ip = data.huaweicloud_{lookup}.f.{address}",
        ),
        block(f'resource "huaweicloud_{owner}" "o"') if owner else "",
    ]
    assert statuses(tmp_path, rule, *blocks).count("fail") == 1 + bool(owner)


def test_a_bastion_host_with_a_bound_eip_and_an_open_group_is_of_high_severity(tmp_path):
    group, host = "security_group_id = huaweicloud_networking_secgroup.g.id", "huaweicloud_cbh_instance.h"
    blocks = [
        block('resource "huaweicloud_networking_secgroup" "g"'),
        block('resource "huaweicloud_networking_secgroup_rule" "r"', group, 'direction = "ingress"'),
        block('resource "huaweicloud_cbh_instance" "h"', group),
        block('resource "huaweicloud_vpc_eip_associate" "a"', f"fixed_ip = {host}.private_ip"),
    ]
    write(tmp_path, {"main.tf": "".join(blocks)})
    run = gate("check", "-f", "json", "--no-cache", "--select", "cbh-public-ip", cwd=tmp_path)
    assert sorted(each["severity"] for each in run.findings) == ["high", "medium"]


@pytest.mark.parametrize(
    ("name", "expected"), [('"admin"', ["fail"]), ("var.open", ["unknown"]), ('"ops"', [])]
)
@pytest.mark.parametrize(
    ("api", "naming", "joining"), [("identity", "name", "group"), ("identityv5", "group_name", "group_id")]
)
def test_the_group_admin_may_be_a_resource(tmp_path, api, naming, joining, name, expected):
    group = block(f'resource "huaweicloud_{api}_group" "g"', f"{naming} = {name}")
    members = block(
        f'resource "huaweicloud_{api}_group_membership" "m"', f"{joining} = huaweicloud_{api}_group.g.id"
    )
    assert statuses(tmp_path, "iam-user-admin", group, members) == expected


def test_the_default_security_group_may_be_a_resource(tmp_path):
    group = block('resource "huaweicloud_networking_secgroup" "g"', 'name = "default"')
    server = block(
        'resource "huaweicloud_compute_instance" "s"',
        "security_group_ids = [huaweicloud_networking_secgroup.g.id]",
    )
    assert statuses(tmp_path, "ecs-default-security-group", group, server) == ["fail"]


@pytest.mark.parametrize(
    ("names", "passes"),
    [
        ("NAME", True),
        ('join(",", [NAME, "b.example.com"])', True),
        ('"www.${NAME}"', False),
        ('replace(NAME, "img.", "www.")', False),
    ],
)
def test_a_certificate_counts_only_for_the_domain_that_it_names(tmp_path, names, passes):
    domain = block('resource "huaweicloud_cdn_domain" "d"', "name = var.open")
    certificate = block(
        'resource "huaweicloud_cdn_certificate_associate_domains" "c"',
        "domain_names = " + names.replace("NAME", "huaweicloud_cdn_domain.d.name"),
        "https_switch = 1",
    )
    assert statuses(tmp_path, "cdn-https", domain, certificate) == ([] if passes else ["unknown"])
