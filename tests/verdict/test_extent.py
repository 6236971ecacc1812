"""A baseline excuses a finding as far as it went, and no further."""

import json
from pathlib import Path

import pytest

from policy_gate.reports import baseline as compact
from policy_gate.reports import json as report
from policy_gate.verdict.extent import contains
from tests.support.cli import bucket, gate, write
from tests.support.excuses import ingress, is_new, resource
from tests.support.hcl_text import block, condition

RELEASE = Path(__file__).with_name("release")


def acl_entry(ports, destination="10.0.0.1/32"):
    entry = (
        f'action = "allow"\nprotocol = "tcp"\ndestination_port = "{ports}"\n'
        f'destination_ip_address = "{destination}"'
    )
    return resource("vpc_network_acl", f"ingress_rules {{\n{entry}\n}}")


def single_acl_rule(protocol, kind="network_acl_rule"):
    return resource(kind, f'action = "allow"\ndirection = "ingress"\nprotocol = "{protocol}"')


def forwarded(protocol):
    return resource("nat_dnat_rule", f'protocol = "{protocol}"\ninternal_service_port = 22')


def firewall(*lines, to="10.0.0.1"):
    start = 'status = 1\naction_type = 0\nsource_addresses = ["0.0.0.0/0"]'
    return resource("cfw_acl_rule", "\n".join([start, f'destination_addresses = ["{to}"]', *lines]))


def service(protocol, port, name="custom_services", source="1-65535"):
    return block(name, f'protocol = {protocol}\ndest_port = "{port}"\nsource_port = "{source}"')


def older_firewall(protocol, to="10.0.0.1"):
    ends = block("source", 'address = "0.0.0.0/0"') + block("destination", f'address = "{to}"')
    body = f"status = 1\naction_type = 0\n{ends}{service(protocol, 22, 'service')}"
    return resource("cfw_protection_rule", body)


def balanced(protocol):
    listener = (
        f'loadbalancer_id = huaweicloud_elb_loadbalancer.r.id\nprotocol = "{protocol}"\nprotocol_port = 3389'
    )
    return resource("elb_loadbalancer", 'iptype = "5_bgp"') + resource("elb_listener", listener)


def accelerated(protocol):
    ranges = block("port_ranges", "from_port = 3389\nto_port = 3389")
    return resource("ga_listener", f'protocol = "{protocol}"\n{ranges}')


def allowing(kind, **statement):
    document = json.dumps({"Statement": [{"Effect": "Allow", **statement}]})
    return resource(kind, f"policy = jsonencode({document})")


def role(*actions, **statement):
    return allowing("identity_role", Action=actions, **statement)


def shared(*actions, **statement):
    return allowing("obs_bucket_policy", **{"Action": actions, "Principal": "*", **statement})


def all_but(*denied, kind="identity_role", **allowed):
    statements = [{"Effect": "Allow", "Action": ["*:*:*"], **allowed}]
    statements += [{"Effect": "Deny", "Action": denied}] * bool(denied)
    return resource(kind, f"policy = jsonencode({json.dumps({'Statement': statements})})")


def group_of(*ranges):
    rule = ingress("22").replace("remote_ip_prefix", "remote_address_group_id")
    rule = rule.replace('"0.0.0.0/0"', "huaweicloud_vpc_address_group.r.id")
    return rule + resource("vpc_address_group", f"addresses = {json.dumps(ranges)}")


READABLE = {"kind": "obs_bucket_policy", "Action": ["Get*"], "Principal": "*"}


def from_any_of(*ranges):
    allowed = condition("validation", f"contains({json.dumps(ranges)}, var.a)") if ranges else ""
    return block('variable "a"', allowed) + ingress("22", remote="var.a")


def from_range(cidr):
    return role("*:*:*", Condition={"IpAddress": {"g:SourceIp": [cidr]}})


def backups(days):
    return resource("rds_instance", f'backup_strategy {{\nstart_time = "08:00-09:00"\nkeep_days = {days}\n}}')


def cors(*methods):
    return resource(
        "obs_bucket", f'cors_rule {{\nallowed_origins = ["*"]\nallowed_methods = {json.dumps(methods)}\n}}'
    )


