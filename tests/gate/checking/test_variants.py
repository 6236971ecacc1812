"""A rule that hangs on variables with few allowed values is asked about each of them."""

import pytest

from tests.support.cli import bucket
from tests.support.hcl_text import block, condition

PUBLIC = '"public-read"'


def variable(name, test=None, *lines):
    return block(f'variable "{name}"', *lines, *([condition("validation", test)] if test else []))


def flag(name, *lines):
    return variable(name, None, "type = bool", *lines)


def outcome(run):
    assert run.report["errors"] == []
    return [(each["status"], each["when"]) for each in run.findings]


@pytest.mark.parametrize(
    "test",
    [
        'contains(["private", "{}"], var.acl)',
        'contains(concat(local.safe, ["{}"]), var.acl)',
        'contains(keys({{ private = 1, "{}" = 2 }}), var.acl)',
        'var.acl == "private" || ("{}" == var.acl)',
        'var.acl != null && can(index(["private", "{}"], var.acl))',
        'var.acl == null ? true : contains(["private", "{}"], var.acl)',
        'var.acl != null ? contains(["private", "{}"], var.acl) : true',
        'can(regex("^(private|{})$", var.acl))',
        'length(regexall("^private$|^{}$", var.acl)) > 0',
    ],
)
@pytest.mark.parametrize(
    ("other", "expected"),
    [("log-delivery-write", []), ("public-read", [("unknown", {"var.acl": "public-read"})])],
)
def test_a_validation_gives_the_values_to_try(project, test, other, expected):
    main = 'locals { safe = ["private"] }\n' + variable("acl", test.format(other)) + bucket("b", "var.acl")
    assert outcome(project.check({"main.tf": main})) == expected


@pytest.mark.parametrize(
    "test",
    [
        'can(regex("private|log", var.acl))',
        'can(regex("^private|log$", var.acl))',
        'can(regex("^(pri.ate|log)$", var.acl))',
        'contains(["private"], lower(var.acl))',
        "contains(var.allowed, var.acl)",
        'var.acl == "private" || length(var.acl) > 3',
        '!contains(["public-read"], var.acl)',
    ],
)
def test_a_validation_that_lists_no_values_decides_nothing(project, test):
    main = 'variable "allowed" { default = ["private"] }\n' + variable("acl", test) + bucket("b", "var.acl")
    assert outcome(project.check({"main.tf": main})) == [("unknown", None)]


def test_bad_for_all_is_a_failure(project):
    main = variable("acl", 'contains(["public-read", "public-read-write"], var.acl)') + bucket("b", "var.acl")
    run = project.check({"main.tf": main})
    assert outcome(run) == [("fail", None)]
    assert run.findings[0]["hint"] == "It fails for every allowed value of var.acl."


def test_the_example_names_only_what_matters_and_its_flag_shows_the_failure(project):
    main = flag("open") + flag("really") + flag("other")
    main += bucket("b", f'var.open && var.really ? {PUBLIC} : "private"', "  versioning = var.other\n")
    run = project.check({"main.tf": main})
    assert outcome(run) == [("unknown", {"var.open": True, "var.really": True})]
    assert "It fails with --var open=true --var really=true." in run.findings[0]["hint"]
    assert outcome(project.check({}, "--var", "open=true", "--var", "really=true")) == [("fail", None)]


def test_values_that_a_validation_refuses_together_are_not_tried(project):
    main = flag("a") + variable("b", "!(var.a && var.b)", "type = bool")
    assert (
        outcome(project.check({"main.tf": main + bucket("b", f'var.a && var.b ? {PUBLIC} : "private"')}))
        == []
    )


def test_a_stand_in_is_judged_by_the_instances_that_each_value_makes(project):
    counted = "  count = var.on ? 1 : 0\n"
    safe = bucket("b", f'var.on ? "private" : {PUBLIC}', counted)
    assert outcome(project.check({"main.tf": flag("on") + safe})) == []
    unsafe = bucket("b", f'var.on ? {PUBLIC} : "private"', counted)
    assert outcome(project.check({"main.tf": flag("on") + unsafe})) == [("unknown", {"var.on": True})]


def test_a_failure_that_needs_two_resources_choices_together_is_found(project):
    rule = """package pair
    deny contains "both" if {
        input.resources.huaweicloud_obs_bucket["huaweicloud_obs_bucket.a"].values.versioning
        input.resources.huaweicloud_obs_bucket["huaweicloud_obs_bucket.b"].values.versioning
    }"""
    main = "".join(flag(name) + bucket(name, '"private"', f"  versioning = var.{name}\n") for name in "ab")
    run = project.check({"main.tf": main, "rules/pair.rego": rule})
    assert outcome(run) == [("unknown", {"var.a": True, "var.b": True})] * 2


def test_resources_that_do_not_bear_on_each_other_are_tried_apart(project):
    safe = '"private" : "log-delivery-write"'
    main = "".join(flag(f"v{n}") + bucket(f"b{n}", f"var.v{n} ? {safe}") for n in range(20))
    assert outcome(project.check({"main.tf": main})) == []


