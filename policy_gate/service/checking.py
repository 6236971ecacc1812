"""One order, from its fields to its answer. This runs in a worker."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from http import HTTPStatus

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import GateError, StorageError, UsageError
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.modules import LOCK_NAME
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import enforcing
from policy_gate.model.result import Problem
from policy_gate.model.variables import VariableAssignment, VariableFile
from policy_gate.modules.lock import FixedLock
from policy_gate.preflight.variables import names_in
from policy_gate.service.addresses import confined
from policy_gate.service.answers import Answer, RequestRefusedError, answer_with, refusal
from policy_gate.service.schema import CheckOrder, CheckRequest, Upload
from policy_gate.storage.address import parse_endpoint, shown_address
from policy_gate.storage.client import BucketNotAllowedError, Storage
from policy_gate.verdict.baseline import Baseline
from policy_gate.verdict.decide import conclude

_STARTS_AS_JSON = re.compile(r"\ufeff?\s*[{\[]")


@dataclass(frozen=True)
class Setup:
    """What stays the same for every check."""

    settings: Settings
    environment: Environment
    baseline: Baseline
    verbose: bool
    pins: bytes | None  # the lock file, as it was at the start


class Checker:
    def __init__(self, setup: Setup) -> None:
        settings = self._settings = setup.settings
        self._baseline = setup.baseline
        self._lock = FixedLock(LOCK_NAME, lambda: setup.pins)
        self._pipeline = Pipeline(settings, environment=setup.environment)
        storage = Storage(settings, setup.environment, Cache(None), settings.serve.allowed_buckets)
        # Modules are fetched with the server's credentials, but a caller gets none of its TF_VAR_.
        self._reader = TemplateReader(settings, Environment(), storage, self._pipeline.reader.modules)

    def warm_up(self) -> None:
        """Pay for the parser and the provider's facts before a caller has to."""
        fields = CheckRequest.model_validate({"template_body": 'resource "huaweicloud_vpc" "a" {}'})
        self._reader.evaluate(self._target(CheckOrder(fields, None, "json")))

    def adopt(self, policies: Policies) -> None:
        self._pipeline.engine.preload(policies.program, lasting=True)

    def check(self, order: CheckOrder, policies: Policies) -> Answer:
        try:
            self._reader.modules.forget()
            target = self._reader.evaluate(replace(self._target(order), lock=self._lock))
            self._review_variables(target)
        except RequestRefusedError as error:
            return refusal(error)
        except MemoryError:
            raise
        except Exception as error:
            return self._unread(error, order.format)
        result = self._pipeline.run([target], policies, self._baseline, partial=True)
        return answer_with(result, order.format, lang=self._settings.lang)

    def _target(self, order: CheckOrder) -> Target:
        fields = order.fields
        variables = self._variables(fields)
        if fields.template_uri is not None:
            uri = self._address("template_uri", fields.template_uri, fields)
            return Target(fields.stack_name or shown_address(uri), uri, variables, fields.region)
        upload = order.upload or _as_file("main.tf", fields.template_body or "")
        snapshot = snapshot_of_bytes(upload.name, upload.content, self._settings.limits)
        return Target(fields.stack_name or upload.name, snapshot, variables, fields.region)

    def _variables(self, fields: CheckRequest) -> tuple[VariableOption, ...]:
        options: list[VariableOption] = []
        if fields.vars_uri is not None:
            options.append(self._address("vars_uri", fields.vars_uri, fields))
        if fields.vars_body:
            file = _as_file("vars_body", fields.vars_body)
            options.append(VariableFile(file.name, file.content))
        options += [
            VariableAssignment(pair.var_key, pair.var_value, "vars_structure", pair.encryption is not None)
            for pair in fields.vars_structure or ()
        ]
        return tuple(options)

    def _address(self, name: str, uri: str, fields: CheckRequest) -> str:
        try:
            return confined(name, uri, fields.region or self._settings.region, self._settings)
        except BucketNotAllowedError as error:
            raise RequestRefusedError.because_of(error, HTTPStatus.FORBIDDEN) from None
        except UsageError as error:
            raise RequestRefusedError.because_of(error, HTTPStatus.BAD_REQUEST) from None

    def _review_variables(self, target: EvaluatedTarget) -> None:
        """RFS has no precedence among its three sources, so neither value would be the deployed one."""
        counts = Counter[str]()
        with enforcing(self._settings.limits):
            for option in target.given.options:
                counts.update(names_in(option) if isinstance(option, VariableFile) else [option.name])
                if isinstance(option, VariableAssignment) and option.encrypted:
                    message = f"var.{option.name} is encrypted, so its value is unknown to this check"
                    target.stack.warnings.append(UsageError(message))
        if twice := [name for name, count in counts.items() if count > 1]:
            hint = "Give each variable once, in vars_structure, vars_body or vars_uri."
            raise RequestRefusedError(
                HTTPStatus.BAD_REQUEST, f'The variable "{twice[0]}" is given twice', hint
            )

    def _unread(self, error: Exception, format_name: str) -> Answer:
        problem, status = Problem.from_error(error), None
        if isinstance(error, StorageError):
            from policy_gate.storage.failures import NotFoundError  # imports botocore

            status = HTTPStatus.UNPROCESSABLE_ENTITY if isinstance(error, NotFoundError) else None
            problem = Problem.from_error(self._without_own_details(error))
        return answer_with(conclude(errors=[problem]), format_name, status, self._settings.lang)

    def _without_own_details(self, error: StorageError) -> GateError:
        """Its hint is about the service's keys, and its endpoint is no business of callers."""
        endpoint = self._settings.obs_endpoint
        own = f"from {parse_endpoint(endpoint)}" if endpoint else "from OBS"
        return StorageError(error.message.replace(own, "from OBS"))


def _as_file(name: str, text: str) -> Upload:
    """No HCL file can start with a bracket."""
    return Upload(f"{name}.json" if _STARTS_AS_JSON.match(text) else name, text.encode())
