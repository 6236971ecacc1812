"""Terragrunt's own functions. Those that would run a program or ask a server give an unknown."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Protocol

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import InputError
from policy_gate.model.snapshot import UNIT_FILES
from policy_gate.source import SourceFile, decode_text
from policy_gate.terraform.explain.routes import plain
from policy_gate.terraform.explain.sites import Frame
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.functions.files.paths import files_named
from policy_gate.terraform.loading.files import parse
from policy_gate.terraform.loading.forms import CONSTANTS
from policy_gate.terraform.loading.variables import assignments
from policy_gate.terragrunt.inputs import deep_merged
from policy_gate.terragrunt.repository import TOP, WIDEN, folder_of, way
from policy_gate.terragrunt.session import Session
from policy_gate.terragrunt.written import Written
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in, survey, unknown_from, unmark_deep
from policy_gate.values.marks import Cause
from policy_gate.values.types import ANY, BOOL, STRING, ListType, Type
from policy_gate.values.value import ListValue, Presence, Unknown, Value, is_null, with_marks

_TEXTS = ListType(STRING)
NEVER_RUN: Mapping[str, Type] = {
    "run_cmd": STRING,
    "sops_decrypt_file": STRING,
    "get_aws_account_alias": STRING,
    "get_aws_account_id": STRING,
    "get_aws_caller_identity_arn": STRING,
    "get_aws_caller_identity_user_id": STRING,
    # These depend on how, where and with which version Terragrunt is started.
    "get_platform": STRING,
    "get_terraform_command": STRING,
    "get_terraform_cli_args": _TEXTS,
    "get_working_dir": STRING,
    "get_default_retryable_errors": _TEXTS,
    "mark_glob_as_read": _TEXTS,
    "constraint_check": BOOL,
}
# Terragrunt has these only in some versions, or with an experiment on.
_UNSURE = frozenset(
    "base64gunzip cidrcontains deep_merge ephemeralasnull issensitive nonsensitive plantimestamp "  # noqa: SIM905
    "templatestring urldecode".split()
)
_TOPS = (TOP, f"{TOP}/")
_READING_TEXT = frozenset(
    "basename endswith length regex regexall replace split startswith strcontains substr".split()  # noqa: SIM905
)
_COMMANDS = {
    "get_terraform_commands_that_need_vars": "apply console destroy import plan push refresh",
    "get_terraform_commands_that_need_locking": "apply destroy import plan refresh taint untaint",
    "get_terraform_commands_that_need_input": "apply import init plan refresh",
    "get_terraform_commands_that_need_parallelism": "apply plan destroy",
}


class Caller(Protocol):
    """The file in which a function is called."""

    session: Session
    folder: str
    functions: Functions

    def included_folders(self) -> dict[str, str]: ...

    def read_config(self, path: str) -> Value: ...


def call(caller: Caller, name: str, arguments: list[Value]) -> Value:
    if name in _READING_TEXT and _is_only_top(arguments):
        unnamed = Unknown(frozenset({Cause("function", f"{name}()")}), STRING, not_null=True)
        return caller.functions.call(name, [unnamed if each in _TOPS else each for each in arguments])
    if name in NEVER_RUN:
        files_given(caller, tuple(arguments))  # so that a change to one is a change to the unit
        causes = frozenset({Cause("function", f"{name}()")})
        presence = Presence.NOT_NULL if name == "run_cmd" else Presence.SET
        return Unknown(causes, NEVER_RUN[name], not_null=True, presence=presence)
    if name in _COMMANDS:
        return ListValue(_COMMANDS[name].split(), STRING)
    if name == "deep_merge":
        maps: list[Value] = [{}, *(each for each in arguments if not is_null(each))]
        survey(tuple(maps))  # which bounds the merge
        return reduce(deep_merged, maps)
    if name == "contains" and len(arguments) == 2 and is_null(arguments[1]):  # only OpenTofu refuses that
        return Unknown(frozenset({Cause("function", "contains()")}), BOOL, not_null=True)
    if name not in _FUNCTIONS:
        return caller.functions.call(name, arguments)
    body, least, most = _FUNCTIONS[name]
    if not least <= len(arguments) <= most:
        count = f"{least} to {most} arguments" if least < most else ("no arguments", "one argument")[most]
        raise TemplateError(f"{name}() takes {count}")
    # A default is passed on as it is, and need not be known.
    named, marks = unmark_deep(tuple(arguments[:1]))
    if causes_in(named):
        return unknown_from(*arguments, of_type=ANY if name == "read_terragrunt_config" else STRING)
    if any(map(is_null, arguments[: 1 if name == "read_terragrunt_config" else None])):
        raise TemplateError(f"{name}() cannot take null")
    first = [convert(plain(each), STRING) for each in arguments[:1]]
    return with_marks(body(caller, *first, *arguments[1:]), marks)


def risks_of(name: str, result: Value) -> frozenset[Cause]:
    """A file is read as a whole, so a variable that is not set or a program that fails spoils all of it."""
    if name == "read_terragrunt_config":
        return frozenset(each for each in causes_in(result) if each.kind in ("environment", "function"))
    return frozenset([Cause("function", f"{name}()")] if name in _UNSURE or name.startswith("assume") else ())


def _is_only_top(arguments: list[Value]) -> bool:
    """The checkout's own path is no part of the repository. Beside a longer path, it is only a prefix."""
    paths = [each for each in arguments if isinstance(each, str) and TOP in each]
    return len(paths) == 1 and paths[0] in _TOPS


