"""A file's settings as another file sees them, with all that Terragrunt gives for what is not written."""

from collections.abc import Callable, Mapping

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import did_you_mean
from policy_gate.hcl.scope import Lazy
from policy_gate.terragrunt.merging import HOOKS, Launching
from policy_gate.terragrunt.written import Section, Written
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown, Value


def _each(value: Value, names: str) -> dict[str, Value]:
    return dict.fromkeys(names.split(), value)


# These keys exist in any case, so `try` and `lookup` do not fall back on them.
UNWRITTEN: Mapping[str, Mapping[str, Value]] = {
    "file": {
        **_each(None, "dependencies iam_assume_role_duration inputs locals"),
        **_each({}, "dependency feature"),
        **_each("", "download_dir iam_role iam_assume_role_session_name iam_web_identity_token"),
        **_each("", "terraform_binary terraform_version_constraint terragrunt_version_constraint"),
    },
    "terraform": _each(None, "source include_in_copy exclude_from_copy copy_terraform_lock_file"),
    "extra_arguments": _each(None, "arguments env_vars optional_var_files required_var_files"),
    "hook": _each(None, "if run_on_error suppress_stdout working_dir"),
    "error_hook": _each(None, "suppress_stdout working_dir"),
    "exclude": _each(False, "exclude_dependencies no_run"),
    "remote_state": {
        **_each(None, "encryption generate"),
        **_each(False, "disable_init disable_dependency_optimization"),
    },
    "generate": {
        **_each(False, "disable disable_signature"),
        "comment_prefix": "# ",
        "hcl_fmt": None,
        "if_disabled": "skip",
    },
    "dependency": {
        **_each(None, "enabled inputs mock_outputs mock_outputs_allowed_terraform_commands"),
        **_each(None, "mock_outputs_merge_with_state mock_outputs_merge_strategy_with_state"),
    },
}


class Members(Lazy):
    """An object of which a reference evaluates only the member that it names."""

    def __init__(self, what: str, members: Mapping[str, Callable[[], Value | Lazy]]) -> None:
        self._what, self._members = what, members

    @classmethod
    def of(cls, what: str, members: Mapping[str, Written]) -> "Members":
        return cls(what, {name: value_of(each) for name, each in members.items()})

    def step(self, key: str | int) -> Value | Lazy:
        if str(key) not in self._members:
            raise TemplateError(f'{self._what} has no "{key}"', hint=did_you_mean(str(key), self._members))
        return self._members[str(key)]()

    def force(self) -> Value:
        found = {name: member() for name, member in self._members.items()}
        return {name: each.force() if isinstance(each, Lazy) else each for name, each in found.items()}


class DependencyMembers(Members):
    def step(self, key: str | int) -> Value | Lazy:
        """Older versions give the other unit's inputs by name, so `try` must not fall back there."""
        is_unsure = key == "inputs"
        return (
            Unknown(frozenset({Cause("dependency", f"{self._what}.inputs")}))
            if is_unsure
            else super().step(key)
        )


def value_of(written: Written) -> Callable[[], Value]:
    return lambda: written.value


def unwritten(kind: str) -> dict[str, Callable[[], Value | Lazy]]:
    def constant(value: Value) -> Callable[[], Value]:
        return lambda: value

    return {name: constant(value) for name, value in UNWRITTEN[kind].items()}


def section_view(kind: str, section: Section | None) -> Value:
    return {**UNWRITTEN[kind], **section.values()} if section else None


def terraform_view(launching: Launching | None) -> Value:
    if launching is None:
        return None
    named = {("extra_arguments", name): each for name, each in launching.extra_arguments.items()}
    blocks: dict[str, dict[str, Value]] = {kind: {} for kind in ("extra_arguments", *HOOKS)}
    for (kind, name), each in {**named, **launching.hooks}.items():
        blocks[kind][name] = {**UNWRITTEN.get(kind, UNWRITTEN["hook"]), **each.values(), "name": name}
    return {**UNWRITTEN["terraform"], **launching.section.values(), **blocks}
