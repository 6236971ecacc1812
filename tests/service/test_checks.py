import hashlib
import json
from xml.etree import ElementTree

import jsonschema
import pytest

from policy_gate.reports import FORMATS
from tests.support.archives import zip_of
from tests.support.cli import bucket, gate, write
from tests.support.service import BY_VARIABLE, FAILING, PASSING, check, error, pairs, verdict

JSON = {"Content-Type": "application/json"}
ZIP = {"Content-Type": "application/zip"}
ENCRYPTED = {"var_key": "acl", "var_value": "private", "encryption": {"kms": {"id": "k", "cipher_text": "c"}}}


def test_pass_and_fail_are_both_200(service):
    assert verdict(check(service, PASSING)) == "pass"
    assert verdict(check(service, FAILING)) == "fail"


def test_the_report_is_the_command_lines(service, tmp_path):
    write(tmp_path, {"main.tf": BY_VARIABLE, "vars_body": 'acl = "public-read"'})
    rules = service.log.parent / "private/rules"
    local = gate("check", "main.tf", "--var-file=vars_body", "-p", rules, "-f", "json", cwd=tmp_path).report
    served = check(service, BY_VARIABLE, vars_body='acl = "public-read"').json()
    assert local["findings"]
    for part in ("verdict", "findings", "stacks", "summary", "warnings"):
        assert served[part] == local[part]
    assert served["policies"] == [{**local["policies"][0], "source": "rules"}]


@pytest.mark.parametrize("start", ["", "\ufeff", "\r\n  "])
def test_a_template_may_be_json(service, start):
    template = {"resource": {"huaweicloud_obs_bucket": {"桶": {"bucket": "a", "acl": "public-read"}}}}
    [finding] = check(service, start + json.dumps(template)).json()["findings"]
    assert (finding["resource"], finding["location"]["file"]) == ("huaweicloud_obs_bucket.桶", "main.tf.json")


@pytest.mark.parametrize(
    ("fields", "origin"),
    [
        ({"vars_structure": pairs(acl="public-read")}, "vars_structure acl"),
        ({"vars_body": 'acl = "public-read"'}, "vars_body"),
        ({"vars_body": '{"acl": "public-read"}'}, "vars_body.json"),
    ],
)
def test_variables_decide_and_are_traced(service, fields, origin):
    [finding] = check(service, BY_VARIABLE, **fields).json()["findings"]
    assert origin in (finding["trace"][-1]["what"], finding["trace"][-1]["file"])


def test_an_encrypted_variable_is_neither_its_text_nor_its_default(service):
    response = check(service, BY_VARIABLE, vars_structure=[ENCRYPTED])
    assert verdict(response) == "fail"
    assert [each["status"] for each in response.json()["findings"]] == ["unknown"]
    assert "var.acl is encrypted" in response.json()["warnings"][0]["message"]


@pytest.mark.parametrize(
    "fields",
    [
        {"vars_structure": pairs(acl="private") * 2},
        {"vars_structure": pairs(acl="private"), "vars_body": 'acl = "private"'},
        {"vars_structure": [ENCRYPTED], "vars_body": '{"acl": "private"}'},
    ],
)
def test_a_variable_given_twice_is_a_400(service, fields):
    assert error(check(service, BY_VARIABLE, **fields)) == (400, 'The variable "acl" is given twice')


def test_a_terragrunt_unit_in_a_zip_gets_its_inputs_and_none_of_the_servers_environment(service):
    unit = 'inputs = { acl = get_env("PATH", "public-read") }'
    packed = zip_of({"main.tf": BY_VARIABLE, "terragrunt.hcl": unit})
    [finding] = service.http.post("/v1/checks", content=packed, headers=ZIP).json()["findings"]
    assert (finding["status"], finding["trace"][0]["file"]) == ("fail", "template.zip/terragrunt.hcl")


def test_a_zip_may_be_the_body(service):
    packed = zip_of({"main.tf": 'module "m" {\n source = "./m"\n}', "m/main.tf": FAILING})
    query = {"region": "cn-east-3", "stack_name": "商店"}
    report = service.http.post("/v1/checks", content=packed, headers=ZIP, params=query).json()
    assert report["findings"][0]["location"]["file"] == "template.zip/m/main.tf"
    [stack] = report["stacks"]
    assert (stack["name"], stack["region"]) == ("商店", "cn-east-3")
    assert stack["sha256"] == hashlib.sha256(packed).hexdigest()


