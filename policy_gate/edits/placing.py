"""Where in a stack's own files a wish can be met."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import starmap

from policy_gate.edits.changes import Blocks, Change, Code, Container, Content, is_data, is_json, json_values
from policy_gate.edits.wishes import NoFixError, Wish, as_arguments, as_member, value_in
from policy_gate.hcl import syntax
from policy_gate.model.remedy import ATTRIBUTE, stand_in
from policy_gate.model.snapshot import UNIT_FILES
from policy_gate.model.stack import Entity, Json, Stack, names_of
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.explain.origins import DataLine, Opening, Origins, Site, Ungiven
from policy_gate.terraform.explain.sites import GeneratingFile
from policy_gate.terraform.literals import from_json
from policy_gate.terraform.loading.declarations import Resource
from policy_gate.terraform.loading.files import parse
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.provider.model import BlockFacts

_SCALAR = re.compile(
    r"""[ \t-]*+"?[\w.-]++"?[ \t]*+:[ \t]*+("[^"\\]*+"|'[^']*+'|\w[\w./-]*+)[ \t]*+,?[ \t]*+(#.*)?"""
)
_NOT_OURS = "It is set in code that is fetched, packed or generated."
_INSTANCE = {"count": ("length({})", "[count.index]"), "for_each": ("{}", "[each.key]")}


