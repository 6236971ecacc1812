"""The outcome for each rule and resource: exact where the answer is known, unknown where it is not."""

import pytest

from policy_gate.model.policy import Hit
from policy_gate.rego.input.document import build_input
from policy_gate.rego.judge.decide import decide, without_holes
from policy_gate.values.marks import Cause
from tests.rego.rule_shapes import DATA, SHAPES, each, saying, whole
from tests.support.policy_input import CAUSES, CONTEXT, IdOf, Rules, Unknown, stack_from

OPEN, SET = Unknown(), Unknown(is_set=True)

RULES = {
    **SHAPES,
    "with_path": saying('tf.finding(r, "on", "off")', 'some r in tf.resources("box")\nnot r.values.on')
    + "\n"
    + saying('tf.finding(r, "acl", "open")', 'some r in tf.resources("box")\nr.values.acl == "public"'),
    "in_zones": saying('tf.finding(r, "zones", "a")', 'some r in tf.resources("box")\n"a" in r.values.zones'),
    "own_id": each('r.values.id == "i-1"'),
    "guard_in_helper": each(
        "inbound(r.values)\nr.values.size > 5",
        'inbound(v) if { some z in split(v.acl, ","); trim_space(z) == "in" }',
    ),
    "unfollowed_guard": saying(
        'sprintf("%v", [r.values.acl])', 'some r in input.resources.box\nglob.match("x*", [], r.name)'
    ),
    "nested_link": each('count(tf.referrers(r, "lock", "parts.box")) == 0'),
    "printing": each("print(r.values.acl)\nr.values.on"),
    "everything_on": whole("count([r | some r in input.resources.box; not r.values.on]) > 0"),
}


def one(**values):
    return {"box.a": values}


def locked(target, **values):
    return {"box.a": {}, "lock.l": {"box": target, **values}}


