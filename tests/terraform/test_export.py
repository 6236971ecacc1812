import pytest

from policy_gate.errors import LimitError
from policy_gate.limits import Limits, enforcing
from policy_gate.model.stack import Hole
from policy_gate.terraform.export import export
from policy_gate.terraform.provider.conform import ArgumentError
from policy_gate.values.marks import SENSITIVE, Cause, Reference
from policy_gate.values.numbers import INFINITY, parse_number
from policy_gate.values.types import STRING
from policy_gate.values.value import Marked, TypedNull, Unknown
from tests.support.stacks import valid_stack

CAUSES = frozenset({Cause("variable", "var.x")})


def test_values_become_plain_data_as_in_a_plan():
    unknown = Unknown(CAUSES)
    exported = export(
        {
            "null": TypedNull(STRING),
            "falsy": (False, 0, "", (), {}, None),
            "numbers": (parse_number("0.1"), 2**70),
            "map": {"known": "a", "open": unknown, "null": None},
            "list": ("a", unknown),
        }
    )
    assert exported.values == {
        "falsy": [False, 0, "", [], {}, None],
        "numbers": [0.1, 2**70],
        "map": {"known": "a"},
        "list": ["a", None],
    }
    assert exported.holes == [Hole(("map", "open"), CAUSES), Hole(("list", 1), CAUSES)]


def test_marks_become_paths():
    refers = frozenset({Reference("a.b", "id")})
    exported = export({"a": ({"b": Marked("x", frozenset({SENSITIVE}))},), "c": Marked("y", refers)})
    assert exported.values == {"a": [{"b": "x"}], "c": "y"}
    assert exported.sensitive == [("a", 0, "b")]
    assert exported.references == {("c",): refers}


@pytest.mark.parametrize("number", [INFINITY, -INFINITY, 10**5000], ids=["inf", "-inf", "long"])
def test_a_number_that_json_cannot_hold_is_refused(number):
    with pytest.raises(ArgumentError, match='"size"'):
        export({"size": number})


@pytest.mark.parametrize(
    ("leaf", "width", "limit"),
    [(1, 2, "collection_items"), ("x" * 10_000, 2, "file_bytes"), (1, 1, "nesting")],
    ids=range(3),
)
def test_a_value_that_shares_its_parts_is_bounded(leaf, width, limit):
    value = leaf
    for _ in range(60 if width > 1 else 300):
        value = (value,) * width
    with (
        enforcing(Limits(collection_items=10_000, file_bytes=100_000)),
        pytest.raises(LimitError, match=limit),
    ):
        export({"input": value})


IS_SET = {
    "huaweicloud_kms_key.k.id": True,
    "data.huaweicloud_kms_key.k.id": True,
    "data.huaweicloud_kms_keys.all.keys[0].id": True,
    "var.key": True,
    "try(huaweicloud_kms_key.k.id, null)": True,
    "try(data.huaweicloud_kms_keys.all.keys[0].id, null)": False,
    "var.untyped": True,
    "var.settings.key": True,
    "module.keys.id": True,
    '"key-${var.key}"': True,
    "var.flag ? huaweicloud_kms_key.k.id : var.key": True,
    "true ? var.key : null": True,
    "var.flag ? huaweicloud_kms_key.k.id : null": False,
    'var.flag ? null : "key"': False,
    '{ a = "key", b = null }[var.key]': False,
}


@pytest.mark.parametrize(("expression", "is_set"), IS_SET.items())
def test_an_unknown_is_set_unless_it_may_be_an_omission(expression, is_set):
    main = """
        variable "key" { type = string }
        variable "untyped" {}
        variable "flag" { type = bool }
        variable "settings" { type = object({ key = string }) }
        resource "huaweicloud_kms_key" "k" {}
        data "huaweicloud_kms_key" "k" {}
        data "huaweicloud_kms_keys" "all" {}
        module "keys" { source = "./keys" }
    """
    stack = valid_stack(
        {
            "main.tf": main,
            "volume.tf": f'resource "huaweicloud_evs_volume" "v" {{\n  kms_id = {expression}\n}}\n',
            "keys/main.tf": 'resource "huaweicloud_kms_key" "k" {}\n'
            'output "id" { value = huaweicloud_kms_key.k.id }',
        }
    )
    [hole] = stack.entities["huaweicloud_evs_volume.v"].holes
    assert (hole.path, hole.is_set) == (("kms_id",), is_set)