def public_search(allowed):
    return resource("css_cluster", f'public_access {{\nwhitelist_enabled = true\nwhitelist = "{allowed}"\n}}')


def administrator(scope, provider="huaweicloud", suffix=""):
    lookup = f"{provider}_identity_role{suffix}"
    body = f'group_id = "g"\nrole_id = data.{lookup}.a.id\n{scope}'
    return (
        f'data "{lookup}" "a" {{ name = "te_admin" }}\n'
        f'resource "{provider}_identity_project{suffix}" "p" {{}}\n'
        f'resource "{provider}_identity_role_assignment{suffix}" "r" {{\n{body}\n}}\n'
    )


ONE_PROJECT, ALL_PROJECTS, DOMAIN = 'project_id = "0a1b"', 'project_id = "all"', 'domain_id = "9f8e"'
NEW_PROJECT = "project_id = huaweicloud_identity_project.p.id"


def setting(kind, name, *values):
    return [resource(kind, f"{name} = {json.dumps(value)}") for value in values]


@pytest.mark.parametrize(
    ("rule", "milder", "worse"),
    [
        ("sg-database-ports-open", ingress("3306"), ingress("3306,5432,6379,27017")),
        ("sg-database-ports-open", ingress("5432"), ingress("3000-6000")),
        ("sg-risky-ports-open", ingress("23"), ingress("23,445,2375")),
        ("sg-risky-ports-open", ingress("23"), ingress("23", "null")),
        ("sg-ssh-open", ingress("22"), ingress("22", remote='"0.0.0.0/0,::/0"')),
        ("sg-ssh-open", ingress("22"), ingress("22", "null")),
        ("sg-database-ports-open", ingress("11211"), ingress("11211", "null")),
        ("sg-database-ports-open", ingress("11211", '"udp"'), ingress("11211", "null")),
        ("sg-address-group-open", group_of("::/0"), group_of("::/0").replace('"tcp"', "null")),
        ("acl-admin-ports-open", acl_entry("22"), acl_entry("22-3389")),
        ("acl-admin-ports-open", acl_entry("22"), acl_entry("22").replace("tcp", "any")),
        *(
            ("acl-admin-ports-open", single_acl_rule("tcp", kind), single_acl_rule("any", kind))
            for kind in ("network_acl_rule", "fw_rule_v2", "iec_network_acl_rule")
        ),
        ("nat-dnat-admin-port", forwarded("tcp"), forwarded("any")),
        ("cfw-inbound-open", firewall(service(6, "1-65535")), firewall(service(-1, "1-65535"))),
        ("cfw-inbound-open", firewall(service(6, 22)), firewall(service(6, 22), service(17, 22))),
        ("cfw-inbound-open", firewall(service(6, 22)), firewall(service(6, 22), to="10.0.0.0/8")),
        ("cfw-inbound-open", firewall('applications = ["SSH"]'), firewall('applications = ["ANY"]')),
        ("cfw-inbound-open", firewall('applications = ["SSH"]'), firewall("applications = []")),
        ("cfw-inbound-open", firewall(service(6, 22, source=5000)), firewall(service(6, 22))),
        ("cfw-inbound-open", older_firewall(6), older_firewall(6, "10.0.0.0/8")),
        ("nat-dnat-admin-port", *setting("nat_dnat_rule", "internal_service_port_range", "20-25", "20-4000")),
        ("iam-policy-service-wildcard", role("ecs:*:*"), role("ecs:*:*", "iam:*:*")),
        ("iam-policy-admin", role("*:*:*", Resource=["obs:*:*:bucket:a"]), role("*:*:*")),
        ("iam-policy-admin", from_range("10.1.0.0/16"), from_range("10.0.0.0/8")),
        ("iam-policy-admin", from_range("10.1.0.0/16"), role("*:*:*")),
        ("iam-policy-not-action", role(NotAction=["iam:*", "kms:*"]), role(NotAction=["iam:*"])),
        ("obs-policy-public-read", shared("GetObject"), shared("GetObject", "ListBucket")),
        (
            "obs-policy-public-read",
            shared("GetObject", Resource="b/site/*"),
            shared("GetObject", Resource="b/*"),
        ),
        (
            "obs-policy-wildcard-action",
            shared("*", Principal={"ID": ["a"]}),
            shared("*", Principal={"ID": ["a", "b"]}),
        ),
        ("iam-policy-admin", all_but("iam:*:*"), all_but()),
        ("iam-policy-admin", all_but("iam:*:*"), all_but("iam:users:*")),
        ("obs-policy-public-read", all_but("GetObjectAcl", **READABLE), all_but(**READABLE)),
        (
            "sg-ssh-open",
            from_any_of("10.0.0.0/8", "8.0.0.0/8"),
            from_any_of("10.0.0.0/8", "8.0.0.0/8", "::/0"),
        ),
        ("sg-ssh-open", from_any_of("10.0.0.0/8", "8.0.0.0/8"), from_any_of()),
        ("sg-address-group-open", group_of("8.0.0.0/8"), group_of("8.0.0.0/8", "0.0.0.0/0")),
        ("obs-acl-public-read", *setting("obs_bucket", "acl", "public-read", "public-read-write")),
        ("obs-cors-any-origin", cors("PUT"), cors("PUT", "DELETE")),
        ("iam-group-admin", administrator(ONE_PROJECT), administrator(ALL_PROJECTS)),
        ("iam-group-admin", administrator(NEW_PROJECT), administrator(ALL_PROJECTS)),
        (
            "iam-group-admin",
            administrator(DOMAIN, "opentelekomcloud", "_v3"),
            administrator(f"{DOMAIN}\nall_projects = true", "opentelekomcloud", "_v3"),
        ),
        ("rds-backup", backups(5), backups(1)),
        ("lts-retention", *setting("lts_group", "ttl_in_days", 30, 7)),
        ("elb-custom-policy-weak-tls", *setting("elb_security_policy", "protocols", ["TLSv1.1"], ["TLSv1"])),
        ("css-public-access", public_search("10.1.0.0/16"), public_search("10.0.0.0/8")),
        ("css-public-access", public_search("10.1.0.0/16"), public_search("0.0.0.0/0")),
        ("kms-short-deletion-window", *setting("kms_key", "pending_days", "20", "07")),
        ("iam-password-expiry", *setting("identity_password_policy", "password_validity_period", 120, 0)),
        ("cts-excluded-services", *setting("cts_tracker", "exclude_service", ["KMS"], ["KMS", "IAM"])),
    ],
)
def test_a_finding_is_new_if_it_got_worse_and_not_if_it_got_better(check, rule, milder, worse):
    assert is_new(check, rule, milder, worse)
    assert not is_new(check, rule, worse, milder)


