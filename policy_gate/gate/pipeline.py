"""The steps of a check, which the commands and the Python API share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from policy_gate.config.environment import Environment
from policy_gate.config.load import load_settings
from policy_gate.config.settings import PolicySource, Settings
from policy_gate.disk import Cache, read_named_file
from policy_gate.errors import GateError, RegionError, did_you_mean
from policy_gate.gate.checking.outcome import StackChecker, StackOutcome
from policy_gate.gate.checking.policies import Policies, compile_policies
from policy_gate.gate.reading.ambient import ARGUMENTS_HINT
from policy_gate.gate.reading.modules import ModuleFinder, data_folder_patterns
from policy_gate.gate.reading.shared import sharing_assignments, undeclared
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.search import omissions
from policy_gate.gate.search.overlooked import Survey
from policy_gate.gate.search.targets import Target, VariableOption, plan_targets
from policy_gate.gate.sisters import with_advice
from policy_gate.model.policy import PolicySet
from policy_gate.model.result import Problem, Result
from policy_gate.model.snapshot import Snapshot
from policy_gate.policysets.load import load_policy_set
from policy_gate.rego.engine import Engine
from policy_gate.rego.opa.binary import find_opa
from policy_gate.storage.address import is_remote
from policy_gate.storage.client import Storage
from policy_gate.verdict.baseline import Baseline
from policy_gate.verdict.decide import conclude, with_errors
from policy_gate.verdict.selection import names_rule
from policy_gate.verdict.waivers import AnyWaiver, review_waiver

if TYPE_CHECKING:
    from policy_gate.frameworks.definition import Framework
    from policy_gate.gate.reuse.cache import ResultCache


class Pipeline:
    """Checks targets with one OPA. Use it in a `with` block, or call `close`."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        environment: Environment | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.environment = environment or Environment.of_process()
        self.settings = settings or load_settings(environment=self.environment)
        self._progress = progress or (lambda message: None)
        self._files = cache = Cache(
            (self.settings.cache_dir or self.environment.cache_dir) if self.settings.cache else None
        )
        self.storage = Storage(self.settings, self.environment, cache)
        self.engine = Engine(self.settings, self.environment, cache)
        modules = ModuleFinder(self.settings, self.environment, cache)
        self.reader = TemplateReader(self.settings, self.environment, self.storage, modules)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.close()

    def check(
        self,
        templates: Sequence[str],
        variables: Sequence[VariableOption] = (),
        *,
        recursive: bool = False,
        environment: str | None = None,
        shard: tuple[int, int] | None = None,
        piped: Snapshot | None = None,
        reuse: bool = False,
    ) -> Result:
        """Find the stacks, check them, and note what was passed over.

        `piped` is a plan from a pipe. With `reuse`, a stack that has not changed keeps its last result.
        """
        self._progress("Finding the stacks")
        self.reader.forget()
        cache = self._result_cache() if reuse else None
        is_searched = bool(templates) or piped is None
        found = [Target(piped.name, piped, tuple(variables))] if piped else []
        left_out: list[str] = []
        if is_searched:
            found += self._search(templates, variables, recursive, environment, cache, left_out)
        targets = found = sharing_assignments(found)
        declared: set[str] = set()
        number, total = shard or (1, 1)
        if shard:
            targets = sorted(targets, key=lambda target: target.name)[number - 1 :: total]

        def notes(outcomes: Sequence[StackOutcome]) -> Iterator[GateError]:
            uses = [
                use
                for outcome in outcomes
                for use in outcome.modules
                if not any(fetched.holds(use.folder) for fetched in outcome.report.modules)
            ]
            is_read = total == 1 and not any(outcome.errors for outcome in outcomes)
            declared.update(*(outcome.variables for outcome in outcomes))
            if number == 1 and is_searched:  # every shard would say the same
                settings, checked = self._search_settings(), (target.template for target in targets)
                # A search would take the stacks that it left out for shared folders.
                known = uses if is_read and not (recursive and left_out) else None
                survey = Survey(settings, self.environment, variables, known, checked, recursive=recursive)
                yield from omissions.OTHER_ENVIRONMENTS.notes(left_out)
                yield from survey.notes(templates)
            yield from omissions.UNUSED.notes(target.name for target in targets if target.is_unused)
            if is_read and not environment:
                yield from omissions.uncreated_notes(uses, recursive=recursive)

        result = self.run(
            targets, partial=bool(shard or environment), is_share=total > 1, notes=notes, cache=cache
        )
        if len(found) > 1 and all(stack.coverage for stack in result.stacks) and result.criteria:
            own = {target.name for target in targets}
            others = (target for target in found if target.name not in own)
            errors = undeclared(variables, declared, others, self.reader)
            return with_errors(result, list(map(Problem.from_error, errors)))
        return result

    def find(
        self,
        templates: Sequence[str],
        variables: Sequence[VariableOption] = (),
        *,
        recursive: bool = False,
        environment: str | None = None,
    ) -> list[Target]:
        """The stacks that `check` would find, of every shard."""
        cache = self._result_cache() if recursive else None
        return sharing_assignments(self._search(templates, variables, recursive, environment, cache))

    def checker(
        self,
        targets: list[Target | EvaluatedTarget],
        policies: Policies | None = None,
        baseline: Baseline | None = None,
    ) -> StackChecker:
        """The policies and baseline default to the settings'. See `policies_for` for the targets."""
        self.engine.start()
        baseline = baseline or self.load_baseline()
        policies = policies or self.policies_for(targets)
        return StackChecker(self.engine, policies, baseline, self.settings, _today())

    def run(
        self,
        targets: Sequence[Target | EvaluatedTarget],
        policies: Policies | None = None,
        baseline: Baseline | None = None,
        *,
        partial: bool = False,
        is_share: bool = False,
        notes: Callable[[Sequence[StackOutcome]], Iterable[GateError]] = lambda outcomes: (),
        cache: "ResultCache | None" = None,
    ) -> Result:
        """The policies and baseline default to the settings'.

        `partial`: other runs check further stacks. `is_share`: some of those were asked about, too.
        """
        pending = list(targets)
        try:
            checker = self.checker(pending, policies, baseline)
            outcomes = []
            for outcome in self._outcomes(checker, pending, cache and cache.for_checker(checker)):
                outcomes.append(outcome)
                self._progress(f"Checked {len(outcomes):,} of {len(pending):,} stacks")
            noted = list(notes(outcomes))
        except Exception as error:
            return conclude(errors=[Problem.from_error(error)])
        result = _gather(outcomes, checker, partial, noted)
        assessor = checker.policies.assessor
        return assessor.assess(result, is_share=is_share) if assessor else result

    def fetch_policies(self, region: str | None) -> list[PolicySet]:
        self._progress("Reading the policies")
        return [self.fetch_policy(source, region) for source in dict.fromkeys(self.settings.policies)]

    def fetch_policy(self, source: PolicySource, region: str | None) -> PolicySet:
        return load_policy_set(
            source,
            settings=self.settings,
            storage=self.storage,
            region=region,
            opa=lambda: find_opa(self.settings, self.environment),
        )

    def compile_policies(self, sets: Sequence[PolicySet]) -> Policies:
        return compile_policies(sets, self.engine, self.reader.facts, self.settings, self._frameworks)

    def read_framework(self, path: Path) -> bytes:
        return read_named_file(path, "framework")

    @cached_property
    def _frameworks(self) -> Sequence["Framework"]:
        if not self.settings.frameworks:
            return ()
        from policy_gate.frameworks.definition import load_frameworks

        return load_frameworks(self.settings.frameworks, self.read_framework)

    def load_baseline(self) -> Baseline:
        path = self.settings.baseline
        if path is None:
            return Baseline()
        hint = f"To write the first one, run `policy-gate check` with `-o baseline={path}`."
        return Baseline.parse(read_named_file(path, "baseline", hint), str(path))

    def policies_for(self, targets: list[Target | EvaluatedTarget]) -> Policies:
        """Policies in OBS are fetched for the first region that they suit; each stack then checks its own."""
        if not targets or not any(is_remote(policy.source) for policy in self.settings.policies):
            return self.compile_policies(self.fetch_policies(self.settings.region))
        failures: dict[str | None, GateError] = {}
        for index, target in enumerate(targets):
            region = target.region or self.settings.region
            if region is None and isinstance(target, Target):
                try:
                    targets[index] = target = self.reader.evaluate(target)
                except GateError as error:
                    failures.setdefault("", error)
                    continue
                region = target.region
            if region not in failures:
                try:
                    return self.compile_policies(self.fetch_policies(region))
                except RegionError as error:
                    failures[region] = error
        raise next(iter(failures.values()))

    def _search(
        self,
        templates: Sequence[str],
        variables: Sequence[VariableOption],
        recursive: bool,
        environment: str | None,
        cache: "ResultCache | None",
        left_out: list[str] | None = None,
    ) -> list[Target]:
        return plan_targets(
            templates,
            self._search_settings(),
            variables,
            environment=environment,
            created_by=(cache or self.reader).created_by if recursive else None,
            entered=self.environment.get("PWD"),
            left_out=left_out,
        )

    def _search_settings(self) -> Settings:
        exclude = (*self.settings.exclude, *data_folder_patterns(self.environment))
        return self.settings.model_copy(update={"exclude": exclude})

    def _result_cache(self) -> "ResultCache | None":
        if not self.settings.cache:
            return None
        from policy_gate.gate.reuse.cache import ResultCache

        return ResultCache.open(self.settings, self.environment, self._files, self.reader, _today())

    def _outcomes(
        self, checker: StackChecker, targets: Sequence[Target | EvaluatedTarget], cache: "ResultCache | None"
    ) -> Iterator[StackOutcome]:
        kept = [cache.recall(each) if cache and isinstance(each, Target) else None for each in targets]
        changed = [target for target, outcome in zip(targets, kept, strict=True) if outcome is None]
        fresh = self._checked(checker, changed, cache)
        for outcome in kept:
            yield outcome or next(fresh)
        yield from fresh  # none is left, and this lets the workers go
        if cache and changed:
            cache.trim()

    def _checked(
        self, checker: StackChecker, targets: Sequence[Target | EvaluatedTarget], cache: "ResultCache | None"
    ) -> Iterator[StackOutcome]:
        def check(index: int) -> StackOutcome:
            target = targets[index]
            try:
                if isinstance(target, EvaluatedTarget):
                    return checker.check(target)
                return cache.check(target, checker) if cache else checker.check(self.reader.evaluate(target))
            except Exception as error:
                return failed(index, error)

        def failed(index: int, error: Exception) -> StackOutcome:
            return StackOutcome.unchecked(targets[index].name, error)

        self._progress(f"Checking {targets[0].name}" if len(targets) == 1 else "Checking the stacks")
        if len(targets) < 2:
            return map(check, range(len(targets)))
        from policy_gate.gate.parallel import in_parallel

        self.engine.preload(checker.policies.program, checker.policies.rego_rule_ids)
        return in_parallel(check, len(targets), self.settings.jobs, failed)


