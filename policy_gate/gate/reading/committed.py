"""Marks the variables that are given a secret by a file that git tracks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, TypeAlias

from policy_gate.errors import InputError
from policy_gate.model.stack import (
    INSTANCE_KEY,
    AttributePath,
    BackendSecret,
    Entity,
    GivenSecret,
    Hole,
    Json,
    OverriddenValue,
    Stack,
)
from policy_gate.source import Span
from policy_gate.terraform.export import export
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_at, secret_paths
from policy_gate.values.marks import Cause
from policy_gate.values.pieces import as_sent

# Evaluates the stack again, and lets each of these files win for the variable that is named with it.
Restore: TypeAlias = Callable[[frozenset[tuple[str, str]]], Stack]
_Secrets: TypeAlias = list[tuple[str, frozenset[Cause]]]  # each with the unknowns that leave it in doubt

FIELD = "committed_secret"

_NAMES_A_PASSWORD = re.compile(r"(?i)(passw(or)?d|pwd)$")
# A service keeps these keys and hands out their IDs. An API key may itself be a UUID.
_NAMES_A_KEPT_KEY = re.compile(
    r"(?i)kms|cmk|csms|(encryption|master|sign(ing|ature)?|cert(ificate)?|ssl|tls)[_-]?key$"
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PATH = re.compile(r"(~|\.{0,2})/[\w./-]*[./][\w-]+")
_LIKE_BASE64 = re.compile(r"(?=(?:[^A-Z]*[A-Z]){6})[A-Za-z0-9/]{20,}")
# Wider than the rule's own list: a value that is overridden is often there only to be replaced.
_PLACEHOLDER = re.compile(
    r"(?i)your.*|<.*>|\$\{.*\}|[x*]+|(change|replace)[ _-]?(me|it|this)|todo|tbd|none|null|unset|not[ _-]?set"
    r"|placeholder|dummy|example|redacted|overrid(e|den)([ _-][a-z _-]+)?|set[ _-](by|from|in|via)[ _-].+"
)
_SHORTEST_USED = 6


def mark_committed_secrets(stack: Stack, is_tracked: Callable[[str], bool], restore: Restore) -> None:
    """If git cannot answer about a file that holds a secret, that secret is in doubt."""

    @cache
    def answer(source: str) -> bool | InputError:
        try:
            return is_tracked(source)
        except InputError as error:
            return error.replaced(file=source)

    def doubts(source: str, secrets: _Secrets) -> frozenset[Cause]:
        if isinstance(error := answer(source), InputError):
            stack.warnings += [] if error in stack.warnings else [error]
            return frozenset({Cause("function", "git ls-files")})
        causes = [each for _, each in secrets]
        return frozenset[Cause]().union(*causes) if all(causes) else frozenset()

    def note_apart(name: str, source: str, place: Span, secrets: _Secrets) -> None:
        path, texts = (f"var.{name}", "overridden", source), frozenset(text for text, _ in secrets)
        for text in texts:
            stack.masker.add(text)
        if causes := doubts(source, secrets):
            stack.doubted_secrets = {**stack.doubted_secrets, path: causes}
        else:
            stack.backend_secrets = {**stack.backend_secrets, path: BackendSecret(place, texts)}

    uses = _Uses(stack)
    for name, value in stack.given.items():
        variable = stack.entities.get(f"var.{name}")
        if variable is None or value.source not in stack.sources:
            continue
        secrets = _named_secrets(name, variable.values.get("value")) or uses.of(name)
        held = [(each, _holders(stack, name, value.source, each[0])) for each in secrets]
        held = [(each, files) for each, files in held if files and all(map(answer, files))]
        if held:
            if causes := doubts(held[0][1][0], [each for each, _ in held]):
                variable.holes = [*variable.holes, Hole((FIELD,), causes)]
            else:
                variable.values[FIELD] = True
    for apart in _secrets_apart(uses, lambda source: bool(answer(source)), restore):
        note_apart(*apart)


class _Uses:
    """What the secrets of resources and providers are made of, whatever the variables are named."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack

    def of(self, name: str) -> _Secrets:
        return [(each.text, each.doubts) for each in self._given_to(name) if not each.files]

    def alternatives(self, name: str) -> list[GivenSecret]:
        """The written secrets that a Terragrunt input may turn out to be."""
        address, explainer = f"var.{name}", self.stack.explainer
        place = explainer.place(address, (FIELD,))
        if not (place and place.attribute and place.attribute.file.path.endswith((".hcl", ".hcl.json"))):
            return []
        found = [each for each in self._given_to(name) if each.files]
        for hole in self.stack.entities[address].holes:
            own = explainer.given_secrets(address, hole.path) if hole.path[:1] == ("value",) else []
            key = next((step for step in reversed(hole.path[1:]) if isinstance(step, str)), name)
            found += [each for each in own if each.files and _named_secrets(key, each.text)]
        found = [each for each in found if not _is_placeholder(each.text)]
        for each in found:
            self.stack.masker.add(each.text)
        return found

    def _given_to(self, name: str) -> list[GivenSecret]:
        place = self.stack.explainer.place(f"var.{name}", (FIELD,)) if self._given else None
        line = place and place.attribute
        return [
            each
            for each in self._given
            if line and each.at.file is line.file and line.start <= each.at.start < line.end
        ]

    @cached_property
    def blocks(self) -> set[str]:
        return {INSTANCE_KEY.sub("", address) for address, _ in self._places}

    @cached_property
    def _given(self) -> list[GivenSecret]:
        return [each for place in self._places for each in self.stack.explainer.given_secrets(*place)]

    @cached_property
    def _places(self) -> list[tuple[str, AttributePath]]:
        found, harmless = [], set[str]()
        for user in self.stack.entities.values():
            if user.section in ("resources", "providers"):
                paths = secret_paths(user.values, harmless)
                paths += [hole.path for hole in user.holes if _may_hold_secret(user, hole)]
                found += [(user.address, path) for path in paths]
        return found


