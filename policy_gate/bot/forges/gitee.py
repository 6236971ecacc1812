"""Gitee, hosted or private."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.forge import Comment, Forge, InlineComment, PullRequest, Status
from policy_gate.bot.forges.github import as_comment
from policy_gate.bot.git.change import Revisions
from policy_gate.config.environment import Environment

_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Gitee(Forge):
    default_api_url = "https://gitee.com/api/v5"
    api_path = "/api/v5"
    file_route = "blob"

    @classmethod
    def detect(cls, environment: Environment) -> PullRequest | None:
        """Gitee Go names no API and gives no token. For a pull request, its branch is the target."""
        get = environment.get
        if not get("GITEE_PIPELINE_NAME"):
            return None
        repo, number = get("GITEE_REPO") or "", get("GITEE_PULL_ID", "GITEE_PULL_REQUEST_ID") or ""
        if not number.isdecimal():
            return PullRequest(repo=repo)
        revisions = Revisions(
            base_branch=get("GITEE_BRANCH"),
            base_sha=get("GITEE_COMMIT"),
            head=get("GITEE_SOURCE_COMMIT"),
            head_ref=f"refs/pull/{number}/head",
        )
        return PullRequest(repo=repo, number=int(number), revisions=revisions)

    @property
    def _repo(self) -> str:
        return f"/repos/{self.pull.repo}"

    @property
    def _routes(self) -> str:
        return f"{self._repo}/pulls/{self.pull.number}"

    def current_head(self) -> str:
        return str(self.api.call("GET", self._routes)["head"]["sha"])

    def comments(self) -> Iterable[Comment]:
        route = f"{self._routes}/comments"
        return map(as_comment, self.api.unlinked_pages(route, lambda page, _: f"per_page=100&page={page}"))

    def add_comment(self, body: str) -> Comment:
        return as_comment(self.api.call("POST", f"{self._routes}/comments", {"body": body}))

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.call("PATCH", f"{self._repo}/pulls/comments/{comment.id}", {"body": body})

    def delete_comment(self, comment: Comment) -> None:
        self.api.call("DELETE", f"{self._repo}/pulls/comments/{comment.id}")

    def inline_comments(self) -> Iterable[Comment]:
        return self.comments()

    def add_inline_comments(self, head: str, comments: Sequence[InlineComment]) -> int:
        """A comment's place is a row of Gitee's own diff, whose hunks need not be ours."""
        files = self.api.call("GET", f"{self._routes}/files")
        if self.current_head() != head:  # the diff is that of another commit
            return len(comments)
        diffs = {each["filename"]: (each.get("patch") or {}).get("diff") or "" for each in files}
        placed: list[dict[str, Any]] = [
            {"body": each.body, "commit_id": head, "path": each.anchor.path, "position": row}
            for each in comments
            if (row := row_in_diff(diffs.get(each.anchor.path, ""), each.anchor))
        ]
        return len(comments) - len(placed) + self.api.post_each(f"{self._routes}/comments", placed)

    def set_status(self, head: str, status: Status) -> None:
        """A check run's conclusion is final, so each run adds one."""
        run = {
            "name": status.name,
            "head_sha": head,
            "pull_request_id": self.api.call("GET", self._routes)["id"],
            "status": "completed",
            "conclusion": "success" if status.verdict == "pass" else "failure",
            "output": {"title": f"{status.name}: {status.verdict.upper()}", "summary": status.description},
        }
        self.api.call("POST", f"{self._repo}/check-runs", run)


def row_in_diff(diff: str, anchor: Anchor) -> int | None:
    """Counted from the first hunk's header, which is row 0. Later headers are rows too."""
    signs, line = (" ", "-" if anchor.is_removed else "+"), 0
    hunks = re.search(r"(?ms)^@@ .*", diff)
    for row, text in enumerate(hunks[0].split("\n") if hunks else ()):
        if header := _HUNK_HEADER.match(text):
            line = int(header[1 if anchor.is_removed else 2])
        elif text.startswith(signs):
            if line == anchor.line:
                return row
            line += 1
    return None


FORGE = Gitee
