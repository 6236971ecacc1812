"""A finding on what allows was excused with what denies in place."""

import json

import pytest

from policy_gate.reports import baseline as compact
from policy_gate.verdict.baseline import Baseline
from tests.support.excuses import ingress, is_new, resource
from tests.support.hcl_text import block

AROUND = 'variable "a" {}\nvariable "b" {}\nresource "huaweicloud_networking_secgroup" "g" { name = "g" }\n'
GROUP = "security_group_id = huaweicloud_networking_secgroup.g.id"


def entry(action, ports=None, rest="", protocol="tcp"):
    ports = f"destination_port = {ports}" if ports else ""
    body = f'action = "{action}"\nip_version = 4\nprotocol = "{protocol}"\n{ports}\n{rest}'
    return block("ingress_rules", body)


def acl(*blocks):
    return resource("vpc_network_acl", "\n".join(blocks))


def named(name, template):
    return template.replace('"r" {', f'"{name}" {{', 1)


def group_rule(rest, ports="22"):
    return ingress(ports, remote=f'"0.0.0.0/0"\n{GROUP}\n{rest}')


def group(*denials):
    others = (named(f"d{n}", group_rule(f'action = "deny"\n{each}')) for n, each in enumerate(denials))
    return group_rule("priority = 10") + "".join(others)


def listed(*order):
    rules = (
        named(each, resource("network_acl_rule", f'action = "{each}"\nprotocol = "tcp"')) for each in order
    )
    ids = ", ".join(f"huaweicloud_network_acl_rule.{each}.id" for each in order)
    return "".join(rules) + resource("network_acl", f"inbound_rules = [{ids}]")


def firewall(action, status=1):
    body = f'object_id = "o"\nstatus = {status}\naction_type = {action}\nsource_addresses = ["0.0.0.0/0"]'
    return named(f"r{action}", resource("cfw_acl_rule", body))


def hba(*methods):
    body = 'type = "host"\ndatabase = "all"\nuser = "all"\naddress = "0.0.0.0/0"\nmethod = "%s"'
    return resource("rds_pg_hba", "\n".join(block("host_based_authentications", body % x) for x in methods))


def listener(rest):
    body = (
        f'loadbalancer_id = huaweicloud_elb_loadbalancer.r.id\nprotocol = "TCP"\nprotocol_port = 22\n{rest}'
    )
    return resource("elb_loadbalancer", 'ipv4_eip_id = "e"') + resource("elb_listener", body)


def policy(*denials, **allowed):
    allow = {"Effect": "Allow", "Principal": {"ID": ["*"]}, **(allowed or {"Action": ["GetObject"]})}
    deny = {"Effect": "Deny", "Action": ["GetObject"], "Resource": ["b/*"]}
    document = {"Statement": [allow, *(deny | each for each in denials)]}
    return resource("obs_bucket_policy", f"policy = jsonencode({json.dumps(document)})")


def subnets(*ids):
    return acl(SSH, *(block("associated_subnets", f'subnet_id = "{each}"') for each in ids))


def addresses(item):
    return resource("vpc_address_group", f"addresses = [{item}]")


def by_group(template):
    return addresses("var.a") + template.replace('remote_ip_prefix = "0.0.0.0/0"', f"remote_{IN_GROUP}", 1)


IN_GROUP = "address_group_id = huaweicloud_vpc_address_group.r.id"
GROUPED = entry("allow", '"22"', f"source_ip_{IN_GROUP}")
PARTLY = entry("deny", '"22"', 'destination_ip_address = "10.0.0.0/24"')
ANY, SSH, SQL = entry("allow", protocol="any"), entry("allow", '"22"'), entry("deny", '"3306"')
EVERYONE = {"Principal": {"ID": ["*"]}}


