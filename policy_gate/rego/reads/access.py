"""Indexing, iterating over and consuming symbolic values, noting what each of these reads."""

from policy_gate.rego.reads.builtins import entries, look_up, order
from policy_gate.rego.reads.shape import (
    ADDRESS_AT,
    ADDRESS_FIELDS,
    FIELD_AT,
    LINK_FIELDS,
    LINKED_SECTIONS,
    PLAN_KEYS,
    PLAN_ONLY,
    PLAN_WRAPPERS,
    TYPE_AT,
    TYPED_SECTIONS,
)
from policy_gate.rego.reads.state import (
    Access,
    Branch,
    Depth,
    LazyCollection,
    Pick,
    State,
    any_holds,
    guarded,
)
from policy_gate.rego.reads.terms import (
    ALWAYS,
    ANYTHING,
    INPUT,
    NEVER,
    SPELT,
    RegoSet,
    Term,
    const,
    location,
    negated,
    paired,
)

_ALWAYS_DEFINED = frozenset({"const", "input", "var", "array", "set", "object", "lazy", "text", "test"})


def _is(term: Term, *names: str) -> bool:
    return term.op == "const" and term.value in names


def is_entity(term: Term) -> bool:
    """Whether the term is a resource or the like, which its address tells from every other."""
    keys = location(term) or ()
    if len(keys) == 2:
        return _is(keys[0], "resource_changes", "resource_drift")
    if len(keys) > 3 and _is(keys[0], "planned_values"):
        modules = keys[2:-2:2]
        return (
            len(keys) % 2 == 0
            and _is(keys[-2], "resources")
            and all(_is(k, "child_modules") for k in modules)
        )
    return len(keys) == 3 and _is(keys[0], *TYPED_SECTIONS)


def _as_spelt(term: Term) -> Term | None:
    """If the term is the address of an entity or its module, its letters. A stand-in lacks some."""
    if term.op == "var" and term.within:
        keys = location(member := Term("get", (term.within, term))) or ()
        if (len(keys) == 3 and is_entity(member)) or (len(keys) == 2 and _is_call(member)):
            term = _address(member)  # these are listed by address
    is_address = term.op == "get" and _is(term.args[1], *ADDRESS_FIELDS)
    if is_address and (is_entity(term.args[0]) or _is_call(term.args[0])):
        return Term("get", (term, const(SPELT)))
    return None


def _is_call(term: Term) -> bool:
    """Whether the term is an instance of a module."""
    keys = location(term) or ()
    if len(keys) == 2:
        return _is(keys[0], "modules")
    return len(keys) > 3 and _is(keys[0], "planned_values") and _is(keys[-2], "child_modules")


def link_behind(term: Term, field: str) -> tuple[Term, ...] | None:
    """If the term is this field of an entry of `refs` or `referrers`, the keys that lead to it."""
    keys = location(term) or ()
    return keys if len(keys) == 7 and _is(keys[FIELD_AT], *LINK_FIELDS) and _is(keys[6], field) else None


def force(state: State, term: Term) -> list[Branch]:
    """Go each way that a choice, or a look-up in a constant table, can go."""
    if term.op == "choice":
        state.scope.budget.spend(len(term.args))
        return [
            outcome for guard, value in term.pairs() for outcome in force(state.given(*guard.args), value)
        ]
    if term.op == "get" and term.args[0].op == "const":
        table, key = term.args
        rows = entries(table.value)
        if len(rows) <= state.scope.budget.widest_table:
            state.scope.budget.spend(len(rows))
            return [(chosen, const(row)) for name, row in rows for chosen in equate(state, key, const(name))]
    return [(state, term)]


def choose(state: State, outcomes: list[Branch], *, total: bool = False) -> list[Branch]:
    """Join the outcomes of inner bodies into one value. They are total if one of them always applies."""
    if not outcomes:
        return []
    bodies = [body for body, _ in outcomes]
    state = state.reading(guarded(bodies))
    _, first = outcomes[0]
    if len(outcomes) == 1:
        return [(state.given(*bodies[0].conditions), first)]
    if all(value.op == "const" for _, value in outcomes) and len({order(v.value) for _, v in outcomes}) == 1:
        value = first
    else:
        value = paired("choice", ((body.condition(), value) for body, value in outcomes))
    return [(chosen, value) for chosen in state.assume(ALWAYS if total else any_holds(bodies))]


