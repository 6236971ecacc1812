"""Finds a stack's secrets, and hides them in messages and source text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from policy_gate.model.credentials import credentials_in, without_credentials
from policy_gate.model.stack import MASK, AttributePath, Entity, Hole, Json
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.export import export
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.provider.profile import has_sister_prefix
from policy_gate.terraform.secrets.nature import (
    condition_values,
    embedded_secrets,
    is_false_switch,
    is_secret_name,
    secret_paths,
)
from policy_gate.terraform.secrets.search import SecretSearch, merged
from policy_gate.terraform.secrets.source import secret_stretches
from policy_gate.values.pieces import FILLINGS, as_sent
from policy_gate.values.value import Value

__all__ = ["Secrets", "is_public_entry", "is_secret_name", "texts_in"]

_HELD_VALUES = ("value", "default")  # of a variable or output
_SHORTEST_TOKEN = 12
_LONGEST_WORD = 24
_WORD = re.compile(r"([A-Z]+|[^\W\dA-Z]*([A-Z][a-z]+)*([A-Z]{2,4})?)\d{0,4}|[a-zA-Z\d]{1,7}")
_LIKE_A_SECRET = re.compile(r"(?=.*\d)(?=.*[A-Z]|[a-z\d]{16})(?=.*[a-z])\S{8,}")
_LIKE_A_TOKEN = re.compile(r"(?=.*\d)[\w+=-]{12,}")
_SECRET_STORES = ("huaweicloud_cciv2_secret", "kubernetes_secret", "kubernetes_secret_v1")
_PUBLIC_ENTRY = re.compile(
    r"(?i:\.(crt|pub)|(^|[_.-])(db|pg)?(user(name)?|host|port))$|[a-z\d](User(name)?|Host|Port)$"
)
_SECRET_WORD = re.compile(r"(?i)passw|passphrase|pwd|secret|token|private.?key|(\b|_)(pass|pw)|(?-i:Pw)")


class Secrets:
    """The values that are marked sensitive, and those that are secrets by their nature.

    Building it adds the latter to `Entity.sensitive`. All else waits until something is to be hidden.
    """

    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._added: list[Value] = []
        self._addresses: dict[str, str] = {}  # that hold credentials, and how each is shown
        self._spans: dict[SourceFile, list[Span]] = {}
        harmless: set[str] = set()
        for entity in entities.values():
            marked = set(entity.sensitive)
            secrets = dict.fromkeys((*_secret_by_nature(entity, harmless), *_secret_by_profile(entity)))
            found = [path for path in secrets if not _is_within(path, marked)]
            if found:
                entity.sensitive = [*entity.sensitive, *found]

    def add(self, value: Value) -> None:
        """Hide the whole of one more value, which no entity need hold."""
        self._added.append(value)
        self._spans.clear()
        self.__dict__.pop("_search", None)

    def add_among(
        self, values: dict[str, Json], sensitive: Iterable[AttributePath] = (), holes: Sequence[Hole] = ()
    ) -> None:
        """Hide what lies at these paths of the values, and what else in them is a secret by its nature."""
        paths = (*sensitive, *secret_paths(values, set()))
        held = [value_at(values, path) for path in paths]
        for text in (*_secret_keys(held), *texts_in(held), *_secrets_among_unknowns(holes, paths)):
            self.add(text)

    def add_address(self, address: str) -> None:
        """Hide a module's credentials wherever they stand. A short one, such as `ci`, only in its address."""
        for start, end in credentials_in(address):
            self._addresses[address] = without_credentials(address)
            for part in address[start:end].split(":"):
                if len(part) >= _SHORTEST_TOKEN:
                    self.add(part)

    def mask(self, text: str) -> str:
        """The text with each secret, in any of its usual disguises, replaced by `MASK`."""
        for address, shown in self._addresses.items():
            text = text.replace(address, shown)
        parts, shown_from = [], 0
        for start, end in self._search.find(text):
            if text[max(start - 1, 0) : end + 1] != MASK:
                parts += [text[shown_from:start], MASK]
                shown_from = end
        return "".join([*parts, text[shown_from:]])

    def secret_spans(self, file: SourceFile) -> list[Span]:
        """The stretches of a file to hide, in order. The file need not parse."""
        if file not in self._spans:
            stretches = [*self._search.find(file.text), *secret_stretches(file, self._secret_variables)]
            self._spans[file] = [Span(file, start, end) for start, end in merged(stretches)]
        return self._spans[file]

    @cached_property
    def _secret_variables(self) -> frozenset[str]:
        return frozenset(
            entity.name
            for entity in self._entities.values()
            if entity.section == "variables" and _is_secret_holder(entity)
        )

    @cached_property
    def _search(self) -> SecretSearch:
        return SecretSearch(self.texts())

    def texts(self) -> set[str]:
        values: list[Json] = [export({"value": value}).values for value in self._added]
        for entity in self._entities.values():
            values += [value_at(entity.values, path) for path in entity.sensitive]
            values += _secrets_among_unknowns(entity.holes, entity.sensitive)
            values += _shared_secrets(entity)
        texts = {*_secret_keys(values), *texts_in(values)}
        return texts.union(*map(embedded_secrets, texts), *map(_members, texts))


