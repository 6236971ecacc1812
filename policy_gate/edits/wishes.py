"""What a remedy asks of the one resource that a hit is on, in that resource's own names."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from policy_gate.edits.changes import Blocks, Code, Content
from policy_gate.edits.native import expression
from policy_gate.model.policy import Hit
from policy_gate.model.remedy import OWN_PATH, PARAMETER, WITH, Remedy, item_change, stand_in
from policy_gate.model.stack import AttributePath, Entity, Json, names_of
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.replacing import replaces


class NoFixError(Exception):
    """Its text tells the user why a remedy cannot be used."""


class Wish(NamedTuple):
    kind: Literal["set", "add", "remove", "create"]
    path: AttributePath  # for `create`, the new resource's type
    value: Content = None

    @property
    def name(self) -> str:
        return ".".join(names_of(self.path))

    def __str__(self) -> str:
        if self.kind == "set":
            return f"set {self.name} = {expression(self.value)}"
        wording = {"add": "add a {} block", "remove": "remove {}", "create": "add a {}"}
        return wording[self.kind].format(self.name)


def remedy_text(remedy: Remedy) -> str:
    """For the manual, with a parameter's name in the place of its value."""
    settings = (Wish("set", (path,), _as_described(value)) for path, value in remedy.set.items())
    others = (Wish(kind, (path,)) for kind in ("add", "remove", "create") for path in getattr(remedy, kind))
    said = sentence([*settings, *others]).replace(f" {OWN_PATH}", " the reported argument")
    return " ".join(filter(None, [f"{said}.", remedy.risk and f"Unsafe: {remedy.risk.strip()}"]))


def _as_described(value: Json) -> Content:
    if change := item_change(value):
        return Code(f"its items {change[0]} {expression(change[1])}")
    return Code(name) if (name := stand_in(value, PARAMETER)) else value


def sentence(wishes: Iterable[Wish]) -> str:
    said = ", and ".join(dict.fromkeys(map(str, wishes)))
    return said[0].upper() + said[1:]


def suits(remedy: Remedy, hit: Hit, entity: Entity) -> bool:
    seen, path = _as_the_rule_saw(hit, entity)
    return (not remedy.types or seen.type in remedy.types) and (
        not remedy.at or ".".join(names_of(path)) in remedy.at
    )


def wishes_of(remedy: Remedy, hit: Hit, entity: Entity, parameters: Mapping[str, Json]) -> list[Wish]:
    seen, own = _as_the_rule_saw(hit, entity)
    asked = [
        *(("set", path, value) for path, value in remedy.set.items()),
        *(("add", path, value) for path, value in remedy.add.items()),
        *(("remove", path, None) for path in remedy.remove),
    ]
    wishes = [
        Wish(kind, path, _with_items(_filled(value, parameters), seen, path))  # type: ignore[arg-type]
        for kind, dotted, value in asked
        for path in ([own] if dotted == OWN_PATH else _paths(dotted.split("."), seen.values, own))
        if path
    ]
    wishes += [Wish("create", (type,), _filled(body, parameters)) for type, body in remedy.create.items()]
    if hit.translated:
        wishes = [each for wish in wishes for each in _in_sisters_names(wish, entity, seen)]
    return [wish for wish in wishes if not _is_met(wish, entity)]


def risk_of(remedy: Remedy, wishes: list[Wish], hit: Hit, entity: Entity) -> str | None:
    changed = [wish for wish in wishes if wish.kind != "create" and entity.section == "resources"]
    answers = {wish.name: replaces(entity.type, names_of(wish.path)) for wish in changed}
    risks = [remedy.risk.strip()]
    if replacing := [name for name, answer in answers.items() if answer]:
        risks.append(f"Changing {' or '.join(replacing)} replaces an existing {entity.written_type}.")
    elif None in answers.values() and (hit.translated or not remedy.in_place):
        risks.append(f"It is not known whether this replaces an existing {entity.written_type}.")
    return " ".join(filter(None, risks)) or None


def value_in(values: Json, path: AttributePath) -> Json:
    """None if it is not there."""
    for step in path:
        if isinstance(step, str) and isinstance(values, list) and len(values) == 1:
            values = values[0]  # a path leaves out the position of a block that is yet to be made
        try:
            values = values[step]
        except (LookupError, TypeError):
            return None
    return values


def is_same(wanted: Json, found: Json) -> bool:
    """But for the conversions that a provider makes, and the defaults that it fills in."""
    if isinstance(wanted, dict):
        found = found[0] if isinstance(found, list) and len(found) == 1 else found
        return isinstance(found, dict) and all(is_same(item, found.get(key)) for key, item in wanted.items())
    if isinstance(wanted, list):
        is_as_long = isinstance(found, list) and len(found) == len(wanted)
        return is_as_long and all(any(is_same(item, each) for each in found) for item in wanted)
    return expression(wanted).strip('"') == expression(found).strip('"')


