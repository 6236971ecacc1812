"""What can be said afterwards about a plan's values. A plan has no source text, so there are no places."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from itertools import chain
from urllib.parse import quote_plus

from policy_gate.model.stack import (
    AttributePath,
    Entity,
    GivenSecret,
    Json,
    Masker,
    Place,
    Recipe,
    Share,
    Step,
    ValueOrigin,
)
from policy_gate.source import Span
from policy_gate.terraform.explain.provenance import secrets_in
from policy_gate.terraform.plan.document import PlannedResource
from policy_gate.terraform.plan.sources import DrawnOn
from policy_gate.terraform.plan.values import has_flag, is_digest
from policy_gate.terraform.provider.names import last_name, strings_in, value_at
from policy_gate.terraform.secrets.masking import is_public_entry
from policy_gate.terraform.secrets.nature import decoded_base64, is_secret_at, is_secret_name
from policy_gate.values.pieces import is_assigned

_MOST_STEPS = 8
_SHORTEST_PART = 4  # a shorter text lies within others by chance
_KEY = re.compile(r"[A-Za-z0-9+/=]{20,}")
_KEY_NAME = re.compile(r"(^|_)(ak|sk|key|key_id)$", re.IGNORECASE)
_LIKE_A_PASSWORD = re.compile(r"""(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s"'/]{8,}""")
_LOCATES = re.compile(
    r"(.*_)?((id|ip|name|host|port|endpoint|domain|url|zone|node|network|cidr)s?|addresses|region|fqdn|publicip)"
)


def holds_secret(variable: str, text: str) -> bool:
    """By its form, or by the end of its name: `token_kind` and `key_source` only choose."""
    is_named = _KEY_NAME.search(variable) or is_secret_name(variable.rpartition("_")[2])
    return bool(text and is_named) or _KEY.fullmatch(text) is not None


