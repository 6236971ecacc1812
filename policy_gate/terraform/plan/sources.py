"""What an expression in a plan's configuration draws on.

A plan keeps an expression's references, or its value if it is constant. It keeps no operators,
functions, locals or dynamic blocks.
"""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from typing import NamedTuple, TypeVar

from policy_gate.limits import check_deadline
from policy_gate.model.stack import Json
from policy_gate.terraform.plan.document import (
    INDEX,
    Key,
    PlanDocument,
    PlannedModule,
    PlannedResource,
    parse_key,
)
from policy_gate.terraform.provider.names import strings_in, value_at

_Instance = TypeVar("_Instance")

_RESOURCE = re.compile(rf"((?:data\.)?[^.\[]+\.[^.\[]+)(?:{INDEX})?(?:\.([^.\[]+))?")
_CALL = re.compile(rf"module\.([^.\[]+)(?:{INDEX})?(?:\.([^.\[]+))?")
_NAMES = re.compile(r"[^.\[\]\"]+")
_OWN_KEY = frozenset({"count.index", "each.key", "each.value"})
_LISTS = ("list", "set", "tuple")
_MOST_CANDIDATES = 64
_MOST_JOINED = 1024


class DrawnOn(NamedTuple):
    attributes: tuple[tuple[PlannedResource, str], ...] = ()  # the name is empty where it was not kept
    variables: frozenset[str] = frozenset()  # of the root module
    null: bool = False  # one of the values is null
    steered: bool = False  # something besides the attributes takes part, and may be a condition
    opaque: bool = False  # the plan did not keep all of it
    varies: bool = False  # the workspace takes part, or the instance's key other than as an index
    partial: bool = False  # one member is read, which may be missing or hold none of the attributes
    ignored: bool = False  # it is a literal that the planned value lacks
    is_object: bool = False  # a map or object is named whole, so `lookup` or the like may take a member
    is_list: bool = False  # likewise a list, and `element`


OPAQUE = DrawnOn(steered=True, opaque=True)


def joined(parts: Iterable[DrawnOn]) -> DrawnOn:
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    if any(len(part.attributes) > _MOST_JOINED for part in parts):
        return OPAQUE
    return DrawnOn(
        tuple(dict.fromkeys(attribute for part in parts for attribute in part.attributes)),
        frozenset().union(*(part.variables for part in parts)),
        any(part.null for part in parts),
        any(part.steered or not part.attributes for part in parts),
        any(part.opaque for part in parts),
        any(part.varies for part in parts),
        any(part.partial for part in parts),
        is_object=any(part.is_object for part in parts),
        is_list=any(part.is_list for part in parts),
    )


class PlanScope(NamedTuple):
    """The instance that an expression is evaluated for."""

    module: PlannedModule
    block: Json = None  # the resource or module call, for its `for_each`
    key: Key = None
    siblings: int = 0  # how many instances that block has


def context_of(resource: PlannedResource) -> PlanScope:
    record = resource.record
    local = f"{'data.' * resource.is_data}{record['type']}.{record['name']}"
    return PlanScope(
        resource.module, resource.block, record.get("index"), len(resource.module.resources[local])
    )


class _Choice(NamedTuple):
    """Which instances a reference can mean, given that a plan drops any index that is not constant."""

    context: PlanScope
    is_keyed: bool  # the expression differs from one instance to the next
    has_own_key: bool

    def among(self, instances: Mapping[Key, _Instance], index: str | None) -> list[_Instance] | None:
        """None if there are too many to list them again for each instance."""
        if index is not None:
            key = parse_key(index)
            return [instances[key]] if key in instances else []
        # Beside the instance's own key, the index is taken to be that key.
        if self.has_own_key and self.context.key in instances and self.context.siblings <= len(instances):
            return [instances[self.context.key]]
        return None if self.is_keyed and len(instances) > _MOST_CANDIDATES else list(instances.values())

    def may_miss(self, instances: Mapping[Key, object], index: str | None) -> bool:
        """Whether a dropped index may name no instance, so that `try` or `lookup` gives its fallback."""
        is_dropped = self.is_keyed and index is None and None not in instances
        return is_dropped and not (self.has_own_key and self.context.key in instances)


