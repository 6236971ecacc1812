"""Excuse findings by the waivers in the config and in the template."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from policy_gate.config.settings import Settings, Waiver
from policy_gate.errors import GateError, did_you_mean
from policy_gate.hcl.annotations import annotated_lines
from policy_gate.model.changes import DATA_LOSS
from policy_gate.model.policy import Hit, Rule
from policy_gate.model.result import AppliedWaiver, Location, Problem
from policy_gate.model.stack import INSTANCE_KEY, AttributePath, Stack
from policy_gate.source import Span
from policy_gate.verdict.inline import InlineWaiver, read_inline_waivers
from policy_gate.verdict.selection import names_rule

AnyWaiver = Waiver | InlineWaiver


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
        for waiver in self._covering(hit):
            # A waiver of `*` was written for the template's faults, and must not let data be destroyed.
            if not (waiver.rule == DATA_LOSS if rule.id == DATA_LOSS else names_rule(waiver.rule, rule)):
                continue
            self.matched.add(waiver)
            if decision.applied is not None:
                continue
            if refusal := self._refusal(waiver, rule):
                decision = WaiverDecision(refusal=f"The waiver {_where(waiver)} {refusal}.")
            else:
                decision = WaiverDecision(self._applied(waiver))
        return decision

    def _allowance(self, hit: Hit, rule: Rule) -> WaiverDecision:
        if rule.id != DATA_LOSS or hit.address not in self._settings.allow_data_loss:
            return WaiverDecision()
        if _is_unwaivable(rule, self._settings):
            return WaiverDecision(refusal=f"The allowance is ignored: waivers are forbidden for {rule.id}.")
        return WaiverDecision(AppliedWaiver(reason="Named by --allow-data-loss", inline=False))

    def _covering(self, hit: Hit) -> Iterator[AnyWaiver]:
        if self._configured:
            yield from self._configured_for(hit.address or "")
        if not self._inline:
            return
        spans = [hit.span] if hit.span else []
        if hit.address in self._stack.entities:
            spans += self._stack.explainer.enclosing(hit.address, hit.path)
            spans += self._module_arguments(hit.address, hit.path)
        for span in spans:
            yield from (each for each in self._beside(span) if not each.item or _is_on_item(each, span))
        for span in self._items(hit.address, hit.path) if hit.address in self._stack.entities else ():
            yield from (each for each in self._on_items[span.file.path] if _is_on_item(each, span))

    def _beside(self, span: Span) -> Iterator[InlineWaiver]:
        for line in annotated_lines(span):
            yield from self._inline.get((span.file.path, line), ())

    def _items(self, address: str, path: AttributePath) -> Iterator[Span]:
        """Where the value itself is written, in the resource or in an argument of a call around it."""
        if (place := self._stack.explainer.place(address, path)) and place.value:
            yield place.value
        for step in self._stack.explainer.trace(address, path):
            if step.span and self._is_around(step.what.rpartition(".")[0], address):
                yield step.span

    def _is_around(self, call: str, address: str) -> bool:
        return call in self._stack.entities and address.startswith(f"{call}.")

    def _module_arguments(self, address: str, path: AttributePath) -> Iterator[Span]:
        """Where the calls that lead to the resource, and a Terragrunt unit, hand it the value."""
        for step in self._stack.explainer.trace(address, path):
            if step.what.startswith("dependency."):  # the rest is another unit's, and so are its waivers
                return
            if step.span and step.what.startswith("inputs."):
                yield step.span
            call, _, argument = step.what.rpartition(".")
            if step.span and self._is_around(call, address):
                place = self._stack.explainer.place(call, ("arguments", argument))
                if place and place.attribute:
                    yield place.attribute

    def _refusal(self, waiver: AnyWaiver, rule: Rule) -> str | None:
        if _is_unwaivable(rule, self._settings):
            return f"is ignored: waivers are forbidden for {rule.id}"
        return _defect(waiver, self._settings, self._today)

    def _applied(self, waiver: AnyWaiver) -> AppliedWaiver:
        reason = self._stack.masker.mask(waiver.reason)
        if isinstance(waiver, Waiver):
            return AppliedWaiver(reason=reason, until=waiver.until, inline=False)
        return AppliedWaiver(
            reason=reason, until=waiver.until, inline=True, file=waiver.file, line=waiver.line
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
    endings = ("",) if pattern.split(".")[-2:-1] == ["provider"] else ("", "[*", ".*")
    return any(_matches(pattern + rest, form) for form in _forms(address) for rest in endings)


def _forms(address: str) -> set[str]:
    return {address, INSTANCE_KEY.sub("", address)}


def _matches(pattern: str, text: str) -> bool:
    """Only `*` is special: brackets are part of addresses."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
