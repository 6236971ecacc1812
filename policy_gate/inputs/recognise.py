"""Telling templates and plans from the things that get mistaken for them."""

import json
import posixpath
import re
from typing import Literal

from policy_gate.errors import GateError, InputError
from policy_gate.model.snapshot import TEMPLATE_SUFFIXES, TERRAGRUNT_FILES, FileTree, is_template_name
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.source import decode_text

_TOSCA_KEY = "tosca_definitions_version"
_TOSCA_LINE = re.compile(rf"^[\"']?{_TOSCA_KEY}[\"']?[ \t]*:", re.MULTILINE)
_FORMS = "Give a .tf or .tf.json file, a directory, a .zip, or a plan's JSON."


def kind_of_file(name: str, data: bytes) -> Literal["file", "zip", "plan"]:
    is_template = name.endswith(TEMPLATE_SUFFIXES)
    if name.lower().endswith(".zip") or data.startswith(b"PK\x03\x04"):
        return "zip"
    if _is_blueprint(data):
        raise _blueprint_error(name)
    if is_template:
        return "file"
    if is_plan(data):
        return "plan"
    if posixpath.basename(name) in TERRAGRUNT_FILES:
        hint = "Give the unit's folder, or a zip that holds it at the top with all that it reads."
        raise InputError("A Terragrunt file cannot be checked alone", hint, name)
    if name.endswith(VARIABLE_SUFFIXES):
        raise InputError("This is a variable file, not a template", "Give it with --var-file.", name)
    if name.lower().endswith(".json"):
        decode_text(data, name)  # PowerShell's `>` writes a plan as UTF-16
        hint = "Make one with `terraform show -json PLANFILE`. A template in JSON must be named *.tf.json."
        raise InputError("No template found: this JSON file is not a plan", hint, name)
    raise InputError("No template found: this is not a kind of file that can be checked", _FORMS, name)


def is_plan(data: bytes) -> bool:
    keys = (b'"format_version"', b'"resource_changes"', b'"planned_values"')
    return any(key in data for key in keys) and data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def refuse_binary_plan(tree: FileTree, name: str) -> None:
    """A saved plan is a zip, whatever it is called."""
    if tree.kind("tfplan") == "file" and tree.kind("tfstate") == "file" and not has_template(tree, "."):
        hint = "Check its JSON form: terraform show -json PLANFILE > plan.json"
        raise InputError("This is a binary plan, which only Terraform can read", hint, name)


def has_template(tree: FileTree, folder: str) -> bool:
    return any(
        tree.kind(_join(folder, name)) == "file"
        for name in tree.names(folder)
        if is_template_name(name) or name in TERRAGRUNT_FILES
    )


def require_template(tree: FileTree, folder: str, name: str, hint: str) -> None:
    if has_template(tree, folder):
        return
    for entry in tree.names(folder):
        if entry.lower().endswith((".yaml", ".yml", ".json")) and _holds_blueprint(
            tree, _join(folder, entry)
        ):
            raise _blueprint_error(_join(name, entry))
    raise InputError("No template found: there is no .tf or .tf.json file at its top level", hint, name)


def _holds_blueprint(tree: FileTree, path: str) -> bool:
    try:
        return _is_blueprint(tree.read(path))
    except GateError:
        return False  # the caller refuses the folder either way


def _is_blueprint(data: bytes) -> bool:
    if _TOSCA_KEY.encode() not in data:
        return False
    text = data.decode("utf-8-sig", "replace")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        line = _TOSCA_LINE.search(text)
        # A real template may quote a blueprint in a heredoc or a comment.
        return line is not None and not re.search(r"<<-?\w|/\*", text[: line.start()])
    return isinstance(document, dict) and _TOSCA_KEY in document


def _blueprint_error(name: str) -> InputError:
    hint = "RFS, the successor of AOS, takes Terraform templates. Rewrite the blueprint as .tf files."
    return InputError("This is a legacy AOS (TOSCA) blueprint, not a Terraform template", hint, name)


def _join(folder: str, name: str) -> str:
    return name if folder == "." else posixpath.join(folder, name)
