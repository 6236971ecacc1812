"""A TOML file that users type, checked against a model, with errors that name their line."""

import dataclasses
import re
import unicodedata
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from policy_gate.errors import UsageError, did_you_mean
from policy_gate.source import decode_text

Place: TypeAlias = tuple[int | str, ...]
Model = TypeVar("Model", bound=BaseModel)

_REWORDED = {"missing": "this key is required", "tuple_type": 'expected a list, such as ["a"]'}


class TomlFile(NamedTuple):
    name: str
    text: str
    values: dict[str, Any]

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        import tomllib

        text = decode_text(content, name)
        try:
            return cls(name, text, tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"at line (\d+), column (\d+)", str(error))
            line = int(place[1]) if place else None
            hint = _on_lookalike(text, int(place[1]), int(place[2])) if place else None
            raise UsageError(f"Invalid TOML: {error}", hint, name, line) from None

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            raise self.error(*explain(error, model)) from None

    def error(self, place: Place, message: str, hint: str | None = None) -> UsageError:
        return UsageError(f"{dotted(place)}: {message}", hint, self.name, self.line_of(place))

    def line_of(self, place: Place) -> int | None:
        """The line of the deepest part of a place that the file spells out. tomllib keeps no positions."""
        offset, found = 0, None
        value: Any = self.values
        for step, following in zip(place, (*place[1:], None), strict=True):
            try:
                value = value[step]
            except (LookupError, TypeError):
                break  # a later table may have the key that this one lacks
            if isinstance(step, str):
                key = rf"^[^#\n]*?(?<![\w-])\"?{re.escape(step)}\"?\s*[=.\]]"
            elif isinstance(value, str):
                key = rf"^[^#\n]*?[\"']{re.escape(value)}[\"']"
            else:
                continue
            matches = list(re.compile(key, re.MULTILINE).finditer(self.text, offset))
            if isinstance(following, int):
                tables = [match for match in matches if self.text.startswith("]]", match.end() - 1)]
                matches = tables[following:] or matches
            if not matches:
                break
            offset = matches[0].start()
            found = self.text.count("\n", 0, offset) + 1
        return found


def _on_lookalike(text: str, line: int, column: int) -> str | None:
    """A pasted no-break space, curly quote or full-width sign looks like the plain one that TOML wants."""
    character = text.split("\n")[line - 1][column - 1 : column]
    if character.isascii() or character.isalnum():
        return None
    kind = unicodedata.name(character, "special character").lower()
    return f"That is U+{ord(character):04X} ({kind}). Type the plain character in its place."


def explain(error: ValidationError, model: type[BaseModel]) -> tuple[Place, str, str | None]:
    """The place, cause and hint of the most telling problem: a misspelt key explains a missing one."""
    problems = error.errors()
    for problem in problems:
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            place = problem["loc"]
            known = _keys_at(place[:-1], model)
            return place, "no such key", did_you_mean(str(place[-1]), known) or f"Keys: {', '.join(known)}."
    first = problems[0]
    is_bare = first["type"] == "string_type" and not isinstance(first["input"], list | dict)
    hint = "Put it in quotes." if is_bare else None
    return first["loc"], _REWORDED.get(first["type"], first["msg"]), hint


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _keys_at(place: Place, model: type[BaseModel]) -> list[str]:
    fields = _fields_of(model)
    for step in place:
        if isinstance(step, str) and step in fields:
            fields = _fields_of(fields[step])
    return list(fields)


def _fields_of(annotation: Any) -> dict[str, Any]:
    """The fields of the first section type found within an annotation."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        return {field.name: field.type for field in dataclasses.fields(annotation)}
    return next((fields for inner in get_args(annotation) if (fields := _fields_of(inner))), {})
