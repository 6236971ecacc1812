"""The steps of `policy push --hook`. Whatever can be refused is refused before the upload."""

from collections.abc import Callable
from dataclasses import dataclass

from policy_gate.deploy.hooks.fitness import require_hook, require_within_limits
from policy_gate.deploy.hooks.order import HookOrder
from policy_gate.deploy.hooks.register import Registrar, described
from policy_gate.deploy.record import Journal
from policy_gate.gate.pipeline import Pipeline
from policy_gate.model.policy import PolicySet
from policy_gate.model.result import Problem
from policy_gate.policysets.builtin import library_set
from policy_gate.policysets.publish import push
from policy_gate.rfs.account import find_account, unread_variables
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.hooks import Hook, HookCalls
from policy_gate.storage.address import shown_address

_SIGNED_SECONDS = 3600


@dataclass
class HookPush:
    pipeline: Pipeline
    order: HookOrder
    journal: Journal
    say: Callable[[str], None]

    def check(self, policies: PolicySet, packed: bytes) -> list[Problem]:
        """Returns the warnings."""
        self.journal.note_hook(sha256=policies.sha256)
        doubts = require_hook(policies, self.pipeline.engine.compile([policies], library_set()))
        require_within_limits(packed, policies.source, self.pipeline.settings.limits)
        warnings = [*map(Problem.from_error, doubts), *unread_variables(self.pipeline.environment, hint=None)]
        self.journal.note(verdict="pass", outcome="not_deployed", warnings=warnings)
        return warnings

    def send(self, packed: bytes, stem: str) -> str | None:
        """Returns the pinned address, except in a dry run. `stem` is an address from `versioned`."""
        settings, storage, journal = self.pipeline.settings, self.pipeline.storage, self.journal
        account = find_account(settings, self.pipeline.environment, settings.region, "Registering a hook")
        journal.note(region=settings.region, endpoint=account.endpoint, project_id=account.project_id)
        address = f"{stem}.zip"
        policy_uri = storage.presign(address, settings.region, _SIGNED_SECONDS)  # with the region check
        journal.note_hook(policy_uri=shown_address(address))
        calls = HookCalls(Connection(account), self.order.name, settings.limits)
        registrar = Registrar(calls, self.order, packed, settings.limits, journal, self.say)
        hook, has_version = registrar.look()
        changes = self.order.changes_to(hook or Hook(self.order.name, "", self.order.version))
        journal.note(action="update" if hook else "create")
        if journal.record.dry_run:
            self._rehearse(hook, has_version, changes)
            return None
        journal.save()
        pushed = push(packed, ".zip", stem, storage=storage, region=settings.region)
        journal.note(staged={"policy_uri": shown_address(address)})
        if hook is None or not has_version:
            hook = registrar.add_version(hook, policy_uri)
        else:
            self.say(f"The hook {hook.name} has version {self.order.version} already, with the same policy")
        hook = registrar.configure(hook)
        journal.note(outcome="complete")
        self._describe(hook)
        return pushed.pinned

    def _rehearse(self, hook: Hook | None, has_version: bool, changes: dict[str, str]) -> None:
        name, version = self.order.name, self.order.version
        if hook is None:
            self.say(f"Would create the hook {name} with version {version}")
        elif not has_version:
            self.say(f"Would add version {version} to the hook {name}")
        if changes:
            self.say(f"Would set {described(changes)}")
        self.say("This was a dry run: nothing was changed.")
        self.journal.note(outcome="dry_run")

    def _describe(self, hook: Hook) -> None:
        name, version = hook.name, self.order.version
        if hook.default_version != version:
            effect = (
                f"does nothing yet: the default is {hook.default_version}. To change that, add --make-default"
            )
        elif hook.target_stacks == "NONE":
            effect = "is its default, but acts on no stack. To change that, add --target-stacks all"
        else:
            failure = "stops the deployment" if hook.failure_mode == "FAIL" else "only warns"
            effect = f"now runs for every stack of the account in this region, and a failure {failure}"
        self.say(f"Version {version} of the hook {name} {effect}.")
