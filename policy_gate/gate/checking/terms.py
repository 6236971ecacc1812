"""What a rule's extent leaves out: the other arguments of a grant, and which unknowns it rests on.

No rule thinks of every way in which its finding can get worse. So these count unless the rule says otherwise.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from fnmatch import fnmatchcase
from typing import NamedTuple

from policy_gate.gate.checking.reached import Groups, Reached, opened_by
from policy_gate.model.stack import MASK, AttributePath, Entity, Hole, Json, Recipe, Stack, names_of
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name
from policy_gate.values.pieces import FILLINGS, as_sent
from policy_gate.verdict.extent import ANY_TERM, digest, is_range
from policy_gate.verdict.fingerprint import ACL

# Types that exist only to give someone access to something.
_GRANT = re.compile(
    r"huaweicloud_(\w+_)?(rules?|membership|role_assignment|agency|grant|permission|privilege|share|sharing"
    r"|authorization|topic_attributes|access_policy|bucket_policy|(bucket|object)_acl|white_?list|blacklist"
    r"|policy_\w+_attach|(policy|role)_attachment|eip(v3)?_(associate|bind)|segment_instance_associate"
    r"|organizations_policy_attach|identity_provider_(conversion|mapping)"
    r"|public_access(_switch)?|bind_gateway|vpcep_service|attachment_accepter|client_auth_config)(_v\d)?"
)
_SUBNETS = "associated_subnets"  # each entry of an ACL grants access to these
# For entries that are resources of their own: the types that hold them, and where those say what they guard.
_HOLDERS = {
    "huaweicloud_network_acl": "subnets",
    "huaweicloud_iec_network_acl": "networks",
    "huaweicloud_fw_policy_v2": "",
    "huaweicloud_fw_firewall_group_v2": "ports",
}
_IMPLIED = {("huaweicloud_networking_secgroup_rule", "priority"): 1}  # by the API, and not by the provider
_ALIAS = re.compile(r"(?:^|\.)provider\.[\w-]+\.(.+)")
LABELS = frozenset({"name", "display_name", "description", "tags", "timeouts", "enable_force_new"})
_UNKNOWN = re.compile(r"\$\{[0-9a-f]{16}\}")  # in a recipe's document
_LISTED = ("Action", "Principal", "Resource")  # where, in a statement that allows, fewer items allow less


class Unknowns(NamedTuple):
    granted: dict[str, list[Json]]  # by argument. There may be fewer of these, and no more
    limiting: list[str]  # there may be more of these, and no fewer


class Terms:
    """For the hits on one stack."""

    def __init__(
        self,
        stack: Stack,
        recipe: Callable[[str, AttributePath], Recipe],
        moved: Mapping[str, str],
        is_plan: bool,
        hidden: set[str],
    ) -> None:
        """`hidden` gains the names that a term has to leave out."""
        self._hidden = hidden
        self._entities, self._mask = stack.entities, stack.masker.mask
        self._recipe, self._moved, self._is_plan = recipe, moved, is_plan
        self._groups = Groups(stack.entities)

    def of_grant(
        self, entity: Entity, path: AttributePath, covered: Set[str]
    ) -> tuple[dict[str, list[str]], list[Json]]:
        """By dotted name, the items of each argument that the rule does not judge. Then the secret ones."""
        own = str(path[0]) if path else ""
        if entity.type == ACL and path[1:]:
            beside = self._reached(self._groups.members(entity, path[:2])) | self._provider(entity)
            return {_SUBNETS: sorted(self.items(entity, (_SUBNETS,))), **beside}, []
        if not _GRANT.fullmatch(entity.type) or own in LABELS or is_secret_name(own):
            return self._reached(opened_by(entity, own, self._entities)), []
        skipped = {"id", *covered, *LABELS, *_not_chosen(entity, self._entities.get(entity.provider))}
        is_in_block = any(isinstance(step, int) for step in path[:-1])  # the other blocks grant other things
        if is_in_block and entity.type.endswith(("_rule", "_rules")):  # but a rule's are parts of one grant
            is_in_block, skipped = False, skipped | {own}
        terms: dict[str, set[str]] = defaultdict(set)
        secrets = []
        for name in entity.values.keys() - skipped:
            for at, value in _leaves(entity.values[name], (name,)):
                if is_in_block and len(names_of(at)) > 1:
                    continue
                if is_secret_name(name) or not self.is_plain(entity, at, value):
                    secrets.append([names_of(at), value])
                    value = "(secret)"
                terms[self._dotted(at)].add(self._known(entity, at, value))
        for name in set(_turned_off(entity)) - skipped:
            terms[name].add("false")
        for hole in entity.holes:
            if hole.path and hole.path[0] not in skipped and not (is_in_block and names_of(hole.path)[1:]):
                terms[self._dotted(hole.path)].add(self._unknown(entity, hole))
        for name in entity.left_to_provider - skipped if self._is_plan else ():  # the next plan has it
            terms[name].add(ANY_TERM)
        for holder in self._holders(entity):
            terms["(held by)"].add(self.id_of(holder.address))
            guarded = _HOLDERS[holder.type]
            terms["(guards)"].update(self.items(holder, (guarded,)) if guarded else ())
        beside = self._reached(self._groups.members(entity, ())) | self._provider(entity)
        return {name: sorted(terms[name]) for name in sorted(terms)} | beside, secrets

    def _reached(self, places: Iterable[Reached]) -> dict[str, list[str]]:
        terms: dict[str, set[str]] = defaultdict(set)
        for name, entity, argument in places:
            terms[name].update(self.items(entity, (argument,)))
        return {name: sorted(terms[name]) for name in sorted(terms) if terms[name]}

    def items(self, entity: Entity, path: AttributePath, *, by_id: bool = False) -> list[str]:
        """A term for the value at the path, or for each item of its list, in order. A block is one item."""
        holes = (hole for hole in entity.holes if _meets(hole.path, path))
        found = {hole.path: self._unknown(entity, hole, by_id=by_id) for hole in holes}
        for at, value in _leaves(value_at(entity.values, path), path):
            found[at] = self._known(entity, at, value if self.is_plain(entity, at, value) else "(secret)")
        by_item: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for at, term in found.items():
            step, *rest = at[len(path) :] or (0,)
            by_item[step if isinstance(step, int) else 0].append((".".join(names_of(tuple(rest))), term))
        return [
            parts[0][1] if len(parts) == 1 and not parts[0][0] else f"#{digest(sorted(parts))}"
            for _, parts in sorted(by_item.items())
        ]

    def is_plain(self, entity: Entity, path: AttributePath, value: Json) -> bool:
        return bool(entity.without_secrets(value, path, self._mask) == value)

    def instances(self, entity: Entity) -> str:
        return f"#{digest(self._recipe(entity.address, ()).public)}"

    def unknowns(self, holes: list[tuple[Entity, Hole]], stated: list[Json]) -> Unknowns:
        """To a rule all unknowns look alike, if it sees them at all."""
        shown = [text for text in texts_in([stated]) if any(each in text for each in FILLINGS)]
        granted: dict[str, dict[str, Json]] = defaultdict(dict)
        limiting: list[str] = []
        for entity, hole in holes if shown or not self._is_plan else ():  # a later plan knows them
            name = self._dotted(hole.path)
            found: list[Json] = []
            document = self._recipe(entity.address, hole.path).document if hole.pieces else ""
            if (statements := _statements(document)) is not None:
                for statement in statements:
                    limiting += _limits(statement)
                    found += _grants(statement, shown)
            elif shown or not _is_script(hole):
                found.append(item := digest([entity.type, name, self._unknown(entity, hole)]))
                if not isinstance(hole.path[-1], int):  # a rule may have taken it for "any"
                    limiting.append(item)
            granted[name].update((digest(each), each) for each in found)
        listed = {name: [each[key] for key in sorted(each)] for name, each in sorted(granted.items()) if each}
        return Unknowns(listed, limiting)

    def _holders(self, entity: Entity) -> Iterator[Entity]:
        """The ACLs that an entry is in, directly or through a policy."""
        for link in (*entity.referrers, *entity.refs.get("network_acl_id", ())):
            if link.type in _HOLDERS and link.type != entity.type and link.address in self._entities:
                yield (holder := self._entities[link.address])
                yield from () if _HOLDERS[link.type] else self._holders(holder)

    def _provider(self, entity: Entity) -> dict[str, list[str]]:
        """Another configuration may be another account."""
        alias = _ALIAS.search(entity.provider)
        return {"(provider)": [f"#{digest(self._mask(alias[1]))}"]} if alias else {}

    def _dotted(self, path: AttributePath) -> str:
        return self._mask(".".join(names_of(path)))

    def _known(self, entity: Entity, path: AttributePath, value: Json) -> str:
        """A resource's ID counts as that resource, so that it is the same before and after an apply."""
        for link in entity.refs.get(".".join(names_of(path)), ()) if self._is_plan else ():
            if (other := self._entities.get(link.address)) and other.values.get("id") == value:
                return self.id_of(link.address)
        return value if isinstance(value, str) and is_range(value) else f"#{digest(value)}"

    def _unknown(self, entity: Entity, hole: Hole, *, by_id: bool = False) -> str:
        """What is made from one ID may hold more than that, as `toset([user.id, "other"])` does."""
        if len(hole.causes) == 1 and not hole.pieces:
            [(kind, subject)] = hole.causes
            is_id = kind == "computed" and subject.endswith(".id") and subject[:-3] in self._entities
            if is_id and (by_id or self._recipe(entity.address, hole.path).is_reference):
                return self.id_of(subject[:-3])
        return f"#{digest(self._recipe(entity.address, hole.path).public)}"

    def id_of(self, address: str) -> str:
        former, entity = self._moved.get(address, address), self._entities.get(address)
        self._hidden.update(entity.hidden_names(former, self._mask) if entity else ())
        name = entity.name_at_position(former, self._mask) if entity else []
        return f"#{digest(['id of', self._mask(former), *name])}"


