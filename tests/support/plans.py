"""Builds small plans by hand, and reads them."""

import json

from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import Limits
from policy_gate.terraform.plan.reader import read_plan
from policy_gate.terraform.provider.facts import ProviderFacts


def constant(value):
    return {"constant_value": value}


def refers(*texts):
    """As a plan lists references: each is followed by its resource."""
    listed = [
        [text] if text.startswith(("var.", "local.", "terraform.")) else [text, text.rpartition(".")[0]]
        for text in texts
    ]
    return {"references": [text for each in listed for text in each]}


def resource(address, after, unknown=None, **expressions):
    kind, name = address.split(".")
    common = {"address": address, "mode": "managed", "type": kind, "name": name}
    change = {"actions": ["create"], "after": after, "after_unknown": {"id": True, **(unknown or {})}}
    return {**common, "change": change}, {**common, "expressions": expressions}


def stack_of(*resources, variables=None, providers=None, **more):
    plan = {
        "format_version": "1.2",
        "variables": {name: {"value": value} for name, value in (variables or {}).items()},
        "resource_changes": [change for change, _ in resources],
        "configuration": {
            "provider_config": providers or {},
            "root_module": {"resources": [block for _, block in resources]},
        },
    }
    return read_plan(
        snapshot_of_bytes("plan.json", json.dumps(plan | more).encode(), Limits()), ProviderFacts()
    )


def holes(entity):
    return {hole.path: (hole.is_set, hole.linked) for hole in entity.holes}
