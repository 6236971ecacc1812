"""Whether a rule applies to one of a sister's types: it does if all that it needs has a counterpart there."""

from collections.abc import Iterator, Sequence

from policy_gate.model.needs import BodyNeeds, Need, TypeName
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.sisters.mapping import Names, TypeMapping
from policy_gate.terraform.provider.sisters.profiles import Sister


def applies(rule: str, bodies: Sequence[BodyNeeds], sister: Sister, mapping: TypeMapping) -> bool:
    subjects = {TypeName(mapping.section, mapping.base), TypeName(mapping.section, None)}
    about = [body for body in bodies if body.subjects & subjects and _can_run(body, sister, subjects)]
    found = {
        outcome for body in about for need in body.needs for outcome in _met(need, body, sister, mapping)
    }
    # A rule that finds nothing but lacks would ask for what cannot be given, or could never fail.
    is_sound = "unstated" not in found and found != {"lacking"}
    return bool(about) and is_sound and rule not in mapping.except_rules


def names_type(bodies: Sequence[BodyNeeds], mapping: TypeMapping) -> bool:
    """Whether the rule is about this type in particular, and not about any."""
    return any(TypeName(mapping.section, mapping.base) in body.subjects for body in bodies)


def _can_run(body: BodyNeeds, sister: Sister, subjects: set[TypeName]) -> bool:
    return not body.loops or any(loop in subjects or loop in sister.by_base for loop in body.loops)


def _met(need: Need, body: BodyNeeds, sister: Sister, mapping: TypeMapping) -> Iterator[str]:
    type = need.type
    if type.section == mapping.section and type.name in (mapping.base, None) and not need.is_linked:
        holders = [mapping]
    elif type.section and type.name is None:
        holders = [one for one in sister.mappings.values() if one.section == type.section]
    else:  # a link may come from a data source as well
        holders = sister.by_base.get(type) or (
            sister.by_base.get(TypeName("data_sources", type.name), []) if type.section else []
        )
    if not holders and type not in body.loops:
        yield "lacking" if type.name in sister.lacks else "unstated"
    for holder in holders:
        if need.path is None:
            yield from () if holder is mapping or holder.section == "providers" else ("there",)
            continue
        for names in _arguments(holder.base_facts, need.path, (), is_whole=need.is_whole):
            yield (
                "there"
                if names in holder.own_names
                else "lacking"
                if holder.is_lacking(names)
                else "unstated"
            )


def _arguments(
    facts: BlockFacts, path: Sequence[str | int | None], above: Names, *, is_whole: bool
) -> Iterator[Names]:
    """The arguments that a read of the path can reach. What lies within an attribute goes with it."""
    if not path and not is_whole:
        return
    if not (facts.attributes or facts.blocks) and (not path or path[0] is None):
        yield (*above, "*")  # nothing says what there is
    for name in [str(path[0])] if path and path[0] is not None else (*facts.attributes, *facts.blocks):
        block, rest = facts.blocks.get(name), path[1 if _names_member(path) else 2 :]
        within = list(_arguments(block, rest, (*above, name), is_whole=is_whole)) if block else []
        yield from within or [(*above, name)]


def _names_member(path: Sequence[str | int | None]) -> bool:
    """The path of a link has no index after a block's name."""
    return len(path) > 1 and isinstance(path[1], str)
