"""Commands are imported when they are run, so that each pays only for its own dependencies."""

from importlib import import_module
from typing import Any

import click

from policy_gate.errors import did_you_mean


class LazyGroup(click.Group):
    """`modules` maps each command's name to the module of this package that holds it, as `command`."""

    def __init__(self, *args: Any, modules: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            command: click.Command = import_module(f"{__package__}.{self._modules[cmd_name]}").command
            return command
        if not ctx.resilient_parsing and (hint := did_you_mean(cmd_name, self._modules)):
            ctx.fail(f'No such command "{cmd_name}". {hint}')
        return None
