"""Locals, declarations and meta-arguments, in the form that conftest gives them, but evaluated."""

from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from policy_gate.errors import GateError
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Attribute, Body, Expression, Literal, TupleOf
from policy_gate.model.stack import MASK, META_BLOCKS, AttributePath, Declared, Entity, Hole, Json
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.evaluation.entities import Entities, all_modules
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.export import Exported, export
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.choices import Choices
from policy_gate.terraform.loading.declarations import Output, Provider, Resource, Variable
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.convert import convert
from policy_gate.values.types import ANY, BOOL, NUMBER, Type
from policy_gate.values.value import Value

_ARGUMENTS = ("count", "for_each", "provider", "depends_on")
_DEFAULTED = {"sensitive", "ephemeral", "nullable", "description"}  # of a variable or output
_TYPED: dict[str, Type] = {
    **dict.fromkeys(("prevent_destroy", "create_before_destroy", "insecure", "https", "agent"), BOOL),
    **dict.fromkeys(("count", "port", "bastion_port"), NUMBER),
}
_NAMING = ("provider", "depends_on", "ignore_changes", "replace_triggered_by", "when", "on_failure")


class TemplateExtras:
    def __init__(
        self,
        root: ModuleInstance,
        entities: Entities,
        hide: Callable[[dict[str, Json], Sequence[AttributePath], Sequence[Hole]], None],
        choices: Choices,
    ) -> None:
        self._choices = choices
        self._root, self._instances, self._hide = root, entities.instances, hide

    def allowed_values(self, name: str) -> list[Value] | None:
        return self._choices.of(name)

    def with_meta_arguments(self, entity: Entity) -> Entity:
        variable = self._root.node.config.declarations.get(("var", entity.name))
        if entity.section == "variables" and isinstance(variable, Variable):
            return replace(entity, values={**entity.values, **self._constraints(variable)})
        instance = self._instances.get(entity.address)
        if instance is None:
            return entity
        declaration, scope = instance.declaration, instance.scope
        if isinstance(declaration, Provider):
            version = forms.text(declaration.block.body, "version", Problems())
            named = {"alias": declaration.name.alias, "version": version}
            return replace(entity, values=entity.values | {key: one for key, one in named.items() if one})
        if isinstance(declaration, Resource) and (declaration.provisioners or declaration.conditions):
            itself = instance.as_object(declaration)
            scope = scope.child({"self": itself})
        body = declaration.block.body
        meta = replace(
            body,
            attributes={name: item for name, item in body.attributes.items() if name in _ARGUMENTS},
            blocks=[block for block in body.blocks if block.type in META_BLOCKS],
        )
        exported = self._export(_values_of(meta, scope))
        return replace(
            entity, values={**entity.values, **exported.values}, holes=[*entity.holes, *exported.holes]
        )

    def converted_arguments(self, entity: Entity, names: Set[str]) -> tuple[dict[str, Json], list[Hole]]:
        child = instance.child if (instance := self._instances.get(entity.address)) else None
        given = entity.values.get("arguments", {})
        got = self._export(
            {name: child.values.get(("var", name)) for name in given if child and name in names}
        )
        changed = {name: each for name, each in got.values.items() if each != given[name]}
        return changed, [hole for hole in got.holes if hole.path[0] in changed]

    def as_written(self, entity: Entity) -> dict[str, Json]:
        if (instance := self._instances.get(entity.address)) and instance.facts:
            with suppress(GateError):  # the stack's own evaluation has reported it
                given = {name: item for name, item in entity.values.items() if name in entity.read_only}
                return {**given, **export(instance.written).values}
        kind = {"variables": "var", "outputs": "output"}.get(entity.section, "")
        if isinstance(one := self._root.node.config.declarations.get((kind, entity.name)), Variable | Output):
            omitted = _DEFAULTED - one.block.body.attributes.keys()
            return {name: item for name, item in entity.values.items() if name not in omitted}
        return entity.values

    def _constraints(self, variable: Variable) -> dict[str, Json]:
        values: dict[str, Value] = {}
        if written := variable.block.body.attributes.get("type"):
            values["type"] = _as_written(written.value)
        if variable.conditions:
            values["validation"] = tuple(
                {"condition": _as_written(one.test), "error_message": _wording(one.message)}
                for one in variable.conditions
            )
        return self._export(values).values

    def declared(self) -> Declared:
        return self._declared(self._root.node, {})

    def _declared(self, node: ModuleNode, call: dict[str, Json]) -> Declared:
        required = {name: (one.source, one.version) for name, one in node.config.requirements.items()}
        versions = [forms.text(block.body, "required_version", Problems()) for block in node.config.settings]
        found = Declared(call, required, {}, {}, {}, next(filter(None, reversed(versions)), None))
        for one in node.config.declarations.values():
            if isinstance(one, Variable | Output):
                values: dict[str, Value] = {"description": one.description, "sensitive": one.sensitive}
                if isinstance(one, Variable) and not one.required:
                    # Without an instance, nothing else has told the masker of it.
                    is_secret = one.marks or (is_secret_name(one.name) and type(one.default) is str)
                    values["default"] = MASK if is_secret and one.default else one.default
                section = found.variables if isinstance(one, Variable) else found.outputs
                section[one.name] = self._export(values).values
        for name, (source, version) in node.sources.items():
            inner, child = export({"source": source, "version": version}).values, node.children.get(name)
            found.children[name] = self._declared(child, inner) if child else Declared(inner, {}, {}, {}, {})
        return found

    def locals(self, is_wanted: Callable[[str], bool]) -> list[Entity]:
        found = []
        for module in all_modules(self._root):
            if names := module.node.config.names("local"):
                wanted = {name: module.values.get(("local", name)) for name in names if is_wanted(name)}
                values, holes, *_ = self._export(wanted)
                found.append(
                    Entity("variables", f"{module.prefix}local", "", "", module.address, values, holes)
                )
        return found

    def _export(self, values: dict[str, Value]) -> Exported:
        exported = export(values)
        self._hide(exported.values, exported.sensitive, exported.holes)
        return exported


def _values_of(body: Body, scope: Scope) -> dict[str, Value]:
    values = {name: _argument(attribute, scope) for name, attribute in body.attributes.items()}
    blocks: dict[tuple[str, ...], list[Value]] = {}
    for block in body.blocks:
        blocks.setdefault((block.type, *block.labels[:1]), []).append(_values_of(block.body, scope))
    labelled: dict[str, dict[str, Value]] = {}
    for (name, *label), bodies in blocks.items():
        if label:
            labelled.setdefault(name, {})[label[0]] = tuple(bodies)
        else:
            values[name] = tuple(bodies)
    return {**values, **labelled}


def _argument(attribute: Attribute, scope: Scope) -> Value:
    if attribute.name not in _NAMING:  # the stack's own evaluation has reported any error
        value = ContentEvaluator(Problems()).value(attribute.value, scope, exported=True)
        with suppress(GateError):
            return convert(value, _TYPED.get(attribute.name, ANY))
        return value
    if type(attribute.value) is TupleOf:
        return tuple(map(_as_written, attribute.value.items))
    return _as_written(attribute.value)


def _wording(message: Expression) -> Value:
    return message.value if type(message) is Literal else _as_written(message)


def _as_written(reference: Expression) -> str:
    return f"${{{forms.unquoted(reference).span.text}}}"
