"""Run a policy folder's tests: `*_test.tf` templates, and Rego `test_` rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from policy_gate.authoring.expectations import differences, read_expectations, read_parameters
from policy_gate.errors import GateError, PolicyError
from policy_gate.gate.checking.policies import missing_attributes
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.discovery import TEST_SUFFIX
from policy_gate.gate.search.targets import Target
from policy_gate.model.policy import Rule
from policy_gate.policysets.builtin import library_set
from policy_gate.rego.program.model import Program


@dataclass(frozen=True)
class PolicyTestResult:
    name: str
    failures: list[str] = field(default_factory=list)
    errors: list[GateError] = field(default_factory=list)  # the test could not be run
    printed: list[str] = field(default_factory=list)


def run_tests(
    pipeline: Pipeline, paths: Sequence[Path], wanted: str = ""
) -> tuple[list[PolicyTestResult], list[GateError]]:
    """The outcomes of the tests whose names hold `wanted`, and warnings about the rules."""
    pipeline.engine.start()
    program = pipeline.engine.compile(
        pipeline.fetch_policies(pipeline.settings.region), library_set(), need_rules=False
    )
    templates = [template for template in _find_templates(paths) if wanted in template.as_posix()]
    outcomes = [*_run_templates(pipeline, program, templates), *_run_rego_tests(pipeline, program, wanted)]
    misread = missing_attributes(list(program.rules.values()), program, pipeline.reader.facts)
    return outcomes, [*program.warnings, *misread]


def _run_rego_tests(pipeline: Pipeline, program: Program, wanted: str) -> Iterator[PolicyTestResult]:
    for test in pipeline.engine.run_tests(program):
        if test.status == "skip" or wanted not in f"{test.file} {test.name}":
            continue
        failures = [f"{test.file}:{test.line}: {test.message or 'it does not hold'}"]
        errors: list[GateError] = [PolicyError(test.message, None, test.file, test.line)]
        yield PolicyTestResult(
            test.name,
            failures if test.status == "fail" else [],
            errors if test.status == "error" else [],
            list(test.printed),
        )


def _find_templates(paths: Sequence[Path]) -> list[Path]:
    """The tests in each folder, or beside each rule file."""
    found: set[Path] = set()
    for path in paths:
        beside = path.with_name(path.stem + TEST_SUFFIX) if path.is_file() else None
        found.update(path.rglob(f"*{TEST_SUFFIX}") if beside is None else filter(Path.exists, [beside]))
    return sorted(found)


def _run_templates(
    pipeline: Pipeline, program: Program, templates: Sequence[Path]
) -> Iterator[PolicyTestResult]:
    pipeline.engine.preload(program)
    by_file: dict[Path, list[Rule]] = {}
    for rule in program.rules.values():
        by_file.setdefault(Path(rule.file), []).append(rule)
    for template in templates:
        rule_file = template.with_name(template.name.removesuffix(TEST_SUFFIX) + ".rego").resolve()
        try:
            yield _run_template(pipeline, program, template, _rules_in(rule_file, by_file))
        except GateError as error:
            yield PolicyTestResult(template.as_posix(), errors=[error])


def _rules_in(file: Path, by_file: dict[Path, list[Rule]]) -> list[Rule]:
    """A rule names its file from its repository or its policy set, which need not be where we run."""
    names = [file, *(file.relative_to(base) for base in reversed(file.parents))] if file.is_file() else []
    return next((by_file[name] for name in names if name in by_file), [])


def _run_template(
    pipeline: Pipeline, program: Program, template: Path, beside: list[Rule]
) -> PolicyTestResult:
    """It tests the rule file of the same name and the rules that it names; failing those, every rule."""
    name, variables = template.as_posix(), template.with_suffix(".tfvars")
    given = (str(variables),) if variables.exists() else ()
    # A fixture means the same whichever workspace its author has selected, and before git tracks it.
    target = pipeline.reader.evaluate(
        Target(name, str(template), given, workspace=pipeline.settings.workspace, is_committed=lambda _: True)
    )
    stack, snapshot = target.stack, target.snapshot
    if stack.errors or snapshot.file is None:
        return PolicyTestResult(name, errors=stack.errors)
    file = stack.sources[snapshot.shown(snapshot.file)]
    expectations = read_expectations(file, program.rules)
    rule_ids = {*(rule.id for rule in beside), *filter(None, (each.rule for each in expectations))}
    parameters = target.context["parameters"] | read_parameters(file)
    for rule in map(program.rules.__getitem__, rule_ids):
        if missing := [parameter for parameter in rule.requires if parameter not in parameters]:
            raise PolicyError(
                f"{rule.id} needs a parameter", f"Add: # parameter: {missing[0]} = ...", file.path
            )
    ready = (rule.id for rule in program.rules.values() if parameters.keys() >= set(rule.requires))
    evaluation = pipeline.engine.evaluate(
        program, stack, sorted(rule_ids or ready), {**target.context, "parameters": parameters}
    )
    mask = stack.masker.mask
    errors: list[GateError] = [
        PolicyError(mask(error.message), error.hint, error.file, error.line) for error in evaluation.errors
    ]
    hits = [hit for hit in evaluation.hits if not hit.is_concealed]
    failures = [] if errors else differences(expectations, hits, stack, file)
    return PolicyTestResult(name, failures, errors, [mask(line) for line in evaluation.printed])
