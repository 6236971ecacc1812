"""Bring up to date what a checkout compiles ahead of time: the parser's table, the rules and the bytecode.

Nothing depends on it but speed. It does little when little has changed.
"""

import compileall
import shutil
import sys
from pathlib import Path

from policy_gate.errors import GateError
from policy_gate.hcl.grammar import has_table, write_table
from policy_gate.policysets.builtin import builtin_set, library_set
from policy_gate.rego.compile.for_wheel import ship_sets
from policy_gate.rego.compile.shipped import read_shipped_set
from policy_gate.rego.compile.stored import Member
from policy_gate.rego.opa.binary import GENERATED


def precompile_checkout() -> None:
    compileall.compile_dir(GENERATED.parent, quiet=2)  # Python will not, if it is told to write no bytecode
    if not has_table(GENERATED):
        write_table(GENERATED)
    opa = shutil.which("opa", path=GENERATED) or shutil.which("opa")
    try:
        rules, library = builtin_set(), library_set()
        if opa and not read_shipped_set(Member.of(rules).key(Member.of(library, is_library=True))):
            ship_sets([rules], library, Path(opa), GENERATED)
    except GateError as error:  # a rule that is being edited stops no install
        print(f"The built-in rules were not compiled ahead of time: {error}", file=sys.stderr)


if __name__ == "__main__":
    precompile_checkout()
