"""Marks the variables that are given a secret by a file that git tracks."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError
from policy_gate.gate.search.targets import Target
from policy_gate.model.stack import AttributePath, Entity, Explainer, GivenSecret, Hole, Json, Stack
from policy_gate.model.variables import GivenVariables, VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, reporting_root, repository_of
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_at, secret_paths
from policy_gate.values.marks import Cause
from policy_gate.values.pieces import as_sent

FIELD = "committed_secret"

# Listing the index refreshes nothing, so no hook or filter runs. It could only start the monitor.
_LIST_TRACKED = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z")
_NAMES_A_PASSWORD = re.compile(r"(?i)(passw(or)?d|pwd)$")
# A service keeps these keys and hands out their IDs. An API key may itself be a UUID.
_NAMES_A_KEPT_KEY = re.compile(
    r"(?i)kms|cmk|csms|(encryption|master|sign(ing|ature)?|cert(ificate)?|ssl|tls)[_-]?key$"
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PATH = re.compile(r"(~|\.{0,2})/[\w./-]*[./][\w-]+")
_LIKE_BASE64 = re.compile(r"(?=(?:[^A-Z]*[A-Z]){6})[A-Za-z0-9/]{20,}")


class TrackedFiles:
    """Asks git once about each repository, however many stacks it holds."""

    def __init__(self, environment: Environment) -> None:
        # A git hook sets these for its own repository, which need not be the file's.
        elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        variables = {name: value for name, value in environment.variables.items() if name not in elsewhere}
        self._listing = cache(partial(_list_tracked, variables=variables))

    def includes(self, target: Target, given: GivenVariables, source: str) -> bool:
        """`source` is a variable file, as reports show it. Raises `InputError` if git cannot say."""
        if target.is_committed(source):
            return True
        path = _local_path(source, target, given)
        top = path and repository_of((path := path.resolve()).parent)
        return bool(path and top and os.fsencode(path.relative_to(top).as_posix()) in self._listing(top))

    def forget(self) -> None:
        self._listing.cache_clear()


def mark_committed_secrets(stack: Stack, is_tracked: Callable[[str], bool]) -> None:
    """git is asked only about a file that holds a secret. If it cannot answer, the field is unknown."""

    @cache
    def is_committed(source: str) -> bool | None:
        try:
            return is_tracked(source)
        except InputError as error:
            stack.warnings.append(error.replaced(file=source))
            return None

    uses = cache(lambda: _given_secrets(stack))
    for name, value in stack.given.items():
        variable = stack.entities.get(f"var.{name}")
        if variable is None or value.source not in stack.sources:
            continue
        secrets = [(text, frozenset[Cause]()) for text in _named_secrets(variable)]
        secrets = secrets or _used_secrets(variable, uses(), stack.explainer)
        if value.source.endswith(".hcl"):  # a Terragrunt input may fetch its secret from elsewhere
            secrets = [each for each in secrets if each[0] in stack.sources[value.source].text]
        if not secrets or (answer := is_committed(value.source)) is False:
            continue
        doubts = [causes for _, causes in secrets]
        if answer and not all(doubts):
            variable.values[FIELD] = True
        else:
            causes = frozenset[Cause]().union(*doubts) if answer else {Cause("function", "git ls-files")}
            variable.holes = [*variable.holes, Hole((FIELD,), frozenset(causes))]


def _named_secrets(variable: Entity) -> set[str]:
    """Under a name such as `encryption_key`, an ID or a path only says where the key is."""
    value = variable.values.get("value")
    if type(value) is int and _NAMES_A_PASSWORD.search(variable.name):  # but `max_tokens` is a count
        value = str(value)
    texts = (text for _, text in _secrets_in({variable.name: value}))
    is_key = variable.name.lower().endswith("key")
    return {text for text in texts if not (is_key and _points_to_key(variable.name, text))}


def _points_to_key(name: str, text: str) -> bool:
    if _UUID.fullmatch(text):
        return bool(_NAMES_A_KEPT_KEY.search(name))
    return bool(_PATH.fullmatch(text)) and not _LIKE_BASE64.fullmatch(text)


def _used_secrets(
    variable: Entity, used: list[GivenSecret], explainer: Explainer
) -> list[tuple[str, frozenset[Cause]]]:
    place = explainer.place(variable.address, (FIELD,)) if used else None
    line = place and place.attribute
    return [
        (text, doubts)
        for at, text, doubts in used
        if line and at.file is line.file and line.start <= at.start < line.end
    ]


def _given_secrets(stack: Stack) -> list[GivenSecret]:
    """What the secrets of resources and providers are made of, whatever the variables are named."""
    found, harmless = [], set[str]()
    for user in stack.entities.values():
        if user.section in ("resources", "providers"):
            paths = secret_paths(user.values, harmless)
            paths += [hole.path for hole in user.holes if _may_hold_secret(user, hole)]
            found += [each for path in paths for each in stack.explainer.given_secrets(user.address, path)]
    return found


def _may_hold_secret(user: Entity, hole: Hole) -> bool:
    return is_secret_at(user.values, hole.path) or bool(embedded_secrets(as_sent(hole.pieces)))


def _secrets_in(values: dict[str, Json]) -> Iterator[tuple[AttributePath, str]]:
    for path in secret_paths(values, set()):
        value: Any = values
        for step in path:
            value = value[step]
        yield from ((path, text) for text in _texts(value))


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str) and value:
        yield value


def _local_path(source: str, target: Target, given: GivenVariables) -> Path | None:
    """Of the variable file that reports show under this name, if it was read from the disk."""
    for named, loaded in zip(target.variables, given.options, strict=False):
        if isinstance(loaded, VariableFile) and loaded.name == source:
            return Path(native(named)) if isinstance(named, str) and not is_remote(named) else None
    if isinstance(target.template, str) and not is_remote(target.template):
        top = reporting_root(Path(native(target.template)).resolve())
        return top / native(source) if top and (top / native(source)).is_file() else None
    return None


def _list_tracked(repository: Path, variables: dict[str, str]) -> set[bytes]:
    try:
        done = subprocess.run(
            _LIST_TRACKED,
            cwd=repository,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=variables,
            check=False,
        )
    except OSError as error:
        reason = f"Cannot run git: {error.strerror}"
    else:
        if done.returncode == 0:
            return set(done.stdout.split(b"\0"))
        reason = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
    raise InputError("The file holds a secret, and git cannot say whether it tracks the file", reason)