def _today() -> date:
    return datetime.now(UTC).date()


def _warnings_of(outcomes: Sequence[StackOutcome]) -> Iterator[Problem]:
    """A malformed waiver, or a note on the environment, is reported once however many stacks meet it."""
    seen = set()
    for warning in (warning for outcome in outcomes for warning in outcome.warnings):
        is_general = warning.hint == ARGUMENTS_HINT
        if not (is_general or warning.kind == "waiver") or (warning.location, warning.message) not in seen:
            seen.add((warning.location, warning.message))
            yield warning.model_copy(update={"stack": None}) if is_general else warning


def _unmatched_values(settings: Settings, outcomes: Sequence[StackOutcome]) -> Iterator[Problem]:
    """A mistyped address would leave the rule undecided, and the user wondering why."""
    used = {address for outcome in outcomes for address in outcome.report.assumptions}
    known = {address for outcome in outcomes for address in outcome.assumable}
    # The config also has the values of stacks that a check of one folder does not see.
    is_one_of_many = len(outcomes) == 1 and outcomes[0].report.name != "."
    for address in sorted(settings.values.keys() - used):
        if not (is_one_of_many and address in settings.values_in_file):
            hint = (
                did_you_mean(address, known) or "No template reads such an attribute. A plan takes no values."
            )
            yield Problem(kind="usage", message=f"The value for {address} matches nothing", hint=hint)


