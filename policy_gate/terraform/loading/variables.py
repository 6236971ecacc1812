"""The values given for the root module's variables, in Terraform's order of precedence."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import UsageError, did_you_mean
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.json import Shape, as_body
from policy_gate.hcl.native import parse_expression
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Attribute, Body, Expression, Literal, ObjectOf, TupleOf
from policy_gate.model.snapshot import TERRAGRUNT_FILES, Snapshot
from policy_gate.model.variables import GivenVariables, VariableAssignment, VariableFile
from policy_gate.source import SourceFile, Span, decode_text
from policy_gate.terraform.literals import is_identifier
from policy_gate.terraform.loading.declarations import ModuleConfig, Variable
from policy_gate.terraform.loading.files import Folder, generated_tree, parse
from policy_gate.terraform.loading.forms import CONSTANTS
from policy_gate.terraform.problems import Problems, failed
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.marks import Cause
from policy_gate.values.text import nfc
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING
from policy_gate.values.value import Presence, Unknown, Value, is_null, with_marks

_DEFAULT_FILES = ("terraform.tfvars", "terraform.tfvars.json")
_AUTO_SUFFIXES = (".auto.tfvars", ".auto.tfvars.json")
_COMMENT = re.compile(r"[ \t]*+(?:#|//|/\*)[^\r\n]*")


class Given(NamedTuple):
    value: Value  # before conversion
    source: str  # a file's name, `--var NAME` or `TF_VAR_NAME`
    attribute: Attribute | None = None  # in that file
    scope: Scope | None = None  # if the attribute only names a value that another program worked out


class Setting(NamedTuple):
    source: tuple[str, Given] | str  # a string is the path of a variable file
    only_for: str | None = None  # "plan" or "apply", if the other command does not get it


class Passed(NamedTuple):
    """What a program that starts Terraform adds to its environment and command line. Strings are text."""

    # Takes a variable's name, and whether Terraform parses text for it. Any other source wins over it.
    input_for: Callable[[str, bool], Given | None] = lambda name, takes_expression: None
    environment: Sequence[Setting] = ()
    arguments: Sequence[Setting] = ()


def received(variable: Variable, value: Value) -> Value:
    """What a variable makes of the value that it is given."""
    if is_null(value) and not variable.nullable:
        if variable.required:
            raise TemplateError(f"var.{variable.name} is not nullable and has no default, but is given null")
        return defaulted(variable)
    try:
        return _marked(variable, variable.constraint.apply(value) if variable.constraint else value)
    except TemplateError as error:
        reason = "It does not have the declared type" if variable.sensitive else error.message
        raise TemplateError(f"The value does not suit var.{variable.name}: {reason}") from None


def defaulted(variable: Variable) -> Value:
    """The value of a variable that is given none."""
    if not variable.required:
        return _marked(variable, variable.default)
    causes = frozenset({Cause("variable", f"var.{variable.name}")})
    declared = variable.constraint.type if variable.constraint else ANY
    presence = Presence.MAYBE_NULL if variable.may_be_empty else Presence.SUPPLIED
    return _marked(variable, Unknown(causes, declared, not_null=not variable.nullable, presence=presence))


def _marked(variable: Variable, value: Value) -> Value:
    return with_marks(value, variable.marks)


class RootVariables:
    def __init__(self, sources: dict[str, SourceFile], problems: Problems) -> None:
        self.given: dict[str, Given] = {}
        self.values: dict[str, Value] = {}
        self.overridden: list[tuple[str, Value]] = []  # a secret that lost is still a secret
        self.outranked: list[tuple[str, Given]] = []  # those that lost to a later source of this command
        self._declared: dict[str, Variable] = {}
        self._complete = False
        self._sources = sources
        self._problems = problems
        self._unparsed: set[str] = set()
        self._faults: dict[str, TemplateError] = {}  # reported only if no later source wins

    def is_secret(self, name: str) -> bool:
        variable = self._declared[name]
        return variable.sensitive or variable.ephemeral or is_secret_name(name)

    def load(self, config: ModuleConfig, snapshot: Snapshot, given: GivenVariables, passed: Passed) -> None:
        self._declared = {item.name: item for item in config.declarations.values() if type(item) is Variable}
        self._complete = not (config.incomplete or given.for_callers)
        for name, variable in self._declared.items():
            if found := passed.input_for(name, _takes_expression(variable)):
                self._add_text(name, found)
        texts = [(name, Given(nfc(text), f"TF_VAR_{name}")) for name, text in given.environment.items()]
        files = map(Setting, self._automatic_files(snapshot))
        other = RootVariables(self._sources, self._problems)  # what only the other command gets
        other._declared, other._complete = self._declared, self._complete
        for source, only_for in (*map(Setting, texts), *passed.environment, *files, *passed.arguments):
            (self if only_for in (None, given.command) else other)._add_source(snapshot, source)
        for option in given.options:
            with self._problems.collecting():
                if isinstance(option, VariableFile):
                    self._add_file(option)
                else:
                    self._add_assignment(option)
        for name, value in given.tried.items():
            self._add(name, Given(value, f"--var {name}"))
        for name, lost in [*self.outranked]:
            if (name, lost.source) in given.restored:
                self._add_text(name, lost)
        for name, variable in self._declared.items():
            self.values[name] = self._final(variable) if name in self.given else defaulted(variable)
        unused = (*self.outranked, *other.outranked, *other.given.items())
        self.overridden = [(name, each.value) for name, each in unused]
        for name in other.given:
            # This command would stop for want of a value, so only the other's can be deployed.
            if self._declared[name].required and name not in self.given:
                self.values[name] = other._final(self._declared[name])
                self.given[name] = other.given[name]

    def _add_source(self, snapshot: Snapshot, source: tuple[str, Given] | str) -> None:
        with self._problems.collecting():
            if isinstance(source, str):
                self._add_stored(snapshot, source)
            elif source[0] in self._declared:
                self._add_text(*source)

    def _automatic_files(self, snapshot: Snapshot) -> Iterator[str]:
        root = Folder(snapshot, snapshot.root)
        names = snapshot.tree.names(root.path)
        found = [name for name in _DEFAULT_FILES if name in names]
        found += [name for name in names if name.endswith(_AUTO_SUFFIXES)]
        if snapshot.file and not TERRAGRUNT_FILES.isdisjoint(names):
            message = "The Terragrunt file beside it is not read when one file is checked alone"
            self._problems.warn(message, None, "Check the folder, so that the unit's inputs apply.")
        for path in map(root.join, found):
            if snapshot.file is None:
                yield path
            elif self._declared:
                message = f"{snapshot.shown(path)} is not read when one file is checked alone"
                self._problems.warn(message, None, "Check the folder, or pass the file with --var-file.")

    def _add(self, name: str, given: Given) -> None:
        if name in self.given:
            self.outranked.append((name, self.given[name]))
        self.given[name] = given
        self._unparsed.discard(name)
        self._faults.pop(name, None)

    def _add_text(self, name: str, given: Given) -> None:
        self._add(name, given)
        if type(given.value) is str:
            self._unparsed.add(name)

    def _add_assignment(self, option: VariableAssignment) -> None:
        source = f"{option.origin} {option.name}"
        if option.name in self._declared and option.encrypted:
            causes = frozenset({Cause("variable", f"var.{option.name}")})
            self._add(option.name, Given(Unknown(causes, not_null=True, presence=Presence.SUPPLIED), source))
        elif option.name in self._declared:
            self._add_text(option.name, Given(nfc(option.text), source))
        elif option.is_shared:
            return
        elif self._complete and not is_identifier(option.name):
            # In `--var name:c2VjcmV0==`, what stands before the "=" holds the value.
            raise UsageError(f'What {option.origin} has before its "=" is not the name of a variable')
        elif self._complete:
            message = f'{option.origin} sets "{option.name}", but the template declares no such variable'
            raise UsageError(message, did_you_mean(option.name, self._declared))

    def _add_stored(self, snapshot: Snapshot, path: str) -> None:
        if tree := generated_tree(snapshot, path):
            self._add_body(assignments(tree))
        else:
            self._add_file(VariableFile(snapshot.shown(path), snapshot.read(path)))

    def _add_file(self, given: VariableFile) -> None:
        file = self._sources[given.name] = SourceFile(given.name, decode_text(given.content, given.name))
        self._add_body(assignments(parse(file)))

    def _add_body(self, body: Body) -> None:
        for block in body.blocks:
            hint = "A variable file holds only NAME = VALUE. Declare variables in a .tf file."
            self._problems.refuse(f'A variable file cannot hold a "{block.type}" block', block.header, hint)
            self._problems.withheld.append(block.body.span)
        for name, attribute in body.attributes.items():
            if name in self._declared:
                self._add_line(name, attribute)
                continue
            self._problems.withheld.append(_value_and_comment(attribute))
            if self._complete:
                near = did_you_mean(name, self._declared) if len(self._problems.warnings) < 20 else None
                self._problems.warn(f'The template declares no variable "{name}"', attribute.span, near)

    def _add_line(self, name: str, attribute: Attribute) -> None:
        try:
            self._add(name, Given(evaluate(attribute.value, CONSTANTS), attribute.file.path, attribute))
        except TemplateError as error:
            self._add(name, Given(failed(f"var.{name}"), attribute.file.path, attribute))
            self._faults[name] = error
            self._problems.withheld.append(attribute.value.span)

    def _final(self, variable: Variable) -> Value:
        given = self.given[variable.name]
        try:
            if variable.name in self._faults:
                raise self._faults[variable.name]
            if variable.name in self._unparsed and _takes_expression(variable):
                given = self.given[variable.name] = given._replace(value=_parsed(given))
            return received(variable, given.value)
        except TemplateError as error:
            if given.attribute is None:
                self._problems.add(UsageError(f"{given.source}: {error.message}", error.hint))
            else:
                self._problems.add(error, given.attribute.span)
            return failed(f"var.{variable.name}")


def assignments(tree: Body | Expression) -> Body:
    if isinstance(tree, Body):
        return tree
    parts = tree.items if type(tree) is TupleOf else [tree]
    keys = [key for part in parts if type(part) is ObjectOf for key, _ in part.items]
    return as_body(tree, Shape(literal={str(key.value) for key in keys if type(key) is Literal}))


def _value_and_comment(attribute: Attribute) -> Span:
    """A comment beside a value often holds the one before it."""
    file, start, end = attribute.value.span
    comment = _COMMENT.match(file.text, end)
    return Span(file, start, comment.end() if comment else end)


def _takes_expression(variable: Variable) -> bool:
    return variable.constraint is not None and variable.constraint.type not in (STRING, NUMBER, BOOL)


def _parsed(given: Given) -> Value:
    try:
        return evaluate(parse_expression(SourceFile(given.source, str(given.value))), CONSTANTS)
    except TemplateError:
        # The parser's own message would quote the text, which may be a secret.
        hint = 'For a type that is not string, number or bool, write HCL such as ["a"] or {a = "b"}.'
        raise TemplateError("The value is not a constant expression", hint=hint) from None
