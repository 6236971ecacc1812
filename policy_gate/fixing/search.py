"""Finds, for each finding, the first of its plans that does no harm. Many are tried at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from policy_gate.edits.changes import Change, ConflictError
from policy_gate.edits.planner import Plan
from policy_gate.edits.proposals import Subject
from policy_gate.edits.spelling import splices_for
from policy_gate.fixing.bench import Bench, Checked
from policy_gate.fixing.comparing import Spot, faults_of
from policy_gate.fixing.drafts import Draft, lines_with_secrets
from policy_gate.fixing.overlay import FileKey
from policy_gate.gate.search.targets import Target
from policy_gate.limits import enforcing
from policy_gate.source import SourceFile

Wanted: TypeAlias = tuple[str, Subject]  # with the name of its stack
Veto: TypeAlias = Callable[[Draft], str | None]  # why a file cannot be given out as it has been edited


class Reader(NamedTuple):
    """A stack, and the files that it reads."""

    target: Target
    files: Set[FileKey]


@dataclass(eq=False)
class Candidate:
    """Some changes, and every finding that has them among its plans."""

    changes: list[tuple[FileKey, Change]]
    plans: dict[Wanted, Plan] = field(default_factory=dict)


class _Refusal(NamedTuple):
    reason: str
    is_final: bool = False  # a plan nearer the resource would be no better


class Search:
    """Starts from the files as `drafts` has them. `known` are the checks of stacks in that state."""

    def __init__(
        self,
        bench: Bench,
        readers: Sequence[Reader],
        drafts: Mapping[FileKey, Draft],
        known: dict[str, Checked],
        veto: Veto | None = None,
    ) -> None:
        self._bench, self._readers, self._start, self._before, self._veto = (
            bench,
            readers,
            drafts,
            known,
            veto,
        )
        self.drafts = dict(drafts)
        self.after: dict[str, Checked] = {}  # of the stacks that the accepted candidates touch
        self.accepted: list[Candidate] = []
        self.reasons: dict[Wanted, str] = {}
        self._refused: dict[Candidate, _Refusal] = {}
        self._unedited: dict[FileKey, Draft] = {}

    def before(self, target: Target) -> Checked:
        if target.name not in self._before:
            self._before[target.name] = self._bench.check(target, _contents(self._start))
        return self._before[target.name]

    def run(self, ladders: Mapping[Wanted, Sequence[Candidate]]) -> None:
        pending = {wanted: list(ladder) for wanted, ladder in ladders.items() if ladder}
        while pending:
            self._settle(list(dict.fromkeys(ladder[0] for ladder in pending.values())))
            fixed = {wanted for candidate in self.accepted for wanted in candidate.plans}
            for wanted, ladder in pending.items():
                while ladder and wanted not in fixed and (refusal := self._refused.get(ladder[0])):
                    self.reasons[wanted] = refusal.reason
                    del ladder[: None if refusal.is_final else 1]
            pending = {wanted: ladder for wanted, ladder in pending.items() if ladder and wanted not in fixed}

    def _settle(self, trial: list[Candidate]) -> None:
        """Accept or refuse each. Where a fault does not name its cause, the halves are tried apart."""
        while trial:
            refusal, blamed = self._try(trial)
            if refusal is None:
                self.accepted += trial
                return
            if not blamed and len(trial) > 1:
                self._settle(trial[: len(trial) // 2])
                trial = trial[len(trial) // 2 :]
                continue
            self._refused |= blamed or {trial[0]: refusal}
            trial = [each for each in trial if each not in self._refused]

    def _try(self, trial: list[Candidate]) -> tuple[_Refusal | None, dict[Candidate, _Refusal]]:
        """Together with all that has been accepted."""
        touched = {key for candidate in trial for key, _ in candidate.changes}
        readers = [reader for reader in self._readers if not touched.isdisjoint(reader.files)]
        if broken := dict(self._unverifiable(trial, readers)):
            return next(iter(broken.values())), broken
        try:
            drafts = self.drafts | dict(self._edited(touched, [*self.accepted, *trial]))
        except ConflictError as error:  # once the other is made, the next search may find a way
            refusal = _Refusal("Another fix changes the same text.", is_final=True)
            meeting = [each for each in trial if any(one in error.changes for _, one in each.changes)]
            return refusal, dict.fromkeys(meeting[-1:], refusal)
        if self._veto and (reason := next(filter(None, (self._veto(drafts[key]) for key in touched)), None)):
            return _Refusal(reason, is_final=True), {}
        after = {each.target.name: self._bench.check(each.target, _contents(drafts)) for each in readers}
        with enforcing(self._bench.checker.settings.limits):
            faults = list(self._faults(trial, after))
        if faults:
            return faults[0][0], {each: refusal for refusal, blamed in reversed(faults) for each in blamed}
        self.drafts = drafts
        self.after |= after
        return None, {}

    def _unverifiable(
        self, trial: list[Candidate], readers: list[Reader]
    ) -> Iterator[tuple[Candidate, _Refusal]]:
        """A stack with an error may use the file in ways that were not seen."""
        for target, files in readers:
            if errors := self.before(target).outcome.errors:
                refusal = _Refusal(
                    f"It cannot be tried on {target.name}, which has an error: {errors[0].message}"
                )
                yield from ((each, refusal) for each in trial if any(key in files for key, _ in each.changes))

    def _edited(self, keys: Set[FileKey], candidates: Iterable[Candidate]) -> Iterator[tuple[FileKey, Draft]]:
        changes: dict[FileKey, dict[Change, None]] = defaultdict(dict)
        for candidate in candidates:
            for key, change in candidate.changes:
                changes[key][change] = None
        for key in keys:
            file = next(iter(changes[key])).file
            yield key, self._draft(key, file).edited(file, splices_for(file, changes[key]))

    def _draft(self, key: FileKey, file: SourceFile) -> Draft:
        if key not in self._start and key not in self._unedited:
            checks = [self.before(each.target) for each in self._readers if self._veto and key in each.files]
            secrets = lines_with_secrets(
                (
                    each.target.stack.sources.get(shown) or SourceFile(shown, file.text),
                    each.target.stack.masker,
                )
                for each in checks
                for shown, read in each.keys.items()
                if each.target and read == key
            )
            self._unedited[key] = Draft.of(self._bench.originals[key], secrets)
        return self._start.get(key) or self._unedited[key]

    def _faults(
        self, trial: list[Candidate], after: Mapping[str, Checked]
    ) -> Iterator[tuple[_Refusal, list[Candidate]]]:
        plans: dict[str, dict[Subject, Plan]] = defaultdict(dict)
        for candidate in (*self.accepted, *trial):
            for (name, subject), plan in candidate.plans.items():
                plans[name][subject] = plan
        causes: dict[Wanted | Spot, list[Candidate]] = defaultdict(list)
        for candidate in trial:
            spots = (Spot(key, change.start, *change.names[:1]) for key, change in candidate.changes)
            own: list[Wanted | Spot] = [*candidate.plans, *spots]
            for cause in own:
                causes[cause].append(candidate)
        for name, checked in after.items():
            before = self._before[name]
            for reason, subjects, places in faults_of(name, before, checked, plans[name]):
                named: list[Wanted | Spot] = [(name, subject) for subject in subjects]
                named += [spot._replace(file=before.keys.get(spot.file, "")) for spot in places]
                blamed = list(dict.fromkeys(each for cause in named for each in causes.get(cause, ())))
                yield _Refusal(reason), blamed if len(blamed) == 1 else []


def ladders_of(plans: Iterable[tuple[Wanted, Checked, Sequence[Plan]]]) -> dict[Wanted, list[Candidate]]:
    """Findings that ask for the same changes share a candidate."""
    candidates: dict[frozenset[tuple[FileKey, Change]], Candidate] = {}
    ladders: dict[Wanted, list[Candidate]] = defaultdict(list)
    for wanted, checked, own in plans:
        for plan in own:
            changes = [(checked.keys[change.file.path], change) for change in plan.changes]
            candidate = candidates.setdefault(frozenset(changes), Candidate(changes))
            candidate.plans[wanted] = plan
            ladders[wanted].append(candidate)
    return ladders


def _contents(drafts: Mapping[FileKey, Draft]) -> dict[FileKey, bytes]:
    return {key: draft.content for key, draft in drafts.items()}
