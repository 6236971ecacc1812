"""Which built-in rules reach which types of the sister providers."""

from collections.abc import Iterable

from policy_gate.model.policy import BUILTIN
from policy_gate.model.stack import Entity
from policy_gate.rego.judge.needs import needs_of
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.sisters.profiles import all_sisters, sister_of
from policy_gate.terraform.provider.sisters.scope import applies, names_type


def types_of(program: Program, rule_id: str) -> dict[str, list[str]]:
    if rule_id not in program.rules or program.rules[rule_id].source != BUILTIN:
        return {}
    bodies = needs_of(program.reads[rule_id])
    found = {
        sister.name: sorted(
            {
                mapping.name
                for mappings in sister.by_base.values()
                for mapping in mappings
                if names_type(bodies, mapping) and applies(rule_id, bodies, sister, mapping)
            }
        )
        for sister in all_sisters()
    }
    return {name: types for name, types in found.items() if types}


def is_known(program: Program, rule_ids: Iterable[str], resource: Entity) -> bool:
    sister = sister_of(resource)
    if sister is None or (mapping := sister.mappings.get(("resources", resource.type))) is None:
        return False
    for rule_id in rule_ids:
        reads = program.reads[rule_id]
        if program.rules[rule_id].source == BUILTIN and mapping.base in reads.names:
            bodies = needs_of(reads)
            subjects = [mapping] if names_type(bodies, mapping) else sister.mappings.values()
            if any(names_type(bodies, one) and applies(rule_id, bodies, sister, one) for one in subjects):
                return True
    return False
