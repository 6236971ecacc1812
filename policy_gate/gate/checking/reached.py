"""What an opening leads to, where another resource lists that: a group's members, or a listener's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from policy_gate.model.stack import AttributePath, Entity, Link
from policy_gate.terraform.provider.names import value_at

_GROUP = re.compile(r"huaweicloud_(\w+_(address|service|domain_name)|identity(v5|center)?)_group(_v3)?")
# A finding on one of these does its harm through the grants that name it.
USED_BY_GRANTS = re.compile(r"huaweicloud_(\w+_address_group|identity\w*_(role|policy|permission_set)(_v3)?)")
_MEMBERS = ("addresses", "ip_addresses", "ip_extra_set", "domain_names")
_OF_MEMBER = ("address", "protocol", "source_port", "dest_port", "users", "user_id_list", "member_id")
_ORIGIN = re.compile(r"source|remote")  # the rules judge those themselves
# By a type and the argument that a finding is on: the arguments that say what is then open.
_OPENED = {
    ("huaweicloud_apig_api", "security_authentication"): ("request_method", "request_path", "matching"),
    ("huaweicloud_api_gateway_api", "auth_type"): ("request_method", "request_uri"),
    ("huaweicloud_obs_bucket_object", "acl"): ("bucket", "key"),
    ("huaweicloud_compute_interface_attach", "ipv6_bandwidth_id"): ("instance_id",),
    **{
        (f"huaweicloud_{kind}", "protocol_port"): ("loadbalancer_id",)
        for kind in ("elb_listener", "elb_listener_copy", "lb_listener")
    },
}

Reached = tuple[str, Entity, str]  # a name for the term, and the entity and argument that hold its items


def opened_by(entity: Entity, argument: str, entities: Mapping[str, Entity]) -> Iterator[Reached]:
    """For a type that does more than grant, so that not all of its arguments count."""
    names = _OPENED.get((entity.type, argument), ())
    yield from ((name, entity, name) for name in names)
    if "loadbalancer_id" in names:
        for pool in _among(chain(entity.referrers, *entity.refs.values()), "_pool", entities):
            yield from (
                ("(members)", each, "address") for each in _among(pool.referrers, "_member", entities)
            )


def in_groups(entity: Entity, entry: AttributePath, entities: Mapping[str, Entity]) -> Iterator[Reached]:
    """The members of the groups that a grant names. A link does not say which entry of a list makes it."""
    for attribute, links in entity.refs.items():
        first, _, rest = attribute.partition(".")
        if _ORIGIN.search(attribute) or (
            entry and not (first == entry[0] and _is_set(entity, (*entry, rest)))
        ):
            continue
        for group in _among((link for link in links if _GROUP.fullmatch(link.type)), "", entities):
            yield from ((f"{attribute} holds", group, name) for name in _MEMBERS)
            others = (link for link in group.referrers if link.type != entity.type)
            for member in _among(others, ("_member", "_membership"), entities):
                yield from ((f"{attribute} holds {name}", member, name) for name in _OF_MEMBER)


def _is_set(entity: Entity, path: AttributePath) -> bool:
    return bool(value_at(entity.values, path)) or any(hole.path == path for hole in entity.holes)


def _among(
    links: Iterable[Link], ending: str | tuple[str, ...], entities: Mapping[str, Entity]
) -> Iterator[Entity]:
    return (
        entities[link.address] for link in links if link.type.endswith(ending) and link.address in entities
    )
