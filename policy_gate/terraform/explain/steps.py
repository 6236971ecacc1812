"""The steps by which a value is made, as a graph whose nodes leave out names and layout."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from policy_gate.errors import GateError
from policy_gate.hcl import syntax
from policy_gate.hcl.native import parse_template
from policy_gate.hcl.walk import walk
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import META_BLOCKS, AttributePath, Json
from policy_gate.source import SourceFile
from policy_gate.terraform.evaluation.entities import Entities, all_modules
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.evaluation.settings import state_blocks
from policy_gate.terraform.explain.ingredients import (
    compact,
    contents,
    counted,
    secret_keys,
)
from policy_gate.terraform.explain.reading import Reader, Reading
from policy_gate.terraform.explain.routes import (
    EVERY,
    Route,
    Wildcard,
    is_hidden,
    item_of,
    plain,
    turn_for,
    value_at,
)
from policy_gate.terraform.explain.sites import FAILED, Frame, Hop, Iteration, Outside, Part, is_in_splat
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import LONGEST_ROUTE
from policy_gate.terraform.explain.writers import Writers
from policy_gate.terraform.functions.files import paths
from policy_gate.terraform.literals import from_json
from policy_gate.terraform.loading.declarations import Content, Local, Resource
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name
from policy_gate.values.deep import causes_in
from policy_gate.values.value import OpenObject, SetValue, Unknown, Value

SLOT = "7391{:06d}"  # for an interpolation. As digits, it leaves JSON valid both in and out of quotes
_DERIVING = ("terraform_data", "random_shuffle", "random_integer")  # their arguments bound their results
_READING = ("file", "filebase64", "templatefile")
_LIKE_A_PATH = re.compile(r"[\w./-]{1,200}")
_MOST_BEHIND_A_NAME = 500  # steps that are followed


class Item(NamedTuple):
    source: Part | Hop | str  # a string is the address of an entity whose arguments count
    is_secret: bool = False
    is_named: bool = False  # like a secret, which a plain setting may be too


class Node(NamedTuple):
    label: Json  # None if it only hands on its one input
    inputs: Sequence[Item] = ()
    known: Sequence[Value] = ()  # its value, if all of that is known
    text: str = ""  # written in it, and so perhaps a secret
    files: Sequence[str] = ()  # digests of those that it may read, or of a hidden name. Any may be a secret
    is_unordered: bool = False
    is_secret: bool = False
    by_name: bool = False  # nothing but a name on its way makes it a secret


class Steps(Reader):
    """`moved` gives the address that an entity counts under, where that is not its own."""

    _in_full = True

    def __init__(
        self, entities: Entities, subjects: Subjects, mask: Callable[[str], str], moved: Mapping[str, str]
    ) -> None:
        super().__init__(subjects.replay, subjects.definitions)
        self._entities, self._subjects, self._mask, self._moved = entities, subjects, mask, moved
        self._writers = Writers(entities.by_address)
        self._templates: dict[str, syntax.Expression] = {}

    def _holder(self, subject: str) -> str:
        """The instance whose attribute this is, or "" if none."""
        while subject and subject not in self._entities.instances:
            subject = subject.rpartition(".")[0]
        return subject

    def _node(self, item: Item) -> Node:
        source = item.source
        if isinstance(source, str):
            return self._arguments(source)
        route = source.route
        if len(route) > LONGEST_ROUTE:
            return Node("cycle")
        if isinstance(source, Hop):
            node = self._defined(source)
        elif is_in_splat(source.expression):
            node = self._written(source)
        else:
            node = self._valued(source)
        secret = source.definition if isinstance(source, Hop) and source.definition.secret else None
        if item.is_secret or (secret and not secret.by_name):
            inputs = [each._replace(is_secret=True) for each in node.inputs]
            return node._replace(inputs=inputs, is_secret=True)
        if item.is_named or secret or any(isinstance(turn, str) and is_secret_name(turn) for turn in route):
            inputs = [each._replace(is_named=True) for each in node.inputs]
            return node._replace(inputs=inputs, is_secret=True, by_name=True)
        return node

    def _valued(self, part: Part) -> Node:
        value = self._replay.value(part.expression, part.frame)
        if any(isinstance(turn, Wildcard) for turn in part.route):
            return _by_key(part, value) or self._written(part)
        value = value_at(value, part.route)
        is_open = causes_in(value) or (part.expression, part.frame) in self._replay.risky
        known, items = () if is_open else (value,), plain(value)
        if not isinstance(items, tuple | dict) or type(items) is OpenObject or not items:
            return self._written(part)._replace(known=known)
        turns: list[str | int] = [*sorted(items)] if isinstance(items, dict) else [*range(len(items))]
        secret = secret_keys(items)
        inputs = [Item(part.at(turn), is_named=turn in secret) for turn in turns]
        text = json.dumps(turns) if isinstance(items, dict) else ""
        return Node("items", inputs, known, text, is_unordered=type(items) is SetValue)

    def _written(self, part: Part) -> Node:
        node, frame, route = part
        if isinstance(node, syntax.Literal) and causes_in(node.value):  # in generated code
            parts = self._step(part, "whole", Reading()).values
            return Node("generated", [Item(each) for each in parts], text=node.span.text)
        if isinstance(node, syntax.Literal):
            return Node("literal", known=(node.value,))
        if isinstance(node, syntax.Template):
            return _template(node, frame)
        if isinstance(node, syntax.Call) and (template := self._template_of(node, frame)):
            return Node(None, [Item(template)])
        reading = Reading()
        sources = self._step(part, "whole", reading)
        hops = [hop for hop in reading.hops if hop.definition.what != "the file"]
        selectors = [each for each in sources.selectors if not self._shows_in_choice(each, part)]
        inputs = [Item(each) for each in (*sources.values, *selectors)] + [Item(hop) for hop in hops]
        if isinstance(node, syntax.Call):
            if (
                isinstance(frame.scope.context, Outside)
                and causes_in(self._replay.value(node, frame))
                and not sources.values
            ):
                inputs += [Item(Part(argument, frame)) for argument in node.arguments]  # as of `run_cmd`
            is_widened = bool(route) and any(
                each.route[:1] == (EVERY,) != route[:1] for each in sources.values
            )
            is_followed = any(each.route for each in sources.values) and not is_widened
            label = [
                node.name.removeprefix("core::"),
                node.expand_last,
                () if is_followed else self._turns(route),
            ]
            is_secret = node.name.removeprefix("core::") == "sensitive" or self._formats_secret(node, frame)
            inputs = [each._replace(is_secret=is_secret) for each in inputs]
            return Node(label, inputs, files=self._files_meant(node, frame))
        if isinstance(node, syntax.Unary | syntax.Binary):
            return Node(node.operator, inputs)
        if isinstance(node, syntax.ObjectOf) and not route:
            keys = [str(key.value) if type(key) is syntax.Literal else "" for key, _ in node.items]
            inputs[: len(keys)] = (
                Item(each, is_named=is_secret_name(key))
                for each, key in zip(sources.values, keys, strict=True)
            )
            return Node("object", inputs, text=json.dumps(keys))
        if isinstance(node, syntax.For | syntax.TemplateFor | syntax.Splat) and not route:
            return Node([type(node).__name__, getattr(node, "grouped", False)], inputs)
        if route and isinstance(node, syntax.For | syntax.ObjectOf) and self._is_unknown(part):
            if isinstance(node, syntax.ObjectOf) and isinstance(route[0], Wildcard):
                inputs += [Item(Part(key, frame)) for key, _ in node.items]
            return Node([type(node).__name__, getattr(node, "grouped", False), self._turns(route)], inputs)
        return Node(None, inputs)

    def _shows_in_choice(self, selector: Part, chooser: Part) -> bool:
        """A known condition shows in the branch that it chose, and a known index in the route."""
        node = chooser.expression
        if type(node) is syntax.For or not self._is_known(selector):
            return False
        if type(node) is syntax.ObjectOf:
            return not self._is_unknown(chooser)
        return type(node) is syntax.Conditional or turn_for(self._replay.value(*selector[:2])) is not EVERY

    def _defined(self, hop: Hop) -> Node:
        definition, route = hop
        if definition.part:
            others = definition.also_from() if definition.also_from else []
            return Node(None, [Item(definition.part.at(*route)), *map(Item, others)])
        if not causes_in(value := value_at(definition.value, route)):
            return Node("given", known=(value,))
        turns = self._turns((*definition.taken, *route))
        if definition.also_from:
            return Node([self._mask(definition.what), turns], [Item(each) for each in definition.also_from()])
        address = self._holder(definition.what)
        name = self._moved.get(address, address) + definition.what.removeprefix(address)
        entity = self._entities.by_address.get(address)
        # A data source's result follows from its arguments. What the cloud assigns to a resource does not.
        has_arguments = entity and (entity.section != "resources" or entity.type in _DERIVING)
        own = entity.name_at_position(name, self._mask) if entity else []
        hidden = [*map(digest, entity.hidden_names(name, self._mask))] if entity else []
        return Node([self._mask(name), turns, *own], [Item(address)] if has_arguments else [], files=hidden)

    def _arguments(self, address: str) -> Node:
        """All of a block: its arguments, the files that they name, a data source's provider and writers."""
        entity = self._entities.by_address[address]
        holes = sorted(entity.holes, key=lambda hole: str(hole.path))
        inputs = [item for hole in holes for item in self._unknown_at(address, hole.path).inputs]
        known = from_json(entity.without_secrets(entity.values, (), self._mask))
        hops = [counted(known), counted(json.dumps(entity.values, sort_keys=True), is_secret=True)]
        hops += contents(self._entities.named_files.get(address, {}), is_secret="sensitive" in entity.type)
        inputs += map(Item, hops)
        inputs += (Item(each.address, "sensitive" in each.type) for each in self._writers.read_by(entity))
        provider = self._entities.by_address.get(entity.provider)
        if entity.section == "data_sources" and provider and (provider.values or provider.holes):
            inputs.append(Item(provider.address))
        files = []
        if address in self._entities.named_files:
            instance = self._entities.instances[address]
            files = _files_fitting(
                instance.module.snapshot, [v for v in instance.values.values() if causes_in(v)]
            )
        return Node(["arguments", [self._turns(hole.path) for hole in holes]], inputs, files=files)

    def _beside_values(self, address: str, path: AttributePath) -> list[tuple[str, Item]]:
        """What rules see of the backend, of a local, or of a resource's provisioners and the like."""
        root, instance = self._subjects.root, self._entities.instances.get(address)
        if root is None or not path:
            return []
        if not address:
            return list(_in_bodies(state_blocks(root.node.config), self._definitions.frame(root)))
        if instance and isinstance(resource := instance.declaration, Resource) and path[0] in META_BLOCKS:
            frame = self._definitions.frame(instance)
            frame = frame.child(frame.scope.child({"self": instance.as_object(resource)}), {})
            blocks = (each for each in resource.block.body.blocks if each.type in META_BLOCKS)
            found = list(_in_bodies(blocks, frame))
            return [(name, item) for name, item in found if name in path] or found
        for module in all_modules(root) if address.rpartition(".")[2] == "local" and not instance else ():
            local = module.node.config.declarations.get(("local", str(path[0])))
            if address == f"{module.prefix}local" and isinstance(local, Local):
                part = Part(local.attribute.value, self._definitions.frame(module))
                return [("local", Item(part, is_secret_name(str(path[0]))))]
        return []

    def _unknown_at(self, address: str, path: AttributePath) -> Node:
        if beside := self._beside_values(address, path):
            return Node([name for name, _ in beside], [item for _, item in beside])
        instance = self._entities.instances.get(address)
        if instance and not path:
            return Node(None, [Item(hop) for hop in self._definitions.repetition(instance)])
        located = self._definitions.argument(instance, path).located if instance else None
        if (
            instance
            and located
            and located.blocks
            and located.attribute is located.blocks[-1].nested.for_each
        ):
            content, outermost = instance.declaration.content, located.blocks[0].nested
            names = [name for name, blocks in content.blocks.items() if any(b is outermost for b in blocks)]
            written = list(_in_blocks(content, names, self._definitions.frame(instance)))
            return Node([name for name, _ in written], [item for _, item in written])
        subject = self._subjects.find(address, path)
        if subject is None or subject.start is None:
            return Node("unset")
        sensitive = self._entities.by_address[address].sensitive
        # If the provider calls it a secret, all of it is. If one part brought the mark in, only that part is.
        is_secret = any(isinstance(step, str) and is_secret_name(step) for step in path) or (
            any(path[: len(each)] == each for each in sensitive)
            and not is_hidden(value_at(subject.start.definition.value, subject.start.route))
        )
        return Node(None, [Item(subject.start, is_secret)])

    def _template_of(self, call: syntax.Call, frame: Frame) -> Part | None:
        """What `templatefile` or `templatestring` renders, as if it were written in place."""
        name, module = call.name.removeprefix("core::"), frame.scope.context
        if name not in ("templatefile", "templatestring") or len(call.arguments) != 2:
            return None
        first, variables = (self._replay.value(argument, frame) for argument in call.arguments)
        if type(first) is not str or not isinstance(module, ModuleInstance | Outside):
            return None
        try:
            text = paths.read_text(module.snapshot, first) if name == "templatefile" else first
            if text not in self._templates:
                self._templates[text] = parse_template(SourceFile("", text.removeprefix("\ufeff")))
        except GateError:
            return None
        names = {node.name for node in walk(self._templates[text]) if type(node) is syntax.Name}
        scope = frame.scope.child({each: item_of(variables, each) for each in names})
        bindings = {each: Part(call.arguments[1], frame, (each,)) for each in names}
        return Part(self._templates[text], Frame(scope, bindings))

    def _files_meant(self, call: syntax.Call, frame: Frame) -> list[str]:
        """Of a call that read no file, since some of the path or of the variables is not known."""
        module = frame.scope.context
        if call.name.removeprefix("core::") not in _READING or not call.arguments:
            return []
        if not isinstance(module, ModuleInstance | Outside) or self._is_known(Part(call, frame)):
            return []
        # The name may be chosen or wrapped, as in `abspath(a ? "x" : "y")`, so each part of it counts.
        values = (self._replay.value(each, frame) for each in walk(call.arguments[0]))
        return _files_fitting(module.snapshot, [*values], self._paths_behind(Part(call.arguments[0], frame)))

    def _paths_behind(self, name: Part) -> list[str]:
        """The texts like a path that an unknown name is made from or chosen among, through locals too."""
        pending, seen, texts = [Item(name)], set[Item](), set[str]()
        while pending and len(seen) < _MOST_BEHIND_A_NAME:
            if (item := pending.pop()) not in seen:
                seen.add(item)
                if not (node := self._node(item)).is_secret:
                    texts.update(each for each in node.known if type(each) is str)
                    pending += node.inputs
        return sorted(each for each in texts if _LIKE_A_PATH.fullmatch(each) and self._mask(each) == each)

    def _formats_secret(self, call: syntax.Call, frame: Frame) -> bool:
        """As `format("password=%s", ...)` does."""
        is_format = call.name.removeprefix("core::") in ("format", "formatlist") and call.arguments
        pattern = plain(self._replay.value(call.arguments[0], frame)) if is_format else None
        return isinstance(pattern, str) and bool(embedded_secrets(pattern))

    def _is_known(self, part: Part) -> bool:
        return not is_in_splat(part.expression) and not causes_in(self._replay.value(*part[:2]))

    def _is_unknown(self, part: Part) -> bool:
        """As a whole, so that not even its keys or its length are known."""
        return type(plain(self._replay.value(*part[:2]))) in (Unknown, OpenObject)

    def _turns(self, route: Route) -> list[str]:
        return [self._mask(str(turn)) for turn in route]


