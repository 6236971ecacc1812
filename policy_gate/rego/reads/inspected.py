"""Which attributes of a resource a rule looks at on the way to one of its findings."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Json
from policy_gate.rego.reads.readset import Read, ReadSet, Row, texts_of
from policy_gate.rego.reads.shape import FIELD_AT, SECTIONS, TYPED_SECTIONS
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
        self.names = reads.names
        self.types = {type_name for _, type_name, _ in reads.attributes()}

    def bodies_of(self, hit: Hit, entity: Entity) -> Bodies:
        """Those that could return the failure, or that read the unknown. If none is seen to, all of them."""
        if hit.status == "fail":
            found = (head for head in self._reads if self._form_of(head).fits(hit.path, hit.message))
        else:
            found = (
                head
                for head in self._reads
                if any(
                    names[:1] in ((), hit.path[:1]) for names in self.attributes(frozenset([head]), entity)
                )
            )
        return frozenset(found) or frozenset(self._reads)

    def names_behind(self, hit: Hit) -> frozenset[str]:
        """The texts in the bodies that could return the failure. Their types are among them."""
        heads = [head for head in self._reads if self._form_of(head).fits(hit.path, hit.message)]
        used = (row for head in heads or self._reads for read in self._reads[head] for row in read.guards)
        return texts_of(self._rows[row] for row in self._rows.under(used))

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
        in_views = []
        for read in self._reads[head]:
            pattern = read.pattern
            if pattern and pattern[0] not in (*SECTIONS, None):
                in_views += [read] if pattern[0] not in ("context", "settings", "schema") else []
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
        named = ReadSet(in_views, self._rows).attributes()
        in_types = (names for _, type_name, names in named if type_name in types)
        found.update((*names[:2], *_INDIRECT) if names[1:] else names for names in in_types)
        return found | ({()} if in_views and not named else set())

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


# Weak, or a service would keep the read sets of every policy set that it has replaced.
_known: WeakKeyDictionary[ReadSet, Inspected] = WeakKeyDictionary()


def inspected_by(reads: ReadSet) -> Inspected:
    if reads not in _known:
        _known[reads] = Inspected(reads)
    return _known[reads]
