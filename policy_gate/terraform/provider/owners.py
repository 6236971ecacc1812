"""Whose port or private address an EIP is bound to, where no reference leads straight to the owner."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from policy_gate.limits import check_deadline
from policy_gate.model.stack import Entity, Hole, Link, names_of
from policy_gate.terraform.provider.names import assigns_ids, texts_at
from policy_gate.values.marks import Cause, Reference

# Types go by the ends of their names, which the sister providers share.
_BINDER = re.compile(r"_(eip(v3)?|floatingip)(_\w*associate)?(_v\d)?$|_vpc_bandwidth_associate$")
_PORT = re.compile(r"_(port|network_interface)s?(_v\d)?$")
_FORWARDER = re.compile(r"_dnat_|_associate")  # it only repeats another's port or address

# The arguments in which a resource is given its own address or port.
_HELD = {
    "address": (
        *("fixed_ip", "fixed_ip.ip_address", "fixed_ip_v4", "ipv4_address", "lb_ip_address", "private_ip"),
        *("private_write_ip", "vip_address", "network.fixed_ip_v4", "network.fixed_ip_v6", "nics.ip_address"),
        *("floating_ip", "master_private_ip", "slave_private_ip", "subnet_address", "new_tenant_ips"),
    ),
    "port": ("network.port", "nics.port_id", "port_id"),
}
# The arguments by which a binding or a lookup picks its target, and what each takes.
_BOUND = {
    "fixed_ip": "address",
    "port_id": "port",
    "publicip.port_id": "port",
    "associate_instance_id": "port",
    "associate_instance.instance_id": "id",
    "global_eip_segment.instance_id": "id",
}
_LOOKED_UP = {
    **dict.fromkeys(("fixed_ip", "fixed_ips", "fixed_ip_v4", "ip_address"), "address"),
    **dict.fromkeys(("port_id", "interface_id"), "port"),
    **dict.fromkeys(("device_id", "instance_id", "loadbalancer_id", "mac_address"), "id"),
    **dict.fromkeys(("cluster_id", "desktop_id", "server_id"), "id"),
}
_SUBNETS = ("network_id", "subnet_id", "network.uuid", "nics.subnet_id", "ipv4_subnet_id", "vip_subnet_id")
_MOST_OWNERS = 64  # linking all to all would not be linear


@dataclass
class _Holders:
    """The resources that are given an address, or those that are given a port."""

    by_text: dict[str, list[Entity]] = field(default_factory=lambda: defaultdict(list))
    by_port: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by the port's address
    unknown: dict[tuple[str, str], Link] = field(default_factory=dict)  # one of each type and argument
    causes: set[Cause] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)
    has_unlinked: bool = False  # one is given an unknown that may be anyone's


@dataclass
class _Search:
    """What one argument of a binding leads to."""

    owners: dict[str, str] = field(default_factory=dict)  # the attribute referred to, or "", by address
    possible: list[Link] = field(default_factory=list)
    is_open: bool = False


class Owners:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._holders: dict[str, _Holders] = defaultdict(_Holders)
        self._binders: list[Entity] = []
        for entity in entities.values():
            check_deadline()
            if entity.section == "resources" and _BINDER.search(entity.type):
                self._binders.append(entity)
            elif entity.section == "resources" and not _FORWARDER.search(entity.type):
                for kind, attributes in _HELD.items():
                    for attribute in attributes:
                        self._hold(self._holders[kind], entity, attribute)

    def _hold(self, holders: _Holders, entity: Entity, attribute: str) -> None:
        for text in filter(None, texts_at(entity.values, attribute)):
            holders.by_text[text].append(entity)
            holders.addresses.add(entity.address)
        for link in entity.refs.get(attribute, ()):
            if _PORT.search(link.type):
                holders.by_port[link.address].append(entity.address)
        for hole in entity.holes_over(attribute) if entity.holes else ():
            holders.has_unlinked |= not hole.linked
            holders.causes |= hole.causes
            holders.addresses.add(entity.address)
            if entity.open_name(attribute):
                link = Link(entity.section, entity.type, entity.address, attribute)
                holders.unknown.setdefault((entity.type, attribute), link)

    def bound(self) -> Iterator[tuple[Entity, str, list[Reference]]]:
        """Each binding and argument, with the owners that it lacks a link to.

        An owner that it only might have goes into its `may_name`, or leaves its unknown unlinked.
        """
        for binder in self._binders:
            check_deadline()
            for attribute, kind in _BOUND.items():
                search = _Search()
                self._follow(binder, attribute, kind, search)
                possible = ((attribute, link) for link in search.possible)
                binder.may_name = list(dict.fromkeys([*binder.may_name, *possible]))
                if search.is_open:
                    opened = _holes_at(binder, attribute)
                    binder.holes = [h._replace(linked=False) if h in opened else h for h in binder.holes]
                linked = {link.address for link in binder.refs.get(attribute, ())}
                if found := [Reference(*each) for each in search.owners.items() if each[0] not in linked]:
                    yield binder, attribute, found

    def _follow(self, entity: Entity, attribute: str, kind: str, search: _Search) -> None:
        holders, links = self._holders[kind], entity.refs.get(attribute, ())
        for link in links:
            self._reach(link.address, link.attribute, search)
        is_told = any(link.address in holders.addresses or _PORT.search(link.type) for link in links)
        for text in filter(None, () if is_told else texts_at(entity.values, attribute)):
            sharing = holders.by_text.get(text.removeprefix("ip_address="), [])[:_MOST_OWNERS]
            for owner in sharing:
                if kind != "address" or not _are_apart(entity, owner):
                    self._reach(owner.address, "", search)
            if not sharing and not any(link.attribute.endswith(("id", "ip", "ips")) for link in links):
                search.possible += holders.unknown.values()
        for hole in _holes_at(entity, attribute):
            # What is worked out from a subnet's range, or read from another stack, may be anyone's.
            is_chosen = any(cause.kind != "computed" or cause in holders.causes for cause in hole.causes)
            search.is_open |= not hole.linked or (is_chosen and not is_told and bool(holders.addresses))

    def _reach(self, address: str, attribute: str, search: _Search) -> None:
        if address in search.owners:
            return
        search.owners[address] = attribute
        entity, of_ports = self._entities[address], self._holders["port"]
        for holder in of_ports.by_port.get(address, [])[:_MOST_OWNERS]:
            self._reach(holder, "", search)
        is_free_port = (
            entity.section == "resources" and _PORT.search(entity.type) and address not in of_ports.by_port
        )
        search.is_open |= bool(is_free_port) and of_ports.has_unlinked
        if entity.section == "data_sources" and assigns_ids(entity.type):
            given = [name for name in _LOOKED_UP if name in entity.values or _holes_at(entity, name)]
            if "_cce_node" in entity.type:  # a node's address is not that of its cluster's API server
                given = [name for name in given if name != "cluster_id"]
            search.is_open |= not given and bool(_PORT.search(entity.type))
            for name in given:
                self._follow(entity, name, _LOOKED_UP[name], search)


def _holes_at(entity: Entity, attribute: str) -> list[Hole]:
    names = tuple(attribute.split("."))
    return [hole for hole in entity.holes if hole.path[:1] == names[:1] and names_of(hole.path) == names]


def _are_apart(one: Entity, other: Entity) -> bool:
    """Whether they are in different subnets of the stack, where the same address is no tie."""
    first, second = _subnet_of(one), _subnet_of(other)
    return None not in (first, second) and first != second


def _subnet_of(entity: Entity) -> str | None:
    links = (link for name in _SUBNETS for link in entity.refs.get(name, ()))
    subnets = {link.address for link in links if link.section == "resources" and "_subnet" in link.type}
    blocks = (entity.values.get(name) for name in ("network", "nics"))
    has_several = any(isinstance(each, list) and len(each) > 1 for each in blocks)
    return subnets.pop() if len(subnets) == 1 and not has_several else None
