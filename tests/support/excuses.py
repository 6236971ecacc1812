"""Whether one template's baseline excuses another's findings."""

from policy_gate.reports import baseline as compact
from policy_gate.verdict.baseline import Baseline


def is_new(check, rule, before, after):
    """Whether the rule has an open finding against the earlier template's baseline. It finds some in both."""
    earlier = check(before)
    later = check(after, Baseline.parse(compact.render(earlier).encode(), "baseline"))
    found = [each for each in later.findings if each.rule == rule]
    assert found
    assert rule in earlier.rules
    return any(each.is_open for each in found)


def resource(kind, body, name="r"):
    return f'resource "huaweicloud_{kind}" "{name}" {{\n{body}\n}}\n'


def ingress(ports, protocol='"tcp"', remote='"0.0.0.0/0"'):
    body = f'direction = "ingress"\nports = "{ports}"\nprotocol = {protocol}\nremote_ip_prefix = {remote}'
    return resource("networking_secgroup_rule", body)
