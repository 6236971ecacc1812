"""The blocks of one file, and what they become when the file includes others."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.syntax import Block, Body
from policy_gate.terraform.explain.sites import Frame
from policy_gate.terragrunt.written import Section, Written
from policy_gate.values.value import is_null

HOOKS = ("before_hook", "after_hook", "error_hook")


def sections_of(blocks: list[Block], kind: str, frame: Frame) -> dict[str, Section]:
    """By their labels, or under "" if they have none."""
    return {"".join(each.labels): Section.of_block(each, frame) for each in blocks if each.type == kind}


@dataclass(frozen=True)
class Launching:
    """The `terraform` block."""

    block: Block
    section: Section
    extra_arguments: Mapping[str, Section]
    hooks: Mapping[tuple[str, str], Section]  # by kind and name
    copying: list[Section]  # all whose lists of files to copy count

    @classmethod
    def of(cls, body: Body, frame: Frame) -> "Launching | None":
        block = next((each for each in body.blocks if each.type == "terraform"), None)
        if block is None:
            return None
        section = Section.of_block(block, frame)
        hooks = {
            (kind, name): hook
            for kind in HOOKS
            for name, hook in sections_of(block.body.blocks, kind, frame).items()
        }
        return cls(block, section, sections_of(block.body.blocks, "extra_arguments", frame), hooks, [section])

    def over(self, lower: "Launching", is_deep: bool) -> "Launching":
        # A shallow merge drops the including file's lists of files to copy, and does not replace with them.
        own = {name: each for name in ("source", "version") if (each := self.section.get(name))}
        return Launching(
            self.block,
            Section(self.section.span, own).over(lower.section),
            {**lower.extra_arguments, **self.extra_arguments},
            {**lower.hooks, **self.hooks},
            [*lower.copying, *(self.copying if is_deep else ())],
        )


@dataclass(frozen=True)
class Generating:
    """`generate` and `remote_state`, each of which may be written as a block or as an argument."""

    files: Mapping[str, Section] = field(default_factory=dict)
    remote_state: Section | None = None

    @classmethod
    def of(cls, body: Body, frame: Frame) -> "Generating":
        files = sections_of(body.blocks, "generate", frame)
        state = sections_of(body.blocks, "remote_state", frame).get("")
        if attribute := body.attributes.get("generate"):
            for name, written in Written.of(attribute, frame).members().items():
                files[name] = Section.of_object(written)
        if attribute := body.attributes.get("remote_state"):
            written = Written.of(attribute, frame)
            state = state if is_null(written.value) else Section.of_object(written)
        return cls(files, state)

    def over(self, lower: "Generating", is_deep: bool) -> "Generating":
        for name, section in self.files.items():
            if name in lower.files and not is_deep:
                hint = 'Rename it, or give the include merge_strategy = "deep".'
                raise TemplateError(
                    f'An included file also has a generate block "{name}"', section.span, hint
                )
        return Generating({**lower.files, **self.files}, self.remote_state or lower.remote_state)
