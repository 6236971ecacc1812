"""From policy sets to rules, warnings and errors."""

import json
import shutil
import subprocess

import pytest

from policy_gate import rego
from policy_gate.errors import GateError, LimitError, OpaError, PolicyError
from policy_gate.model.policy import Rule
from policy_gate.policysets.builtin import library_set
from policy_gate.rego.compile.for_wheel import ship_sets
from policy_gate.rego.compile.stored import compiler_digest
from tests.support.opa import engine_with, policy_set
from tests.support.policy_input import CONTEXT, stack_from
from tests.support.programs import program

LIBRARY = policy_set({"gate.rego": 'package gate.words\nhello := "hello"'}, "library")
DENY = 'deny contains "x"'
MAIN = f"package main\n{DENY}\n"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with engine_with(tmp_path_factory.mktemp("cache")) as engine:
        yield engine


@pytest.fixture
def commands(monkeypatch):
    """The OPA commands that are run."""
    seen, run = [], subprocess.run

    def spy(command, **options):
        seen.append(command[1])
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", spy)
    return seen


def messages(engine, compiled):
    found = engine.evaluate(compiled, stack_from({}), compiled.rules, CONTEXT)
    assert found.errors == []
    return sorted((hit.rule, hit.message, hit.severity) for hit in found.hits)


def test_metadata_describes_the_rule(engine):
    text = f"""
        # METADATA
        # title: 桶必须私有
        # description: |
        #   Why.
        # related_resources:
        # - ref: https://example.com
        # custom:
        #   id: private
        #   severity: CRITICAL
        #   fix: Set acl.
        #   requires: [owners]
        #   parameters: [extra]
        package rules.anything

        {DENY}
    """
    content = b"\xef\xbb\xbf" + policy_set(text).files["main.rego"].strip().replace(b"\n", b"\r\n")
    compiled = engine.compile([policy_set({"obs/我的 rule.rego": content})], LIBRARY)
    assert compiled.rules == {
        "private": Rule(
            *("private", "桶必须私有", "critical", "Why.", "Set acl.", "obs"),
            *(("https://example.com",), ("owners",), ("owners", "extra")),
            *(False, True, "policy", "policy/obs/我的 rule.rego", 15),
        )
    }


def test_ids_are_derived_from_names(engine):
    files = {
        "a.rego": f"package rules.bucket_not_public\n{DENY}",
        "b.rego": f'{MAIN}violation contains "v"\nwarn contains "w"\ndeny_Two_2 contains "2"',
        "c.rego": 'package team.tags\nwarn contains "w"',
        "d.rego": 'package policy\nhook_result := {"is_passed": true}',
        "e.rego": "package lib\ndeny_like(x) := x\nhelper := deny_like(1)",
        "g.rego": f"package used\nwarn_days := 3\ndeny_all if true\n{DENY} if [deny_all, warn_days]",
        "f_test.rego": f"package tested\n{DENY}",
    }
    compiled = engine.compile([policy_set(files)], LIBRARY)
    assert {rule.id: rule.advisory for rule in compiled.rules.values()} == {
        "bucket_not_public": False,
        "main": False,
        "main.warn": True,
        "main.deny_Two_2": False,
        "used": False,
        "team.tags": True,
        "policy.hook_result": False,
    }
    assert [(each.file, each.message) for each in compiled.warnings] == [
        ("policy/f_test.rego", "tested.deny is in a test file, so it never runs")
    ]


def test_definitions_of_one_rule_can_have_metadata_of_their_own(engine):
    text = """
        package main

        # METADATA
        # custom: {id: first, severity: low}
        deny contains "1"

        # METADATA
        # custom: {severity: medium}
        deny contains "2"

        deny contains "3"
    """
    compiled = engine.compile([policy_set(text)], LIBRARY)
    found = {
        message: (rule, severity or compiled.rules[rule].severity)
        for rule, message, severity in messages(engine, compiled)
    }
    assert found == {"1": ("first", "low"), "2": ("main", "medium"), "3": ("main", "high")}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ('deny[m] if m := "1"', 'deny["2"] if true', {"1": "low", "2": "critical"}),
        ('deny contains "1"', 'violation contains "2"', {"1": "low", "2": "critical"}),
        ('deny := "1" if false', 'deny := "2" if true', {"2": "critical"}),
    ],
)
def test_a_body_is_never_less_grave_than_it_says(engine, first, second, expected):
    text = "package main\n\n# METADATA\n# custom: {severity: low}\n" + first
    text += "\n\n# METADATA\n# custom: {severity: critical}\n" + second
    compiled = engine.compile([policy_set(text)], LIBRARY)
    assert {message: severity or "low" for _, message, severity in messages(engine, compiled)} == expected


