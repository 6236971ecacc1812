"""Rules in many of the shapes that Rego allows, over the types `box`, `crate` and `lock`."""


def each(body, helpers=""):
    """A rule that objects to each box `r` for which the body holds."""
    head = 'deny contains {"resource": r.address, "message": "bad"}'
    return f"{head} if {{\nsome r in input.resources.box\n{body}\n}}\n{helpers}"


def whole(body, helpers=""):
    """A rule that objects to the whole stack."""
    return f'deny contains "bad" if {{\n{body}\n}}\n{helpers}'


def saying(message, body):
    return f"deny contains {message} if {{\n{body}\n}}"


PUBLIC = 'public(x) if x.values.acl == "public"\n'

SHAPES = {
    "equal": each('r.values.acl == "public"'),
    "not_equal": each('r.values.acl != "private"'),
    "negation": each("not r.values.on"),
    "negated_equal": each('not r.values.acl == "private"'),
    "negated_call": each('not startswith(r.values.acl, "pri")'),
    "negated_member": each('not r.values.acl in {"private"}\nr.values.size == 9'),
    "negated_twice": each("not fine(r)", 'fine(x) if not startswith(x.values.acl, "pub")'),
    "ordering": each("r.values.size < 7"),
    "arithmetic": each("r.values.size * 2 - 1 > 10"),
    "guard": each('r.values.size == 9\nlower(r.values.acl) in {"public"}'),
    "guard_after": each('not r.values.on\nr.values.acl != "private"'),
    "alias": each('v := r.values\nt := v.tags\nt.env == "prod"'),
    "out_of_order": each('t.env == "prod"\nt = v.tags\nv = r.values'),
    "destructuring": each('[a, {"env": e}] := [r.values.acl, r.values.tags]\na != e'),
    "array_pattern": each('[z, _] = r.values.zones\nz == "a"'),
    "output_argument": each("count(r.values.zones, n)\nn < 2"),
    "opaque_output": each('substring(r.values.acl, 0, 3, s)\ns == "pub"'),
    "else_true": each("not fine(r)", "fine(x) if x.values.on\nelse if x.values.size == 9\nelse := false"),
    "walk_changes": whole(
        'walk(input.resource_changes, [_, c])\nc.type == "box"\nc.change.after.acl == "public"'
    ),
    "function": each("public(r)", PUBLIC),
    "function_bodies": each("not fine(r)", 'fine(x) if x.values.on\nfine(x) if x.values.acl == "private"'),
    "function_value": each("level(r) > 1", "level(x) := 2 if x.values.on\nlevel(x) := 1 if not x.values.on"),
    "function_patterns": each(
        'pick(r, "a") == "public"', 'pick(x, "a") := x.values.acl\npick(x, "b") := x.values.on'
    ),
    "function_place": each('part(r).env == "prod"', "part(x) := x.values.tags if x.values.on\nelse := {}"),
    "else_chain": each(
        'kind(r) == "c"', 'kind(x) := "a" if x.values.on\nelse := "b" if x.values.size > 5\nelse := "c"'
    ),
    "default_function": each("not fine(r.values)", "default fine(_) := false\nfine(v) if v.size > 5"),
    "default_rule": whole("not allow", "default allow := false\nallow if input.resources.box[_].values.on"),
    "helper_set": whole(
        "some x in on\npublic(x)", PUBLIC + "on contains x if { some x in input.resources.box; x.values.on }"
    ),
    "helper_object": whole(
        'acls[_] == "public"', "acls[a] := x.values.acl if some a, x in input.resources.box"
    ),
    "helper_lookup": each("not on[r.address]", "on contains a if input.resources.box[a].values.on"),
    "nested_head": whole(
        "count(by.public) > 0", "by[x.values.acl] contains a if some a, x in input.resources.box"
    ),
    "count_set": whole("count({x | some x in input.resources.box; x.values.on}) < 2"),
    "count_values": whole("count({x.values.acl | some x in input.resources.box}) > 1"),
    "count_array": whole("count([1 | input.resources.box[_].values.size > 5]) == 1"),
    "count_blocks": each("count([1 | some d in {d | some d in r.values.disks}]) == 1"),
    "count_type": whole('count(object.get(input.resources, "lock", {})) == 0'),
    "no_type": whole("not input.resources.lock"),
    "count_keys": each("count(r.values.tags) < 2"),
    "count_items": each("count(r.values.zones) < 2"),
    "first_of": whole('xs := [x | some x in input.resources.box; x.values.on]\nxs[0].values.acl == "public"'),
    "sum": each("sum([d.size | some d in r.values.disks]) > 9"),
    "pairs": each("some o in input.resources.box\no != r\no.values.acl == r.values.acl"),
    "every": each("every d in r.values.disks { d.size > 5 }"),
    "not_every": each("not fine(r)", 'fine(x) if every k, v in x.values.tags { k != v; v == "prod" }'),
    "every_resource": whole('every x in tf.resources("box") { not x.values.on }'),
    "blocks": each("some d in r.values.disks\nd.size > 5\nnot d.key"),
    "index": each('r.values.zones[1] == "a"'),
    "same_index": each('r.values.zones[i] == "a"\nr.values.disks[i].size > 5'),
    "member": each('"a" in r.values.zones'),
    "member_with_key": each('"env", "prod" in r.values.tags'),
    "empty": each("r.values.tags == {}"),
    "whole_value": each('r.values.tags == {"env": "prod"}'),
    "type_test": each("not is_string(r.values.acl)"),
    "object_get": each('object.get(r.values, "acl", "public") == "public"'),
    "object_get_path": each('object.get(r, ["values", "tags", "env"], "") != "prod"'),
    "object_get_chain": each('object.get(object.get(r.values, "tags", {}), "env", "") == ""'),
    "object_keys": each('count({"env"} - object.keys(r.values.tags)) > 0'),
    "object_union": each('object.union({"tags": {"env": "prod"}}, r.values).tags.env == "prod"'),
    "object_remove": each('count(object.remove(r.values.tags, ["team"])) == 0'),
    "parameter": each("some k in input.context.parameters.tags\nnot r.values.tags[k]"),
    "computed_key": each("r.values.tags[r.values.acl]"),
    "walk": each('walk(r.values, [_, v])\nv == "public"'),
    "marshal": each('contains(json.marshal(r.values.tags), "prod")'),
    "table": whole(
        'some t, a in {"box": "acl", "crate": "on"}\ninput.resources[t][_].values[a] in {"public", true}'
    ),
    "table_lookup": whole(
        'x := input.resources[_][_]\nx.values[{"box": "acl", "crate": "on"}[x.type]] == "public"'
    ),
    "data_table": whole('some t, a in data.table\ninput.resources[t][_].values[a] == "public"'),
    "built_name": whole('input.resources[sprintf("%sx", ["bo"])][_].values.on'),
    "concat": whole('some x in array.concat(tf.resources("box"), tf.resources("crate"))\npublic(x)', PUBLIC),
    "merged_types": whole(
        "some x in object.union(input.resources.box, input.resources.crate)\npublic(x)", PUBLIC
    ),
    "set_union": whole(
        'some x in of("box") | of("crate")\npublic(x)', PUBLIC + "of(t) := {x | some x in input.resources[t]}"
    ),
    "any_section": whole('input[_].box[_].values.acl == "public"'),
    "with_input": each("inner with input as r.values", 'inner if input.acl == "public"'),
    "with_part": each("inner with input.it as r", "inner if { input.it.values.on; input.resources.crate }"),
    "with_data": each('r.values[name] == 9 with data.cases.with_data.name as "size"', 'name := "acl"'),
    "with_function": each('lower(r.values.acl) == "PUBLIC" with lower as upper'),
    "message": saying(
        'sprintf("%s has %v", [r.name, r.values.acl])', "some r in input.resources.box\nr.values.on"
    ),
    "template": saying('$"{r.name} has {r.values.acl}"', "some r in input.resources.box\nr.values.on"),
    "text_compared": each('sprintf("%v-%v", [r.values.acl, r.values.size]) == "public-9"'),
    "is_set": each('not tf.is_set(r, "acl")'),
    "is_set_map": each('not tf.is_set(r, "tags")'),
    "is_set_block": each('some i, _ in r.values.disks\nnot tf.is_set(r, ["disks", i, "key"])'),
    "is_set_and_read": each('tf.is_set(r, "acl")\ntf.value(r, "size", 0) < 5'),
    "hard_coded": each('tf.is_hard_coded(r, "on")'),
    "no_referrer": each('count(tf.referrers(r, "lock", "box")) == 0'),
    "referrer": each('some l in tf.referrers(r, "lock", "box")\nl.values.on'),
    "no_good_referrer": each(
        "not locked(r)", 'locked(x) if { some l in tf.referrers(x, "lock", "box"); l.values.on }'
    ),
    "bare_referrers": each("not r.referrers.lock"),
    "any_referrer": each("count(r.referrers) == 0"),
    "refs": whole('some l in input.resources.lock\nsome x in tf.refs(l, "box")\npublic(x)', PUBLIC),
    "no_refs": whole("some l in input.resources.lock\nnot l.refs.box"),
    "conftest": 'deny contains name if { some name; input.resource.box[name][_].acl == "public" }',
    "required_by_address": whole('not input.resources.box["box.b1"]'),
    "required_value": whole("not input.resource.lock.l0[0].on"),
    "required_equal": whole("not input.resource.lock.l0[0].on == true"),
    "required_by_name": whole('some name in ["l0", "l1"]\nnot input.resource.lock[name]'),
    "required_twin": whole(
        'some name, _ in input.resource.box\nnot input.resource.lock[replace(name, "b", "l")]'
    ),
    "first_referrer": each("not r.referrers.lock[0]"),
    "conftest_negation": "deny contains name if { some name; some b in input.resource.box[name]; not b.on }",
    "conftest_any_type": saying("n", 'b := input.resource[t][n][_]\nstartswith(t, "b")\nnot b.tags.env'),
    "plan_changes": saying(
        "c.address", 'some c in input.resource_changes\nc.type == "box"\nc.change.after.size > 5'
    ),
    "wrapped_plan": whole("input.tfplan.resource_changes[_].change.after.size > 5"),
    "plan_unknown": whole(
        "some c in input.resource_changes\nnot c.change.after.on\nnot c.change.after_unknown.on"
    ),
    "plan_count": whole('count([c | some c in input.resource_changes; c.type == "lock"]) == 0'),
    "planned_values": whole('input.planned_values.root_module.resources[_].values.tags.env == "prod"'),
    "planned_walk_by_path": whole(
        'count([r | some r in found; r.type == "box"; r.values.size > 5]) > 0',
        """found := {r | walk(input.planned_values, [path, value]); some r in listed(path, value)}
        listed(path, value) := value if { back(path, 1) == "resources"; back(path, 2) == "root_module" }
        listed(path, value) := value if { back(path, 1) == "resources"; back(path, 3) == "child_modules" }
        back(path, steps) := path[count(path) - steps]""",
    ),
    "planned_walk_for_text": whole('walk(input.planned_values, [_, v])\nv == "public"'),
    "planned_walk": whole('walk(input.planned_values, [_, v])\nv.type == "box"\nv.values.acl == "public"'),
}

DATA = {"table": {"box": "acl", "crate": "acl"}}

# Each level goes both ways at every use of the one below.
FORKS = "f0(x) := x.a if x.p\nf0(x) := x.b if x.q\n" + "".join(
    f"f{n + 1}(x) := f{n}(f{n}(x).c).d\n" for n in range(6)
)
