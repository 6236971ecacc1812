"""Walks Rego bodies and terms symbolically, going every way that evaluation could go."""

from collections.abc import Callable, Iterable
from typing import Protocol

from policy_gate.rego.reads import access, calls
from policy_gate.rego.reads.builtins import make_set
from policy_gate.rego.reads.misses import KeyMisses
from policy_gate.rego.reads.state import (
    Branch,
    Depth,
    Pick,
    State,
    UnfollowableError,
    any_holds,
    guarded,
    lazy,
)
from policy_gate.rego.reads.syntax import (
    COMPREHENSIONS,
    SCALARS,
    Names,
    evaluated_first,
    names_in,
    operator_of,
    pattern_variables,
)
from policy_gate.rego.reads.terms import ALWAYS, ANYTHING, NEVER, PERHAPS, Term, any_of, const, negated
from policy_gate.rego.tree import Node, constant_prefix


class UnboundError(UnfollowableError):
    """A statement needs a variable that a later statement binds."""


class DataDocument(Protocol):
    root: Term

    def is_in_rule(self, path: tuple[str, ...]) -> bool: ...

    def arity(self, path: tuple[str, ...]) -> int: ...

    def call(self, state: State, path: tuple[str, ...], arguments: list[Term]) -> list[Branch]: ...


