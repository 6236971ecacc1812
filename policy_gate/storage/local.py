"""Files on the local disk: reading them within a boundary, and the paths that reports show for them."""

import os
import posixpath
import stat
from itertools import accumulate
from pathlib import Path

from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.model.snapshot import EntryKind
from policy_gate.storage.submodules import is_absent_submodule

SUBMODULE_HINT = "Run `git submodule update --init --recursive`."
_WIDEN = "To let the gate read it, give --root with a folder that holds both."


class FolderTree:
    """The files under one folder. Symbolic links are followed as long as they stay inside it.

    Nothing can be said of what is in a git submodule that is not checked out, so asking raises `InputError`.
    """

    def __init__(self, boundary: Path, limits: Limits | None = None, shown_under: str = ".") -> None:
        self._boundary = Path(os.path.realpath(boundary))
        self._prefix = os.path.join(self._boundary, "")  # noqa: PTH118 (text is far quicker than `Path`)
        self._limits = limits or Limits()
        self._shown_under = shown_under
        self._sizes: dict[str, int] = {}
        self._total = 0
        self._kinds: dict[str, EntryKind] = {}  # of what a listing has shown to be no link
        self._real: dict[str, str] = {}
        self._whole: set[str] = set()  # real folders that are known to be no absent submodule

    def kind(self, path: str) -> EntryKind | None:
        """A dangling link or a special file counts as a file, so that it is refused and not overlooked."""
        if path in self._kinds:
            return self._kinds[path]
        try:
            return "folder" if stat.S_ISDIR(os.stat(self._resolve(path)).st_mode) else "file"  # noqa: PTH116
        except PermissionError as error:
            raise _unreadable(error, self._shown(path)) from None
        except OSError:
            if self._is_there(path):
                return "file"
        above = os.path.dirname(self._resolve(path))  # noqa: PTH120
        while above not in self._whole and above.startswith(self._prefix) and not os.path.lexists(above):
            above = os.path.dirname(above)  # noqa: PTH120
        self._require_checked_out(above)
        return None

    def names(self, folder: str) -> list[str]:
        try:
            with os.scandir(self._resolve(folder)) as entries:
                names = sorted([self._note(folder, entry) for entry in entries])
        except OSError as error:
            raise _unreadable(error, self._shown(folder)) from None
        if all(name.startswith(".") for name in names):
            self._require_checked_out(self._resolve(folder))
        self._whole.add(self._resolve(folder))
        return names

    def read(self, path: str) -> bytes:
        shown = self._shown(path)
        target = self._resolve(path)
        if ".git" in self._within(target).lower().split("/"):
            raise InputError(
                "Files under .git are not read: in CI they hold the checkout's token", file=shown
            )
        if path not in self._kinds and not os.path.lexists(target) and self._is_there(path):
            raise InputError("The symbolic link points to nothing", file=shown)
        data = read_file(target, shown, self._limits)
        self._total += len(data) - self._sizes.get(path, 0)
        self._sizes[path] = len(data)
        self._limits.check("files", len(self._sizes), "The number of files read", shown)
        self._limits.check("unpacked_bytes", self._total, "The size of all the files read", shown)
        return data

    def resolve(self, path: str) -> str:
        """The path with every link followed."""
        return portable(self._within(self._resolve(path)))

    def real_path(self, path: str) -> Path:
        """The same for every tree that holds the file."""
        return Path(self._resolve(path))

    def _note(self, folder: str, entry: os.DirEntry[str]) -> str:
        """Its name. A listing tells what each entry is, which saves asking again for each."""
        name = portable(entry.name)
        if not entry.is_symlink():
            path = name if folder == "." else f"{folder}/{name}"
            self._kinds[path], self._real[path] = "folder" if entry.is_dir() else "file", entry.path
        return name

    def _require_checked_out(self, real: str) -> None:
        if real not in self._whole and is_absent_submodule(Path(real)):
            shown = self._shown(portable(self._within(real)))
            raise InputError(f"The git submodule {shown} is not checked out", SUBMODULE_HINT)
        self._whole.add(real)

    def _is_there(self, path: str) -> bool:
        return os.path.lexists(self._prefix + native(path))

    def _within(self, target: str) -> str:
        return target[len(self._prefix) :].replace(os.sep, "/") or "."

    def _resolve(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = self._follow(path)
        return self._real[path]

    def _follow(self, path: str) -> str:
        if leaves_boundary(path):
            raise InputError(f'The path "{path}" lies outside the folder that may be read', _WIDEN)
        if path == ".":
            return str(self._boundary)
        if os.name == "posix" and ".." not in path:
            places = [*accumulate(posixpath.normpath(native(path)).split("/"), "{}/{}".format)]
            if not any(os.path.islink(self._prefix + place) for place in places):  # noqa: PTH114
                return self._prefix + places[-1]  # what realpath would give, at less cost
        target = Path(os.path.realpath(self._boundary / native(path)))
        if not target.is_relative_to(self._boundary):
            message = "A symbolic link leads outside the folder that may be read"
            raise InputError(message, _WIDEN, self._shown(path))
        return str(target)

    def _shown(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._shown_under, path))


