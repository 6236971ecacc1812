"""Finds again the references that a plan lost: by their known values, or behind another argument."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, Entity, Hole
from policy_gate.terraform.export import References
from policy_gate.terraform.links import CARRIERS
from policy_gate.terraform.plan.sources import DrawnOn
from policy_gate.terraform.provider.names import last_name, strings_in, value_at
from policy_gate.values.marks import UNDETERMINED, Reference

_HOLDS_ONE = re.compile(r"(^|_)(port(_id)?|v?ips?(_v[46])?|address(es)?)$")
_TAKES_ONE = re.compile(r"(port_id|fixed_ip|ip_address|instance_id)$")
_HANDING_ON = (*CARRIERS, "input", "output", "inputs", "outputs", "result")
_MOST_HOLDERS = 8  # linking all to all would not be linear


def restore_links(
    entities: Mapping[str, Entity],
    sources: Mapping[str, Mapping[AttributePath, DrawnOn]],
    references: Mapping[str, References],
) -> None:
    lost = [
        (entities[address], path, text)
        for address, arguments in sources.items()
        for path, drawn in arguments.items()
        if _TAKES_ONE.search(last_name(path)) and not _is_held(references[address].get(path, ()))
        if drawn != DrawnOn() or last_name(path).endswith("port_id")  # a written address may be a namesake
        if isinstance(text := value_at(entities[address].values, path), str) and text
    ]
    # By section, so that many lookups cannot crowd out a resource.
    holders: dict[tuple[str, str], set[Reference]] = defaultdict(set)
    for entity in entities.values() if lost else ():
        check_deadline()
        for path, text in _held(entity):
            if len(found := holders[entity.section, text]) < _MOST_HOLDERS:
                found.add(Reference(entity.address, str(path[0])))
    for entity, path, text in lost:
        if found := holders["resources", text] | holders["data_sources", text]:
            marked = references[entity.address]
            marked[path] = marked.get(path, frozenset()) | found


def follow_arguments(entities: Mapping[str, Entity], references: Mapping[str, References]) -> None:
    """An unknown that repeats another resource's argument has that argument's cause, as in a template."""
    repeated: dict[str, tuple[Reference, Hole]] = {}
    for entity in (each for each in entities.values() if each.section in ("resources", "data_sources")):
        holes = [hole for hole in entity.holes if hole.path]
        counts = Counter(hole.path[0] for hole in holes)
        for hole in holes:
            name = str(hole.path[0])
            is_whole = len(hole.path) == 1 or (name in CARRIERS and counts[name] == 1)
            if is_whole and UNDETERMINED not in references[entity.address].get(hole.path, ()):
                repeated[f"{entity.address}.{name}"] = (
                    Reference(entity.address, name),
                    hole,
                )

    def followed(hole: Hole, marked: References) -> Hole:
        passed = set[Reference]()
        while (
            len(hole.causes) == 1
            and (step := repeated.get(min(hole.causes).subject))
            and step[0] not in passed
        ):
            passed.add(step[0])
            hole = hole._replace(causes=step[1].causes)
        if passed:
            marked[hole.path] = marked.get(hole.path, frozenset()) | passed
        return hole

    for address, marked in references.items() if repeated else ():
        check_deadline()
        entities[address].holes = [followed(hole, marked) for hole in entities[address].holes]


def _is_held(marks: Iterable[object]) -> bool:
    """Whether the value is known to come from its holder, and not from a helper that hands it on."""
    return any(isinstance(mark, Reference) and mark.attribute not in _HANDING_ON for mark in marks)


def _held(entity: Entity) -> Iterator[tuple[AttributePath, str]]:
    """A binding only repeats the port or address of what it binds."""
    if entity.section in ("resources", "data_sources") and "_associate" not in entity.type:
        found = strings_in(entity.values, ())
        yield from ((path, text) for path, text in found if _HOLDS_ONE.search(last_name(path)))
