"""Archives as other tools write them, faults included."""

import io
import tarfile
import warnings
import zipfile


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    """`members` maps a name or a ZipInfo to its content, or is a list of such pairs."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, content)
    return buffer.getvalue()


def zip_with_raw_name(name, content, system):
    """The name's bytes are stored with no flag to say their encoding."""
    entry = zipfile.ZipInfo("~" * len(name))
    entry.create_system = system
    return zip_of([(entry, content)]).replace(b"~" * len(name), name)


def tar_of(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            entry = tarfile.TarInfo(name) if isinstance(name, str) else name
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