class SourceFinder:
    def __init__(self, document: PlanDocument) -> None:
        self._variables = document.raw.get("variables") or {}
        self._found: dict[tuple[object, ...], DrawnOn] = {}

    def of(self, expression: Json, context: PlanScope) -> DrawnOn:
        if "constant_value" in expression:
            return DrawnOn(null=expression["constant_value"] is None)
        written = expression.get("references") or ()
        is_keyed = any(text.startswith(("count.", "each.")) for text in written)
        memo = (id(expression), context.module.address, context.key if is_keyed else None)
        if memo not in self._found:
            check_deadline()
            self._found[memo] = OPAQUE  # what a cycle meets
            references = list(_longest(written))
            is_mapped = "each.value" in references and self._maps_to_another(context)
            choice = _Choice(context, is_keyed, not (is_mapped or _OWN_KEY.isdisjoint(references)))
            found = {text: self._follow(text, choice) for text in references}
            for text, part in found.items():
                if part and (part.attributes or part.variables) and text in context.module.objects:
                    found[text] = part._replace(is_object=True)
            sources = joined(part for text in references if (part := found[text]) is not None)
            keys = [text for text in references if found[text] is None and not text.startswith("path.")]
            indices = sum(_takes_index(text, context.module, keys) for text in references)
            if len(keys) > indices or any(text.endswith(".workspace") for text in keys):
                sources = sources._replace(varies=True)
            self._found[memo] = sources
        return self._found[memo]

    def text_with_digest(self, digest: str, written: Json) -> str | None:
        """The constant or root variable whose SHA-1 this is, as it stands or decoded from Base64."""
        constants = [value_at(each, ("constant_value",)) for each in written or ()]
        return _by_digest(["", *constants]).get(digest, self._variables_by_digest.get(digest))

    @cached_property
    def _variables_by_digest(self) -> dict[str, str]:
        return _by_digest(self._variables)

    def _maps_to_another(self, context: PlanScope) -> bool:
        """Whether `each.value` may differ from the key, as far as the plan shows a map behind it."""
        collection = (context.block or {}).get("for_each_expression", {})
        return any(
            isinstance(each, dict) and each.get(context.key, context.key) != context.key
            for each in self._known_in(collection, context.module)
        )

    def _known_in(self, expression: Json, module: PlannedModule) -> Iterator[Json]:
        """Its constant, or the values of the variables that it refers to."""
        yield expression.get("constant_value")
        variables = (text for text in _longest(expression.get("references") or ()) if text.startswith("var."))
        for _, name, *members in map(_NAMES.findall, variables):
            if module.parent is None:
                wholes: Iterable[Json] = [self._variables.get(name, {}).get("value")]
            elif (argument := module.call.get("expressions", {}).get(name)) is not None:
                wholes = self._known_in(argument, module.parent)
            else:
                wholes = [module.declared("variables").get(name, {}).get("default")]
            yield from (value_at(whole, tuple(members)) for whole in wholes)

    def _follow(self, text: str, choice: _Choice) -> DrawnOn | None:
        names, context = _NAMES.findall(text), choice.context
        if names[0] == "var":
            return _member(self._variable(names[1], context.module), names[2:])
        if names[:2] == ["each", "value"]:
            return self._each_value(names[2:], context)
        if names[0] in ("count", "each", "path", "terraform", "tofu"):
            return None
        if call := _CALL.match(text):
            return _member(self._output(call, choice), _NAMES.findall(text[call.end() :]))
        resource = _RESOURCE.match(text)
        if resource is None or names[0] in ("local", "self", "ephemeral"):
            return OPAQUE
        declared = context.module.resources.get(resource[1], {})
        instances = choice.among(declared, resource[2])
        if instances is None:
            return OPAQUE
        attributes = tuple((instance, resource[3] or "") for instance in instances)
        return DrawnOn(attributes, partial=choice.may_miss(declared, resource[2]))

    def _variable(self, name: str, module: PlannedModule) -> DrawnOn:
        if module.parent is None:
            return DrawnOn(
                variables=frozenset({name}), null=self._variables.get(name, {}).get("value") is None
            )
        argument = module.call.get("expressions", {}).get(name)
        if argument is None:
            return DrawnOn(null=module.declared("variables").get(name, {}).get("default") is None)
        siblings = len(module.parent.children[module.name])
        sources = self.of(argument, PlanScope(module.parent, module.call, module.key, siblings))
        declared = module.declared("variables").get(name, {})
        is_list = isinstance(declared.get("default"), list) or value_at(declared, ("type", 0)) in _LISTS
        return sources._replace(is_list=True) if is_list else sources

    def _each_value(self, names: list[str], context: PlanScope) -> DrawnOn | None:
        """With `for_each = some.resource`, it is that resource's instance of the same key."""
        collection = (context.block or {}).get("for_each_expression", {})
        references = list(_longest(collection.get("references") or ()))
        instances = context.module.resources.get(references[0], {}) if len(references) == 1 else {}
        if (instance := instances.get(context.key)) is not None:
            # A `for` over the resource looks the same, and may have put anything in its entries.
            is_attribute = bool(names) and (names[0] in instance.after or names[0] in instance.unknown)
            return DrawnOn(((instance, names[0] if is_attribute else ""),), partial=not is_attribute)
        if not references:
            return None
        sources = self.of(collection, PlanScope(context.module))._replace(is_object=False)
        if len(sources.attributes) > 1:
            return OPAQUE
        # The plan does not say which entries have it, nor whether a function takes a member of the entry.
        if sources.attributes and (context.siblings > 1 or not names):
            return sources._replace(partial=True)
        if sources.attributes or names or sources.opaque:
            return _member(sources, names)
        return sources._replace(null=False, partial=bool(sources.variables))

    def _output(self, call: re.Match[str], choice: _Choice) -> DrawnOn:
        parts, declared = [], choice.context.module.children.get(call[1], {})
        for instance in choice.among(declared, call[2]) or ():
            outputs = instance.declared("outputs")
            name = call[3] or (next(iter(outputs)) if len(outputs) == 1 else None)
            expression = outputs.get(name, {}).get("expression")
            parts.append(OPAQUE if expression is None else self.of(expression, PlanScope(instance)))
        found = joined(parts) if parts else OPAQUE
        return found._replace(partial=True) if choice.may_miss(declared, call[2]) else found


