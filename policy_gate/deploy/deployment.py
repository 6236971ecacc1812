"""The steps that each way of deploying has. The command takes them in this order."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from policy_gate.deploy.decide import Clearance
from policy_gate.deploy.follow import Ending
from policy_gate.deploy.record import Journal
from policy_gate.deploy.watch import Watch
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Problem, Result


@dataclass
class Deployment(ABC):
    """However a step ends, the journal says how far it got."""

    journal: Journal
    watch: Watch
    warn: Callable[[Problem], None]
    clearance: Clearance = field(init=False)  # once the template has passed

    @abstractmethod
    def check(self, pipeline: Pipeline, target: Target, evaluated: EvaluatedTarget) -> Result:
        """It changes nothing."""

    def review(self, pipeline: Pipeline, result: Result) -> Result:
        """The last word, if that needs RFS's help. The later steps are only for a pass."""
        return result

    @abstractmethod
    def rehearse(self) -> None:
        """A dry run, in place of `send`."""

    @abstractmethod
    def send(self) -> Ending:
        """Ask for the deployment once, and follow it."""

    def tidy(self) -> None:  # noqa: B027
        """Always the last step, even after an error or Ctrl-C."""

    def _announce(self) -> None:
        """Before anything is sent."""
        for warning in self.clearance.warnings:
            self.warn(warning)
        self.journal.note(warnings=self.clearance.warnings)
        self.journal.save()
