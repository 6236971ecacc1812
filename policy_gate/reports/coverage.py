"""What the rules covered, in words."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from policy_gate.model.coverage import is_utility, provider_of
from policy_gate.model.result import Result, StackReport
from policy_gate.reports.language import Noun, listed, plural, sentences, tr
from policy_gate.reports.wording import counted, verdict_line

_MOST_PROVIDERS = 6
_MOST_NAMES = 5  # of one provider's types, or of stacks


class Tally:
    """The coverage of some stacks together. A stack that could not be read has none, and is left out."""

    def __init__(self, stacks: Iterable[StackReport]) -> None:
        self.stacks = self.resources = self.covered = self.utilities = 0
        self.gaps: Counter[str] = Counter()  # by type
        self.bare_stacks: list[str] = []  # with a gap, and nothing covered
        for stack in stacks:
            if stack.coverage is None:
                continue
            gaps = {type: count for type, count in stack.coverage.uncovered.items() if not is_utility(type)}
            self.stacks += 1
            self.resources += stack.resources
            self.covered += stack.coverage.covered
            self.utilities += sum(stack.coverage.uncovered.values()) - sum(gaps.values())
            self.gaps.update(gaps)
            if gaps and not stack.coverage.covered:
                self.bare_stacks.append(stack.name)

    def sentence(self) -> str:
        """Empty if there is no resource."""
        if not self.resources:
            return ""
        utilities = plural(
            self.utilities,
            "No rule is needed for {n} utility resource.",
            "No rule is needed for {n} utility resources.",
        )
        return sentences(
            [tr("Rules cover {share}.", share=self.share()), utilities if self.utilities else ""]
        )

    def share(self) -> str:
        return plural(
            self.resources,
            "{covered:,} of {n} resource",
            "{covered:,} of {n} resources",
            covered=self.covered,
        )

    def by_provider(self) -> list[tuple[str, list[tuple[str, int]]]]:
        """The gaps, the largest first."""
        types: dict[str, list[tuple[str, int]]] = {}
        for type, count in sorted(self.gaps.items(), key=lambda gap: (-gap[1], gap[0])):
            types.setdefault(provider_of(type), []).append((type, count))
        return sorted(types.items(), key=lambda entry: -sum(count for _, count in entry[1]))

    def details(self, show: Callable[[str], str] = str) -> list[str]:
        """A few lines, however much is not covered. `show` marks up a name from a template."""
        lines, providers = [], self.by_provider()
        for provider, types in providers[:_MOST_PROVIDERS]:
            total = counted(sum(count for _, count in types), "resource")
            names = [show(type) + (f" ({count:,})" if count > 1 else "") for type, count in types]
            named = _first_of(names, Noun("more type"))
            lines.append(
                tr(
                    "Not covered, {resources} of {provider}: {types}",
                    resources=total,
                    provider=show(provider),
                    types=named,
                )
            )
        if others := [show(provider) for provider, _ in providers[_MOST_PROVIDERS:]]:
            named = _first_of(others, Noun("more provider"))
            lines.append(tr("Not covered, of other providers: {providers}", providers=named))
        if self.bare_stacks and self.covered:
            named = _first_of([show(name) for name in self.bare_stacks], Noun("more stack"))
            stacks = counted(len(self.bare_stacks), "stack")
            lines.append(tr("Nothing is covered in {stacks}: {names}", stacks=stacks, names=named))
        return lines

    def is_brief_whole(self) -> bool:
        """Whether `details` names every type."""
        providers = self.by_provider()
        return len(providers) <= _MOST_PROVIDERS and all(len(types) <= _MOST_NAMES for _, types in providers)

    def caution(self) -> str:
        """What a verdict must not be read without. It holds counts, and nothing from a template."""
        if self.resources and not self.covered:
            return tr("No rule covers any of the resources, so none of them was checked.")
        if self.bare_stacks:
            return tr(
                "In {stacks}, no rule covers any resource.", stacks=counted(len(self.bare_stacks), "stack")
            )
        return ""


def caution(result: Result) -> str:
    tally = Tally(result.stacks)
    if tally.stacks and not tally.resources and not result.errors:
        return tr("No rule covers anything, since there is no resource.")
    return tally.caution()


def last_line(result: Result) -> str:
    """The whole result in one line, after the verdict's own word."""
    return sentences([verdict_line(result), caution(result)])


def _first_of(names: Sequence[str], noun: Noun) -> str:
    first, rest = listed(names[:_MOST_NAMES]), len(names) - _MOST_NAMES
    return first if rest <= 0 else tr("{names} and {more}", names=first, more=counted(rest, noun))
