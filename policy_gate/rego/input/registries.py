"""A provider's full name. Its host depends on the program that plans, which a template does not tell."""

import json
from collections.abc import Mapping

from policy_gate.model.stack import INSTANCE_KEY, Entity, Json, Stack
from policy_gate.rego.reads.readset import ReadSet

# Parts of names; never contacted.
TERRAFORM = "registry.terraform.io"
_OPENTOFU = "registry.opentofu.org"
_BUILT_IN = "terraform.io/builtin/terraform"


def registries_of(reads: ReadSet, stack: Stack, context: Mapping[str, Json]) -> list[str]:
    """Those that the rule was written for. It would never meet a provider of its own under another."""
    if stack.plan is not None or reads.keys.isdisjoint(("provider_name", "full_name")):
        return [TERRAFORM]
    parameters = (context.get("parameters") or {}) if "parameters" in reads.keys else {}
    texts = " ".join([*reads.names, json.dumps(parameters, default=str)]).replace("\\", "")
    return [host for host in (TERRAFORM, _OPENTOFU) if host.rpartition(".")[0] in texts] or [TERRAFORM]


def full_name(name: str, source: str | None, registry: str) -> str:
    """Of the provider that a module calls by that name, and requires from that source."""
    if source is None and name == "terraform":
        return _BUILT_IN
    parts = (source or name).lower().split("/")
    return "/".join([*(registry, "hashicorp")[: 3 - len(parts)], *parts])


def provider_of(resource: Entity, registry: str) -> str:
    configuration = INSTANCE_KEY.sub("", resource.provider).rpartition("provider.")[2]
    name = configuration.partition(".")[0] or (resource.written_type or resource.type).partition("_")[0]
    return full_name(name, resource.provider_source, registry)
