"""A framework's file: its controls, the rules that speak to each, and the thresholds that it sets."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StrictInt

from policy_gate.config.settings import Section, Text, is_framework_file
from policy_gate.config.toml import Place, TomlFile
from policy_gate.errors import UsageError, did_you_mean

_BUILTIN = files(__package__) / "builtin"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")


class ControlDefinition(Section):
    id: Text
    title: Text
    rules: tuple[Text, ...]  # required, so that a control has none only on purpose
    fail_only: tuple[Text, ...] = ()  # those of the rules whose passes are no evidence for it
    unseen: Text | None = None  # what it asks that a template cannot show


class Definition(Section):
    schema_version: Literal[1] = Field(alias="schema")
    id: Text
    title: Text
    version: Text
    scope: Text | None = None
    thresholds: dict[str, Annotated[StrictInt, Field(ge=0)]] = Field({})
    controls: tuple[ControlDefinition, ...]


@dataclass(frozen=True)
class Framework:
    definition: Definition
    file: TomlFile = field(repr=False)
    sha256: str
    is_builtin: bool

    @property
    def rule_ids(self) -> list[str]:
        return sorted({rule for control in self.definition.controls for rule in control.rules})


def builtin_ids() -> list[str]:
    return sorted(
        each.name.removesuffix(".toml") for each in _BUILTIN.iterdir() if each.name.endswith(".toml")
    )


def load_frameworks(names: Sequence[str], read: Callable[[Path], bytes]) -> tuple[Framework, ...]:
    """Each name is the id of a built-in framework, or the path of a file, which `read` supplies."""
    loaded: dict[str, Framework] = {}
    for name in names:
        if is_framework_file(name):
            framework = _parse(read(Path(name)), name, is_builtin=False)
        else:
            framework = _parse(_builtin_file(name), f"{name}.toml", is_builtin=True)
        first = loaded.setdefault(framework.definition.id, framework)
        if first.definition != framework.definition:
            raise framework.file.error(("id",), f'{first.file.name} has the id "{first.definition.id}" too')
    return tuple(loaded.values())


def _builtin_file(name: str) -> bytes:
    if name not in (known := builtin_ids()):
        choices = f"Built in: {', '.join(known)}. The path of your own must end in .toml."
        hint = " ".join(filter(None, [did_you_mean(name.lower(), known), choices]))
        raise UsageError(f'There is no framework "{name}"', hint)
    return (_BUILTIN / f"{name}.toml").read_bytes()


def _parse(content: bytes, name: str, *, is_builtin: bool) -> Framework:
    file = TomlFile.parse(content, name)
    if (schema := file.values.get("schema", 1)) != 1 and isinstance(schema, int):
        raise file.error(("schema",), f"this release reads schema 1, not {schema}", "Upgrade policy-gate.")
    definition = file.validate(Definition)
    if not _ID.fullmatch(definition.id):
        raise file.error(("id",), "an id is made of letters, digits, dots, hyphens and underscores")
    if not is_builtin and definition.id in builtin_ids():
        hint = "Give yours another id, so that no report passes it off as the built-in one."
        raise file.error(("id",), f'"{definition.id}" is a built-in framework', hint)
    if not definition.controls:
        raise file.error(("controls",), "a framework needs at least one control")
    for parameter in definition.thresholds:
        if not parameter.startswith(("min_", "max_")):
            hint = "The prefix says whether a larger or a smaller number is stricter."
            raise file.error(("thresholds", parameter), "the name must start with min_ or max_", hint)
    controls = list(enumerate(definition.controls))
    _refuse_repeats(file, {("controls", at, "id"): control.id for at, control in controls})
    for at, control in controls:
        _refuse_repeats(file, {("controls", at, "rules", n): rule for n, rule in enumerate(control.rules)})
        for index, rule in enumerate(control.fail_only):
            if rule not in control.rules:
                place = ("controls", at, "fail_only", index)
                raise file.error(place, f'"{rule}" is not among its rules', did_you_mean(rule, control.rules))
    return Framework(definition, file, hashlib.sha256(content).hexdigest(), is_builtin)


def _refuse_repeats(file: TomlFile, names: Mapping[Place, str]) -> None:
    seen = set()
    for place, name in names.items():
        if name in seen:
            raise file.error(place, f'"{name}" is listed twice')
        seen.add(name)
