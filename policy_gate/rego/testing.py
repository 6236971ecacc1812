"""Running the `test_` rules of policy sets."""

from collections.abc import Mapping

from policy_gate.model.stack import Json
from policy_gate.rego.compile.sandbox import Sandbox
from policy_gate.rego.opa.asking import Answers, ask_all
from policy_gate.rego.opa.sidecar import Question, Sidecar
from policy_gate.rego.program.assemble import Complaint, assemble
from policy_gate.rego.program.model import Program, RegoTest, RegoTestOutcome, Unit
from policy_gate.rego.program.printer import PRINT_PREFIX


def run_tests(program: Program, sandbox: Sandbox, sidecar: Sidecar, seconds: float) -> list[RegoTestOutcome]:
    tests = {str(number): test for number, test in enumerate(program.tests)}
    needs = {
        key: program.code.reachable(test.entry.paths, tests=True)
        for key, test in tests.items()
        if test.entry.kind == "test"
    }
    outcomes = {
        key: _broken(tests[key], complaint) for key, complaint in _uncompilable(needs, sandbox).items()
    }
    runnable = {key: units for key, units in needs.items() if key not in outcomes}
    entries = {key: tests[key].entry for key in runnable}
    assembly = assemble(f"tests_{program.digest[:32]}", program.code, _union(runnable), entries)
    files = {key: test.file for key, test in tests.items()}
    printers = [key for key, units in runnable.items() if any(PRINT_PREFIX in unit.text for unit in units)]
    for group in filter(None, [sorted(runnable.keys() - printers), *([key] for key in printers)]):
        question = Question(group, {}, printing=group[0] in printers)
        answers = ask_all(sidecar, assembly, question, seconds, files)
        outcomes.update({key: _outcome(key, tests[key], answers) for key in group})
    return [
        outcomes.get(key) or RegoTestOutcome(test.name, test.file, test.line, "skip")
        for key, test in tests.items()
    ]


def _union(needs: Mapping[str, list[Unit]]) -> list[Unit]:
    return list({id(unit): unit for units in needs.values() for unit in units}.values())


def _uncompilable(needs: Mapping[str, list[Unit]], sandbox: Sandbox) -> dict[str, Complaint]:
    """A test that OPA refuses does not stop the others. OPA reports one kind of error at a time."""
    broken: dict[str, Complaint] = {}
    while remaining := {key: units for key, units in needs.items() if key not in broken}:
        complaints = sandbox.complaints(_union(remaining))
        if not complaints:
            break
        for key, units in remaining.items():
            if own := [each for each in complaints if each.unit is None or each.unit in units]:
                broken[key] = own[0]
    return broken


def _broken(test: RegoTest, complaint: Complaint) -> RegoTestOutcome:
    place = f"{complaint.unit.file}:{complaint.line}: " if complaint.unit else ""
    return RegoTestOutcome(test.name, test.file, test.line, "error", place + complaint.message)


def _outcome(key: str, test: RegoTest, answers: Answers) -> RegoTestOutcome:
    if fault := answers.faults.get(key):
        return _broken(
            test, fault.complaint if fault.kind == "aborted" else Complaint("It did not answer in time")
        )
    failure = _failure(*answers.values[key])
    return RegoTestOutcome(
        test.name, test.file, test.line, "fail" if failure else "pass", failure, tuple(answers.printed)
    )


def _failure(defined: list[Json], cases: list[Json] | None = None) -> str:
    if cases is None:
        return "" if defined and defined[0] is True else "It is not true"
    expected = _true_leaves(cases[0] if cases else {})
    failed = sorted(expected - _true_leaves(defined[0] if defined else {}))
    if not expected:
        return "It has no case"
    return f"These cases are not true: {', '.join(failed)}" if failed else ""


def _true_leaves(value: Json, prefix: str = "") -> set[str]:
    if isinstance(value, dict):
        return {leaf for key, item in value.items() for leaf in _true_leaves(item, f"{prefix}/{key}")}
    return {prefix[1:]} if value is True else set()
