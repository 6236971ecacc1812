"""Gitea. Its API and its Actions follow GitHub's, but for line comments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from policy_gate.bot.compare.offers import Replacement
from policy_gate.bot.forge import Comment, InlineComment, PullRequest
from policy_gate.bot.forges.github import GitHub, as_comment, from_actions
from policy_gate.config.environment import Environment


class Gitea(GitHub):
    default_api_url = ""
    api_path = "/api/v1"
    token_header = ("Authorization", "token")
    file_route = "src/commit"
    workflow_login = None
    variable_prefix = "GITEA"

    @classmethod
    def detect(cls, environment: Environment) -> PullRequest | None:
        if not environment.get(f"{cls.variable_prefix}_ACTIONS"):
            return None
        server = environment.get("GITHUB_SERVER_URL") or ""
        pull = from_actions(
            environment, server, f"{cls.variable_prefix}_TOKEN", "GITEA_TOKEN", "GITHUB_TOKEN"
        )
        return replace(pull, run_url="")  # its pages do not go by the run's id

    @property
    def web_url(self) -> str:
        return super(GitHub, self).web_url

    def inline_comments(self) -> Iterator[Comment]:
        route = f"{self.routes}/pulls/{self.pull.number}/reviews"
        for review in self.api.pages(route):
            if review.get("comments_count"):
                yield from map(as_comment, self.api.pages(f"{route}/{int(review['id'])}/comments"))

    def line(self, comment: InlineComment) -> dict[str, Any]:
        """GitHub's `line` would be accepted, and ignored."""
        return {"old_position" if comment.anchor.is_removed else "new_position": comment.anchor.line}

    def suggestion_for(self, replacement: Replacement) -> None:
        """It has no suggestions."""


FORGE = Gitea
