import pytest

from policy_gate.model.variables import VariableAssignment, VariableFile
from tests.support.hcl_text import block, call, called, data
from tests.support.stacks import stack_of, valid_stack

PRELUDE = """
    variable "missing" {}
    variable "env" { default = "prod" }
    variable "given" {}
    locals {
      good = "private"
      bad  = "public-read"
      base = { acl = local.good, size = 1 }
      acls = {
        dev  = "private"
        prod = "public-read"
      }
      sites = [
        { name = "b", acl = local.good },
        { name = "a", acl = local.bad },
      ]
    }
    resource "terraform_data" "other" { input = { acl = local.bad } }
"""
GIVEN = VariableFile("prod.tfvars", b'given = {\n  a = "x"\n  acl = "public-read"\n}')
BAD = ["local.bad main.tf:6"]
SITE = ["local.sites main.tf:14", *BAD]


def steps(stack, address, *path):
    return [
        f"{step.what} {step.span.file.path}:{step.span.line}" if step.span else step.what
        for step in stack.explainer.trace(address, path)
    ]


def with_input(expression, *lines):
    return valid_stack({"main.tf": PRELUDE, "a.tf": data("a", f"input = {expression}", *lines)}, GIVEN)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"public-read"', []),
        ("local.bad", BAD),
        ('"${local.bad}-write"', BAD),
        ("upper(local.bad)", BAD),
        ("merge(local.base, { acl = local.bad }, null).acl", BAD),
        ("merge(local.sites...).acl", SITE),
        ("merge({ acl = local.bad }, local.acls).acl", BAD),
        ("local.acls[var.env]", ["local.acls main.tf:10"]),
        ("lookup(local.acls, var.env, local.good)", ["local.acls main.tf:10"]),
        ('lookup(local.acls, "test", local.bad)', BAD),
        ('var.env == "prod" ? local.bad : local.good', BAD),
        ('var.env == "prod" ? "public-read" : "private"', ["var.env main.tf:2"]),
        ("try(local.acls.test, local.bad, local.good)", BAD),
        ('coalesce(null, "", local.bad, local.good)', BAD),
        ("element(local.sites, 3).acl", SITE),
        ('[for s in local.sites : s.acl if s.name == "a"][0]', SITE),
        ("{ for s in local.sites : s.name => s }.a.acl", SITE),
        ('{ for s in local.sites : "all" => s.acl... }.all[1]', SITE),
        ("(local.sites[*].acl)[1]", SITE),
        ("flatten([[local.good], [[local.bad]]])[1]", BAD),
        ("concat([local.good], [local.bad])[1]", BAD),
        ("tolist(toset([local.bad, local.good]))[1]", BAD),
        ("values(local.acls)[1]", ["local.acls main.tf:10"]),
        ("keys(local.acls)[1]", ["local.acls main.tf:10"]),
        ('zipmap(["a", "b"], [local.good, local.bad]).b', BAD),
        ("setproduct([local.good], [1, local.bad])[1][1]", BAD),
        ("var.given.acl", ["var.given prod.tfvars:3"]),
        ("terraform_data.other.input.acl", ["terraform_data.other.input main.tf:17", *BAD]),
        ('"${local.good}-${var.missing}"', ["var.missing main.tf:1"]),
        ("var.missing ? local.good : local.bad", ["var.missing main.tf:1"]),
        ("local.acls[var.missing]", ["var.missing main.tf:1"]),
        ("[for x in var.missing : local.good]", ["var.missing main.tf:1"]),
        ("terraform_data.other.id", ["terraform_data.other.id main.tf:17"]),
    ],
)
def test_a_trace_follows_the_branch_taken_and_the_key_asked_for(expression, expected):
    assert steps(with_input(expression), "terraform_data.a", "input") == expected


def test_a_trace_goes_through_each_value():
    stack = with_input("each.value.acl", "for_each = { for s in local.sites : s.name => s }")
    assert steps(stack, 'terraform_data.a["a"]', "input") == ["each.value a.tf:3", *SITE]
    stack = with_input("each.key", "for_each = toset([local.bad, local.good])")
    assert steps(stack, 'terraform_data.a["public-read"]', "input") == ["each.key a.tf:3", *BAD]


def test_a_stand_in_is_traced_to_what_its_count_lacks():
    stack = with_input("count.index", "count = var.missing")
    assert steps(stack, "terraform_data.a[*]") == ["terraform_data.a.count a.tf:3", "var.missing main.tf:1"]
    assert steps(stack, "terraform_data.a[*]", "input")[-1] == "var.missing main.tf:1"


@pytest.mark.parametrize(
    ("options", "environment", "last"),
    [
        ([VariableFile("prod.tfvars", b'\n\nacl = "public-read"')], {}, "var.acl prod.tfvars:3"),
        ([VariableFile("p.tfvars.json", b'{\n"acl": "public-read"}')], {}, "var.acl p.tfvars.json:2"),
        ([VariableAssignment("acl", "public-read")], {}, "--var acl"),
        ([], {"acl": "public-read"}, "TF_VAR_acl"),
        ([], {}, "var.acl main.tf:2"),
    ],
)
def test_a_trace_crosses_modules_and_ends_at_the_source_that_won(options, environment, last):
    main = block('variable "acl"', 'default = "public-read"') + call("site", "acl = var.acl")
    module = 'variable "acl" {}\noutput "out" { value = var.acl }'
    stack = valid_stack(
        called(main + data("a", "input = module.site.out"), module), *options, environment=environment
    )
    assert steps(stack, "terraform_data.a", "input") == [
        "module.site.out m/main.tf:2",
        "module.site.acl main.tf:6",
        last,
    ]
    assert {step.value for step in stack.explainer.trace("terraform_data.a", ("input",))} == {'"public-read"'}


