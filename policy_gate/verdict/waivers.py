"""Excuse findings by the waivers in the config and in the template."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from policy_gate.config.settings import Settings, Waiver
from policy_gate.errors import GateError, did_you_mean
from policy_gate.hcl.annotations import annotated_lines
from policy_gate.model.changes import DATA_LOSS
from policy_gate.model.policy import Hit, Rule
from policy_gate.model.result import AppliedWaiver, Location, Problem
from policy_gate.model.stack import INSTANCE_KEY, MERGED_BLOCK, AttributePath, Entity, Share, Stack, Step
from policy_gate.source import Span
from policy_gate.verdict.inline import InlineWaiver, read_inline_waivers
from policy_gate.verdict.selection import names_rule

AnyWaiver = Waiver | InlineWaiver
_NEXT_STEP = re.compile(rf"{INSTANCE_KEY.pattern}|[.\[]")  # takes a key whole, with any dots in it


class WaiverDecision(NamedTuple):
    applied: AppliedWaiver | None = None
    refusal: str | None = None  # why a waiver that names the finding does not excuse it


class StackWaivers:
    """The waivers that concern one stack, and a record of which ones met a finding."""

    def __init__(self, stack: Stack, name: str, settings: Settings, today: date) -> None:
        self._stack, self._settings, self._today = stack, settings, today
        self._configured = [waiver for waiver in settings.waivers if _matches(waiver.stack, name)]
        self._configured_for = cache(_AddressIndex(self._configured).covering)
        self._inline: dict[tuple[str, int], list[InlineWaiver]] = defaultdict(list)
        self._on_items: dict[str, list[InlineWaiver]] = defaultdict(list)  # by file
        self._named_inline: dict[str, bool] = {}  # by rule
        self._shares: dict[tuple[str, str], Callable[[str, AttributePath], Share]] = {}  # by rule and module
        self.matched: set[AnyWaiver] = set()
        self.malformed: list[GateError] = []
        for file in stack.sources.values():
            for found in read_inline_waivers(file):
                if isinstance(found, GateError):
                    self.malformed.append(found)
                else:
                    self._inline[found.file, found.subject_line].append(found)
                    self._on_items[found.file] += [found] if found.item else []

    @property
    def seen(self) -> list[AnyWaiver]:
        return [*self._configured, *(waiver for group in self._inline.values() for waiver in group)]

    def decide(self, hit: Hit, rule: Rule) -> WaiverDecision:
        decision = self._allowance(hit, rule)
        for waiver, share in self._covering(hit, rule):
            if not _names(waiver, rule):
                continue
            self.matched.add(waiver)
            if decision.applied is not None:
                continue
            if refusal := self._refusal(waiver, rule) or _shortfall(share):
                decision = WaiverDecision(refusal=f"The waiver {_where(waiver)} {refusal}.")
            else:
                decision = WaiverDecision(self._applied(waiver, self._joint(share, hit, rule)))
        return decision

    def _allowance(self, hit: Hit, rule: Rule) -> WaiverDecision:
        if rule.id != DATA_LOSS or hit.address not in self._settings.allow_data_loss:
            return WaiverDecision()
        if _is_unwaivable(rule, self._settings):
            return WaiverDecision(refusal=f"The allowance is ignored: waivers are forbidden for {rule.id}.")
        return WaiverDecision(AppliedWaiver(reason="Named by --allow-data-loss", inline=False))

    def _covering(self, hit: Hit, rule: Rule) -> Iterator[tuple[AnyWaiver, Share]]:
        """Each with its share in the value, which is empty for one that is on all of it."""
        if self._configured:
            yield from ((each, Share()) for each in self._configured_for(hit.address or ""))
        if not self._inline or not self._is_named_inline(rule):
            return
        explainer, entity = self._stack.explainer, self._stack.entities.get(hit.address or "")
        spans = [hit.span] if hit.span else []
        for span in spans + (explainer.enclosing(entity.address, hit.path) if entity else []):
            yield from ((each, Share()) for each in self._beside(span))
        if entity is None:
            return
        share = self._share(entity, hit.path, rule)
        blocks = sorted((each for each in share.waived if each.what == MERGED_BLOCK), key=_position)
        trace = explainer.trace(entity.address, hit.path)
        # What lies beyond a dependency is another unit's, and so are its waivers.
        for step in (*blocks, *takewhile(lambda step: not step.what.startswith("dependency."), trace)):
            yield from ((each, share) for each in self._on_step(step, entity.module) or ())
        if (place := explainer.place(entity.address, hit.path)) and place.value:
            yield from ((each, Share()) for each in self._on_item(place.value))

    def _is_named_inline(self, rule: Rule) -> bool:
        if rule.id not in self._named_inline:
            waivers = (each for group in self._inline.values() for each in group)
            self._named_inline[rule.id] = any(_names(each, rule) for each in waivers)
        return self._named_inline[rule.id]

    def _share(self, entity: Entity, path: AttributePath, rule: Rule) -> Share:
        def is_waived(step: Step) -> bool | None:
            holding = self._holding(step, entity.module, rule)
            return None if holding is None else bool(holding)

        if (key := (rule.id, entity.module)) not in self._shares:
            self._shares[key] = self._stack.explainer.shares(is_waived)
        return self._shares[key](entity.address, path)

    def _joint(self, share: Share, hit: Hit, rule: Rule) -> list[InlineWaiver]:
        module = self._stack.entities[hit.address or ""].module if share.joint else ""
        steps = sorted(share.joint, key=_position)
        joint = [each for step in steps for each in (self._holding(step, module, rule) or [])[:1]]
        self.matched.update(joint)
        return joint

    def _holding(self, step: Step, module: str, rule: Rule) -> list[InlineWaiver] | None:
        if (waivers := self._on_step(step, module)) is None:
            return None
        return [each for each in waivers if _names(each, rule) and not self._refusal(each, rule)]

    def _on_step(self, step: Step, module: str) -> list[InlineWaiver] | None:
        """None unless it is where a call that leads to the module, or a Terragrunt unit, hands it a value."""
        call, _, argument = step.what.rpartition(".")
        if step.span is None:
            return None
        if step.what == MERGED_BLOCK or step.what.startswith("inputs."):
            return list(self._beside(step.span))
        if call not in self._stack.entities or not f"{module}.".startswith(f"{call}."):
            return None
        place = self._stack.explainer.place(call, ("arguments", argument))
        return [
            *(self._beside(place.attribute) if place and place.attribute else ()),
            *self._on_item(step.span),
        ]

    def _beside(self, span: Span) -> Iterator[InlineWaiver]:
        for line in annotated_lines(span):
            waivers = self._inline.get((span.file.path, line), ())
            yield from (each for each in waivers if not each.item or _is_on_item(each, span))

    def _on_item(self, span: Span) -> Iterator[InlineWaiver]:
        return (each for each in self._on_items[span.file.path] if _is_on_item(each, span))

    def _refusal(self, waiver: AnyWaiver, rule: Rule) -> str | None:
        if _is_unwaivable(rule, self._settings):
            return f"is ignored: waivers are forbidden for {rule.id}"
        return _defect(waiver, self._settings, self._today)

    def _applied(self, waiver: AnyWaiver, joint: Sequence[InlineWaiver]) -> AppliedWaiver:
        reason = self._stack.masker.mask(waiver.reason)
        if isinstance(waiver, Waiver):
            return AppliedWaiver(reason=reason, until=waiver.until, inline=False)
        until = min((each.until for each in (waiver, *joint) if each.until), default=None)
        others = tuple((each.file, each.line) for each in joint if each != waiver)
        return AppliedWaiver(
            reason=reason, until=until, inline=True, file=waiver.file, line=waiver.line, joint=others
        )


def review_waiver(
    waiver: AnyWaiver, matched: bool, rules: Mapping[str, Rule], settings: Settings, today: date
) -> Problem | None:
    """What deserves saying about a waiver once every stack has been checked."""
    named = [rule for rule in rules.values() if names_rule(waiver.rule, rule)]
    hint = None
    if not named:
        state, hint = "names no known rule", did_you_mean(waiver.rule, rules)
    elif all(_is_unwaivable(rule, settings) for rule in named):
        state = "is ignored: waivers are forbidden for that rule"
    elif defect := _defect(waiver, settings, today):
        state = defect
        if isinstance(waiver, InlineWaiver) and waiver.cut_off:
            hint = "Put it directly above the block or attribute that it is for, or remove it."
    elif not matched:
        state, hint = "is unused", "It matched no finding in this run."
        if isinstance(waiver, InlineWaiver):
            hint += " A waiver covers the block or attribute that it stands on or above."
        elif waiver.stack != "*":
            hint += f" It is only for the stack {waiver.stack}."
    else:
        return None
    if isinstance(waiver, Waiver):
        return Problem(
            kind="waiver", message=f"The waiver of {waiver.rule} {_where(waiver)} {state}", hint=hint
        )
    location = Location(file=waiver.file, line=waiver.line)
    return Problem(
        kind="waiver", message=f"The waiver of {waiver.rule} {state}", hint=hint, location=location
    )


def _names(waiver: AnyWaiver, rule: Rule) -> bool:
    """A waiver of `*` was written for the template's faults, and must not let data be destroyed."""
    return waiver.rule == DATA_LOSS if rule.id == DATA_LOSS else names_rule(waiver.rule, rule)