@pytest.mark.parametrize(
    ("rule", "milder", "worse"),
    [
        ("acl-allow-all", acl(SQL, ANY), acl(ANY)),
        ("acl-allow-all", acl(SQL, ANY), acl(ANY, SQL)),
        ("acl-allow-all", acl(entry("deny", '"3306,6379"'), ANY), acl(SQL, ANY)),
        ("acl-allow-all", acl(entry("deny", '"3000-4000"'), ANY), acl(SQL, ANY)),
        ("acl-allow-all", acl(SQL, ANY), acl(entry("deny", '"3306"', 'source_port = "1"'), ANY)),
        ("acl-allow-all", acl(entry("deny", "var.a"), ANY), acl(ANY)),
        (
            "acl-admin-ports-open",
            *(acl(entry("deny", '"22"', f'destination_ip_address = "10.0.0.0/{n}"'), SSH) for n in (16, 24)),
        ),
        ("acl-admin-ports-open", subnets("a"), subnets("a", "b")),
        ("acl-admin-ports-open", listed("deny", "allow"), listed("allow", "deny")),
        ("sg-ssh-open", group(""), group()),
        ("sg-ssh-open", *(each.replace('"tcp"', '"0"', 1) for each in (group(""), group()))),
        ("sg-address-group-open", by_group(group("")), by_group(group())),
        (
            "acl-admin-ports-open",
            *(addresses("var.a") + acl(*x) for x in ((PARTLY, GROUPED), (GROUPED, PARTLY))),
        ),
        (
            "acl-admin-ports-open",
            *(addresses("var.a") + subnets(*each).replace(SSH, GROUPED) for each in ("a", "ab")),
        ),
        ("acl-admin-ports-open", *(addresses(x) + acl(GROUPED) for x in ('"17.0.0.0/8"', '"0.0.0.0/0"'))),
        ("sg-ssh-open", group("priority = 10"), group("priority = 11")),
        ("sg-ssh-open", group(""), group("count = var.a")),
        ("sg-ssh-open", group(""), group("priority = var.a")),
        ("cfw-inbound-open", firewall(0) + firewall(1), firewall(0) + firewall(1, status=0)),
        ("rds-pg-hba-weak", hba("reject", "trust"), hba("trust", "reject")),
        ("elb-sensitive-port-public", listener('access_policy = "black"\nip_group = "g"'), listener("")),
        ("obs-policy-public-read", policy(EVERYONE), policy({"NotPrincipal": {"ID": ["app"]}})),
        ("obs-policy-public-read", *(policy({"NotPrincipal": {"ID": list(each)}}) for each in ("a", "ab"))),
        ("obs-policy-public-read", policy(EVERYONE), policy({"Principal": {"Service": ["*"]}})),
        ("obs-policy-public-read", policy(EVERYONE), policy(EVERYONE | {"Action": []})),
    ],
)
def test_to_deny_less_is_new_and_to_deny_more_is_not(check, rule, milder, worse):
    assert is_new(check, rule, AROUND + milder, AROUND + worse)
    assert not is_new(check, rule, AROUND + worse, AROUND + milder)


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("acl-allow-all", *(acl(entry("deny", each), ANY) for each in ("var.a", "var.b"))),
        (
            "acl-allow-all",
            *(
                addresses(each) + acl(entry("allow", None, f"source_ip_{IN_GROUP}", "any"))
                for each in ('"17.0.0.0/8"', '"0.0.0.0/0"')
            ),
        ),
        (
            "obs-policy-public-read",
            policy({"NotPrincipal": {"ID": ["app"]}}),
            policy({"Principal": {"ID": ["leaver"]}}),
        ),
        ("obs-policy-public-read", policy(), policy(NotAction=["DeleteBucket"])),
        ("obs-policy-public-read", policy(EVERYONE), policy(EVERYONE | {"Resource": []})),
        (
            "obs-policy-public-read",
            *(policy(EVERYONE | {"Condition": {"StringEquals": {"UserName": each}}}) for each in "a*"),
        ),
    ],
)
def test_to_deny_something_else_is_new(check, rule, before, after):
    assert is_new(check, rule, AROUND + before, AROUND + after)


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("acl-admin-ports-open", acl(SQL, SSH), acl(SSH)),
        ("acl-admin-ports-open", acl(SQL, entry("allow", '"22,3306"')), acl(SSH)),
        ("acl-allow-all", acl(ANY, SQL), acl(ANY)),
        ("acl-allow-all", acl(entry("deny", '"3306,6379"'), ANY), acl(entry("deny", '"6379"'), SQL, ANY)),
        (
            "acl-allow-all",
            acl(SQL, ANY),
            acl(entry("deny", '"3306"', 'source_ip_address = "0.0.0.0/0"'), ANY),
        ),
        ("sg-ssh-open", group(""), group('description = "Why"').replace('"d0"', '"other"')),
        (
            "sg-ssh-open",
            *(each.replace(GROUP, 'security_group_id = "x"', 1) for each in (group(""), group())),
        ),
        ("sg-ssh-open", group_rule(""), group_rule(block("timeouts", 'delete = "5m"'))),
        ("sg-ssh-open", group_rule(""), group_rule('action = "allow"\npriority = 1')),
    ],
)
def test_an_edit_that_lets_nothing_in_stays_excused(check, rule, before, after):
    assert not is_new(check, rule, AROUND + before, AROUND + after)


