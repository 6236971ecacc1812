"""Building the preflight's hits, with the differences between RFS's two sites."""

from dataclasses import replace
from typing import Literal, TypeAlias

from policy_gate.model.policy import Hit
from policy_gate.source import Span

Site: TypeAlias = Literal["China", "international"]


def site_of(region: str | None) -> Site | None:
    if not region:
        return None
    return "China" if region.startswith("cn-") else "international"


def objection(rule: str, message: str, key: str, span: Span | None = None, address: str | None = None) -> Hit:
    """`key` tells a rule's findings apart, and stays the same when lines move or sizes change."""
    return Hit(rule, "fail", message, address, key=key, span=span)


def only_on(refusing: Site, site: Site | None, hit: Hit) -> list[Hit]:
    """A hit that holds on one site alone, and so is undecided while the site is not known."""
    if site is None:
        advice = "Give --region to say which site the stack deploys to."
        return [replace(hit, status="unknown", message=f"{hit.message}. {advice}")]
    return [hit] if site == refusing else []