def _shortfall(share: Share) -> str | None:
    if not (share.waived and share.open):
        return None
    return (
        f"is not enough, since the value may also come from {', '.join(sorted(share.open))}: "
        "put a waiver there too, or above the whole module call or resource"
    )


def _position(step: Step) -> tuple[str, int]:
    return (step.span.file.path, step.span.start) if step.span else ("", 0)


def _is_on_item(waiver: InlineWaiver, span: Span) -> bool:
    return waiver.item is not None and waiver.item[0] <= span.start and span.end <= waiver.item[1]


def _is_unwaivable(rule: Rule, settings: Settings) -> bool:
    return not rule.waivable or any(names_rule(selector, rule) for selector in settings.waiver_policy.forbid)


def _defect(waiver: AnyWaiver, settings: Settings, today: date) -> str | None:
    if isinstance(waiver, InlineWaiver) and not settings.waiver_policy.inline:
        return "is ignored: inline waivers are forbidden"
    if isinstance(waiver, InlineWaiver) and waiver.cut_off:
        return f"is unused: {waiver.cut_off}"
    if waiver.until is None:
        return "is ignored: it needs an until date" if settings.waiver_policy.require_until else None
    return f"expired on {waiver.until}" if waiver.until < today else None


def _where(waiver: AnyWaiver) -> str:
    if isinstance(waiver, Waiver):
        return f"for {waiver.address} in the config"
    return f"at {waiver.file}:{waiver.line}"


