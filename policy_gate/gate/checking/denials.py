"""The deny entries that are tried before an entry that allows. Its finding was excused with them in place.

No rule need read them. What an entry matches is a `Traffic`, in which a field that is left out means "any".
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from policy_gate.gate.checking.terms import LABELS, Terms
from policy_gate.model.stack import AttributePath, Entity, Json
from policy_gate.terraform.provider.names import value_at
from policy_gate.verdict.extent import Traffic, digest, may_overlap


class _List(NamedTuple):
    """A kind of list of allow and deny entries."""

    action: str = "action"
    denying: Json = "deny"
    blocks: tuple[str, ...] = ()  # its entries are these nested blocks, in order
    owner: str = ""  # or the resources that have the same value here
    listed_in: tuple[str, ...] = ()  # or those whose IDs another resource lists here, in order


class Before(NamedTuple):
    allowed: Traffic  # what an entry is known to be confined to
    denied: list[Traffic]  # what earlier entries deny of that
    unknowns: list[tuple[str, AttributePath]]  # of those entries


_LISTED = _List(listed_in=("inbound_rules", "outbound_rules", "rules"))
_FIREWALL = _List("action_type", 1, owner="object_id")
_LISTS = {
    "huaweicloud_vpc_network_acl": _List(blocks=("ingress_rules", "egress_rules")),
    "huaweicloud_rds_pg_hba": _List("method", "reject", blocks=("host_based_authentications",)),
    "huaweicloud_networking_secgroup_rule": _List(owner="security_group_id"),
    "huaweicloud_iec_network_acl_rule": _List(owner="network_acl_id"),
    "huaweicloud_cfw_acl_rule": _FIREWALL,
    "huaweicloud_cfw_protection_rule": _FIREWALL,
    "huaweicloud_network_acl_rule": _LISTED,
    "huaweicloud_fw_rule_v2": _LISTED,
}
_LISTENER, _ADMITTING = "huaweicloud_elb_listener", ("access_policy", "protocol_port")
_IGNORED = LABELS | {"id", "rule_id", "policy_id", "tenant_id", "region", "rule_hit_count"}
_VERSIONS = ("ip_version", "ethertype", "address_type")
_WORDS = ("protocol", "direction", *_VERSIONS)  # of these, each value excludes the others
_PROTOCOLS = {"6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6", "0": "any", "-1": "any"}
_SWITCHES: dict[str, Json] = {"enabled": True, "status": 1}


class Denials:
    """For the hits on one stack."""

    def __init__(self, entities: Mapping[str, Entity], terms: Terms) -> None:
        self._entities, self._terms = entities, terms
        self._owned, self._denied = cache(self._by_owner), cache(self._denied_by)

    def before(self, entity: Entity, path: AttributePath) -> Before:
        """For the entry on this path."""
        if entity.type == _LISTENER and path and path[0] in _ADMITTING:
            return Before({}, self._blacklist(entity), [])
        kind = _LISTS.get(entity.type)
        if kind is None or not path or path[0] in LABELS:
            return Before({}, [], [])
        own: AttributePath = ()
        if not kind.blocks:
            earlier = [(each.address, own) for each in self._earlier_resources(entity, kind)]
        elif path[0] in kind.blocks and path[1:] and isinstance(path[1], int):
            own, earlier = path[:2], [(entity.address, (path[0], index)) for index in range(path[1])]
        else:
            return Before({}, [], [])
        fields = self._traffic(entity, own).items()
        allowed = {name: items for name, items in fields if not any(each.startswith("#") for each in items)}
        denied = [
            (place, each) for place in earlier for each in self._denied(*place) if may_overlap(each, allowed)
        ]
        found = {digest(each): each for _, each in denied}
        unknowns = [
            (address, hole.path)
            for address, at in {place for place, _ in denied}
            for hole in self._entities[address].holes
            if hole.path[: len(at)] == at != hole.path and hole.path[len(at)] not in _IGNORED
        ]
        return Before(allowed, [found[key] for key in sorted(found)], unknowns)

    def _blacklist(self, listener: Entity) -> list[Traffic]:
        values = listener.values
        if values.get("access_policy") != "black" or values.get("ip_group_enable") == "false":
            return []
        return [{"ip_group": self._terms.items(listener, ("ip_group",))}]

    def _earlier_resources(self, entity: Entity, kind: _List) -> Iterator[Entity]:
        """Where the order is not known, all the others."""
        if kind.owner and (owned := self._owned(entity.type)):
            for other in owned.get(tuple(self._terms.items(entity, (kind.owner,), by_id=True)), ()):
                if other is not entity and _priority(other, 1) <= _priority(entity, 100):
                    yield other
        for link in (each for each in entity.referrers if each.attribute in kind.listed_in):
            holder = self._entities[link.address]
            order = self._terms.items(holder, (link.attribute,), by_id=True)
            own = self._terms.id_of(entity.address)
            later = set(order[order.index(own) :]) - set(order[: order.index(own)]) if own in order else {own}
            for each in holder.refs.get(link.attribute, ()):
                if each.type == entity.type and self._terms.id_of(each.address) not in later:
                    yield self._entities[each.address]

    def _by_owner(self, type: str) -> dict[tuple[str, ...], list[Entity]]:
        found = defaultdict(list)
        for each in self._entities.values():
            if each.type == type and each.section == "resources" and self._denied(each.address, ()):
                found[tuple(self._terms.items(each, (_LISTS[type].owner,), by_id=True))].append(each)
        return found

    def _denied_by(self, address: str, at: AttributePath) -> list[Traffic]:
        """One for each port, so that entries can be split and joined. None if it surely denies nothing."""
        entity = self._entities[address]
        kind, values = _LISTS[entity.type], _entry(entity, at)
        if values.get(kind.action) != kind.denying and not _is_unknown(entity, (*at, kind.action)):
            return []
        switched = {**values, "enabled": entity.values.get("enabled")} if at else values  # a list as a whole
        if any(switched.get(name) not in (None, on) for name, on in _SWITCHES.items()):
            return []
        traffic = self._traffic(entity, at)
        for name in (kind.action, "priority", *_SWITCHES):  # it then denies only while these stay the same
            if _is_unknown(entity, (*at, name)):
                traffic[name] = self._terms.items(entity, (*at, name))
        if at and _is_unknown(entity, ("enabled",)):
            traffic["enabled"] = self._terms.items(entity, ("enabled",))
        if entity.stand_in and not at:
            traffic["(instances)"] = [self._terms.instances(entity)]
        ports = next((name for name in ("destination_port", "ports") if name in traffic), None)
        return [{**traffic, ports: [each]} for each in traffic[ports]] if ports else [traffic]

    def _traffic(self, entity: Entity, at: AttributePath) -> Traffic:
        kind, values = _LISTS[entity.type], _entry(entity, at)
        unknown = {
            str(hole.path[len(at)]) for hole in entity.holes if hole.path[: len(at)] == at != hole.path
        }
        traffic: Traffic = {}
        skipped = {*_IGNORED, *_SWITCHES, kind.action, kind.owner, "priority"}
        for name in sorted((values.keys() | unknown) - skipped):
            items = self._terms.items(entity, (*at, name))
            if name not in unknown and self._terms.is_plain(entity, (*at, name), values[name]):
                items = _readable(name, values, items)
            if items:
                traffic[name] = items
        first, last = (traffic.get(f"port_range_{end}", [""])[0] for end in ("min", "max"))
        if first.isdigit() and last.isdigit():
            del traffic["port_range_min"], traffic["port_range_max"]
            traffic.setdefault("ports", [f"{first}-{last}"])
        return traffic


def _readable(name: str, values: dict[str, Json], items: list[str]) -> list[str]:
    """Ports and words in place of their digests, and nothing for what means "any"."""
    value = values[name]
    text = str(value).lower()
    text = _PROTOCOLS.get(text, text) if name == "protocol" else text
    is_everywhere = text in ("0.0.0.0/0", "::/0") and any(map(values.get, _VERSIONS))
    if not items or text in ("any", "all") or is_everywhere or (name.startswith("port_range") and not value):
        return []
    if name in _WORDS:
        return [text]
    if name.endswith(("port", "ports", "port_range_min", "port_range_max")):
        return sorted(each.strip() for each in text.split(","))
    return [f"#{digest(items)}"] if name == "address" and values.get("mask") else sorted(items)


def _entry(entity: Entity, at: AttributePath) -> dict[str, Json]:
    found = value_at(entity.values, at)
    return found if isinstance(found, dict) else {}


def _is_unknown(entity: Entity, path: AttributePath) -> bool:
    return any(hole.path and hole.path == path[: len(hole.path)] for hole in entity.holes)


def _priority(rule: Entity, if_unknown: int) -> float:
    """A smaller one goes first, and a deny wins a tie."""
    value = rule.values.get("priority")
    return (
        if_unknown if _is_unknown(rule, ("priority",)) else value if isinstance(value, int) and value else 1
    )