def _files_fitting(snapshot: Snapshot, values: list[Value], texts: Sequence[str] = ()) -> list[str]:
    """A digest of each file that a text among the values may name."""
    files: set[tuple[str, bytes]] = set()
    while values:
        value = plain(values.pop())
        if isinstance(value, str | Unknown):
            files.update(paths.files_meant(snapshot, value, texts))
        elif isinstance(value, dict | tuple):
            values += value.values() if isinstance(value, dict) else value
    return [digest([name, compact(data.decode("latin-1"))]) for name, data in sorted(files)]


def _by_key(part: Part, value: Value) -> Node | None:
    """Where an unknown key chooses from a map, it matters which key has which value."""
    at = next(depth for depth, turn in enumerate(part.route) if isinstance(turn, Wildcard))
    before, after = part.route[:at], part.route[at + 1 :]
    items = plain(value_at(value, before))
    if part.route[at] is not EVERY or not isinstance(items, dict) or type(items) is OpenObject:
        return None
    keys, secret = sorted(items), secret_keys(items)
    inputs = [Item(part._replace(route=(*before, key, *after)), is_named=key in secret) for key in keys]
    return Node("items", inputs, text=json.dumps(keys))


def _template(node: syntax.Template, frame: Frame) -> Node:
    slots: dict[str, Part] = {}
    pieces = []
    for part in node.parts:
        if type(part) is syntax.Literal and isinstance(part.value, str):
            pieces.append(part.value)
        else:
            pieces.append(SLOT.format(len(slots)))
            slots[pieces[-1]] = Part(part, frame)
    text = "".join(pieces)
    secrets = " ".join(embedded_secrets(text))
    return Node("template", [Item(part, slot in secrets) for slot, part in slots.items()], text=text)


def _in_blocks(content: Content, names: Sequence[str], frame: Frame) -> Iterator[tuple[str, Item]]:
    """The arguments within nested blocks, for any item of each `dynamic`."""
    for name in sorted(names):
        for nested in content.blocks[name]:
            inner = frame
            if nested.for_each:
                collection = Part(nested.for_each.value, frame)
                yield name, Item(collection)
                scope = frame.scope.child({nested.iterator: FAILED})
                inner = frame.child(scope, {nested.iterator: Iteration(collection, None)})
            for argument, attribute in sorted(nested.content.attributes.items()):
                yield f"{name}.{argument}", Item(Part(attribute.value, inner), is_secret_name(argument))
            yield from _in_blocks(nested.content, list(nested.content.blocks), inner)


def _in_bodies(blocks: Iterable[syntax.Block], frame: Frame) -> Iterator[tuple[str, Item]]:
    for block in blocks:
        for name, attribute in sorted(block.body.attributes.items()):
            yield name, Item(Part(attribute.value, frame), is_secret_name(name))
        yield from _in_bodies(block.body.blocks, frame)


def digest(data: Json) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
