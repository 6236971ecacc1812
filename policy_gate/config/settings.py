"""Every setting, as `policy-gate.toml` spells it."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    SecretStr,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from policy_gate.config.parameters import Parameters
from policy_gate.limits import MIB, Limits
from policy_gate.model.assumptions import ValueAddress, is_whole_address
from policy_gate.model.policy import BUILTIN, FailureMode, Severity
from policy_gate.model.snapshot import TERRAGRUNT_FILES

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any, field: ValidationInfo) -> Any:
        choices = {
            each.lower(): each for each in _choices(cls.model_fields[str(field.field_name)].annotation)
        }

        def chosen(item: Any) -> Any:
            return choices.get(item.lower(), item) if isinstance(item, str) else item

        if choices and isinstance(value, dict):
            return {key: chosen(item) for key, item in value.items()}
        return list(map(chosen, value)) if choices and isinstance(value, list | tuple) else chosen(value)


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [each for each in get_args(annotation) if isinstance(each, str)]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


class PolicySource(Section):
    source: Text = Field(repr=False)  # may be pre-signed, and may end in `#sha256=...`
    failure_mode: FailureMode = "FAIL"
    verify_key: Path | None = None


def _source_from_text(value: Any) -> Any:
    return {"source": value} if isinstance(value, str) else value


def _by_address(table: Any, above: str = "") -> Any:
    """TOML reads `data.a.b.c = 1` as tables within tables, and a quoted key as one."""
    if not isinstance(table, dict):
        return table
    values: dict[str, Any] = {}
    for key, value in table.items():
        address = f"{above}{key}"
        if isinstance(value, dict) and not is_whole_address(address):
            values |= _by_address(value, f"{address}.")
            continue
        ValueAddress.parse(address)
        is_quoted = isinstance(value, str) and re.fullmatch(r'"[^"\\]*"', value)  # as --value would have it
        values[address] = value[1:-1] if is_quoted else value
    return values


def is_framework_file(name: str) -> bool:
    """Any other name is the id of a built-in framework."""
    return name.lower().endswith(".toml")


class RuleSettings(Section):
    """Rules are named by id, by a pattern such as `obs-*`, or by service."""

    select: tuple[Text, ...] = ()
    ignore: tuple[Text, ...] = ()
    severity: dict[str, Severity] = {}


PUBLIC_HOSTS = (
    *("registry.opentofu.org", "registry.terraform.io"),
    *("github.com", "codeload.github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitee.com"),
)


def _bare_host(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+|\[?[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,}\]?", text, re.ASCII):
        raise ValueError("expected a host's name or address, with no scheme, port, path or pattern")
    return text


class ModuleSettings(Section):
    sources: dict[str, Path] = {}  # a remote source, and the folder that holds its code
    allow_missing: tuple[Text, ...] = ()
    allow_hosts: tuple[Annotated[Text, AfterValidator(_bare_host)], ...] = PUBLIC_HOSTS
    registry: Text = Field(PUBLIC_HOSTS[0], pattern=r"^[A-Za-z0-9.-]+(:[0-9]+)?$")  # the default one
    require_pins: bool = False
    offline: bool = False


class Waiver(Section):
    rule: Text
    address: Text  # `*` matches any run of characters
    reason: Text
    until: date | None = None
    stack: Text = "*"


class WaiverPolicy(Section):
    inline: bool = True
    require_until: bool = False
    forbid: tuple[Text, ...] = ()  # rules that nobody may waive


class StackEnvironment(Section):
    var_files: tuple[Text, ...] = ()
    region: Text | None = None
    workspace: Text | None = None


def stack_path(named: str) -> str:
    """A Terragrunt file stands for its folder."""
    folder, name = os.path.split(named)
    return (folder or ".") if name in TERRAGRUNT_FILES and "://" not in named else named


class StackSettings(StackEnvironment):
    path: Annotated[Text, AfterValidator(stack_path)]
    name: Text | None = None
    environments: dict[str, StackEnvironment] = {}


class ServeSettings(Section):
    host: Text = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    allowed_buckets: tuple[Text, ...] = ()  # where callers' templates and variable files may lie
    workers: int | None = Field(None, ge=1)
    queue: int = Field(64, ge=0)
    body_bytes: int = Field(4 * MIB, ge=1)
    worker_bytes: int = Field(1024 * MIB, ge=128 * MIB)
    timeout_seconds: float = Field(30, gt=0, le=3600)
    refresh_seconds: float = Field(30, gt=0, le=86400)


class Settings(Section):
    policies: tuple[Annotated[PolicySource, BeforeValidator(_source_from_text)], ...] = Field(
        default_factory=lambda: (PolicySource(source=BUILTIN),)
    )
    verify_key: Path | None = None  # for every source but `builtin`
    rules: RuleSettings = Field(default_factory=RuleSettings)
    parameters: Parameters = Field(default_factory=Parameters)
    frameworks: tuple[Text, ...] = ()  # ids, or paths that end in .toml

    fail_on: Literal[Severity, "never"] = "high"
    on_unknown: Literal["fail", "warn"] = "fail"
    on_uncovered: Literal["warn", "fail"] = "warn"
    all_values: bool = False
    target: Literal["rfs"] | None = None
    baseline: Path | None = None
    waivers: tuple[Waiver, ...] = ()
    waiver_policy: WaiverPolicy = Field(default_factory=WaiverPolicy)

    region: Text | None = None
    workspace: Text = "default"  # unless it is set, the one that Terraform has selected
    values: Annotated[dict[str, JsonValue], BeforeValidator(_by_address)] = Field({}, repr=False)
    root: Path | None = None
    provider_schema: Path | None = None
    modules: ModuleSettings = Field(default_factory=ModuleSettings)
    fetch_modules: bool = False
    update_modules: bool = False  # implies fetch_modules
    terragrunt_env: tuple[Text, ...] = ()  # further variables that `get_env` may read in a pull request
    stacks: tuple[StackSettings, ...] = ()
    exclude: tuple[Text, ...] = ()

    obs_endpoint: Text | None = None
    allow_unverified_region: bool = False
    use_metadata_service: bool = False

    rfs_endpoint: Text | None = None
    staging_bucket: Text | None = None
    record_dir: Path | None = None
    plan: bool = False
    allow_data_loss: tuple[Text, ...] = ()  # exact addresses
    failure_tolerance: int = Field(0, ge=0)  # this and the next two are for stack sets
    max_concurrent: int = Field(1, ge=1)
    delegated_admin: bool = False

    opa: Path | None = None
    opa_url: Text | None = None
    opa_token: SecretStr | None = None
    opa_ca_file: Path | None = None
    opa_client_cert: Path | None = None
    opa_client_key: Path | None = None

    unsafe: bool = False  # for `fix`
    full: bool = False
    lang: Literal["en", "zh"] = "en"
    cache: bool = True
    cache_dir: Path | None = None
    jobs: int | None = Field(None, ge=1)
    limits: Limits = Limits()
    serve: ServeSettings = Field(default_factory=ServeSettings)

    _file: Path | None = PrivateAttr(None)
    _values_in_file: frozenset[str] = PrivateAttr(frozenset())

    @property
    def file(self) -> Path | None:
        """The configuration file that these were read from."""
        return self._file

    @property
    def values_in_file(self) -> frozenset[str]:
        """The addresses under `[values]`, as against those given for this run."""
        return self._values_in_file

    @property
    def fetches_modules(self) -> bool:
        return self.fetch_modules or self.update_modules

    def read_from(self, file: Path | None, values: Any = None) -> Self:
        settings = self.model_copy()
        settings._file, settings._values_in_file = file, frozenset(_by_address(values or {}))
        return settings