def _gather(
    outcomes: Sequence[StackOutcome], checker: StackChecker, partial: bool, notes: Sequence[GateError]
) -> Result:
    policies = checker.policies
    waivers: dict[AnyWaiver, bool] = dict.fromkeys(checker.settings.waivers, False)
    for outcome in outcomes:
        for waiver, matched in outcome.waivers.items():
            waivers[waiver] = waivers.get(waiver, False) or matched
    partial = partial or any(outcome.errors for outcome in outcomes)  # what was not checked may need them
    known, running = policies.known_rules, policies.selection.rules.values()
    reviews = (
        review_waiver(
            waiver,
            matched or partial or not any(names_rule(waiver.rule, rule) for rule in running),
            known,
            checker.settings,
            checker.today,
        )
        for waiver, matched in waivers.items()
    )
    return conclude(
        findings=[finding for outcome in outcomes for finding in outcome.findings],
        errors=[
            *(error for outcome in outcomes for error in outcome.errors),
            *(() if partial else _unmatched_values(checker.settings, outcomes)),
        ],
        warnings=[
            *map(Problem.from_error, policies.warnings),
            *_warnings_of(outcomes),
            *map(Problem.from_error, notes),
            *filter(None, reviews),
        ],
        stacks=[outcome.report for outcome in outcomes],
        policies=policies.reports(),
        rules=with_advice(policies.selection.rules, (one for outcome in outcomes for one in outcome.advice)),
        settings=checker.settings,
    )
