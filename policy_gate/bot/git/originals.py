"""The committed files that a job's own links and copies stand for."""

import hashlib
import os
from collections.abc import Collection, Iterator

from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit
from policy_gate.errors import GateError, InputError
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.storage.local import native, read_file


def link_target(change: Change, path: str) -> str | None:
    """Where an uncommitted link leads, if the commits hold that."""
    target = None if change.is_committed(path) else change.committed(change.top / native(path))
    try:
        return target if target and (change.after.kind(target) or change.before.kind(target)) else None
    except InputError:  # as in a submodule
        return None


def copied_from(change: Change, path: str) -> list[str]:
    """The committed files that an uncommitted one equals, unless the change touches none of them."""
    if path not in change.copies:
        try:
            real = os.path.realpath(change.top / native(path))
            found = set(_holding(read_file(real, path, change.after.limits), change))
        except GateError:  # reading it in earnest will report this
            found = set()
        # A job that was there before the change does not copy a file that the change adds as a twin.
        found = {each for each in found if change.former(each) in change.before.entries} or found
        change.copies[path] = [] if found.isdisjoint(change.paths) else sorted(found)
    return change.copies[path]


def original_in(commit: Commit, change: Change, copy: str, originals: Collection[str]) -> str:
    """Raises `InputError` if it matters which of them was copied."""
    paths = [change.former(each) if commit is change.before else each for each in originals]
    if len({commit.entries.get(each) for each in paths}) > 1:
        message = f"The job's {copy} may be a copy of any of {', '.join(originals)}, which differ"
        raise InputError(message, "Have the job link to the file, or name it with --var-file.")
    return paths[0]


def _holding(content: bytes, change: Change) -> Iterator[str]:
    algorithm = "sha1" if len(change.head.sha) == 40 else "sha256"
    forms = {content, content.replace(b"\r\n", b"\n")}  # a checkout may have changed the line ends
    ids = {hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each)).hexdigest() for each in forms}
    for commit in (change.head, change.checked_out):
        for path, entry in commit.entries.items():
            # Empty files are equal by chance.
            if entry.object_id in ids and (content.strip() or path.endswith(VARIABLE_SUFFIXES)):
                yield path
