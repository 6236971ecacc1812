"""A plan's `configuration`, made from a template. `expressions` hold evaluated values."""

from dataclasses import replace

from policy_gate.model.stack import INSTANCE_KEY, AttributePath, Declared, Entity, Json, Stack
from policy_gate.rego.input.dialect import Dialect
from policy_gate.rego.input.mounts import Mount, moved
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.registries import full_name, provider_of
from policy_gate.rego.input.views.nesting import Nesting, appearance
from policy_gate.rego.input.written import as_written
from policy_gate.rego.reads.shape import LINKED_SECTIONS

_AT_ROOT = ("configuration", "root_module")


class ConfigurationView:
    def __init__(self, stack: Stack, mounts: list[Mount], root: Cursor, dialect: Dialect) -> None:
        self._stack, self._mounts, self._root, self._dialect = stack, mounts, root, dialect
        self._providers: dict[str, Json] = {}
        self._modules: dict[str, tuple[dict[str, Json], AttributePath]] = {}  # by address, without keys

    def build(self) -> dict[str, Json]:
        declared = self._stack.extras.declared() if self._stack.extras else Declared({}, {}, {}, {}, {})
        entities = self._stack.entities.values()
        for entity in entities:
            if entity.section == "providers":
                self._add_provider(entity)
        root = self._module(declared, "", _AT_ROOT)
        seen: set[object] = set()
        for entity in entities:
            if entity.section in LINKED_SECTIONS:
                self._add_resource(entity, seen)
            elif entity.section in ("variables", "outputs"):
                place = (*_AT_ROOT, entity.section, entity.name)
                self._mounts.append(Mount(entity, place, moved("default", "default")))
                names = (name for name in ("default", "description", "sensitive") if name in entity.values)
                root.setdefault(entity.section, {})[entity.name] = {one: entity.values[one] for one in names}
        return {"provider_config": self._providers, "root_module": root}

    def _module(self, declared: Declared, address: str, path: AttributePath) -> dict[str, Json]:
        self._add_requirements(declared, address)
        calls = {}
        for name, child in declared.children.items():
            inner = (f"{address}.module.{name}".lstrip("."), (*path, "module_calls", name, "module"))
            call = {"version_constraint" if key == "version" else key: one for key, one in child.call.items()}
            calls[name] = {**call, "module": self._module(child, *inner)}
        parts = {"variables": declared.variables, "outputs": declared.outputs, "module_calls": calls}
        module = {name: part for name, part in parts.items() if part}
        self._modules[address] = (module, path)
        return module

    def _add_provider(self, entity: Entity) -> None:
        key = _provider_key(entity.address)
        expressions, mount = self._expressions(entity, ("configuration", "provider_config", key))
        self._mounts.append(mount)
        name = full_name(entity.type, entity.provider_source, self._dialect.registry)
        self._providers[key] = {**_provider(key, name), "name": entity.type, **expressions}

    def _add_requirements(self, declared: Declared, module: str) -> None:
        """A plan lists a required provider without a block too, unless the module inherits it."""
        for name, (source, version) in declared.providers.items():
            key = f"{module}:{name}" if module else name
            own = [one for one in self._providers if f"{INSTANCE_KEY.sub('', one)}.".startswith(f"{key}.")]
            if key not in own and not (module and (own or name in self._providers)):
                self._providers[key] = _provider(key, full_name(name, source, self._dialect.registry))
                own.append(key)
            for one in own if version else ():
                self._providers[one]["version_constraint"] = version

    def _add_resource(self, entity: Entity, seen: set[object]) -> None:
        """A block is listed once more for each instance in which a rule would read other values."""
        module, path = self._modules.get(INSTANCE_KEY.sub("", entity.module), self._modules[""])
        resources = module.setdefault("resources", [])
        type, is_data = entity.written_type or entity.type, entity.section == "data_sources"
        item, key = (*path, "resources", len(resources)), _provider_key(entity.provider)
        self._providers.setdefault(key, _provider(key, provider_of(entity, self._dialect.registry)))
        expressions, mount = self._expressions(entity, item)
        provisioners, mounts = self._provisioners(entity, item)
        declared = {
            "address": f"{'data.' * is_data}{type}.{entity.name}",
            "mode": "data" if is_data else "managed",
            "type": type,
            "name": entity.name,
            "provider_config_key": key,
            **expressions,
            **({"provisioners": provisioners} if provisioners else {}),
        }
        looks = appearance(declared, self._root.follow(item), mount, *mounts)
        if (identity := (path, declared["address"], looks)) not in seen:
            seen.add(identity)
            resources.append(declared)
            self._mounts += [mount, *mounts]

    def _provisioners(self, resource: Entity, item: AttributePath) -> tuple[list[Json], list[Mount]]:
        found: list[Json] = []
        mounts: list[Mount] = []
        if not self._stack.extras or not self._root.follow((*item, "provisioners")).is_read:
            return found, mounts
        whole = self._stack.extras.with_meta_arguments(resource)
        for kind, bodies in whole.values.get("provisioner", {}).items():
            for index, body in enumerate(bodies):
                above = ("provisioner", kind, index)
                own = [hole for hole in whole.holes if hole.path[:3] == above]
                part = replace(whole, holes=own, read_only=frozenset(), stand_in=frozenset(), schema=None)
                expressions, mount = self._expressions(part, (*item, "provisioners", len(found)), body, above)
                found.append({"type": kind, **expressions})
                mounts.append(mount)
        return found, mounts

    def _expressions(
        self, entity: Entity, item: AttributePath, body: Json = None, above: AttributePath = ()
    ) -> tuple[dict[str, Json], Mount]:
        """Of the entity's values, or of the body that lies at `above` within them."""
        values = body if above else as_written(self._stack, entity, self._dialect.written).values
        nesting = Nesting(entity, self._dialect.layout)
        shown = nesting.as_expressions(values, entity.schema, (*item, "expressions"))
        texts = {hole.path for hole in entity.holes if hole.pieces}

        def place(path: AttributePath) -> AttributePath | None:
            if path[: len(above)] != above:
                return None
            return ("expressions", *_within(shown, path[len(above) :], is_text=path in texts))

        return {"expressions": shown}, Mount(entity, item, place, tuple(nesting.gaps))


def _within(shown: Json, path: AttributePath, *, is_text: bool) -> AttributePath:
    """From a path in a block's values to the one in its expressions."""
    if not path:
        return path
    name, rest = path[0], path[1:]
    inner = shown.get(name) if isinstance(shown, dict) else None
    if isinstance(inner, list):
        index = rest[0] if rest else None
        if not isinstance(index, int):
            return path
        return (name, index, *_within(inner[index], rest[1:], is_text=is_text))
    if isinstance(inner, dict) and "constant_value" not in inner:  # a lone block
        return (name, *_within(inner, rest[1:], is_text=is_text))
    if inner is None and not (rest or is_text):  # wholly unknown, so it may be blocks, or be left out
        return path
    return (name, "constant_value", *rest)


def _provider_key(address: str) -> str:
    module, _, name = f".{address}".rpartition(".provider.")
    return f"{module[1:]}:{name}" if module else name


def _provider(key: str, source: str) -> dict[str, Json]:
    module, _, local = key.rpartition(":")
    name, _, alias = local.partition(".")
    given = {"name": name, "full_name": source, "alias": alias, "module_address": module}
    return {field: value for field, value in given.items() if value}