@pytest.mark.parametrize("cloud", [(), ("flexibleengine", "_v3"), ("opentelekomcloud", "_v3")])
def test_an_administrators_role_is_new_when_it_moves_to_the_domain(check, cloud):
    assert is_new(check, "iam-group-admin", administrator(ONE_PROJECT, *cloud), administrator(DOMAIN, *cloud))


def test_an_extent_that_a_secret_hides_is_not_taken_to_be_the_same(check):
    hidden = administrator('project_id = sensitive("0a1b2c3d")')
    assert is_new(check, "iam-group-admin", hidden, administrator(ALL_PROJECTS))
    assert not is_new(check, "iam-group-admin", hidden, hidden)


def test_an_unknown_project_leaves_an_administrators_role_a_definite_failure(check):
    found = [each for each in check(administrator(NEW_PROJECT)).findings if each.rule == "iam-group-admin"]
    assert [(each.status, each.conceals) for each in found] == [("fail", [])]


def test_a_users_administrator_role_is_new_in_another_enterprise_project(check):
    before, after = (
        administrator(f'enterprise_project_id = "{each}"')
        .replace("identity_role_assignment", "identity_user_role_assignment")
        .replace("group_id", "user_id")
        for each in ("0a1b", "0")
    )
    assert is_new(check, "iam-user-admin", before, after)


