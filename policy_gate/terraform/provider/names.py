"""Links that no reference shows: a resource named by a literal, or by an ID that a plan already knows."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cache

from policy_gate.model.stack import AttributePath, Entity, Json, Link
from policy_gate.terraform.provider.profile import BASE, FOLDER, read_profile
from policy_gate.terraform.provider.table import builtin_table
from policy_gate.values.marks import Reference

_NAMED = read_profile(FOLDER / f"{BASE}.toml")["named"]

# The attribute that holds the name by which others know a type, and the argument that a type's `id` repeats.
NAMING_ATTRIBUTES: dict[str, str] = {type: kind["attribute"] for kind in _NAMED for type in kind["types"]}
ID_ATTRIBUTES: dict[str, str] = {
    type: kind["attribute"] for kind in _NAMED if kind.get("is_id") for type in kind["types"]
}

# The attributes of these hold what a user or a program chose, whatever they are called.
_FREE_TYPES = (
    *("terraform_remote_state", "tfe_outputs", "external", "http", "null_", "local_", "template_", "vault_"),
    *("random_string", "random_password", "random_shuffle"),
)

# For each argument that takes such a name: how the types that have it begin, and the types it names.
_NAME_ARGUMENTS: dict[str, tuple[str, list[str]]] = {
    argument: (kind["within"], kind["types"]) for kind in _NAMED for argument in kind["arguments"]
}

_ITEM_IDS = {"huaweicloud_identityv5_groups": "group_id", "huaweicloud_identityv5_policies": "policy_id"}

_UUID_DIGITS = 32
_MOST_NAMESAKES = 8  # beyond this a name tells nothing, and linking all to all would not be linear


def assigns_ids(type_name: str) -> bool:
    """Whether the IDs and addresses among the type's attributes come from a cloud."""
    return not type_name.startswith(_FREE_TYPES) and "address_group" not in type_name


def value_at(values: Json, path: AttributePath) -> Json:
    """None where the path leads nowhere."""
    try:
        for step in path:
            values = values[step]
    except (LookupError, TypeError):
        return None
    return values


def strings_in(value: Json, path: AttributePath) -> Iterator[tuple[AttributePath, str]]:
    if type(value) is str:
        yield path, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if type(item) is str:
                yield (*path, step), item
            elif isinstance(item, dict | list):
                yield from strings_in(item, (*path, step))


def values_at(values: Json, attribute: str) -> list[Json]:
    """What a dotted attribute holds, in each of the blocks on the way."""
    found = [values]
    for name in attribute.split("."):
        blocks = (block for each in found for block in (each if type(each) is list else (each,)))
        found = [block[name] for block in blocks if type(block) is dict and name in block]
    return found


def texts_at(values: dict[str, Json], attribute: str) -> list[str]:
    if attribute.partition(".")[0] not in values:
        return []
    found = (each if type(each) is list else [each] for each in values_at(values, attribute))
    return [item for items in found for item in items if type(item) is str]


def last_name(path: AttributePath) -> str:
    """The attribute or key at the end of a path, ignoring list indices."""
    for step in reversed(path):
        if isinstance(step, str):
            return step
    return ""


