"""Rules for conftest that go by a block's name, which here may stand for several instances and modules.

Such a rule is run again in turns. In each, a name stands for the blocks of one module, or for one instance.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from policy_gate.model.stack import Entity, Stack
from policy_gate.rego.input.layout import Layout
from policy_gate.rego.reads.bodies import bodies_of
from policy_gate.rego.reads.readset import Read, ReadSet, Rows
from policy_gate.rego.reads.shape import BLOCK_DEPTHS, META_ARGUMENTS, Key
from policy_gate.rego.reads.state import Depth

_SECTIONS = {"resource": "resources", "data": "data_sources", "provider": "providers", "module": "modules"}


class Naming(NamedTuple):
    heads: frozenset[int | None]  # of the bodies that go by names. Only their findings count in a turn
    kinds: frozenset[tuple[str, Key | None]]  # the sections and types that they read so. None is any type
    by_instance: bool  # the layout files all but a block's first instance by address
    arguments: frozenset[Key] | None  # that they read, or None if it may be any


def naming_of(reads: ReadSet, layout: Layout) -> Naming | None:
    if not any(one[:1] and one[0] in _SECTIONS for one, _ in reads.shapes):
        return None
    rows, by_instance, found = reads.rows, bool(layout.objects or layout.first_only), list[Read]()
    for body in bodies_of(reads):
        named = {read: key for read in body.reads if (key := _name_in(read, rows)) is not None}
        names = set(named.values())
        is_required = any(read.asked >> _name_at(read) & 1 for read in named)
        if is_required or (by_instance and any(_tests(rows, row, names) for row in body.rows)):
            found += named
    kinds = ((_SECTIONS[str(read.pattern[0])], read.pattern[1]) for read in found)
    heads, arguments = frozenset(read.head for read in found), _arguments_read(found)
    return Naming(heads, frozenset(kinds), by_instance, arguments) if found else None


def _arguments_read(reads: list[Read]) -> frozenset[Key] | None:
    names = set[Key]()
    for read in reads:
        steps = [step for step in read.pattern[_name_at(read) + 1 :] if not isinstance(step, int)]
        if steps[:1] == [None] or (not steps and read.depth > Depth.SHALLOW) or read.pattern[0] == "module":
            return None
        names.update(filter(None, steps[:1]))
    return frozenset(names)


def _name_at(read: Read) -> int:
    return BLOCK_DEPTHS[str(read.pattern[0])] - 1


def _name_in(read: Read, rows: Rows) -> int | None:
    """The variable that stands for the block's name."""
    keys = read.keys[_name_at(read) :] if read.pattern and read.pattern[0] in _SECTIONS else ()
    return keys[0] if keys and rows[keys[0]].op == "var" else None


def _tests(rows: Rows, row: int, names: set[int]) -> bool:
    op, _, arguments = rows[row]
    is_joined = op == "get" and arguments[1] in names and row not in rows.met
    return is_joined or (op == "call" and not names.isdisjoint(arguments))


def turns_of(stack: Stack, naming: Naming) -> range:
    most = max((len(_turns(modules, naming)) for modules in _by_name(stack, naming).values()), default=0)
    return range(most if most > 1 else 0)


def at_turn(stack: Stack, naming: Naming, turn: int) -> Stack:
    """Without the blocks whose name has had all its turns, so that the work stays linear."""
    shown = {at: one for at, one in stack.entities.items() if not _is_named(one, naming)}
    for modules in _by_name(stack, naming).values():
        for blocks, index in _turns(modules, naming)[turn : turn + 1]:
            for block in blocks.values():
                instances = [block[min(index, len(block) - 1)]] if naming.by_instance else block
                shown.update((one.address, one) for one in instances)
    return replace(stack, entities=shown)


_Blocks = dict[tuple[str, str], list[Entity]]  # the instances of one module's namesakes, by section and type


def _is_named(entity: Entity, naming: Naming) -> bool:
    types = (None, entity.written_type or entity.type)
    return any((entity.section, type) in naming.kinds for type in types)


def _by_name(stack: Stack, naming: Naming) -> dict[str, dict[str, _Blocks]]:
    found: dict[str, dict[str, _Blocks]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for one in stack.entities.values():
        if _is_named(one, naming):
            name = one.type if one.section == "providers" else one.name
            found[name][one.module][one.section, one.type].append(one)
    return found


def _turns(modules: dict[str, _Blocks], naming: Naming) -> list[tuple[_Blocks, int]]:
    """Of the instances that look alike to the rule, only one."""
    found: dict[tuple[str, str], tuple[_Blocks, int]] = {}
    for module, blocks in modules.items():
        for index in range(max(map(len, blocks.values())) if naming.by_instance else 1):
            shown = (block[min(index, len(block) - 1)] for block in blocks.values())
            found.setdefault((module, repr([_looks(one, naming) for one in shown])), (blocks, index))
    return list(found.values())


def _looks(entity: Entity, naming: Naming) -> object:
    if (
        naming.arguments is None
        or entity.section == "providers"
        or not naming.arguments.isdisjoint(META_ARGUMENTS)
    ):
        return entity.address
    holes = [hole for hole in entity.holes if not hole.path or hole.path[0] in naming.arguments]
    return [entity.values.get(str(name)) for name in naming.arguments], holes, bool(entity.stand_in)