def test_what_one_body_requires_switches_off_no_other(engine):
    text = f'{MAIN}\n# METADATA\n# custom: {{requires: [tier], waivable: false}}\ndeny contains "tier"'
    compiled = engine.compile([policy_set(text)], LIBRARY)
    rule = compiled.rules["main"]
    assert (rule.requires, rule.parameters, rule.waivable) == ((), ("tier",), False)
    assert messages(engine, compiled) == [("main", "x", None)]
    found = engine.evaluate(compiled, stack_from({}), ["main"], {**CONTEXT, "parameters": {"tier": False}})
    assert sorted(hit.message for hit in found.hits) == ["tier", "x"]


def test_a_key_that_a_data_file_lacks_is_warned_of(engine):
    text = f'{MAIN}a := data.cfg.baned\nb := data.cfg.banned[0]\nc := object.get(data.cfg, "more", [])'
    files = {"a.rego": text, "team/d.json": '{"cfg": {"banned": [1]}}'}
    [warning] = engine.compile([policy_set(files)], LIBRARY).warnings
    assert (warning.line, warning.hint) == (3, 'Did you mean "data.cfg.banned"?')


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("some e in data.teams; m := e.onwer", ['"onwer"']),
        ("m := data.cfg.baned", ["data.cfg.baned"]),
        ("c := data.cfg; m := c.baned", ['"baned"']),
        ("some e in data.teams; m := e.owners; not e.retired", []),
        ('walk(input, [_, m]); m == "x"', ["only the gate's own keys"]),
    ],
)
def test_a_read_that_may_find_nothing_gets_one_note(engine, body, notes):
    data = '{"cfg": {"banned": 1}, "teams": [{"owner": "a"}, {"owners": "b"}]}'
    files = {"a.rego": f"package main\ndeny contains m if {{ {body} }}", "d.json": data}
    warnings = engine.compile([policy_set(files)], LIBRARY).warnings
    assert all(note in warning.message for note, warning in zip(notes, warnings, strict=True))


def test_sets_keep_their_own_packages_and_share_the_rest(engine):
    rule = 'package main\ndeny contains concat(" ", [data.gate.words.hello, data.lib.name, data.common.end])'
    sets = [
        policy_set({"a.rego": rule, "b.rego": 'package lib\nname := "a"'}, "a/policy"),
        policy_set({"a.rego": rule, "b.rego": 'package lib\nname := "b"'}, "b/policy", failure_mode="WARN"),
        policy_set("package common\nend := data.mark", "common"),
        policy_set({"settings/marks.json": '{"mark": "!"}'}, "settings"),
    ]
    compiled = engine.compile(sets, LIBRARY)
    assert messages(engine, compiled) == [
        ("a.policy.main", "hello a !", None),
        ("b.policy.main", "hello b !", None),
    ]
    assert [rule.advisory for rule in compiled.rules.values()] == [False, True]
    other = policy_set({"data.json": '{"mark": "?"}'}, "settings")
    assert messages(engine, engine.compile([*sets[:3], other], LIBRARY))[0][1] == "hello a ?"


def test_a_set_given_twice_counts_once_and_blocks_if_either_would(engine):
    for modes in (("WARN", "FAIL"), ("FAIL", "WARN")):
        compiled = engine.compile([policy_set(MAIN, failure_mode=mode) for mode in modes], LIBRARY)
        assert [rule.advisory for rule in compiled.rules.values()] == [False]


