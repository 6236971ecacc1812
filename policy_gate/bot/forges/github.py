"""GitHub and GitHub Enterprise."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from policy_gate.bot.api import ForgeError
from policy_gate.bot.compare.offers import Replacement
from policy_gate.bot.forge import Comment, Forge, InlineComment, PullRequest, Status, SuggestionPlace
from policy_gate.bot.git.change import Revisions
from policy_gate.config.environment import Environment
from policy_gate.errors import UsageError

_STATES = {"pass": "success", "fail": "failure", "error": "error"}
_SECONDS_BETWEEN_WRITES = 1  # as GitHub asks of a series of them


class GitHub(Forge):
    default_api_url = "https://api.github.com"
    file_route = "blob"
    workflow_login: str | None = "github-actions[bot]"  # a workflow's token may not ask

    @classmethod
    def detect(cls, environment: Environment) -> PullRequest | None:
        is_imitation = environment.get("GITEA_ACTIONS", "FORGEJO_ACTIONS")
        if is_imitation or not environment.get("GITHUB_ACTIONS"):
            return None
        return from_actions(environment, cls.default_api_url, "GITHUB_TOKEN", "GH_TOKEN")

    @property
    def web_url(self) -> str:
        server = self.pull.api_url.removesuffix("/api/v3").replace("://api.", "://", 1)
        return self.pull.web_url or f"{server}/{self.pull.repo}"

    @property
    def routes(self) -> str:
        return f"/repos/{self.pull.repo}"

    def whoami(self) -> str | None:
        return super().whoami() or self.workflow_login

    def current_head(self) -> str:
        return str(self.api.call("GET", f"{self.routes}/pulls/{self.pull.number}")["head"]["sha"])

    def comments(self) -> Iterable[Comment]:
        return map(as_comment, self.api.pages(f"{self.routes}/issues/{self.pull.number}/comments"))

    def add_comment(self, body: str) -> Comment:
        route = f"{self.routes}/issues/{self.pull.number}/comments"
        return as_comment(self.api.call("POST", route, {"body": body}))

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.call("PATCH", f"{self.routes}/issues/comments/{comment.id}", {"body": body})

    def delete_comment(self, comment: Comment) -> None:
        self.api.call("DELETE", f"{self.routes}/issues/comments/{comment.id}")

    def inline_comments(self) -> Iterable[Comment]:
        return map(as_comment, self.api.pages(f"{self.routes}/pulls/{self.pull.number}/comments"))

    def add_inline_comments(self, head: str, comments: Sequence[InlineComment]) -> int:
        """One line that GitHub's diff lacks fails a whole review, so the rest are then sent one by one."""
        review = {
            "commit_id": head,
            "event": "COMMENT",
            "body": "policy-gate traced new findings to these lines.",
            "comments": [
                {"path": each.anchor.path, "body": each.body, **self.line(each)} for each in comments
            ],
        }
        try:
            self.api.call("POST", f"{self.routes}/pulls/{self.pull.number}/reviews", review)
        except ForgeError as error:
            if error.status != 422:
                raise
            return 1 if len(comments) == 1 else sum(self._add_alone(head, each) for each in comments)
        return 0

    def line(self, comment: InlineComment) -> dict[str, Any]:
        anchor = comment.anchor
        side = "LEFT" if anchor.is_removed else "RIGHT"
        start = {"start_line": anchor.first_line, "start_side": side} if anchor.first_line else {}
        return {**start, "line": anchor.line, "side": side}

    def suggestion_for(self, replacement: Replacement) -> SuggestionPlace | None:
        """It replaces the lines that the comment is on, and the diff must show them all."""
        lines, shown = replacement.lines, replacement.shown
        if len(shown) < len(lines):
            return None
        return SuggestionPlace(shown[-1]._replace(first_line=lines[0] if lines[1:] else None), "suggestion")

    def set_status(self, head: str, status: Status) -> None:
        body = {"state": _STATES[status.verdict], "context": status.name, "description": status.description}
        link = {"target_url": self.pull.run_url} if self.pull.run_url else {}
        self.api.call("POST", f"{self.routes}/statuses/{head}", body | link)

    def _add_alone(self, head: str, comment: InlineComment) -> int:
        time.sleep(_SECONDS_BETWEEN_WRITES)
        return self.add_inline_comments(head, [comment])


def as_comment(item: dict[str, Any]) -> Comment:
    return Comment(int(item["id"]), (item.get("user") or {}).get("login", ""), item.get("body") or "")


def from_actions(environment: Environment, api_url: str, *token_variables: str) -> PullRequest:
    """The event gives commits and a number only. Addresses come from the runner's own variables."""
    server, repo = environment.get("GITHUB_SERVER_URL"), environment.get("GITHUB_REPOSITORY") or ""
    web_url = f"{server.rstrip('/')}/{repo}" if server else ""
    run = environment.get("GITHUB_RUN_ID")
    pull = _event(environment).get("pull_request") or {}
    number = int(pull.get("number") or 0)
    base, head = pull.get("base") or {}, pull.get("head") or {}
    return PullRequest(
        api_url=environment.get("GITHUB_API_URL") or api_url,
        repo=repo,
        number=number,
        web_url=web_url,
        run_url=f"{web_url}/actions/runs/{run}" if web_url and run else "",
        token=environment.get(*token_variables) or "",
        revisions=Revisions(
            base_branch=base.get("ref") or environment.get("GITHUB_BASE_REF"),
            base_sha=base.get("sha"),
            head=head.get("sha"),
            head_ref=f"refs/pull/{number}/head" if number else None,
        ),
    )


def _event(environment: Environment) -> dict[str, Any]:
    path = environment.get("GITHUB_EVENT_PATH")
    try:
        event = dict(json.loads(Path(path).read_bytes())) if path else {}
    except (OSError, ValueError, TypeError):
        raise UsageError("Cannot read the workflow's event from GITHUB_EVENT_PATH", file=path) from None
    if isinstance(event.get("pull_request"), dict):
        event["pull_request"].setdefault("number", event.get("number"))
    return event


FORGE = GitHub