DYNAMIC = """
    variable "rules" {
      type = set(object({
        port = string
        cidr = optional(string, "0.0.0.0/0")
      }))
    }
    resource "acme_group" "g" {
      rule { port = 1 }
      dynamic "rule" {
        for_each = var.rules
        content {
          port = rule.value.port
          cidr = rule.value.cidr
        }
      }
      tags = {
        env = "prod"
      }
    }
"""
RULES = VariableFile("prod.tfvars", b'rules = [\n{ port = 80, cidr = "10.0.0.0/8" },\n{ port = 22 },\n]')


def test_a_trace_goes_through_iterators_sets_and_optional_defaults():
    stack = valid_stack(DYNAMIC, RULES)
    assert stack.entities["acme_group.g"].values["rule"][1] == {"port": "22", "cidr": "0.0.0.0/0"}
    assert steps(stack, "acme_group.g", "rule", 1, "port") == [
        "rule.value main.tf:10",
        "var.rules prod.tfvars:3",
    ]
    assert steps(stack, "acme_group.g", "rule", 1, "cidr")[-1] == "var.rules main.tf:4"
    assert steps(stack, "acme_group.g", "rule", 2, "cidr")[-1] == "var.rules prod.tfvars:2"
    assert steps(valid_stack(DYNAMIC), "acme_group.g", "rule", 1) == ["var.rules main.tf:1"]


@pytest.mark.parametrize(
    ("path", "block_line", "attribute"),
    [
        ((), 7, None),
        (("absent",), 7, None),
        (("rule", 0, "port"), 8, "port = 1"),
        (("rule", 0, "cidr"), 8, None),
        (("rule", 2, "cidr"), 9, "cidr = rule.value.cidr"),
        (("tags", "env"), 7, 'env = "prod"'),
    ],
)
def test_a_place_is_the_attribute_or_the_nearest_block(path, block_line, attribute):
    place = valid_stack(DYNAMIC, RULES).explainer.place("acme_group.g", path)
    assert (place.block.line, place.attribute and place.attribute.text) == (block_line, attribute)


def test_enclosing_spans_go_outwards_to_the_module_call():
    stack = valid_stack(called(call("a", "rules = [{ port = 22 }]"), DYNAMIC))
    spans = stack.explainer.enclosing("module.a.acme_group.g", ("rule", 1, "port"))
    assert [span.text.split()[0] for span in spans] == ["port", "dynamic", "resource", "module"]


@pytest.mark.parametrize(
    ("expression", "origin"),
    [
        ('"literal"', "template"),
        ("base64encode(local.bad)", "template"),
        ("var.env", "template"),
        ('file("a.tf")', "template"),
        ("local.acls[var.missing]", "template"),
        ('var.given.a == "x" ? local.good : var.missing', "template"),
        ("var.given.acl", "deployment"),
        ('"${var.missing}-suffix"', "deployment"),
        ("coalesce(var.missing, local.good)", "template"),
        ("terraform_data.other.id", "computed"),
        ('"a${uuid()}"', "computed"),
    ],
)
def test_the_origin_is_where_the_value_is_written_not_what_chose_it(expression, origin):
    assert with_input(expression).explainer.origin("terraform_data.a", ("input",)) == origin


def shown(stack, path):
    file = stack.sources[path]
    text = file.text
    for span in reversed(stack.masker.secret_spans(file)):
        text = f"{text[: span.start]}***{text[span.end :]}"
    return text


def test_whatever_flows_into_a_secret_is_hidden():
    stack = valid_stack("""
        variable "env" { default = "prod" }
        locals { words = { dev = { w = "other-branch", size = "small" }, prod = { w = "taken-branch" } } }
        resource "acme_database" "d" { password = base64encode(local.words[var.env].w) }
    """)
    assert [step.value for step in stack.explainer.trace("acme_database.d", ("password",))] == [None]
    text = shown(stack, "main.tf")
    assert "-branch" not in text
    assert '"small"' in text
    assert 'default = "prod"' in text


def test_a_sensitive_variable_of_a_module_is_hidden_back_to_its_source():
    main = 'locals { word = "hunter2hunter2" }\n' + call("a", "x = local.word")
    module = block('variable "x"', "sensitive = true", 'default = "unused-default"')
    stack = valid_stack(called(main, module + data("d", "input = nonsensitive(length(var.x))")))
    trace = stack.explainer.trace("module.a.terraform_data.d", ("input",))
    assert [(step.what, step.value) for step in trace] == [("module.a.x", None), ("local.word", None)]
    assert stack.masker.mask("is hunter2hunter2") == "is (sensitive)"
    assert "hunter2" not in shown(stack, "main.tf")
    assert "unused-default" not in shown(stack, "m/main.tf")


def test_a_secret_that_was_overridden_is_still_hidden():
    files = {"main.tf": 'variable "x" { sensitive = true }', "terraform.tfvars": 'x = "old-old-old"'}
    stack = valid_stack(files, VariableAssignment("x", "new-new-new"))
    assert stack.masker.mask("old-old-old new-new-new") == "(sensitive) (sensitive)"
    assert stack.given["x"].sensitive


def test_a_cycle_can_be_traced():
    stack = stack_of("locals {\n a = local.b.x\n b = local.a.y\n}\n" + data("a", "input = local.a"))
    assert set(steps(stack, "terraform_data.a", "input")) == {"local.a main.tf:2", "local.b main.tf:3"}