def test_near_misses_are_warned_of(engine):
    text = f"""
        package main
        import data.lib.missing
        {DENY}
        denyx contains "x"
        warning contains "x"
        # METADATA
        # severity: low
        deny contains "y" if data.gate.words.helo in denylist
        denylist := []
        hook_result := {{}}
        allow := false
    """
    compiled = engine.compile([policy_set(text)], LIBRARY)
    warnings = {warning.line: f"{warning} {warning.hint}" for warning in compiled.warnings}
    assert sorted(warnings) == [2, 4, 5, 6, 8, 10, 11]
    assert warnings[2].startswith("policy/main.rego:2: data.lib.missing is not defined")
    assert 'Did you mean "data.gate.words.hello"?' in warnings[8]


def test_files_that_are_not_data_matter_only_to_rules_that_want_data(engine):
    fixtures = {"list.json": "[]", "manifests.yaml": "a: 1\n---\nb: 2"}
    assert list(engine.compile([policy_set({"main.rego": MAIN, **fixtures})], LIBRARY).rules) == ["main"]


def annotated(yaml, package="main"):
    return f"# METADATA\n# {yaml}\npackage {package}\n{DENY}"


READS_DATA = "package main\ndeny contains data.x"
REFUSED = [
    (
        {"a.rego": "package a\np := `open", "b.rego": "package b\nq := `x`"},
        "a.rego:2: Invalid Rego: non-term",
    ),
    ({"a.rego": MAIN, "b.rego": "package b\np if {\n1 +\n}"}, "b.rego:4: Invalid Rego: unexpected }"),
    ({"a.rego": "package a\ndeny[m] {\nm := 1\n}\np {\n1 +\n}"}, "a.rego:7: Invalid Rego: unexpected }"),
    ({"a.rego": f"{MAIN}p {{ true }}"}, "a.rego:3: Invalid Rego: `if` keyword is required"),
    ({"a.rego": DENY}, "a.rego:1: Invalid Rego: package expected"),
    ({"a.rego": MAIN.encode("utf-16")}, "a.rego:1: The file is UTF-16"),
    ({"a.rego": f"{MAIN}p if {{\ntrue\nx > 1\n}}"}, "a.rego:5: Invalid Rego: var x is unsafe"),
    ({"a.rego": f"{MAIN}p := data.lib.f(1)"}, "a.rego:3: Invalid Rego: undefined function data.lib.f"),
    ({"a.rego": f"{MAIN}p := q\nq := p"}, "Invalid Rego: rule data.main.p is recursive"),
    ({"a.rego": f"{MAIN}import data.a.x\nimport data.b.x"}, "a.rego:4: Two imports are both called x"),
    ({"a.rego": f"{MAIN}p := http.send({{}})"}, "a.rego:3: http.send is not allowed"),
    ({"a.rego": f'{MAIN}p := http["send"]({{}})'}, "a.rego:3: http.send is not allowed"),
    ({"a.rego": f"{MAIN}f(x) := x\np if f({{}}) with f as http.send"}, "a.rego:4: http.send is not allowed"),
    ({"a.rego": f'{MAIN}p := $"{{opa.runtime()}}"'}, "a.rego:3: opa.runtime is not allowed"),
    ({"a.rego": f'{MAIN}p if print(net.lookup_ip_addr("localhost"))'}, "net.lookup_ip_addr is not allowed"),
    ({"a.rego": f"{MAIN}p := json.match_schema({{}}, {{}})"}, "json.match_schema is not allowed"),
    ({"a.rego": "package main\nallow := true"}, "No rule was found in policy"),
    (
        {"a.rego": 'package main\ndenyx contains "x"'},
        "a.rego:2: No rule was found in policy: main.denyx is not",
    ),
    ({"a_test.rego": MAIN}, "No rule was found in policy"),
    ({"a.rego": annotated("custom: {severity: hihg}")}, 'a.rego:1: Invalid METADATA: the severity "hihg"'),
    ({"a.rego": annotated("custom: {id: two words}")}, "a.rego:1: Invalid METADATA: an id holds only"),
    ({"a.rego": annotated("title: a: b")}, "a.rego:2: Invalid YAML in METADATA"),
    ({"a.rego": annotated("scope: rule")}, "the scope here must be package or subpackages"),
    (
        {"a.rego": annotated("custom: {id: x}", "a"), "b.rego": annotated("custom: {id: x}", "b")},
        'policy/b.rego:4: The rule id "x" is already used at policy/a.rego:4',
    ),
    ({"a.rego": READS_DATA, "data.json": '{\n"x": }'}, "policy/data.json:2: Invalid JSON"),
    ({"a.rego": READS_DATA, "a.json": '{"x": 1}', "b.yaml": "x: 2"}, "Another data file also defines data.x"),
    (
        {"a.rego": READS_DATA, "base/a.json": '{"x": 1}', "prod/eu/a.json": '{"x": 2}'},
        "policy/a.rego:2: data.x fits several data files",
    ),
]