@pytest.mark.parametrize(
    ("rule", "before", "after", "expected"),
    [
        ("sg-ssh-open", ingress("22"), ingress("22,443"), False),
        ("sg-ssh-open", ingress("22"), ingress("22", '"6"'), False),
        ("sg-rdp-open", ingress("3389"), ingress("3389", '"udp"'), True),
        ("sg-database-ports-open", ingress("11211"), ingress("11211", '"udp"'), True),
        ("nat-dnat-admin-port", forwarded("tcp"), forwarded("udp"), True),
        ("nat-dnat-admin-port", forwarded("tcp"), forwarded("TCP"), False),
        ("nat-dnat-admin-port", forwarded("tcp"), 'variable "a" {}\n' + forwarded("${var.a}"), True),
        ("cfw-inbound-open", older_firewall(6), older_firewall(17), True),
        ("elb-sensitive-port-public", balanced("TCP"), balanced("UDP"), True),
        ("elb-sensitive-port-public", accelerated("TCP"), accelerated("UDP"), True),
        ("sg-database-ports-open", ingress("5432"), ingress("3306"), True),
        ("acl-admin-ports-open", acl_entry("22"), acl_entry("22", "10.0.0.0/8"), True),
        ("iam-policy-service-wildcard", role("ecs:*:*"), role("ecs:*:*", "vpc:ports:get"), False),
        ("obs-encryption", *setting("obs_bucket", "encryption", False, None), False),
        ("obs-logging", *setting("obs_bucket", "acl", "public-read", "private"), False),
        ("ecs-public-ip", *setting("compute_instance", "eip_id", "one", "another"), False),
        ("hardcoded-password", *setting("compute_instance", "admin_pass", "Hunter2!a", "Hunter2!b"), False),
    ],
)
def test_an_edit_counts_only_if_it_bears_on_the_finding(check, rule, before, after, expected):
    assert is_new(check, rule, before, after) is expected


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        (2, 1),
        (True, False),
        ("*", {"a": [1]}),
        ("20-25", "22"),
        ("10.0.0.0/8", "10.1.2.3"),
        ("::/0", "fc00::/7"),
        ("obs:*", "obs:object:*"),
        (["a", "b"], ["b"]),
        ({"ports": ["1-9"], "to": "x"}, {"ports": ["2", "3-4"]}),
        ({"except": ["a"]}, {"except": ["a", "b"]}),
    ],
)
def test_containment_goes_one_way(outer, inner):
    assert (contains(outer, inner), contains(inner, outer)) == (True, False)


POLICY = """
variable "extra" {{}}
variable "given" {{ default = "a:b:get" }}
locals {{
  action = "{local}"
  other  = {{ used = var.extra, unused = {unused} }}
}}
data "huaweicloud_identity_role" "d" {{ name = "{data}" }}
module "m" {{
  source = "./m"
  inner  = ["{argument}", var.extra]
}}
resource "huaweicloud_identity_role" "r" {{
  policy = jsonencode({{ Statement = [{{ Effect = "Allow", Action = concat({comment}
    ["{literal}", local.action, var.given, local.other.used, data.huaweicloud_identity_role.d.id],
    module.m.actions, [templatefile("t.tpl", {{ x = var.extra, y = "{variable}" }})],
    [coalesce(var.extra, "{fallback}")], [for a in split(",", var.extra) : "{loop}${{a}}"],
  ) }}] }})
}}
"""
PARTS = (
    "local",
    "data",
    "argument",
    "literal",
    "variable",
    "fallback",
    "loop",
    "tfvars",
    "template",
    "module",
)


def undecided(unused=1, comment="", name="main.tf", **edits):
    parts = dict.fromkeys(PARTS, "a:b:get") | edits
    return {
        name: POLICY.format(unused=unused, comment=comment, **parts),
        "terraform.tfvars": f'given = "{parts["tfvars"]}"',
        "t.tpl": parts["template"] + "${x}${y}",
        "m/main.tf": (
            f'variable "inner" {{}}\noutput "actions" {{ value = concat(var.inner, ["{parts["module"]}"]) }}'
        ),
    }


@pytest.mark.parametrize("part", PARTS)
def test_an_undecided_finding_is_new_once_any_part_of_its_value_is_edited(check, part):
    assert is_new(check, "iam-policy-admin", undecided(), undecided(**{part: "a:b:put"}))


