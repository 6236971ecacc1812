"""The stacks that a set's instances would be: one for each region and set of overrides."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from policy_gate.errors import UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target
from policy_gate.model.stack import Stack
from policy_gate.model.variables import GivenVariables, VariableFile
from policy_gate.rfs.stack_sets import Overrides, Place


class Variant(NamedTuple):
    places: list[Place]
    overrides: tuple[VariableFile, ...]
    target: EvaluatedTarget

    @property
    def name(self) -> str:
        return self.target.label or self.target.name


def variants_of(
    pipeline: Pipeline, target: Target, base: EvaluatedTarget, instances: Mapping[Place, Overrides]
) -> list[Variant]:
    """They keep the stack's own name for waivers and baselines, and go by a label in reports."""
    groups: dict[tuple[str, Overrides], list[Place]] = defaultdict(list)
    for place, overrides in instances.items():
        groups[place.region, overrides if overrides.files else Overrides()].append(place)
    variants = []
    for (region, overrides), places in groups.items():
        files = tuple(
            VariableFile(f"overrides of {places[0]}{' (vars_uri)' * at}", text.encode())
            for at, text in enumerate(overrides.files)
        )
        own = replace(
            target,
            template=base.snapshot,
            variables=(*target.variables, *files),
            region=region,
            home_region=base.region,
            label=f"{target.name}@{places[0] if files else region}",
        )
        variant = Variant(places, files, _as_given(pipeline.reader.evaluate(own), base, files))
        _require_known_meaning(variant, overrides, base)
        variants.append(variant)
    return variants


def _as_given(
    target: EvaluatedTarget, base: EvaluatedTarget, files: tuple[VariableFile, ...]
) -> EvaluatedTarget:
    """Overrides are not among what the user gave: they are not sent, and no fix can edit them."""

    def evaluate(variables: GivenVariables) -> Stack:
        return target.evaluate(replace(variables, options=(*variables.options, *files)))

    return replace(target, given=base.given, evaluate=evaluate)


def _require_known_meaning(variant: Variant, overrides: Overrides, base: EvaluatedTarget) -> None:
    sources = {file.name for file in variant.overrides}
    overridden = {name for name, value in variant.target.stack.given.items() if value.source in sources}
    start = f"The instance {variant.places[0]} overrides"
    if dropped := sorted(overridden - base.stack.given.keys()):
        raise UsageError(
            f"{start} var.{dropped[0]}, for which the set would have no value",
            "RFS lets an instance override only the set's variables. Give it with --var or --var-file.",
        )
    if both := sorted(overridden.intersection(overrides.given_back)):
        raise UsageError(
            f"{start} var.{both[0]}, but also uses the set's value for it",
            "Update the instance in RFS, so that it does only one of the two.",
        )
