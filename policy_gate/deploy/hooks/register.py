"""Change a hook. Each request is sent once, and believed only when its effect has been read back."""

from collections.abc import Callable
from dataclasses import dataclass

from policy_gate.archives.zips import read_zip
from policy_gate.deploy.hooks.order import HookOrder
from policy_gate.deploy.record import Journal
from policy_gate.errors import RfsError
from policy_gate.limits import Limits
from policy_gate.rfs.errors import RfsNoAnswerError
from policy_gate.rfs.hooks import Hook, HookCalls


@dataclass
class Registrar:
    calls: HookCalls
    order: HookOrder
    packed: bytes
    limits: Limits
    journal: Journal
    say: Callable[[str], None]

    def look(self) -> tuple[Hook | None, bool]:
        """The hook, and whether it has this version already. Raises if that holds another policy."""
        hook = self.calls.state()
        if hook is None:
            return None, False
        self.journal.note_hook(id=hook.id)
        stored = self.calls.policy(hook, self.order.version)
        if stored is not None and not self._is_ours(stored):
            message = (
                f"Version {self.order.version} of the hook {hook.name} holds another policy than this one"
            )
            raise RfsError(message, "A version never changes. Push this set under a new one.")
        return hook, stored is not None

    def add_version(self, hook: Hook | None, policy_uri: str) -> Hook:
        """It acts on no stack yet, so a policy that RFS got wrong does no harm."""
        name, version = self.order.name, self.order.version

        def with_version() -> Hook | None:
            found, has_version = self.look()
            return found if has_version else None

        if hook is None:
            self.say(f"Creating the hook {name} with version {version}")
            return self._change(
                "CreatePrivateHook",
                lambda request_id: self.calls.create(request_id, version, policy_uri),
                with_version,
            )
        self.say(f"Adding version {version} to the hook {name}")
        return self._change(
            "CreatePrivateHookVersion",
            lambda request_id: self.calls.add_version(request_id, hook, version, policy_uri),
            with_version,
        )

    def configure(self, hook: Hook) -> Hook:
        changes = self.order.changes_to(hook)
        if not changes:
            return hook

        def as_changed() -> Hook | None:
            found = self.calls.state()
            wanted = {"id": hook.id, "default_version": self.order.version, **changes}
            return found if found and wanted.items() <= found._asdict().items() else None

        self.say(f"Setting {described(changes)}")
        self.journal.note_hook(settings_sent=changes)
        return self._change(
            "UpdatePrivateHookMetadata",
            lambda request_id: self.calls.configure(request_id, hook, changes),
            as_changed,
        )

    def _change(
        self, operation: str, send: Callable[[str], None], read_back: Callable[[], Hook | None]
    ) -> Hook:
        """The outcome stays `requested` until the change has been seen."""
        doubt = f"RFS accepted {operation}"
        try:
            with self.journal.sending(operation, deploys=True) as request_id:
                send(request_id)
        except RfsNoAnswerError as error:
            doubt = f"{error.message}. The request was not repeated"
            self.say(f"{doubt}. Looking whether RFS acted on it")
        hook = read_back()
        if hook is None:
            raise RfsError(f"{doubt}, but the hook does not show the change")
        self.journal.note(outcome="in_progress")
        return hook

    def _is_ours(self, stored: bytes) -> bool:
        """RFS need not hand back the very zip, only its files."""
        if not stored.startswith(b"PK\x03\x04"):
            return list(self._files(self.packed).values()) == [stored]
        return self._files(stored) == self._files(self.packed)

    def _files(self, packed: bytes) -> dict[str, bytes]:
        return read_zip(packed, f"version {self.order.version} of the hook", self.limits).files


def described(changes: dict[str, str]) -> str:
    return ", ".join(f"{name} to {value}" for name, value in changes.items())