@pytest.mark.parametrize("edit", [{}, {"unused": 2}, {"comment": " # why\n\n  "}, {"name": "moved.tf"}])
def test_an_undecided_finding_that_is_only_laid_out_anew_stays_excused(check, edit):
    assert not is_new(check, "iam-policy-admin", undecided(), undecided(**edit))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ('{ dev = "0.0.0.0/0", prod = "::1" }[var.a]', '{ prod = "0.0.0.0/0", dev = "::1" }[var.a]', True),
        ('{ dev = "0.0.0.0/0", prod = "::1" }[var.a]', '{ prod = "::1", dev = "0.0.0.0/0" }[var.a]', False),
        ('lookup({ dev = "0.0.0.0/0" }, var.a, "::1")', 'lookup({ prod = "0.0.0.0/0" }, var.a, "::1")', True),
        ("concat(var.a, var.b)[0]", "concat(var.a, var.b)[1]", True),
    ],
)
def test_which_key_has_which_value_is_part_of_an_unknown_choice(check, before, after, expected):
    ends = (OPEN + ingress("22", remote=each) for each in (before, after))
    assert is_new(check, "sg-ssh-open", *ends) is expected


@pytest.mark.parametrize(
    ("root", "argument", "nullable", "expected"),
    [
        ("", "var.a", "false", True),
        ("type = string", "var.a", "false", True),
        ("type = object({ range = string })", "var.a.range", "false", True),
        ("", "data.huaweicloud_vpc.v.cidr", "false", True),
        ("nullable = false", "var.a", "false", False),
        ("", '"10.0.0.0/${var.a}"', "false", False),
        ("", "var.a", "true", False),
    ],
)
def test_a_default_is_part_of_an_unknown_if_null_could_bring_it_in(check, root, argument, nullable, expected):
    def calling(default):
        call = block('module "m"', f'source = "./m"\nrange = {argument}')
        variable = block('variable "range"', f'nullable = {nullable}\ndefault = "{default}"')
        return {
            "main.tf": block('variable "a"', root) + block('data "huaweicloud_vpc" "v"') + call,
            "m/main.tf": variable + ingress("22", remote="var.range"),
        }

    assert is_new(check, "sg-ssh-open", calling("10.0.0.0/8"), calling("0.0.0.0/0")) is expected
    assert not is_new(check, "sg-ssh-open", calling("10.0.0.0/8"), calling("10.0.0.0/8"))


OPEN = 'variable "a" {}\nvariable "b" {}\n'
ENTRIES = """dynamic "ingress_rules" {
for_each = var.a
content {
action = "allow"
protocol = "tcp"
destination_port = %s
}
}"""
HEREDOC = 'policy = <<EOT\n{"Statement":%s[{"Effect": "Allow", "Action": ["${var.a}"]}]}\nEOT'


@pytest.mark.parametrize(
    ("rule", "before", "after", "expected"),
    [
        (
            "sg-database-ports-open",
            ingress("3306", remote="var.a"),
            ingress("3306,5432", remote="var.a"),
            True,
        ),
        ("sg-ssh-open", ingress("22", remote="var.a"), ingress("22", remote="var.b"), True),
        (
            "sg-ssh-open",
            ingress("22", remote="var.a"),
            ingress("22", remote="local.c") + 'locals { c = "${var.a}" }',
            False,
        ),
        ("obs-acl-public-read", bucket("b"), bucket("b", "var.a"), True),
        ("obs-acl-public-read", bucket("b", "var.a"), bucket("b", "var.a", "quota = 1\n"), False),
        (
            "obs-acl-public-read",
            bucket("b", 'var.a == 1 ? var.b : "private"'),
            bucket("b", 'var.a != 1 ? var.b : "private"'),
            True,
        ),
        (
            "acl-admin-ports-open",
            *(resource("vpc_network_acl", ENTRIES % each) for each in ("ingress_rules.value", '"22"')),
            True,
        ),
        ("iam-policy-admin", *(resource("identity_role", HEREDOC % each) for each in ("", "\n    ")), False),
    ],
)
def test_an_undecided_finding_rests_on_its_expression_and_its_known_parts(
    check, rule, before, after, expected
):
    assert is_new(check, rule, OPEN + before, OPEN + after) is expected