def as_arguments(body: dict[str, Json], facts: BlockFacts | None, owner: str) -> dict[str, Content]:
    """The body of a new block, refused where the provider would refuse it."""
    if facts is None:
        return body
    if missing := [name for name, each in facts.attributes.items() if each.required and name not in body]:
        raise NoFixError(f"A new {owner} also needs {', '.join(missing)}.")
    return {name: as_member(name, value, facts, owner) for name, value in body.items()}


def as_member(name: str, value: Json, facts: BlockFacts, owner: str) -> Content:
    if name in facts.blocks:
        bodies = value if isinstance(value, list) else [value]
        if not all(isinstance(body, dict) for body in bodies):
            raise NoFixError(f"The remedy gives a value to {name}, which is a block.")
        return Blocks([as_arguments(body, facts.blocks[name], f"{name} block") for body in bodies])
    if name not in facts.attributes or name in facts.read_only:
        raise NoFixError(f"A {owner} has no argument {name}.")
    return value


def _as_the_rule_saw(hit: Hit, entity: Entity) -> tuple[Entity, AttributePath]:
    seen = hit.translated
    return (seen.stack.entities[seen.address], seen.path) if seen else (entity, hit.path)


def _paths(names: list[str], values: Json, own: AttributePath) -> Iterator[AttributePath]:
    """Through the block that the finding is in, or else through each of that name."""
    name, *rest = names
    inner = values.get(name) if isinstance(values, dict) else None
    own = own[1:] if own[:1] == (name,) else ()
    is_blocks = isinstance(inner, list) and bool(inner) and isinstance(inner[0], dict)
    position = own[0] if own and isinstance(own[0], int) else None
    if not rest:
        yield (name, position) if is_blocks and position is not None else (name,)
    elif isinstance(inner, list) and is_blocks:
        for index in [position] if position is not None and position < len(inner) else range(len(inner)):
            yield from ((name, index, *path) for path in _paths(rest, inner[index], own[1:]))
    else:
        yield from ((name, *path) for path in _paths(rest, inner, own))


def _filled(value: Json, parameters: Mapping[str, Json]) -> Json:
    if name := stand_in(value, PARAMETER):
        if parameters.get(name) is None:
            raise NoFixError(f"The parameter {name} is not set.")
        value = parameters[name]
        return list(value) if isinstance(value, tuple) else value
    if isinstance(value, dict):
        return {key: _filled(item, parameters) for key, item in value.items()}
    return [_filled(item, parameters) for item in value] if isinstance(value, list) else value


def _with_items(value: Json, entity: Entity, path: AttributePath) -> Json:
    """The argument's new value, if the remedy adds or takes out items. Text is comma-separated."""
    if not (change := item_change(value)):
        return value
    name, items = ".".join(names_of(path)), _items(change[1])
    hidden = (*entity.sensitive, *(hole.path for hole in entity.holes))
    if any(each[: len(path)] == path[: len(each)] for each in hidden):
        raise NoFixError(f"The other items of {name} are unknown or secret, so they cannot be written out.")
    held = _items(value_in(entity.values, path))
    kept = [each for each in held if change[0] == WITH or each not in items]
    kept += [each for each in items if change[0] == WITH and each not in held]
    if not kept:
        raise NoFixError(f"Nothing would be left in {name}.")
    return ",".join(map(str, kept)) if isinstance(change[1], str) else kept


def _items(value: Json) -> list[Json]:
    if isinstance(value, str):
        return [item for each in value.split(",") if (item := each.strip())]
    return value if isinstance(value, list) else []


def _in_sisters_names(wish: Wish, entity: Entity, seen: Entity) -> list[Wish]:
    from policy_gate.terraform.provider.sisters.translation import own_settings

    is_plain = wish.kind in ("set", "remove") and seen.address == entity.address
    settings = own_settings(entity, wish.path, wish.value) if is_plain else None
    # A profile does not say all that a new block would need.
    if not settings or any(
        value is not None and value_in(entity.values, path[:-1]) is None for path, value in settings
    ):
        raise NoFixError(f"The remedy has no counterpart in {entity.written_type}.")
    return [Wish("remove" if value is None else "set", path, value) for path, value in settings]


def _is_met(wish: Wish, entity: Entity) -> bool:
    return wish.kind == "set" and is_same(wish.value, value_in(entity.values, wish.path))