@pytest.mark.parametrize("field", ["source_ip_address", "source_port", "source_ip_address_group_id"])
def test_no_secret_of_a_denial_is_stored(check, field):
    template = acl(entry("deny", '"3306"', f'{field} = sensitive("%s")'), ANY)
    one, other = (compact.render(check(template % each)) for each in ("10.1.2.3", "10.4.5.6"))
    assert "denied" in one
    assert one == other


@pytest.mark.parametrize("enabled", ["false", "var.a"])
def test_an_acl_that_is_turned_off_denies_nothing(check, enabled):
    assert is_new(
        check, "acl-allow-all", AROUND + acl(SQL, ANY), AROUND + acl(f"enabled = {enabled}", SQL, ANY)
    )


def test_a_waiver_on_an_unknown_block_does_not_cover_the_entries_after_it(check):
    def states(template, baseline=None):
        found = (each for each in check(AROUND + template, baseline).findings if "admin" in each.rule)
        return {each.path[1]: each.status for each in found}

    unknown = block('dynamic "ingress_rules"', "for_each = var.a", block("content", 'action = "deny"'))
    later = entry("allow", '"22"'), entry("allow", '"443"'), entry("allow", protocol="any")
    waived = acl(f"# policy-gate:waive acl-* Reviewed\n{unknown}", *later)
    assert states(waived) == {0: "waived", 1: "unknown", 3: "unknown"}
    first = f"# policy-gate:waive acl-* Reviewed\n{unknown}"
    for second, status in ((unknown, "unknown"), (first, "waived")):  # these share one finding
        assert {each.status for each in check(AROUND + acl(first, second)).findings if each.undecided} == {
            status
        }

    stored = json.loads(compact.render(check(AROUND + acl(unknown, *later))))
    stored["findings"] = [each for each in stored["findings"] if "denied" not in each["extent"]]
    for each in stored["findings"]:  # as in version 0.1.0, where one finding stood for all three
        del each["extent"]
    baseline = Baseline.parse(json.dumps(stored).encode(), "baseline")
    assert states(acl(unknown, *later), baseline) == dict.fromkeys((0, 1, 3), "baselined")


def test_an_entrys_description_does_not_count(check):
    def entries(text, more=""):
        rest = f'description = "{text}"\n{more}'
        return AROUND + acl(entry("allow", rest=rest, protocol="any"), entry("allow", "var.a", rest))

    def open_ones(template):
        return {each.rule for each in check(template, baseline).findings if each.is_open}

    baseline = Baseline.parse(compact.render(check(entries("Old"))).encode(), "baseline")
    assert open_ones(entries("New")) == set()
    assert open_ones(entries("New", 'source_port = "1-9"')) == {"acl-allow-all", "acl-admin-ports-open"}