def otherwise(state: State, outcomes: list[Branch], *, counted: bool = True) -> list[State]:
    """The start of a body that applies only when none of the outcomes does."""
    bodies = [body for body, _ in outcomes]
    return state.reading(guarded(bodies, counted=counted)).assume(negated(any_holds(bodies)))


def require(state: State, term: Term) -> State:
    """Go on only if the term is defined."""
    if term.op in _ALWAYS_DEFINED or term.op == "choice":
        return state
    state, _ = consume(state, term, Depth.PRESENT)
    return state.given(Term("defined", (term,)))


def _unrequire(state: State, term: Term) -> State:
    """Take back a `require` that has just been made, ahead of a condition that implies it."""
    last = state.conditions[-1] if state.conditions else NEVER
    if last.op != "defined" or last.args[0] is not term:
        return state
    read = state.accesses[-1] if state.accesses else None
    is_last_read = read and (read.keys, read.depth, read.guards) == (location(term), Depth.PRESENT, ())
    accesses = state.accesses[:-1] if is_last_read else state.accesses
    return state._replace(conditions=state.conditions[:-1], accesses=accesses)


def affirm(state: State, term: Term) -> list[State]:
    """Go on only if the term is defined and not false."""
    if term.op in _ALWAYS_DEFINED - {"var", "test"}:
        return [] if term.op == "const" and term.value is False else [state]
    if term.op == "test":
        return state.assume(term.args[0])
    state, term = consume(_unrequire(state, term), term, Depth.SHALLOW)
    return [state.given(Term("holds", (term,)))]


def equality(state: State, left: Term, right: Term, name: str = "equal") -> Branch:
    if left.op == right.op == "const":
        return state, const((order(left.value) == order(right.value)) == (name == "equal"))
    if is_entity(left) and is_entity(right) and len(location(left) or ()) == len(location(right) or ()):
        left, right = _address(left), _address(right)
    state, compared_left = _consume_against(state, left, right)
    state, compared_right = _consume_against(state, right, left)
    return state, Term("call", (compared_left, compared_right), name)


def equate(state: State, left: Term, right: Term) -> list[State]:
    return affirm(*equality(state, left, right))


def _consume_against(state: State, term: Term, other: Term) -> Branch:
    if other.is_scalar:
        return consume(state, term, Depth.SHALLOW)
    if other.op == "const" and not other.value:
        return measure(state, term)
    is_join = other.op == "var" or link_behind(other, "address") or _as_spelt(other)
    return consume(state, term, Depth.FULL, spelt=not is_join)


def _address(entity: Term) -> Term:
    return Term("get", (entity, const("address")))


def get(state: State, base: Term, key: Term) -> list[Branch]:
    """`base[key]`, which need not be defined."""
    state.scope.budget.spend()
    outcomes = []
    for chosen, collection in force(state, base):
        is_membership = collection.op == "const" and isinstance(collection.value, RegoSet)
        for keyed, index in [(chosen, key)] if is_membership else force(chosen, key):
            outcomes += _get(keyed, collection, index)
    return outcomes


