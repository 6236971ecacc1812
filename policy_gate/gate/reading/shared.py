"""A `--var` that is given to several stacks, of which only one need declare it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from policy_gate.errors import GateError, UsageError, did_you_mean
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.model.stack import Stack
from policy_gate.model.variables import VariableAssignment
from policy_gate.terraform.literals import is_identifier


def sharing_assignments(targets: Sequence[Target]) -> list[Target]:
    def shared(option: VariableOption) -> VariableOption:
        return replace(option, is_shared=True) if isinstance(option, VariableAssignment) else option

    if len(targets) < 2:
        return list(targets)
    return [replace(target, variables=tuple(map(shared, target.variables))) for target in targets]


def declared_by(stack: Stack) -> frozenset[str]:
    return frozenset(entity.name for entity in stack.entities.values() if entity.section == "variables")


def undeclared(
    variables: Sequence[VariableOption],
    declared: Collection[str],
    others: Iterable[Target],
    reader: TemplateReader,
) -> Iterator[UsageError]:
    """A misspelt name would leave a default in force. `others`, of other shards, are read only if need be."""
    given = {each.name: each for each in variables if isinstance(each, VariableAssignment)}
    known = set(declared)
    for target in others:
        if known.issuperset(given):
            break
        with suppress(GateError):  # its own shard will say what is wrong
            known |= declared_by(reader.evaluate(target).stack)
    for name, option in given.items():
        if not is_identifier(name):  # what stands before the "=" may hold the value
            yield UsageError(f'What {option.origin} has before its "=" is not the name of a variable')
        elif name not in known:
            message = f'{option.origin} sets "{name}", but none of the stacks declares such a variable'
            yield UsageError(message, did_you_mean(name, known))
