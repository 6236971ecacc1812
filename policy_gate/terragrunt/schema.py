"""What a Terragrunt file may hold. A misspelt `inputs` would otherwise leave a module at its defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import did_you_mean
from policy_gate.hcl.json import Shape, as_body
from policy_gate.hcl.syntax import Block, Body, Expression, ObjectOf


class Form(NamedTuple):
    labels: int = 0
    arguments: str | None = None  # None for a block that is not read, or whose names are the user's
    required: str = ""
    blocks: Mapping[str, "Form"] = {}


OTHER_BLOCKS = ("dependencies", "catalog", "engine", "exclude", "errors")  # they change no value
_HOOK = Form(1)
_FILE = Form(
    arguments="inputs generate remote_state download_dir prevent_destroy skip iam_role "
    "iam_assume_role_duration iam_assume_role_session_name iam_web_identity_token terraform_binary "
    "terraform_version_constraint terragrunt_version_constraint retryable_errors retry_max_attempts "
    "retry_sleep_interval_sec",
    blocks={
        "terraform": Form(
            arguments="source version include_in_copy exclude_from_copy copy_terraform_lock_file mutable "
            "update_source_with_cas",
            blocks={
                "extra_arguments": Form(
                    1, "arguments required_var_files optional_var_files env_vars", "commands"
                ),
                "before_hook": _HOOK,
                "after_hook": _HOOK,
                "error_hook": _HOOK,
            },
        ),
        "include": Form(1, "expose merge_strategy", "path"),
        "locals": Form(),
        "generate": Form(
            1,
            "if_disabled comment_prefix disable_signature disable hcl_fmt mutable",
            "path if_exists contents",
        ),
        "remote_state": Form(
            0, "config generate encryption disable_init disable_dependency_optimization", "backend"
        ),
        "dependency": Form(
            1,
            "config_path enabled skip_outputs mock_outputs mock_outputs_allowed_terraform_commands "
            "mock_outputs_merge_with_state mock_outputs_merge_strategy_with_state",
        ),
        "feature": Form(1, "", "default"),
        **dict.fromkeys(OTHER_BLOCKS, Form()),
    },
)


def checked_body(tree: Body | Expression) -> Body:
    """The body of a native or JSON file. Raises `TemplateError` for what Terragrunt would refuse."""
    body = tree if isinstance(tree, Body) else _from_json(tree)
    _check(body, _FILE, "A Terragrunt file")
    return body


def _from_json(tree: Expression) -> Body:
    """An `include` has a label or none, and JSON shows which only by its keys."""
    items = tree.items if isinstance(tree, ObjectOf) else []
    includes = [value for key, value in items if key.span.text == '"include"' and isinstance(value, ObjectOf)]
    is_bare = any(key.span.text == '"path"' for include in includes for key, _ in include.items)
    blocks = {**_shape(_FILE).blocks, "include": Shape(0 if is_bare else 1)}
    return as_body(tree, Shape(blocks=blocks))


def _shape(form: Form) -> Shape:
    return Shape(form.labels, {name: _shape(inner) for name, inner in form.blocks.items()})


def _check(body: Body, form: Form, what: str) -> None:
    known = f"{form.arguments} {form.required}".split()
    for name, attribute in body.attributes.items():
        if name not in known:
            hint = f"Write it as a block: {name} {{ ... }}" if name in form.blocks else None
            raise TemplateError(
                f'{what} has no argument "{name}"', attribute.span, hint or did_you_mean(name, known)
            )
    seen: set[tuple[str, ...]] = set()
    for block in body.blocks:
        if block.type not in form.blocks:
            hint = f"Write it as an argument: {block.type} = {{ ... }}" if block.type in known else None
            hint = hint or did_you_mean(block.type, form.blocks)
            raise TemplateError(f'{what} cannot hold a "{block.type}" block', block.header, hint)
        identity = (block.type, *block.labels)
        if identity in seen and form.blocks[block.type] is not _HOOK:
            raise TemplateError(f'This "{block.type}" block repeats an earlier one', block.header)
        seen.add(identity)
        _check_block(block, form.blocks[block.type])


def _check_block(block: Block, form: Form) -> None:
    if len(block.labels) != form.labels and (block.type != "include" or block.labels):
        takes = "one name" if form.labels else "no name"
        raise TemplateError(f'A "{block.type}" block takes {takes}', block.header)
    if form.arguments is not None:
        _check(block.body, form, f'A "{block.type}" block')
    for name in form.required.split():
        if name not in block.body.attributes:
            raise TemplateError(f'The "{block.type}" block needs the argument "{name}"', block.header)