def _not_chosen(entity: Entity, provider: Entity | None) -> Iterator[str]:
    """What the provider sets, and what is as by default. Either may come with its next version."""
    if provider and entity.values.get("region", "") == provider.values.get("region"):
        yield "region"
    for (type, name), implied in _IMPLIED.items():
        if entity.type == type and entity.values.get(name) == implied:
            yield name
    if isinstance(facts := entity.schema, BlockFacts):
        for name, value in entity.values.items():
            if name in facts.read_only or (
                name in facts.attributes and facts.attributes[name].default == value
            ):
                yield name


def _turned_off(entity: Entity) -> Iterator[str]:
    """Any other false says as much as leaving it out."""
    if isinstance(facts := entity.schema, BlockFacts):
        for name in entity.values.keys() & facts.attributes.keys():
            if entity.values[name] is False and facts.attributes[name].default is True:
                yield name


def _is_script(hole: Hole) -> bool:
    """An edit to the lines around a secret is no new leak."""
    text = as_sent(hole.pieces) if hole.pieces else ""
    return '"Statement"' not in text and bool(embedded_secrets(text))


def _meets(one: AttributePath, other: AttributePath) -> bool:
    return bool(one) and one[: len(other)] == other[: len(one)]


def _leaves(value: Json, path: AttributePath) -> Iterator[tuple[AttributePath, Json]]:
    """Without those that say as much as leaving them out."""
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*path, step))
    elif value is not None and value is not False and value != "":
        yield path, value


