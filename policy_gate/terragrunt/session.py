"""What all the files of one unit share while they are read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.limits import active_limits, check_deadline
from policy_gate.source import SourceFile
from policy_gate.terraform.loading.files import read_template
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets
from policy_gate.terragrunt.repository import Repository
from policy_gate.terragrunt.written import Written
from policy_gate.values.marks import Cause
from policy_gate.values.text import nfc
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value


@dataclass(frozen=True)
class Variables:
    """The environment, as `get_env` sees it."""

    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    readable: tuple[str, ...] = ("*",)  # the names whose values a unit may learn
    is_known: bool = True  # if not, any variable may be set


@dataclass(eq=False)
class Session:
    repository: Repository
    unit: str  # its folder
    variables: Variables
    sources: dict[str, SourceFile]
    results: dict[str, Value] = field(default_factory=dict)  # of read_terragrunt_config, by path
    variable_files: dict[str, dict[str, Written]] = field(default_factory=dict)  # of read_tfvars_file
    _reading: list[str] = field(default_factory=list)

    def parse(self, path: str) -> Body | Expression:
        check_deadline()
        return read_template(self.repository.snapshot, path, self.sources)

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        if path in self._reading:
            ring = [*self._reading[self._reading.index(path) :], path]
            shown = " -> ".join(map(self.repository.snapshot.shown, ring))
            raise TemplateError(f"These files read each other: {shown}")
        active_limits().check("module_depth", len(self._reading), "The nesting of read_terragrunt_config")
        self._reading.append(path)
        try:
            yield
        finally:
            self._reading.pop()

    def environment(self, name: str, default: Value) -> Value:
        """A secret's value is not read, since nothing says where the unit would show it."""
        text = self.variables.values.get(name)
        if text is None and default is not None and self.variables.is_known:
            return default
        is_readable = any(fnmatchcase(name, pattern) for pattern in self.variables.readable)
        if text == "" or (text and is_readable and not is_secret_name(name) and not embedded_secrets(text)):
            return nfc(text)
        cause = Cause("environment", f"${name}")
        return Unknown(frozenset({cause}), STRING, not_null=True, presence=Presence.SUPPLIED)

    @cached_property
    def features(self) -> dict[str, str]:
        """The flags that `TG_FEATURE` sets, or else its old name."""
        given = self.variables.values.get("TG_FEATURE") or self.variables.values.get("TERRAGRUNT_FEATURE", "")
        pairs = (each.partition("=") for each in given.split(","))
        return {name.strip(): value.strip() for name, _, value in pairs}