class Placer:
    """`editable` are files as reports show them. `variable_file` is the stack's last, or its unit's file."""

    def __init__(
        self, stack: Stack, origins: Origins, editable: Mapping[str, bytes], variable_file: str | None
    ) -> None:
        self._stack, self._origins, self._editable = stack, origins, editable
        self._data_files: dict[str, SourceFile] = {}
        self._variable_file = stack.sources.get(variable_file or "")

    def choices(self, entity: Entity, wish: Wish, wishes: Sequence[Wish]) -> list[list[Change]]:
        """The ways to meet one of the wishes, from the end of its trace towards the resource."""
        if wish.kind == "set":
            found = [[change] for change in self._settings(entity, wish, wishes)]
        elif wish.kind == "create":
            found = [[self._creation(entity, wish)]]
        else:
            found = [self._addition(entity, wish) if wish.kind == "add" else self._removals(entity, wish)]
        found = [changes for changes in found if all(self._is_editable(each.file) for each in changes)]
        if not found:
            raise NoFixError(_NOT_OURS)
        return found

    def _settings(self, entity: Entity, wish: Wish, wishes: Sequence[Wish]) -> Iterator[Change]:
        way = self._origins.way(entity.address, wish.path, from_json(wish.value))
        if way.given_by:
            raise NoFixError(f"Its value comes from {way.given_by}, which none of the files sets.")
        if way.sites and isinstance(way.sites[0], Opening) and not way.sites[0].names:
            raise NoFixError(f"{wish.name} is a block already, so its arguments have to be set one by one.")
        if not way.sites:
            raise NoFixError(f"{wish.name} is not written out, as in a dynamic block that makes none.")
        yield from filter(None, starmap(self._at, reversed(way.switches)))
        for site in reversed(way.sites):
            value = wish.value
            if site is way.sites[0] and isinstance(site, Opening):
                site, value = self._as_declared(entity, site, wish, wishes)
            if change := self._at(site, value):
                yield change

    def _at(self, site: Site, value: Content) -> Change | None:
        if isinstance(site, Opening):
            return self._insert(site.holder, site.names, value)
        if isinstance(site, Ungiven):
            return self._giving(site.name, value)
        if isinstance(site, DataLine):
            return self._in_data(site.span, value)
        if self._is_editable(site.file) and is_json(site.file):
            whole = json_values(site.file).get(site.start)
            if whole is None or whole.end != site.end:
                return None
        return Change("replace", site.file, site.start, site.end, value=value)

    def _in_data(self, line: Span, value: Content) -> Change | None:
        """In the file's own text, since a template sees it normalised."""
        path = line.file.path
        if path not in self._editable or not is_data(line.file) or isinstance(value, dict | list):
            return None
        if path not in self._data_files:
            self._data_files[path] = SourceFile(path, self._editable[path].decode("utf-8-sig"))
        file, start, end = self._data_files[path].line_span(line.line)
        found = _SCALAR.fullmatch(file.text, start, end)
        return Change("replace", file, *found.span(1), value=value) if found else None

    def _giving(self, name: str, value: Content) -> Change | None:
        top = self._variables
        if top is None or posixpath.basename(top.file.path) not in UNIT_FILES:
            return self._insert(top, (name,), value) if top else None
        if not isinstance(top, syntax.Body):
            return None
        if (inputs := top.attributes.get("inputs")) is None:
            return self._insert(top, ("inputs",), {name: value})
        last = inputs.value
        last = (
            last.arguments[-1]
            if type(last) is syntax.Call and last.name == "merge" and last.arguments
            else last
        )
        return self._insert(last, (name,), value)

    def _as_declared(
        self, entity: Entity, site: Opening, wish: Wish, wishes: Sequence[Wish]
    ) -> tuple[Opening, Content]:
        """Tells the blocks on the way from a map, and sees that a new block gets all that it needs."""
        names, facts, owner = names_of(wish.path), self._facts(entity), entity.written_type
        written = len(names) - len(site.names)
        if facts is None:
            if len(site.names) > 1 and isinstance(site.holder, syntax.Block):
                raise NoFixError(f"It is not known whether {site.names[0]} is a block or a map.")
            return site, wish.value
        for depth, name in enumerate(names[:-1]):
            if name not in facts.blocks:
                value = as_member(name, _nested(names[depth + 1 :], wish.value), facts, owner)
                is_new = depth >= written
                return (
                    (site._replace(names=names[written : depth + 1]), value) if is_new else (site, wish.value)
                )
            facts, owner = facts.blocks[name], f"{name} block"
            if depth >= written:
                beside = (names_of(each.path) for each in wishes if each.kind == "set")
                given = {each[depth + 1] for each in beside if each[:-1][: depth + 1] == names[: depth + 1]}
                as_arguments(dict.fromkeys(given - facts.blocks.keys()), facts, owner)
        return site, as_member(names[-1], wish.value, facts, owner)

    def _addition(self, entity: Entity, wish: Wish) -> list[Change]:
        *above, name = names_of(wish.path)
        path = wish.path[: -2 if isinstance(wish.path[-1], int) else -1]
        holder = self._origins.holder(entity.address, path)
        container = self._container(holder) if holder else None
        if container is None:
            raise NoFixError(f"The block that would hold {name} is not written out.")
        if any(entry.name == name and entry.kind != "block" for entry in container.entries):
            raise NoFixError(f"{name} is already set by an expression or a dynamic block.")
        facts = self._facts(entity)
        for step in above:
            facts = facts and facts.blocks.get(step)
        value = as_member(name, wish.value, facts, entity.written_type) if facts else Blocks([wish.value])
        return [_in(container, (name,), value)]

    def _removals(self, entity: Entity, wish: Wish) -> list[Change]:
        *path, name = wish.path
        position = None
        if isinstance(name, int):
            position, name = name, path.pop()
        holder = self._origins.holder(entity.address, tuple(path))
        container = self._container(holder) if holder else None
        entries = [entry for entry in container.entries if entry.name == name] if container else []
        if container is None or not entries:
            return []
        if position is not None and all(entry.kind == "block" for entry in entries):
            entries = entries[position : position + 1]
        elif position is not None and len(value_in(entity.values, wish.path[:-1]) or ()) > 1:
            raise NoFixError(f"One item of {wish.name} cannot be removed without the others.")
        return [Change("remove", container.node.file, *entry[1:3], container=container) for entry in entries]

    def _creation(self, entity: Entity, wish: Wish) -> Change:
        """It has the name of the resource that it serves, and an instance for each of that one's."""
        instance = self._origins.instances.get(entity.address)
        resource, type = instance and instance.declaration, wish.name
        if instance is None or not isinstance(resource, Resource) or resource.mode != "resource":
            raise NoFixError("Only a resource can be given a companion.")
        block, repetition = resource.block, resource.repetition
        if other := next((link.address for link in entity.referrers if link.type == type), None):
            raise NoFixError(f"It has {other} already, and a second would undo that one.")
        if ("resource", f"{type}.{resource.name}") in instance.module.node.config.declarations:
            raise NoFixError(f"There is a {type}.{resource.name} already.")
        if repetition and repetition.name not in _INSTANCE:
            raise NoFixError(f"A companion would need the same {repetition.name}.")
        wrapping = "${{{}}}" if is_json(block.file) else "{}"
        address, body = f"{resource.type}.{resource.name}", dict[str, Content]()
        if repetition:
            whole, key = _INSTANCE[repetition.name]
            body[repetition.name] = Code(wrapping.format(whole.format(address)))
            address += key
        if provider := resource.provider.written:
            body["provider"] = Code(provider.span.text.strip('"'))
        facts = ProviderFacts().block("resources", type)
        has_region = "region" in resource.content.attributes and facts and "region" in facts.attributes
        asked = {**({"region": {ATTRIBUTE: "region"}} if has_region else {}), **wish.value}
        body |= as_arguments(_referring(asked, wrapping, address), facts, type)
        if not (self._is_editable(block.file) and is_json(block.file)):
            return Change("append", block.file, block.start, block.end, (type, resource.name), body)
        return _among_json_resources(block, (type, resource.name), body)

    def _facts(self, entity: Entity) -> BlockFacts | None:
        instance = self._origins.instances.get(entity.address)
        return instance.facts if instance else None

    def _is_editable(self, file: SourceFile) -> bool:
        return file.path in self._editable and not isinstance(file, GeneratingFile)

    def _insert(self, holder: syntax.Node, names: tuple[str, ...], value: Content) -> Change | None:
        container = self._container(holder)
        return _in(container, names, value) if container else None

    def _container(self, node: syntax.Node) -> Container | None:
        if self._is_editable(node.file) and is_json(node.file):
            start = node.body.start if isinstance(node, syntax.Block) else node.start
            node = json_values(node.file).get(start, node)
            return (
                Container(node)
                if isinstance(node, syntax.ObjectOf) and node.file.text[start] == "{"
                else None
            )
        return Container(node) if isinstance(node, syntax.Block | syntax.ObjectOf | syntax.Body) else None

    @cached_property
    def _variables(self) -> syntax.Node | None:
        return parse(self._variable_file) if self._variable_file else None


def _in(container: Container, names: tuple[str, ...], value: Content) -> Change:
    node = container.node
    return Change("insert", node.file, node.start, node.start + 1, names, value, container)


def _among_json_resources(block: syntax.Block, labels: tuple[str, str], body: Content) -> Change:
    node = next(iter(json_values(block.file).values()))
    names: tuple[str, ...] = ("resource", *labels)
    while isinstance(node, syntax.ObjectOf):
        inner = (
            item for key, item in node.items if isinstance(key, syntax.Literal) and key.value == names[0]
        )
        if (found := next(inner, None)) is None:
            return _in(Container(node), names, body)
        node, names = found, names[1:]
    raise NoFixError("The file lists its resources in an array.")


def _nested(names: Sequence[str], value: Json) -> Json:
    return {names[0]: _nested(names[1:], value)} if names else value


def _referring(value: Json, wrapping: str, address: str) -> Content:
    if name := stand_in(value, ATTRIBUTE):
        return Code(wrapping.format(f"{address}.{name}"))
    if isinstance(value, dict):
        return {key: _referring(item, wrapping, address) for key, item in value.items()}
    return [_referring(item, wrapping, address) for item in value] if isinstance(value, list) else value
