"""Whether a value may have been set by other arguments in place of those that have a waiver.

The pieces of a text or an object all set it, so a waiver on one will do. Of lists that are pooled, or
whose items the gate loses sight of, any one may be at fault alone.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from policy_gate.hcl import syntax
from policy_gate.limits import check_deadline
from policy_gate.model.stack import MERGED_BLOCK, AttributePath, Share, Step
from policy_gate.terraform.explain.reading import Reader, Reading
from policy_gate.terraform.explain.routes import EVERY, plain
from policy_gate.terraform.explain.sites import Hop, Part
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import LONGEST_ROUTE, Tracer
from policy_gate.values.value import OpenObject, Value, is_null

_POOLING = ("concat", "setunion", "flatten")


class _Source(NamedTuple):
    of: Part | Hop
    is_blurred: bool = False  # it is not known which part of it is meant


class _Node(NamedTuple):
    own: Share = Share()
    values: Sequence[_Source] = ()
    selectors: Sequence[_Source] = ()
    is_pool: bool = False


class Shares(Reader):
    """`is_waived` gives None for a step that is no argument."""

    def __init__(self, subjects: Subjects, tracer: Tracer, is_waived: Callable[[Step], bool | None]) -> None:
        super().__init__(subjects.replay, subjects.definitions)
        self._subjects, self._tracer, self._is_waived = subjects, tracer, is_waived
        self._shares: dict[_Source, Share] = {}

    def of(self, address: str, path: AttributePath) -> Share:
        subject = self._subjects.find(address, path)
        if not (subject and subject.merged):
            starts = self._subjects.starts(address, path)
            return _joined([self._share(_Source(each)) for each in starts], is_pool=False)
        blocks = []
        for block, start in subject.merged:
            spans = block, start.definition.part and start.definition.part.expression.span
            within = self._share(_Source(start))
            if waived := frozenset(filter(self._is_waived, (Step(MERGED_BLOCK, each) for each in spans))):
                within = Share(waived)
            elif not within.waived:
                within = Share(open=frozenset({f"the block at line {block.line}"}))
            blocks.append(within)
        return _joined(blocks, is_pool=True)

    def _share(self, start: _Source) -> Share:
        """Inputs first, and without recursion."""
        nodes: dict[_Source, _Node] = {}
        pending = [start]
        while pending:
            check_deadline()
            if (source := pending[-1]) in self._shares:
                pending.pop()
            elif source not in nodes:
                node = nodes[source] = self._node(source)
                pending += (each for each in (*node.values, *node.selectors) if each not in nodes)
            else:
                self._shares[source] = self._from_inputs(nodes[source])
        return self._shares[start]

    def _from_inputs(self, node: _Node) -> Share:
        """What chose a value counts only if no argument is part of it."""
        for sources, is_pool in ((node.values, node.is_pool), (node.selectors, False)):
            share = _joined([self._shares.get(each, Share()) for each in sources], is_pool=is_pool)
            if share.waived:
                return share
            if share.open:
                return node.own if node.own.open else share
        return node.own

    def _node(self, source: _Source) -> _Node:
        part, is_blurred = source
        if isinstance(part, Hop):
            return self._defined(part, is_blurred)
        reading = Reading()
        found = self._step(part, "whole", reading)
        node, values, is_blurred = part.expression, found.values, is_blurred or found.blurs
        name = node.name.removeprefix("core::") if isinstance(node, syntax.Call) else ""
        if name == "flatten" and not part.route:
            values = [each.at(EVERY) for each in values]
        is_whole = found.combines or (isinstance(node, syntax.ObjectOf | syntax.TupleOf) and not part.route)
        inputs: list[Part | Hop] = [*values, *reading.hops]
        return _Node(
            values=[_Source(each, is_blurred) for each in inputs],
            selectors=[_Source(each) for each in found.selectors],
            is_pool=is_blurred or name in _POOLING or not is_whole,
        )

    def _defined(self, hop: Hop, is_blurred: bool) -> _Node:
        definition, own = hop.definition, Share()
        if definition.what.startswith("dependency."):  # the rest is another unit's
            return _Node()
        if definition.what:
            step = Step(definition.what, self._tracer.outcome(hop).steps[0].span)
            if is_waived := self._is_waived(step):
                return _Node(Share(waived=frozenset({step})))
            own = own if is_waived is None else Share(open=frozenset({step.what}))
        if _is_empty(definition.value):
            return _Node()
        if definition.part is None or len(hop.route) >= LONGEST_ROUTE:
            return _Node(own)
        return _Node(own, [_Source(definition.part.at(*hop.route), is_blurred)])


def _joined(shares: Iterable[Share], *, is_pool: bool) -> Share:
    shares = [each for each in shares if each.waived or each.open]
    if len(shares) < 2:
        return shares[0] if shares else Share()
    waived = frozenset[Step]().union(*(each.waived for each in shares))
    joint = frozenset[Step]().union(*(each.joint for each in shares))
    counted = (each for each in shares if is_pool or each.waived or not waived)
    return Share(
        waived, frozenset[str]().union(*(each.open for each in counted)), waived if is_pool else joint
    )


def _is_empty(value: Value) -> bool:
    value = plain(value)
    return is_null(value) or (
        isinstance(value, str | tuple | dict) and type(value) is not OpenObject and not value
    )
