"""Tells which of a rule's findings a body can have produced, from what is known of the body's result."""

from collections import defaultdict
from typing import Generic, NamedTuple, TypeVar

from policy_gate.model.policy import Hit
from policy_gate.model.stack import Json
from policy_gate.rego.input.uncertain import Wording, is_known

Source = TypeVar("Source")

_ANY_TEXT = ("", "")
_MOST_WORDINGS = 256  # with one beginning; further ones match any ending, so that matching stays linear


class _Shape(NamedTuple):
    pieces: tuple[str, ...]  # of the message, with anything between them
    path: tuple[Json, ...] | None = None


class ResultIndex(Generic[Source]):
    """Results of bodies, each with where it came from."""

    def __init__(self) -> None:
        # By resource, or else by how the message begins.
        self._shapes: dict[tuple[str | None, str], dict[_Shape, list[Source]]] = defaultdict(dict)
        self._lengths: set[int] = set()

    def add(self, result: Json, source: Source, *, surely: bool) -> None:
        """Note the result if it is an objection: surely, or else possibly."""
        fields = result if isinstance(result, dict) else {"message": result}
        passed = fields.get("is_passed", False)
        if result is False or isinstance(result, list) or passed is True or (surely and passed is not False):
            return
        message = None if "is_passed" in fields else fields.get("message", fields.get("msg"))
        path, resource = fields.get("path"), fields.get("resource")
        shape = _Shape(_pieces(message), tuple(path) if isinstance(path, list) and _is_path(path) else None)
        key = (resource, "") if isinstance(resource, str) else (None, shape.pieces[0])
        self._lengths.add(len(key[1]))
        shapes = self._shapes[key]
        shapes.setdefault(shape if len(shapes) < _MOST_WORDINGS else _Shape(_ANY_TEXT), []).append(source)

    def sources_of(self, hit: Hit) -> list[list[Source]]:
        """The sources of each result that the finding fits."""
        keys = {(hit.address, ""), *((None, hit.message[:length]) for length in self._lengths)}
        return [
            sources
            for key in sorted(keys & self._shapes.keys(), key=str)
            for shape, sources in self._shapes[key].items()
            if shape.path in (None, hit.path) and _fits(hit.message, shape.pieces)
        ]


def _is_path(path: list[Json]) -> bool:
    return is_known(path) and all(isinstance(key, str | int) for key in path)


def _pieces(message: Json) -> tuple[str, ...]:
    if isinstance(message, str):
        return (message,)
    return message.pieces if isinstance(message, Wording) else _ANY_TEXT


def _fits(text: str, pieces: tuple[str, ...]) -> bool:
    if len(pieces) == 1:
        return text == pieces[0]
    position = 0
    for piece in pieces[:-1]:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.startswith(pieces[0]) and text[position:].endswith(pieces[-1])
