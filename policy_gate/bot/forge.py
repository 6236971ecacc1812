"""What the bot asks of a forge. Each module in `forges` answers it for one, as its `FORGE`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from requests import PreparedRequest

from policy_gate.bot.api import Api, ForgeError
from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.compare.offers import Replacement
from policy_gate.bot.git.change import Revisions
from policy_gate.config.environment import Environment
from policy_gate.model.result import Verdict
from policy_gate.storage.credentials import Credentials

TOKEN_VARIABLE = "POLICY_GATE_FORGE_TOKEN"


@dataclass(frozen=True)
class PullRequest:
    """Where a pull request is. What is not known is empty."""

    api_url: str = ""
    repo: str = ""
    number: int = 0
    web_url: str = ""  # of the repository
    run_url: str = ""  # of the CI job
    token: str = field(default="", repr=False)
    revisions: Revisions = field(default_factory=Revisions)
    job_is_status: bool = False  # the running job already shows on it as a status
    keys: Credentials | None = None  # the cloud's, for a forge that takes them in place of a token

    @property
    def secrets(self) -> list[str]:
        keys = [self.keys.access_key, self.keys.secret_key, self.keys.token or ""] if self.keys else []
        return [self.token, *keys]


class Comment(NamedTuple):
    id: int
    author: str
    body: str
    thread: str = ""  # where a comment is addressed through its thread


class InlineComment(NamedTuple):
    anchor: Anchor
    body: str


class SuggestionPlace(NamedTuple):
    anchor: Anchor
    language: str  # of the code block that holds the new lines


class Status(NamedTuple):
    verdict: Verdict
    name: str
    description: str
    summary: Comment | None  # unless it could not be posted, or is about a later commit


class Forge(ABC):
    """Methods raise `ForgeError`."""

    default_api_url: ClassVar[str] = ""
    api_path: ClassVar[str] = ""  # what an API address ends in; added if it is left off
    token_header: ClassVar[tuple[str, str]] = ("Authorization", "Bearer")
    login_field: ClassVar[str] = "login"  # of the answer to GET /user
    comment_bytes: ClassVar[int] = 60_000
    file_route: ClassVar[str | None]  # between the repository's page and a commit; None for no links
    credentials_hint: ClassVar[str] = f"Set {TOKEN_VARIABLE}."

    def __init__(self, pull: PullRequest) -> None:
        self.pull = pull
        self.api = Api(pull.api_url, self.credentials_for, pull.secrets)

    @classmethod
    @abstractmethod
    def detect(cls, environment: Environment) -> PullRequest | None:
        """What the variables of the forge's own CI say, or None if this is not that CI."""

    @classmethod
    def keys_in(cls, environment: Environment) -> Credentials | None:
        """What may stand in for a missing token."""
        return None

    def credentials_for(self, request: PreparedRequest) -> Mapping[str, str]:
        """The headers that say who is asking."""
        header, scheme = self.token_header
        return {header: f"{scheme} {self.pull.token}".strip()}

    @property
    def web_url(self) -> str:
        return self.pull.web_url or f"{self.pull.api_url.removesuffix(self.api_path)}/{self.pull.repo}"

    def whoami(self) -> str | None:
        """The token's user, or None if the forge will not say. A bad token fails the next call as well."""
        try:
            return str(self.api.call("GET", "/user")[self.login_field])
        except ForgeError as error:
            if error.status is None:
                raise
            return None

    @abstractmethod
    def current_head(self) -> str:
        """The pull request's last commit, by now."""

    @abstractmethod
    def comments(self) -> Iterable[Comment]: ...

    @abstractmethod
    def add_comment(self, body: str) -> Comment: ...

    @abstractmethod
    def edit_comment(self, comment: Comment, body: str) -> None: ...

    @abstractmethod
    def delete_comment(self, comment: Comment) -> None: ...

    @abstractmethod
    def inline_comments(self) -> Iterable[Comment]: ...

    @abstractmethod
    def add_inline_comments(self, head: str, comments: Sequence[InlineComment]) -> int:
        """Returns how many of them the forge would not place."""

    def suggestion_for(self, replacement: Replacement) -> SuggestionPlace | None:
        """How a comment offers it for one click, if this forge can do so for these lines."""
        return None

    @abstractmethod
    def set_status(self, head: str, status: Status) -> None: ...
