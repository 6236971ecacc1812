"""Which attributes of a resource a rule looks at on the way to one of its findings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Json
from policy_gate.rego.reads.places import Place, place_read, reported_keys
from policy_gate.rego.reads.readset import Read, ReadSet, Row, texts_of
from policy_gate.rego.reads.shape import FIELD_AT, LINKED_SECTIONS, SECTIONS, TYPED_SECTIONS
from policy_gate.rego.reads.state import Depth

Names: TypeAlias = tuple[str, ...]  # a path without list indices. The empty one stands for all attributes
Bodies: TypeAlias = frozenset[int | None]  # by the row of what each returns

_INDIRECT: Names = ("",)  # after two names that had a key between them
_LOSSLESS = ("concat", "json.marshal", "lower", "upper")  # their results still tell which item it was
_VERB = re.compile(r"%[^a-zA-Z%]*[a-zA-Z%]")


class _Form(NamedTuple):
    """What is known of every finding that one body returns."""

    steps: Sequence[Json]  # of its path, with None for any
    pieces: Sequence[str] = ()  # of its message
    text: str | None = None  # or the whole of that

    def fits(self, path: AttributePath, message: str) -> bool:
        return (
            all(step in (None, own) for step, own in zip(self.steps, path, strict=False))
            and all(piece in message for piece in self.pieces)
            and self.text in (None, message)
        )


class Inspected:
    def __init__(self, reads: ReadSet) -> None:
        self._rows = reads.rows
        self._reads: dict[int | None, list[Read]] = defaultdict(list)
        for read in reads.reads:
            self._reads[read.head].append(read)
        self._named_by = cache(self._named_in_message)
        self._form_of = cache(self._form)
        self._of_body = cache(self._read_by)
        self._loops_of = cache(self._loops)
        self._rows_in = cache(self._rows_under)
        self._place = partial(place_read, reads=ReadSet((), reads.rows))
        self.names = reads.names
        self.types = {type_name for _, type_name, _ in reads.attributes()}
        in_views = (read for read in reads.reads if _is_in_view(read))
        self.types.update(
            *([place.type] if place.type else self.names for place, _ in self._arguments(in_views))
        )

    def bodies_of(self, hit: Hit, entity: Entity | None = None) -> Bodies:
        """Those that could return the failure, or that read the unknown. If none is seen to, all of them."""
        if hit.status == "fail":
            found = (head for head in self._reads if self._form_of(head).fits(hit.path, hit.message))
        else:
            found = (
                head
                for head in self._reads
                if entity
                and any(
                    names[:1] in ((), hit.path[:1]) for names in self.attributes(frozenset([head]), entity)
                )
            )
        return frozenset(found) or frozenset(self._reads)

    def names_in(self, bodies: Bodies) -> frozenset[str]:
        """Their texts. The types that they know are among them."""
        return texts_of(self._rows_in(bodies))

    def adds_up(self, bodies: Bodies) -> bool:
        return any(row.op == "call" and row.value in ("sum", "product") for row in self._rows_in(bodies))

    def _rows_under(self, bodies: Bodies) -> list[Row]:
        used = {row for head in bodies for read in self._reads[head] for row in read.guards}
        return [self._rows[row] for row in self._rows.under(used)]

    def loops_beside(self, bodies: Bodies, entity: Entity | None) -> frozenset[Place]:
        """Those over what may fail because of an unknown in the entity, other than by its links."""
        links = chain(entity.referrers, *entity.refs.values()) if entity else ()
        found, linked = set[Place](), {link.type for link in links}
        for head in bodies:
            loops, reported = self._loops_of(head), reported_keys(self._rows, head)
            own = [loop for loop in loops if entity and loop.takes(entity)]
            if own or not entity or entity.section not in LINKED_SECTIONS:
                failing = [loop for loop in loops if loop.keys == reported] if reported else loops
                found.update(loop for loop in failing if [loop] != own and loop.type not in linked)
        return frozenset(found)

    def _loops(self, head: int | None) -> list[Place]:
        places = filter(None, (self._place(read) for read in self._reads[head] if read.linked_from is None))
        free = (one for one in places if not one.keys or self._rows[one.keys[-1]].op in ("var", "const"))
        if loops := {one._replace(within=None) for one in free}:
            return list(loops)
        # A view that we lack, or a misspelt one, still tells which types are meant.
        return [Place("", name, (), None) for name in self.names_in(frozenset([head]))]

    def attributes(self, bodies: Bodies, entity: Entity, *, presence_counts: bool = True) -> frozenset[Names]:
        """Without `presence_counts`, not those of which the rule only asks whether they are set."""
        kind = (entity.section, frozenset([entity.type, entity.written_type]), presence_counts)
        found = {names for head in bodies for names in self._of_body(head, *kind)}
        # Below a map, the second name is its key only if no other was left out of the path.
        return frozenset(
            names[:1]
            if names[2:] == _INDIRECT and isinstance(entity.values.get(names[0]), dict)
            else names[:2]
            for names in found
        )

    def _read_by(
        self, head: int | None, section: str, types: frozenset[str], presence_counts: bool
    ) -> set[Names]:
        found: set[Names] = set()
        for read in self._reads[head]:
            pattern = read.pattern
            if pattern and pattern[0] not in (*SECTIONS, None):
                continue
            is_presence = read.depth is Depth.PRESENT or (read.depth is Depth.SET and not presence_counts)
            if is_presence and not (len(pattern) > FIELD_AT + 1 and pattern[-1] is None):
                continue
            typed = [types] if section in TYPED_SECTIONS else []
            above = [{section}, *typed, None, *([{"values"}] if typed else [])]
            if all(
                key is None or keys is None or key in keys for key, keys in zip(pattern, above, strict=False)
            ):
                rest = pattern[len(above) :]
                if rest and isinstance(rest[0], str):
                    names = tuple(key for key in rest if isinstance(key, str) and not key.startswith("\0"))[
                        :2
                    ]
                    found.add(names if names == rest[: len(names)] else (*names, *_INDIRECT))
                elif rest or read.depth >= Depth.MESSAGE:
                    found.add(())
        in_views = list(filter(_is_in_view, self._reads[head]))
        named = list(self._arguments(in_views))
        in_types = (names for place, names in named if place.takes_kind(section, types))
        found.update((*names[:2], *_INDIRECT) if names[1:] else names for names in in_types)
        return found | ({()} if in_views and not (named and section in LINKED_SECTIONS) else set())

    def _arguments(self, reads: Iterable[Read]) -> Iterator[tuple[Place, Names]]:
        for read in reads:
            if (place := self._place(read)) and (within := place.within) is not None:
                if within and isinstance(within[0], str):
                    yield place, tuple(key for key in within if isinstance(key, str))
                elif within or read.depth >= Depth.MESSAGE:
                    yield place, ()

    def totalled(self, bodies: Bodies) -> set[str]:
        """The collections that are counted or gone through as a whole, so that no entry stands alone."""
        whole = (read.pattern for head in bodies for read in self._reads[head] if read.counted)
        return {
            str(pattern[-2])
            for pattern in whole
            if pattern[FIELD_AT:][:1] == ("values",) and pattern[-1] is None
        }

    def itemised(self, bodies: Bodies) -> set[str]:
        """The collections for whose items each body has a finding apiece, with the item in its message."""
        return set.intersection(*map(self._named_by, bodies)) if bodies else set()

    def _named_in_message(self, head: int | None) -> set[str]:
        rows, message = self._rows, self._field(head, "message", "msg", None)
        quoted, pending = set(), list(message.arguments if message and message.op == "text" else ())
        while pending:
            if (row := pending.pop()) not in quoted:
                quoted.add(row)
                op, name, arguments = rows[row]
                pending += () if op == "var" or (op == "call" and name not in _LOSSLESS) else arguments
        items = {rows[row].arguments[1] for row in quoted if rows[row].op == "get"}
        verdicts: dict[str, bool] = {}
        for read in self._reads[head]:
            match read.pattern[FIELD_AT:]:
                case ("values", str(name), None):
                    is_named = read.keys[-1] in (quoted if read.depth is Depth.PRESENT else items)
                    verdicts[name] = verdicts.get(name, True) and is_named
                case ("values", str(name), *rest) if rest or read.depth is Depth.FULL:
                    verdicts[name] = False
        return {name for name, is_named in verdicts.items() if is_named}

    def _form(self, head: int | None) -> _Form:
        rows, path, message = self._rows, self._field(head, "path"), self._field(head, "message", "msg", None)
        steps = (
            [rows[row].value if rows[row].op == "const" else None for row in path.arguments]
            if path and path.op == "array"
            else []
        )
        steps = path.value if path and path.op == "const" and isinstance(path.value, list) else steps
        if message and message.op == "text" and isinstance(template := rows[message.arguments[0]].value, str):
            return _Form(steps, pieces=_VERB.split(template))
        if message and message.op == "const" and isinstance(message.value, str):
            return _Form(steps, text=message.value)
        return _Form(steps)

    def _field(self, head: int | None, *names: str | None) -> Row | None:
        """Of what a body returns. The name None stands for a result that is no object."""
        if head is None:
            return None
        rows, result = self._rows, self._rows[head]
        if result.op != "object":
            return result if None in names else None
        found = (item for key, item in result.pairs() if rows[key].op == "const" and rows[key].value in names)
        return next((rows[item] for item in found), None)


def _is_in_view(read: Read) -> bool:
    return bool(read.pattern) and read.pattern[0] not in (*SECTIONS, None, "context", "settings", "schema")


# Weak, or a service would keep the read sets of every policy set that it has replaced.
_known: WeakKeyDictionary[ReadSet, Inspected] = WeakKeyDictionary()


def inspected_by(reads: ReadSet) -> Inspected:
    if reads not in _known:
        _known[reads] = Inspected(reads)
    return _known[reads]
