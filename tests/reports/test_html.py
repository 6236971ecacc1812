import json

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from policy_gate.model.result import Result
from policy_gate.reports import render
from tests.support.browser import running_browser


class Tab:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "report.html"

    def open(self, html, width=1200, scheme="light"):
        self.path.write_text(html, encoding="utf-8")
        self.emulate("setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.browser.get(self.path.as_uri())
        return self

    def emulate(self, command, **parameters):
        self.browser.execute_cdp_cmd(f"Emulation.{command}", parameters)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.value(f"document.querySelector('{selector}').innerText")

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def shown(self):
        """The last part of the address of each finding that takes up room."""
        addresses = self.value(
            "[...document.querySelectorAll('.finding > summary code')]"
            ".filter((each) => each.checkVisibility()).map((each) => each.textContent)"
        )
        return [address.rpartition(".")[2] for address in addresses]

    def choose(self, name, value):
        Select(self.find(f"select[name={name}]")).select_by_value(value)

    def is_dark(self):
        return int(self.value("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]) < 128


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with running_browser(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def tab(browser, tmp_path):
    yield Tab(browser, tmp_path)
    assert browser.get_log("browser") == []  # a script's error, or a refusal by the page's security policy


def test_an_auditor_sees_the_verdict_digests_chart_trace_and_waivers(tab, mixed):
    tab.open(mixed.raw["html"])
    assert tab.text("h1") == "ERROR"
    assert "block from severity high" in tab.text("header")
    assert "live/broken/main.tf:2" in tab.text("#errors")
    digests = [each["sha256"] for each in (*mixed.json["stacks"], *mixed.json["policies"])]
    assert all(digest in tab.text("#scope") for digest in digests)
    high, low = (tab.find(f".chart rect.{name}").rect["width"] for name in ("high", "low"))
    assert high / low == pytest.approx(3, rel=0.02)
    assert 'var.acl = "public-read" live/网 站/terraform.tfvars:1' in tab.text("#findings")
    assert tab.text("#causes mark") == "var.later"
    assert "Serves downloads" in tab.text("#waivers")
    assert "1 rule found nothing" in tab.text("#rules")


def test_the_page_asks_for_nothing_but_itself(tab, mixed):
    tab.open("<title>Before</title>").browser.get_log("performance")
    tab.open(mixed.raw["html"])
    events = [json.loads(entry["message"])["message"] for entry in tab.browser.get_log("performance")]
    asked = {
        each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
    }
    assert asked == {tab.path.as_uri()}


def test_filters_and_search_narrow_the_list_together(tab, mixed):
    tab.open(mixed.raw["html"])
    assert tab.shown() == ["open", "site", "zipped", "scratch", "old", "downloads"]
    for name, value, expected in [
        ("state", "waived", ["downloads"]),
        ("outcome", "undecided", ["open"]),
        ("severity", "low", ["scratch"]),
        ("service", "obs", ["scratch"]),
        ("rule", "versioning", ["scratch"]),
        ("stack", "app.zip", ["zipped"]),
    ]:
        tab.choose(name, value)
        assert tab.shown() == expected
        tab.choose(name, "")
    tab.choose("state", "blocking")
    tab.find("input").send_keys("站 TFVARS", Keys.ENTER)
    assert (tab.shown(), tab.text("output")) == (["site"], "1 of 6 findings")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(tab, mixed, scheme):
    assert tab.open(mixed.raw["html"], scheme=scheme).is_dark() == (scheme == "dark")
    tab.find("#theme").click()
    assert tab.is_dark() == (scheme == "light")


def test_a_phone_needs_no_sideways_scrolling(tab, mixed):
    tab.open(mixed.raw["html"], width=360)
    assert tab.value("document.documentElement.scrollWidth") <= 360


def test_many_findings_are_shown_in_pages_but_searched_and_printed_whole(tab, mixed):
    result = Result.model_validate_json(mixed.raw["json"])
    model = result.findings[0]
    findings = [model.model_copy(update={"resource": f"bucket.n{number}"}) for number in range(500)]
    tab.open(render(result.model_copy(update={"findings": findings}), "html"))
    assert len(tab.shown()) == 100
    tab.find("#more").click()
    assert len(tab.shown()) == 300
    tab.find("input").send_keys("n499")
    assert (tab.shown(), tab.find("#more").is_displayed()) == (["n499"], False)
    tab.find("input").send_keys(Keys.BACKSPACE * 2)
    assert len(tab.shown()) == 100
    tab.emulate("setEmulatedMedia", media="print")
    assert len(tab.shown()) == 111


def test_the_view_by_stack_puts_the_worst_first_and_leads_to_its_findings(tab, mixed):
    tab.open(mixed.raw["html"])
    names = tab.value("[...document.querySelectorAll('.stack > summary b')].map((each) => each.textContent)")
    assert names[:3] == ["live/broken", "live/网 站", "app.zip"]
    assert sorted(names) == sorted(stack["name"] for stack in mixed.json["stacks"])
    tab.find(".stack:nth-of-type(3) summary").click()
    assert "The ACL is public-read" in tab.text(".stack[open]")
    tab.find(".stack[open] button").click()
    assert tab.shown() == ["zipped"]


def test_the_filters_work_in_chinese(tab, mixed):
    result = Result.model_validate(mixed.json)
    tab.open(render(result, "html", lang="zh"))
    Select(tab.find("select[name=state]")).select_by_visible_text("已豁免")
    assert (tab.value("document.documentElement.lang"), tab.shown()) == ("zh-Hans", ["downloads"])
    assert tab.find("output").text == f"共 {len(result.findings)} 个问题，匹配 1 个"
