"""Which files make up a policy set, whatever holds them."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from policy_gate.errors import InputError, PolicyError
from policy_gate.limits import Limits
from policy_gate.model.snapshot import FileTree

MANIFEST = ".manifest"
SIGNATURES = ".signatures.json"
PACKED_COMMENT = b"policy-gate policy set"  # marks a zip whose paths are to be taken as they are

_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_NEARLY_REGO = re.compile(r"(?i)(?!\._|\.#).*\.(rego|rego\.txt|rgo|reog) *")  # but no editor's litter
# `..data` and its kin are how Kubernetes mounts the very files that are in sight.
_TOOLS_FOLDER = re.compile(r"\.\..*|__MACOSX.*|\.(git|regal|terraform|terragrunt-cache|tox|venv)")
_MOST_HIDDEN = 500  # names looked at in one hidden folder
_TEST_FIXTURES = (".tf.json", ".tfvars.json")


def belongs(path: str) -> bool:
    """Rego, data, and OPA's two files at the top. Hidden files and folders are other tools' business."""
    if path in (MANIFEST, SIGNATURES):
        return True
    if path.startswith(".") or "/." in path:
        return False
    return path.endswith(".rego") or _is_data(path)


def is_passed_over(path: str) -> bool:
    """Rego under a name that OPA does not load either, such as `A.REGO`, `.a.rego` or `.team/a.rego`."""
    folder, name = posixpath.split(path)
    is_ours = not any(map(_TOOLS_FOLDER.fullmatch, folder.split("/")))
    return is_ours and bool(_NEARLY_REGO.fullmatch(name)) and not belongs(path)


def is_wanted(path: str) -> bool:
    return belongs(path) or is_passed_over(path)


def files_in_tree(tree: FileTree, path: str, limits: Limits) -> dict[str, bytes]:
    """The set's files in a folder, in an archive, or the one `.rego` file."""
    if tree.kind(path) != "folder":
        return files_in_object(path, tree.read(path), limits)
    files: dict[str, bytes] = {}
    pending, seen = [""], 0
    while pending:
        folder = pending.pop()
        names = tree.names(posixpath.normpath(posixpath.join(path, folder)))
        seen += len(names)
        limits.check("files", seen, "The number of files among the policies", path)
        limits.check("nesting", folder.count("/"), "The depth of the policies' folders", path)
        for name in names:
            inner = folder + name
            if name.startswith(".") and not is_wanted(inner):
                files.update(dict.fromkeys(_hidden_rego(tree, path, inner), b""))
                continue
            outer = posixpath.normpath(posixpath.join(path, inner))
            if tree.kind(outer) == "folder":
                pending.append(f"{inner}/")
            elif is_wanted(inner):
                files[inner] = tree.read(outer)
    return files


def files_in_object(name: str, data: bytes, limits: Limits, shown: str | None = None) -> dict[str, bytes]:
    shown = shown or name
    if name.endswith(".rego"):
        return {posixpath.basename(name): data}
    if data.startswith(b"PK") or name.lower().endswith(".zip"):
        from policy_gate.archives.zips import read_zip

        contents = read_zip(data, shown, limits)
        files = contents.files if contents.comment == PACKED_COMMENT else _unwrapped(contents.files)
    elif data.startswith(b"\x1f\x8b") or name.lower().endswith((".tar.gz", ".tgz")):
        from policy_gate.archives.tars import read_tar

        files = read_tar(data, shown, limits).files
    else:
        hint = "Give a .rego file, a directory, a zip, an OPA bundle (.tar.gz) or `builtin`."
        raise PolicyError("No rule loaded: this is not a kind of file that holds policies", hint, shown)
    return {path: content for path, content in files.items() if is_wanted(path)}


def _hidden_rego(tree: FileTree, top: str, hidden: str) -> Iterator[str]:
    """Only to be named in a note, so it is not read, and a folder that is large or unreadable is no error."""
    found = [hidden]
    for inner in islice(found, _MOST_HIDDEN):
        outer = posixpath.normpath(posixpath.join(top, inner))
        with suppress(InputError):
            if is_passed_over(inner):
                yield inner
            elif not _TOOLS_FOLDER.fullmatch(posixpath.basename(inner)) and tree.kind(outer) == "folder":
                found += (f"{inner}/{name}" for name in tree.names(outer))


def _is_data(path: str) -> bool:
    return path.endswith(_DATA_SUFFIXES) and not path.endswith(_TEST_FIXTURES)


def _unwrapped(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """A zip of one folder stands for that folder, unless the policies find their data under its name."""
    from policy_gate.archives.contents import wrapping_folder

    folder = wrapping_folder(list(files))
    if folder is None or MANIFEST in files or SIGNATURES in files:
        return files
    inner = {path[len(folder) + 1 :]: data for path, data in files.items() if path.startswith(f"{folder}/")}
    if MANIFEST in inner or SIGNATURES in inner or not _reads_data_under(folder, inner):
        return inner
    return files


def _reads_data_under(folder: str, files: Mapping[str, bytes]) -> bool:
    name = re.escape(folder.encode())
    reference = re.compile(rb'\bdata(?:\.%b\b|\["%b"\])(?:\.(\w+))?' % (name, name))
    keys = {key for path, data in files.items() if path.endswith(".rego") for key in reference.findall(data)}
    documents = [path.encode() + b" " + data for path, data in files.items() if _is_data(path)]
    words = {word for document in documents for word in re.findall(rb"\w*", document)} if keys else set()
    return not keys.isdisjoint(words)
