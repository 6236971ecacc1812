"""Gitee's API as documented, for pull request 7 of acme/infra."""

from tests.support.fake_forge import TOKEN, FakeForge, rows_of

REPO = "/api/v5/repos/acme/infra"
PULL_ID = 9_000_007


class FakeGitee(FakeForge):
    default_page = 20
    name = "gitee"
    login = "gate"
    is_admin = True

    def is_signed(self, request):
        return request.headers.get("Authorization") == f"Bearer {TOKEN}"

    def routes(self):
        pull = {"id": PULL_ID, "number": 7, "head": {"sha": self.head}}
        files = [{"filename": path, "patch": {"diff": diff}} for path, diff in self.diffs.items()]
        return [
            ("GET", "/api/v5/user", lambda request: (200, {"login": self.login})),
            ("GET", f"{REPO}/pulls/7", lambda request: (200, pull)),
            ("GET", f"{REPO}/pulls/7/files", lambda request: (200, files)),
            ("GET", f"{REPO}/pulls/7/comments", self._list),
            ("POST", f"{REPO}/pulls/7/comments", self._create),
            ("PATCH", rf"{REPO}/pulls/comments/(\d+)", self._edit),
            ("DELETE", rf"{REPO}/pulls/comments/(\d+)", self.delete),
            ("POST", f"{REPO}/check-runs", self._check_run),
        ]

    def add(self, login, body):
        self.comments.append({"id": next(self.ids), "user": {"login": login}, "body": body})
        return self.comments[-1]

    def places(self):
        return [each["place"] for each in self.line_comments]

    def passes(self):
        return self.statuses[-1]["conclusion"] == "success"

    def _list(self, request):
        """Both kinds of comment, and no header that leads to the next page."""
        return self.page(request, sorted(self.comments + self.line_comments, key=lambda each: each["id"]))[:2]

    def _create(self, request):
        given = request.body
        if "position" not in given:
            return 201, self.add(self.login, given["body"])
        rows = rows_of(self.diffs.get(given["path"], ""))
        if given["commit_id"] != self.head or not 0 < given["position"] < len(rows):
            return 400, {"message": "position is invalid"}
        row = rows[given["position"]]
        place = (given["path"], "new", row.new) if row.new else (given["path"], "old", row.old)
        self.line_comments.append(
            {**given, "id": next(self.ids), "user": {"login": self.login}, "place": place}
        )
        return 201, self.line_comments[-1]

    def _edit(self, request, comment_id):
        self.comment(comment_id)["body"] = request.body["body"]
        return 200, self.comment(comment_id)

    def _check_run(self, request):
        run = request.body
        if not self.is_admin:
            return 403, {"message": "403 Forbidden"}
        is_whole = run["pull_request_id"] == PULL_ID and run["name"] and len(run["head_sha"]) == 40
        if not (
            is_whole
            and run["conclusion"] in ("success", "failure")
            and {"title", "summary"} <= run["output"].keys()
        ):
            return 400, {"message": "Invalid check run"}
        self.statuses.append({**run, "sha": run["head_sha"]})
        return 201, run