class PlanExplainer:
    def __init__(
        self,
        entities: Mapping[str, Entity],
        sources: Mapping[str, Mapping[AttributePath, DrawnOn]],
        masker: Masker,
    ) -> None:
        self._entities = entities
        self._sources = sources
        self._masker = masker

    def place(self, address: str, path: AttributePath) -> Place | None:
        return None

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        return []

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        sources = self._sources_at(address, path) or DrawnOn()
        names = [f"var.{name}" for name in sorted(sources.variables)]
        names += [f"{each.address}.{name}".rstrip(".") for each, name in sources.attributes[:_MOST_STEPS]]
        return [Step(self._masker.mask(name), None) for name in names[:_MOST_STEPS]]

    def shares(self, is_waived: Callable[[Step], bool | None]) -> Callable[[str, AttributePath], Share]:
        return lambda *_: Share()

    def recipes(self, moved: Mapping[str, str]) -> Callable[[str, AttributePath], Recipe]:
        """A plan keeps of an expression only what it refers to."""

        def recipe(address: str, path: AttributePath) -> Recipe:
            names = " ".join(sorted(step.what for step in self.trace(address, path)))
            return Recipe(f"from {names}", f"from {names}")

        return recipe

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        entity = self._entities[address]
        if entity.section == "variables":
            return "deployment" if entity.values["given"] else "template"
        sources, value = self._sources_at(address, path), value_at(entity.values, path)
        if sources is None:
            return "computed"
        if sources.ignored:
            return "template"
        is_secret = _may_be_secret(path) or path in entity.sensitive
        if value is None and entity.section == "providers" and is_secret:
            return self._origin_of_unkept(sources)
        if value is None and self._lacks_supplier(entity, path, sources):
            return "unknown"
        if value is None and not sources.variables:
            return "computed"
        texts = [text for _, text in strings_in(value, ())]
        if texts and is_secret:
            secrets = [each for text in texts for each, is_sure in secrets_in(text, True, False) if is_sure]
            may_be_changed = self._may_be_changed(sources, chain(secrets, self._texts_around(entity, path)))
            if secrets and secrets != [text.strip() for text in texts]:
                return self._origin_of_document(secrets, sources, may_be_changed=may_be_changed)
            if may_be_changed or self._is_given_secret(texts, sources):
                return "deployment"
        elif any(self._given.get(name) not in (None, "") for name in sources.variables) or (
            sources.opaque and self._is_given(texts)
        ):
            return "deployment"
        if value is None and sources.attributes:
            return "computed"
        if sources.attributes or sources.opaque:
            # The plan keeps neither locals nor conditions, so the value itself has to tell.
            is_drawn = not sources.steered and (not (texts and is_secret) or self._may_supply(sources, texts))
            return "computed" if is_drawn or self._provided.intersection(texts) else "template"
        return "template"

    def given_secrets(self, address: str, path: AttributePath) -> list[GivenSecret]:
        return []  # a plan does not say where its variables were given

    def mark_shown_secrets(self) -> None:
        """An output that is not sensitive, and has a sensitive variable's secret in its text."""
        entities = self._entities.values()
        secrets = [
            (".".join(map(str, path)), text)
            for each in entities
            if each.section == "variables" and each.values["sensitive"]
            for path, text in strings_in(each.values.get("value"), ("var", each.name))
            if is_secret_name(last_name(path)) and len(text) >= _SHORTEST_PART
        ]
        for output in (
            each for each in entities if each.section == "outputs" and not each.values["sensitive"]
        ):
            texts = [text for _, text in strings_in(output.values.get("value"), ())]
            drawn = self._sources_at(output.address, ("value",)) or DrawnOn()
            names = {
                name
                for name, secret in secrets
                if drawn.opaque or name.split(".")[1] in drawn.variables
                if any(
                    form in text for form in _forms(secret) if len(form) >= _SHORTEST_PART for text in texts
                )
            }
            if names:
                output.values |= {"holds_secret": True, "secret_sources": [*sorted(names)]}
                output.sensitive = list(dict.fromkeys([*output.sensitive, ("value",)]))

    def _origin_of_document(
        self, secrets: list[str], sources: DrawnOn, *, may_be_changed: bool
    ) -> ValueOrigin:
        """Each secret field or embedded password is judged alone."""
        ungiven = {each for each in secrets if not self._is_given_secret([each], sources)}
        left = [
            each
            for each in ungiven
            if not self._may_supply(sources, [each])
            and not (sources.opaque and self._provided.intersection(_readings(each)))
        ]
        if len(left) > may_be_changed:  # the changed variable can be one of them
            return "template"
        return "computed" if ungiven and not left else "deployment"

    def _lacks_supplier(self, entity: Entity, path: AttributePath, sources: DrawnOn) -> bool:
        """Whether an unknown secret draws only on what is no secret, so that the rest must be written."""
        if entity.section not in ("resources", "data_sources") or sources.opaque or not sources.attributes:
            return False
        # A variable of an environment is also sensitive if its address comes from a sensitive output.
        name = last_name(path)
        is_argument = path in self._sources[entity.address] and name != "value"
        is_stored = is_secret_name(entity.type) and not is_public_entry(name, None)
        is_hidden = path in entity.sensitive and (is_argument or is_stored)
        given = strings_in({name: self._given.get(name) for name in sources.variables}, ())
        return (
            (is_hidden or is_secret_at(entity.values, path))
            and all(_is_no_secret(resource, name) for resource, name in sources.attributes)
            and not any(text and self._names_secret(at) for at, text in given)
        )

    def _origin_of_unkept(self, sources: DrawnOn) -> ValueOrigin:
        """Of a provider's key. Whatever else takes part may choose a literal, or be one."""
        if sources.attributes:
            is_copy = any(self._is_literal(each.address, name) for each, name in sources.attributes)
            return "template" if sources.steered or sources.varies or is_copy else "computed"
        if len(sources.variables) != 1 or sources.opaque or sources.varies:
            return "template"
        # A text may be tested before it is passed on. Of an object, one member may choose for another.
        is_lone = not sources.steered or isinstance(self._given.get(min(sources.variables)), str)
        return "deployment" if is_lone and self._has_given_secret(sources) else "template"

    def _is_literal(self, address: str, name: str) -> bool:
        own = self._sources_at(address, (name,))
        return own is not None and not own.attributes and self.origin(address, (name,)) == "template"

    def _may_supply(self, sources: DrawnOn, texts: list[str]) -> bool:
        """Whether a secret can come from the attributes. Otherwise they only chose among literals."""
        for resource, name in sources.attributes:
            read = (name,) if name else ()
            if self._is_literal(resource.address, name):
                continue
            is_secret = _is_marked(resource, name)
            for _, part in strings_in(value_at(resource.after, read), ()):
                for text in texts if part else ():
                    if is_secret and is_digest(text):
                        return True
                    # An address or an ID does not account for a password beside it.
                    is_beside = part in text and _LIKE_A_PASSWORD.fullmatch(text.replace(part, ""))
                    if _shows(part, text) and (is_secret or not is_beside or _is_random(resource)):
                        return True
        return False

    def _texts_around(self, entity: Entity, path: AttributePath) -> Iterator[str]:
        """Of the whole argument, since a plan lists the references of a map's entries together."""
        argument = next(
            path[:end] for end in range(len(path), 0, -1) if path[:end] in self._sources[entity.address]
        )
        return (text for _, text in strings_in(value_at(entity.values, argument), ()))

    def _sources_at(self, address: str, path: AttributePath) -> DrawnOn | None:
        known = self._sources.get(address, {})
        return next((known[path[:end]] for end in range(len(path), 0, -1) if path[:end] in known), None)

    def _is_given(self, texts: list[str]) -> bool:
        parts = [part for _, part in strings_in(self._given, ()) if len(part) >= _SHORTEST_PART]
        return any(part in text for part in parts for text in texts)

    def _may_be_changed(self, sources: DrawnOn, texts: Iterable[str]) -> bool:
        """Whether the only source is a given secret that does not show, so that a function changed it."""
        is_member = sources.partial or sources.is_object or sources.is_list
        if sources.steered or sources.varies or sources.attributes or is_member:
            return False
        part = self._given.get(min(sources.variables, default=""))  # a second variable would steer
        if not isinstance(part, str) or not self._has_given_secret(sources):
            return False
        return not any(_shows(part, text) for text in texts)

    def _is_given_secret(self, texts: list[str], sources: DrawnOn) -> bool:
        """A given variable may only choose among literals, as in `local.passwords[var.environment]`."""
        if all(map(is_digest, texts)) and self._has_given_secret(sources):  # a digest shows nothing
            return True
        for name in self._given if sources.opaque else sources.variables:
            for path, part in strings_in(self._given.get(name), (name,)):
                for text in texts:
                    if (self._is_secret(path, part) or 2 * len(part) > len(text)) and _shows(part, text):
                        return True
        return False

    def _is_secret(self, path: AttributePath, text: str) -> bool:
        return self._names_secret(path) or holds_secret(last_name(path), text)

    def _has_given_secret(self, sources: DrawnOn) -> bool:
        given = {name: self._given.get(name) for name in sources.variables}
        return any(
            holds_secret(last_name(path), text)
            or (text and self._entities[f"var.{path[0]}"].values["sensitive"])
            for path, text in strings_in(given, ())
        )

    def _names_secret(self, path: AttributePath) -> bool:
        """Of a path that starts with a root variable's name."""
        is_marked = self._entities[f"var.{path[0]}"].values["sensitive"]
        return bool(is_marked) or any(is_secret_name(step) for step in path if isinstance(step, str))

    @cached_property
    def _given(self) -> dict[str, Json]:
        variables = (entity for entity in self._entities.values() if entity.section == "variables")
        return {entity.name: entity.values.get("value") for entity in variables if entity.values["given"]}

    @cached_property
    def _provided(self) -> set[str]:
        """The texts that providers made, such as a data source's results or a generated password."""
        provided: set[str] = set()
        for entity in self._entities.values():
            if entity.section in ("resources", "data_sources"):
                made, written = set[str](), set[str]()
                for path, text in strings_in(entity.values, ()):
                    (made if self._sources_at(entity.address, path) is None else written).add(text)
                provided |= made - written  # a result may only repeat an argument
        return provided


