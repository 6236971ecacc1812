"""Templates and short ways for the tests of `policy-gate serve`."""

from tests.support.cli import bucket

TOKEN = "dummy-token-0123456789"
SERVER_SECRET = "public-only-on-the-server"

PASSING = bucket("a", '"private"')
FAILING = bucket("a")
BY_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("a", "var.acl")

# Minutes of work in little memory, and within every limit but time.
ENDLESS = """
resource "huaweicloud_obs_bucket" "a" {
  count  = 50000
  bucket = sum([for a in range(1000) : sum([for b in range(100) : a * b + count.index])])
}
"""

BROKEN_RULE = """
package rules.broken

deny contains "never" if {
	some r in input.resources.huaweicloud_vpc
	to_number(r.values.name) > 1
}
"""


def check(served, template=None, **fields):
    return served.http.post("/v1/checks", json={"template_body": template, **fields})


def pairs(**values):
    return [{"var_key": name, "var_value": value} for name, value in values.items()]


def verdict(response):
    """Status, header and body always agree."""
    report = response.json()
    assert response.headers["X-Policy-Gate-Verdict"] == report["verdict"]
    assert (response.status_code == 200) == (report["verdict"] != "error"), response.text
    return report["verdict"]


def error(response):
    assert verdict(response) == "error"
    return response.status_code, response.json()["errors"][0]["message"]
