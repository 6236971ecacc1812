"""A digest of how an unknown value is made, which tells whether it has been edited.

Names are followed to what they stand for, and what is known counts by its value. So comments, layout and
a move into a local or another file change nothing.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple

from policy_gate.hcl import syntax
from policy_gate.hcl.walk import walk
from policy_gate.limits import check_deadline
from policy_gate.model.stack import MASK, AttributePath, Json, Recipe
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.evaluation.instances import Configured, ModuleInstance
from policy_gate.terraform.explain.ingredients import (
    as_json,
    compact,
    is_json,
    is_setting,
    masked,
    without_secrets,
)
from policy_gate.terraform.explain.routes import (
    is_hidden,
    plain,
)
from policy_gate.terraform.explain.sites import Hop, Part
from policy_gate.terraform.explain.steps import SLOT, Item, Node, Steps, digest
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.loading.declarations import Output, Resource, Variable
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name
from policy_gate.values.deep import causes_in
from policy_gate.values.marks import Cause
from policy_gate.values.value import Value

_DEEPEST_OUTLINE = 60  # in steps, through names as well as into values

_GUARD_TYPES = ("terraform_data", "null_resource")


class _Made(NamedTuple):
    recipe: Recipe
    has_secret: bool


class Recipes(Steps):
    def __init__(
        self, entities: Entities, subjects: Subjects, mask: Callable[[str], str], moved: Mapping[str, str]
    ) -> None:
        super().__init__(entities, subjects, mask, moved)
        self._masked = partial(masked, mask=mask)
        self._without_secrets = partial(without_secrets, mask=mask)
        self._made: dict[Item, _Made] = {}
        self._passed: dict[Item, frozenset[ModuleInstance]] = {}  # the modules on each one's way
        self._conditions = cache(lambda owner: list(self._open_conditions(owner)))

    def of(self, address: str, path: AttributePath) -> Recipe:
        """Of the unknown at the path. With no path, of the count or for_each that is not known."""
        node = self._unknown_at(address, path)
        for item in node.inputs:
            self._make(item)
        recipe, entity = self._joined(node).recipe, self._entities.by_address.get(address)
        if entity is None:
            return recipe
        hole = next((each for each in entity.holes if each.path == path), None)
        is_document = hole and hole.pieces and str(hole.pieces[0]).lstrip().startswith("{") and node.inputs
        return recipe._replace(
            document=json.dumps(self._outline(node.inputs[0])) if is_document else "",
            guards="".join(self._guards(address, node, hole.causes if hole else entity.stand_in)),
            is_reference=self._only_refers(node),
        )

    def _only_refers(self, start: Node) -> bool:
        """Wrappers such as `try(a.id, null)` and `one(a[*].id)` add no text of their own."""
        pending, seen = [start], set[Item]()
        while pending:
            node = pending.pop()
            if node.files or any(map(_has_text, node.known)):
                return False
            inputs = [each for each in node.inputs if each not in seen and not _is_provided(each)]
            seen.update(inputs)
            pending += map(self._node, inputs)
        return True

    def _outline(self, item: Item, depth: int = 0) -> Json:
        """The value, or the one that it is the JSON of, with a digest in the place of each unknown."""
        self._make(item)
        made = self._made[item]
        token = f"${{{made.recipe.public[:16]}}}"
        node = self._node(item)
        if node.is_secret or depth > _DEEPEST_OUTLINE:
            return token
        if node.known and node.label != "items":
            return token if made.has_secret else self._without_secrets(node.known[0])
        is_encoding = isinstance(node.label, list) and node.label[0] == "jsonencode"
        if len(node.inputs) == 1 and (node.label is None or is_encoding):
            return self._outline(node.inputs[0], depth + 1)
        if node.label not in ("items", "template"):
            return token
        parts = [self._outline(each, depth + 1) for each in node.inputs]
        if node.label == "template":
            text = self._masked(node.text)
            return _filled(json.loads(text) if is_json(text) else text, parts)
        return dict(zip(map(self._masked, json.loads(node.text)), parts, strict=True)) if node.text else parts

    def _guards(self, address: str, node: Node, causes: frozenset[Cause]) -> Iterator[str]:
        """The conditions on these causes: of the variables on the way, the resource, and their sources."""
        instances = self._entities.instances
        named = {address, *(self._holder(cause.subject) for cause in causes)} & instances.keys()
        named.update(*(self._guarding.get(cause, ()) for cause in causes))
        owners: list[Configured | ModuleInstance] = [instances[each] for each in named]
        module = instances[address].module if address in instances else self._subjects.root
        while module:
            owners.append(module)
            module = module.caller.module if module.caller else None
        owners += sorted(self._modules_behind(node).difference(owners), key=lambda each: each.address)
        for owner in owners:
            yield from (line for rests_on, line in self._conditions(owner) if rests_on & causes)

    @cached_property
    def _guarding(self) -> dict[Cause, set[str]]:
        """By the unknown, the resources that are there only to hold a condition on it."""
        found: dict[Cause, set[str]] = defaultdict(set)
        for address, instance in self._entities.instances.items():
            if isinstance(resource := instance.declaration, Resource) and resource.type in _GUARD_TYPES:
                for cause in {cause for rests_on, _ in self._conditions(instance) for cause in rests_on}:
                    found[cause].add(address)
        return found

    def _modules_behind(self, node: Node) -> frozenset[ModuleInstance]:
        return frozenset().union(*(self._passed.get(each, ()) for each in node.inputs))

    def _open_conditions(self, owner: Configured | ModuleInstance) -> Iterator[tuple[frozenset[Cause], str]]:
        """Those that are not known to hold. Each side of an `&&` is one, so that adding one removes none."""
        frame, tests = self._definitions.frame(owner), []
        if isinstance(owner, ModuleInstance):
            for each in owner.node.config.declarations.values():
                if isinstance(each, Variable) and each.conditions:
                    is_secret = each.sensitive or each.ephemeral or is_secret_name(each.name)
                    name = f"{'' if owner.caller is None else 'module.'}var.{each.name}"
                    tests += [(name, condition.test, is_secret) for condition in each.conditions]
                elif isinstance(each, Output):
                    tests += [("output", condition.test, each.sensitive) for condition in each.conditions]
        elif isinstance(resource := owner.declaration, Resource) and resource.conditions:
            itself = owner.as_object(resource)
            frame = frame.child(frame.scope.child({"self": itself}), {})
            tests = [("resource", condition.test, False) for condition in resource.conditions]
        while tests:
            name, test, is_secret = tests.pop()
            if isinstance(test, syntax.Parentheses):
                tests.append((name, test.inner, is_secret))
            elif isinstance(test, syntax.Binary) and test.operator == "&&":
                tests += [(name, test.left, is_secret), (name, test.right, is_secret)]
            elif causes := causes_in(self._replay.value(test, frame)):
                item = Item(Part(test, frame), is_secret or _names_secret(test))
                self._make(item)
                yield frozenset(causes), f"{name} {self._made[item].recipe.public[:16]}\n"

    def _make(self, start: Item) -> None:
        """Inputs first, and without recursion."""
        trail: dict[Item, tuple[Node, Iterator[Item]]] = {}
        waiting = None if start in self._made else start
        while waiting or trail:
            if waiting:
                check_deadline()
                node = self._node(waiting)
                trail[waiting] = node, iter(node.inputs)
            item = next(reversed(trail))
            node, needed = trail[item]
            waiting = next((each for each in needed if each not in self._made and each not in trail), None)
            if waiting is None:
                trail.popitem()
                self._made[item] = self._joined(node)
                self._passed[item] = self._modules_behind(node).union(_called_module(item))

    def _joined(self, node: Node) -> _Made:
        is_secret = node.is_secret and not (node.by_name and node.known and is_setting(node.known[0]))
        inputs = [self._made[item] for item in node.inputs if item in self._made]
        has_secret = node.is_secret or any(each.has_secret for each in inputs)
        # What is computed from a secret counts by its steps, since its value could give the secret away.
        if node.known and not (has_secret and inputs and not is_secret):
            value = node.known[0]
            shown = MASK if is_secret else self._without_secrets(value)
            recipe = Recipe(digest(shown), digest(as_json(value)))
            hidden = _left_out(plain(value), shown, recipe.full)
            return _Made(recipe._replace(hidden=hidden), has_secret or is_hidden(value))
        if node.label is None and len(inputs) == 1:
            return _Made(inputs[0].recipe, has_secret)
        public, full = ([each.recipe[side] for each in inputs] for side in (0, 1))
        if node.is_unordered:
            public, full = sorted(public), sorted(full)
        text = MASK if node.is_secret else self._masked(node.text)
        whole = [as_json(value) for value in node.known] or [
            node.label,
            compact(node.text),
            full,
            *node.files,
        ]
        own = _left_out(node.text, text, digest(compact(node.text)))
        hidden = own.union(node.files, *(each.recipe.hidden for each in inputs))
        return _Made(Recipe(digest([node.label, text, public]), digest(whole), hidden=hidden), has_secret)


def _left_out(value: Value, shown: Json, whole: str) -> frozenset[str]:
    """Of a script that is shown in part, only its secrets, so that the lines around them may be edited."""
    if MASK not in json.dumps(shown):
        return frozenset()
    secrets = embedded_secrets(value) if isinstance(value, str) and shown != MASK else ()
    return frozenset(map(digest, secrets)) or frozenset([whole])


def _filled(value: Json, parts: list[Json]) -> Json:
    """With each part in its slot."""
    if isinstance(value, dict):
        return {str(_filled(key, parts)): _filled(item, parts) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, parts) for item in value]
    for number, part in enumerate(parts):
        if (slot := SLOT.format(number)) == str(value):
            return part
        if isinstance(value, str):
            value = value.replace(slot, part if isinstance(part, str) else json.dumps(part))
    return value


def _called_module(item: Item) -> Iterator[ModuleInstance]:
    """The one that it is written in, unless that is the root, which every resource is in."""
    module = item.source.frame.scope.context if isinstance(item.source, Part) else None
    if isinstance(module, ModuleInstance) and module.caller:
        yield module


def _names_secret(test: syntax.Expression) -> bool:
    """Then a literal in it, as in `var.db.password != "..."`, may be one."""
    return any(type(node) is syntax.GetAttribute and is_secret_name(node.name) for node in walk(test))


def _is_provided(item: Item) -> bool:
    """An attribute that a provider fills in, or what only says which instances have it."""
    if not isinstance(item.source, Hop):
        return isinstance(item.source, str)
    return item.source.definition.origin == "computed" or item.source.definition.only_counts


def _has_text(value: Value) -> bool:
    value = plain(value)
    if isinstance(value, dict | tuple):
        return any(map(_has_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and value != ""