def _member(whole: DrawnOn, steps: list[str]) -> DrawnOn:
    """A plan lists an object's references together, without saying which member has which."""
    if not steps:
        return whole
    whole = whole._replace(is_object=False, partial=whole.partial or bool(whole.variables))
    name = next((step for step in steps if not step.isdigit()), None)
    is_attribute = all(  # of a resource that was passed as a whole
        not read and (name in resource.after or name in resource.unknown)
        for resource, read in whole.attributes
    )
    is_past_end = steps[0].isdigit() and int(steps[0]) >= len(whole.attributes) > 0
    return whole if (name is None or is_attribute) and not is_past_end else whole._replace(partial=True)


def _takes_index(reference: str, module: PlannedModule, keys: list[str]) -> bool:
    """Whether it names a repeated block as a whole, as it does when the plan dropped an index.

    A splat looks the same, so only `count.index` is taken for the index of a block with a `count`.
    """
    instances = module.resources.get(reference) or module.children.get(reference.removeprefix("module."))
    if instances is None or None in instances:
        return False
    return "count.index" in keys or not any(isinstance(key, int) for key in instances)


def _by_digest(values: Json) -> dict[str, str]:
    found: dict[str, str] = {}
    for _, text in strings_in(values, ()):
        forms = [text.encode(errors="replace")]
        with suppress(ValueError):
            forms.append(b64decode(text, validate=True))
        found |= {sha1(form, usedforsecurity=False).hexdigest(): text for form in forms}
    return found


def _longest(references: Iterable[str]) -> Iterator[str]:
    """A plan follows each reference with its own beginnings: `a.b[0].id`, `a.b[0]`, `a.b`."""
    previous = ""
    for text in references:
        if not previous.startswith((f"{text}.", f"{text}[")):
            yield text
        previous = text
