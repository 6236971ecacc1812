"""Answers questions about an evaluated stack by replaying the expressions that they concern."""

from collections.abc import Callable, Mapping
from functools import cached_property

from policy_gate.model.stack import AttributePath, Masker, Place, Recipe, Step, ValueOrigin
from policy_gate.source import Span
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.explain.origins import Origins
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.recipes import Recipes
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import Tracer, as_step
from policy_gate.terraform.loading.files import Assembled
from policy_gate.terraform.provider.names import last_name
from policy_gate.terraform.secrets.masking import is_secret_name


class TemplateExplainer:
    def __init__(self, entities: Entities, subjects: Subjects, masker: Masker) -> None:
        self._entities, self._subjects, self._masker = entities, subjects, masker
        self._reader = Reader(subjects.replay, subjects.definitions)
        self._tracer = Tracer(self._reader)

    def place(self, address: str, path: AttributePath) -> Place | None:
        subject = self._subjects.find(address, path)
        return subject.place if subject else None

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        subject = self._subjects.find(address, path)
        instance = self._entities.instances.get(address)
        if subject is None:
            return []
        starts = [subject.start] if subject.start else []
        if instance and instance.stand_in and not path:
            starts = self._subjects.definitions.repetition(instance)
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
        from policy_gate.terraform.explain.patchwork import has_written_secret

        takes_secret = is_secret_name(last_name(path))
        return (
            "template"
            if has_written_secret(subject.start, self._reader, takes_secret=takes_secret)
            else origin
        )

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