@pytest.mark.parametrize(
    "body",
    [
        'admin_pass = var.a == "" ? "SECRET" : var.a',
        'user_data = "password=SECRET\\n"',
        'user_data = "password=SECRET\\n${var.a}"',
        'user_data = "password=${local.plain} ${var.a}"',
        'user_data = base64encode("${var.a} ${sha256(local.db_password)}")',
        'user_data = "${var.a} ${upper(var.hidden)}"',
        'user_data = "${var.a} ${sensitive("SECRET")}"',
        'user_data = format("%s password=%s", var.a, "SECRET")',
        'user_data = jsonencode({ host = var.a, token = "SECRET" })',
        'user_data = jsonencode([{ name = "DB_PASSWORD", value = "SECRET" }, var.a])',
        'user_data = templatefile("t.tpl", { host = var.a, p = "SECRET" })',
        'user_data = "${var.a} ${file("script.sh")}"',
    ],
)
def test_nothing_that_is_stored_depends_on_a_secret(check, body):
    files = {
        "main.tf": OPEN
        + 'variable "hidden" {\n sensitive = true\n default = "SECRET"\n}\n' * ("hidden" in body)
        + 'locals {\n plain = "SECRET"\n db_password = "SECRET"\n}\n'
        + resource("compute_instance", body),
        "t.tpl": "${host}\npassword=${p}\n",
        "script.sh": "export DB_PASSWORD=SECRET\n",
    }
    one, other = (
        check({name: text.replace("SECRET", secret) for name, text in files.items()})
        for secret in ("Hunter2a", "Tr0ub4dor")
    )
    assert one.rules.keys() & {"ecs-user-data-secret", "hardcoded-password"}
    assert compact.render(one) == compact.render(other)
    extents = [[each["extent"] for each in json.loads(report.render(r))["findings"]] for r in (one, other)]
    assert extents[0] == extents[1]


@pytest.mark.parametrize("name", ["baseline-0.1.0.json", "report-0.1.0.json"])
def test_what_the_first_release_wrote_excuses_what_it_did(project, name):
    write(project.folder, {"main.tf": (RELEASE / "main.tf").read_bytes()})
    run = gate("check", "-f", "json", "--baseline", RELEASE / name, cwd=project.folder)
    assert (run.status, {each["status"] for each in run.findings}) == (0, {"baselined"})


def test_an_extent_of_a_later_version_is_refused(project):
    later = {"schema": 1, "findings": [{"fingerprint": "0", "extent": {"version": 2}}]}
    run = project.check({"main.tf": bucket("b"), "base.json": json.dumps(later)}, "--baseline", "base.json")
    assert run.status == 2
    assert "extent.version" in run.report["errors"][0]["message"]


QUOTA = (
    "package r\ndeny contains %s if {\nsome r in input.resources.huaweicloud_obs_bucket\n"
    "r.values.quota > 1\n}"
)
FINDING = '{"resource": r.address, "message": "Too large"%s}'
CONFTEST = """package main
deny contains sprintf("huaweicloud_obs_bucket.%s is large", [n]) if
input.resource.huaweicloud_obs_bucket[n].quota > 1 deny contains sprintf("huaweicloud_obs_bucket.%s is open",
[n]) if input.resource.huaweicloud_obs_bucket[n].acl != "private"
"""


@pytest.mark.parametrize("form", ["baseline", "json"])
@pytest.mark.parametrize(
    ("rule", "blocks_when_better"),
    [
        (QUOTA % (FINDING % ', "extent": r.values.quota'), 0),
        (
            QUOTA
            % (FINDING % ', "extent": [], "severity": {2: "high", 5: "high", 9: "critical"}[r.values.quota]'),
            0,
        ),
        (QUOTA % (FINDING % ""), 1),
        (CONFTEST, 1),
    ],
)
def test_a_users_rule_is_safe_without_an_extent_and_exact_with_one(project, form, rule, blocks_when_better):
    def status(quota, acl='"private"'):
        files = {"main.tf": bucket("b", acl, f"quota = {quota}\n")}
        return project.check(files, "--baseline", "base.json").status

    project.run(
        {"rules/public_acl.rego": rule, "main.tf": bucket("b", extra="quota = 5\n")},
        "-o",
        f"{form}=base.json",
    )
    assert (status(5), status(9), status(2)) == (0, 1, blocks_when_better)


