import pytest

from policy_gate.model.stack import Link
from tests.support.plans import refers, resource, stack_of
from tests.support.stacks import valid_stack

A, B, POLICY = "huaweicloud_obs_bucket.a", "huaweicloud_obs_bucket.b", "huaweicloud_obs_bucket_policy.p"
BALANCER = "huaweicloud_elb_loadbalancer.lb"
BUCKETS = """
variable "flag" { type = bool }
variable "name" { type = string }
data "acme_switch" "s" {}
resource "huaweicloud_obs_bucket" "a" { bucket = "logs" }
resource "huaweicloud_obs_bucket" "b" { bucket = "logs-old" }
resource "huaweicloud_obs_bucket" "unnamed" { bucket = var.name }
locals {
  a   = huaweicloud_obs_bucket.a
  b   = huaweicloud_obs_bucket.b
  all = merge({ a = local.a.id, name_a = local.a.bucket }, { b = local.b.id, name_b = local.b.bucket })
}
"""


def policy_on(bucket):
    source = f'{BUCKETS}resource "huaweicloud_obs_bucket_policy" "p" {{\n  bucket = {bucket}\n}}\n'
    return valid_stack(source).entities


def targets(entity, attribute):
    return [link.address for link in entity.refs.get(attribute, ())]


@pytest.mark.parametrize(
    ("bucket", "target"),
    [
        (f"{A}.id", A),
        (f"{A}.bucket", A),
        ('"logs"', A),
        ("local.a.id", A),
        (f"try({A}.id, null)", A),
        (f"one([{A}.id])", A),
        (f'coalesce("", {A}.id)', A),
        (f"element(concat([{A}.id], [{B}.id]), 1)", B),
        ("local.all.b", B),
        ("local.all.name_b", B),
        ('lookup(local.all, "name_a")', A),
        (f"false ? {A}.id : {B}.id", B),
        (f'"${{{A}.bucket}}-old"', B),
        ("huaweicloud_obs_bucket.unnamed.bucket", "huaweicloud_obs_bucket.unnamed"),
    ],
)
def test_a_companion_finds_its_bucket_and_no_other(bucket, target):
    entities = policy_on(bucket)
    assert targets(entities[POLICY], "bucket") == [target]
    assert all(hole.linked for hole in entities[POLICY].holes)
    assert {address: entity.referrers for address, entity in entities.items() if entity.referrers} == {
        target: [Link("resources", "huaweicloud_obs_bucket_policy", POLICY, "bucket")]
    }


@pytest.mark.parametrize(
    "bucket",
    [
        "var.name",
        f"var.flag ? {A}.id : {B}.id",
        f"var.flag ? {A}.bucket : {B}.bucket",
        f"var.flag ? {A}.id : null",
        f"data.acme_switch.s.on ? {A}.id : {B}.id",
        f"data.acme_switch.s.on ? {A}.bucket : {B}.bucket",
        "local.all[var.name]",
        "local.all[data.acme_switch.s.key]",
        f"element([{A}.id, {B}.id], data.acme_switch.s.index)",
        'var.name == "x" ? huaweicloud_obs_bucket.unnamed.bucket : "other"',
    ],
)
def test_an_undetermined_target_is_a_hole_and_no_link(bucket):
    entities = policy_on(bucket)
    assert entities[POLICY].refs == {}
    assert [(hole.path, hole.linked) for hole in entities[POLICY].holes] == [(("bucket",), False)]
    assert not any(entity.referrers for entity in entities.values())


UNNAMED = "huaweicloud_obs_bucket.unnamed"


@pytest.mark.parametrize("name", [f"{UNNAMED}.id", f"{UNNAMED}.bucket"])
@pytest.mark.parametrize(
    "made",
    [
        '"${NAME}-logs"',
        '"${NAME}${NAME}"',
        '"%{ for each in [NAME] }${each}-logs%{ endfor }"',
        'format("%s-logs", NAME)',
        'join("-", [NAME, "logs"])',
        'replace(NAME, "img", "www")',
        'split("-", NAME)[0]',
        'try(coalesce(trimsuffix(NAME, "-old"), "x"), "")',
    ],
)
def test_an_unknown_that_is_only_made_from_a_name_is_no_link(made, name):
    policy = policy_on(made.replace("NAME", name))[POLICY]
    assert policy.refs == {}
    assert not any(hole.linked for hole in policy.holes)


@pytest.mark.parametrize(
    "same",
    ['"${NAME}"', "tostring(NAME)", 'try(NAME, "")', 'format("%s", NAME)', 'join(",", [NAME, "other"])'],
)
def test_an_unknown_that_keeps_a_name_whole_is_a_link(same):
    assert targets(policy_on(same.replace("NAME", f"{UNNAMED}.bucket"))[POLICY], "bucket") == [UNNAMED]


