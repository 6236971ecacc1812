"""CodeArts Repo's API as documented, for merge request 7 of repository 42."""

from tests.support.fake_forge import TOKEN, FakeForge
from tests.support.fake_gitlab import place_of
from tests.support.signatures import is_signed_with_keys

MERGE_REQUEST = "/v4/repositories/42/merge-requests/7"
NOTE = rf"{MERGE_REQUEST}/discussions/([0-9a-f]{{40}})/notes/(\d+)"


class FakeCodeArts(FakeForge):
    error_field = "error_msg"
    name = "codearts"
    repo = "42"
    login = "5f2c0a"
    session_token = None

    def is_signed(self, request):
        if "X-Auth-Token" in request.headers:
            return request.headers["X-Auth-Token"] == TOKEN
        parts = request.method, request.path, request.query.items(), request.headers, request.content
        return request.headers["X-Security-Token"] == self.session_token and is_signed_with_keys(*parts)

    def routes(self):
        commits = {"base_commit_sha": self.base, "start_commit_sha": self.base, "head_commit_sha": self.head}
        return [
            ("GET", MERGE_REQUEST, lambda request: (200, {"sha": self.head, "merge_request_diff": commits})),
            ("GET", f"{MERGE_REQUEST}/discussions", self._list),
            ("POST", f"{MERGE_REQUEST}/discussions", self._create),
            ("PUT", NOTE, self._in_thread(self._edit)),
            ("DELETE", NOTE, self._in_thread(self.delete)),
        ]

    def add(self, login, body):
        self.comments.append(self._note(login, body))
        return self.comments[-1]

    def places(self):
        return [place_of(each["position"]) for each in self.line_comments]

    def passes(self):
        (own,) = (each for each in self.comments if each["author"]["username"] == self.login)
        return own["resolved"]

    def _note(self, login, body):
        return {"id": next(self.ids), "author": {"username": login}, "body": body, "resolved": False}

    def _list(self, request):
        offset, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 20))
        if not 1 <= limit <= 100:
            return _invalid("limit")
        notes = sorted(self.comments + self.line_comments, key=lambda note: note["id"])
        return 200, [_thread(note) for note in notes[offset : offset + limit]]

    def _create(self, request):
        given = request.body
        if not _is_storable(given["body"]):
            return _invalid("body")
        if "position" not in given:
            return 201, _thread(self.add(self.login, given["body"]))
        path, side, line = place_of(given["position"])
        commits = {"base_sha": self.base, "start_sha": self.base, "head_sha": self.head}
        if not (
            given["line_types"] == side
            and given["position"].items() >= commits.items()
            and self.row(path, side, line)
        ):
            return _invalid("position")
        self.line_comments.append({**self._note(self.login, given["body"]), "position": given["position"]})
        return 201, _thread(self.line_comments[-1])

    def _in_thread(self, action):
        def act(request, thread, note_id):
            note = self.comment(note_id)
            if _thread(note)["id"] != thread or note["author"]["username"] != self.login:
                return 403, {"error_msg": "Insufficient permissions"}
            return action(request, note_id)

        return act

    def _edit(self, request, note_id):
        given = request.body
        if len(given) > 1 if "resolved" in given else not _is_storable(given["body"]):
            return _invalid("body")
        self.comment(note_id).update(given)
        return 200, self.comment(note_id)


def _thread(note):
    return {"id": f"{note['id'] + 1000:040x}", "notes": [note, *note.get("replies", ())]}


def _is_storable(body):
    return body.strip() and len(body) <= 8000 and all(c <= "\uffff" and c not in "✅❌⚠" for c in body)


def _invalid(what):
    return 400, {"error_msg": f"Invalid {what}"}
