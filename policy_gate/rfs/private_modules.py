"""The calls that read one version of a private module."""

from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.rfs.connection import Connection, strange_answer
from policy_gate.rfs.downloads import download


def download_module(connection: Connection, limits: Limits, source: str, name: str, version: str) -> bytes:
    """The calls name no account, so they could find a namesake of the module that `source` means."""
    what, which = f"the private module {name} {version}", {"module_name": name, "module_version": version}
    found = connection.find(f"look up {what}", "ShowPrivateModuleVersionMetadata", **which)
    if found is None:
        hint = "Check the source, and that the keys are those of the account that has the module."
        raise InputError(f"The account has no version {version} of a private module {name}", hint)
    if not (found.module_source and found.module_id):
        raise strange_answer(f"look up {what}")
    if found.module_source != source:
        hint = "The keys reach only their own account's modules. Correct the source, or use other keys."
        raise InputError(
            f"The account's module of that name is {connection.clean(found.module_source)}", hint
        )
    operation = "ShowPrivateModuleVersionContent"
    return download(connection, limits, what, operation, module_id=found.module_id, **which)
