"""Tell the forge: one comment, comments on lines, and a commit status."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from policy_gate.bot.api import ForgeError
from policy_gate.bot.forge import Comment, Forge, Status
from policy_gate.bot.post.comment import Comments, commit_in, fingerprints_in
from policy_gate.bot.post.lines import line_comments
from policy_gate.bot.review import ReviewOutcome
from policy_gate.model.result import Problem
from policy_gate.reports.wording import counted

_LONGEST_STATUS = 140
_PERMISSION_HINT = "The token may be read-only, as a fork's is, or may lack a scope."


@dataclass
class Publication:
    commented: bool = False
    problems: list[Problem] = field(default_factory=list)


def publish(forge: Forge, outcome: ReviewOutcome, comments: Comments) -> Publication:
    """Each step is tried whatever became of the others, and none raises."""
    publication, token = Publication(), forge.pull.token
    if not ((token or forge.pull.keys) and token.isascii() and token.isprintable()):
        cause = "the token holds a character that no token has" if token else "there is no token"
        problem = Problem(kind="usage", message=f"Could not comment: {cause}", hint=forge.credentials_hint)
        return Publication(problems=[problem])

    def attempt(what: str, step: Callable[[], None]) -> bool:
        try:
            step()
        except ForgeError as error:
            hint = _PERMISSION_HINT if error.status in (401, 403, 404) else None
            problem = Problem(kind="usage", message=f"Could not {what}: {error.message}", hint=hint)
        except Exception as error:  # an answer of the wrong shape must not cost the verdict either
            cause = f"the forge's answer was not understood ({type(error).__name__})"
            problem = Problem(kind="usage", message=f"Could not {what}: {cause}")
        else:
            return True
        publication.problems.append(problem)
        return False

    publisher = _Publisher(forge, outcome, comments)
    publication.commented = attempt("comment", publisher.summary)
    if publisher.is_outdated:
        message = "The comment is about a later commit, and was left as it is"
        publication.problems.append(Problem(kind="usage", message=message))
    elif publication.commented:
        attempt("comment on the changed lines", publisher.inline)
    attempt("set the commit status", publisher.status)
    return publication


class _Publisher:
    def __init__(self, forge: Forge, outcome: ReviewOutcome, comments: Comments) -> None:
        self._forge, self._outcome, self._comments = forge, outcome, comments
        self._author: str | None = None
        self._summary: Comment | None = None
        self.is_outdated = False

    def summary(self) -> None:
        forge, body = self._forge, self._comments.summary()
        self._author = forge.whoami()
        marked = sorted(each for each in forge.comments() if each.body.startswith(self._comments.marker))
        own = [each for each in marked if each.author == self._author]
        if not own:
            # Some tokens may not ask whose they are. Posting tells, and an earlier comment then takes over.
            posted = forge.add_comment(body)
            self._author = posted.author
            earlier = (each for each in marked if posted.author and each.author == posted.author)
            own = [*earlier, posted._replace(body=body)]
        kept, *extra = own  # two first runs at once post one each
        self.is_outdated = self._is_about_a_later_commit(kept)
        if not self.is_outdated and kept.body.strip() != body.strip():
            forge.edit_comment(kept, body)
        self._summary = None if self.is_outdated else kept
        for comment in extra:
            forge.delete_comment(comment)

    def _is_about_a_later_commit(self, comment: Comment) -> bool:
        """A slow or repeated run must not replace it. History alone cannot tell, as a push may rewind."""
        commit, outcome = commit_in(comment.body), self._outcome
        if commit is None or commit == outcome.head_sha or commit in outcome.history:
            return False
        with suppress(ForgeError, LookupError, TypeError):
            return commit == self._forge.current_head()
        return False

    def inline(self) -> None:
        outcome, head = self._outcome, self._outcome.head_sha
        if not (outcome.anchored or outcome.offers) or head is None:
            return
        earlier = (each.body for each in self._forge.inline_comments() if each.author == self._author)
        said = set[str]().union(*map(fingerprints_in, earlier))
        pending = line_comments(outcome, self._comments, self._forge, said)
        if pending and (refused := self._forge.add_inline_comments(head, pending)):
            raise ForgeError(f"the forge would not place {counted(refused, 'comment')}; the summary has them")

    def status(self) -> None:
        if head := self._outcome.head_sha:
            description = self._comments.verdict()[:_LONGEST_STATUS]
            status = Status(self._outcome.review.verdict, self._comments.name, description, self._summary)
            self._forge.set_status(head, status)
