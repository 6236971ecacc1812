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
        ("", f"port_id = {FOUND}", found(f"instance_id = {S}.id"), ["fail"]),
        ("", f"port_id = {FOUND}", found('name = "s"'), ["unknown"]),
        ("", f"port_id = {FOUND}", found(f"depends_on = [{S}]"), ["unknown"]),
        ("", f"port_id = {FOUND}", found('name = "elsewhere"'), []),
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