def _get(state: State, base: Term, key: Term) -> list[Branch]:
    if base.op == "const" and key.op == "const":
        return [(state, const(found)) for found in look_up(base.value, key.value)]
    if base.op == "lazy" and base.value.child and key.op == "const" and isinstance(key.value, str):
        return list(base.value.child(state, key.value))
    if base.op in ("lazy", "array", "set", "object"):
        return [
            (equal, value)
            for found, name, value in iterate(state, base, keyed=True)
            for equal in equate(found, name, key)
        ]
    if base is INPUT and _is(key, *PLAN_WRAPPERS):
        return [(state.reading([Access((key,), Depth.PRESENT)]), _wrapped_plan(key))]
    if base is INPUT and link_behind(key, "section"):
        sections = map(const, LINKED_SECTIONS)
        return [(equal, Term("get", (base, name))) for name in sections for equal in equate(state, key, name)]
    keys = location(base) or ()
    if len(keys) == 2 and _is(keys[0], "context") and _is(keys[1], "parameters"):
        given = state.scope.parameters.value
        if _is(key, *given):  # it is still read, so that OPA is sent it
            return [(consume(state, Term("get", (base, key)), Depth.FULL)[0], const(given[key.value]))]
    is_by_address = len(keys) == ADDRESS_AT or (len(keys) == 1 and _is(keys[0], "modules"))
    state, key = consume(state, key, Depth.FULL, spelt=not is_by_address)
    if base.op == "mix":
        return [(state, Term("mix", tuple(Term("get", (part, key)) for part in base.args)))]
    if base.op == "text":
        return []
    if _is(key, "type") and (filed_under := _type_of(base)):
        return [(require(state, Term("get", (base, key))), filed_under)]
    return [(state, Term("get", (base, key)))]


def _wrapped_plan(wrapper: Term) -> Term:
    """`input.plan.x` holds what `input.x` does, so a read of the first is noted as one of the second."""

    def part_at(key: str) -> Term:
        return Term("get", (INPUT if key in PLAN_KEYS else Term("get", (INPUT, wrapper)), const(key)))

    def members(state: State) -> list[Pick]:
        parts = [(const(key), part_at(key)) for key in PLAN_KEYS if key not in PLAN_ONLY]
        return [(require(state, part), key, part) for key, part in parts]

    return Term("lazy", (), LazyCollection("object", members, lambda state, key: [(state, part_at(key))]))


def _type_of(term: Term) -> Term | None:
    """Entities and referrers are filed under their type, so that it is known without reading it."""
    keys = location(term) or ()
    if len(keys) < 3 or not _is(keys[0], *TYPED_SECTIONS):
        return None
    if len(keys) == 6 and _is(keys[FIELD_AT], "referrers"):
        return keys[FIELD_AT + 1]
    return keys[TYPE_AT] if len(keys) == 3 else None


def iterate(state: State, collection: Term, *, keyed: bool) -> list[Pick]:
    """Any one entry of the collection. `keyed` says whether its key will be used."""
    found = [entry for chosen, one in force(state, collection) for entry in _iterate(chosen, one, keyed)]
    state.scope.budget.spend(len(found))
    return found


def _iterate(state: State, collection: Term, keyed: bool) -> list[Pick]:
    if collection.op == "const":
        rows = entries(collection.value)
        names_nothing = all(isinstance(value, int | float) for _, value in rows)
        is_numbers = len(rows) > 1 and names_nothing and not isinstance(collection.value, dict)
        if len(rows) <= state.scope.budget.widest_table and not is_numbers:
            return [(state, const(key), const(value)) for key, value in rows]
    elif collection.op == "array":
        return [(state, const(index), item) for index, item in enumerate(collection.args)]
    elif collection.op == "object":
        return [(state, key, value) for key, value in collection.pairs()]
    elif collection.op == "set":
        return [_member(state, item) for item in collection.args]
    elif collection.op == "lazy":
        return _iterate_lazy(state, collection, keyed)
    key = Term("var", (), location(collection) is not None)
    key.within = collection
    state = _unrequire(state, collection).given(Term("each", (key, collection)))
    listed = (Access((*keys, key), Depth.PRESENT, enumerates=True) for keys in _places(collection))
    return [(found, key, value) for found, value in _get(state.reading(listed), collection, key)]


def _places(term: Term) -> list[tuple[Term, ...]]:
    parts = term.args if term.op == "mix" else [term]
    return [keys for part in parts if (keys := location(part)) is not None]


def _iterate_lazy(state: State, collection: Term, keyed: bool) -> list[Pick]:
    kind = collection.value.kind
    if kind == "array" and keyed:  # an item's index depends on every item before it
        state, _ = measure(state, collection)
    found: list[Pick] = collection.value.entries(state)
    return [_member(inner, value) for inner, _, value in found] if kind == "set" else found