@pytest.mark.parametrize(
    ("part", "more"),
    [
        ("template", {"vars_body": ("prod.tfvars", 'acl = "public-read"')}),
        ("file", {"vars_structure": (None, json.dumps(pairs(acl="public-read")))}),
    ],
)
def test_a_zip_may_come_in_a_form(service, part, more):
    files = {part: ("C:\\我的 app.zip", zip_of({"main.tf": BY_VARIABLE})), **more}
    [finding] = service.http.post("/v1/checks", files=files).json()["findings"]
    assert finding["location"]["file"] == "我的 app.zip/main.tf"


def test_a_form_that_is_cut_short_loses_no_variables_in_silence(service):
    files = {"template": ("main.tf", BY_VARIABLE), "vars_body": (None, 'acl = "public-read"')}
    request = service.http.build_request("POST", "/v1/checks", files=files)
    headers = {"Content-Type": request.headers["Content-Type"]}
    response = service.http.post("/v1/checks", content=request.read()[:-45], headers=headers)
    assert error(response) == (400, "The multipart form is cut short")


@pytest.mark.parametrize(
    ("sent", "status", "words"),
    [
        ({"json": {}}, 400, "exactly one template"),
        ({"json": {"template_body": PASSING, "template_uri": "obs://abc/a.tf"}}, 400, "exactly one template"),
        ({"files": {"t": ("a.tf", PASSING), "template_body": (None, PASSING)}}, 400, "exactly one template"),
        ({"files": {"t": ("a.tf", PASSING), "policy": ("a.rego", "")}}, 400, "Only one file"),
        ({"json": {"template_body": ""}}, 400, "template_body"),
        ({"json": {"template_body": 5}}, 400, "valid string"),
        (
            {"json": {"template_body": PASSING, "vars_structure": pairs(a=1)}},
            400,
            "vars_structure[0].var_value",
        ),
        ({"json": {"template_body": PASSING, "region": "a/../b"}}, 400, "region"),
        ({"json": {"template_body": PASSING, "region": "cn-a"}, "params": {"region": "cn-b"}}, 400, "twice"),
        ({"json": [PASSING]}, 400, "JSON object"),
        ({"json": {"template_body": PASSING}, "params": {"format": "yaml"}}, 400, 'no format "yaml"'),
        ({"json": {"template_body": PASSING}, "headers": {"Accept": "image/png"}}, 406, "media type"),
        ({"content": '{"template_body": "#", "template_body": "#"}', "headers": JSON}, 400, "given twice"),
        ({"content": '{"template_body": "\\ud800"}', "headers": JSON}, 400, "unicode"),
        ({"content": '{"template_body": "#", "vars_body": "\\ud800"}', "headers": JSON}, 400, "unicode"),
        ({"content": '{"template_body": ', "headers": JSON}, 400, "not valid JSON"),
        ({"content": "[" * 100_000, "headers": JSON}, 400, "nested too deeply"),
        ({"content": '{"template_body": "中文"}'.encode("gbk"), "headers": JSON}, 400, "not UTF-8"),
        ({"content": "x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "multipart"),
        ({"content": PASSING}, 415, "Content-Type"),
        ({"content": b"not a zip", "headers": ZIP}, 422, "zip"),
        ({"content": zip_of({"../main.tf": PASSING}), "headers": ZIP}, 422, "main.tf"),
        ({"json": {"template_body": "resource {{"}}, 422, ""),
        ({"json": {"template_body": 'module "m" {\n source = "a/b/c"\n}'}}, 422, "a/b/c"),
        (
            {"json": {"template_body": PASSING, "vars_structure": pairs(a="1")}},
            422,
            'vars_structure sets "a"',
        ),
        ({"json": {"template_body": bucket("a", extra="count = 1e9\n")}}, 422, "over the limit"),
    ],
)
def test_what_cannot_be_checked_is_never_a_200(service, sent, status, words):
    found, message = error(service.http.post("/v1/checks", **sent))
    assert found == status
    assert words in message


def test_a_broken_rule_is_a_500_that_keeps_the_findings(service):
    response = check(service, FAILING + 'resource "huaweicloud_vpc" "v" {\n name = "x"\n}')
    assert error(response)[0] == 500
    assert response.json()["errors"][0]["location"]["file"] == "rules/broken.rego"
    assert len(response.json()["findings"]) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_changes_the_status(service, name):
    for template, status, expected in ((FAILING, 200, "fail"), ("resource {{", 422, "error")):
        response = service.http.post("/v1/checks", json={"template_body": template}, params={"format": name})
        assert (response.status_code, response.headers["X-Policy-Gate-Verdict"]) == (status, expected)
        assert "main.tf" in response.text or name == "baseline"


def test_accept_chooses_the_format(service):
    def accepting(accept):
        return service.http.post("/v1/checks", json={"template_body": FAILING}, headers={"Accept": accept})

    assert accepting("application/sarif+json").json()["version"] == "2.1.0"
    assert ElementTree.fromstring(accepting("text/html;q=0.5, application/xml").text).tag == "testsuites"
    assert accepting("application/json, text/plain, */*").json()["verdict"] == "fail"
    assert accepting("text/markdown").headers["Content-Type"] == "text/markdown; charset=utf-8"


def test_the_rules_are_listed(service):
    listing = service.http.get("/v1/rules").json()
    rule = next(each for each in listing["rules"] if each["id"] == "public-acl")
    assert (rule["title"], rule["severity"], rule["enabled"]) == ("Buckets are private", "high", True)
    assert listing["policies"] == check(service, PASSING).json()["policies"]


def test_openapi_describes_what_is_really_sent(service):
    document = service.http.get("/openapi.json").json()
    post = document["paths"]["/v1/checks"]["post"]

    def validate(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, {**schema, "components": document["components"]})

    validate({"template_body": FAILING, "vars_structure": [ENCRYPTED]}, post["requestBody"])
    for response in (check(service, FAILING), check(service, "resource {{"), check(service)):
        validate(response.json(), post["responses"][str(response.status_code)])
    for path in ("/v1/rules", "/healthz", "/readyz"):
        validate(service.http.get(path).json(), document["paths"][path]["get"]["responses"]["200"])
    with pytest.raises(jsonschema.ValidationError):
        validate({"template_body": FAILING, "fail_on": "never"}, post["requestBody"])
    with pytest.raises(jsonschema.ValidationError):
        validate({"verdict": "fine"}, post["responses"]["200"])


def test_other_routes_answer_with_an_error_report(service):
    assert [error(service.http.get(path))[0] for path in ("/docs", "/redoc", "/v1/checks")] == [404, 404, 405]


def test_each_decision_is_one_line_with_no_secret(service):
    template = 'variable "acl" {\n sensitive = true\n}\n' + bucket("a", "var.acl")
    before = len(service.events("decision"))
    response = check(service, template, vars_structure=pairs(acl="public-hunter2"), stack_name="shop")
    refused = check(service, template, vars_structure=pairs(acl=["public-hunter2"]))
    [line, refusal] = service.events("decision")[before:]
    assert line["request_id"] == response.headers["X-Request-Id"]
    assert (line["stack"], line["verdict"], line["blocking_rules"]) == ("shop", "fail", ["public-acl"])
    assert line["template_sha256"] == hashlib.sha256(template.encode()).hexdigest()
    assert line["policies"] == {"rules": response.json()["policies"][0]["sha256"]}
    assert (refusal["status"], refusal["verdict"]) == (400, "error")
    assert "hunter2" not in response.text + refused.text + service.log.read_text()
    assert all(json.loads(each) for each in service.log.read_text().splitlines())


def test_metrics_count_checks_under_labels_that_callers_do_not_choose(service):
    before = service.metric("checks_total", verdict="fail")
    check(service, FAILING, stack_name="chosen-by-a-caller")
    service.http.get("/chosen-by-a-caller")
    assert service.metric("checks_total", verdict="fail") == before + 1
    assert "chosen-by-a-caller" not in service.http.get("/metrics").text
