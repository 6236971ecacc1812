"""The folders that a commit's symbolic links lead to, under the paths that the links give them."""

from collections.abc import Callable, Iterator

from policy_gate.bot.git.commits import Commit, folder_of, is_under
from policy_gate.errors import InputError
from policy_gate.gate.search.discovery import TOOL_FOLDERS


def linked_folders(commit: Commit, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each with its real path. A link back to a folder on the way is not followed."""
    links = (path for path, entry in commit.entries.items() if entry.kind == "link")
    pending: list[tuple[str, tuple[str, ...]]] = [(link, (folder_of(link),)) for link in links]
    count = 0
    while pending:
        path, way = pending.pop()
        try:
            real = commit.resolve(path)
        except InputError:  # it leaves the repository
            continue
        if real not in commit.folders or any(is_under(each, real) for each in way):
            continue
        if TOOL_FOLDERS.isdisjoint(path.split("/")) and is_wanted(path):
            count += 1
            commit.limits.check("files", count, "The number of folders behind symbolic links", path)
            yield path, real
            pending += ((f"{path}/{name}", (*way, real)) for name in commit.folders[real])
