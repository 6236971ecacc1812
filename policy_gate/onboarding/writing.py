"""A repository's layout as `policy-gate.toml`, and as advice on what to do next."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from policy_gate.config.load import CONFIG_NAME
from policy_gate.config.settings import ModuleSettings
from policy_gate.onboarding.environments import StackEntry
from policy_gate.onboarding.layout import Layout
from policy_gate.reports.language import plural
from policy_gate.reports.summaries import first_of
from policy_gate.storage.local import relative

BASELINE_NAME = "policy-gate.baseline.json"
_MOST_NAMED = 5


def config_text(layout: Layout) -> str:
    return "\n\n".join("\n".join(part) for part in _parts(layout)) + "\n"


def _parts(layout: Layout) -> Iterator[list[str]]:
    yield ["# The settings of policy-gate. Paths are relative to this file."]
    yield ["# The least severity that blocks: low, medium, high, critical or never.", 'fail_on = "high"']
    yield [
        "# Findings in this file do not block, so only new ones do. To write it:",
        f"#   policy-gate check -r -o baseline={BASELINE_NAME}",
        f'{"" if _has_baseline(layout) else "# "}baseline = "{BASELINE_NAME}"',
    ]
    if layout.policies:
        sources = [
            "builtin",
            *(f"./{name}" if name == "builtin" else name for name in _paths(layout, layout.policies)),
        ]
        yield ["# The built-in rules, and your own.", f"policies = {_array(sources)}"]
    if left_out := [
        *(
            f"  {_string(each)},  # vendored, and still checked where a stack calls it"
            for each in layout.vendored
        ),
        *(f"  {_string(each)},  # examples or tests, which are not deployed" for each in layout.examples),
    ]:
        yield [
            "# Folders, from the top of the repository, that are not searched for stacks.",
            "exclude = [",
            *left_out,
            "]",
        ]
    if layout.hosts:
        usual = ModuleSettings().allow_hosts
        yield ["# Download remote modules, and pin them in policy-gate.lock.", "fetch_modules = true"]
        if further := [host for host in layout.hosts if host not in usual]:
            yield [
                "[modules]",
                "# The hosts that your templates name, then the public ones. Remove any you distrust.",
                f"allow_hosts = {_array([*further, *usual])}",
            ]
    if layout.entries:
        yield ["# Stacks that take variable files, checked once for each environment. `-r` finds the others."]
    for entry in layout.entries:
        yield list(_stack(entry, layout))


def _stack(entry: StackEntry, layout: Layout) -> Iterator[str]:
    yield "[[stacks]]"
    yield f"path = {_string(relative(entry.path, layout.folder))}"
    if entry.var_files:
        yield f"var_files = {_array(_paths(layout, entry.var_files))}"
    if entry.workspaces:
        yield "# The stack reads terraform.workspace. Correct these if your workspaces have other names."
    for name, files in entry.environments.items():
        keys = [f"var_files = {_array(_paths(layout, files))}"] if files else []
        keys += [f"workspace = {_string(entry.workspaces[name])}"] if name in entry.workspaces else []
        key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)
        yield f"environments.{key} = " + (
            f"{{ {', '.join(keys)} }}" if keys else "{}  # with no further file"
        )


def findings(layout: Layout) -> Iterator[str]:
    """What was found, and what the configuration makes of it."""
    if not layout.stacks:
        yield "Found no stack: no folder here holds a template or a terragrunt.hcl."
        return
    stacks = _names(_paths(layout, layout.stacks))
    yield plural(len(layout.stacks), "Found {n} stack: {names}", "Found {n} stacks: {names}", names=stacks)
    environments = dict.fromkeys(name for entry in layout.entries for name in entry.environments)
    shared = (file for entry in layout.entries for file in entry.var_files)
    for sentence, names in (
        ("Environments: {}", environments),
        ("Variable files for every environment: {}", dict.fromkeys(_paths(layout, shared))),
        (
            "Given to no stack, so add them under [[stacks]] if they are deployed: {}",
            _paths(layout, layout.unused_files),
        ),
        ("Vendored, and checked only where a stack calls it: {}", _folders(layout.vendored)),
        (
            "Left out as examples or tests, so take them out of `exclude` if they are deployed: {}",
            _folders(layout.examples),
        ),
        (
            "Not left out, as they are deployed, are the only stacks, or give a module its values: {}",
            _folders(layout.kept_examples),
        ),
        ("Your own rules: {}", _paths(layout, layout.policies)),
        ("The check will download modules from: {}", layout.hosts),
    ):
        if names:
            yield sentence.format(_names(names))


def next_steps(layout: Layout, named: Path) -> Iterator[str]:
    """`named` is the folder as the user gave it."""
    move = "" if layout.folder == Path.cwd().resolve() else f"cd {shlex.quote(str(named))} && "
    steps = [["Read the file, then check every stack:", f"{move}policy-gate check -r"]]
    if not _has_baseline(layout):
        steps.append(
            [
                f"To block only new findings, write a baseline, and uncomment `baseline` in {CONFIG_NAME}:",
                f"policy-gate check -r -o baseline={BASELINE_NAME}",
            ]
        )
    files = [CONFIG_NAME, BASELINE_NAME, *["policy-gate.lock"] * bool(layout.hosts)]
    steps.append([f"Commit {', '.join(files[:-1])} and {files[-1]}."])
    steps.append(
        ["In CI, run the same check, or have the bot comment on each pull request:", "policy-gate pr"]
    )
    for number, (sentence, *commands) in enumerate(steps, 1):
        yield f"{number}. {sentence}"
        yield from (f"     {command}" for command in commands)


def _has_baseline(layout: Layout) -> bool:
    return (layout.folder / BASELINE_NAME).is_file()


def _names(names: Iterable[str]) -> str:
    return first_of(names, _MOST_NAMED)


def _folders(patterns: Iterable[str]) -> list[str]:
    return [pattern.removeprefix("/") for pattern in patterns]


def _paths(layout: Layout, paths: Iterable[Path]) -> list[str]:
    return [relative(path, layout.folder) for path in paths]


def _string(text: str) -> str:
    """JSON's escapes are TOML's too, but TOML also wants one for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _array(items: Iterable[str]) -> str:
    return f"[{', '.join(map(_string, items))}]"
