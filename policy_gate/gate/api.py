"""The Python API. What is here stays compatible from release to release."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from policy_gate.config.environment import Environment
from policy_gate.config.load import load_settings
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import VariableOption
from policy_gate.model.result import Problem, Result
from policy_gate.model.variables import VariableAssignment
from policy_gate.verdict.decide import conclude

StrPath = str | os.PathLike[str]


class Gate:
    """Checks templates with one OPA. Use it in a `with` block, or call `close`."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        environment: Environment | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self._pipeline = Pipeline(settings, environment=environment, progress=progress)
        self.settings, self.environment = self._pipeline.settings, self._pipeline.environment

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._pipeline.close()

    def check(
        self,
        *templates: StrPath,
        variables: Mapping[str, str] | None = None,
        var_files: Sequence[StrPath] = (),
        recursive: bool = False,
    ) -> Result:
        """Each template is one stack. What cannot be checked is in the result's errors, and not raised.

        `variables` are read as `--var` reads them, and beat `var_files`.
        """
        options: list[VariableOption] = [os.fspath(path) for path in var_files]
        options += [VariableAssignment(name, text) for name, text in (variables or {}).items()]
        try:
            return self._pipeline.check([os.fspath(path) for path in templates], options, recursive=recursive)
        except GateError as error:
            return conclude(errors=[Problem.from_error(error)])


def check(
    *templates: StrPath,
    variables: Mapping[str, str] | None = None,
    var_files: Sequence[StrPath] = (),
    recursive: bool = False,
    **settings: Any,
) -> Result:
    """One check, as the command line makes it. Further keywords are settings, such as `fail_on="medium"`."""
    with Gate(load_settings(**settings)) as gate:
        return gate.check(*templates, variables=variables, var_files=var_files, recursive=recursive)
