"""GitLab, hosted or self-managed."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.compare.offers import Replacement
from policy_gate.bot.forge import Comment, Forge, InlineComment, PullRequest, Status, SuggestionPlace
from policy_gate.bot.git.change import Revisions
from policy_gate.config.environment import Environment

_SUGGESTION_REACH = 100  # lines, above and below


class GitLab(Forge):
    default_api_url = "https://gitlab.com/api/v4"
    api_path = "/api/v4"
    token_header = ("PRIVATE-TOKEN", "")
    login_field = "username"
    comment_bytes = 900_000
    file_route = "-/blob"

    @classmethod
    def detect(cls, environment: Environment) -> PullRequest | None:
        """CI_JOB_TOKEN is not taken: it cannot write notes."""
        get = environment.get
        if not get("GITLAB_CI"):
            return None
        number = int(get("CI_MERGE_REQUEST_IID") or 0)
        branch = get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        return PullRequest(
            api_url=get("CI_API_V4_URL", "CI_SERVER_URL") or "",
            repo=get("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID", "CI_PROJECT_PATH") or "",
            number=number,
            web_url=get("CI_MERGE_REQUEST_PROJECT_URL", "CI_PROJECT_URL") or "",
            run_url=get("CI_JOB_URL") or "",
            token=get("GITLAB_TOKEN") or "",
            job_is_status=True,
            revisions=Revisions(
                base_branch=branch,
                # The diff's base is as old as the author likes, so it never stands in for a named branch.
                base_sha=get(
                    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA" if branch else "CI_MERGE_REQUEST_DIFF_BASE_SHA"
                ),
                head=get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "CI_COMMIT_SHA") if number else None,
                head_ref=f"refs/merge-requests/{number}/head" if number else None,
            ),
        )

    @property
    def _project(self) -> str:
        return f"/projects/{quote(self.pull.repo, safe='')}"

    @property
    def _routes(self) -> str:
        return f"{self._project}/merge_requests/{self.pull.number}"

    def current_head(self) -> str:
        return str(self.api.call("GET", self._routes)["diff_refs"]["head_sha"])

    def comments(self) -> Iterable[Comment]:
        return map(as_comment, self.api.pages(f"{self._routes}/notes"))

    def add_comment(self, body: str) -> Comment:
        return as_comment(self.api.call("POST", f"{self._routes}/notes", {"body": body}))

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.call("PUT", f"{self._routes}/notes/{comment.id}", {"body": body})

    def delete_comment(self, comment: Comment) -> None:
        self.api.call("DELETE", f"{self._routes}/notes/{comment.id}")

    def inline_comments(self) -> Iterable[Comment]:
        threads = self.api.pages(f"{self._routes}/discussions")
        return (as_comment(note) for thread in threads for note in thread["notes"])

    def add_inline_comments(self, head: str, comments: Sequence[InlineComment]) -> int:
        commits = self.api.call("GET", self._routes).get("diff_refs") or {}
        if commits.get("head_sha") != head:  # the lines would be those of another commit
            return len(comments)
        ends = commits["base_sha"], commits["start_sha"], head
        threads = ({"body": each.body, "position": position(each.anchor, *ends)} for each in comments)
        return self.api.post_each(f"{self._routes}/discussions", threads)

    def suggestion_for(self, replacement: Replacement) -> SuggestionPlace | None:
        """It counts lines up and down from the comment's, so the diff need only show that one."""
        for anchor in sorted(replacement.shown, key=lambda each: each.former_line is not None):
            above, below = anchor.line - replacement.lines[0], replacement.lines[-1] - anchor.line
            if max(above, below) <= _SUGGESTION_REACH:
                return SuggestionPlace(anchor, f"suggestion:-{above}+{below}")
        return None

    def set_status(self, head: str, status: Status) -> None:
        """A status would join some pipeline of the commit, or start one that hides the real one."""
        if self.pull.job_is_status:
            return
        state = "success" if status.verdict == "pass" else "failed"
        body = {"state": state, "name": status.name, "description": status.description}
        link = {"target_url": self.pull.run_url} if self.pull.run_url else {}
        self.api.call("POST", f"{self._project}/statuses/{head}", body | link)


def position(anchor: Anchor, base: str, start: str, head: str) -> dict[str, Any]:
    return {
        "base_sha": base,
        "start_sha": start,
        "head_sha": head,
        "position_type": "text",
        "old_path": anchor.former_path,
        "new_path": anchor.path,
        "old_line" if anchor.is_removed else "new_line": anchor.line,
        **({"old_line": anchor.former_line} if anchor.former_line else {}),
    }


def as_comment(note: dict[str, Any]) -> Comment:
    return Comment(int(note["id"]), (note.get("author") or {}).get("username", ""), note.get("body") or "")


FORGE = GitLab