# The rule, the resources, what is reported, and the stand-ins if there are any.
CASES = [
    ("equal", one(acl=OPEN), ["unknown box.a acl"]),
    ("equal", one(acl="private", tags=OPEN, size=OPEN), []),
    ("equal", one(acl="public", tags=OPEN), ["fail box.a"]),
    ("equal", {"box.a": {"acl": "private"}, "crate.c": {"acl": OPEN}}, []),
    ("negation", one(on=SET), ["unknown box.a on"]),
    ("with_path", one(on=OPEN, acl="private"), ["unknown box.a on"]),
    ("with_path", one(on=False, acl=OPEN), ["fail box.a on"]),
    ("with_path", one(on=OPEN, acl="public"), ["fail box.a acl", "unknown box.a on"]),
    ("in_zones", one(zones=["a", SET]), ["fail box.a zones"]),
    ("in_zones", one(zones=["b", SET]), ["unknown box.a zones.1"]),
    ("alias", one(tags={"env": "dev", "team": OPEN}), []),
    ("alias", one(tags=SET), ["unknown box.a tags"]),
    ("out_of_order", one(tags={"env": "dev", "team": OPEN}), []),
    ("object_get", one(acl="private", on=OPEN), []),
    ("object_get_path", one(tags={"env": "prod", "team": OPEN}), []),
    ("object_get_chain", one(tags={"env": "prod", "team": OPEN}), []),
    ("object_keys", one(tags={"env": "prod"}, acl=OPEN), []),
    ("object_union", one(tags={"env": "dev", "team": OPEN}), []),
    ("parameter", one(tags={"env": "dev", "team": OPEN}), []),
    ("walk", one(tags={"team": OPEN}), ["unknown box.a tags.team"]),
    ("table", {"box.a": {"on": OPEN}, "crate.c": {"acl": OPEN}}, []),
    ("table_lookup", {"box.a": {"on": OPEN}, "crate.c": {"acl": OPEN}}, []),
    ("data_table", one(on=OPEN), []),
    ("concat", one(on=OPEN), []),
    ("set_union", one(on=OPEN), []),
    ("merged_types", {"box.a": {"on": OPEN}, "crate.c": {}}, []),
    ("with_input", one(on=OPEN), []),
    ("with_data", one(acl=OPEN), []),
    ("with_function", one(on=OPEN), ["unknown box.a on"]),
    ("printing", one(acl=OPEN, on=False), []),
    ("own_id", one(), ["unknown box.a id"]),
    # Guards
    ("guard", one(size=1, acl=OPEN), []),
    ("guard", one(size=OPEN, acl="PRIVATE"), []),
    ("guard", one(size=OPEN, acl=OPEN), ["unknown box.a acl", "unknown box.a size"]),
    ("guard_after", one(on=OPEN, acl="private"), []),
    ("guard_in_helper", one(acl="out, up", size=OPEN), []),
    ("guard_in_helper", one(acl="out, in", size=OPEN), ["unknown box.a size"]),
    ("function_bodies", one(on=True, acl=OPEN), []),
    ("else_chain", one(on=True, size=OPEN), []),
    ("helper_set", one(on=False, acl=OPEN), []),
    ("blocks", one(disks=[{"size": 1, "key": OPEN}, {"size": OPEN, "key": "k"}]), []),
    ("every", one(disks=[{"size": 1}, {"size": OPEN}]), []),
    ("count_items", one(zones=[SET, SET]), []),
    ("count_items", one(zones=["a", OPEN]), ["unknown box.a zones.1"]),
    ("index", one(zones=[OPEN, "b"]), ["unknown box.a zones.0"]),
    ("index", one(zones=[SET, "b"]), []),
    # Being set
    ("is_set", one(acl=SET), []),
    ("is_set", one(acl=IdOf("crate.c")), []),
    ("is_set", one(acl=OPEN), ["unknown box.a acl"]),
    ("is_set", one(acl=""), ["fail box.a"]),
    ("is_set_map", one(tags={"env": SET}), []),
    ("is_set_map", one(tags={"env": "prod", "team": OPEN}), []),
    ("is_set_block", one(disks=[{"key": SET}, {"key": "k", "size": OPEN}]), []),
    ("is_set_block", one(disks=[{"key": SET}, {}]), ["fail box.a"]),
    ("is_set_block", one(disks=SET), ["unknown box.a disks"]),
    ("is_set_and_read", one(acl=SET, size=SET), ["unknown box.a size"]),
    ("hard_coded", one(on=OPEN), []),
    # Messages
    ("message", one(on=False, acl=OPEN), []),
    ("message", one(on=True, acl=SET), ["fail"]),
    ("message", one(on=True, acl=OPEN), ["unknown box.a acl"]),
    ("template", one(on=True, acl=SET), ["fail"]),
    ("unfollowed_guard", one(acl=SET), []),
    # Links
    ("no_referrer", locked(IdOf("box.a"), on=OPEN), []),
    ("no_referrer", locked(SET), ["unknown box.a"]),
    ("no_referrer", locked(None, on=OPEN), ["fail box.a"]),
    ("no_referrer", {**locked(SET), "lock.m": {"box": IdOf("box.a")}}, []),
    ("no_referrer", {"box.a": {"box": SET}, "lock.l": {"box": "a name"}}, ["unknown box.a box"]),
    ("nested_link", locked(None, parts=OPEN), ["unknown box.a"]),
    ("referrer", locked(SET, on=True), ["unknown box.a"]),
    ("referrer", locked(SET, on=False), []),
    ("referrer", locked(None, on=OPEN), []),
    ("no_good_referrer", locked(IdOf("box.a"), on=OPEN), ["unknown box.a"]),
    ("no_good_referrer", {**locked(IdOf("box.a"), on=OPEN), "box.b": {}}, ["fail box.b", "unknown box.a"]),
    ("refs", {**locked(IdOf("box.a")), "box.b": {"acl": OPEN}}, []),
    ("refs", locked(SET), ["unknown lock.l box"]),
    # Stand-ins
    ("equal", one(acl="public"), ["fail box.a"], "box.a"),
    ("function_bodies", one(on=True), [], "box.a"),
    ("no_referrer", locked(IdOf("box.a")), ["unknown box.a"], "lock.l"),
    ("no_referrer", locked(IdOf("box.a")), [], "box.a"),
    ("count_type", locked(None), ["unknown lock.l"], "lock.l"),
    ("count_type", {**locked(None), "lock.m": {}}, [], "lock.l"),
    ("pairs", one(acl="private"), ["unknown box.a"], "box.a"),
    ("no_type", locked(None), ["unknown lock.l"], "lock.l"),
    ("plan_count", locked(None), ["unknown lock.l"], "lock.l"),
    ("plan_count", locked(None), [], "box.a"),
    # Findings that name no resource
    ("conftest", {"box.a": {"acl": "public"}, "box.b": {"acl": OPEN}}, ["fail", "unknown box.b acl"]),
    ("conftest_negation", {"box.a": {"on": False}, "box.b": {"on": OPEN}}, ["fail", "unknown box.b on"]),
    ("conftest_negation", one(on=OPEN), ["unknown box.a on"]),
    ("conftest_any_type", {"crate.c": {"tags": OPEN}}, []),
    ("everything_on", {"box.a": {"on": False}, "box.b": {"on": OPEN}}, ["fail", "unknown box.b on"]),
    ("everything_on", {"box.a": {"on": True}, "box.b": {"on": OPEN}}, ["unknown box.b on"]),
    ("plan_changes", {"box.a": {"size": 9}, "box.b": {"size": OPEN}}, ["fail", "unknown box.b size"]),
    ("plan_changes", {"box.a": {"size": 1, "acl": OPEN}, "crate.c": {"size": OPEN}}, []),
    ("plan_unknown", one(on=IdOf("crate.c")), []),
    ("plan_unknown", one(on=SET), ["unknown box.a on"]),
    ("planned_values", one(tags={"env": OPEN}), ["unknown box.a tags.env"]),
    ("planned_walk", one(acl="private", size=OPEN), []),
    ("planned_walk", {"box.a": {"acl": OPEN}, "crate.c": {"acl": OPEN}}, ["unknown box.a acl"]),
    ("planned_walk_by_path", {"box.a": {"size": 1, "acl": OPEN}, "crate.c": {"size": OPEN}}, []),
    ("planned_walk_by_path", one(size=OPEN), ["unknown box.a size"]),
    ("planned_walk_for_text", one(size=OPEN), ["unknown box.a size"]),
    ("wrapped_plan", {"box.a": {"size": 9}}, ["fail"]),
    ("wrapped_plan", one(size=OPEN, acl=OPEN), ["unknown box.a size"]),
]


