"""A context in which every name is unknown, as in `tofu validate`.

What fails even here fails for any values. It is how a block with no sure instance is checked.
"""

from policy_gate.hcl.scope import Scope
from policy_gate.terraform.functions import Functions
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown, Value

ANYTHING = Unknown(frozenset({Cause("instance", "any value")}))


class _AllUnknown:
    def __init__(self, functions: Functions) -> None:
        self.call = functions.call

    def lookup(self, name: str) -> Value:
        return ANYTHING


def unknown_scope(functions: Functions) -> Scope:
    return Scope(_AllUnknown(functions), {})
