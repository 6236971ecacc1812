"""Names, errors, and the answers that we refuse to guess."""

import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError
from policy_gate.values.marks import SENSITIVE, Cause
from policy_gate.values.value import Unknown
from tests.terraform.functions.harness import Evaluator

evaluate = Evaluator({"uses.tftpl": b"one\n${lookup({}, key)}"})


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('uper("a")', 'Did you mean "upper"?'),
        ('core::lenght("a")', 'Did you mean "length"?'),
        ('list("a")', "Write tolist([...])."),
        ("other::zzzz()", None),
    ],
)
def test_an_unknown_name_is_an_error_with_a_suggestion(text, hint):
    with pytest.raises(TemplateError, match="no function named") as caught:
        evaluate(text)
    assert caught.value.hint == hint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("upper()", "upper(): It takes 1 argument, not 0"),
        ("max()", "max(): It takes at least 1 argument, not 0"),
        ('split(",", null)', "split(): Argument 2 is invalid. It must not be null"),
        ("keys([])", "keys(): Argument 1 is invalid. It must be a map or an object, not tuple"),
        ('lookup({}, "env")', 'lookup(): There is nothing at the key "env", and no default'),
        (
            'yamldecode("a: 1\\nb: !Ref c")',
            "yamldecode(): On line 2 of the YAML text, a tag is not supported",
        ),
    ],
)
def test_an_error_names_the_function_and_the_cause(text, message):
    with pytest.raises(TemplateError) as caught:
        evaluate(text)
    assert str(caught.value) == f"main.tf:1: {message}"


@pytest.mark.parametrize(
    "text",
    [
        "timestamp()",
        "plantimestamp()",
        "uuid()",
        'bcrypt("a")',
        'provider::aws::arn_parse("a")',
        'provider::aws::west::arn_parse("a")',
        'abspath("a")',
        'pathexpand("~/a")',
        'urldecode("%ff")',
        'textencodebase64("a", "IBM037")',
        'textdecodebase64("yg==", "windows-1255")',
        'textencodebase64("€", "GBK")',
        'cidrhost("::ffff:10.0.0.0/120", 1)',
        'timeadd("9999-12-31T23:00:00Z", "2h")',
    ],
)
def test_what_cannot_be_answered_exactly_is_unknown(text):
    result = evaluate(text)
    assert isinstance(result, Unknown)
    assert result.causes == {Cause("function", f"{text.partition('(')[0]}()")}


def test_a_provider_function_of_a_secret_is_sensitive():
    assert SENSITIVE in evaluate('provider::a::b([sensitive("x")])').marks


@pytest.mark.parametrize(
    "text",
    [
        'lookup({}, sensitive("hunter2"))',
        "lookup({}, var.fleeting)",
        "file(var.fleeting)",
        'tonumber(sensitive("hunter2"))',
        'parseint(sensitive("hunter2"), 10)',
        'format(sensitive("%hunter2"))',
        'format("%d", sensitive("hunter2"))',
        'regex(sensitive("(hunter2"), "")',
        'cidrhost(sensitive("hunter2"), 1)',
        'base64decode(sensitive("hunter2"))',
        'jsondecode(sensitive("hunter2"))',
        'yamldecode(sensitive("a: hunter2: c"))',
        'yamldecode(sensitive("*hunter2"))',
        "transpose(sensitive({ hunter2 = 1 }))",
        "tomap(sensitive({ a = [1], hunter2 = 1 }))",
        'file(sensitive("hunter2"))',
        'file(sensitive("../hunter2"))',
        'filemd5(sensitive("/hunter2"))',
        'fileset(".", sensitive("../hunter2/*"))',
        'templatestring(sensitive("$${hunter2}"), {})',
        'templatefile("uses.tftpl", { key = sensitive("hunter2") })',
        'templatefile("uses.tftpl", sensitive({ key = "hunter2" }))',
        'provider::terraform::decode_tfvars(sensitive("hunter2 = 1\\nhunter2 = 2"))',
    ],
)
def test_an_error_never_quotes_a_sensitive_value(text):
    with pytest.raises(GateError) as caught:
        evaluate(text)
    assert "hunter2" not in f"{caught.value} {caught.value.hint}"


def test_an_error_in_a_template_file_is_placed_there():
    with pytest.raises(TemplateError) as caught:
        evaluate('templatefile("uses.tftpl", { key = "k" })')
    assert (caught.value.file, caught.value.line) == ("uses.tftpl", 2)


def test_an_error_in_a_template_string_is_placed_at_the_call():
    with pytest.raises(TemplateError, match=r'main\.tf:1: templatestring\(\): Line 2 .* no variable "a"'):
        evaluate('templatestring("\\n$${a}", {})')