@pytest.fixture(scope="module")
def rules():
    return Rules(RULES, DATA)


@pytest.fixture(scope="module")
def outcomes(rules):
    return rules.check([(name, stack_from(resources, stand_ins=rest)) for name, resources, _, *rest in CASES])


def describe(hit):
    return " ".join(filter(None, (hit.status, hit.address, ".".join(map(str, hit.path)))))


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case[0] for case in CASES])
def test_outcome(outcomes, index):
    assert sorted(map(describe, outcomes[index][2])) == CASES[index][2]


def test_an_unknown_says_what_is_missing(rules):
    cases = [
        ("equal", one(acl=OPEN)),
        ("own_id", one()),
        ("no_referrer", locked(SET)),
        ("message", one(on=1, acl=SET)),
    ]
    value, computed, link, quoted = (
        hits[0] for *_, hits in rules.check([(n, stack_from(r)) for n, r in cases])
    )
    assert (value.message, value.causes) == (
        "Cannot be decided: acl is unknown (it depends on var.x)",
        CAUSES,
    )
    assert computed.causes == {Cause("computed", "box.a.id")}
    assert (
        link.message == "Cannot be decided: it is unknown what box of lock.l refers to (it depends on var.x)"
    )
    assert link.related == ("lock.l",)
    assert quoted.message == "a has (unknown)"


def test_a_value_that_one_rule_inspects_is_left_out_for_all(rules):
    reads = {name: rules.reads[name] for name in ("message", "equal")}
    given = build_input(stack_from(one(on=True, acl=SET)), CONTEXT, reads)
    assert given.document["resources"]["box"]["box.a"]["values"] == {"on": True}
    assert [describe(hit) for name in reads for hit in decide(given, name, [])] == ["unknown box.a acl"] * 2


def test_a_failure_of_lower_severity_does_not_hide_an_unknown(rules):
    given = build_input(stack_from(one(on=False, acl=OPEN)), CONTEXT, {"r": rules.reads["with_path"]})
    mild = Hit("r", "fail", "off", "box.a", ("on",), severity="low")
    assert list(map(describe, decide(given, "r", [mild]))) == ["fail box.a on", "unknown box.a acl"]


def test_the_input_without_holes_keeps_the_other_resources(rules):
    stack = stack_from({"box.a": {"acl": OPEN}, "box.b": {"acl": "private", "on": OPEN}})
    given = build_input(stack, CONTEXT, {"equal": rules.reads["equal"]})
    assert list(without_holes(given, "equal")["resources"]["box"]) == ["box.b"]


@pytest.mark.parametrize(("other", "expected"), [(False, ["fail"]), (True, [])])
def test_a_hook_fails_if_any_one_resource_surely_does(other, expected):
    hook = """off contains r.address if { some r in input.resources.box; not r.values.on }
    deny := {"is_passed": count(off) == 0, "err_msg": json.marshal(off)}"""
    stack = stack_from({"box.a": {"on": OPEN}, "box.b": {"on": other}})
    given = build_input(stack, CONTEXT, Rules({"hook": hook}).reads)
    hits = decide(given, "hook", [Hit("hook", "fail", "some are off")])
    assert list(map(describe, hits)) == [*expected, "unknown box.a on"]


def test_helpers_that_use_each_other_twice_do_not_double_the_work():
    helpers = "".join(f"f{n + 1}(x) := [f{n}(x), 1] if x.on\nelse := 0\n" for n in range(3))
    twice = "\n".join(f"v{n + 1} := lower(concat(v{n}, [v{n}, v{n}]))" for n in range(40))
    rules = Rules(
        {"r": each(f"v0 := r.values.acl\n{twice}\nv40 == f3(r.values)", f"f0(x) := x.size\n{helpers}")}
    )
    given = build_input(stack_from(one(acl=OPEN, on=True, size=1)), CONTEXT, rules.reads)
    assert list(map(describe, decide(given, "r", []))) == ["unknown box.a acl"]


def test_guards_through_links_stay_exact_in_a_large_stack(rules):
    boxes = {f"box.b{n}": {} for n in range(600)}
    locks = {f"lock.l{n}": {"box": IdOf(f"box.b{n}"), "on": True} for n in range(600)}
    stack = stack_from({**boxes, **locks, "lock.extra": {"box": IdOf("box.b7"), "on": OPEN}})
    assert rules.check([("no_good_referrer", stack)])[0][2] == []
