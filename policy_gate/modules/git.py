"""A commit of a remote repository. Nothing is checked out, so no hook, filter or submodule comes into it."""

import re
from dataclasses import replace
from urllib.parse import unquote, urljoin

from policy_gate.errors import InputError
from policy_gate.limits import Limits
from policy_gate.model.credentials import mask_credentials
from policy_gate.model.stack import MASK
from policy_gate.modules import web
from policy_gate.modules.access import MOST_HOPS, Access, UnavailableError
from policy_gate.modules.addresses import GitAddress, Url, git_url
from policy_gate.modules.git_program import Git, GitAnswer, scratch_git
from policy_gate.modules.package import Package, Release
from policy_gate.retry import with_retries

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

_SHORT_COMMIT = re.compile(r"[0-9a-f]{4,63}")
_REDIRECTED = re.compile(r"returned error: 30[12378]")
_PASSING_TROUBLE = re.compile(r"returned error: (408|429|50[0234])|Connection reset|early EOF|RPC failed")
_LOCATION = re.compile(r"<= Recv header: location: *(\S+?)/info/refs(\?\S*)?$", re.IGNORECASE | re.MULTILINE)
_EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_LINK, _SUBMODULE = "120000", "160000"
_HINT = "Check that `git ls-remote` can read that address here without asking for anything."


def release_at(address: GitAddress, access: Access, commit: str | None = None) -> Release:
    """`commit` is wanted in place of the one that the address names today."""
    url, ref = address.url, address.ref or "HEAD"
    access.require_allowed(url)
    if commit := commit or (ref if COMMIT.fullmatch(ref) else None):
        return Release(lambda: _download(_list_refs(url, access)[0], commit, access)[1], commit)
    moved_to, refs = _list_refs(url, access)
    if named := _commit_named(ref, refs):
        return Release(lambda: _download(moved_to, named, access)[1], named)
    if not _SHORT_COMMIT.fullmatch(ref):
        wanted = f'tag or branch "{ref}"' if address.ref else "default branch"
        raise InputError(f"The repository has no {wanted}", "Correct the ref in the source.")
    whole, package = _download(moved_to, ref, access)
    return Release(lambda: package, whole)


def _commit_named(ref: str, refs: dict[str, str]) -> str | None:
    branch = ref.removeprefix("origin/")
    names = (ref, f"refs/{ref}", f"refs/tags/{ref}", f"refs/heads/{ref}", f"refs/heads/{branch}")
    commits = {refs.get(f"{name}^{{}}", refs[name]) for name in names if name in refs}
    if len(commits) > 1:  # which of them Terraform takes depends on `depth`
        raise InputError(
            f'"{ref}" is both a tag and a branch, at different commits', "Name the commit instead."
        )
    return commits.pop() if commits else None


def _list_refs(url: Url, access: Access) -> tuple[Url, dict[str, str]]:
    """Where the repository is after any redirects, and the object that each ref names."""
    with scratch_git(access) as git:
        for _ in range(MOST_HOPS):
            answer = _ask(git, access, "ls-remote", "--", url.written(url.user))
            if answer.succeeded:
                lines = (
                    line.partition("\t") for line in answer.output.decode("utf-8", "replace").splitlines()
                )
                return url, {name: found for found, _, name in lines if COMMIT.fullmatch(found)}
            if not _REDIRECTED.search(answer.said):
                raise _failure(answer, url)
            url = _redirect_of(url, git)
            access.require_allowed(url)
    raise InputError(f"{url.server} keeps redirecting the request")


def _redirect_of(url: Url, git: Git) -> Url:
    """Only git's trace tells, and only git can ask: a private repository redirects after the login."""
    trace = git.run("ls-remote", "--", url.written(url.user), GIT_TRACE_CURL="1", GIT_TRACE_CURL_NO_DATA="1")
    found = _LOCATION.search(trace.said)
    try:
        following = git_url(urljoin(f"{url.shown}/info/refs", found[1]) if found else "")
    except (InputError, ValueError):
        following = None
    if following is None or following.scheme not in ("http", "https"):
        raise UnavailableError(f"{url.server} redirects to something that is not a repository", _HINT)
    return replace(following, user=url.user) if following.origin == url.origin else following