def files_given(caller: Caller, value: Value) -> dict[str, bytes]:
    """The files that the value's texts name, for a program that starts in the unit's folder."""
    return files_named(caller.session.repository.seen_from(caller.folder), _texts(value))


def _texts(marked: Value) -> Iterator[str]:
    value = plain(marked)
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ():
        yield from _texts(item)


def _find_in_parent_folders(caller: Caller, name: str = "", fallback: Value = None) -> Value:
    repository, folder = caller.session.repository, caller.folder
    while folder != ".":
        folder = folder_of(folder)
        for each in [name] if name else UNIT_FILES:
            path = posixpath.normpath(f"{folder}/{each}")
            # A commit has no .git, which is one way to find the top.
            if repository.kind(path) or (path == ".git" and repository.is_whole):
                return repository.absolute(path)
    missing = f'There is no "{name or UNIT_FILES[-1]}" in the folders above'
    if not repository.is_whole:
        raise InputError(f"{missing} that may be read", WIDEN)
    if fallback is None:
        raise TemplateError(missing)
    return convert(fallback, STRING)


def _included_folder(caller: Caller, name: str | None = None) -> str:
    folders = caller.included_folders()
    if len(folders) < 2:
        return next(iter(folders.values()), caller.folder)
    if name not in folders:
        raise TemplateError(f"With several includes, the call must name one: {', '.join(folders)}")
    return folders[name]


def _repo_root(caller: Caller) -> str:
    repository = caller.session.repository
    if repository.is_whole:
        return repository.absolute(".")
    if repository.absolute(".") == TOP:
        raise InputError("The unit is in no git repository, so its top is not known", WIDEN)
    return TOP


def _own_folder(caller: Caller) -> str:
    return caller.session.repository.absolute(caller.folder)


def _get_env(caller: Caller, name: str, default: Value = None) -> Value:
    return caller.session.environment(name, None if default is None else convert(default, STRING))


def _read_terragrunt_config(caller: Caller, written: str, *default: Value) -> Value:
    repository = caller.session.repository
    place = repository.locate(caller.folder, written)
    if path := repository.config_at(place):
        return caller.read_config(path)
    if not default:
        raise TemplateError(f"There is no Terragrunt file at {repository.snapshot.shown(place)}")
    return default[0]


def _read_tfvars_file(caller: Caller, written: str) -> Value:
    session = caller.session
    path = session.repository.locate(caller.folder, written)
    shown = session.repository.snapshot.shown(path)
    if session.repository.kind(path) != "file":
        raise TemplateError(f"There is no variable file {shown}")
    if path not in session.variable_files:
        file = session.sources[shown] = SourceFile(shown, decode_text(session.repository.read(path), shown))
        frame, attributes = Frame(CONSTANTS, {}), assignments(parse(file)).attributes
        session.variable_files[path] = {name: Written.of(each, frame) for name, each in attributes.items()}
    values = {name: each.value for name, each in session.variable_files[path].items()}
    return caller.functions.call("jsonencode", [values])


def _mark_as_read(caller: Caller, written: str) -> Value:
    """Reading it makes a change to the file a change to the unit."""
    repository = caller.session.repository
    if repository.kind(path := repository.locate(caller.folder, written)) == "file":
        repository.read(path)
    return written


# Each with the least and the most arguments that it takes.
_FUNCTIONS: Mapping[str, tuple[Callable[..., Value], int, int]] = {
    "find_in_parent_folders": (_find_in_parent_folders, 0, 2),
    "path_relative_to_include": (lambda at, *name: way(_included_folder(at, *name), at.folder), 0, 1),
    "path_relative_from_include": (lambda at, *name: way(at.folder, _included_folder(at, *name)), 0, 1),
    "get_parent_terragrunt_dir": (
        lambda at, *name: at.session.repository.absolute(_included_folder(at, *name)),
        0,
        1,
    ),
    "get_terragrunt_dir": (_own_folder, 0, 0),
    "get_original_terragrunt_dir": (lambda at: at.session.repository.absolute(at.session.unit), 0, 0),
    "get_repo_root": (_repo_root, 0, 0),
    "get_path_from_repo_root": (lambda at: posixpath.relpath(_own_folder(at), _repo_root(at)), 0, 0),
    "get_path_to_repo_root": (lambda at: posixpath.relpath(_repo_root(at), _own_folder(at)), 0, 0),
    "get_terragrunt_source_cli_flag": (lambda at: "", 0, 0),
    "get_env": (_get_env, 1, 2),
    "read_terragrunt_config": (_read_terragrunt_config, 1, 2),
    "read_tfvars_file": (_read_tfvars_file, 1, 1),
    "mark_as_read": (_mark_as_read, 1, 1),
}