@pytest.mark.parametrize(("files", "expected"), REFUSED, ids=[expected for _, expected in REFUSED])
def test_refused(engine, files, expected):
    with pytest.raises(GateError) as caught:
        engine.compile([policy_set(files)], LIBRARY)
    assert expected in str(caught.value)
    assert caught.value.file is None or caught.value.file.startswith("policy/")


def test_a_set_without_rules_is_refused_beside_one_that_has_some(engine):
    helpers = policy_set("package lib\nx := 1", "helpers")
    with pytest.raises(PolicyError, match="No rule was found in helpers"):
        engine.compile([policy_set(MAIN), helpers], LIBRARY)
    assert engine.compile([helpers], LIBRARY, need_rules=False).rules == {}


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.rego": MAIN,
            "a.yaml": "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9 * bool(n)}]\n" for n in range(12)),
        },
        {"a.rego": MAIN, "a.yaml": "- " * 100_000},
        {"a.rego": f"{MAIN}p := {'[' * 600}{']' * 600}"},
    ],
    ids=["aliases", "deep YAML", "deep Rego"],
)
def test_enormous_policies_meet_a_limit(engine, files):
    with pytest.raises(LimitError):
        engine.compile([policy_set(files)], LIBRARY)


def test_the_number_of_processes_does_not_grow_and_the_cache_needs_none(tmp_path, commands):
    files = {f"new{n}.rego": f"package new{n}\n{DENY}" for n in range(130)}
    files |= {f"old{n}.rego": f'package old{n}\ndeny[m] {{ m := "x" }}' for n in range(130)}
    first = engine_with(tmp_path).compile([policy_set(files)], library_set())
    assert len(first.rules) == 260
    assert len(commands) <= 6
    commands.clear()
    with engine_with(tmp_path) as engine:
        again = engine.compile([policy_set(files, "elsewhere")], library_set())
        assert (commands, again.digest) == ([], first.digest)
        assert again.rules["old7"].file == "elsewhere/old7.rego"
        assert len(messages(engine, again)) == 260


def test_a_shipped_set_is_used_only_as_it_was_built(tmp_path, monkeypatch, commands):
    shipped = policy_set("package shipped\ndeny contains data.gate.words.hello")
    ship_sets([shipped], LIBRARY, program("opa"), tmp_path)
    monkeypatch.setattr("policy_gate.rego.compile.shipped.GENERATED", tmp_path)
    commands.clear()
    with engine_with() as engine:
        assert messages(engine, engine.compile([shipped], LIBRARY)) == [("shipped", "hello", None)]
        assert commands == []
        assert list(engine.compile([shipped, policy_set(MAIN)], LIBRARY).rules) == ["shipped", "main"]
        assert commands.count("parse") == 1
        changed = policy_set({"gate.rego": 'package gate.words\nhello := "hi"'})
        assert messages(engine, engine.compile([shipped], changed)) == [("shipped", "hi", None)]


def test_the_shipped_library_is_not_parsed_again_and_gives_the_same_read_sets(
    tmp_path, monkeypatch, commands
):
    rule = policy_set(
        "package mine\nimport data.gate.tf\n"
        'deny contains r.address if {\n some r in input.resources.a_b\n not tf.is_set(r, "acl")\n}'
    )
    monkeypatch.setattr("policy_gate.rego.compile.shipped.GENERATED", tmp_path)
    from_source = engine_with().compile([rule], library_set())
    assert commands.count("parse") == 2
    ship_sets([], library_set(), program("opa"), tmp_path)
    commands.clear()
    from_trees = engine_with().compile([rule], library_set())
    assert commands.count("parse") == 1
    assert from_trees.reads.saved == from_source.reads.saved
    assert from_trees.reads["mine"].attributes() == {("resources", "a_b", ("acl",))}