def _download(url: Url, wanted: str, access: Access) -> tuple[str, Package]:
    with scratch_git(access) as git:
        hashing = ["--object-format=sha256"] if len(wanted) > 40 else []
        _output(git.run("init", "--quiet", "--bare", "--template=", *hashing), url)
        fetch, remote = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules"), url.written(url.user)
        # Some servers give no shallow copy, or no commit by its id alone.
        if not (
            COMMIT.fullmatch(wanted)
            and _ask(git, access, *fetch, "--depth=1", "--", remote, wanted).succeeded
        ):
            _output(_ask(git, access, *fetch, "--", remote, *_EVERYTHING), url)
        found = git.run("rev-parse", "--verify", "--quiet", f"{wanted}^{{commit}}")
        if not found.succeeded:
            raise InputError(f'The repository has no tag, branch or commit "{wanted}"', "Correct the ref.")
        commit = found.output.decode().strip()
        return commit, _read_commit(git, commit, url, access.limits)


def _read_commit(git: Git, commit: str, url: Url, limits: Limits) -> Package:
    listing = _output(git.run("ls-tree", "-r", "-l", "-z", commit), url)
    limits.check("files", listing.count(b"\0"), "The number of files in a module's repository")
    package, blobs, paths = Package({}), [], set()
    for line in listing.decode("utf-8", "surrogateescape").split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        if (
            path in paths
            or {"", ".", ".."} & set(path.split("/"))
            or not (size.isdecimal() or mode == _SUBMODULE)
        ):
            raise InputError(f"The repository's entry {path[:200]!r} is malformed")
        paths.add(path)
        limits.check("nesting", path.count("/"), f"The depth of {path[:200]!r}")
        if mode == _SUBMODULE:
            package.submodules.append(path)
        else:
            limits.check("file_bytes", int(size), f"The size of {path[:200]!r}")
            blobs.append((path, mode, blob, int(size)))
    limits.check("unpacked_bytes", sum(length for *_, length in blobs), "The size of a module's files")
    request = "".join(f"{blob}\n" for _, _, blob, _ in blobs).encode()
    contents, offset = _output(git.run("cat-file", "--batch", given=request), url), 0
    for path, mode, _, length in blobs:
        start = contents.index(b"\n", offset) + 1
        content, offset = contents[start : start + length], start + length + 1
        if mode == _LINK:
            package.links[path] = content[:4096].decode("utf-8", "surrogateescape")
        else:
            package.files[path] = content
    return package


class _PassingError(Exception):
    def __init__(self, answer: GitAnswer) -> None:
        super().__init__("git met trouble that may pass")
        self.answer = answer


def _ask(git: Git, access: Access, *arguments: str) -> GitAnswer:
    """Run a command that uses the network."""

    def attempt() -> GitAnswer:
        answer = git.run(*arguments)
        if not answer.succeeded and _PASSING_TROUBLE.search(answer.said):
            raise _PassingError(answer)
        return answer

    pauses = () if access.is_optional else web.RETRY_PAUSES
    try:
        return with_retries(attempt, pauses, lambda failure: isinstance(failure, _PassingError))
    except _PassingError as failure:
        return failure.answer


def _output(answer: GitAnswer, url: Url) -> bytes:
    if not answer.succeeded:
        raise _failure(answer, url)
    return answer.output


def _failure(answer: GitAnswer, url: Url) -> UnavailableError:
    """What the server says is left out, as it may echo a credential."""
    lines = [line for line in answer.said.splitlines() if line and not line.startswith(("remote:", "hint:"))]
    said = mask_credentials(next((each for each in lines if not each.lower().startswith("warning:")), ""))
    for secret in filter(None, url.user.split(":") if url.scheme.startswith("http") else ()):
        said = re.sub(rf"(?<!\w)({re.escape(secret)}|{re.escape(unquote(secret))})(?![\w.])", MASK, said)
    return UnavailableError(f"git cannot read the repository: {said.removeprefix('fatal: ')[:300]}", _HINT)
