"""Which folders a root module calls, so that they are not taken for stacks of their own."""

from contextlib import suppress

from policy_gate.errors import GateError
from policy_gate.hcl.syntax import Literal
from policy_gate.model.snapshot import Snapshot
from policy_gate.terraform.loading.files import Folder, read_template, root_template_paths
from policy_gate.terraform.loading.shapes import template_body
from policy_gate.terraform.loading.sources import is_local, local_folder


def local_module_folders(snapshot: Snapshot) -> set[str]:
    """Paths in the snapshot's tree. A file that cannot be read is left for the check to report."""
    root = Folder(snapshot, snapshot.root)
    folders: set[str] = set()
    for path in root_template_paths(snapshot):
        with suppress(GateError):
            # Most files call no module, and need not be parsed to see that.
            if b"module" not in snapshot.read(path):
                continue
            for block in template_body(read_template(snapshot, path, {}), None).blocks:
                source = block.body.attributes.get("source") if block.type == "module" else None
                if source and type(source.value) is Literal and is_local(str(source.value.value)):
                    folders.add(local_folder(root, str(source.value.value)).path)
    return folders
