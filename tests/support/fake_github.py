"""GitHub Enterprise's API as documented, for pull request 7 of acme/infra."""

from tests.support.fake_forge import TOKEN, FakeForge, Suggested, code_blocks

REPO = "/api/v3/repos/acme/infra"
LONGEST_BODY = 65_536


class FakeGitHub(FakeForge):
    name = "github"
    login = "github-actions[bot]"

    def api_url(self):
        return f"{self.url}/api/v3"

    def places(self):
        sides = {"LEFT": "old", "RIGHT": "new"}
        return [(each["path"], sides[each["side"]], each["line"]) for each in self.line_comments]

    def suggestions(self):
        return [
            Suggested(each["path"], each.get("start_line", each["line"]), each["line"], lines)
            for each in self.line_comments
            for language, lines in code_blocks(each["body"])
            if language == "suggestion" and each["side"] == "RIGHT"
        ]

    def passes(self):
        return self.statuses[-1]["state"] == "success"

    def is_signed(self, request):
        return request.headers.get("Authorization") == f"Bearer {TOKEN}"

    def routes(self):
        return [
            ("GET", "/api/v3/user", self._user),
            ("GET", f"{REPO}/pulls/7", lambda request: (200, {"number": 7, "head": {"sha": self.head}})),
            ("GET", f"{REPO}/issues/7/comments", lambda request: self.page(request, self.comments)),
            ("POST", f"{REPO}/issues/7/comments", self._create),
            ("PATCH", rf"{REPO}/issues/comments/(\d+)", self._edit),
            ("DELETE", rf"{REPO}/issues/comments/(\d+)", self.delete),
            ("GET", f"{REPO}/pulls/7/comments", lambda request: self.page(request, self.line_comments)),
            ("POST", f"{REPO}/pulls/7/reviews", self._review),
            ("POST", rf"{REPO}/statuses/(\w+)", self._status),
        ]

    def add(self, login, body):
        self.comments.append({"id": next(self.ids), "user": {"login": login}, "body": body})
        return self.comments[-1]

    def _user(self, request):
        if self.login.endswith("[bot]"):
            return 403, {"message": "Resource not accessible by integration"}
        return 200, {"login": self.login}

    def _create(self, request):
        if len(request.body["body"]) > LONGEST_BODY:
            return 422, {"message": "Body is too long"}
        return 201, self.add(self.login, request.body["body"])

    def _edit(self, request, comment_id):
        """Write access lets a token edit anyone's comment."""
        if len(request.body["body"]) > LONGEST_BODY:
            return 422, {"message": "Body is too long"}
        self.comment(comment_id)["body"] = request.body["body"]
        return 200, self.comment(comment_id)

    def _review(self, request):
        review = request.body
        places = {(each["path"], each["side"], each["line"]) for each in review["comments"]}
        if self.diff is not None and not places <= self.diff:
            return 422, {"message": "Line could not be resolved"}
        if self.diffs and not all(map(self._is_in_one_hunk, review["comments"])):
            return 422, {"message": "Start line must be part of the same hunk as the line"}
        if review.get("event") == "COMMENT":  # otherwise it stays pending, and nobody sees it
            shared = {"user": {"login": self.login}, "commit_id": review["commit_id"]}
            self.line_comments += [{**each, **shared, "id": next(self.ids)} for each in review["comments"]]
        return 200, {"id": next(self.ids)}

    def _is_in_one_hunk(self, comment):
        side, last = {"LEFT": "old", "RIGHT": "new"}[comment["side"]], comment["line"]
        if "start_line" in comment and (
            comment["start_line"] >= last or comment["start_side"] != comment["side"]
        ):
            return False
        start, end = (
            self.row(comment["path"], side, line) for line in (comment.get("start_line", last), last)
        )
        return start and end and start.hunk == end.hunk

    def _status(self, request, sha):
        status = request.body
        if (
            status["state"] not in ("error", "failure", "pending", "success")
            or len(status["description"]) > 140
        ):
            return 422, {"message": "Validation Failed"}
        self.statuses.append({**status, "sha": sha})
        return 201, status
