"""Huawei Cloud's CodeArts Repo. Every comment there is a thread, and there is no commit status."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from requests import PreparedRequest

from policy_gate.bot.api import ForgeError
from policy_gate.bot.forge import TOKEN_VARIABLE, Comment, Forge, InlineComment, PullRequest, Status
from policy_gate.bot.forges.gitlab import as_comment, position
from policy_gate.config.environment import Environment
from policy_gate.errors import UsageError
from policy_gate.storage.credentials import Credentials, credentials_in

_ICONS = re.compile("[✅❌⚠]\ufe0f? ?")
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


class CodeArts(Forge):
    api_path = "/v4"
    token_header = ("X-Auth-Token", "")
    comment_bytes = 8000
    file_route = None
    credentials_hint = f"Set HW_ACCESS_KEY and HW_SECRET_KEY, or put an IAM token in {TOKEN_VARIABLE}."

    def __init__(self, pull: PullRequest) -> None:
        if not pull.repo.isdecimal():
            raise UsageError("On CodeArts Repo, --repo is the repository's id, which is a number")
        super().__init__(pull)

    @classmethod
    def detect(cls, environment: Environment) -> None:
        """A pipeline's parameters name neither the API nor the repository's id."""

    @classmethod
    def keys_in(cls, environment: Environment) -> Credentials | None:
        """An IAM token lasts a day, so a pipeline cannot store one."""
        return credentials_in(environment)

    def credentials_for(self, request: PreparedRequest) -> Mapping[str, str]:
        return _signed(request, self.pull.keys) if self.pull.keys else super().credentials_for(request)

    @property
    def _routes(self) -> str:
        return f"/repositories/{self.pull.repo}/merge-requests/{self.pull.number}"

    def whoami(self) -> None:
        """No call tells."""

    def current_head(self) -> str:
        return str(self.api.call("GET", self._routes)["sha"])

    def comments(self) -> Iterable[Comment]:
        threads = self.api.unlinked_pages(
            f"{self._routes}/discussions", lambda _, offset: f"limit=100&offset={offset}&sort=asc"
        )
        return (_first_note(thread) for thread in threads if thread.get("notes"))

    def add_comment(self, body: str) -> Comment:
        return _first_note(self.api.call("POST", f"{self._routes}/discussions", _thread(body)))

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.call("PUT", self._note(comment), {"body": _storable(body)})

    def delete_comment(self, comment: Comment) -> None:
        self.api.call("DELETE", self._note(comment))

    def inline_comments(self) -> Iterable[Comment]:
        return self.comments()

    def add_inline_comments(self, head: str, comments: Sequence[InlineComment]) -> int:
        commits = self.api.call("GET", self._routes).get("merge_request_diff") or {}
        if commits.get("head_commit_sha") != head:  # the lines would be those of another commit
            return len(comments)
        ends = commits["base_commit_sha"], commits["start_commit_sha"], head
        threads = (
            {
                **_thread(each.body),
                "line_types": "old" if each.anchor.is_removed else "new",
                "position": position(each.anchor, *ends),
            }
            for each in comments
        )
        return self.api.post_each(f"{self._routes}/discussions", threads)

    def set_status(self, head: str, status: Status) -> None:
        """The summary's thread is open until the change passes. A repository can make that block a merge."""
        if status.summary:
            self.api.call("PUT", self._note(status.summary), {"resolved": status.verdict == "pass"})

    def _note(self, comment: Comment) -> str:
        return f"{self._routes}/discussions/{comment.thread}/notes/{comment.id}"


def _first_note(thread: dict[str, Any]) -> Comment:
    return as_comment(min(thread["notes"], key=lambda note: note["id"]))._replace(thread=thread["id"])


def _thread(body: str) -> dict[str, Any]:
    """With any other severity, the author could not resolve it."""
    return {"body": _storable(body), "severity": "suggestion"}


def _storable(body: str) -> str:
    """It takes no emoji, and no character past U+FFFF."""
    return _BEYOND_16_BITS.sub("\ufffd", _ICONS.sub("", body))


def _signed(request: PreparedRequest, keys: Credentials) -> dict[str, str]:
    try:
        from huaweicloudsdkcore.sdk_request import SdkRequest
        from huaweicloudsdkcore.signer.signer import Signer
    except ImportError:
        raise ForgeError("signing with access keys needs Huawei's SDK: install policy-gate[rfs]") from None
    address = urlsplit(str(request.url))
    session = {"X-Security-Token": keys.token} if keys.token else {}
    unsigned = SdkRequest(
        method=request.method,
        host=address.netloc,
        resource_path=address.path,
        query_params=parse_qsl(address.query),
        header_params={"Content-Type": request.headers["Content-Type"], **session},
        body=request.body,
    )
    # The SDK's own class for keys would load the part of it that writes to the home folder.
    signer = Signer(SimpleNamespace(ak=keys.access_key, sk=keys.secret_key))
    return dict(signer.sign(unsigned).header_params)


FORGE = CodeArts