def _members(text: str) -> list[str]:
    """Of a secret that is a JSON document, which a rule may take apart. Those that are mere words stay."""
    if not text.startswith(("{", "[")):
        return []
    try:
        return [each for each in texts_in([json.loads(text)]) if _LIKE_A_SECRET.fullmatch(each)]
    except (ValueError, RecursionError):
        return []


def _shared_secrets(entity: Entity) -> Iterator[str]:
    """The policy stays a plain value. A site's or a program's name may stand elsewhere for other reasons."""
    known = (value for value in entity.values.values() if isinstance(value, str))
    for text in (*known, *(as_sent(hole.pieces) for hole in entity.holes if hole.pieces)):
        for start, end in condition_values(text):
            value = text[start:end].strip("*")
            if _LIKE_A_SECRET.fullmatch(value) or _LIKE_A_TOKEN.fullmatch(value):
                yield value


def _secrets_among_unknowns(holes: Iterable[Hole], sensitive: Sequence[AttributePath]) -> Iterator[str]:
    """Rules see the known pieces of an unknown text, and may quote them."""
    for hole in holes:
        if not hole.pieces:
            continue
        text = as_sent(hole.pieces)
        is_named = any(isinstance(step, str) and is_secret_name(step) for step in hole.path)
        found = embedded_secrets(text)
        yield from (secret for secret in found if secret not in FILLINGS)
        if found or is_named or _is_within(hole.path, set(sensitive)):
            yield text


def _secret_keys(values: Iterable[Json]) -> Iterator[str]:
    """The keys within secrets. Hiding those that are mere names, as `user` is, would shred every message."""
    for value in values:
        if isinstance(value, dict):
            words = ((key, word) for key in value for word in re.split(r"[\W_]+", key))
            yield from (key for key, word in words if len(word) > _LONGEST_WORD or not _WORD.fullmatch(word))
        if isinstance(value, dict | list):
            yield from _secret_keys(value.values() if isinstance(value, dict) else value)


def _is_secret_holder(entity: Entity) -> bool:
    if entity.values.get("sensitive") is True:
        return True
    if entity.section == "outputs" and is_false_switch(entity.name, texts_in([entity.values.get("value")])):
        return True
    return is_secret_name(entity.name) and not isinstance(entity.values.get("value"), bool)


def _secret_by_profile(entity: Entity) -> Iterator[AttributePath]:
    if has_sister_prefix(entity.type):
        from policy_gate.terraform.provider.sisters.profiles import secret_arguments

        yield from secret_arguments(entity)


def _secret_by_nature(entity: Entity, harmless: set[str]) -> Iterable[AttributePath]:
    if entity.section in ("variables", "outputs") and _is_secret_holder(entity):
        return [(name,) for name in _HELD_VALUES if name in entity.values]
    paths = secret_paths(entity.values, harmless)
    for argument in ("data", "string_data") if entity.type in _SECRET_STORES else ():
        if isinstance(entries := entity.values.get(argument), dict):
            paths += [(argument, name) for name in entries if not is_public_entry(name, entries[name])]
        paths += [hole.path for hole in entity.holes if hole.path[:1] == (argument,)]
    # `add_address` hides only the credentials of a module's source.
    return [path for path in paths if path != ("source",)] if entity.section == "modules" else paths


def is_public_entry(name: str, value: Json) -> bool:
    """Of a Kubernetes secret. It must hold for nothing that `container-plaintext-secret` finds by a name."""
    return bool(_PUBLIC_ENTRY.search(name)) and not _SECRET_WORD.search(f"{name} {value}")


def _is_within(path: AttributePath, paths: set[AttributePath]) -> bool:
    return any(path[:length] in paths for length in range(len(path) + 1))


def texts_in(values: list[Json]) -> Iterator[str]:
    """Every string and number in the values. Hiding `true` everywhere would protect nothing."""
    while values:
        value = values.pop()
        if isinstance(value, dict):
            values += value.values()
        elif isinstance(value, list):
            values += value
        elif value is not None and not isinstance(value, bool):
            yield str(value)
