"""Reads the output of `terraform show -json` or `tofu show -json` into the stack that its template gives."""

import re
from collections.abc import Iterator

from policy_gate.errors import GateError, InputError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Section, Stack
from policy_gate.terraform.export import Exported, References, export
from policy_gate.terraform.links import link
from policy_gate.terraform.literals import from_json
from policy_gate.terraform.plan.document import HOW_TO_PLAN, PlanDocument, PlannedModule, PlannedResource
from policy_gate.terraform.plan.explainer import PlanExplainer, holds_secret
from policy_gate.terraform.plan.leftovers import hide_leftovers
from policy_gate.terraform.plan.lost_links import follow_arguments, restore_links
from policy_gate.terraform.plan.sources import DrawnOn, PlanScope, SourceFinder, context_of
from policy_gate.terraform.plan.values import Planned, ValueReader, is_block
from policy_gate.terraform.provider.conform import conform
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.provider.profile import region_of
from policy_gate.terraform.secrets.masking import Secrets, is_secret_name
from policy_gate.values.convert import convert
from policy_gate.values.marks import Cause
from policy_gate.values.types import ANY, Primitive
from policy_gate.values.value import Unknown, Value

_REGION = r"[a-z]{2}-[a-z]+(?:-\d+)?"
_MOST_NAMED = 3


def read_plan(snapshot: Snapshot, facts: ProviderFacts) -> Stack:
    assert snapshot.file is not None
    shown = snapshot.shown(snapshot.file)
    try:
        return _PlanReader(PlanDocument(snapshot.read(snapshot.file), shown), facts).stack(shown)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            "The plan does not have the form that Terraform writes", HOW_TO_PLAN, shown
        ) from None
    except RecursionError:
        raise active_limits().exceeded("nesting", "The depth of the plan", shown) from None


