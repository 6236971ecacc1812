"""Which pull request on which forge: from flags and the CI's variables, never from the repository."""

import re
from dataclasses import replace
from importlib import import_module
from urllib.parse import urlsplit

from policy_gate.bot.api import masked
from policy_gate.bot.forge import TOKEN_VARIABLE, Forge, PullRequest
from policy_gate.bot.forges import NAMES
from policy_gate.bot.git.change import Revisions
from policy_gate.config.environment import Environment
from policy_gate.errors import UsageError

_OR_PREVIEW = "To see the comment without posting it, add --dry-run."


def connect(
    name: str | None, given: PullRequest, environment: Environment, is_preview: bool
) -> tuple[Forge | None, Revisions]:
    """Flags beat the CI. A preview needs no forge, but takes its links from one that is known."""
    kinds: list[type[Forge]] = [
        import_module(f"policy_gate.bot.forges.{each}").FORGE for each in ([name] if name else NAMES)
    ]
    detected = ((kind, pull) for kind in kinds if (pull := kind.detect(environment)))
    kind, found = next(detected, (kinds[0] if name else None, PullRequest()))
    revisions = replace(
        found.revisions, base=given.revisions.base, head=given.revisions.head or found.revisions.head
    )
    if kind is None:
        if is_preview:
            return None, revisions
        hint = f"Outside CI, give --forge, --api-url, --repo and --number. {_OR_PREVIEW}"
        raise UsageError("No forge was detected", hint)
    own_url = _api_url(found.api_url, kind)
    # A CI that does not name its API may be a private one, whose token the hosted service must not get.
    api_url = _api_url(given.api_url, kind) or own_url or (kind.default_api_url if name else "")
    is_own = api_url == own_url  # the CI's token is for the CI's forge alone
    is_own_repo = is_own and given.repo in ("", found.repo)
    pull = PullRequest(
        api_url=api_url,
        repo=given.repo or found.repo,
        number=given.number or found.number,
        web_url=found.web_url if is_own_repo else "",
        run_url=found.run_url,
        token=(environment.get(TOKEN_VARIABLE) or (found.token if is_own else "")).strip(),
        job_is_status=found.job_is_status and is_own_repo,
    )
    needed = {"--api-url": pull.api_url, "--repo": pull.repo, "--number": pull.number}
    if missing := [flag for flag, value in needed.items() if not value]:
        if is_preview:
            return None, revisions
        hint = f"Run on a pull request's event, or give {' and '.join(missing)}. {_OR_PREVIEW}"
        raise UsageError("The pull request is not known", hint)
    if not all(re.fullmatch(r"(?!\.\.?$)[\w.-]+", part, re.ASCII) for part in pull.repo.split("/")):
        raise UsageError("--repo must have the form OWNER/NAME")
    keys = None if pull.token or is_preview else kind.keys_in(environment)
    return kind(replace(pull, keys=keys)), revisions


def without_token(environment: Environment, forge: Forge | None) -> Environment:
    """A template could quote a `TF_VAR_` variable that holds the token, in an encoding of its choice."""
    secrets = forge.pull.secrets if forge else [(environment.get(TOKEN_VARIABLE) or "").strip()]
    variables = environment.variables.items()
    return Environment(
        {
            name: text
            for name, text in variables
            if not (name.startswith("TF_VAR_") and masked(text, secrets) != text)
        }
    )


def _api_url(text: str, kind: type[Forge]) -> str:
    if not text:
        return ""
    try:
        parts = urlsplit(text)
        is_plain = parts.hostname and parts.port != 0 and not re.search(r"[@?#\s]", text)
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https"):
        hint = f"The token goes in {TOKEN_VARIABLE}."
        raise UsageError("The API address must be http(s)://HOST[/PATH], with no password or query", hint)
    return text.rstrip("/").removesuffix(kind.api_path) + kind.api_path
