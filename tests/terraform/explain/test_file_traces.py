import pytest

from tests.support.hcl_text import data
from tests.support.stacks import stack_of, valid_stack

FILES = {
    "a.yaml": "base: &base\n  acl: open\nsites:\n  - name: x\n    acl: private\n  - <<: *base\n    name: y\n",
    "a.json": '{"sites": [\n{"acl": "private"},\n{"name": "y",\n"acl": "open"}]}',
    "a.csv": "name,acl\nx,private\n\ny,open\n",
    "plain.tftpl": "name: y\nacl: ${acl}\n",
    "loop.tftpl": "%{ for n in [1, 2] ~}\nk${n}: 1\n%{ endfor ~}\nacl: ${acl}\n",
}


@pytest.mark.parametrize(
    ("decoded", "part", "place"),
    [
        ('yamldecode(file("${path.module}/a.yaml"))', "sites[0].acl", ("a.yaml", 5)),
        ('yamldecode(file("a.yaml"))', "sites[1].acl", ("a.yaml", 2)),
        ('jsondecode(file("a.json"))', "sites[1].acl", ("a.json", 4)),
        ('{ rows = csvdecode(file("a.csv")) }', "rows[1].acl", ("a.csv", 4)),
        ('yamldecode(templatefile("plain.tftpl", { acl = "open" }))', "acl", ("plain.tftpl", 2)),
        ('yamldecode(templatefile("loop.tftpl", { acl = "open" }))', "acl", ("loop.tftpl", 1)),
        ('{ text = trimspace(file("a.csv")) }', "text", ("a.csv", 1)),
    ],
)
def test_a_trace_ends_in_the_file_that_holds_the_value(decoded, part, place):
    main = f"locals {{ all = {decoded} }}\n" + data("a", f"input = local.all.{part}")
    first, last = valid_stack({**FILES, "main.tf": main}).explainer.trace("terraform_data.a", ("input",))
    assert first.what == "local.all"
    assert (last.span.file.path, last.span.line, last.value) == (*place, None)


def test_a_sensitive_path_is_not_named():
    stack = valid_stack({**FILES, "main.tf": data("a", 'input = file(sensitive("a.csv"))')})
    assert stack.explainer.trace("terraform_data.a", ("input",)) == []


def test_a_file_outside_the_template_is_an_error_in_a_stand_in_too():
    main = 'variable "n" {}\nvariable "path" { default = "../x" }\n'
    [error] = stack_of(main + data("a", "count = var.n", "input = file(var.path)")).errors
    assert "outside the template" in error.message


def test_a_file_outside_the_template_only_warns_where_no_rule_could_see_it():
    stack = valid_stack(data("a", "count = 0", 'input = file("${path.module}/../x")'))
    assert ["outside the template" in warning.message for warning in stack.warnings] == [True]
