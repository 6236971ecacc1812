"""The calls that read and change private hooks."""

from typing import Any, NamedTuple

from policy_gate.limits import Limits
from policy_gate.rfs.connection import Connection, strange_answer
from policy_gate.rfs.downloads import download


class Hook(NamedTuple):
    name: str
    id: str
    default_version: str
    target_stacks: str = "NONE"  # RFS's defaults
    failure_mode: str = "WARN"
    description: str = ""


def list_hooks(connection: Connection) -> list[Hook]:
    doing = "list the hooks"
    pages = connection.pages(doing, "ListPrivateHooks", "hooks")
    return sorted({_hook(connection, doing, each) for page in pages for each in page})


class HookCalls:
    def __init__(self, connection: Connection, name: str, limits: Limits) -> None:
        self._connection, self._name, self._limits = connection, name, limits
        self._models = connection.models

    def state(self) -> Hook | None:
        """None if there is no such hook."""
        doing = f"look up the hook {self._name}"
        answer = self._connection.find(doing, "ShowPrivateHookMetadata", hook_name=self._name)
        return None if answer is None else _hook(self._connection, doing, answer)

    def policy(self, hook: Hook, version: str) -> bytes | None:
        """None if the hook has no such version."""
        what = f"version {version} of the hook {self._name}"
        which = {"hook_name": self._name, "hook_id": hook.id, "hook_version": version}
        if self._connection.find(f"look up {what}", "ShowPrivateHookVersionMetadata", **which) is None:
            return None
        return download(self._connection, self._limits, what, "ShowPrivateHookVersionPolicy", **which)

    def create(self, request_id: str, version: str, policy_uri: str) -> None:
        """With no configuration, it acts on no stack."""
        body = self._models.CreatePrivateHookRequestBody(
            hook_name=self._name, hook_version=version, policy_uri=policy_uri
        )
        self._connection.call(f"create the hook {self._name}", "CreatePrivateHook", request_id, body=body)

    def add_version(self, request_id: str, hook: Hook, version: str, policy_uri: str) -> None:
        body = self._models.CreatePrivateHookVersionRequestBody(
            hook_id=hook.id, hook_version=version, policy_uri=policy_uri
        )
        doing = f"add version {version} to the hook {self._name}"
        self._connection.call(doing, "CreatePrivateHookVersion", request_id, hook_name=self._name, body=body)

    def configure(self, request_id: str, hook: Hook, settings: dict[str, str]) -> None:
        configuration = {name: text for name, text in settings.items() if name != "default_version"}
        body = self._models.UpdatePrivateHookMetadataRequestBody(
            hook_id=hook.id,
            default_version=settings.get("default_version"),
            configuration=configuration or None,
        )
        doing = f"change the settings of the hook {self._name}"
        self._connection.call(doing, "UpdatePrivateHookMetadata", request_id, hook_name=self._name, body=body)


def _hook(connection: Connection, doing: str, answer: Any) -> Hook:
    if not (answer.hook_name and answer.hook_id and answer.default_version):
        raise strange_answer(doing)
    fields = {
        "name": answer.hook_name,
        "id": answer.hook_id,
        "default_version": answer.default_version,
        "description": answer.hook_description,
        **(answer.configuration.to_dict() if answer.configuration else {}),
    }
    return Hook(**{name: connection.clean(text) for name, text in fields.items() if text})