class NameDirectory:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        # By type, name and module; under the module None stand those of every module.
        self._named: dict[tuple[str, str, str | None], list[str]] = defaultdict(list)
        self._by_id: dict[str, list[Reference]] = defaultdict(list)
        looked_up: dict[str, list[Reference]] = defaultdict(list)
        self._unnamed: dict[str, Link] = {}  # by type, one whose name is unknown
        for entity in entities.values():
            if entity.section == "data_sources":
                for found, attribute in _found_ids(entity):
                    looked_up[found].append(Reference(entity.address, attribute))
            if entity.section != "resources":
                continue
            if entity.type in NAMING_ATTRIBUTES and entity.open_name(NAMING_ATTRIBUTES[entity.type]):
                link = Link(entity.section, entity.type, entity.address, NAMING_ATTRIBUTES[entity.type])
                self._unnamed.setdefault(entity.type, link)
            name = entity.values.get(NAMING_ATTRIBUTES.get(entity.type, ""))
            if isinstance(name, str):
                self._named[entity.type, name, entity.module].append(entity.address)
                self._named[entity.type, name, None].append(entity.address)
            identifier = entity.values.get("id")
            if isinstance(identifier, str) and identifier != name and not _borrows_id(entity):
                self._by_id[identifier].append(Reference(entity.address, "id"))
        # A plan loses a reference that passes through a local, and then only the ID shows the lookup.
        self._by_id = {**{text: found[:_MOST_NAMESAKES] for text, found in looked_up.items()}, **self._by_id}

    @staticmethod
    def expects_name(path: AttributePath) -> bool:
        return last_name(path) in _NAME_ARGUMENTS

    def named_by(
        self, entity: Entity, settled: Container[AttributePath]
    ) -> Iterator[tuple[AttributePath, Reference]]:
        """What the entity names, apart from the paths at which a reference already says so.

        What it only might name goes into its `may_name`.
        """
        if entity.section not in ("resources", "data_sources"):
            return
        for path, text in _name_arguments(entity.values, ()) if self._named or self._unnamed else ():
            if path not in settled:
                yield from ((path, target) for target in self._with_name(entity, path, text))
        for path, text in strings_in(entity.values, ()) if self._by_id else ():
            owners = self._by_id.get(text, ())
            if owners and len(owners) <= _MOST_NAMESAKES and _can_be_id(path, text):
                yield from ((path, owner) for owner in owners)

    def _with_name(self, entity: Entity, path: AttributePath, text: str) -> Iterator[Reference]:
        prefix, types = _NAME_ARGUMENTS[last_name(path)]
        is_own_name = entity.section == "resources" and path == (NAMING_ATTRIBUTES.get(entity.type),)
        if is_own_name or not entity.type.startswith(prefix):
            return
        for name in map(str.strip, text.split(",")):
            for named in types:
                found = self._named.get((named, name, entity.module)) or self._named.get((named, name, None))
                if found and len(found) <= _MOST_NAMESAKES:
                    yield from (Reference(address, NAMING_ATTRIBUTES[named]) for address in found)
                elif named in self._unnamed:
                    attribute = ".".join(step for step in path if isinstance(step, str))
                    entity.may_name = list(
                        dict.fromkeys([*entity.may_name, (attribute, self._unnamed[named])])
                    )


def _name_arguments(body: dict[str, Json], path: AttributePath) -> Iterator[tuple[AttributePath, str]]:
    """The texts of the arguments that take a name, in a block and the blocks within it."""
    for argument, value in body.items():
        if argument in _NAME_ARGUMENTS:
            found = strings_in(value, (*path, argument))
            yield from ((at, text) for at, text in found if last_name(at) == argument)
        elif type(value) is list:
            for index, block in enumerate(value):
                if type(block) is dict:
                    yield from _name_arguments(block, (*path, argument, index))


def _found_ids(lookup: Entity) -> Iterator[tuple[str, str]]:
    """The ID of what a data source found, or of each item that it lists, with the attribute that has it."""
    for name, value in lookup.values.items():
        if name == "id" and isinstance(value, str) and value:
            yield value, name
        for item in value if isinstance(value, list) else ():
            if isinstance(found := value_at(item, (_ITEM_IDS.get(lookup.type, "id"),)), str) and found:
                yield found, name


def _borrows_id(entity: Entity) -> bool:
    """A companion, such as a bucket's policy, often takes the ID of what it belongs to."""
    own = entity.values["id"]
    repeating = {name for name, value in entity.values.items() if value == own} - {"id", "name"}
    return bool(repeating and repeating - _read_only(entity.type))


@cache
def _read_only(type_name: str) -> frozenset[str]:
    facts = builtin_table().block("resources", type_name)
    return facts.read_only if facts else frozenset()


def _can_be_id(path: AttributePath, text: str) -> bool:
    return path != ("id",) and (len(text) >= _UUID_DIGITS or last_name(path).endswith(("id", "ids")))
