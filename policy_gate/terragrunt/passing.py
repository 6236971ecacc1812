"""How a unit's `inputs` and `extra_arguments` reach the variables of its module."""

import re
from collections.abc import Iterable, Sequence
from typing import NoReturn, cast

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import InputError
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Attribute, Body, Literal, Name, TupleOf
from policy_gate.source import Span
from policy_gate.terraform.explain.routes import Route
from policy_gate.terraform.explain.sites import Hop, Outside
from policy_gate.terraform.loading.variables import Given, Setting
from policy_gate.terraform.problems import Problems
from policy_gate.terragrunt.config import Config
from policy_gate.terragrunt.generate import constants
from policy_gate.terragrunt.workdir import Generated, WorkingCopy
from policy_gate.terragrunt.written import Section, Written
from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.pieces import pieces_of
from policy_gate.values.types import ANY, STRING, ListType
from policy_gate.values.value import Unknown, Value, is_null

_NULLS_FILE = ".terragrunt-null-vars.auto.tfvars.json"
_DEPLOYING = ("plan", "apply")
_INTERPOLATION = re.compile(r"(?<!\$)\$\{")
_OPTION = re.compile(r"--?(var-file|var)(?:=(.*))?", re.DOTALL)


class PassedInputs(Outside):
    """Terragrunt puts each input in a `TF_VAR_` variable: a string as it is, and anything else as JSON."""

    def __init__(self, config: Config) -> None:
        self._config, self._inputs, self.snapshot = config, config.inputs, config.snapshot

    def given(self, name: str, takes_expression: bool) -> Given | None:
        givers = self._inputs.givers(name)
        value = unmark_deep(self._inputs.value(name))[0] if givers else None
        if is_null(value):
            return None
        if type(value) is Unknown and takes_expression and value.type is STRING:
            value = Unknown(value.causes, presence=value.presence)
        elif type(value) is str and takes_expression:
            value = _INTERPOLATION.sub("$${", value)
        elif not takes_expression and not isinstance(value, str | Unknown):
            value = self._config.functions.call("jsonencode", [value])
        span = givers[-1].span
        attribute = Attribute(*span, name, Name(*span, name))
        return Given(_as_json(value), span.file.path, attribute, Scope(self, {}))

    def add_nulls(self, copy: WorkingCopy) -> None:
        """A variable cannot hold a null, so those go in a file, and win over more than other inputs do."""
        inputs = self._inputs
        nulls = {
            name: (inputs.givers(name)[-1].span, None) for name in inputs.names if is_null(inputs.value(name))
        }
        for span, _ in nulls.values():
            tree = Body(*span, constants(nulls), [])
            copy.files.generated[copy.files.module.join(_NULLS_FILE)] = Generated(b"", tree, span.file.path)
            return

    def named(self, name: str, route: Route) -> Iterable[Hop]:
        return self._inputs.hops(name, route)

    def may_lack(self, name: str) -> bool:
        return self._inputs.may_lack(name)

    def lookup(self, name: str) -> Value:
        return self._inputs.value(name)

    def call(self, name: str, arguments: list[Value]) -> NoReturn:
        raise TemplateError("A function cannot be called here")


def _as_json(value: Value) -> Value:
    """JSON has no sets, lists or maps: only tuples and objects."""
    if isinstance(value, tuple):
        return tuple(map(_as_json, value))
    if isinstance(value, dict) and not hasattr(value, "absent"):
        return {name: _as_json(item) for name, item in value.items()}
    return None if is_null(value) else value