def _statements(document: str) -> list[dict[str, Json]] | None:
    """Of a policy, if it is known how many there are, and which keys each has."""
    try:
        listed = json.loads(document)["Statement"]
    except (ValueError, LookupError, TypeError):
        return None
    listed = listed if isinstance(listed, list) else [listed]
    return listed if all(isinstance(each, dict) for each in listed) else None


def _allows(statement: dict[str, Json]) -> bool:
    return str(statement.get("Effect")).lower() == "allow"


def _limits(statement: dict[str, Json]) -> Iterator[str]:
    """The unknowns of a Deny, a condition or an exception, each with the actions that it limits."""
    for path, text in _leaves(statement, ()):
        is_limit = path[0] != "Sid" and not (_allows(statement) and path[0] in _LISTED)
        if is_limit and _UNKNOWN.search(str(text)):
            actions = [] if _allows(statement) else texts_in([statement.get("Action")])
            yield from (digest([names_of(path), text, action]) for action in list(actions) or [""])


def _grants(statement: dict[str, Json], shown: list[str]) -> Iterator[Json]:
    """A statement whose unknowns may be among those that the rule has stated, and each doubtful limit."""
    unknown = [(path, text) for path, text in _leaves(statement, ()) if _UNKNOWN.search(str(text))]
    if _allows(statement):
        listed = (text.replace("[", "[[]").replace(MASK, "*") for path, text in unknown if path[0] in _LISTED)
        if any(fnmatchcase(each, _UNKNOWN.sub("*", text)) for text in listed for each in shown):
            yield {key: statement[key] for key in _LISTED if key in statement}
    for path, text in unknown if shown else ():  # one more value of a condition may go either way
        if path[0] not in (*_LISTED, "Sid"):
            yield digest([names_of(path), text])
