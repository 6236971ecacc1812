"""That a link or a condition is there excuses nothing: what it leads to decides."""

import pytest

from tests.policies.test_indirect_links import block, statuses

STATE = "data.terraform_remote_state.net.outputs"
FAIL, UNKNOWN = ["fail"], ["unknown"]


def resource(type, *lines, name="r"):
    return block(f'resource "huaweicloud_{type}" "{name}"', *lines)


def address_group(name, cidr, *uses):
    listeners = (block("listeners", f"id = {to}", f'type = "{type}"') for to, type in uses)
    return resource("ga_address_group", block("ip_addresses", f"cidr = {cidr}"), *listeners, name=name)


SSH, OFFICE, ALL = "huaweicloud_ga_listener.r.id", '"203.0.113.0/24"', '"0.0.0.0/0"'


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ([(OFFICE, (SSH, "WHITE"))], []),
        ([(OFFICE, (SSH, "WHITE")), (ALL, ('"other"', "WHITE"))], []),
        ([(OFFICE, (SSH, "BLACK"))], FAIL),
        ([(ALL, (SSH, "WHITE"))], FAIL),
        ([(OFFICE, (SSH, "WHITE")), (ALL, (SSH, "WHITE"))], FAIL),
        ([("var.open", (SSH, "WHITE"))], UNKNOWN),
        ([(OFFICE, (SSH, "BLACK"), ('"other"', "WHITE"))], FAIL),
        ([(OFFICE, (SSH, "WHITE"), ('"other"', "BLACK"))], UNKNOWN * 2),
    ],
)
def test_only_a_narrow_whitelist_closes_an_accelerator(tmp_path, groups, expected):
    listener = resource("ga_listener", block("port_ranges", "from_port = 22", "to_port = 22"))
    written = (address_group(f"g{at}", *group) for at, group in enumerate(groups))
    assert statuses(tmp_path, "elb-sensitive-port-public", listener, *written) == expected


@pytest.mark.parametrize("primary", [f"{STATE}.id", "data.huaweicloud_rds_instances.p.instances[0].id"])
@pytest.mark.parametrize(
    ("flavor", "expected"), [('"rds.mysql.n1.rr"', FAIL), ('"rds.pg.n1.rr"', []), ("var.open", UNKNOWN)]
)
def test_the_flavor_tells_the_engine_of_a_primary_elsewhere(tmp_path, primary, flavor, expected):
    replica = resource("rds_read_replica_instance", f"primary_instance_id = {primary}", f"flavor = {flavor}")
    assert statuses(tmp_path, "rds-ssl", block('data "huaweicloud_rds_instances" "p"'), replica) == expected


CLUSTER, FOUND = "huaweicloud_cce_cluster.c.id", "data.huaweicloud_cce_clusters.c.ids"


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        (f"[{CLUSTER}]", []),
        (FOUND, []),
        (f"compact([{CLUSTER}])", []),
        (f"concat({FOUND}, [{CLUSTER}])", []),
        (f'concat({FOUND}, ["0b1c2d3e-0000-4000-8000-0123456789ab"])', []),
        (f'[{CLUSTER}, "*"]', FAIL),
        (f"{STATE}.clusters", UNKNOWN),
        (f"[{CLUSTER}, {STATE}.id]", UNKNOWN * 2),
        ("data.huaweicloud_cce_access_policies.p.access_policy_list[0].clusters", UNKNOWN),
        (f'compact([{CLUSTER}, "*"])', UNKNOWN),
        (f'distinct(concat({FOUND}, ["*"]))', UNKNOWN),
        (f'coalescelist({FOUND}, ["*"])', UNKNOWN),
        (f'[coalesce({FOUND}[0], "*")]', UNKNOWN),
        (f'split(",", "${{{CLUSTER}}},*")', UNKNOWN),
    ],
)
def test_only_ids_are_no_wildcard(tmp_path, clusters, expected):
    others = [
        block(f'data "huaweicloud_cce_{type}" "{name}"')
        for type, name in [("clusters", "c"), ("access_policies", "p")]
    ]
    policy = resource("cce_access_policy", 'policy_type = "CCEAdminPolicy"', f"clusters = {clusters}")
    assert (
        statuses(tmp_path, "cce-access-policy-admin", resource("cce_cluster", name="c"), *others, policy)
        == expected
    )


@pytest.mark.parametrize(
    ("beside", "expected"), [('""', []), ('"AdministratorAccess"', UNKNOWN), (f"{STATE}.policy", UNKNOWN)]
)
def test_a_role_that_is_looked_up_hides_no_other(tmp_path, beside, expected):
    lookup = block('data "huaweicloud_identity_role" "r"', 'name = "readonly"')
    ids = f"policy_ids = compact([data.huaweicloud_identity_role.r.id, {beside}])"
    attachment = resource("identitycenter_system_policy_attachment", ids)
    assert statuses(tmp_path, "identitycenter-admin", lookup, attachment) == expected