def leaves_boundary(path: str) -> bool:
    return posixpath.normpath(path).partition("/")[0] in ("", "..")


def read_file(path: Path | str, shown: str, limits: Limits) -> bytes:
    """A regular file's content. Pipes and devices are never opened: they may block, or never end."""
    try:
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISDIR(status.st_mode):
            raise InputError("This is a folder, where a file is needed", file=shown)
        if not stat.S_ISREG(status.st_mode):
            raise InputError("This is a pipe, socket or device, not a regular file", file=shown)
        limits.check("file_bytes", status.st_size, "The file's size", shown)
        with open(path, "rb") as stream:  # noqa: PTH123
            data = stream.read(status.st_size + 1)
    except OSError as error:
        raise _unreadable(error, shown) from None
    if len(data) > status.st_size:
        raise InputError("The file grew while it was being read", file=shown)
    return data


def locate(text: str, what: str) -> Path:
    """The absolute path of something that the user named. A file that is a link keeps its own name."""
    path = Path(native(text))
    try:
        if not text:
            raise FileNotFoundError
        is_folder = stat.S_ISDIR(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        dangling = os.path.islink(path)  # noqa: PTH114 (Path.is_symlink can raise)
        cause = "it is a symbolic link to nothing" if dangling else "no such file or directory"
        raise InputError(f"Cannot find the {what}: {cause}", file=portable(text) or '""') from None
    except OSError as error:
        raise _unreadable(error, portable(text)) from None
    return path.resolve() if is_folder else path.parent.resolve() / path.name


def repository_of(folder: Path) -> Path | None:
    place = str(folder)  # this is asked several times for each stack, and `Path.parents` is slow
    while not os.path.lexists(f"{place}/.git"):
        if (parent := os.path.dirname(place) or ".") == place:  # noqa: PTH120
            return None
        place = parent
    return Path(place)


def shown_path(path: Path, boundary: Path) -> str:
    """Relative to the repository; outside one, to the working directory, or else to the boundary."""
    base = reporting_root(path) or (here if path.is_relative_to(here := Path.cwd()) else boundary)
    return relative(path, base)


def reporting_root(path: Path) -> Path | None:
    """The path's repository. A submodule's files count as those of the repository that the gate runs in."""
    ours = repository_of(Path.cwd())
    return ours if ours and path.is_relative_to(ours) else repository_of(path)


def relative(path: Path, base: Path) -> str:
    return portable(path.relative_to(base).as_posix())


def native(text: str) -> str:
    """A path as the system's calls take it, even where the locale cannot spell it."""
    try:
        if "\0" not in text:
            os.fsencode(text)
            return text
    except UnicodeEncodeError:
        return os.fsdecode(text.encode("utf-8", "surrogatepass"))
    raise InputError(f"The path {text!r} holds a NUL character")


def portable(name: str) -> str:
    """A name from the system, read as UTF-8 whatever the locale."""
    try:
        return name if name.isascii() else os.fsencode(name).decode("utf-8")
    except UnicodeError:
        return name


def _unreadable(error: OSError, shown: str) -> InputError:
    return InputError(f"Cannot be read: {error.strerror}", file=shown)
