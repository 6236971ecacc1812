"""Whether one template's baseline excuses another's findings."""

from policy_gate.reports import baseline as compact
from policy_gate.verdict.baseline import Baseline
from tests.support.cli import gate, write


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


def denying(body):
    return f"package main\n\ndeny contains msg if {{\n{body}\n}}\n"


def status_after(folder, before, after):
    """Of a check with the rules in `policy`, against the baseline of the earlier files."""
    options = ("check", "--policy", "policy")
    assert gate(*options, "-o", "baseline=known.json", cwd=write(folder, before)).status == 1
    return gate(*options, "--baseline", "known.json", cwd=write(folder, after)).status
