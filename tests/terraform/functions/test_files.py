"""Functions read only inside the snapshot, and never guess at what lies outside it."""

import pytest

from policy_gate.errors import InputError, LimitError
from policy_gate.inputs.trees import FolderTree
from policy_gate.limits import Limits, enforcing
from policy_gate.model.snapshot import Snapshot
from tests.terraform.functions.harness import Evaluator


@pytest.fixture
def stack(tmp_path):
    folder = tmp_path / "repository" / "stack"
    folder.mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("outside")
    (folder.parent / "shared.txt").write_text("shared")
    (folder / "inside.txt").symlink_to("../shared.txt")
    (folder / "escape.txt").symlink_to(tmp_path / "outside.txt")
    return folder


@pytest.fixture
def snapshot(stack):
    return Snapshot("stack", "directory", FolderTree(stack.parent), root="stack")


def test_paths_start_at_the_root_module_and_may_reach_the_boundary(snapshot):
    evaluate = Evaluator(snapshot=snapshot)
    assert evaluate('[file("../shared.txt"), file("inside.txt")]') == ("shared", "shared")
    assert evaluate('fileset("..", "*.txt")') == ("shared.txt",)
    assert evaluate('try(file("missing.txt"), "default")') == "default"
    assert set(snapshot.files_read) == {"shared.txt", "stack/inside.txt"}


@pytest.mark.parametrize(
    "path", ["../../outside.txt", "../../missing", "/missing", "~/a", "C:/a", "escape.txt"]
)
@pytest.mark.parametrize(
    "call", ["file({})", "filesha256({})", "fileexists({})", "templatefile({}, {{}})", 'fileset({}, "*")']
)
def test_a_path_that_leaves_the_snapshot_is_an_error_that_try_cannot_catch(snapshot, call, path):
    text = call.format(f'"{path}"')
    with pytest.raises(InputError, match="outside"):
        Evaluator(snapshot=snapshot)(f"try({text}, 1)")


@pytest.mark.parametrize("pattern", ["../../*", "{a,../..}/*", "*.txt", "**"])
def test_a_pattern_cannot_leave_the_snapshot_either(snapshot, pattern):
    with pytest.raises(InputError, match="outside"):
        Evaluator(snapshot=snapshot)(f'can(fileset(".", "{pattern}"))')


def test_a_dangling_link_is_not_taken_for_a_file(stack, snapshot):
    (stack / "dangling").symlink_to("nothing")
    with pytest.raises(InputError):
        Evaluator(snapshot=snapshot)('fileexists("dangling")')


def test_links_that_loop_end_at_a_limit(stack, snapshot):
    (stack / "loop").mkdir()
    for name in "ab":
        (stack / "loop" / name).symlink_to(".")
    with enforcing(Limits(files=100)), pytest.raises(LimitError, match="fileset"):
        Evaluator(snapshot=snapshot)('fileset("loop", "**")')
