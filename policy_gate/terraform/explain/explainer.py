"""Answers questions about an evaluated stack by replaying the expressions that they concern."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from policy_gate.model.stack import (
    AttributePath,
    GivenSecret,
    Masker,
    Place,
    Recipe,
    Share,
    Step,
    ValueOrigin,
)
from policy_gate.source import Span
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.explain.origins import Origins
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.recipes import Recipes
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import Tracer, as_step
from policy_gate.terraform.loading.files import Assembled
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import is_secret_at

if TYPE_CHECKING:
    from policy_gate.terraform.explain.makings import MakingsReader
    from policy_gate.terraform.explain.provenance import Provenance


class TemplateExplainer:
    def __init__(self, entities: Entities, subjects: Subjects, masker: Masker) -> None:
        self._entities, self._subjects, self._masker = entities, subjects, masker
        self._tracer = Tracer(Reader(subjects.replay, subjects.definitions))
        self._provenances: dict[tuple[Hop, bool], Provenance] = {}

    def place(self, address: str, path: AttributePath) -> Place | None:
        subject = self._subjects.find(address, path)
        return subject.place if subject else None

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        starts = self._subjects.starts(address, path)
        steps = [step for start in starts for step in self._tracer.outcome(start).steps]
        if self._is_secret(address, path):
            return [Step(step.what, step.span) for step in steps]
        return [as_step(step, self._masker.mask) for step in steps]

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        subject = self._subjects.find(address, path)
        if not (subject and subject.start):
            return "computed"
        origin = self._tracer.outcome(subject.start).origin
        if origin == "template":
            return origin
        found = self._provenance(subject.start, address, path)
        return "template" if found.is_written else "unknown" if found.is_lost else origin

    def given_secrets(self, address: str, path: AttributePath) -> list[GivenSecret]:
        subject = self._subjects.find(address, path)
        return self._provenance(subject.start, address, path).given if subject and subject.start else []

    def mark_shown_secrets(self) -> None:
        from policy_gate.terraform.explain.provenance import shown_secrets

        for output in self._entities.by_address.values():
            subject = self._subjects.find(output.address, ("value",)) if output.section == "outputs" else None
            if subject and subject.start and (names := shown_secrets(subject.start, self._makings)):
                output.values |= {"holds_secret": True, "secret_sources": [*names]}
                output.sensitive = list(dict.fromkeys([*output.sensitive, ("value",)]))

    def _provenance(self, start: Hop, address: str, path: AttributePath) -> "Provenance":
        from policy_gate.terraform.explain.provenance import provenance_of

        takes_secret = is_secret_at(self._entities.by_address[address].values, path)
        if address.startswith("var.") and path == ("value",):
            name = address.removeprefix("var.")
            takes_secret = is_secret_at({name: ""}, (name,))
        if (start, takes_secret) not in self._provenances:
            found = provenance_of(start, self._makings, takes_secret=takes_secret)
            self._provenances[start, takes_secret] = found
        return self._provenances[start, takes_secret]

    @cached_property
    def _makings(self) -> "MakingsReader":
        from policy_gate.terraform.explain.makings import MakingsReader

        return MakingsReader(self._subjects.replay, self._subjects.definitions)

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        subject = self._subjects.find(address, path)
        spans = list(subject.around) if subject else []
        instance = self._entities.instances.get(address)
        while instance and (caller := instance.module.caller):
            spans.append(caller.declaration.block.span)
            instance = caller
        root = instance.module.node.folder.snapshot if instance else None
        if isinstance(root, Assembled) and root.called_at:
            spans.append(root.called_at)
        return spans

    def shares(self, is_waived: Callable[[Step], bool | None]) -> Callable[[str, AttributePath], Share]:
        from policy_gate.terraform.explain.shares import Shares

        return Shares(self._subjects, self._tracer, is_waived).of

    def recipes(self, moved: Mapping[str, str]) -> Callable[[str, AttributePath], Recipe]:
        return Recipes(self._entities, self._subjects, self._masker.mask, moved).of

    @cached_property
    def origins(self) -> Origins:
        return Origins(self._entities, self._subjects)

    def _is_secret(self, address: str, path: AttributePath) -> bool:
        entity = self._entities.by_address.get(address)
        hidden = entity.sensitive if entity else ()
        if any(path[: len(secret)] == secret[: len(path)] for secret in hidden if path):
            return True
        return any(isinstance(step, str) and is_secret_name(step) for step in path)