def test_a_failure_of_a_stand_in_is_new_once_its_instances_are_edited(check):
    template = 'variable "names" {}\n' + bucket("b", extra="for_each = %s\n")
    before, more = template % "var.names", template % 'setunion(var.names, ["payroll"])'
    assert is_new(check, "obs-acl-public-read", before, more)
    assert not is_new(check, "obs-acl-public-read", before, "# A remark\n" + before)


def test_the_instances_of_the_modules_around_it_count_too(check):
    def files(names):
        call = block('module "m"', 'source = "./m"', f"for_each = {names}", "names = var.names")
        module = 'variable "names" {}\n' + bucket("b", extra="for_each = var.names\n")
        return {"main.tf": 'variable "names" {}\n' + call, "m/main.tf": module}

    assert is_new(check, "obs-acl-public-read", files("var.names"), files("merge(var.names, { a = 1 })"))


@pytest.mark.parametrize(
    "switched",
    [
        bucket("b", 'var.on ? "public-read" : "private"'),
        bucket("b", extra="count = var.on ? 1 : 0\n"),
        'variable "acl" {}\n' + bucket("b", "var.acl", "count = var.on ? 1 : 0\n"),
    ],
)
def test_what_needed_another_value_is_new_once_that_is_the_default(project, switched):
    def status(default, *options):
        main = f'variable "on" {{ default = {default} }}\n{switched}'
        return project.run({"main.tf": main}, "--all-values", *options).status

    assert status("false", "-o", "baseline=off.json") == 1
    assert status("false", "--baseline", "off.json") == 0
    assert status("true", "--baseline", "off.json", "-o", "baseline=on.json") == 1
    assert status("false", "--baseline", "on.json") == 0


@pytest.mark.parametrize(
    "wider", ['var.env != "dev"', 'var.env == "qa" || var.on', 'var.env == "qa" || var.a']
)
def test_and_once_more_values_give_it(project, wider):
    allowed = condition("validation", 'contains(["dev", "qa", "prod"], var.env)')
    variables = block('variable "env"', 'default = "dev"', allowed)
    variables += 'variable "on" { default = false }\nvariable "a" { default = false }\n'

    def status(test, *options):
        main = variables + bucket("b", f'{test} ? "public-read" : "private"')
        return project.run({"main.tf": main}, "--all-values", *options).status

    assert status('var.env == "qa"', "-o", "baseline=narrow.json") == 1
    assert status(wider, "--baseline", "narrow.json", "-o", "baseline=wide.json") == 1
    assert status('var.env == "qa"', "--baseline", "wide.json") == 0


@pytest.mark.parametrize(
    ("default", "dev"), [("", "3306"), ('default = "dev"', "3306"), ('default = "dev"', "443")]
)
def test_a_failure_goes_as_far_as_any_allowed_value_takes_it(tmp_path, default, dev):
    variable = block(
        'variable "env"', default, condition("validation", 'contains(["dev", "qa", "prod"], var.env)')
    )

    def status(prod, *options):
        ports = f'${{var.env == "dev" ? "{dev}" : var.env == "qa" ? "3306" : "{prod}"}}'
        write(tmp_path, {"main.tf": variable + ingress(ports)})
        return gate(
            "check", "--all-values", "--select", "sg-database-ports-open", *options, cwd=tmp_path
        ).status

    assert status("3306,5432", "-o", "baseline=old.json") == 1
    assert status("3306,5432,6379", "--baseline", "old.json") == 1
    assert status("3306", "--baseline", "old.json") == 0


def test_an_unknown_that_may_be_null_does_not_excuse_leaving_the_argument_out(check):
    every_port = ingress("").replace('ports = ""', "")
    chosen = 'variable "by_name" {}\n' + ingress("").replace('""', 'lookup(var.by_name, "a", null)')
    assert {each.status for each in check(chosen).findings if each.rule == "sg-all-ports-open"} == {"unknown"}
    assert is_new(check, "sg-all-ports-open", chosen, every_port)


