"""A finding's identity across runs. It holds no line number, and no message where anything else serves."""

import hashlib
import json
from collections.abc import Callable, Mapping

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Json, Stack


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
        detail = [[step for step in hit.path if isinstance(step, str)], _list_item(entity, hit.path, mask)]
    subject = moved.get(hit.address or "") or hit.address or (hit.span.file.path if hit.span else None)
    identity = json.dumps([hit.rule, stack_name, subject, detail], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def _list_item(entity: Entity, path: AttributePath, mask: Callable[[str], str]) -> Json:
    """The content of the block that the path leads into, if it is one of a list.

    Its content rather than its index: reordering blocks keeps a fingerprint, and swapping one bad
    block for another does not.
    """
    depth = max((position + 1 for position, step in enumerate(path) if isinstance(step, int)), default=0)
    if not depth:
        return None
    item: Json = entity.values
    for step in path[:depth]:
        try:
            item = item[step]
        except (LookupError, TypeError):
            return None
    return _without_secrets(item, path[:depth], entity, mask)


def _without_secrets(item: Json, path: AttributePath, entity: Entity, mask: Callable[[str], str]) -> Json:
    """A digest of a weak password can be searched for."""
    if any(path[: len(secret)] == secret for secret in entity.sensitive):
        return None
    if isinstance(item, dict):
        return {key: _without_secrets(value, (*path, key), entity, mask) for key, value in item.items()}
    if isinstance(item, list):
        return [_without_secrets(value, (*path, index), entity, mask) for index, value in enumerate(item)]
    return mask(item) if isinstance(item, str) else item
