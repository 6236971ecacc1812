"""One Terragrunt file as it is read for one unit: what its names mean, and what it says with its includes."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple, Protocol

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import InputError, did_you_mean
from policy_gate.hcl.scope import Fallible, Lazy, Scope
from policy_gate.hcl.syntax import Body, Call, Expression
from policy_gate.model.snapshot import TEMPLATE_SUFFIXES
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.terraform.explain.ingredients import contents
from policy_gate.terraform.explain.routes import Route, Wildcard, plain
from policy_gate.terraform.explain.sites import Definition, Frame, Hop, Outside, Replay
from policy_gate.terraform.functions import Functions
from policy_gate.terragrunt import functions
from policy_gate.terragrunt.inputs import Inputs, Layer
from policy_gate.terragrunt.merging import Generating, Launching, sections_of
from policy_gate.terragrunt.repository import folder_of
from policy_gate.terragrunt.schema import OTHER_BLOCKS, checked_body
from policy_gate.terragrunt.session import Session
from policy_gate.terragrunt.views import (
    UNWRITTEN,
    DependencyMembers,
    Members,
    section_view,
    terraform_view,
    unwritten,
    value_of,
)
from policy_gate.terragrunt.written import Section, Written
from policy_gate.values.convert import convert
from policy_gate.values.deep import type_of
from policy_gate.values.marks import Cause
from policy_gate.values.value import Presence, Unknown, Value, is_null

_VALUES_FILE = "terragrunt.values.hcl"
_LAID_OVER = (*TEMPLATE_SUFFIXES, *VARIABLE_SUFFIXES)
NAMES = ("local", "include", "dependency", "feature", "values")


class Outputs(Protocol):
    """The outputs of a dependency."""

    @property
    def value(self) -> Value: ...

    def hops(self, route: Route) -> list[Hop]: ...


class Include(NamedTuple):
    config: "Config"
    strategy: str
    is_exposed: bool


class Files:
    """The files of one unit. Each that `read_terragrunt_config` names is evaluated once."""

    def __init__(self, session: Session, outputs_of: Callable[[str, Section, str], Outputs]) -> None:
        self.session = session
        self.outputs_of = (
            outputs_of  # takes a dependency's name, its block, and the folder that it is seen from
        )
        self.read: dict[str, Config] = {}
        self.all: list[Config] = []  # the unit's own is the first
        self.refused: list[Body | Expression] = []  # those whose values may be under any name


class Config(Outside, Fallible):
    def __init__(self, files: Files, path: str, includer: "Config | None" = None) -> None:
        self._files, self._includer = files, includer
        self.session, self.path = files.session, path
        # An included file's functions answer for the file that includes it, apart from `file` and its kin.
        self.folder: str = includer.folder if includer else folder_of(path)
        self.snapshot = self.session.repository.seen_from(folder_of(path))
        self.functions = Functions(self.snapshot)
        self.frame = Frame(Scope(self, {}), {})
        tree = self.session.parse(path)
        try:
            self._body = checked_body(tree)
        except TemplateError:
            files.refused.append(tree)
            raise
        files.all.append(self)
        if includer and (nested := next(iter(self._sections("include").values()), None)):
            message = f"An included file cannot include another, and {includer.shown} includes this one"
            raise TemplateError(message, nested.span)
        self._outputs: dict[str, Outputs] = {}
        self._includes: dict[str, Include] | None = None
        self._ends: dict[Call, Definition] = {}

    @property
    def includes(self) -> dict[str, Include]:
        if self._includes is None:
            self._includes = {}  # as the functions in an `include` block see it
            sections = self._sections("include")
            self._includes = {name: self._include(section) for name, section in sections.items()}
            vars(self).pop("_declared_features", None)  # those functions saw none of the included ones
        return self._includes

    def _include(self, section: Section) -> Include:
        repository = self.session.repository
        try:
            path = repository.locate(self.folder, section.text("path"))
            if repository.kind(path) != "file":
                raise InputError(f"There is no file {self.snapshot.shown(path)} to include")
        except InputError as error:
            raise located(error, section.span) from None
        strategy = section.choice("merge_strategy", "shallow", "deep", "no_merge", default="shallow")
        return Include(Config(self._files, path, self), strategy, section.flag("expose"))

    @property
    def shown(self) -> str:
        return self.snapshot.shown(self.path)

    @property
    def _has_bare_include(self) -> bool:
        return list(self.includes) == [""]

    def included_folders(self) -> dict[str, str]:
        if self._includer:
            return {"": folder_of(self.path)}
        return {name: folder_of(each.config.path) for name, each in self.includes.items()}

    def _merged(self) -> Iterator[tuple["Config", bool]]:
        """This file, and then those that it is merged over in turn, each with whether that merge is deep."""
        yield self, False
        for include in reversed(self.includes.values()):
            if include.strategy != "no_merge":
                yield include.config, include.strategy == "deep"

    def sets(self, argument: str) -> bool:
        return any(argument in config._body.attributes for config, _ in self._merged())

    def _sections(self, kind: str) -> dict[str, Section]:
        return sections_of(self._body.blocks, kind, self.frame)

    def _merged_sections(self, kind: str) -> dict[str, Section]:
        merged: dict[str, Section] = {}
        for config, is_deep in self._merged():
            for name, lower in config._sections(kind).items():
                merged[name] = merged.get(name, lower).over(lower if is_deep else None)
        return merged

    @cached_property
    def locals(self) -> dict[str, Written]:
        blocks = (block for block in self._body.blocks if block.type == "locals")
        attributes = (each for block in blocks for each in block.body.attributes.values())
        return {each.name: Written.of(each, self.frame, "local.") for each in attributes}

    def check_locals(self) -> None:
        """Terragrunt stops at any that fails. One that only we cannot read matters only if it is used."""
        for config in (self, *(include.config for include in self.includes.values())):
            for local in config.locals.values():
                with suppress(InputError):
                    _ = local.value

    def read_all(self) -> None:
        """Every file that could give the module a value, although the module is not evaluated."""
        sections = [*self.launching.extra_arguments.values()] if self.launching else []
        with suppress(TemplateError, InputError):
            sections += self.generating.files.values()
        given = [each._own_inputs for each, _ in self._merged() if each._own_inputs]
        for written in (*given, *(each for section in sections for each in section.arguments.values())):
            with suppress(TemplateError, InputError):
                functions.files_given(self, written.value)
        names = self.session.repository.names(self.folder)
        functions.files_given(self, tuple(each for each in names if each.endswith(_LAID_OVER)))

    @cached_property
    def _own_inputs(self) -> Written | None:
        attribute = self._body.attributes.get("inputs")
        return Written.of(attribute, self.frame) if attribute else None

    def data(self) -> list[Written]:
        """Where the file may hold values for variables."""
        return [*self.locals.values(), *filter(None, [self._own_inputs])]

    @cached_property
    def inputs(self) -> Inputs:
        layers = [Layer(own, is_deep) for each, is_deep in self._merged() if (own := each._own_inputs)]
        return Inputs(layers[::-1])

    @cached_property
    def launching(self) -> Launching | None:
        merged = None
        for config, is_deep in self._merged():
            if lower := Launching.of(config._body, config.frame):
                merged = merged.over(lower, is_deep) if merged else lower
        return merged

    @cached_property
    def generating(self) -> Generating:
        merged = Generating()
        for config, is_deep in self._merged():
            merged = merged.over(Generating.of(config._body, config.frame), is_deep)
        return merged

    @cached_property
    def dependencies(self) -> dict[str, Section]:
        """An included file also sees those of the file that includes it."""
        shared = self._includer.dependencies if self._includer else {}
        return {**self._merged_sections("dependency"), **shared}

    def _outputs_of(self, name: str) -> Outputs:
        if name not in self._outputs:
            self._outputs[name] = self._files.outputs_of(name, self.dependencies[name], self.folder)
        return self._outputs[name]

    @property
    def _features(self) -> dict[str, Written]:
        """In a run, though not in `render`, the unit's flags hold in every file that it includes or reads."""
        return {**self._declared_features, **self._files.all[0]._declared_features}

    @cached_property
    def _declared_features(self) -> dict[str, Written]:
        sections = self._merged_sections("feature")
        return {name: section.arguments["default"] for name, section in sections.items()}

    @cached_property
    def _values(self) -> dict[str, Written]:
        """What `terragrunt stack generate` has left beside the file."""
        path = posixpath.normpath(f"{folder_of(self.path)}/{_VALUES_FILE}")
        if self.session.repository.kind(path) != "file":
            raise TemplateError(f'There is no {_VALUES_FILE} beside this file to give "values"')
        return self._arguments_in(path, "values.")

    def _arguments_in(self, path: str, prefix: str) -> dict[str, Written]:
        tree = self.session.parse(path)
        attributes = tree.attributes if isinstance(tree, Body) else {}
        return {name: Written.of(each, self.frame, prefix) for name, each in attributes.items()}

    def lookup(self, name: str) -> Value | Lazy:
        match name:
            case "local":
                return self._locals_view
            case "values":
                return Members.of("values", self._values)
            case "feature":
                return Members("feature", {each: self._feature(each) for each in self._features})
            case "dependency":
                return self._dependencies(self.dependencies)
            case "include":
                exposed = {key: each.config.view for key, each in self.includes.items() if each.is_exposed}
                if self._has_bare_include and exposed:
                    return exposed[""]()
                return Members("include, with expose = true,", exposed)
        hint = did_you_mean(name, NAMES) or f"It knows {', '.join(NAMES)}. If this is text, quote it."
        raise TemplateError(f'A Terragrunt file cannot refer to "{name}"', hint=hint)

    @cached_property
    def _locals_view(self) -> Members:
        return Members.of("local", self.locals)

    def _feature(self, name: str) -> Callable[[], Value]:
        def feature() -> Value:
            default, chosen = self._features[name].value, self.session.features.get(name)
            value = default if chosen is None else convert(chosen, type_of(default))
            # A run turns any other type into its JSON, and `render` does not.
            if not isinstance(plain(value), str | bool | Unknown):
                causes = frozenset({Cause("feature", f"feature.{name}.value")})
                value = Unknown(
                    causes,
                    not_null=not is_null(value),
                    presence=Presence.MAYBE_NULL if is_null(value) else Presence.NOT_NULL,
                )
            return {"name": name, "value": value}

        return feature

    def _dependencies(self, sections: Mapping[str, Section]) -> Members:
        def members(name: str) -> Members:
            arguments = unwritten("dependency")
            arguments |= {key: value_of(each) for key, each in sections[name].arguments.items()}
            arguments |= {
                "name": lambda: name,
                "skip": arguments.pop("skip_outputs", lambda: None),
                "outputs": lambda: self._outputs_of(name).value,
            }
            return DependencyMembers(f"dependency.{name}", arguments)

        return Members("dependency", {name: partial(members, name) for name in sections})

    def view(self) -> Members:
        """What an exposed `include` and `read_terragrunt_config` give."""
        members: dict[str, Callable[[], Value | Lazy]] = {}
        for config, _ in self._merged():
            for name, attribute in config._body.attributes.items():
                members.setdefault(name, value_of(Written.of(attribute, config.frame)))
        written = {*members, *(block.type for config, _ in self._merged() for block in config._body.blocks)}
        optional: dict[str, Callable[[], Value | Lazy]] = {
            "inputs": lambda: self.inputs.whole(),
            "terraform": lambda: terraform_view(self.launching),
            "remote_state": lambda: section_view("remote_state", self.generating.remote_state),
            "dependency": lambda: self._dependencies(self._merged_sections("dependency")),
            **{kind: partial(self._block_view, kind) for kind in OTHER_BLOCKS},
            "feature": lambda: {
                name: {"name": name, "default": each.value} for name, each in self._declared_features.items()
            },
        }
        members |= {name: member for name, member in optional.items() if name in written}
        members["generate"] = lambda: {
            name: section_view("generate", each) for name, each in self.generating.files.items()
        }
        if self.locals:
            members["locals"] = lambda: self._locals_view
        return Members(self.shown, unwritten("file") | members)

    def _block_view(self, kind: str) -> Value:
        section = self._merged_sections(kind)[""]
        if kind == "errors":
            return Unknown(frozenset({Cause("function", "the errors block")}), not_null=True)
        return {**UNWRITTEN.get(kind, {}), **section.values()}

    def read_config(self, path: str) -> Value:
        read, session = self._files.read, self.session
        if posixpath.basename(path) == _VALUES_FILE:
            return Members.of("values", self._arguments_in(path, "values.")).force()
        session.parse(path)
        with session.reading(path):
            try:
                if path not in read:
                    read[path] = Config(self._files, path)
                if path not in session.results:
                    session.results[path] = read[path].view().force()
            except TemplateError as error:  # Terragrunt may well read it, so `try` must not fall back
                raise InputError(error.message, error.hint, error.file, error.line) from None
        return session.results[path]

    def call(self, name: str, arguments: list[Value]) -> Value:
        return functions.call(self, name, arguments)

    def risks_of(self, name: str, result: Value) -> frozenset[Cause]:
        return functions.risks_of(name, result)

    def named(self, name: str, route: Route) -> Iterable[Hop]:
        match name, route:
            case "local", _:
                return _hops(self.locals, route)
            case "values", _:
                with suppress(TemplateError):
                    return _hops(self._values, route)
            case "feature", (str(flag), "value", *rest) if flag in self._features:
                return [self._features[flag].hop(tuple(rest))]
            case "dependency", (str(unit), str(argument), *rest) if argument != "outputs":
                section = self.dependencies.get(unit)
                return [each.hop(tuple(rest)) for each in section.every(argument)] if section else []
            case "dependency", (str(unit), "outputs", *rest) if unit in self._outputs:
                return self._outputs[unit].hops(tuple(rest))
            case "include", _ if self._has_bare_include:
                return self.includes[""].config._view_hops(route)
            case "include", (str(label), *rest) if label in self.includes:
                return self.includes[label].config._view_hops(tuple(rest))
        return []

    def _view_hops(self, route: Route) -> Iterable[Hop]:
        match route:
            case ("locals", *rest):
                return _hops(self.locals, tuple(rest))
            case ("inputs", *rest) if "inputs" in vars(self):
                names = self.inputs.names if not rest or isinstance(rest[0], Wildcard) else [str(rest[0])]
                return [hop for name in names for hop in self.inputs.hops(name, tuple(rest[1:]))]
            case ("dependency", *rest):
                return self.named("dependency", tuple(rest))
            case ("feature", str(flag), "default", *rest) if flag in self._declared_features:
                return [self._declared_features[flag].hop(tuple(rest))]
        return []

    def returned(self, call: Call, frame: Frame, route: Route, replay: Replay) -> list[Hop] | None:
        if call.name in functions.NEVER_RUN:
            end = Definition(f"{call.name}()", call.span, replay.value(call, frame), origin="computed")
            arguments = tuple(replay.value(each, frame) for each in call.arguments)
            end.also_from = lambda: contents(functions.files_given(self, arguments))
            return [Hop(self._ends.setdefault(call, end), ())]
        inner = call.arguments[0] if call.name == "jsondecode" and call.arguments else call
        if type(inner) is not Call or not inner.arguments:
            return None
        first = plain(replay.value(inner.arguments[0], frame))
        if type(first) is not str:
            return None
        if call.name == "get_env" and (first in self.session.variables.values or len(call.arguments) == 1):
            end = Definition(f"${first}", None, replay.value(call, frame), origin="deployment")
            for default in call.arguments[1:2]:
                end.fallback = Written(end.what, default.span, default, frame).hop(()).definition
            return [Hop(self._ends.setdefault(call, end), ())]
        if inner.name not in ("read_terragrunt_config", "read_tfvars_file"):
            return None
        repository = self.session.repository
        with suppress(InputError, TemplateError):
            path = repository.config_at(repository.locate(self.folder, first))
            if inner is call and path in self._files.read:
                return list(self._files.read[path]._view_hops(route))
            if inner is not call and path in self.session.variable_files:
                return _hops(self.session.variable_files[path], route)
        return None


def _hops(members: Mapping[str, Written], route: Route) -> list[Hop]:
    if not route or isinstance(route[0], Wildcard):
        return [each.hop(route[1:]) for each in members.values()]
    return [members[name].hop(route[1:])] if (name := str(route[0])) in members else []