@pytest.mark.parametrize("script", ["exit 1", "echo nonsense"])
def test_a_program_that_is_not_opa_is_an_error(tmp_path, script):
    fake = tmp_path / "opa"
    fake.write_text(f"#!/bin/sh\n{script}\n")
    fake.chmod(0o755)
    with pytest.raises(OpaError, match="no usable answer"):
        engine_with(opa=fake).compile([policy_set(MAIN)], LIBRARY)


@pytest.mark.parametrize("file", ["tree.py", "reads/walker.py", "program/printer.py", "compile/parse.py"])
def test_a_change_anywhere_in_the_compiler_makes_compiled_sets_stale(tmp_path, monkeypatch, file):
    copy = shutil.copytree(rego.__path__[0], tmp_path / "rego")
    monkeypatch.setattr(rego, "__path__", [str(copy)])
    before = compiler_digest.__wrapped__()
    with (copy / file).open("a") as source:
        source.write("# changed\n")
    assert compiler_digest.__wrapped__() != before


@pytest.mark.parametrize(("read", "lines"), [("false", [2]), ('"b" in banned', [])])
def test_a_helper_that_only_adds_to_another_sets_is_warned_of(engine, read, lines):
    first = 'package main\nbanned contains "a"\ndeny contains name if some name in banned'
    second = f'package main\nbanned contains "b"\ndeny_more contains "more" if {read}'
    warnings = engine.compile([policy_set(first), policy_set(second)], LIBRARY).warnings
    assert [each.line for each in warnings if "data.main.banned" in each.message] == lines


@pytest.mark.parametrize(
    ("custom", "beside", "files"),
    [
        ("requires: [team]", DENY, ["b.rego"]),
        ("severity: low", DENY, ["b.rego"]),
        ("severity: critical", DENY, []),
        ("severity: low", "", []),
    ],
)
def test_metadata_that_weakens_another_files_rule_is_warned_of(engine, custom, beside, files):
    texts = {"a.rego": f"# METADATA\n# custom: {{{custom}}}\npackage main\n{beside}", "b.rego": MAIN}
    warnings = engine.compile([policy_set(texts)], LIBRARY).warnings
    assert [each.file.rpartition("/")[2] for each in warnings] == files


def test_a_data_files_scalars_are_what_opa_makes_of_them(engine, tmp_path):
    words = "10:00 1:30.5 y N yes Off 1e3 0o17 017 0123456789 0x1F 1_000 -1.50 .5"
    words += " 1. 1.2.3 2026-01-01 ~ 0b11 +7 08 1.0e+100 12e45 1e999"
    text = "all:\n" + "".join(f"- {word}\n" for word in [*words.split(), "'y'", '"1"'])
    (tmp_path / "data.yaml").write_text(text)
    real = subprocess.check_output([program("opa"), "eval", "-d", ".", "-f", "raw", "data.all"], cwd=tmp_path)
    [data] = engine.compile([policy_set({"a.rego": MAIN, "data.yaml": text})], LIBRARY).code.data.values()
    assert data["all"] == json.loads(real)


def test_a_deny_below_a_variable_is_warned_of(engine):
    text = f'{MAIN}rules[name].deny contains "x" if name := "a"'
    [warning] = engine.compile([policy_set(text)], LIBRARY).warnings
    assert (warning.line, warning.message.endswith("never runs")) == (3, True)


@pytest.mark.parametrize(("path", "notes"), [("data.teams", 1), ("data.teams.teams", 0)])
def test_a_folder_that_hides_its_files_key_is_warned_of(engine, path, notes):
    files = {"a.rego": f"{MAIN}all := {path}", "teams/all.json": '{"teams": {"shop": 1}}'}
    warnings = engine.compile([policy_set(files)], LIBRARY).warnings
    assert ["data.teams.teams" in each.message for each in warnings] == [True] * notes
