"""Whether a policy set can work as a hook. RFS silently ignores one that gives no result."""

import re
from collections.abc import Iterator

from policy_gate.archives.zips import read_zip
from policy_gate.errors import GateError, PolicyError
from policy_gate.limits import MIB, Limits
from policy_gate.model.policy import PolicySet
from policy_gate.rego.program.model import Entry, Program, Unit
from policy_gate.rego.program.printer import path_text
from policy_gate.rego.tree import DataPath

_MOST_FILES, _LONGEST_NAME, _LONGEST_PATH = 100, 255, 2048
_MOST_NAMED = 5
_OWN_INPUT = (
    "Huawei does not document a hook's input, so rules written for the gate's input cannot run there."
)
_IMPORTS_V1 = re.compile(rb"(?m)^\s*import\s+rego\.v1\b")


def require_hook(policies: PolicySet, program: Program) -> list[GateError]:
    """Returns warnings about what RFS's documents leave open."""
    hook = next((entry for entry in program.entries.values() if entry.kind == "hook"), None)
    if hook is None:
        message = (
            "The set has no hook_result in the package policy, so RFS would let every deployment through"
        )
        raise PolicyError(message, f"{_OWN_INPUT} Write the hook as a set of its own.", policies.source)
    namespace = hook.paths[0][:1]
    own = [unit for unit in program.code.units if unit.path[:1] == namespace]
    for unit in own:
        if foreign := [path for path in unit.needs if path[:1] != namespace]:
            message = f"This needs {_written(foreign[0])}, which the gate provides and RFS does not have"
            raise PolicyError(
                message,
                f"{_OWN_INPUT} Keep the hook, and its tests, free of the gate's library.",
                unit.file,
                unit.rows[0],
            )
    on_our_input = tuple(f"Rule {rule_id}: " for rule_id in program.rules)  # which is not what RFS gives
    general = [each for each in program.warnings if not each.message.startswith(on_our_input)]
    return [*general, *_doubts(policies, program, hook, own)]


def require_within_limits(packed: bytes, name: str, limits: Limits) -> None:
    files = read_zip(packed, name, limits).files
    amounts = [
        ("The zip's size in bytes", len(packed), MIB),
        ("The zip's unpacked size in bytes", sum(map(len, files.values())), MIB),
        ("The number of files", len(files), _MOST_FILES),
        ("The length of the longest path", max(len(path.encode()) for path in files), _LONGEST_PATH),
        (
            "The length of the longest name",
            max(len(step) for path in files for step in path.encode().split(b"/")),
            _LONGEST_NAME,
        ),
    ]
    for what, amount, most in amounts:
        if amount > most:
            raise PolicyError(f"{what} is {amount:,}, and RFS takes {most:,} at most for a hook", file=name)
    for path, content in files.items():
        try:
            content.decode()
        except UnicodeDecodeError:
            raise PolicyError(f"{path} is not UTF-8, as every file of a hook must be", file=name) from None


def _doubts(policies: PolicySet, program: Program, hook: Entry, own: list[Unit]) -> Iterator[PolicyError]:
    reached = program.code.reachable(hook.paths)
    unasked = [
        rule_id
        for rule_id, entry in program.entries.items()
        if not any(unit.path[: len(part.path)] == part.path for part in entry.parts for unit in reached)
    ]
    if unasked:
        yield PolicyError(f"RFS asks only hook_result, which does not use these rules: {_some(unasked)}")
    read = {path for unit in reached for path in unit.needs if not program.code.reachable([path])}
    if data := sorted(_written(path[1:]) for path in read):
        message = f"It is not documented whether RFS loads data files, and the hook reads {_some(data)}"
        yield PolicyError(
            message, "Write the values in Rego. If hook_result is undefined, RFS may deploy anyway."
        )
    if function := next(filter(_is_function, own), None):
        message = "RFS's documents rule out custom functions, which may mean those written in Rego too"
        yield PolicyError(message, None, function.file, function.rows[0])
    sources = {path: text for path, text in policies.files.items() if path.endswith(".rego")}
    if unversioned := sorted(path for path, text in sources.items() if not _IMPORTS_V1.search(text)):
        message = f"RFS's version of OPA is not documented, and it may not parse {_some(unversioned)}"
        yield PolicyError(message, "Add `import rego.v1`, as Huawei's examples do.")


def _is_function(unit: Unit) -> bool:
    return unit.text.startswith(f"{path_text(unit.path)}(")


def _written(path: DataPath) -> str:
    return ".".join(("data", *path))


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