class Walker:
    def __init__(self, definitions: DataDocument) -> None:
        self._definitions = definitions
        self._names: dict[int, Names] = {}
        self.misses = KeyMisses()

    def solve(self, state: State, body: list[Node]) -> list[State]:
        """Take the statements in an order in which their variables are bound, as OPA does."""
        names = [self._names_in(statement) for statement in body]
        declared = {name for one in names for name in one.declared}
        shared = {name for one in names for name in one.own} - declared
        pending = []
        for statement, one in zip(body, names, strict=True):
            pending.append(
                (statement, one.captured & shared | (one.own if statement.get("negated") else set()))
            )
            shared |= one.declared
        states = [state._replace(variables={k: v for k, v in state.variables.items() if k not in declared})]
        while pending and states:
            states = self._advance(states, pending)
        return states

    def _names_in(self, statement: Node) -> Names:
        if id(statement) not in self._names:
            self._names[id(statement)] = names_in(statement)
        return self._names[id(statement)]

    def _advance(self, states: list[State], pending: list[tuple[Node, set[str]]]) -> list[State]:
        for guess_output in (False, True):
            for position, (statement, needs) in enumerate(pending):
                if not needs <= states[0].variables.keys():
                    continue
                try:
                    after = [
                        new for state in states for new in self._statement(state, statement, guess_output)
                    ]
                except UnboundError:
                    continue
                del pending[position]
                return after
        raise UnfollowableError

    def _statement(self, state: State, statement: Node, guess_output: bool) -> list[State]:
        state.scope.budget.spend()
        states = [state]
        for modifier in statement.get("with", ()):
            states = [new for one in states for new in self._modify(one, state, modifier)]
        if statement.get("negated"):
            states = [new for one in states for new in self._negation(one, statement)]
        else:
            states = [
                new for one in states for new in self._affirmation(one, statement["terms"], guess_output)
            ]
        return [one._replace(scope=state.scope) for one in states] if "with" in statement else states

    def _modify(self, state: State, before: State, modifier: Node) -> list[State]:
        root, *path = operator_of([modifier["target"]])
        if root not in ("input", "data"):
            raise UnfollowableError
        modified = []
        for found, value in self.value(state._replace(scope=before.scope), modifier["value"]):
            scope = state.scope
            if root == "data":
                scope = scope._replace(overrides=((tuple(path), value), *scope.overrides))
            else:
                scope = scope._replace(input=_patched(scope.input, path, value))
            modified.append(found._replace(scope=scope))
        return modified

    def _negation(self, state: State, statement: Node) -> list[State]:
        inner = self._affirmation(state.nested(), statement["terms"], False)
        state = state.reading(guarded(inner, counted=True))
        operands = [one for one, _ in self._values(state.nested(), evaluated_first(statement))]
        if (defined := any_holds(operands)) is not ALWAYS:
            state = state.reading(guarded(operands, counted=True)).given(any_of([defined, PERHAPS]))
        return state.assume(negated(any_holds(inner)))

    def _affirmation(self, state: State, terms: Node | list[Node], guess_output: bool) -> list[State]:
        if isinstance(terms, list):
            return self._call_statement(state, terms, guess_output)
        if "domain" in terms:
            return self._every(state, terms)
        if "symbols" in terms:
            first = terms["symbols"][0]
            return self._some(state, *first["value"][1:]) if first["type"] == "call" else [state]
        if terms.get("type") == "not":
            return access.otherwise(
                state, [(one, ANYTHING) for one in self.solve(state.nested(), terms["body"])]
            )
        return [held for outcome in self.value(state, terms) for held in access.affirm(*outcome)]

    def _call_statement(self, state: State, terms: list[Node], guess_output: bool) -> list[State]:
        operator = operator_of(terms)
        if operator in (("assign",), ("eq",)):
            return self._unify(state, terms[1], terms[2])
        if operator == ("print",):
            return [self._print(state, terms[1:])]
        arity = (
            self._definitions.arity(operator[1:])
            if operator[0] == "data"
            else calls.arity(".".join(operator))
        )
        if arity is None and guess_output and self._is_pattern(state, terms[-1]):
            arity = len(terms) - 2
        if arity == len(terms) - 2:
            return [
                new
                for one, result in self._call(state, terms[:-1])
                for new in self.match(one, terms[-1], result)
            ]
        return [held for outcome in self._call(state, terms) for held in access.affirm(*outcome)]

    def _print(self, state: State, operands: list[Node]) -> State:
        """What is printed must be sent, but decides nothing."""
        for operand in operands:
            printed = [access.consume(*one, Depth.FULL) for one in self.value(state.nested(), operand)]
            state = state.reading(guarded(one.given(NEVER) for one, _ in printed))
        return state

    def _some(self, state: State, *operands: Node) -> list[State]:
        *patterns, collection = operands
        return [
            bound
            for one, domain in self.value(state, collection)
            for bound in self._each(one, domain, patterns)
        ]

    def _each(self, state: State, domain: Term, patterns: list[Node]) -> list[State]:
        """Bind `[value]` or `[key, value]` to any entry of the domain."""
        states = []
        for one, key, value in access.iterate(
            state, domain, keyed=len(patterns) == 2 and _is_used(patterns[0])
        ):
            for keyed in self.match(one, patterns[0], key) if len(patterns) == 2 else [one]:
                states += self.match(keyed, patterns[-1], value)
        return states

    def _every(self, state: State, every: Node) -> list[State]:
        patterns = [pattern for pattern in (every.get("key"), every["value"]) if pattern]
        hidden = {name for pattern in patterns for name in pattern_variables(pattern)}
        states = []
        for outer, domain in self.value(state, every["domain"]):
            start = outer.nested()._replace(
                variables={k: v for k, v in outer.variables.items() if k not in hidden}
            )
            exceptions = [
                exception
                for item in self._each(start, domain, patterns)
                for exception in access.otherwise(
                    item, [(one, ANYTHING) for one in self.solve(item.nested(), every["body"])]
                )
            ]
            outer = outer.reading(guarded(exceptions, counted=True))
            for typed in calls.call(outer, "is_collection", [domain]):
                states += [
                    new for one in access.affirm(*typed) for new in one.assume(negated(any_holds(exceptions)))
                ]
        return states

    def _is_pattern(self, state: State, node: Node) -> bool:
        return any(
            name not in state.variables and name not in ("input", "data") for name in pattern_variables(node)
        )

    def _unify(self, state: State, left: Node, right: Node) -> list[State]:
        if self._is_pattern(state, right):
            left, right = right, left
        if not self._is_pattern(state, right):
            return [new for one, value in self.value(state, right) for new in self.match(one, left, value)]
        if left["type"] != "array" or right["type"] != "array" or len(left["value"]) != len(right["value"]):
            raise UnboundError
        states = [state]
        for pair in zip(left["value"], right["value"], strict=True):
            states = [new for one in states for new in self._unify(one, *pair)]
        return states

    def match(self, state: State, pattern: Node, term: Term) -> list[State]:
        """Unify a piece of syntax with a value."""
        if not self._is_pattern(state, pattern):
            return [
                new for one, value in self.value(state, pattern) for new in access.equate(one, value, term)
            ]
        if pattern["type"] == "var":
            return [state.binding(pattern["value"], term)]
        parts = pattern["value"]
        if pattern["type"] == "array":
            parts = [({"type": "number", "value": index}, item) for index, item in enumerate(parts)]
        states = [
            sized
            for typed in calls.call(state, f"is_{pattern['type']}", [term])
            for one in access.affirm(*typed)
            for counted, size in calls.call(one, "count", [term])
            for sized in access.equate(counted, size, const(len(parts)))
        ]
        for key, item in parts:
            found = [
                new
                for one in states
                for keyed, name in self.value(one, key)
                for new in access.get(keyed, term, name)
            ]
            states = [
                new for one, value in found for new in self.match(access.require(one, value), item, value)
            ]
        return states

    def value(self, state: State, node: Node) -> list[Branch]:
        kind = node.get("type", "")
        if kind in SCALARS:
            return [(state, const(None if kind == "null" else node["value"]))]
        if kind == "var":
            return [(state, self._variable(state, node["value"]))]
        if kind == "ref":
            return self._reference(state, node["value"])
        if kind == "call":
            return self._call(state, node["value"])
        if kind in COMPREHENSIONS:
            return [(state, self._comprehension(state, COMPREHENSIONS[kind], node["value"]))]
        if kind == "templatestring":
            return self._template(state, node["value"]["parts"] or [])
        if kind not in ("array", "set", "object"):
            raise UnfollowableError
        parts = [part for pair in node["value"] for part in pair] if kind == "object" else node["value"]
        return [(one, _literal(kind, terms)) for one, terms in self._values(state, parts)]

    def _values(self, state: State, nodes: Iterable[Node]) -> list[tuple[State, list[Term]]]:
        return _in_turn(state, nodes, self.value)

    def _variable(self, state: State, name: str) -> Term:
        if name in state.variables:
            return state.variables[name]
        if name not in ("input", "data"):
            raise UnboundError
        return state.scope.input if name == "input" else self._definitions.root

    def _reference(self, state: State, parts: list[Node]) -> list[Branch]:
        outcomes = self.value(state, parts[0])
        is_checked = True
        for length, step in enumerate(parts[1:], 1):
            if step["type"] == "string" and not self._is_in_data_file(parts[:length]):
                self.misses.look_up(step, (base for _, base in outcomes))
            is_checked = any(self._is_pattern(one, step) for one, _ in outcomes[:1])
            if is_checked:
                outcomes = [
                    (bound, value)
                    for one, base in outcomes
                    for found, key, value in access.iterate(one, base, keyed=_is_used(step))
                    for bound in self.match(found, step, key)
                ]
            else:
                outcomes = [
                    found
                    for one, base in outcomes
                    for keyed, key in self.value(one, step)
                    for found in access.get(keyed, base, key)
                ]
        return outcomes if is_checked else [(access.require(one, term), term) for one, term in outcomes]

    def _is_in_data_file(self, parts: list[Node]) -> bool:
        """Whether they spell out a path to one. Linking has checked those."""
        path = constant_prefix(parts[1:])
        return (
            parts[0]["value"] == "data"
            and len(path) == len(parts) - 1
            and not self._definitions.is_in_rule(path)
        )

    def _call(self, state: State, terms: list[Node]) -> list[Branch]:
        operator = operator_of(terms)
        outcomes = []
        for one, arguments in self._values(state, terms[1:]):
            if operator[0] == "data":
                outcomes += self._definitions.call(one, operator[1:], arguments)
            else:
                outcomes += calls.call(one, ".".join(operator), arguments)
        return outcomes

    def _comprehension(self, closure: State, kind: str, node: Node) -> Term:
        heads = [node["key"], node["value"]] if kind == "object" else [node["term"]]

        def members(state: State) -> list[Pick]:
            return [
                (found.back_in(state), terms[0] if kind == "object" else ANYTHING, terms[-1])
                for solved in self.solve(state.back_in(closure), node["body"])
                for found, terms in self._values(solved, heads)
            ]

        return lazy(kind, members)

    def _template(self, state: State, parts: list[Node]) -> list[Branch]:
        def interpolate(outer: State, part: Node) -> list[Branch]:
            terms = part.get("terms", part)
            found = (
                self._call(outer.nested(), terms)
                if isinstance(terms, list)
                else self.value(outer.nested(), terms)
            )
            absent = [(one, const("<undefined>")) for one in access.otherwise(outer.nested(), found)]
            return access.choose(outer, found + absent, total=True)

        return [
            (one, Term("text", (const("%v" * len(terms)), Term("array", tuple(terms)))))
            for one, terms in _in_turn(state, parts, interpolate)
        ]


