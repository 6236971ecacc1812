"""From evaluated instances to the plain data that policies see."""

from collections.abc import Iterator, Sequence

from policy_gate.model.stack import Entity, ModuleUse, Section
from policy_gate.source import Span
from policy_gate.terraform.evaluation.instances import Configured, ModuleInstance
from policy_gate.terraform.export import References, export
from policy_gate.terraform.functions.files.paths import files_named
from policy_gate.terraform.links import link
from policy_gate.terraform.loading.declarations import ModuleCall, Output, Provider, Resource, Variable
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.variables import RootVariables
from policy_gate.terraform.problems import Problems, failed_at
from policy_gate.terraform.provider.conform import ArgumentError
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.values.marks import EPHEMERAL
from policy_gate.values.types import ANY
from policy_gate.values.value import Value, with_marks

_COPYING = ("local_file", "local_sensitive_file")
_ANY_RESULTS = frozenset({"id"})
_TERRAFORM_DATA_RESULTS = frozenset({"id", "output"})
_TERRAFORM_DATA = BlockFacts(dict.fromkeys(("input", "triggers_replace"), AttributeFacts(ANY)), {})


def all_modules(root: ModuleInstance) -> Iterator[ModuleInstance]:
    yield root
    for key in root.node.config.declarations:
        if key[0] == "module" and key in root.blocks:
            for call in root.blocks[key].members.values():
                if call.child:
                    yield from all_modules(call.child)


def module_uses(nodes: Sequence[ModuleNode], root: ModuleInstance) -> list[ModuleUse]:
    created: dict[ModuleNode, set[str]] = {}
    for module in all_modules(root):
        names = (
            name for (kind, name), block in module.blocks.items() if kind == "resource" and block.members
        )
        created.setdefault(module.node, set()).update(names)
    return [
        ModuleUse(
            node.folder.snapshot.shown(node.folder.path),
            node.parent is not None,
            node in created,
            frozenset(node.config.names("resource")),
            frozenset(created.get(node, ())),
            {".".join((*node.names, name)): call for name, call in node.sources.items()},
        )
        for node in nodes
    ]


def _waits(instance: Configured) -> bool:
    """Whether a `depends_on` puts off the reading of a data source, which may then find what is made."""
    if not isinstance(instance.declaration, Resource) or instance.declaration.mode == "resource":
        return False
    owner: Configured | None = instance
    while owner and not (
        isinstance(owner.declaration, Resource | ModuleCall) and owner.declaration.depends_on
    ):
        owner = owner.module.caller
    return owner is not None


def _source_of(node: ModuleNode, local_name: str) -> str | None:
    requirement = node.config.requirements.get(local_name)
    return requirement.source if requirement else None


class Entities:
    def __init__(self, variables: RootVariables, facts: ProviderFacts, problems: Problems) -> None:
        self.by_address: dict[str, Entity] = {}
        self.instances: dict[str, Configured] = {}
        self.named_files: dict[str, dict[str, bytes]] = {}  # what each data source or copy may read
        self._references: dict[str, References] = {}
        self._variables = variables
        self._facts = facts
        self._problems = problems

    def collect(self, root: ModuleInstance) -> None:
        """In the order of the files, and each module after its caller."""
        for module in all_modules(root):
            for key, declaration in module.node.config.declarations.items():
                if key in module.blocks:
                    for instance in module.blocks[key].members.values():
                        self._add_instance(instance)
                elif module is root and key in module.values:
                    if isinstance(declaration, Variable):
                        self._add_variable(declaration, module.values[key])
                    elif isinstance(declaration, Output):
                        self._add_output(declaration, module.values[key])
        waiting = {address for address, instance in self.instances.items() if _waits(instance)}
        link(self.by_address, self._references, waiting)

    def _add(self, entity: Entity, values: dict[str, Value], header: Span) -> None:
        while True:
            try:
                entity.values, entity.holes, entity.sensitive, references = export(values)
                break
            except ArgumentError as error:
                self._problems.add(error, header)
                values = {**values, str(error.path[0]): failed_at(header)}
        if ephemeral := [path for path, marks in references.items() if EPHEMERAL in marks]:
            entity.sensitive = list(dict.fromkeys([*entity.sensitive, *ephemeral]))
        self.by_address[entity.address] = entity
        self._references[entity.address] = references

    def _add_variable(self, variable: Variable, value: Value) -> None:
        values = {
            "value": value,
            "default": None if variable.required else with_marks(variable.default, variable.marks),
            "given": variable.name in self._variables.given,
            "required": variable.required,
            "sensitive": variable.sensitive,
            "ephemeral": variable.ephemeral,
            "nullable": variable.nullable,
            "description": variable.description,
        }
        entity = Entity("variables", f"var.{variable.name}", "", variable.name, "", {})
        self._add(entity, values, variable.block.header)

    def _add_output(self, output: Output, value: Value) -> None:
        values = {"value": value, "sensitive": output.sensitive, "description": output.description}
        self._add(
            Entity("outputs", f"output.{output.name}", "", output.name, "", {}), values, output.block.header
        )

    def _add_instance(self, instance: Configured) -> None:
        declaration, module, values = instance.declaration, instance.module, instance.values
        entity = Entity("modules", instance.address, "", "", module.address, {})
        entity.key, entity.stand_in = instance.key, instance.stand_in
        if isinstance(declaration, ModuleCall):
            entity.name = declaration.name
            source, version = module.node.sources.get(declaration.name, (None, None))
            arguments = {name: values[name] for name in declaration.content.attributes if name in values}
            values = {"source": source, "version": version, "arguments": arguments}
        elif isinstance(declaration, Provider):
            entity.section, entity.name = "providers", declaration.name.alias or declaration.name.name
            entity.type = module.node.config.provider_type(declaration.name.name)
            entity.written_type = declaration.name.name
            entity.provider_source = _source_of(module.node, declaration.name.name)
        elif declaration.mode == "ephemeral":
            return
        else:
            self._describe_resource(entity, instance, declaration)
        self.instances[entity.address] = instance
        self._add(entity, values, declaration.block.header)
        if entity.section == "data_sources" and entity.schema is None:  # the cloud's own read no file
            texts, folder = list(texts_in([entity.values])), entity.values.get("working_dir")
            found = files_named(module.snapshot, texts)
            found |= files_named(module.snapshot, texts, folder) if isinstance(folder, str) else {}
            self.named_files[entity.address] = found
        elif entity.type in _COPYING and isinstance(source := entity.values.get("source"), str):
            self.named_files[entity.address] = files_named(module.snapshot, [source])

    def _describe_resource(self, entity: Entity, instance: Configured, resource: Resource) -> None:
        section: Section = "resources" if resource.mode == "resource" else "data_sources"
        entity.section, entity.name, entity.written_type = section, resource.name, resource.type
        entity.type = self._facts.canonical(section, resource.type)
        entity.provider = instance.provider
        entity.provider_source = _source_of(instance.module.node, resource.provider.provider.name)
        if instance.facts:
            entity.schema, entity.read_only = instance.facts, instance.facts.read_only
            entity.left_to_provider = instance.facts.chosen_if_omitted.difference(instance.values)
        elif resource.type == "terraform_data":
            entity.schema, entity.read_only = _TERRAFORM_DATA, _TERRAFORM_DATA_RESULTS
        else:
            entity.read_only = _ANY_RESULTS
