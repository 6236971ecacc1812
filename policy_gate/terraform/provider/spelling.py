"""Types and arguments that look like a slip for one that the facts know. No rule would read them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from policy_gate.diagnostics import TemplateError
from policy_gate.model.stack import AttributePath, Entity, Json, Stack
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.table import builtin_table

_SHORT_WORD = 3  # one other letter makes another word of these: ecs and evs, eip and vip
_LONG_WORD = 8  # these may have more than one slip
_MOST_SLIPS = 2
_IN_ANY_RESOURCE = ("timeouts",)  # providers add it without declaring it


def likely_meant(name: str, known: Iterable[str]) -> str | None:
    """Far stricter than `did_you_mean`, since the name may well be right."""
    words = re.split("[_-]", name.lower())
    return next((one for one in known if one != name and _is_slip(words, one.split("_"))), None)


def _is_slip(words: list[str], known: list[str]) -> bool:
    if "".join(words) == "".join(known):
        return True
    if len(words) != len(known):
        return False
    differing = [pair for pair in zip(words, known, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    word, right = differing[0]
    if re.findall(r"\d+", word) != re.findall(r"\d+", right):  # ipv4 and ipv6, cci and cciv2
        return False
    if len(word) == len(right) <= _SHORT_WORD and sorted(word) != sorted(right):
        return False
    return _are_within(word, right, _MOST_SLIPS if len(right) >= _LONG_WORD and word[:1] == right[:1] else 1)


def _are_within(one: str, other: str, slips: int) -> bool:
    """A slip adds, drops or changes a letter, or swaps two."""
    if one == other or not slips or abs(len(one) - len(other)) > slips:
        return one == other
    while one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] if one[:2] == other[1::-1] else []
    return any(_are_within(*rest, slips - 1) for rest in rests)


@cache
def likely_type(type: str, section: str) -> str | None:
    """The described type that an undescribed one may be a slip for."""
    table = builtin_table()
    if (section, type) in table.lookalikes or (section, type) in table.aliases:
        return None
    words = re.split("[_-]", type.lower())
    index = _types_by_outline(section)
    near = {each for outline in _outlines(words) for each in index.get(outline, ())}
    return likely_meant(type, (name for _, name in sorted(near)))


@cache
def _types_by_outline(section: str) -> Mapping[object, list[tuple[int, str]]]:
    """Each with its place in the table."""
    index: dict[object, list[tuple[int, str]]] = {}
    for place, (its, name) in enumerate(builtin_table().lines):
        for outline in _outlines(name.split("_")) if its == section else ():
            index.setdefault(outline, []).append((place, name))
    return index


def _outlines(words: list[str]) -> tuple[object, ...]:
    """A slip is in the underscores or in one word, so it leaves at least one of these as it was."""
    return "".join(words), tuple(words[:-1]), (len(words), words[-1])


def misspellings(stack: Stack) -> list[TemplateError]:
    """One note for each place, however many instances it makes. The provider has accepted a plan."""
    notes: dict[object, TemplateError] = {}
    seen = set()
    for entity in stack.entities.values() if stack.plan is None else ():
        for path, message, meant in _slips_in(entity):
            if (key := (entity.module, entity.written_type, entity.name, message)) in seen:
                continue
            seen.add(key)
            if place := stack.explainer.place(entity.address, path):
                span = place.attribute or place.block
                note = TemplateError(message, span, hint=f'Did you mean "{meant}"?')
                notes.setdefault((span.file.path, span.start, message), note)
    return list(notes.values())


def _slips_in(entity: Entity) -> Iterator[tuple[AttributePath, str, str]]:
    type = entity.written_type or entity.type
    if isinstance(entity.schema, BlockFacts):
        for path, meant in _odd_arguments(
            entity.values, entity.schema, (), [one.path for one in entity.holes]
        ):
            name = ".".join(step for step in path if isinstance(step, str))
            yield path, f'The gate knows no argument "{name}" of {type}, so no rule reads it', meant
    elif entity.section in ("resources", "data_sources") and (
        meant_type := likely_type(type, entity.section)
    ):
        yield (), f'The gate knows no type "{type}"', meant_type


def _odd_arguments(
    body: Mapping[str, Json], facts: BlockFacts, path: AttributePath, holes: list[AttributePath]
) -> Iterator[tuple[AttributePath, str]]:
    unknown = (hole[-1] for hole in holes if hole and hole[:-1] == path)
    for name in dict.fromkeys((*body, *map(str, unknown))):
        if name in facts.listed_blocks and isinstance(items := body.get(name), list):
            for index, item in enumerate(items):
                if isinstance(item, dict):
                    yield from _odd_arguments(item, facts.blocks[name], (*path, name, index), holes)
        elif name not in facts.attributes and name not in facts.blocks and name not in _IN_ANY_RESOURCE:
            settable = [one for one in (*facts.attributes, *facts.blocks) if one not in facts.read_only]
            if meant := likely_meant(name, settable):
                yield (*path, name), meant
