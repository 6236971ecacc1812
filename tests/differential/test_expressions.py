"""Generated expressions, planned by OpenTofu and evaluated by us.

For a longer run: `python -m tests.differential.test_expressions SEED COUNT`.
It finds a few expressions that only OpenTofu refuses, where a value of no definite type is unified with
structures. We accept those on purpose: without the provider's schema, more of our values have no type.
"""

import sys

from tests.support import tofu
from tests.support.expression_generator import expressions
from tests.support.stacks import comparable, inputs_of, stack_of


def our_answer(expression):
    stack = stack_of(
        f'{tofu.PRELUDE}resource "terraform_data" "e" {{\n input = {{ v = ({expression}) }}\n}}\n'
    )
    return tofu.ERROR if stack.errors else inputs_of(stack)["terraform_data.e"]


def differences(texts):
    """Where OpenTofu refuses the whole plan, as it does for an infinite number, we must refuse too."""
    ours = list(map(our_answer, texts))
    found = []
    for text, got, wanted in zip(texts, ours, tofu.ask_expressions(texts), strict=True):
        if comparable({"": got}) != comparable({"": wanted or tofu.ERROR}):
            found.append(f"{text}\n  OpenTofu: {wanted}\n  ours:     {got}")
    return found


CASES = """
false && ERROR
ERROR && false
ERROR || true
true && ERROR
MAYBE && ERROR
ERROR && MAYBE
MAYBE && false
null && true
false || null
MAYBE || null
false && "x"
false && [ERROR]
true ? 1 : "a${ERROR}"
true ? [1] : ["a", ERROR]
true ? [1] : [for x in [1] : "a${x.a}"]
true ? 1 : (true ? "a${ERROR}" : "b")
true ? "a" : [1][*].a
true ? [{ a = 1 }] : [{ b = "x" }, {}]
true ? { a = 1 } : { a = "x", b = true }
true ? [1, 1] : toset(["a"])
true ? tolist([1]) : ["a"]
true ? 1 : false
true ? [{ a = 1 }, { a = "x" }] : tolist([])
true ? [{ a = 1 }, { a = 2 }] : tolist([])
true ? { a = [1], b = ["x"] } : tomap({})
sum(ID)
contains("a", ID)
index({}, ID)
substr(ID, 0.5, 1)
substr("a", 0.5, 1)
9007199254740993 + 0.25
[1e300, -1e200 / 3, 1e22, 1e-300]
MAYBE ? ERROR : 1
MAYBE ? 1 : 1
MAYBE ? tolist([1]) : tolist([2])
(MAYBE ? 1 : 2) > 0
(MAYBE ? 1 : 2) >= 1
(MAYBE ? 1 : 2) == 3
(MAYBE ? "a" : "b") == null
(MAYBE ? "a" : null) == null
length(MAYBE ? [1] : [2])
length(toset([ID, "a"])) > 0
"ab-${ID}" == "ac-1"
"ab${ID}" == "ac"
[ID, 1] == [ID, 2]
[1, ID] == [2, ID]
ID == 1
ID[*]
[for x in toset([ID, "a"]) : x]
tolist(toset([ID, "a"]))
[for x in [] : x if ERROR]
[for x in split(",", ID) : x if ERROR]
{ for x in ["a", "a"] : x => 1 }
{ (ID) = 1 }
{ a = 1, a = 2 }
[for p in [{ a = "k" }] : { p.a = 1 }]
[for p in [{ a = "k" }] : { (p.a) = 1 }]
try([ID], 1)
can([ID])
try([1, 2]...)
core::try(ERROR, 1)
tolist([null, { a = 1 }])
tomap({ a = null, b = { a = 1 } })
tolist([[], [1], ["a", 2]])
toset([[10], [2], [1e10], [0.00001], [-1.5], [0.5]])
toset([{ a = "b\\n" }, { a = "b" }, { a = "b!" }, { a = null }])
0.1 + 0.2 == 0.3
tostring(0.1 + 0.2)
tostring(1 / 3)
tostring(2 / 3 * 1e200)
tostring(1e-200 / 7)
tostring(1e400)
tostring(1e200 % 7)
tostring(-5.5 % 2)
tostring(1 / 0)
1 / 0 > 1e999
1 / 0 - 1 / 0
0 / 0
5 % 0
[for x in ["1e2", "+1", ".5", "5.", "1p3", "0x1", " 1", "1_0", "", ".", "١"] : try(x + 0, "no")]
issensitive(true ? 1 : sensitive(2))
issensitive(false && sensitive(true))
issensitive({ a = 1 }[sensitive("a")])
issensitive([1][sensitive(0)])
issensitive(toset([sensitive(1)]))
issensitive([for x in [1] : x if sensitive(true)])
length("e${"\\u0301"}") == 1 && "e${"\\u0301"}" == "\\u00e9"
"""


def test_corner_cases_plan_as_in_opentofu():
    text = (
        CASES.replace("MAYBE", '(ID == "a")').replace("ID", "terraform_data.x.id").replace("ERROR", "[][0]")
    )
    assert differences(text.strip().splitlines()) == []


def test_generated_expressions_plan_as_in_opentofu():
    assert differences(expressions(seed=4, count=600)) == []


if __name__ == "__main__":
    sys.stdout.writelines(
        f"{line}\n" for line in sorted(differences(expressions(*map(int, sys.argv[1:]))), key=len)
    )
