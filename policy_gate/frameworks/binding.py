"""Frameworks against the rules that are loaded: the names in them, and the thresholds that they set."""

from collections.abc import Iterable, Sequence

from policy_gate.config.parameters import Parameters
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, UsageError, did_you_mean
from policy_gate.frameworks.definition import Framework
from policy_gate.rego.program.model import Program

_NOT_NUMBERS = {
    name for name, field in Parameters.model_fields.items() if field.annotation not in (int, int | None)
}
_RULE_HINT = "Name each rule by its whole id. `policy-gate policy list` shows the rules that are loaded."


def bind(
    frameworks: Sequence[Framework], program: Program, settings: Settings
) -> tuple[Settings, list[GateError]]:
    """The settings with each parameter at its strictest, and a note for each choice that this overrules."""
    for framework in frameworks:
        if not framework.is_builtin:  # ours are right, though their rules may not be loaded
            _check_names(framework, program)
    given = settings.parameters.as_input()
    stricter: dict[str, int] = {}
    notes: dict[str, GateError] = {}
    for framework in frameworks:
        for name, threshold in framework.definition.thresholds.items():
            value = stricter.get(name, given.get(name))
            if value is not None and type(value) not in (int, float):
                raise framework.file.error(("thresholds", name), "this parameter is not a number")
            if value is not None and (value >= threshold if name.startswith("min_") else value <= threshold):
                continue
            stricter[name] = threshold
            if name in settings.parameters.model_fields_set:
                message = (
                    f"The config sets {name} to {given.get(name)}, "
                    f"but {framework.definition.id} asks for {threshold}, which applies"
                )
                notes[name] = UsageError(message, "The stricter of the two always applies.")
    parameters = settings.parameters.model_copy(update=stricter)
    return settings.model_copy(update={"parameters": parameters}), list(notes.values())


def parameters_of(rule_ids: Iterable[str], program: Program) -> set[str]:
    """Those that the rules declare or read."""
    rules = [program.rules[rule_id] for rule_id in rule_ids if rule_id in program.rules]
    return {
        name
        for rule in rules
        for name in (*rule.parameters, *rule.requires, *program.reads[rule.id].parameters())
    }


def _check_names(framework: Framework, program: Program) -> None:
    for at, control in enumerate(framework.definition.controls):
        for index, rule in enumerate(control.rules):
            if rule not in program.rules:
                hint = None if "*" in rule else did_you_mean(rule, program.rules)
                place = ("controls", at, "rules", index)
                raise framework.file.error(place, f'there is no rule "{rule}"', hint or _RULE_HINT)
    taken = parameters_of(framework.rule_ids, program)
    for name in framework.definition.thresholds:
        if name not in taken:
            message = "no rule of this framework takes such a parameter"
            raise framework.file.error(("thresholds", name), message, did_you_mean(name, taken))
        if name in _NOT_NUMBERS:
            raise framework.file.error(("thresholds", name), "this parameter is not a number")
