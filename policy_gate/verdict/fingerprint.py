"""A finding's identity across runs. It holds no line number, and no message where anything else serves."""

import hashlib
import json
from collections.abc import Callable, Mapping, Set

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Json, Stack, entry_of

ACL = "huaweicloud_vpc_network_acl"


def fingerprint(hit: Hit, stack: Stack, stack_name: str, moved: Mapping[str, str]) -> str:
    """`moved` gives the address that an entity counts under, where that is not its own."""
    entity = stack.entities.get(hit.address or "")
    mask = stack.masker.mask
    detail: Json
    if hit.key is not None:
        detail = mask(hit.key)
    elif entity is None:
        detail = mask(hit.message)  # nothing else tells such findings apart
    else:
        detail = [_names(hit.path), _list_item(entity, hit.path, mask)]
    return _digest(hit, stack_name, moved, detail)


def block_fingerprint(
    hit: Hit, graded: Set[str], stack: Stack, stack_name: str, moved: Mapping[str, str]
) -> str | None:
    """For a finding in a nested block: one that survives edits to its attribute and to the `graded` ones."""
    entity = stack.entities.get(hit.address or "")
    if hit.key is not None or entity is None or not any(isinstance(step, int) for step in hit.path):
        return None
    item = _list_item(entity, hit.path, stack.masker.mask)
    left_out = {*graded, hit.path[-1], *entry_labels(entity, hit.path)}
    rest = {name: item[name] for name in item.keys() - left_out} if isinstance(item, dict) else None
    return _digest(hit, stack_name, moved, [_names(hit.path), rest, "block"])


def entry_labels(entity: Entity, path: AttributePath) -> frozenset[str]:
    """What only describes the entry of a network ACL that the path leads into."""
    is_entry = entity.type == ACL and len(path) > 2
    return frozenset(("name", "description") if is_entry else ())


def _digest(hit: Hit, stack_name: str, moved: Mapping[str, str], detail: Json) -> str:
    subject = moved.get(hit.address or "") or hit.address or (hit.span.file.path if hit.span else None)
    identity = json.dumps([hit.rule, stack_name, subject, detail], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def _names(path: AttributePath) -> list[str]:
    return [step for step in path if isinstance(step, str)]


def _list_item(entity: Entity, path: AttributePath, mask: Callable[[str], str]) -> Json:
    """The content of the block that the path leads into, if it is one of a list.

    Its content rather than its index: reordering blocks keeps a fingerprint, and swapping one bad
    block for another does not.
    """
    if not (entry := entry_of(path)):
        return None
    item: Json = entity.values
    for step in entry:
        try:
            item = item[step]
        except (LookupError, TypeError):
            return None
    return entity.without_secrets(item, entry, mask)
