"""Which arguments of a function call a part of its result comes from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from policy_gate.hcl.syntax import Call, Literal
from policy_gate.terraform.explain.documents import DECODERS
from policy_gate.terraform.explain.routes import (
    EVERY,
    KEY,
    Route,
    Turn,
    Wildcard,
    is_hidden,
    item_of,
    plain,
    turn_for,
    value_at,
)
from policy_gate.terraform.explain.sites import FAILED, Frame, Part, Replay
from policy_gate.values.value import OpenObject, Unknown, Value, is_null

_UNCHANGED = frozenset({"sensitive", "nonsensitive", "ephemeralasnull", "tomap", "tolist", "convert"})
_REORDERING = frozenset(
    {"toset", "distinct", "sort", "compact", "setunion", "setintersection", "setsubtract", "matchkeys"}
)
_READING = frozenset({"file", "filebase64", "fileset", "fileexists", "templatefile"})


class FileUse(NamedTuple):
    """A call that reads a file, and the part of its text that is followed."""

    path: str
    text: Value  # what the call made of the file
    decoder: str = ""
    route: Route = ()


class ArgumentSources(NamedTuple):
    values: Sequence[Part]
    selectors: Sequence[Part] = ()  # they chose the value, but are no part of it
    own: bool = False  # the call itself brings something in, such as a file
    file: FileUse | None = None
    combines: bool = False  # the values are put together, and not chosen among
    blurs: bool = False  # a part of the result was asked for, and it is not known where that was


class _Argument(NamedTuple):
    part: Part
    value: Value  # unmarked


class CallReader:
    """With `every_branch`, whatever other variables could select counts as selected."""

    def __init__(self, replay: Replay, every_branch: bool) -> None:
        self._replay = replay
        self._every_branch = every_branch
        self._layouts: dict[tuple[Call, Frame], list[Part]] = {}
        self._merges: dict[tuple[Call, Frame], dict[Turn, list[Part]]] = {}
        self._lists: dict[tuple[Call, Frame], list[_Argument]] = {}

    def sources(self, call: Call, frame: Frame, route: Route) -> ArgumentSources:
        name = call.name.removeprefix("core::")
        arguments = self._arguments(call, frame)
        found = None
        if arguments and self._replay.value(call, frame) is not FAILED:
            found = self._selected(name, arguments, route)
            if found is None and route:
                found = self._moved(name, call, frame, route)
        if found is not None:
            return found
        blurs = bool(route) and type(plain(self._replay.value(call, frame))) is not str
        if name in DECODERS and len(call.arguments) == 1 and type(inner := call.arguments[0]) is Call:
            read = self.sources(inner, frame, ())
            if read.file and not read.file.decoder and self._replay.value(call, frame) is not FAILED:
                return read._replace(file=read.file._replace(decoder=name, route=route), blurs=blurs)
        parts = [argument.part for argument in arguments]
        if name not in _READING:
            return ArgumentSources(parts, own=not parts, combines=len(parts) > 1, blurs=blurs)
        return ArgumentSources(
            parts[1:], parts[:1], own=True, file=self._file(name, call, frame), combines=True
        )

    def _file(self, name: str, call: Call, frame: Frame) -> FileUse | None:
        text = self._replay.value(call, frame)
        if name not in ("file", "templatefile") or type(plain(text)) is Unknown:
            return None
        path = self._arguments(call, frame)[0].value
        is_secret = is_hidden(self._replay.value(call.arguments[0], frame))
        return FileUse(path, text) if isinstance(path, str) and not is_secret else None

    def _arguments(self, call: Call, frame: Frame) -> list[_Argument]:
        if (call, frame) not in self._lists:
            found = [
                _Argument(Part(item, frame), plain(self._replay.value(item, frame)))
                for item in call.arguments
            ]
            if call.expand_last and isinstance(items := found[-1].value, tuple):
                last = found.pop().part
                found += [_Argument(last.at(position), plain(item)) for position, item in enumerate(items)]
            self._lists[call, frame] = found
        return self._lists[call, frame]

    def _selected(self, name: str, arguments: list[_Argument], route: Route) -> ArgumentSources | None:
        """For functions that hand on one argument, or one item of it."""
        first = arguments[0]
        if name in _UNCHANGED:
            return ArgumentSources([first.part.at(*route)])
        if name == "one":
            return ArgumentSources([first.part.at(0, *route)])
        if name in ("try", "coalesce", "coalescelist"):
            chosen = [item for item in arguments if self._every_branch or _is_taken(name, item.value)]
            known = (at for at, item in enumerate(chosen) if type(item.value) is not Unknown)
            chosen = chosen if self._every_branch else chosen[: next(known, len(chosen)) + 1]
            return ArgumentSources([item.part.at(*route) for item in chosen])
        if name not in ("lookup", "element") or len(arguments) < 2:
            return None
        turn = EVERY if self._every_branch and name == "element" else turn_for(arguments[1].value)
        if name == "element" and isinstance(turn, int) and isinstance(first.value, tuple) and first.value:
            turn %= len(first.value)
        fallback = [item.part.at(*route) for item in arguments[2:]]
        if turn is EVERY or self._every_branch or type(first.value) is Unknown:
            return ArgumentSources(
                [first.part.at(self._widened(turn, arguments[1]), *route), *fallback], [arguments[1].part]
            )
        is_closed = isinstance(first.value, dict) and type(first.value) is not OpenObject
        if is_closed and isinstance(first.value, dict) and str(turn) not in first.value:
            return ArgumentSources(fallback, [arguments[1].part])
        return ArgumentSources([first.part.at(turn, *route)], [arguments[1].part])

    def _widened(self, turn: Turn, key: _Argument) -> Turn:
        return turn if type(key.part.expression) is Literal else EVERY

    def _moved(self, name: str, call: Call, frame: Frame, route: Route) -> ArgumentSources | None:
        """For functions that build a collection from the items of others."""
        arguments, turn, rest = self._arguments(call, frame), route[0], route[1:]
        if name == "merge":
            return ArgumentSources([part.at(*route) for part in self._merged(call, frame, turn)])
        is_any_item = turn is EVERY or (
            isinstance(turn, int) and type(plain(self._replay.value(call, frame))) is Unknown
        )
        if is_any_item and (name == "concat" or name == "values" or name in _REORDERING):
            return ArgumentSources([argument.part.at(EVERY, *rest) for argument in arguments])
        if isinstance(turn, Wildcard):
            return None
        item = item_of(self._replay.value(call, frame), turn)
        if name in ("concat", "flatten", "values", "keys", "reverse", "slice"):
            layout = self._layout(name, call, frame)
            fits = (
                isinstance(turn, int)
                and turn < len(layout)
                and type(plain(self._replay.value(call, frame))) is not Unknown
            )
            return ArgumentSources([layout[int(turn)].at(*rest)]) if fits else None
        if name == "zipmap":
            position = self._replay.positions.find(arguments[0].value, turn)
            if position is None:
                return None
            return ArgumentSources(
                [arguments[0].part.at(position) if rest == (KEY,) else arguments[1].part.at(position, *rest)]
            )
        if name == "setproduct" and rest and isinstance(rest[0], int):
            return self._found(arguments[rest[0] :][:1], value_at(item, rest[:1]), rest[1:])
        if name == "sort" and type(plain(item)) is Unknown:  # one unknown leaves every place open
            return ArgumentSources([arguments[0].part.at(EVERY, *rest)])
        return self._found(arguments, item, rest) if name in _REORDERING else None

    def _found(self, arguments: list[_Argument], item: Value, rest: Route) -> ArgumentSources | None:
        for argument in arguments:
            if (position := self._replay.positions.find(argument.value, item)) is not None:
                return ArgumentSources([argument.part.at(position, *rest)])
        return None

    def _merged(self, call: Call, frame: Frame, turn: Turn) -> list[Part]:
        arguments = self._arguments(call, frame)
        if isinstance(turn, Wildcard):
            return [argument.part for argument in arguments]
        if (call, frame) not in self._merges:
            holders = self._merges[call, frame] = {}
            for argument in arguments:
                is_open = type(argument.value) in (Unknown, OpenObject)
                keys: list[Turn] = (
                    [EVERY] if is_open else list(argument.value) if isinstance(argument.value, dict) else []
                )
                for key in keys:
                    holders.setdefault(key, []).append(argument.part)
        holders = self._merges[call, frame]
        having = holders.get(str(turn), [])
        return [*(having if self._every_branch else having[-1:]), *holders.get(EVERY, [])]

    def _layout(self, name: str, call: Call, frame: Frame) -> list[Part]:
        """Where each item of the resulting list was."""
        if (call, frame) not in self._layouts:
            self._layouts[call, frame] = _layout(name, self._arguments(call, frame))
        return self._layouts[call, frame]


def _layout(name: str, arguments: list[_Argument]) -> list[Part]:
    first = arguments[0]
    if name == "flatten":
        return list(_flattened(first.part, first.value))
    if name in ("values", "keys"):
        names = sorted(first.value) if isinstance(first.value, dict) else []
        return [first.part.at(key, KEY) if name == "keys" else first.part.at(key) for key in names]
    items = [
        argument.part.at(position)
        for argument in arguments
        if isinstance(argument.value, tuple)
        for position in range(len(argument.value))
    ]
    if name == "slice":
        return items[arguments[1].value :] if type(arguments[1].value) is int else []
    return items[::-1] if name == "reverse" else items


def _flattened(part: Part, value: Value) -> Iterator[Part]:
    if isinstance(value, tuple):
        for position, item in enumerate(value):
            yield from _flattened(part.at(position), plain(item))
    else:
        yield part


def _is_taken(name: str, value: Value) -> bool:
    if name == "try":
        return value is not FAILED
    return not is_null(value) and value != ("" if name == "coalesce" else ())
