"""Rules for conftest that go by a block's name, which here may stand for several instances and modules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from policy_gate.model.stack import Entity, Stack
from policy_gate.rego.input.layout import Layout
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.rego.reads.shape import BLOCK_DEPTHS, LINKED_SECTIONS

_NAME_AT = {view: BLOCK_DEPTHS[view] - 1 for view in ("resource", "data", "provider", "module")}


def pairs_names(reads: ReadSet) -> bool:
    """Whether it requires a block by a name that it has from elsewhere."""
    return any(
        read.asked >> 2 & 1 and read.pattern[0] in ("resource", "data") and read.pattern[2] is None
        for read in reads.reads
    )


def tests_names(reads: ReadSet, layout: Layout) -> bool:
    """Whether it tests or joins names, in a layout that files all but the first instance by address."""
    if not (layout.objects or layout.first_only):
        return False
    rows = reads.rows
    keys = (read.keys[_NAME_AT[view] :][:1] for read in reads.reads if (view := _view(read.pattern)))
    names = {key for each in keys for key in each if rows[key].op == "var"}
    return any(
        (op == "call" and not names.isdisjoint(arguments))
        or (op == "get" and arguments[1] in names and at not in rows.met)
        for at, (op, _, arguments) in enumerate(rows)
    )


def _view(pattern: tuple[object, ...]) -> str:
    return str(pattern[0]) if pattern and pattern[0] in _NAME_AT else ""


def with_namesakes(stack: Stack) -> list[str]:
    """The modules that share a resource's name with another. Of those that declare the same, only one."""
    declared: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for one in stack.entities.values():
        if one.section in LINKED_SECTIONS:
            declared[one.module].add((one.type, one.name))
    unlike = {frozenset(blocks): module for module, blocks in declared.items()}
    users = Counter(name for blocks in unlike for name in {name for _, name in blocks})
    return [module for blocks, module in unlike.items() if any(users[name] > 1 for _, name in blocks)]


def in_module(stack: Stack, module: str) -> Stack:
    entities = stack.entities.items()
    kept = {at: one for at, one in entities if one.module == module or one.section not in LINKED_SECTIONS}
    return replace(stack, entities=kept)


def later_turns(stack: Stack, reads: ReadSet) -> range:
    """One for each further instance that a block of the rule's types may have."""
    typeless = any(pattern[1:2] == (None,) for pattern, _ in reads.shapes if _view(pattern))
    read = (
        block
        for block in _blocks(stack)
        if typeless or (block[0].written_type or block[0].type) in reads.keys
    )
    return range(1, max(map(len, read), default=0))


def at_turn(stack: Stack, turn: int) -> Stack:
    """With one instance of each block, which therefore has the block's name."""
    shown = (block[min(turn, len(block) - 1)] for block in _blocks(stack))
    return replace(stack, entities={one.address: one for one in shown})


def _blocks(stack: Stack) -> Iterator[list[Entity]]:
    found: dict[tuple[str, ...], list[Entity]] = defaultdict(list)
    for one in stack.entities.values():
        found[one.section, one.type, "" if one.section == "providers" else one.name].append(one)
    return iter(found.values())