def _secrets_apart(
    uses: _Uses, may_be_tracked: Callable[[str], bool], restore: Restore
) -> Iterator[tuple[str, str, Span, _Secrets]]:
    """Those that a variable's value does not show, each with the variable, the file and the place."""
    for lost, held in _overridden_secrets(uses, may_be_tracked, restore):
        secrets = [
            each for each in _written_in(uses.stack, lost.source, held) if not _is_placeholder(each[0])
        ]
        if secrets and may_be_tracked(lost.source):
            yield lost.name, lost.source, lost.place, secrets
    for variable in uses.stack.entities.values():
        if variable.section == "variables" and variable.values.get("given"):
            found = uses.alternatives(variable.name)
            if tracked := [each for each in found if all(map(may_be_tracked, each.files))]:
                secrets = [(each.text, each.doubts) for each in tracked]
                yield variable.name, tracked[0].files[0], tracked[0].at, secrets


def _overridden_secrets(
    uses: _Uses, may_be_tracked: Callable[[str], bool], restore: Restore
) -> Iterator[tuple[OverriddenValue, _Secrets]]:
    """Where a name does not tell, the stack is evaluated again to see what the value would be used for."""
    stack = uses.stack
    unnamed: dict[str, list[OverriddenValue]] = defaultdict(list)
    for lost in stack.overridden:
        if f"var.{lost.name}" not in stack.entities or lost.source not in stack.sources:
            continue
        value = export({"value": lost.value}).values.get("value")
        if secrets := _named_secrets(lost.name, value):
            yield lost, secrets
        elif any(len(text) >= _SHORTEST_USED and not _is_placeholder(text) for text in texts_in([value])):
            unnamed[lost.source].append(lost)
    for source in filter(may_be_tracked, unnamed):
        yield from _if_restored(unnamed[source], uses, restore)


def _if_restored(
    values: Sequence[OverriddenValue], uses: _Uses, restore: Restore
) -> Iterator[tuple[OverriddenValue, _Secrets]]:
    restored = _Uses(restore(frozenset((each.name, each.source) for each in values)))
    missed = []
    for lost in values:
        if secrets := restored.of(lost.name):
            yield lost, secrets
        else:
            missed.append(lost)
    if len(values) > 1 and not uses.blocks <= restored.blocks:  # one value turns off what another is for
        for lost in missed:
            yield from _if_restored([lost], uses, restore)
    elif not restored.stack.entities:  # it went past a limit
        yield from ((lost, [("", frozenset({Cause("error", f"var.{lost.name}")}))]) for lost in missed)


def _is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def _holders(stack: Stack, name: str, source: str, secret: str) -> list[str]:
    """The files that a given secret is made from. A Terragrunt input may take it from elsewhere."""
    if not source.endswith(".hcl"):
        return [source]
    spans = [step.span for step in stack.explainer.trace(f"var.{name}", ("value",))]
    files = [stack.sources[source], *(span.file for span in spans if span)]
    if whole := [file.path for file in files if secret in file.text]:
        return whole[-1:]
    return [file.path for file in files] if all(spans) else []  # one without a place is the environment


def _written_in(stack: Stack, source: str, secrets: _Secrets) -> _Secrets:
    """A Terragrunt input may fetch its secret from elsewhere."""
    return [each for each in secrets if not source.endswith(".hcl") or each[0] in stack.sources[source].text]


def _named_secrets(name: str, value: Json) -> _Secrets:
    """Under a name such as `encryption_key`, an ID or a path only says where the key is."""
    if type(value) is int and _NAMES_A_PASSWORD.search(name):  # but `max_tokens` is a count
        value = str(value)
    texts = (text for _, text in _secrets_in({name: value}))
    is_key = name.lower().endswith("key")
    return [(text, frozenset()) for text in texts if not (is_key and _points_to_key(name, text))]


def _points_to_key(name: str, text: str) -> bool:
    if _UUID.fullmatch(text):
        return bool(_NAMES_A_KEPT_KEY.search(name))
    return bool(_PATH.fullmatch(text)) and not _LIKE_BASE64.fullmatch(text)


def _may_hold_secret(user: Entity, hole: Hole) -> bool:
    return is_secret_at(user.values, hole.path) or bool(embedded_secrets(as_sent(hole.pieces)))


def _secrets_in(values: dict[str, Json]) -> Iterator[tuple[AttributePath, str]]:
    for path in secret_paths(values, set()):
        value: Any = values
        for step in path:
            value = value[step]
        yield from ((path, text) for text in _texts(value))


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str) and value:
        yield value
