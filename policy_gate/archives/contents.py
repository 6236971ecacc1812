"""What an archive holds, and the rules that every member must keep whatever the format."""

import re
from dataclasses import dataclass, field

from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.model.snapshot import ArchiveMember

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_LONGEST_NAME = 4096


@dataclass
class Contents:
    name: str  # of the archive, for errors
    limits: Limits
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # by tidy POSIX path
    members: list[ArchiveMember] = field(default_factory=list)
    comment: bytes = b""
    _unpacked: int = 0
    _paths: set[str] = field(default_factory=set)
    _folders: set[str] = field(default_factory=set)

    def admit(self, member: ArchiveMember) -> str | None:
        """Check a member before it is unpacked. Returns its tidy path, or None if it is not wanted."""
        self.members.append(member)
        self._unpacked += member.size
        self.limits.check("files", len(self.members), "The number of members", self.name)
        self.limits.check("unpacked_bytes", self._unpacked, "The unpacked size", self.name)
        self.limits.check("file_bytes", member.size, f"The unpacked size of {member.name!r}", self.name)
        parts = self._parts(member.name)
        if member.is_folder or parts[:1] == ["__MACOSX"]:
            return None
        if not parts:
            raise self.refusal(member.name, "has no name")
        path = "/".join(parts)
        if path in self._paths:
            raise self.refusal(member.name, "is a duplicate: another member has the same name")
        self._claim(path, member.name)
        return path

    def refusal(self, member: str, problem: str, hint: str | None = None) -> InputError:
        return InputError(f"The member {member[:200]!r} {problem}", hint, self.name)

    def _parts(self, stored: str) -> list[str]:
        name = stored.replace("\\", "/")
        if _ABSOLUTE.match(name):
            raise self.refusal(stored, "has an absolute path")
        if "\0" in name or len(name) > _LONGEST_NAME:
            raise self.refusal(stored, "has a name that no file can have")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts:
            raise self.refusal(stored, 'has ".." in its path')
        self.limits.check("nesting", len(parts), f"The depth of {stored[:200]!r}", self.name)
        return parts

    def _claim(self, path: str, stored: str) -> None:
        clashes = path in self._folders
        self._paths.add(path)
        while (path := path.rpartition("/")[0]) and path not in self._folders:
            clashes |= path in self._paths
            self._folders.add(path)
        if clashes:
            raise self.refusal(stored, "uses one name for both a file and a folder")
        self.limits.check("files", len(self._folders), "The number of folders", self.name)


def wrapping_folder(paths: list[str]) -> str | None:
    """The one folder that holds everything, as when a folder is zipped instead of its contents."""
    tops = {"".join(path.partition("/")[:2]) for path in paths if not path.startswith(".")}
    only = tops.pop() if len(tops) == 1 else ""
    return only[:-1] if only.endswith("/") else None
