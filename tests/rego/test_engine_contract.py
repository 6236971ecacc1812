"""What the engine promises, against its own OPA and against a shared sidecar with a token and TLS."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from policy_gate.limits import Limits
from policy_gate.model.policy import Hit
from policy_gate.policysets.builtin import library_set
from tests.support.opa import SharedOpa, engine_with, policy_set
from tests.support.policy_input import CONTEXT, Unknown, stack_from

STACK = stack_from(
    {"bucket.a": {"acl": "public", "size": "big"}, "bucket.b": {"acl": "private", "size": "1"}}
)
PUBLIC = 'some r in input.resources.bucket; r.values.acl == "public"'

RULES = {
    "ours": f"""deny contains {{"resource": r.address, "path": ["acl"], "message": "Public", "key": 7,
        "related": ["bucket.b"], "severity": "low"}} if {{ {PUBLIC} }}""",
    "clean": 'deny contains "never" if input.resources.bucket[_].values.acl == "other"',
    "absent": 'deny contains "No audit trail" if not input.resources.trail',
    "other_type": 'deny contains "never" if input.resources.disk[_]',
    "text": f'deny contains sprintf("桶%s.acl是公开的", [r.address]) if {{ {PUBLIC} }}',
    "two_named": 'deny contains "bucket.a and bucket.b differ"',
    "msg": f'violation contains {{"msg": "Public", "details": {{"at": r.address}}}} if {{ {PUBLIC} }}',
    "old": 'deny[msg] { re_match("^pub", input.resources.bucket[address].values.acl); msg := address }',
    "test_as_key": 'deny["test_bucket is public"] if true',
    "keyed": f"deny[r.address] if {{ {PUBLIC} }}",
    "library": f'import data.gate.tf\ndeny contains tf.finding(r, ["acl"], "Public") if {{ {PUBLIC} }}',
    "with_data": "deny contains a if input.resources.bucket[a].values.acl in data.banned",
    "file": "deny contains data.conftest.file.name",
    "excepted": 'deny contains "bare"\ndeny_x contains "x"\nwarn_y contains "y"\nexception contains ["x"]',
    "prints": 'deny contains "x" if { r := input.resources.bucket[_]; print("saw", r.name, r.no); r.no }',
    "builtin_error": "deny contains r.address if {\nsome r in input.resources.bucket\nsize(r) > 5 }\n"
    "size(r) := to_number(r.values.size) if print(r.values.size)",
    "conflict": 'acl := input.resources.bucket[_].values.acl\ndeny contains "x" if acl == "x"',
    "boolean": f"deny if {{ {PUBLIC} }}",
    "number": 'deny contains 3\ndeny contains "kept"',
    "no_message": 'deny contains {"resource": "bucket.a"}',
    "bad_resource": 'deny contains {"resource": "bucket.c", "message": "x"}',
    "bad_path": 'deny contains {"resource": "bucket.a", "message": "x", "path": [true]}',
    "bad_severity": 'deny contains {"message": "x", "severity": "dire"}',
    "endless": 'deny contains "x" if { ns := numbers.range(1, 9999); ns[_] + ns[_] + ns[_] < 0 }',
}
HOOK = """
package policy