def _member(state: State, member: Term) -> Pick:
    if state.counting:
        state, _ = _identify(state, member)
    return state, member, member


def _identify(state: State, member: Term) -> Branch:
    """Read what tells a member of a set from the others."""
    return consume(state, _address(member) if is_entity(member) else member, Depth.FULL, spelt=False)


def measure(state: State, term: Term) -> Branch:
    """Read the term's type and size, but not what it holds."""
    if term.op == "lazy":
        return _gather(state, term, None)
    if term.op == "choice":
        return _rebuild_choice(state, term, [measure(state.nested(), value) for _, value in term.pairs()])
    if term.op in ("set", "object", "text"):
        return consume(state, term, Depth.FULL)
    listed = (
        Access((*keys, ANYTHING), Depth.PRESENT, counted=True, enumerates=True) for keys in _places(term)
    )
    return state.reading(listed), term


def consume(state: State, term: Term, depth: Depth, *, spelt: bool = True) -> Branch:
    """Read the term to a depth. The term that comes back can be evaluated to that depth.

    Without `spelt`, an address in it only names its resource, as in a finding or a join.
    """
    state.scope.budget.spend()
    if spelt and depth in (Depth.SHALLOW, Depth.FULL):
        term = _as_spelt(term) or term
    if term.op in ("get", "input"):
        is_named = term.op == "get" and term.args[1].op == "const"
        return state.reading(Access(keys, depth, enumerates=is_named) for keys in _places(term)), term
    if term.op == "choice":
        inner = [consume(state.nested(), value, depth, spelt=spelt) for _, value in term.pairs()]
        return _rebuild_choice(state, term, inner)
    if term.op == "lazy" and depth > Depth.SHALLOW:
        return _gather(state, term, Depth.FULL, spelt=spelt)
    is_deep = term.op in ("array", "set", "object") and depth > Depth.SHALLOW
    if is_deep or term.op == "mix" or (term.op == "text" and depth > Depth.PRESENT):
        is_spelt_out = term.op == "text" and depth is not Depth.MESSAGE
        parts = []
        for part in term.args:
            state, part = consume(state, part, Depth.FULL if is_spelt_out else depth, spelt=spelt)
            parts.append(part)
        return state, Term(term.op, tuple(parts))
    return state, term


def _rebuild_choice(state: State, choice: Term, inner: list[Branch]) -> Branch:
    guards = choice.args[::2]
    bodies = [body.given(*guard.args) for guard, (body, _) in zip(guards, inner, strict=True)]
    values = [value for _, value in inner]
    return state.reading(guarded(bodies)), paired("choice", zip(guards, values, strict=True))


def _gather(state: State, collection: Term, depth: Depth | None, *, spelt: bool = True) -> Branch:
    """Use a lazy collection as a whole: its members to a depth, or else only how many there are."""
    kind = collection.value.kind
    members = []
    for inner, key, value in collection.value.entries(state.nested()._replace(counting=kind == "array")):
        if depth is not None:
            inner, value = consume(inner, value, depth, spelt=spelt)
        if kind == "object":
            inner, value = consume(inner, key, Depth.FULL, spelt=spelt and depth is not None)
        elif depth is None and (kind == "set" or is_entity(value)):
            inner, value = _identify(inner, value)
        elif depth is None:
            value = ANYTHING
        members.append((inner, value))
    state = state.reading(guarded((inner for inner, _ in members), counted=True))
    shape = "set" if kind == "set" and depth is not None else "bag"  # only a set can be rebuilt exactly
    return state, paired("gather", ((inner.condition(), value) for inner, value in members), shape)


def mix(state: State, parts: list[Term]) -> Branch:
    """A value in which each path holds what one of the parts holds there, or something already read."""
    places: list[Term] = []
    for part in parts:
        if part.op == "mix" or location(part) is not None:
            state, _ = consume(state, part, Depth.SHALLOW)
            places += part.args if part.op == "mix" else [part]
        else:
            state, _ = consume(state, part, Depth.FULL)
    return state, Term("mix", tuple(places))