@pytest.mark.parametrize("cloud", ["huaweicloud", "opentelekomcloud"])
@pytest.mark.parametrize("attribute", ["id", "bucket"])
def test_a_name_made_from_another_leads_to_its_own_bucket(cloud, attribute):
    entities = valid_stack(f"""
        variable "name" {{ type = string }}
        resource "{cloud}_obs_bucket" "site" {{ bucket = var.name }}
        resource "{cloud}_obs_bucket" "logs" {{ bucket = "${{{cloud}_obs_bucket.site.{attribute}}}-logs" }}
        resource "{cloud}_obs_bucket_policy" "p" {{ bucket = {cloud}_obs_bucket.logs.bucket }}
    """).entities
    assert targets(entities[f"{cloud}_obs_bucket_policy.p"], "bucket") == [f"{cloud}_obs_bucket.logs"]


def test_a_name_that_nothing_has_links_nowhere():
    assert policy_on('"elsewhere"')[POLICY].refs == {}


def test_links_join_instances_across_modules_blocks_and_sets():
    entities = valid_stack(
        {
            "main.tf": """
                resource "huaweicloud_networking_secgroup" "g" {
                  for_each = toset(["web.1", "db"])
                  name     = each.key
                }
                resource "huaweicloud_vpc_subnet" "s" { count = 2 }
                module "server" {
                  source = "./server"
                  count  = 2
                  groups = [for group in huaweicloud_networking_secgroup.g : group.id]
                  subnet = huaweicloud_vpc_subnet.s[count.index].id
                }
                output "subnet" { value = huaweicloud_vpc_subnet.s[0].id }
            """,
            "server/main.tf": """
                variable "groups" {}
                variable "subnet" {}
                resource "huaweicloud_compute_instance" "i" {
                  security_group_ids = var.groups
                  security_groups    = ["db"]
                  network { uuid = var.subnet }
                }
            """,
        }
    ).entities
    server = entities["module.server[1].huaweicloud_compute_instance.i"]
    groups = ['huaweicloud_networking_secgroup.g["db"]', 'huaweicloud_networking_secgroup.g["web.1"]']
    assert targets(server, "security_group_ids") == groups
    assert targets(server, "security_groups") == groups[:1]
    assert server.refs["network.uuid"] == [
        Link("resources", "huaweicloud_vpc_subnet", "huaweicloud_vpc_subnet.s[1]", "id")
    ]
    assert [link.address for link in entities["huaweicloud_vpc_subnet.s[0]"].referrers] == [
        "module.server[0].huaweicloud_compute_instance.i"
    ]


def test_a_list_of_domain_names_and_a_data_source_are_followed():
    entities = valid_stack("""
        resource "huaweicloud_cdn_domain" "a" { name = "a.example.com" }
        resource "huaweicloud_cdn_domain" "b" { name = "b.example.com" }
        resource "huaweicloud_cdn_certificate_associate_domains" "c" {
          domain_names = "b.example.com, x.example.com"
        }
        data "huaweicloud_identity_role" "admin" { name = "te_admin" }
        resource "huaweicloud_identity_group_role_assignment" "r" {
          role_id = data.huaweicloud_identity_role.admin.id
        }
    """).entities
    certificate = entities["huaweicloud_cdn_certificate_associate_domains.c"]
    assert targets(certificate, "domain_names") == ["huaweicloud_cdn_domain.b"]
    assert entities["huaweicloud_identity_group_role_assignment.r"].refs["role_id"] == [
        Link("data_sources", "huaweicloud_identity_role", "data.huaweicloud_identity_role.admin", "id")
    ]


def test_a_stand_in_refers_but_an_index_into_one_is_no_link():
    entities = valid_stack("""
        variable "n" { type = number }
        resource "huaweicloud_vpc" "one" {}
        resource "huaweicloud_vpc" "some" { count = var.n }
        resource "huaweicloud_vpc_flow_log" "perhaps" {
          count       = var.n
          resource_id = huaweicloud_vpc.one.id
        }
        resource "huaweicloud_vpc_flow_log" "first" { resource_id = huaweicloud_vpc.some[0].id }
    """).entities
    [referrer] = entities["huaweicloud_vpc.one"].referrers
    assert entities[referrer.address].stand_in
    assert entities["huaweicloud_vpc_flow_log.first"].refs == {}


def user_of(expression):
    return valid_stack(f"""
        resource "huaweicloud_vpc" "v" {{ count = 2 }}
        resource "terraform_data" "relay" {{ input = local.ids[0] }}
        locals {{ ids = huaweicloud_vpc.v[*].id }}
        resource "acme_user" "u" {{ of = {expression} }}
    """).entities["acme_user.u"]


@pytest.mark.parametrize(
    "expression",
    [
        "compact(local.ids)[0]",
        "sort(local.ids)[0]",
        "tolist(toset(local.ids))[0]",
        "element(distinct(local.ids), 1)",
        'split(",", join(",", local.ids))[0]',
        'split(",", "${local.ids[0]},other")[1]',
        'sort([local.ids[0], "other"])[0]',
        "slice(sort(local.ids), 0, 1)",
        "setsubtract(local.ids, [local.ids[0]])",
        'substr(join("", local.ids), 0, 36)',
        'try({ a = local.ids[0], b = "" }, {}).b',
        "jsondecode(jsonencode({ a = local.ids[0], b = local.ids[1] })).a",
        "terraform_data.relay.output",
    ],
)
def test_what_may_be_any_of_several_is_no_link(expression):
    user = user_of(expression)
    assert user.refs == {}
    assert [hole.linked for hole in user.holes] == [False]