class _PlanReader:
    def __init__(self, document: PlanDocument, facts: ProviderFacts) -> None:
        self._document = document
        self._facts = facts
        self._finder = SourceFinder(document)
        self._providers: dict[str, Json] = document.configuration.get("provider_config") or {}
        self._variables: dict[str, Json] = document.raw.get("variables") or {}
        self._references: dict[str, References] = {}
        self._sources: dict[str, dict[AttributePath, DrawnOn]] = {}
        self._hides_blocks = any(map(self._is_open_collection, document.raw.get("relevant_attributes") or ()))

    def stack(self, shown: str) -> Stack:
        document = self._document
        active_limits().check("instances", len(document.resources), "The number of instances", shown)
        entities = {
            entity.address: entity
            for entity in (
                *map(self._variable, self._variables),
                *self._provider_blocks(),
                *(
                    self._module(module)
                    for module in document.modules.values()
                    if module.parent and module.call
                ),
                *map(self._resource, document.resources.values()),
                *map(self._output, document.raw.get("output_changes") or ()),
            )
            if entity is not None
        }
        restore_links(entities, self._sources, self._references)
        follow_arguments(entities, self._references)
        link(entities, self._references)
        secrets = Secrets(entities)
        hide_leftovers(document, secrets)
        explainer = PlanExplainer(entities, self._sources, secrets)
        explainer.mark_shown_secrets()
        return Stack(
            entities,
            explainer,
            secrets,
            self._settings(),
            region=region_of(entities),
            warnings=[*self._warnings(shown), *self._inference_note(entities, shown)],
            plan=document.raw,
        )

    def _warnings(self, shown: str) -> list[GateError]:
        left_out = list(self._document.left_out())
        if not left_out:
            return []
        named = ", ".join(left_out[:_MOST_NAMED]) + (" and more" if len(left_out) > _MOST_NAMED else "")
        hint = "It was made with -target, -exclude or -refresh-only, or those resources are not enabled."
        return [InputError(f"The plan leaves out {named}; only what it holds was checked", hint, shown)]

    def _inference_note(self, entities: dict[str, Entity], shown: str) -> Iterator[GateError]:
        """Some guesses can pass what the template fails, and refusing them would block most good plans."""
        if any(
            drawn != DrawnOn(null=drawn.null)
            for address, arguments in self._sources.items()
            if (entity := entities[address]).section in ("resources", "providers")
            and entity.type != "terraform_data"
            for drawn in arguments.values()
        ):
            yield InputError(
                "A plan keeps no locals, conditions or variable files, so links, unknown values "
                "and the origins of secrets were inferred",
                "Check the template too: it can fail where its plan passes.",
                shown,
            )

    def _is_open_collection(self, relevant: Json) -> bool:
        """Whether something in the plan reads an unknown that a dynamic block could iterate over.

        Such a block is planned exactly like an omitted one that the provider will fill in.
        """
        resource, steps = self._document.resources.get(relevant["resource"]), relevant["attribute"]
        if resource is None or len(steps) != 1 or resource.unknown.get(steps[0]) is not True:
            return False
        facts = self._facts.block(_section(resource), resource.record["type"])
        attribute = facts.attributes.get(steps[0]) if facts else None
        if attribute is None:
            return bool(steps[0] != "id")
        return attribute.type is ANY or not isinstance(attribute.type, Primitive)

    def _resource(self, resource: PlannedResource) -> Entity:
        check_deadline()
        record, block, section = resource.record, resource.block, _section(resource)
        facts = self._facts.block(section, record["type"])
        canonical = self._facts.canonical(section, record["type"])
        kind = "" if resource.is_data else canonical
        reader = ValueReader(
            self._finder, context_of(resource), resource.address, kind, hides_blocks=self._hides_blocks
        )
        bodies = None if block is None else [block.get("expressions", {})]
        exported = reader.read(Planned(resource.after, resource.unknown, resource.sensitive), facts, bodies)
        self._sources[resource.address] = reader.sources
        entity = self._entity(section, resource.address, canonical, record["name"], resource.module, exported)
        entity.read_only = facts.read_only - exported.values.keys() if facts else frozenset()
        flagged = {name for name, flag in resource.unknown.items() if flag is True}
        entity.left_to_provider = frozenset(
            flagged - entity.read_only - {hole.path[0] for hole in entity.holes}
        )
        if resource.is_trimmed:
            cause = Cause("function", f"{resource.address}, whose values the plan lacks,")
            entity.holes = [*entity.holes, Hole((), frozenset({cause}), is_set=True)]
        entity.written_type, entity.key = record["type"], record.get("index")
        provider = self._providers.get((block or {}).get("provider_config_key", ""))
        entity.provider = _provider_address(provider or {"name": record["type"].partition("_")[0]})
        entity.provider_source = record.get("provider_name") or (provider or {}).get("full_name")
        return entity

    def _variable(self, name: str) -> Entity:
        declared = self._document.root.declared("variables").get(name, {})
        value = self._variables[name].get("value")
        is_required = declared.get("required", "default" not in declared and value is not None)
        values = {
            "value": _as_declared(from_json(value), declared.get("type")),
            "default": from_json(declared.get("default")),
            "given": is_required or value != declared.get("default"),
            "sensitive": declared.get("sensitive", False),
            "required": is_required,
            "ephemeral": declared.get("ephemeral", False),
            "description": declared.get("description"),
        }
        return self._entity("variables", f"var.{name}", "", name, self._document.root, export(values))

    def _output(self, name: str) -> Entity | None:
        change, root = self._document.raw["output_changes"][name], self._document.root
        if change["actions"] == ["delete"]:
            return None
        declared = root.declared("outputs").get(name, {})
        is_sensitive = change.get("after_sensitive") is True
        planned = Planned(
            {
                "value": change.get("after"),
                "sensitive": is_sensitive,
                "description": declared.get("description"),
            },
            {"value": change.get("after_unknown")},
            {"value": change.get("after_sensitive")},
        )
        address = f"output.{name}"
        reader = ValueReader(self._finder, PlanScope(root), address)
        exported = reader.read(planned, None, [{"value": declared.get("expression", {})}])
        self._sources[address] = reader.sources
        return self._entity("outputs", address, "", name, root, exported)

    def _module(self, module: PlannedModule) -> Entity:
        assert module.parent is not None
        context = PlanScope(module.parent, module.call, module.key, len(module.parent.children[module.name]))
        values: dict[str, Value] = {
            "source": module.call.get("source"),
            "version": module.call.get("version_constraint"),
            "arguments": self._written(
                module.call.get("expressions", {}), context, module.address, ("arguments",)
            ),
        }
        exported = export(values)
        declared = module.declared("variables")
        exported.sensitive.extend(("arguments", name) for name in declared if declared[name].get("sensitive"))
        entity = self._entity("modules", module.address, "", module.name, module.parent, exported)
        entity.key = module.key
        return entity

    def _provider_blocks(self) -> Iterator[Entity]:
        for provider in self._providers.values():
            module = self._document.modules.get(provider.get("module_address", ""))
            if module is not None and (provider.get("expressions") or provider.get("alias")):
                address = _provider_address(provider)
                kind = provider.get("full_name", provider["name"]).rpartition("/")[2]
                values = self._written(provider.get("expressions", {}), PlanScope(module), address, ())
                exported = export(conform(values, self._facts.block("providers", kind)))
                name = provider.get("alias", provider["name"])
                entity = self._entity("providers", address, kind, name, module, exported)
                entity.provider_source = provider.get("full_name")
                yield entity

    def _written(self, body: Json, context: PlanScope, address: str, path: AttributePath) -> dict[str, Value]:
        """The arguments of a provider or module call, whose values a plan keeps only if they are constant."""
        values: dict[str, Value] = {}
        for name, expression in body.items():
            if is_block(expression):
                blocks = enumerate(expression if isinstance(expression, list) else [expression])
                values[name] = tuple(
                    self._written(each, context, address, (*path, name, i)) for i, each in blocks
                )
                continue
            sources = self._sources.setdefault(address, {})[*path, name] = self._finder.of(
                expression, context
            )
            if "constant_value" in expression:
                values[name] = from_json(expression["constant_value"])
            else:
                unrecorded = Cause("function", f"{address}.{name}, whose expression a plan does not keep,")
                values[name] = self._passed_on(name, sources) or Unknown(frozenset({unrecorded}))
        return values

    def _passed_on(self, name: str, sources: DrawnOn) -> str | None:
        """A lone variable's text, where an expression could hardly be doing more than passing it on."""
        if len(sources.variables) != 1 or sources.steered or sources.varies or sources.attributes:
            return None
        variable = min(sources.variables)
        value = self._variables.get(variable, {}).get("value")
        if not isinstance(value, str) or not value:  # an empty one may give way to a fallback
            return None
        if name == "region":
            return value if re.fullmatch(_REGION, value) else None
        declared = self._document.root.declared("variables").get(variable, {})
        is_secret = declared.get("sensitive") or holds_secret(variable, value)
        return value if is_secret_name(name) and is_secret else None

    def _settings(self) -> dict[str, Json]:
        required = {
            provider["name"]: {"source": provider["full_name"], "version": provider["version_constraint"]}
            for provider in self._providers.values()
            if "module_address" not in provider and provider.keys() >= {"full_name", "version_constraint"}
        }
        return {"required_providers": required} if required else {}

    def _entity(
        self, section: Section, address: str, kind: str, name: str, module: PlannedModule, exported: Exported
    ) -> Entity:
        self._references[address] = exported.references
        return Entity(section, address, kind, name, module.address, *exported[:3])


def _section(resource: PlannedResource) -> Section:
    return "data_sources" if resource.is_data else "resources"


def _provider_address(provider: Json) -> str:
    parts = (provider.get("module_address"), "provider", provider["name"], provider.get("alias"))
    return ".".join(filter(None, parts))


def _as_declared(value: Value, declared: Json) -> Value:
    """A plan keeps `-var n=3` as text. OpenTofu's also keeps the variable's type."""
    return convert(value, Primitive(declared)) if declared in ("string", "number", "bool") else value
