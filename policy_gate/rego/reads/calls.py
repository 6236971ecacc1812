"""Calls of built-ins. Most read all of their arguments; those here read less, or pass parts of them on."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from policy_gate.rego.reads import access
from policy_gate.rego.reads.builtins import BUILTINS, CANNOT_SAY, ORDERINGS, TYPE_TESTS, under_lens
from policy_gate.rego.reads.state import Access, Branch, Depth, Pick, State, any_holds, guarded, lazy
from policy_gate.rego.reads.terms import ALWAYS, ANYTHING, NEVER, PARSED, Term, const, location, paired
from policy_gate.rego.reads.walks import walk


class _Model(NamedTuple):
    """How a built-in reads its arguments, and what it gives."""

    arity: int
    follow: Callable[..., list[Branch] | None]  # None if the model does not apply to these arguments


def arity(name: str) -> int | None:
    known = BUILTINS.get(name) or _MODELS.get(name)
    return known.arity if known else None


def call(state: State, name: str, arguments: list[Term]) -> list[Branch]:
    if name in BUILTINS and all(argument.op == "const" for argument in arguments):
        with suppress(*CANNOT_SAY):
            return [(state, const(BUILTINS[name].function(*(argument.value for argument in arguments))))]
    if name in ("equal", "neq"):
        return [access.equality(state, arguments[0], arguments[1], name)]
    if name in TYPE_TESTS:
        return [_type_test(state, name, arguments[0])]
    if name == "type_name" or (name in ORDERINGS and any(argument.is_scalar for argument in arguments)):
        return [_plain(state, name, arguments, Depth.SHALLOW)]
    if name in _MODELS and (outcomes := _MODELS[name].follow(state, *arguments)) is not None:
        return outcomes
    state, result = _plain(state, name, arguments, Depth.FULL)
    return [(state if name in ORDERINGS else access.require(state, result), result)]


def _plain(state: State, name: str, arguments: list[Term], depth: Depth) -> Branch:
    consumed = []
    for argument in arguments:
        state, argument = access.consume(state, argument, depth)
        consumed.append(argument)
    return state, Term("call", tuple(consumed), name) if name in BUILTINS else ANYTHING


def _type_test(state: State, name: str, term: Term) -> Branch:
    kind = term.value.kind if term.op == "lazy" else {"text": "string"}.get(term.op, term.op)
    if kind in ("array", "set", "object", "string"):
        return state, const(kind in TYPE_TESTS[name])
    return _plain(state, name, [term], Depth.SHALLOW)


def _count(state: State, term: Term) -> list[Branch]:
    if term.op == "array":
        return [(state, const(len(term.args)))]
    state, term = access.measure(state, term)
    result = Term("call", (term,), "count")
    return [(access.require(state, result), result)]


def _member(state: State, item: Term, collection: Term) -> list[Branch]:
    if collection.op == "const":
        is_flat = isinstance(collection.value, list | tuple) and all(
            const(member).is_scalar for member in collection.value
        )
        return [
            _plain(state, "internal.member_2", [item, collection], Depth.SHALLOW if is_flat else Depth.FULL)
        ]
    found = [
        equal
        for inner, _, member in access.iterate(state.nested(), collection, keyed=False)
        for equal in access.equate(inner, item, member)
    ]
    condition = any_holds(found)
    if condition in (ALWAYS, NEVER):
        return [(state, const(condition is ALWAYS))]
    return [(state.reading(guarded(found, counted=True)), Term("test", (condition,)))]


def _items(term: Term) -> list[Term] | None:
    if term.op == "const" and isinstance(term.value, list):
        return [const(item) for item in term.value]
    return list(term.args) if term.op == "array" else None


def _follow(state: State, base: Term, steps: list[Term]) -> list[Branch]:
    outcomes = [(state, base)]
    for step in steps:
        outcomes = [found for inner, term in outcomes for found in access.get(inner, term, step)]
    return outcomes


def _object_get(state: State, base: Term, key: Term, fallback: Term) -> list[Branch]:
    outcomes = []
    for chosen, path in access.force(state, key):
        steps = _items(path)
        if steps is None and (path.is_scalar or path.op == "text" or (path.op == "var" and path.value)):
            steps = [path]
        if steps is None:  # one key or a whole path: only the input will tell
            outcomes.append(_plain(chosen, "object.get", [base, path, fallback], Depth.FULL))
            continue
        found = [(access.require(inner, term), term) for inner, term in _follow(chosen.nested(), base, steps)]
        changes_nothing = fallback.op == "const" and fallback.value in ({}, [])
        absent = access.otherwise(chosen.nested(), found, counted=not changes_nothing)
        outcomes += access.choose(chosen, found + [(inner, fallback) for inner in absent], total=True)
    return outcomes


def is_set(state: State, entity: Term, path: Term) -> list[Branch] | None:
    """The library's test, which an unknown value can satisfy. None if the entity is not the input's own."""
    outcomes: list[Branch] = []
    for chosen, one in access.force(state, entity):
        if len(location(one) or ()) != 3 or not access.is_entity(one):
            return None
        chosen, _ = access.consume(chosen, Term("get", (one, const("promised"))), Depth.FULL)
        for keyed, keys in access.force(chosen, path):
            steps = _items(keys)
            if steps is None:
                keyed, _ = _plain(keyed, "is_set", [Term("get", (one, const("values"))), keys], Depth.FULL)
                outcomes.append((access.require(keyed, ANYTHING), const(True)))
                continue
            for found, value in _follow(keyed, one, [const("values"), *steps]):
                found = found.reading([Access(location(value) or (), Depth.SET)])
                outcomes.append((found.given(Term("holds", (Term("is_set", (value,)),))), const(True)))
    return outcomes


def _keys(state: State, collection: Term) -> list[Branch]:
    def members(inner: State) -> list[Pick]:
        return [(found, key, key) for found, key, _ in access.iterate(inner, collection, keyed=True)]

    return _of_type(state, "is_object", [collection], lazy("set", members))


def _of_type(state: State, test: str, operands: list[Term], result: Term) -> list[Branch]:
    states = [state]
    for operand in operands:
        states = [
            ok for one in states for typed in call(one, test, [operand]) for ok in access.affirm(*typed)
        ]
    return [(ok, result) for ok in states]


def _joined(kind: str, parts: list[Term]) -> Term:
    def members(inner: State) -> list[Pick]:
        return [
            (found, key if kind == "object" else ANYTHING, value)
            for part in parts
            for found, key, value in access.iterate(inner, part, keyed=False)
        ]

    return lazy(kind, members)


def _concat(state: State, left: Term, right: Term) -> list[Branch]:
    first, second = _items(left), _items(right)
    if first is not None and second is not None:
        return [(state, Term("array", (*first, *second)))]
    return _of_type(state, "is_array", [left, right], _joined("array", [left, right]))


def _set_union(state: State, left: Term, right: Term) -> list[Branch]:
    return _of_type(state, "is_set", [left, right], _joined("set", [left, right]))


def _union_of_sets(state: State, sets: Term) -> list[Branch]:
    def members(inner: State) -> list[Pick]:
        parts = access.iterate(inner, sets, keyed=False)
        return [entry for found, _, part in parts for entry in access.iterate(found, part, keyed=False)]

    return [(access.require(state, ANYTHING), lazy("set", members))]


def _is_by_address(term: Term) -> bool:
    """Whether the term is `input.resources[type]` or `{}`. No two of these have a key in common."""
    if term.op == "choice":
        return all(_is_by_address(value) for _, value in term.pairs())
    if term.op == "lazy":
        return term.args == (ALWAYS,)
    return (term.op == "const" and term.value == {}) or (
        len(location(term) or ()) == 2 and access.is_entity(Term("get", (term, ANYTHING)))
    )


def _merge(state: State, *parts: Term) -> list[Branch]:
    if all(map(_is_by_address, parts)):
        return [(state, Term("lazy", (ALWAYS,), _joined("object", list(parts)).value))]
    if all(part.op == "const" and isinstance(part.value, dict) for part in parts):
        merged = {key: value for part in parts for key, value in part.value.items()}
        if len(merged) == sum(len(part.value) for part in parts):
            return [(state, const(merged))]
    if (pairs := _distinct_pairs(parts)) is not None:
        return [(state, paired("object", pairs))]
    return _mixed(state, list(parts))


def _mixed(state: State, objects: list[Term]) -> list[Branch]:
    state, mixed = access.mix(state, objects)
    return _of_type(access.require(state, mixed), "is_object", [*filter(location, objects)], mixed)


def _distinct_pairs(parts: tuple[Term, ...]) -> list[tuple[Term, Term]] | None:
    """The entries of objects that are written out, if no key is in two of them."""
    pairs: list[tuple[Term, Term]] = []
    for part in parts:
        if part.op == "const" and isinstance(part.value, dict):
            pairs += [(const(key), const(value)) for key, value in part.value.items()]
        elif part.op == "object" and all(key.is_scalar for key, _ in part.pairs()):
            pairs += part.pairs()
        else:
            return None
    return pairs if len({key.value for key, _ in pairs}) == len(pairs) else None


def _merge_all(state: State, parts: Term) -> list[Branch] | None:
    items = _items(parts)
    return None if items is None else _merge(state, *items)


def _some_keys(state: State, base: Term, keys: Term) -> list[Branch]:
    state, _ = access.consume(state, keys, Depth.FULL)
    return _mixed(state, [base])


def through(state: State, text: Term, lens: str) -> list[Branch] | None:
    """A text of the input under a lens, so that a read within it still has a path. None for other texts."""
    options = access.force(state, text)
    if not all(location(option) or option.op == "const" for _, option in options):
        return None
    seen = [(chosen, Term("get", (option, const(lens)))) for chosen, option in options]
    return [
        *((access.require(chosen, term), term) for chosen, term in seen if location(term)),
        *(
            (chosen, const(found))
            for chosen, option in options
            if option.op == "const"
            for found in under_lens(option.value, lens)
        ),
    ]


def _unmarshal(state: State, text: Term) -> list[Branch] | None:
    return through(state, text, PARSED) if location(text) or _chooses_among_places(text) else None


def _chooses_among_places(term: Term) -> bool:
    """As `object.get(r.values, "policy", "")` does."""
    return term.op == "choice" and all(
        location(option) or (option.op == "const" and option.value in ("", None, "{}"))
        for _, option in term.pairs()
    )


def _is_valid_json(state: State, text: Term) -> list[Branch] | None:
    parsed = _unmarshal(state.nested(), text)
    if parsed is None:
        return None
    bodies = [body for body, _ in parsed]
    return [(state.reading(guarded(bodies, counted=True)), Term("test", (any_holds(bodies),)))]


def _sprintf(state: State, template: Term, arguments: Term) -> list[Branch]:
    state, template = access.consume(state, template, Depth.FULL)
    if arguments.op not in ("array", "const"):
        state, arguments = access.consume(state, arguments, Depth.FULL)
    return [(state, Term("text", (template, arguments)))]


_MODELS = {
    "count": _Model(1, _count),
    "internal.member_2": _Model(2, _member),
    "object.get": _Model(3, _object_get),
    "object.keys": _Model(1, _keys),
    "object.union": _Model(2, _merge),
    "object.union_n": _Model(1, _merge_all),
    "object.remove": _Model(2, _some_keys),
    "object.filter": _Model(2, _some_keys),
    "array.concat": _Model(2, _concat),
    "or": _Model(2, _set_union),
    "union": _Model(1, _union_of_sets),
    "json.unmarshal": _Model(1, _unmarshal),
    "json.is_valid": _Model(1, _is_valid_json),
    "sprintf": _Model(2, _sprintf),
    "walk": _Model(1, walk),
}
