"""A sister's load balancer that is only looked up, and the order of its forwarding policies."""

import json

import pytest

from tests.support.cli import gate, write
from tests.support.hcl_text import block

OTC = "opentelekomcloud"
SSH = {"protocol": "TCP", "protocol_port": 22}


def statuses(folder, rule, name, text):
    write(folder, {name: text})
    run = gate("check", name, "-f", "json", "--no-cache", "--select", rule, cwd=folder)
    assert run.report["errors"] == []
    return [each["status"] for each in run.findings]


@pytest.mark.parametrize(
    ("lookup", "found", "listener"),
    [
        (f"{OTC}_lb_loadbalancer_v3", "id", f"{OTC}_lb_listener_v3"),
        ("flexibleengine_lb_loadbalancer_v2", "id", "flexibleengine_lb_listener_v2"),
        ("flexibleengine_elb_loadbalancers", "loadbalancers[0].id", "flexibleengine_lb_listener_v3"),
        ("g42cloud_lb_loadbalancer", "id", "g42cloud_lb_listener"),
        ("g42cloud_elb_loadbalancers", "loadbalancers[0].id", "g42cloud_elb_listener"),
        ("sbercloud_lb_loadbalancer", "id", "sbercloud_lb_listener"),
    ],
)
@pytest.mark.parametrize(("port", "expected"), [(22, ["unknown"]), (443, [])])
def test_ssh_on_a_balancer_that_is_looked_up_is_undecided(tmp_path, lookup, found, listener, port, expected):
    arguments = f"loadbalancer_id = data.{lookup}.b.{found}", 'protocol = "TCP"', f"protocol_port = {port}"
    text = block(f'data "{lookup}" "b"', 'name = "edge"') + block(f'resource "{listener}" "l"', *arguments)
    assert statuses(tmp_path, "elb-sensitive-port-public", "main.tf", text) == expected


@pytest.mark.parametrize(
    ("lookup", "values", "listener", "expected"),
    [
        (
            f"{OTC}_lb_loadbalancer_v3",
            {"public_ip": [{"address": "203.0.113.7"}]},
            f"{OTC}_lb_listener_v3",
            ["fail"],
        ),
        (f"{OTC}_lb_loadbalancer_v3", {"public_ip": []}, f"{OTC}_lb_listener_v3", ["unknown"]),
        ("sbercloud_lb_loadbalancer", {"public_ip": "203.0.113.7"}, "sbercloud_lb_listener", ["fail"]),
        ("sbercloud_lb_loadbalancer", {"public_ip": ""}, "sbercloud_lb_listener", []),
        ("flexibleengine_lb_loadbalancer_v2", {}, "flexibleengine_lb_listener_v2", ["unknown"]),
    ],
)
def test_a_plan_decides_it_if_the_lookup_has_the_address(tmp_path, lookup, values, listener, expected):
    identifier = "0a1b" * 8
    found = {"address": f"data.{lookup}.b", "mode": "data", "type": lookup, "name": "b"}
    created = {"address": f"{listener}.l", "mode": "managed", "type": listener, "name": "l"}
    change = {"actions": ["create"], "after": {"loadbalancer_id": identifier, **SSH}, "after_unknown": {}}
    state = {"root_module": {"resources": [found | {"values": {"id": identifier, **values}}]}}
    plan = {
        "format_version": "1.2",
        "resource_changes": [created | {"change": change}],
        "prior_state": {"values": state},
    }
    assert statuses(tmp_path, "elb-sensitive-port-public", "plan.json", json.dumps(plan)) == expected


@pytest.mark.parametrize(
    ("listener", "policy"),
    [(f"{OTC}_lb_listener_v3", f"{OTC}_lb_policy_v3"), ("hcs_elb_listener", "hcs_elb_l7policy")],
)
def test_a_redirect_without_a_priority_may_come_after_a_forwarding_policy(tmp_path, listener, policy):
    link, https = f"listener_id = {listener}.l.id", block("redirect_url_config", 'protocol = "HTTPS"')
    text = (
        block(f'resource "{listener}" "l"', 'protocol = "HTTP"')
        + block(f'resource "{policy}" "redirect"', link, 'action = "REDIRECT_TO_URL"', https)
        + block(f'resource "{policy}" "pool"', link, 'action = "REDIRECT_TO_POOL"')
    )
    assert statuses(tmp_path, "elb-listener-plain-http", "main.tf", text) == ["fail"]
