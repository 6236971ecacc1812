"""Where a path of an entity is written, and the expression from which a trace of it starts."""

from collections.abc import Sequence
from typing import NamedTuple

from policy_gate.hcl.syntax import Attribute, Block
from policy_gate.model.stack import AttributePath, Place
from policy_gate.source import Span
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.evaluation.instances import Configured, ModuleInstance
from policy_gate.terraform.evaluation.places import place_within
from policy_gate.terraform.explain.definitions import Definitions
from policy_gate.terraform.explain.sites import Definition, Hop, Part, Replay
from policy_gate.terraform.loading.declarations import ModuleCall, Output, Variable
from policy_gate.terraform.loading.variables import RootVariables


class Subject(NamedTuple):
    """A path of an entity, as the template has it."""

    place: Place
    around: list[Span]  # its attribute and blocks, from the inside out
    start: Hop | None = None  # None if nothing sets it
    merged: Sequence[tuple[Span, Hop]] = ()  # the dynamic blocks, if one unknown stands for several


def _written(block: Block, attribute: Attribute | None) -> Subject:
    """Of text that comes from nowhere else, and so has no trace."""
    if attribute is None:
        return Subject(Place(block.header), [block.span])
    return Subject(place_within(block.header, attribute, ()), [attribute.span, block.span])


class Subjects:
    def __init__(self, root: ModuleInstance | None, entities: Entities, variables: RootVariables) -> None:
        self.root, self._entities, self.variables = root, entities, variables
        self._subjects: dict[tuple[str, AttributePath], Subject | None] = {}
        self.replay = Replay()
        self.definitions = Definitions(self.replay, variables)

    def find(self, address: str, path: AttributePath) -> Subject | None:
        key = (address, tuple(path))
        if key not in self._subjects:
            self._subjects[key] = self._look_up(*key)
        return self._subjects[key]

    def starts(self, address: str, path: AttributePath) -> list[Hop]:
        """With no path, the count or for_each that is not known."""
        subject, instance = self.find(address, path), self._entities.instances.get(address)
        if instance and instance.stand_in and not path:
            return self.definitions.repetition(instance)
        return [subject.start] if subject and subject.start else []

    def declared(self, address: str) -> Variable | Output | None:
        kind, _, name = address.partition(".")
        declaration = self.root.node.config.declarations.get((kind, name)) if self.root else None
        return declaration if isinstance(declaration, Variable | Output) else None

    def _look_up(self, address: str, path: AttributePath) -> Subject | None:
        if instance := self._entities.instances.get(address):
            return self._in_instance(instance, path)
        declaration = self.declared(address)
        if self.root is None or declaration is None:
            return None
        name, block, field = declaration.name, declaration.block, path[0] if path else None
        if field == "committed_secret" and name in self.variables.given:
            return _written(block, self.variables.given[name].attribute)
        attribute = block.body.attributes.get(str(field))
        start = self.start(attribute, self.root, path[1:]) if attribute else None
        if isinstance(declaration, Variable) and field == "value":
            start = self.definitions.variable(self.root, declaration, path[1:])
            given = declaration.name in self.variables.given
            attribute = None if given else block.body.attributes.get("default")
        if attribute is None:
            return Subject(Place(block.header), [block.span], start)
        return Subject(place_within(block.header, attribute, path[1:]), [attribute.span, block.span], start)

    def _in_instance(self, instance: Configured, path: AttributePath) -> Subject:
        block = instance.declaration.block
        if isinstance(instance.declaration, ModuleCall) and path:
            if attribute := block.body.attributes.get(str(path[0])) if path[0] != "arguments" else None:
                place = place_within(block.header, attribute, ())
                return Subject(
                    place, [attribute.span, block.span], self.start(attribute, instance.module, ())
                )
            path = path[1:]
        located, part = self.definitions.argument(instance, path)
        around = [*(item.nested.block.span for item in reversed(located.blocks)), block.span]
        if located.attribute is None or part is None:
            return Subject(located.place, around)
        if located.merged[1:]:  # what is said of one of them is not said of all
            merged = [(span, self._own(Part(each.value, part.frame))) for span, each in located.merged]
            return Subject(located.place, around[1:], self._own(part), merged)
        return Subject(located.place, [located.attribute.span, *around], self._own(part))

    def start(self, attribute: Attribute, owner: ModuleInstance | Configured, path: AttributePath) -> Hop:
        return self._own(Part(attribute.value, self.definitions.frame(owner), path))

    def _own(self, part: Part) -> Hop:
        """The attribute's own line is the finding's location, so it has no name and makes no step."""
        whole = Part(part.expression, part.frame)
        definition = Definition("", None, self.replay.value(whole.expression, whole.frame), whole)
        return Hop(self.definitions.once(("own", whole), definition), part.route)