@pytest.mark.parametrize(
    ("head", "first", "second"),
    [
        ("", "DB_PASSWORD=Xk29-fq7", "MQ_PASSWORD=Lm41-zr8"),
        ("HOST=${huaweicloud_vpc.v.id}\\n", "DB_PASSWORD=Xk29-fq7", "echo root:Lm41-zr8 | chpasswd"),
        ("#cloud-config\\nchpasswd:\\n  list: |\\n", "    root:Xk29-fq7", "    admin:Lm41-zr8"),
    ],
)
def test_a_further_secret_in_a_script_is_new(check, head, first, second):
    def server(*lines):
        script = head + "\\n".join(lines)
        return 'resource "huaweicloud_vpc" "v" {}\n' + resource("compute_instance", f'user_data = "{script}"')

    assert is_new(check, "ecs-user-data-secret", server(first), server(first, second))
    assert not is_new(check, "ecs-user-data-secret", server(first, second), server(first, "reboot"))


@pytest.mark.parametrize(
    ("rule", "type", "body", "edit"),
    [
        (
            "iam-policy-admin",
            "identity_role_v3",
            'statement {\neffect = "Allow"\naction = var.a\n}\n'
            'statement {\neffect = "Allow"\naction = ["ecs:*:get"]\n}',
            ("ecs:*:get", "*:*:*"),
        ),
        (
            "sg-ssh-open",
            "networking_secgroup_rule_v2",
            'direction = "ingress"\nprotocol = "tcp"\nports = "80"',
            ("80", "22"),
        ),
    ],
)
def test_the_known_part_of_a_sisters_unknown_counts(check, rule, type, body, edit):
    template = f'variable "a" {{}}\nresource "opentelekomcloud_{type}" "r" {{\n{body}\n}}\n'
    assert not is_new(check, rule, template, f"# Moved\n{template}")
    assert is_new(check, rule, template, template.replace(*edit))


ITEM = 'object({ acl = optional(string, "ONE") })'


@pytest.mark.parametrize(
    ("declared", "body"),
    [
        (f"map({ITEM})", "for_each = var.a\nacl = each.value.acl"),
        (f"list({ITEM})", "count = length(var.a)\nacl = var.a[count.index].acl"),
        (f"set({ITEM})", "for_each = { for i in var.a : i.acl => i }\nacl = each.value.acl"),
        ('object({ acl = optional(string, "ONE") })', "acl = values(var.a)[0]"),
        (
            'object({ b = optional(object({ acl = optional(string, "x") }), { acl = "ONE" }) })',
            "acl = var.a.b.acl",
        ),
    ],
)
def test_a_default_within_an_unknown_variable_is_part_of_the_expression(check, declared, body):
    before = f'variable "a" {{ type = {declared} }}\n' + resource("obs_bucket", body)
    assert is_new(check, "obs-acl-public-read", before, before.replace("ONE", "public-read"))
    assert not is_new(check, "obs-acl-public-read", before, f"# a remark\n{before}")


def test_what_is_drawn_from_is_part_of_the_expression(check):
    before = 'resource "random_shuffle" "s" { input = ["private"] }\n'
    before += resource("obs_bucket", "acl = random_shuffle.s.result[0]")
    assert is_new(check, "obs-acl-public-read", before, before.replace("private", "public-read"))


def test_a_default_password_of_an_unknown_collections_items_blocks(check):
    text = 'variable "a" { type = map(object({ word = optional(string, "Zq8!plum2X") })) }\n'
    result = check(text + resource("rds_instance", "for_each = var.a\ndb { password = each.value.word }"))
    assert [each.blocking for each in result.findings if each.rule == "hardcoded-password"] == [True]
    assert "plum2X" not in report.render(result)


@pytest.mark.parametrize(
    ("test", "status"), [('contains(["dev", "prod"], var.env)', 0), ('var.env != ""', 1)]
)
def test_a_default_that_fails_is_new_once_the_other_values_are_no_longer_listed(project, test, status):
    def run(test, *options):
        variable = block('variable "env"', 'default = "dev"', condition("validation", test))
        main = variable + resource("obs_bucket", 'acl = var.env == "prod" ? "private" : "public-read"')
        return project.run({"main.tf": main}, "--all-values", *options).status

    assert run('contains(["prod", "dev"], var.env)', "-o", "baseline=known.json") == 1
    assert run(test, "--baseline", "known.json") == status
