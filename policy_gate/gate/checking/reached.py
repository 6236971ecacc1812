"""What an opening leads to, where another resource lists that: a group's members, or a listener's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from policy_gate.model.stack import AttributePath, Entity, Link, names_of
from policy_gate.terraform.provider.names import strings_in, value_at
from policy_gate.verdict.extent import HOLDS

# The types that list members in their own arguments, as an agency lists those whom it trusts.
_GROUP = re.compile(r"huaweicloud_(\w+_(address|service|domain_name)_group|identity\w*_agency(_v3)?)")
_MEMBERS = (
    "addresses",
    "ip_addresses",
    "ip_extra_set",
    "domain_names",
    "trust_policy",
    "delegated_domain_name",
)
# The types that put a member into a group or permission set, the arguments that say which, and the member's.
_LISTING = re.compile(r"huaweicloud_\w+_(group_member(ship)?|account_assignment)(_v3)?")
_FEDERATING = re.compile(
    r"huaweicloud_identity_provider_(conversion|mapping)"
)  # they name groups within rules
_INTO = ("group", "group_id", "permission_set_id")
_OF_MEMBER = (
    *("address", "protocol", "source_port", "dest_port"),
    *("users", "user_id_list", "member_id", "principal_id", "target_id"),
    *("provider_id", "conversion_rules", "mapping_rules"),
)
# A finding on one of these does its harm through the grants that name it.
USED_BY_GRANTS = re.compile(
    r"huaweicloud_(\w+_address_group|organizations_policy|identity\w*_(role|policy|permission_set)(_v3)?)"
)
_ORIGIN = re.compile(r"source|remote")  # the rules judge those themselves
# By a type and the argument that a finding is on: the arguments that say what is then open.
_OPENED = {
    ("huaweicloud_apig_api", "security_authentication"): (
        *("request_method", "request_path", "matching", "group_id"),
        *("web", "web_policy", "func_graph", "func_graph_policy"),
    ),
    ("huaweicloud_api_gateway_api", "auth_type"): (
        *("request_method", "request_uri", "group_id"),
        *("http_backend", "function_backend"),
    ),
    ("huaweicloud_fgs_trigger", "apig"): ("function_urn",),
    ("huaweicloud_obs_bucket_object", "acl"): ("bucket", "key", "source"),
    ("huaweicloud_fgs_function_trigger", "event_data"): ("function_urn",),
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
                (f"pool{HOLDS}", each, "address") for each in _among(pool.referrers, "_member", entities)
            )


class Groups:
    """A group may be named by a link, by an equal ID, or by a lookup. An unknown may name any."""

    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._listed: dict[str, list[Entity]] = defaultdict(list)
        for entity in entities.values():
            for argument in _INTO if _LISTING.fullmatch(entity.type) else ():
                keys = [*self._named(entity, argument)]
                for key in (*keys, _service(entity)) if keys else ():
                    self._listed[key].append(entity)
            for key in _groups_in_rules(entity) if _FEDERATING.fullmatch(entity.type) else ():
                self._listed[key].append(entity)

    def members(self, entity: Entity, entry: AttributePath) -> Iterator[Reached]:
        """Of the groups that a grant names. A link does not say which entry of a list makes it."""
        for attribute in {*entity.refs, *_INTO, "principal_id"}:
            first, _, rest = attribute.partition(".")
            is_other_entrys = entry and not (first == entry[0] and _is_set(entity, (*entry, rest)))
            if _ORIGIN.search(attribute) or is_other_entrys:
                continue
            links = (link for link in entity.refs.get(attribute, ()) if _GROUP.fullmatch(link.type))
            for group in _among(links, "", self._entities):
                yield from ((f"{attribute}{HOLDS}", group, name) for name in _MEMBERS)
            for member in self._within(entity, attribute):
                for each in (member, *self._within(member, "principal_id")):
                    yield from ((f"{attribute}{HOLDS} {name}", each, name) for name in _OF_MEMBER)

    def _within(self, entity: Entity, argument: str) -> list[Entity]:
        keys, unknown = set(self._named(entity, argument)), f"{_service(entity)}?"
        if keys and (argument in (*_INTO, "principal_id") or argument.endswith("_groups")):
            keys.add(_service(entity) if unknown in keys else unknown)
        listed = (each for key in sorted(keys) for each in self._listed.get(key, ()))
        return [each for each in listed if each.type != entity.type]

    def _named(self, entity: Entity, argument: str) -> Iterator[str]:
        for other in _among(entity.refs.get(argument, ()), "", self._entities):
            yield repr((other.type, other.values)) if other.section == "data_sources" else other.address
            yield from _names_of_group(other)
        if isinstance(known := entity.values.get(argument), str) and known:
            yield known
        for hole in (hole for hole in entity.holes if hole.path == (argument,)):
            yield repr(sorted(hole.causes))
            yield from [] if hole.linked or argument in entity.refs else [f"{_service(entity)}?"]


def _service(entity: Entity) -> str:
    """All of IAM's versions count as one."""
    return re.sub(r"v\d$", "", entity.type.partition("_")[2].partition("_")[0])


def _groups_in_rules(entity: Entity) -> set[str]:
    """Any of its texts may be a group's name, also within JSON."""
    service = _service(entity)
    texts = (part for _, text in strings_in(entity.values, ()) for part in re.split(r'\\*"', text))
    is_open = any(hole.path[:1] != ("provider_id",) for hole in entity.holes)
    return {service, *(f"{service} {text}" for text in texts), *([f"{service}?"] if is_open else ())}


def _names_of_group(group: Entity) -> Iterator[str]:
    """By which a lookup finds a group that the stack declares."""
    for name in ("name", "display_name", "group_name") if group.type.endswith(("_group", "_groups")) else ():
        holes = (sorted(hole.causes) for hole in group.holes if hole.path == (name,))
        if known := group.values.get(name) or next(holes, None):
            yield f"{_service(group)} {known}"


def users_of(entity: Entity, entities: Mapping[str, Entity]) -> Iterator[Link]:
    """Its referrers. An agency takes a role by its name, and any grant may look it up."""
    yield from entity.referrers
    name = entity.values.get("name")
    for other in entities.values() if name and USED_BY_GRANTS.fullmatch(entity.type) else ():
        if other.section == "data_sources" and other.values.get("name") == name:
            yield from other.referrers
        elif other.section == "resources" and "agency" in other.type:
            paths = (path for path, text in strings_in(other.values, ()) if text == name and path[1:])
            yield from (
                Link(other.section, other.type, other.address, ".".join(names_of(path))) for path in paths
            )


def _is_set(entity: Entity, path: AttributePath) -> bool:
    return bool(value_at(entity.values, path)) or any(hole.path == path for hole in entity.holes)


def _among(links: Iterable[Link], ending: str, entities: Mapping[str, Entity]) -> Iterator[Entity]:
    return (
        entities[link.address] for link in links if link.type.endswith(ending) and link.address in entities
    )
