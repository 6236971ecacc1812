import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.values.convert import convert, type_of, unify
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.types import (
    ANY,
    BOOL,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
)
from policy_gate.values.value import Marked, Presence, TypedNull
from tests.support.evaluation import resource, unknown

SECRET = frozenset({SENSITIVE})


@pytest.mark.parametrize(
    ("types", "shared"),
    [
        ([NUMBER, BOOL], None),
        ([NUMBER, BOOL, STRING], STRING),
        ([ANY, NUMBER], NUMBER),
        ([ANY, ListType(STRING)], ANY),
        ([TupleType((NUMBER,)), TupleType((STRING, STRING))], ListType(STRING)),
        ([SetType(STRING), ListType(NUMBER)], ListType(NUMBER)),
        ([ObjectType({"a": NUMBER}), ObjectType({})], MapType(NUMBER)),
        ([ObjectType({"a": NUMBER}), MapType(STRING)], MapType(STRING)),
        ([ObjectType({}), TupleType(())], None),
    ],
)
def test_unify(types, shared):
    assert unify(types) == shared


def test_a_null_takes_the_type():
    assert convert(None, ListType(STRING)) == TypedNull(ListType(STRING))
    with pytest.raises(TemplateError):
        convert(TypedNull(BOOL), NUMBER)


def test_an_unknown_keeps_its_causes_and_what_is_known_of_it():
    given = unknown("a", not_null=True, presence=Presence.SUPPLIED)
    assert convert(given, STRING) == unknown("a", STRING, not_null=True)
    assert convert(given, STRING).presence is Presence.SUPPLIED


def test_marks_stay_on_a_list_item_but_move_to_a_set():
    assert convert((Marked(1, SECRET), 2), ListType(STRING)) == (Marked("1", SECRET), "2")
    assert convert((Marked(1, SECRET), 2), SetType(STRING)) == Marked(("1", "2"), SECRET)


def test_the_error_names_the_place():
    with pytest.raises(TemplateError, match=r"A number is required.* at \.rules\[1\]$"):
        convert({"rules": (1, "x")}, MapType(ListType(NUMBER)))


def test_the_error_names_no_key_of_a_sensitive_value():
    with pytest.raises(TemplateError, match=r" at \[0\]$"):
        convert((Marked({"hunter2": "x"}, SECRET),), ListType(MapType(NUMBER)))


def test_a_resource_has_unknown_absent_attributes():
    wanted = ObjectType({"name": STRING, "zone": STRING}, frozenset({"zone"}))
    assert convert(resource(name=1), wanted) == {"name": "1", "zone": unknown("zone", STRING)}
    assert convert(resource(name=1), MapType(STRING)) == unknown("resource", MapType(STRING), not_null=True)


def test_an_unknown_whose_type_only_the_provider_knows_fits_beside_objects():
    converted = convert(({"a": 1}, unknown("b"), {"a": "x"}), ListType(ANY))
    assert type_of(converted) == ListType(ObjectType({"a": STRING}))
    assert converted == ({"a": "1"}, unknown("b", ObjectType({"a": STRING})), {"a": "x"})