class _AddressIndex:
    """Waivers by the part of their address before any `*`, so that few need be tried."""

    def __init__(self, waivers: Sequence[Waiver]) -> None:
        self._waivers = waivers
        self._by_start: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for index, waiver in enumerate(waivers):
            pieces = waiver.address.split("*")
            self._by_start[pieces[0]].append((index, max(pieces[1:], key=len, default="")))
        self._lengths = set(map(len, self._by_start))

    def covering(self, address: str) -> list[Waiver]:
        """In the config's order."""
        likely = {
            index
            for form in _forms(address)
            for length in self._lengths
            for index, longest_piece in self._by_start.get(form[:length], ())
            if longest_piece in form
        }
        waivers = (self._waivers[index] for index in sorted(likely))
        return [waiver for waiver in waivers if _covers(waiver.address, address)]


def _covers(pattern: str, address: str) -> bool:
    """A resource's address covers its instances, and a module's all that is in it. An alias is another."""
    return any(_matches(pattern, each) for form in _forms(address) for each in (form, *_holders(form)))


def _holders(address: str) -> Iterator[str]:
    starts = (address[: step.start()] for step in _NEXT_STEP.finditer(address))
    return (each for each in starts if each.split(".")[-2:-1] != ["provider"])


def _forms(address: str) -> set[str]:
    return {address, INSTANCE_KEY.sub("", address)}


def _matches(pattern: str, text: str) -> bool:
    """Only `*` is special: brackets are part of addresses."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
