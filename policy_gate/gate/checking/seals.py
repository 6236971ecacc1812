"""The secrets that a finding is about. A seal lets `pr` compare them without keeping them."""

import hmac
import json
import os
from collections.abc import Callable, Iterator

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Json, Recipe, Stack, names_of
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name
from policy_gate.values.pieces import FILLINGS, as_sent

_SEAL_KEY = os.urandom(32)  # of this process and the workers that it forks


def seal_of(data: Json) -> bytes:
    return hmac.digest(_SEAL_KEY, json.dumps(data, sort_keys=True).encode(), "sha256")


def embedded_at(hit: Hit, stack: Stack) -> list[str]:
    entity = stack.entities.get(hit.address or "")
    if entity is None or not hit.path:
        return []
    texts = [as_sent(hole.pieces) for hole in entity.holes if hole.pieces and hole.path == hit.path]
    if hit.path in entity.sensitive and isinstance(text := value_at(entity.values, hit.path), str):
        texts.append(text)
    return [secret for text in texts for secret in embedded_secrets(text) if secret not in FILLINGS]


def secrets_at(hit: Hit, stack: Stack, recipe: Callable[[str, AttributePath], Recipe]) -> Iterator[str]:
    """Another secret in the same place is another leak. An edit to the script around one is not."""
    entity = stack.entities.get(hit.address or "")
    if in_backend := stack.backend_secrets.get((entity.address, *hit.path) if entity else hit.path):
        yield from in_backend.texts
        if entity and stack.plan is None:  # in a connection, an unknown may choose among several
            yield recipe(entity.address, hit.path).full
    if entity is None or not hit.path:
        return
    yield from embedded_at(hit, stack)
    is_variable = entity.section == "variables"
    path = ("value",) if is_variable else hit.path
    is_named = any(map(is_secret_name, [entity.name] if is_variable else names_of(path)[-1:]))
    if is_variable or path in entity.sensitive:
        for text in texts_in([value_at(entity.values, path)]):
            if stack.masker.mask(text) != text or path in entity.sensitive:
                yield from [text] if is_named else embedded_secrets(text) or [text]
    for hole in entity.holes if hit.status == "fail" else ():  # it may fall back on a literal
        if hole.path == path and (is_named or (path in entity.sensitive and not hole.pieces)):
            yield recipe(entity.address, path).full