@pytest.mark.parametrize("arguments", [(), ("--all-values",)])
def test_past_the_bound_nothing_passes(project, arguments):
    names = [f"v{n}" for n in range(4)]
    main = "".join(flag(name, *["default = false"] * len(arguments)) for name in names)
    acl = f'"private-${{length(compact([{", ".join(f"tostring(var.{name})" for name in names)}]))}}"'
    files = {"main.tf": main + bucket("b", f"lower({acl})")}
    assert outcome(project.check(files, *arguments)) == []
    run = project.check({"policy-gate.toml": "limits.variants = 5"}, *arguments)
    assert (run.status, outcome(run)) == (1, [("unknown", None)])
    assert "too many combinations" in run.findings[0]["hint"]


def test_a_value_under_which_the_stack_cannot_be_read_leaves_it_undecided(project):
    run = project.check({"main.tf": flag("on") + bucket("b", 'var.on ? file("../outside") : "private"')})
    assert run.status != 0


def test_a_sensitive_variable_is_not_tried(project):
    main = variable("acl", 'contains(["public-read-Xk29"], var.acl)', "sensitive = true") + bucket(
        "b", "var.acl"
    )
    run = project.check({"main.tf": main})
    assert (outcome(run), "Xk29" in run.out) == ([("unknown", None)], False)


def test_all_values_varies_defaults_and_what_they_switch_on(project):
    main = (
        flag("public", "default = false") + flag("site", "default = false") + flag("given", "default = false")
    )
    main += bucket("a", f'var.public ? {PUBLIC} : "private"') + bucket(
        "b", PUBLIC, "  count = var.site ? 1 : 0\n"
    )
    main += bucket("c", f'var.given ? {PUBLIC} : "private"')
    assert outcome(project.check({"main.tf": main})) == []
    run = project.check({}, "--all-values", "--var", "given=false")
    assert (run.status, outcome(run)) == (1, [("fail", {"var.public": True}), ("fail", {"var.site": True})])
    assert [each["resource"] for each in run.findings] == [
        "huaweicloud_obs_bucket.a",
        "huaweicloud_obs_bucket.b[0]",
    ]
    assert run.findings[1]["location"]["line"] == main.splitlines().index(f"  acl = {PUBLIC}") + 1


def test_all_values_varies_a_switch_that_has_no_type(project):
    main = variable("public", None, "default = false") + bucket("a", f'var.public ? {PUBLIC} : "private"')
    assert outcome(project.check({"main.tf": main}, "--all-values")) == [("fail", {"var.public": True})]


def test_all_values_finds_a_literal_that_only_another_value_falls_back_on(project):
    rule = """package written
    import data.gate.tf
    deny contains tf.finding(r, "pw", "written") if {
        some r in input.resources.box
        tf.is_hard_coded(r, "pw")
    }"""
    main = flag("demo", "default = false") + variable("pw")
    main += block('resource "box" "b"', 'pw = var.demo ? "Xk29-fq7" : var.pw')
    assert outcome(project.check({"main.tf": main, "rules/written.rego": rule})) == []
    assert outcome(project.check({}, "--all-values")) == [("fail", {"var.demo": True})]


def test_all_values_says_when_a_variable_cannot_be_varied(project):
    main = flag("new", "default = false") + block('module "m"', 'source = var.new ? "./new" : "./old"')
    files = {"main.tf": main, "old/main.tf": bucket("a", '"private"'), "new/main.tf": bucket("a", PUBLIC)}
    (error,) = project.check(files, "--all-values").report["errors"]
    assert error["kind"] == "usage"
    assert "var.new" in error["message"]
    assert outcome(project.check({}, "--all-values", "--var", "new=false")) == []


def test_a_pattern_allows_the_numbers_that_it_matches(project):
    main = variable("n", 'can(regex("^(1|2)$", var.n))') + bucket("a", f'var.n == 1 ? {PUBLIC} : "private"')
    assert outcome(project.check({"main.tf": main})) == [("unknown", {"var.n": 1})]


def test_all_values_repeats_no_failure_of_the_defaults(project):
    main = flag("public", "default = true") + bucket("a", f'var.public ? {PUBLIC} : "private"')
    assert outcome(project.check({"main.tf": main}, "--all-values")) == [("fail", None)]


@pytest.mark.parametrize(("default", "test"), [('""', "length(var.acl) > 2"), ("null", "var.acl != null")])
def test_an_empty_default_that_its_validation_refuses_is_not_given(project, default, test):
    files = {"main.tf": variable("acl", test, f"default = {default}") + bucket("b", "var.acl")}
    assert outcome(project.check(files)) == [("unknown", None)]
    assert outcome(project.check({}, "--var", "acl=private")) == []


def test_a_refused_default_that_is_not_empty_and_an_empty_value_that_is_given_are_errors(project):
    test = "length(var.acl) > 2"
    assert project.check({"main.tf": variable("acl", test, 'default = "x"')}).status == 2
    assert project.check({"main.tf": variable("acl", test, 'default = ""')}, "--var", "acl=").status == 2


@pytest.mark.parametrize(
    ("default", "options"), [((), ()), ((f"default = {PUBLIC}",), ("--all-values",))], ids=["open", "default"]
)
def test_a_further_failing_value_is_new_where_the_rule_states_no_extent(project, default, options):
    def allowing(*more):
        test = f"contains([{', '.join([PUBLIC, *more])}], var.acl)"
        return {"main.tf": variable("acl", test, *default) + bucket("b", "var.acl")}

    project.check(allowing('"public-list"'), *options, "-o", "baseline=old.json")
    excused = (*options, "--baseline", "old.json")
    assert project.check({}, *excused).status == 0
    assert project.check(allowing('"public-list"', '"public-write"'), *excused).status == 1