@pytest.mark.parametrize(
    ("expression", "indices"),
    [
        ("compact(local.ids)", [0, 1]),
        ("distinct(local.ids)", [0, 1]),
        ('join(",", local.ids)', [0, 1]),
        ("slice(local.ids, 1, 2)", [1]),
        ('compact([local.ids[1], ""])[0]', [1]),
        ('split("/", local.ids[0])[1]', [0]),
        ('element(concat(local.ids, [""]), 1)', [1]),
    ],
)
def test_what_keeps_all_of_its_items_links_to_them(expression, indices):
    user = user_of(expression)
    assert targets(user, "of") == [f"huaweicloud_vpc.v[{index}]" for index in indices]
    assert all(hole.linked for hole in user.holes)


def test_a_nested_argument_links_to_its_own_instance_among_many():
    entities = valid_stack("""
        resource "huaweicloud_compute_instance" "s" {
          count = 40
          network { fixed_ip_v4 = "10.0.0.${count.index}" }
        }
        locals { all = sort(huaweicloud_compute_instance.s[*].network[0].fixed_ip_v4) }
        resource "acme_user" "u" {
          for_each = toset(local.all)
          of       = each.value
        }
    """).entities
    assert targets(entities['acme_user.u["10.0.0.7"]'], "of") == ["huaweicloud_compute_instance.s[7]"]


def test_a_name_that_is_cut_to_length_still_links_to_its_bucket():
    entities = valid_stack("""
        variable "prefix" {}
        resource "random_id" "r" {}
        resource "huaweicloud_obs_bucket" "a" { bucket = substr("${var.prefix}-${random_id.r.hex}", 0, 63) }
        resource "huaweicloud_obs_bucket_policy" "p" { bucket = huaweicloud_obs_bucket.a.bucket }
    """).entities
    assert A in targets(entities[POLICY], "bucket")


@pytest.mark.parametrize(
    "chosen", [f'{{ logs = "logs-vpc" }}[{A}.bucket]', f'jsondecode(jsonencode([{A}.bucket, "v-1"]))[1]']
)
def test_an_id_that_a_name_only_chose_is_not_that_resources(chosen):
    stack = valid_stack(f'{BUCKETS}resource "huaweicloud_vpc_subnet" "s" {{\n  vpc_id = {chosen}\n}}\n')
    assert targets(stack.entities["huaweicloud_vpc_subnet.s"], "vpc_id") == []


@pytest.mark.parametrize(
    ("given", "read", "is_linked"),
    [
        ("loadbalancer_id = huaweicloud_elb_loadbalancer.lb.id", "loadbalancer_id", True),
        ("loadbalancer_id = var.id", "loadbalancer_id", False),
        ("", "loadbalancer_id", False),
        ("", "id", True),
    ],
)
def test_an_id_that_another_resource_only_hands_on_settles_nothing(given, read, is_linked):
    source = f"""
variable "id" {{}}
resource "huaweicloud_elb_loadbalancer" "lb" {{}}
resource "huaweicloud_elb_pool" "p" {{ {given} }}
resource "huaweicloud_elb_listener" "l" {{ loadbalancer_id = huaweicloud_elb_pool.p.{read} }}
"""
    [hole] = valid_stack(source).entities["huaweicloud_elb_listener.l"].holes
    assert hole.linked == is_linked


@pytest.mark.parametrize(
    ("between", "name", "unknown", "given", "is_followed"),
    [
        ("huaweicloud_elb_pool.p", "loadbalancer_id", True, [f"{BALANCER}.id"], True),
        ("huaweicloud_elb_pool.p", "loadbalancer_id", True, ["local.id"], False),
        ("time_sleep.w", "triggers", {"id": True}, [f"{BALANCER}.id"], True),
        ("time_sleep.w", "triggers", {"a": True, "b": True}, [f"{BALANCER}.id", f"{BALANCER}.vpc_id"], False),
    ],
)
def test_a_plan_follows_it_or_leaves_it_open(between, name, unknown, given, is_followed):
    stack = stack_of(
        resource(BALANCER, {}, {"vpc_id": True}),
        resource(between, {} if unknown is True else {name: {}}, {name: unknown}, **{name: refers(*given)}),
        resource(
            "huaweicloud_elb_listener.l",
            {},
            {"loadbalancer_id": True},
            loadbalancer_id=refers(f"{between}.{name}"),
        ),
    )
    listener = stack.entities["huaweicloud_elb_listener.l"]
    assert [hole.linked for hole in listener.holes] == [is_followed]
    assert (BALANCER in targets(listener, "loadbalancer_id")) == is_followed