def _may_be_secret(path: AttributePath) -> bool:
    """An environment variable's value and a Kubernetes secret's entry may be one under any name."""
    name = last_name(path)
    return is_secret_name(name) or name == "value" or path[:1] in (("data",), ("string_data",))


def _is_marked(resource: PlannedResource, name: str) -> bool:
    read = (name,) if name else ()
    return resource.sensitive is True or has_flag(value_at(resource.sensitive, read)) or is_secret_name(name)


def _is_random(resource: PlannedResource) -> bool:
    return bool(resource.record["type"].startswith("random_"))


def _is_no_secret(resource: PlannedResource, name: str) -> bool:
    """Whether the attribute only says what or where something is. An access key's ID is the key itself."""
    kind = resource.record["type"]
    if _is_random(resource) or kind.endswith("access_key"):
        return False
    if name:
        return bool(is_assigned(name) or _LOCATES.fullmatch(name)) and not _is_marked(resource, name)
    # The plan dropped the name along with an index, so it may be any attribute.
    held = [each for each in resource.after if resource.after[each]] + [*resource.unknown]
    is_store = resource.is_data or not kind.startswith("huaweicloud_") or is_secret_name(kind)
    return not is_store and not any(_is_marked(resource, each) for each in held)


def _shows(part: str, text: str) -> bool:
    """Whether the text is cut from the part or holds it, perhaps encoded or decoded."""
    return bool(part) and any(
        each in form or (len(part) >= _SHORTEST_PART and len(form) >= _SHORTEST_PART and form in each)
        for each in _readings(text)
        for form in _forms(part)
    )


def _readings(text: str) -> list[str]:
    return [text, decoded] if (decoded := decoded_base64(text)) else [text]


def _forms(text: str) -> Iterator[str]:
    data = text.encode(errors="replace")
    yield from (text, text.strip(), b64encode(data).decode(), sha1(data, usedforsecurity=False).hexdigest())
    yield from (quote_plus(data), json.dumps(text)[1:-1], "".join(text.split()))
    with suppress(ValueError):
        yield b64decode(text, validate=True).decode()