class ExtraArguments:
    """What the blocks for `plan` and `apply` add to Terraform's command line and environment."""

    def __init__(self, config: Config, copy: WorkingCopy, problems: Problems) -> None:
        self.environment: list[Setting] = []
        self.arguments: list[Setting] = []
        self.workspaces: dict[str, str] = {}  # by command
        self.moves_data = False  # it sets TF_DATA_DIR
        self._config, self._copy, self._problems = config, copy, problems
        self._only_for: str | None = None  # of the block that is being read
        for section in config.launching.extra_arguments.values() if config.launching else ():
            commands = [each for each in _DEPLOYING if each in section.texts("commands")]
            self._only_for = commands[0] if len(commands) == 1 else None
            if commands:
                self._add(section)

    @property
    def differ(self) -> bool:
        """Whether the two commands may get other values."""
        is_split = any(each.only_for for each in (*self.environment, *self.arguments))
        return is_split or self.workspaces.get("plan") != self.workspaces.get("apply")

    def _add(self, section: Section) -> None:
        if written := section.get("arguments"):
            self._add_arguments(written)
        for kind in ("required_var_files", "optional_var_files"):
            for path in reversed(dict.fromkeys(reversed(section.texts(kind)))):
                self._add_file(path, section.arguments[kind].span, is_optional=kind == "optional_var_files")
        for name, each in written.members().items() if (written := section.get("env_vars")) else ():
            if name.startswith("TF_VAR_"):
                variable = name.removeprefix("TF_VAR_")
                given = _given(variable, each.as_type(STRING), each.span)
                self.environment.append(Setting((variable, given), self._only_for))
            elif name == "TF_WORKSPACE":
                commands = [self._only_for] if self._only_for else _DEPLOYING
                self.workspaces |= dict.fromkeys(commands, str(each.known(STRING)))
            elif name == "TF_DATA_DIR":
                self.moves_data = True
            elif name.startswith("TF_CLI_ARGS") and "-var" in str(each.known(STRING)):
                hint = "Move them to `arguments`."
                raise located(
                    InputError(f"{name} sets variables, which the gate does not read", hint), each.span
                )

    def _add_arguments(self, written: Written) -> None:
        items = written.as_type(ListType(STRING))
        if not isinstance(items, tuple):
            raise written.unknown_error(items)
        pending = iter(zip(cast(Sequence[Value], items), _spans(written, len(items)), strict=True))
        for item, span in pending:
            start = _start(item)
            option = _OPTION.fullmatch(start)
            if causes_in(item) and not (option and option[2] is not None):
                if "=" in start or (start.startswith("-") and not "var-file".startswith(start.lstrip("-"))):
                    continue
                raise written.unknown_error(item)
            if option is None:
                continue
            value = option[2]
            if value is None:
                item, span = next(pending, ("", span))
                value = _start(item)
            name, equals, text = value.partition("=")
            if causes_in(item) and not (option[1] == "var" and equals):
                raise written.unknown_error(item)
            if option[1] == "var-file":
                self._add_file(value, span, is_optional=False)
            elif equals:
                unknown = Unknown(causes_in(item), ANY, not_null=True)
                given = _given(name, unknown if unknown.causes else text, span)
                self.arguments.append(Setting((name, given), self._only_for))
            else:
                self._problems.withheld += _spans(written, len(items))
                raise TemplateError("-var takes NAME=VALUE", span)

    def _add_file(self, written: str, span: Span, *, is_optional: bool) -> None:
        """Terraform looks for a relative path in the working folder, but Terragrunt in the unit's."""
        repository, copy = self._config.session.repository, self._copy
        try:
            place = repository.locate(self._config.folder, written)
            if is_optional and repository.kind(place) is None:
                return
            path = copy.place_of(written) if written.startswith("/") else copy.files.module.join(written)
            if path is None or copy.tree.kind(path) != "file":
                raise InputError(f"There is no variable file {copy.shown(path) if path else written}")
        except InputError as error:
            raise located(error, span) from None
        self.arguments.append(Setting(path, self._only_for))


def _start(text: Value) -> str:
    """As much of a string as is known from its beginning."""
    first = next(iter(pieces_of(text)), "") if isinstance(text, str | Unknown) else ""
    return first if isinstance(first, str) else ""


def _spans(written: Written, count: int) -> list[Span]:
    listed = written.expression
    return [item.span for item in listed.items] if type(listed) is TupleOf else [written.span] * count


def _given(name: str, value: Value, span: Span) -> Given:
    return Given(value, span.file.path, Attribute(*span, name, Literal(*span, value)))
