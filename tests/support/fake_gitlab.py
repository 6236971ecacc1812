"""GitLab's API as documented, for merge request 7 of project 42, acme/cloud/infra."""

import re

from tests.support.fake_forge import TOKEN, FakeForge, Suggested, code_blocks

PROJECT = "/api/v4/projects/(?:42|acme%2Fcloud%2Finfra)"
MERGE_REQUEST = f"{PROJECT}/merge_requests/7"


def place_of(position):
    side = "new" if "new_line" in position else "old"
    return position["new_path"], side, position[f"{side}_line"]


class FakeGitLab(FakeForge):
    default_page = 20
    name = "gitlab"
    repo = "acme/cloud/infra"
    login = "project_42_bot"

    def __init__(self):
        super().__init__()
        self.diff_refs = None
        self.quick_actions = []

    def show(self, clone):
        super().show(clone)
        self.diff_refs = {"base_sha": self.base, "start_sha": self.base, "head_sha": self.head}
        return self

    def places(self):
        return [place_of(each["position"]) for each in self.line_comments]

    def suggestions(self):
        return [
            Suggested(path, line - min(int(reach[1]), 100), line + min(int(reach[2]), 100), lines)
            for each, (path, side, line) in zip(self.line_comments, self.places(), strict=True)
            for language, lines in code_blocks(each["body"])
            if side == "new" and (reach := re.fullmatch(r"suggestion:-(\d+)\+(\d+)", language))
        ]

    def passes(self):
        return self.statuses[-1]["state"] == "success"

    def is_signed(self, request):
        return request.headers.get("PRIVATE-TOKEN") == TOKEN

    def routes(self):
        return [
            ("GET", "/api/v4/user", lambda request: (200, {"username": self.login})),
            ("GET", MERGE_REQUEST, lambda request: (200, {"iid": 7, "diff_refs": self.diff_refs})),
            ("GET", f"{MERGE_REQUEST}/notes", self._notes),
            (
                "POST",
                f"{MERGE_REQUEST}/notes",
                lambda request: (201, self.add(self.login, request.body["body"])),
            ),
            ("PUT", rf"{MERGE_REQUEST}/notes/(\d+)", self._edit),
            ("DELETE", rf"{MERGE_REQUEST}/notes/(\d+)", self.delete),
            ("GET", f"{MERGE_REQUEST}/discussions", self._discussions),
            ("POST", f"{MERGE_REQUEST}/discussions", self._discuss),
            ("POST", rf"{PROJECT}/statuses/(\w+)", self._status),
        ]

    def add(self, username, body):
        self.comments.append(self._note(username, body))
        return self.comments[-1]

    def _note(self, username, body):
        self.quick_actions += re.findall(r"^/\w+", body, re.MULTILINE)
        return {"id": next(self.ids), "author": {"username": username}, "body": body.strip()}

    def _notes(self, request):
        """Newest first, with those on lines."""
        return self.page(request, sorted(self.comments + self.line_comments, key=lambda note: -note["id"]))

    def _edit(self, request, note_id):
        note = self.comment(note_id)
        if note["author"]["username"] != self.login:
            return 403, {"message": "403 Forbidden"}
        note["body"] = self._note(self.login, request.body["body"])["body"]
        return 200, note

    def _discussions(self, request):
        notes = self.comments + self.line_comments
        return self.page(request, [{"id": f"{note['id']:040x}", "notes": [note]} for note in notes])

    def _discuss(self, request):
        position = request.body["position"]
        place, numbers = place_of(position), (position.get("old_line"), position.get("new_line"))
        is_whole = (
            position.items() >= {**self.diff_refs, "position_type": "text"}.items()
            and {"old_path", "new_path"} <= position.keys()
            # An unchanged line is named by both of its numbers, and any other by one.
            and (
                (row := self.row(*place)) and (row.old, row.new) == numbers
                if self.diffs
                else not all(numbers)
            )
        )
        if not is_whole or not (self.diff is None or place in self.diff):
            return 400, {"message": '400 Bad request - Note {:line_code=>["can\'t be blank"]}'}
        self.line_comments.append({**self._note(self.login, request.body["body"]), "position": position})
        return 201, {"id": "0" * 40, "notes": self.line_comments[-1:]}

    def _status(self, request, sha):
        if request.body["state"] not in ("pending", "running", "success", "failed", "canceled"):
            return 400, {"error": "state does not have a valid value"}
        self.statuses.append({**request.body, "sha": sha})
        return 201, request.body
