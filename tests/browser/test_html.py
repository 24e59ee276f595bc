"""The HTML report, in Chromium."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from ansible_collections.bulwark.k8s.plugins.module_utils.core.objects import Source
from ansible_collections.bulwark.k8s.plugins.module_utils.report.compare import compared
from ansible_collections.bulwark.k8s.plugins.module_utils.report.fleet import Cluster, Fleet
from tests.reporting import WAIVER, finding, fleet_of, result

WEB = finding("web", remedy="Use a Service.", source=Source("web.yaml", 12))
ROOT = finding("db", policy="non-root", severity="critical")
WAIVED = finding("agent", result="skip", waiver=WAIVER)
FLEET = fleet_of(
    result("prod", WEB, finding("api"), ROOT, WAIVED),
    result("staging", finding("cache", result="warn", severity="low")),
    expected=["edge"],
)


def grid(page):
    return [row.locator("th, td").all_text_contents() for row in page.locator("#map tr").all()]


def listed(page):
    return page.locator("#findings .resource").all_text_contents()


def test_the_overview_counts_open_findings(opened):
    page = opened(FLEET)
    expect(page.locator("h1")).to_have_text("Not passed 3 clusters: 1 not checked, 1 failed, 1 passed")
    expect(page.locator(".tile")).to_have_text(["1 critical", "3 high", "0 medium", "1 low", "0 info", "1 waived"])
    assert grid(page) == [
        ["Cluster", "Status", "Open", "no-host", "non-root"],
        ["edge", "not checked", "1", "no result"],
        ["prod", "failed", "3", "2", "1"],
        ["staging", "passed", "1", "1", "·"],
    ]


def test_a_cluster_whose_findings_were_cut_has_no_clean_cell(opened):
    cut = result("cut", WEB)
    cut["summary"]["fail"] = 1200
    page = opened(fleet_of(cut, result("whole", ROOT)))
    assert grid(page)[1:] == [["cut", "failed", "1,200", "?", "1+"], ["whole", "failed", "1", "1", "·"]]
    expect(page.locator(".tile.high")).to_have_text("1+ high")
    expect(page.locator("#notes")).to_contain_text("Findings were cut")


def test_search_and_filters_narrow_the_list(opened):
    page = opened(FLEET)
    page.get_by_label("Search").fill("SERVICE web.yaml")
    assert listed(page) == ["Pod shop/web"]
    page.get_by_role("button", name="1 critical").click()
    assert listed(page) == ["Pod shop/db"]
    page.get_by_label("Cluster", exact=True).select_option("staging")
    expect(page.get_by_role("status")).to_have_text("0 listed")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Result").select_option("waived")
    page.locator("summary").click()
    expect(page.get_by_text("is being replaced (platform, until 2999-01-01)")).to_be_visible()


def test_the_keyboard_leads_from_the_map_to_a_remedy(opened):
    page = opened(FLEET)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 7, "ArrowUp", "ArrowDown", "ArrowDown", *["ArrowRight"] * 6, "ArrowLeft", "Enter")
    assert listed(page) == ["Pod shop/api", "Pod shop/web"]
    press("Tab")
    expect(page.get_by_label("Search")).to_be_focused()
    press("Shift+Tab")
    expect(page.get_by_title("prod, no-host: 2 fail")).to_be_focused()
    press("/", *"web", "Enter", *["Tab"] * 6, "Enter")
    expect(page.locator("details[open] dd")).to_have_text(["no-host/network", "/spec", "web.yaml:12", "Use a Service."])


def test_new_and_fixed_findings_can_be_listed(opened):
    page = opened(compared(fleet_of(result("prod", WEB)), fleet_of(result("prod", ROOT)).clusters))
    assert listed(page) == ["Pod shop/web"]
    expect(page.locator("#findings .badge.new")).to_be_visible()
    page.get_by_role("button", name="1 fixed").click()
    assert listed(page) == ["Pod shop/db"]


@pytest.mark.parametrize("text", ["</script><!--<script><img src=x onerror=alert(1)>\"'&amp; $data", "__proto__"])
def test_hostile_text_is_shown_as_text(opened, text):
    texts = dict.fromkeys(["policy", "rule", "message", "path", "title", "remedy"], text)
    waived = finding(text, result="skip", waiver=dict.fromkeys(WAIVER, text), source=Source(text, 1), **texts)
    fleet = fleet_of(result(text, waived, finding(**texts), run_id=text, gate=False), run_id=text)
    page = opened(fleet)
    page.locator("#map .heat").click()
    assert listed(page) == ["Pod shop/web"]
    page.get_by_role("button", name="Clear").click()
    for place in (
        "#notes",
        ".about",
        "#map tbody th",
        *(f"details:last-child {one}" for one in (".message", ".waiver")),
    ):
        assert text in page.locator(place).text_content()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_page_runs_and_loads_nothing_but_its_own(opened):
    page = opened(FLEET)
    violations = page.evaluate("""() => new Promise((resolve) => {
      const seen = [];
      document.addEventListener("securitypolicyviolation", (event) => {
        if (seen.push(event.effectiveDirective) === 3) resolve(seen.sort());
      });
      setTimeout(() => resolve(seen), 5000);
      try { document.body.innerHTML = "<b>markup</b>"; } catch {}
      document.head.append(Object.assign(document.createElement("style"), { textContent: "h1 {}" }));
      new Image().src = "data:,";
    })""")
    assert violations == ["img-src", "require-trusted-types-for", "style-src-elem"]
    page.close()
    opened.complaints.clear()


def test_the_verdict_shows_without_scripts(opened):
    page = opened(FLEET, java_script_enabled=False)
    assert page.locator("body").inner_text().count("Not passed") == 1
    assert page.locator("#blocked").is_visible()


def test_the_page_stays_small_with_50_000_findings(opened):
    def cluster(name):
        findings = [finding(f"{name}-{number}", policy=f"policy-{number % 40}") for number in range(100)]
        return Cluster(name, findings, Counter(fail=100))

    page = opened(Fleet([cluster(f"c{number}") for number in range(500)]))
    expect(page.get_by_role("status")).to_have_text("50,000 listed")
    for noun in ("findings", "clusters", "policies"):
        page.get_by_label(f"Next {noun}").click()
    assert (listed(page)[0], len(listed(page)), grid(page)[1][0]) == ("Pod shop/c0-50", 50, "c15")
    assert grid(page)[0][3] == "policy-10"
    assert page.locator("*").count() < 2500
    page.get_by_label("Search").fill("c499-99")
    assert listed(page) == ["Pod shop/c499-99"]