hook_result := {"is_passed": r.values.passed, "err_msg": "Not allowed"} if some r in input.resources.hook
"""
FILES = {f"{name}.rego": f"package rules.{name}\n{text}\n" for name, text in RULES.items()}
FILES |= {"hook.rego": HOOK, "data.yaml": "banned: [public]"}


@pytest.fixture(scope="module")
def program():
    return engine_with().compile([policy_set(FILES)], library_set())


@pytest.fixture(scope="module", params=["own", "shared"])
def settings(request, tmp_path_factory):
    if request.param == "own":
        yield {}
    else:
        with SharedOpa(tmp_path_factory.mktemp("opa"), token="let-me-in", tls=True) as opa:
            yield opa.settings


@pytest.fixture(scope="module")
def engine(settings):
    with engine_with(**settings) as engine:
        engine.start()
        yield engine


@pytest.fixture(scope="module")
def evaluation(engine, program):
    return engine.evaluate(program, STACK, program.rules.keys() - {"endless", "policy.hook_result"}, CONTEXT)


def hits_of(evaluation, rule):
    return [(hit.address, hit.message) for hit in evaluation.hits if hit.rule == rule]


def test_a_finding_keeps_every_field(evaluation):
    expected = Hit("ours", "fail", "Public", "bucket.a", ("acl",), "7", ("bucket.b",), severity="low")
    assert [hit for hit in evaluation.hits if hit.rule == "ours"] == [expected]


@pytest.mark.parametrize(
    ("rule", "expected"),
    {
        "clean": [],
        "other_type": [],
        "absent": [(None, "No audit trail")],
        "text": [("bucket.a", "桶bucket.a.acl是公开的")],
        "two_named": [(None, "bucket.a and bucket.b differ")],
        "msg": [("bucket.a", "Public")],
        "old": [("bucket.a", "bucket.a")],
        "keyed": [("bucket.a", "bucket.a")],
        "test_as_key": [(None, "test_bucket is public")],
        "library": [("bucket.a", "Public")],
        "with_data": [("bucket.a", "bucket.a")],
        "file": [(None, ".")],
        "excepted": [(None, "bare")],
        "excepted.deny_x": [],
        "excepted.warn_y": [(None, "y")],
        "number": [(None, "kept")],
    }.items(),
)
def test_findings_survive_beside_broken_rules(program, evaluation, rule, expected):
    assert rule in program.rules
    assert hits_of(evaluation, rule) == expected


def test_each_broken_rule_is_an_error_at_its_line(evaluation):
    expected = [
        'policy/bad_path.rego:2: Rule bad_path returned a finding whose "path" is not',
        'policy/bad_resource.rego:2: Rule bad_resource returned a finding whose "resource" is not an address',
        'policy/bad_severity.rego:2: Rule bad_severity returned a finding whose "severity" is not',
        "policy/boolean.rego:2: Rule boolean is a boolean, not a set of findings",
        "policy/builtin_error.rego:5: Rule builtin_error broke: to_number",
        "policy/conflict.rego:2: Rule conflict broke: complete rules must not produce multiple outputs",
        'policy/no_message.rego:2: Rule no_message returned a finding without a "message"',
        "policy/number.rego:2: Rule number returned a number where a finding belongs",
    ]
    errors = sorted(map(str, evaluation.errors))
    assert [error[: len(start)] for error, start in zip(errors, expected, strict=True)] == expected


def test_print_is_captured_on_request(engine, program, evaluation):
    assert sorted(evaluation.printed) == ["1", "big", "saw a <undefined>", "saw b <undefined>"]
    assert engine.evaluate(program, STACK, ["prints"], CONTEXT, printing=False).printed == []


@pytest.mark.parametrize(
    ("values", "statuses", "error"),
    [
        ({"passed": True}, [], ""),
        ({"passed": False}, ["fail"], ""),
        ({"passed": "yes"}, [], '"is_passed" is true or false'),
        ({}, [], "is undefined"),
    ],
)
def test_hook_result(engine, program, values, statuses, error):
    found = engine.evaluate(program, stack_from({"hook.a": values}), ["policy.hook_result"], CONTEXT)
    assert [(hit.status, hit.message) for hit in found.hits] == [(each, "Not allowed") for each in statuses]
    assert [error in str(each) for each in found.errors] == ([True] if error else [])


def test_a_hook_that_is_undefined_because_its_type_is_absent_is_an_error(engine, program):
    (error,) = engine.evaluate(program, STACK, ["policy.hook_result"], CONTEXT).errors
    assert str(error) == "policy/hook.rego:3: Rule policy.hook_result is undefined for this stack"


def test_a_hook_that_is_undefined_because_of_an_unknown_is_undecided(engine, program):
    found = engine.evaluate(
        program, stack_from({"hook.a": {"passed": Unknown()}}), ["policy.hook_result"], CONTEXT
    )
    assert ([hit.status for hit in found.hits], found.errors) == (["unknown"], [])


def test_an_abort_is_excused_only_if_unknowns_cause_it(engine):
    rule = """
        package main
        deny contains {"resource": r.address, "path": ["cidrs"], "message": "Inside"} if {
            some r in input.resources.rule
            net.cidr_contains("10.0.0.0/8", r.values.cidrs[_])
        }
    """
    program = engine.compile([policy_set(rule)], library_set())
    resources = {"rule.holed": {"cidrs": [Unknown()]}, "rule.bad": {"cidrs": ["10.1.0.0/16"]}}
    excused = engine.evaluate(program, stack_from(resources), ["main"], CONTEXT)
    assert {hit.address: hit.status for hit in excused.hits} == {"rule.holed": "unknown", "rule.bad": "fail"}
    assert excused.errors == []
    broken = engine.evaluate(
        program, stack_from({**resources, "rule.odd": {"cidrs": ["?"]}}), ["main"], CONTEXT
    )
    assert [(error.kind, error.line) for error in broken.errors] == [("policy", 4)]


def test_the_rule_that_never_answers_is_named(settings, program):
    with engine_with(**settings, limits=Limits(policy_seconds=0.7)) as engine:
        found = engine.evaluate(program, STACK, ["ours", "endless", "absent"], CONTEXT)
    assert [hit.rule for hit in found.hits] == ["ours", "absent"]
    (error,) = found.errors
    assert str(error).startswith("policy/endless.rego:2: Rule endless did not answer")
    assert "policy_seconds" in error.hint


def test_concurrent_programs_with_the_same_packages_keep_apart(engine):
    rule = 'package main\ndeny contains sprintf("%v %v", [data.lib.own, data.setting])'
    programs = [
        engine.compile(
            [
                policy_set(
                    {"a.rego": rule, "b.rego": f"package lib\nown := {n}", "data.json": f'{{"setting": {n}}}'}
                )
            ],
            library_set(),
        )
        for n in range(3)
    ]

    def message(n):
        return hits_of(engine.evaluate(programs[n % 3], STACK, ["main"], CONTEXT), "main")

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(message, range(30))) == [[(None, f"{n % 3} {n % 3}")] for n in range(30)]


def test_a_forked_child_evaluates_and_cannot_stop_opa(engine, program):
    def work():
        copy = pickle.loads(pickle.dumps(program))
        assert hits_of(engine.evaluate(copy, STACK, ["ours"], CONTEXT), "ours") == [("bucket.a", "Public")]
        engine.close()

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert engine.is_healthy()


def test_ten_thousand_findings(engine, program):
    stack = stack_from({f"bucket.b[{n}]": {"acl": "public"} for n in range(10_000)})
    found = engine.evaluate(program, stack, ["text"], CONTEXT)
    assert {hit.address for hit in found.hits} == stack.entities.keys()


def test_rego_tests(engine):
    tests = """
        package main
        import data.gate.tf

        test_twice if deny == {"x"} with input as {"x": true}
        test_twice if deny == {"y"} with input as {"x": true}
        test_library if tf.parameter("absent", 3) == 3 with input.context.parameters as {}
        test_data if data.limit == 2 with data.limit as 2
        test_error if to_number("x")
        test_not_compiled if parse_config("hcl2", "")
        test_network if http.send({})
        test_prints if print("hello", 1)
        test_cases[name] if {
            some name, n in {"one": 1, "two": 2}
            n < 2
        }
        todo_test_later if false
    """
    files = {"main.rego": 'package main\ndeny contains "x" if input.x', "main_test.rego": tests}
    outcomes = engine.run_tests(engine.compile([policy_set(files)], library_set()))
    assert [(each.name, each.line, each.status) for each in outcomes] == [
        ("main.test_twice", 4, "pass"),
        ("main.test_twice#2", 5, "fail"),
        ("main.test_library", 6, "pass"),
        ("main.test_data", 7, "pass"),
        ("main.test_error", 8, "error"),
        ("main.test_not_compiled", 9, "error"),
        ("main.test_network", 10, "error"),
        ("main.test_prints", 11, "pass"),
        ("main.test_cases", 12, "fail"),
        ("main.todo_test_later", 16, "skip"),
    ]
    assert "http.send is not allowed" in outcomes[6].message
    assert outcomes[7].printed == ("hello 1",)
    assert outcomes[8].message == "These cases are not true: two"
