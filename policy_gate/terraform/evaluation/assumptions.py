"""Puts the values that the user gave with `--value` in the place of a data source's unknown attributes."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import UsageError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.native import parse_expression
from policy_gate.model.assumptions import WORKING_FOLDER, ValueAddress
from policy_gate.model.stack import Json
from policy_gate.source import SourceFile
from policy_gate.terraform.evaluation.instances import Configured
from policy_gate.terraform.export import export
from policy_gate.terraform.literals import from_json
from policy_gate.terraform.loading.forms import CONSTANTS
from policy_gate.values.marks import SENSITIVE, Cause
from policy_gate.values.value import OpenObject, Presence, Unknown, Value, is_null, with_marks


class Assumptions:
    def __init__(self, values: Mapping[str, Json], sources: Mapping[str, SourceFile]) -> None:
        self._values, self._sources = values, sources
        # Those with a key come last, and so beat those for every instance.
        self._addresses = {text: ValueAddress.parse(text) for text in sorted(values, key=len)}
        self._holders: list[str] = []
        self.used: dict[str, Json] = {}

    def working_folder(self) -> Value:
        if WORKING_FOLDER not in self._values or not self._mentions("cwd"):
            return None
        self.used[WORKING_FOLDER] = self._values[WORKING_FOLDER]
        return from_json(self._values[WORKING_FOLDER])

    def apply(self, source: Configured) -> None:
        self._holders.append(source.address)
        for text, address in self._addresses.items():
            name, facts = address.attribute[0], source.facts
            declared = facts and (facts.attributes.get(name) or facts.blocks.get(name))
            if not address.names(source.address) or not (declared or self._mentions(address.attribute[-1])):
                continue
            if name in source.overwritten:
                if all(path[0] != name for path in source.assumed):
                    source.values = {**source.values, name: None}
            elif not is_null(source.written.get(name)):
                raise UsageError(f"A value cannot be given for {text}, which the template sets itself")
            value = from_json(self._values[text])
            value = with_marks(value, frozenset({SENSITIVE} if getattr(declared, "secret", False) else ()))
            source.values = _with_value(source.values, address.attribute, value, source.address)
            source.assumed.add(address.attribute)
            self.used[text] = self._values[text]

    def known_addresses(self) -> Iterator[str]:
        """What the templates read of their data sources, to suggest in place of a mistyped address."""
        for holder in self._holders if self._values else ():
            block = re.escape(re.sub(r"\[[^\]]*\]$", "", "data." + holder.rpartition("data.")[2]))
            for file in self._sources.values():
                yield from (
                    holder + tail for tail in re.findall(rf"{block}(?:\[[^\]]*\])?((?:\.[\w-]+)+)", file.text)
                )

    def _mentions(self, name: str) -> bool:
        word = re.compile(rf"\b{re.escape(name)}\b")
        return any(word.search(file.text) for file in self._sources.values())


def parse_assumption(text: str) -> tuple[str, Json]:
    """`ADDRESS=EXPR`. No message quotes the expression, which may be a secret."""
    parts = re.fullmatch(r'(?s)((?:[^="]|"(?:[^"\\]|\\.)*")*)=(.*)', text)
    if parts is None:
        raise UsageError("--value must have the form ADDRESS=EXPR")
    address = parts[1].strip()
    ValueAddress.parse(address)
    try:
        value = evaluate(parse_expression(SourceFile("--value", parts[2])), CONSTANTS)
    except TemplateError:
        hint = f"""Put a string in double quotes, and keep them from the shell: --value '{address}="text"'."""
        raise UsageError(f"--value {address}: The value is not a constant expression", hint) from None
    return address, export({"value": value}).values.get("value")


def _with_value(
    known: dict[str, Value], path: tuple[str, ...], value: Value, holder: str
) -> dict[str, Value]:
    """On the way to the value, as in a remote state's `outputs`, all else stays unknown."""
    name, *rest = path
    if rest:
        inner, subject = known.get(name), f"{holder}.{name}"
        items = _with_value(inner if isinstance(inner, dict) else {}, tuple(rest), value, subject)
        value = OpenObject(items, partial(_still_unknown, subject), frozenset({Cause("data", subject)}))
    return {**known, name: value}


def _still_unknown(holder: str, name: str) -> Value:
    return Unknown(frozenset({Cause("data", f"{holder}.{name}")}), presence=Presence.SUPPLIED)