def test_two_outputs_of_one_state_are_not_one_server(tmp_path):
    vault = resource("cbr_vault", 'type = "server"', block("resources", f"server_id = {STATE}.a"))
    assert statuses(tmp_path, "evs-backup", vault, resource("evs_volume", f"server_id = {STATE}.b")) == FAIL


def test_two_outputs_of_one_state_are_not_one_api(tmp_path):
    plugin = resource("apig_plugin", 'type = "rate_limit"')
    binding = resource(
        "apig_plugin_batch_apis_associate",
        "plugin_id = huaweicloud_apig_plugin.r.id",
        f"api_ids = [{STATE}.a]",
    )
    published = resource("apig_api_publishment", f"api_id = {STATE}.b")
    assert statuses(tmp_path, "apig-no-throttling", plugin, binding, published) == FAIL


def bucket_with(statement):
    return resource(
        "obs_bucket", 'bucket = "b"', f"policy = jsonencode({{ Statement = [{{ {statement} }}] }})"
    )


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ('Resource = ["b", "b/*"]', []),
        ('Resource = "arn:aws:s3:::b/*"', []),
        ('Resource = "*"', []),
        ('Resource = "b"', FAIL),
        ('Resource = ["b", "b/private/*"]', FAIL),
        ('Resource = "b/*.txt"', FAIL),
        ('NotResource = "b/public/*"', FAIL),
        ('NotPrincipal = { ID = "domain/a:user/b" }', FAIL),
    ],
)
def test_plain_http_must_be_denied_for_every_object(tmp_path, scope, expected):
    condition = 'Condition = { Bool = { "g:SecureTransport" = false } }'
    denial = f'Effect = "Deny", Principal = "*", Action = "*", {condition}'
    assert statuses(tmp_path, "obs-https-only", bucket_with(f"{denial}, {scope}")) == expected


@pytest.mark.parametrize(("pattern", "expected"), [("?*", FAIL), ("*?", FAIL), ("ops-*", [])])
def test_a_pattern_of_wildcards_limits_nobody(tmp_path, pattern, expected):
    condition = f'Condition = {{ StringLike = {{ "g:DomainName" = "{pattern}" }} }}'
    bucket = bucket_with(f'Effect = "Allow", Principal = "*", Action = "GetObject", {condition}')
    assert statuses(tmp_path, "obs-policy-public-read", bucket) == expected


PORT_22 = 'protocol = "tcp"\nport_range_min = 22\nport_range_max = 22\n'


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (f'protocol = "0"\nremote_ip_prefix = {ALL}', FAIL),
        (PORT_22 + 'remote_ip_prefix = "${var.open}/32"', []),
        (PORT_22 + 'remote_ip_prefix = "${var.open}/128"', []),
        (PORT_22 + 'remote_ip_prefix = "${var.open}/8"', UNKNOWN),
        (
            PORT_22
            + "remote_group_id = data.huaweicloud_networking_secgroup_rules.n.rules[0].remote_group_id",
            UNKNOWN,
        ),
        (
            PORT_22
            + "remote_group_id = data.huaweicloud_networking_secgroup_rules.n.rules[0].security_group_id",
            [],
        ),
        (PORT_22 + f"remote_group_id = {STATE}.remote_group_id", []),
    ],
)
def test_who_can_reach_ssh(tmp_path, lines, expected):
    rule = resource("networking_secgroup_rule", 'direction = "ingress"', lines)
    lookup = block('data "huaweicloud_networking_secgroup_rules" "n"')
    assert statuses(tmp_path, "sg-ssh-open", lookup, rule) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('var.k == "" || length(var.k) == 36', UNKNOWN),
        ("var.k == null ? true : length(var.k) == 36", UNKNOWN),
        ('var.k != "" ? length(var.k) == 36 : true', UNKNOWN),
        ("length(var.k) == 0 || length(var.k) == 36", UNKNOWN),
        ('contains(["", "a"], var.k)', UNKNOWN),
        ('var.k != ""', []),
        ("length(var.k) <= 36", []),
        ("var.k == null ? false : length(var.k) == 36", []),
    ],
)
def test_a_required_variable_may_be_empty_if_its_validation_says_so(tmp_path, condition, expected):
    validation = block("validation", f"condition = {condition}", 'error_message = "No."')
    variable = block('variable "k"', "type = string", validation)
    assert (
        statuses(tmp_path, "evs-encryption", variable, resource("evs_volume", "kms_id = var.k")) == expected
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("eip_count = 1", FAIL),
        ("eip_count = 0", []),
        ('iptype = "5_bgp"', FAIL),
        ("bandwidth_size = 5", FAIL),
    ],
)
def test_a_count_of_addresses_makes_a_sisters_node_public(tmp_path, line, expected):
    assert (
        statuses(tmp_path, "cce-node-public-ip", block('resource "opentelekomcloud_cce_node_v3" "n"', line))
        == expected
    )