def _in_turn(
    state: State, nodes: Iterable[Node], evaluate: Callable[[State, Node], list[Branch]]
) -> list[tuple[State, list[Term]]]:
    results: list[tuple[State, list[Term]]] = [(state, [])]
    for node in nodes:
        results = [(new, [*terms, term]) for one, terms in results for new, term in evaluate(one, node)]
        state.scope.budget.spend(len(results) - 1)
    return results


def _is_used(key: Node) -> bool:
    return key["type"] != "var" or not key["value"].startswith("$")


def _literal(kind: str, terms: list[Term]) -> Term:
    if any(term.op != "const" for term in terms):
        return Term(kind, tuple(terms))
    values = [term.value for term in terms]
    if kind != "object":
        return const(values if kind == "array" else make_set(values))
    if all(isinstance(key, str) for key in values[::2]):
        return const(dict(zip(values[::2], values[1::2], strict=True)))
    return Term(kind, tuple(terms))


def _patched(base: Term, path: list[str], value: Term) -> Term:
    """The base with a value put at the path, as `with` does it."""
    if not path:
        return value

    def child(state: State, key: str) -> list[Branch]:
        if key != path[0]:
            return access.get(state, base, const(key))
        if len(path) == 1:
            return [(state, value)]
        return [
            (one, _patched(inner, path[1:], value))
            for one, inner in access.get(state, base, const(key)) or [(state, const({}))]
        ]

    def members(state: State) -> list[Pick]:
        raise UnfollowableError

    return Term("lazy", (), lazy("object", members).value._replace(child=child))
