"""Forgejo, a fork of Gitea that keeps its API."""

from policy_gate.bot.forges.gitea import Gitea


class Forgejo(Gitea):
    variable_prefix = "FORGEJO"


FORGE = Forgejo
