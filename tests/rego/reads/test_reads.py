"""What the analysis says of a rule, apart from any stack."""

import itertools
import json

import pytest

from policy_gate.rego.compile.parse import parse_modules
from policy_gate.rego.program.resolve import resolve
from policy_gate.rego.reads.analysis import analyse
from policy_gate.rego.reads.builtins import BUILTINS, CANNOT_SAY
from policy_gate.rego.reads.state import Depth
from tests.rego.rule_shapes import DATA, FORKS, SHAPES, each, whole
from tests.support.policy_input import Rules
from tests.support.programs import program

MISSING = {
    "resorces": (
        "input.resorces.box",
        'input.resorces, which the gate never supplies. Did you mean "resources"?',
    ),
    "kind": ('input.kind == "Deployment"', "input.kind,"),
    "placeholder": ('input.message == "world"', "input.message,"),
    "wrapped": ("input.tfplan.resources", "input.tfplan.resources,"),
    "combined": ("input[0].contents", "input[0],"),
    "any_file": ("input[_].contents.resource", "input[_].contents,"),
    "no_values": ("input.resources.box[_].acl", 'Arguments are under "values"'),
    "flat_list": ('input.resources[_].type == "box"', "input.resources[_].type,"),
    "by_name": ("input.resources.box.b.values.acl", "input.resources.box.b,"),
    "by_index": ("input.resources.box[0].values.acl", "input.resources.box[0],"),
    "call_by_name": ("input.modules.vpc.source", "input.modules.vpc,"),
    "type_by_index": ("input.resource[0].box", "input.resource[0],"),
    "name_by_index": ("input.resource.box[0].acl", "input.resource.box[0],"),
    "dynamic": ("input.resource.box[_][_].dynamic", "Such blocks are expanded"),
}


@pytest.fixture(scope="module")
def reads():
    texts = {name: whole(body) for name, (body, _) in MISSING.items()}
    return Rules({**SHAPES, **texts, "forks": each("f6(r.values)", FORKS)}, DATA).reads


def analysed(text, *path):
    modules = parse_modules(program("opa"), {"rule.rego": text})
    resolve(modules)
    return analyse(modules, {"rule": [path]})["rule"]


@pytest.mark.parametrize(
    ("rule", "attributes"),
    [
        ("function", {"box.acl"}),
        ("function_patterns", {"box.acl"}),
        ("alias", {"box.tags", "box.tags.env"}),
        ("object_get_path", {"box.tags.env"}),
        ("is_set_block", {"box.disks", "box.disks.key"}),
        ("table", {"box.acl", "crate.on"}),
        ("data_table", {"box.acl", "crate.acl"}),
        ("built_name", {"box.on"}),
        ("concat", {"box.acl", "crate.acl"}),
        ("referrer", {"lock.on"}),
        ("no_refs", {"lock.box"}),
        ("conftest", {"box.acl"}),
    ],
)
def test_attributes_read_by_name(reads, rule, attributes):
    assert {".".join((type, *path)) for _, type, path in reads[rule].attributes()} == attributes


@pytest.mark.parametrize(
    ("rule", "types"),
    [
        ("equal", {"box"}),
        ("no_referrer", {"box"}),
        ("table", {"box", "crate"}),
        ("set_union", {"box", "crate"}),
        ("conftest", {"box"}),
        ("plan_changes", {"box"}),
        ("no_type", None),
        ("count_set", None),
        ("default_rule", None),
        ("every_resource", None),
        ("conftest_any_type", None),
    ],
)
def test_types_without_which_a_rule_is_silent(reads, rule, types):
    assert reads[rule].needs_types == types


@pytest.mark.parametrize("rule", MISSING)
def test_reading_what_is_never_supplied_is_remarked_on(reads, rule):
    assert MISSING[rule][1] in reads[rule].warnings[0]


def test_ordinary_rules_get_no_warning(reads):
    assert [name for name in SHAPES if reads[name].warnings] == ["with_function"]


def test_a_rule_with_too_many_ways_through_it_reads_everything(reads):
    assert (reads["forks"].reads[0].pattern, reads["forks"].reads[0].depth) == ((), Depth.FULL)
    assert "too intricate" in reads["forks"].warnings[0]


def test_rego_v0():
    text = """package main
    import input.resource as blocks
    has(o, k) { _ = o[k] }
    deny[msg] { msg = sprintf("%s", [name]); b = blocks.box[name][_]; not has(b, "acl") }
    """
    assert analysed(text, "main", "deny").attributes() == {("resources", "box", ("acl",))}


def test_a_hook_is_run_whatever_the_types():
    text = 'package policy\nhook_result := {"is_passed": true} if input.resources.box'
    assert analysed(text, "policy", "hook_result").needs_types is None


def test_the_built_ins_that_guards_use_agree_with_opa():
    samples = [
        None,
        True,
        0,
        7,
        "",
        "A b ",
        "10.0.0.0/8",
        "10.1.2.3",
        "22",
        "%v",
        "[1]",
        r"\d+",
        ["b", "a"],
        {"a": 1},
    ]
    calls = []
    for name, (arity, function) in BUILTINS.items():
        for arguments in itertools.product(samples, repeat=arity) if name != "is_collection" else ():
            try:
                result = function(*arguments)
            except CANNOT_SAY:
                continue
            calls.append((name, arguments, result))
    by_name = {name: list(group) for name, group in itertools.groupby(calls, key=lambda call: call[0])}
    operators = {"internal.member_2": "(a[0] in a[1])"}
    texts = {}
    for index, name in enumerate(by_name):
        call = operators.get(name) or f"{name}({', '.join(f'a[{n}]' for n in range(BUILTINS[name][0]))})"
        texts[f"r{index}"] = f"deny := [result | some a in input; result := {call}]"
    questions = [
        ([rule], [call[1] for call in group]) for rule, group in zip(texts, by_name.values(), strict=True)
    ]
    for (name, group), [answers] in zip(by_name.items(), Rules(texts).evaluate(questions), strict=True):
        assert json.dumps(answers) == json.dumps([call[2] for call in group]), name


def test_a_replacement_that_names_a_group_agrees_with_opa():
    pattern, replace = "=(no|(?P<word>yes))(?P<end>;|$)", BUILTINS["regex.replace"].function
    calls = [("a=no;é=yes", pattern, new) for new in (" ${end}", "${word}${end}!", "\\1", "")]
    rules = Rules({"r": "deny := [regex.replace(a[0], a[1], a[2]) | some a in input]"})
    assert list(rules.evaluate([(["r"], calls)])) == [[[replace(*call) for call in calls]]]
    for new in ("$end", "${1}", "${other}", "$${end}"):
        with pytest.raises(CANNOT_SAY):
            replace("a=no", pattern, new)
