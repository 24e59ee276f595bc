"""Finding things in the HTML report, and sharing them, in Chromium."""

import re
from datetime import datetime, timedelta, timezone

import pytest
from playwright.sync_api import expect

from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Source
from tests.browser.pages import FLEET, ROOT, WAIVED, WEB, choose, grid, listed, tile
from tests.support.reporting import WAIVER, finding, fleet_of, result, since

MANY = fleet_of(result("prod", *(finding(f"web-{number:03}") for number in range(120))))


def test_a_link_a_reload_and_back_keep_the_filters_and_the_open_finding(opened):
    page = opened(FLEET)
    choose(page, namespace="shop", severity="high and above")
    page.get_by_label("Search").press_sequentially("web")
    page.locator("#findings summary").click()
    link = "#" + page.url.partition("#")[2]
    page.reload()
    for one in (page, opened(FLEET, link)):
        assert listed(one) == ["Pod shop/web"]
        expect(one.get_by_label("Search")).to_have_value("web")
        expect(one.locator(".fact-remedy")).to_be_in_viewport()
    page.get_by_role("button", name="Clear").click()
    page.go_back()
    expect(page.locator(".fact-remedy")).to_be_visible()
    page.go_back()
    expect(page.locator("#findings .resource")).to_have_text(["Pod shop/db", "Pod shop/web", "Pod shop/agent"])


def test_a_link_finds_its_finding_on_another_page_and_shows_a_filter_that_matches_nothing(opened):
    page = opened(fleet_of(result("prod", finding("web-110"))))
    page.locator("summary").click()
    page = opened(MANY, "#" + page.url.partition("#")[2])
    expect(page.locator("details[open] .resource")).to_have_text("Pod shop/web-110")
    page = opened(MANY, "#namespace=gone&page=x&view=y")
    expect(page.get_by_role("status")).to_have_text("0 findings")
    expect(page.get_by_label("Namespace")).to_have_value("gone")


@pytest.mark.parametrize(
    ("now", "said", "shown"),
    [
        (result("prod"), "The linked finding is fixed.", ["Pod shop/web"]),
        (result("prod", policies_run=[]), "The linked finding is no longer checked.", ["Pod shop/web"]),
        (result("prod", truncated=True), "This report lacks the linked finding: prod was not wholly checked.", []),
        (result("prod", namespaces=["a"]), "This report lacks the linked finding: prod was checked only in a.", []),
        (result("other"), "This report lacks the linked finding: prod is not in it.", []),
    ],
)
def test_a_link_says_what_has_become_of_its_finding(opened, now, said, shown):
    earlier = result("prod", WEB, run_id="41")
    page = opened(fleet_of(earlier))
    page.locator("summary").click()
    page = opened(since([earlier], now), "#" + page.url.partition("#")[2])
    expect(page.get_by_text(said)).to_be_in_viewport()
    assert page.locator("#linked .resource").all_text_contents() == shown


@pytest.mark.parametrize(
    ("later", "said"),
    [
        (
            fleet_of(result("prod", confinement={"containers": 2, "confined": 1})),
            "prod may have fixed it, or may no longer be checked for it.",
        ),
        (fleet_of(result("prod", policies_run=[])), "prod may have fixed it, or may no longer be checked for it."),
        (fleet_of(expected=["prod"]), "prod was not checked."),
    ],
)
def test_a_link_to_a_finding_that_a_report_never_knew_claims_no_fix(opened, later, said):
    page = opened(fleet_of(result("prod", WEB)))
    page.locator("summary").click()
    expect(opened(later, "#" + page.url.partition("#")[2]).locator("#linked")).to_contain_text(said)


def test_no_filter_makes_a_cluster_look_checked(opened):
    page = opened(FLEET, "#namespace=shop&kind=Pod&policy=no-host&search=web&severity=high")
    expect(page.get_by_role("status")).to_have_text("1 finding; 1 cluster not checked")
    expect(page.locator("#lapses .message")).to_have_text("no result")
    choose(page, cluster="prod")
    expect(tile(page, "not-checked")).to_have_text("1 not checked")
    tile(page, "not-checked").click()
    expect(page.locator("#findings .cluster")).to_have_text(["edge"])


def test_the_pager_counts_what_the_count_does(opened):
    findings = [finding(str(number)) for number in range(60)]
    page = opened(fleet_of(result("a", *findings), result("b", *findings), expected=list("cdefghi")))
    expect(page.get_by_role("status")).to_have_text("120 findings; 7 clusters not checked")
    expect(page.locator("#finding-pages")).to_contain_text("of 120 findings")
    choose(page, view="Each finding once, with its clusters")
    expect(page.locator("#finding-pages")).to_contain_text("of 60 rows")
    page.get_by_role("button", name="2 more clusters not checked").click()
    expect(page.locator("#findings .cluster")).to_have_count(7)


def test_filters_are_exact_and_add_up_and_the_map_follows(opened):
    page = opened(FLEET)
    choose(page, kind="Job")
    assert listed(page) == ["Job workshop/api"]
    choose(page, kind="Any kind", namespace="shop")
    assert listed(page) == ["Pod shop/db", "Pod shop/web", "Pod shop/cache", "Pod shop/agent"]
    tile(page, "high").click()
    assert listed(page) == ["Pod shop/web"]
    assert grid(page)[1] == ["prod", "failed", "1", "1", "·"]
    page.get_by_role("button", name="namespace: shop").click()
    assert listed(page) == ["Job workshop/api", "Pod shop/web"]


def test_search_finds_every_text_that_a_finding_shows(opened):
    earlier = result("prod", ROOT, run_id="41")
    named = finding("api", container="proxy", title="No host access")
    page = opened(since([earlier], result("prod", WEB, WAIVED, named), expected=["edge"]))
    search = page.get_by_label("Search")
    for words, names in {"non-root/network": ["db"], "waived": ["agent"], "FIXED": ["db"], "new 17:3": ["web"]}.items():
        search.fill(words)
        assert listed(page) == [f"Pod shop/{name}" for name in names]
    search.fill("e")
    page.locator("summary").evaluate_all("rows => rows.forEach(row => row.click())")
    rows = page.locator("#findings details").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('summary span, dd')].map(part => part.innerText).join(' '))"
    )
    assert len(rows) == 4
    for text in rows:
        search.fill(" ".join(text.split()))
        assert page.locator("#findings details").count() == 1, text


def test_every_count_agrees_with_the_list_behind_it(opened):
    earlier = [result(name, ROOT, finding("old"), run_id="41") for name in ("prod", "staging")]
    now = [result("prod", WEB, ROOT, WAIVED, finding("api", "other", result="warn")), result("staging", WEB)]
    fleet = since(earlier, *now, expected=["edge"])
    for address in ("", "#namespace=shop&severity=high-up", "#search=web"):
        page = opened(fleet, address)
        pairs = page.evaluate("""async () => {
          const counts = () => document.querySelectorAll(".tile, td.total, td.heat");
          const pairs = [];
          for (let at = 0; at < counts().length; at++) {
            const text = counts()[at].textContent;
            counts()[at].click();
            pairs.push([text, document.querySelectorAll("#findings details").length]);
            await new Promise((resolve) => { addEventListener("popstate", resolve, { once: true }); history.back(); });
          }
          return pairs;
        }""")
        numbers = [(int(match[0]), rows) for text, rows in pairs if (match := re.match("[0-9]+", text))]
        assert len(numbers) > 15
        assert [count for count, _ in numbers] == [rows for _, rows in numbers]


def test_the_same_finding_on_many_clusters_can_be_shown_once(opened):
    page = opened(fleet_of(result("a", WEB, ROOT), result("b", WEB), result("c", WEB)))
    choose(page, view="Each finding once, with its clusters")
    expect(page.get_by_role("status")).to_have_text("4 findings, in 2 rows")
    page.get_by_text("3 clusters", exact=True).click()
    expect(page.locator(".fact-clusters")).to_have_text("a, b, c")


def test_a_finding_that_is_shown_once_says_which_file_is_whose(opened):
    files = {"a": "base.yaml", "b": "b.yaml", "c": "base.yaml"}
    fleet = fleet_of(*(result(name, finding(source=Source(file, 1))) for name, file in files.items()))
    page = opened(fleet, "#view=grouped")
    page.locator("summary").click()
    expect(page.locator(".fact-file")).to_have_text(["base.yaml:1 on a, c", "b.yaml:1 on b"])
    expect(page.locator(".fact-field")).to_have_text("/spec")
    page.emulate_media(media="print")
    expect(page.locator(".where")).to_have_text("/spec · base.yaml:1 (a, c), b.yaml:1 (b) · a, b, c")


def test_the_tiles_of_a_cluster_that_was_not_checked_give_no_count(opened):
    page = opened(FLEET, "#cluster=edge")
    expect(tile(page, "critical")).to_have_text("not known critical")
    expect(tile(page, "not-checked")).to_have_text("1 not checked")


def test_the_waiver_view_takes_its_filter_with_it(opened):
    page = opened(FLEET)
    everything = listed(page)
    choose(page, view="Waivers by expiry")
    choose(page, view="Every finding")
    assert listed(page) == everything


def test_waivers_are_listed_by_expiry_with_the_near_ones_marked(opened):
    def waived(name, days):
        expires = datetime.now(timezone.utc).date() + timedelta(days)
        return finding(name, result="skip", waiver=WAIVER | {"expires": str(expires), "reason": f"for {days}"})

    page = opened(fleet_of(result("prod", WEB, waived("a", 200), waived("b", 5), waived("c", 5), waived("d", -1))))
    choose(page, view="Waivers by expiry")
    expect(page.locator("#findings .message")).to_have_text(["for -1", "for 5", "for 200"])
    expect(page.locator(".near")).to_have_text(["expired", re.compile("expires in [45] days")])
    expect(page.get_by_role("status")).to_have_text("4 findings, in 3 waivers")


def test_a_click_and_the_pager_below_bring_findings_into_view(opened):
    page = opened(MANY, viewport={"width": 1000, "height": 400})
    for count in (tile(page, "high"), page.locator(".heat")):
        count.click()
        expect(page.locator("summary").first).to_be_in_viewport(ratio=1)
    page.get_by_label("Next findings").last.click()
    expect(page.get_by_text("Pod shop/web-050")).to_be_in_viewport()
    page.reload()
    assert listed(page)[0] == "Pod shop/web-050"


def test_the_keyboard_leads_from_the_map_to_a_remedy(opened):
    page = opened(FLEET)
    page.get_by_role("button", name="Clear").focus()
    for key in ["Tab", "ArrowUp", "ArrowDown", *["ArrowRight"] * 6, "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    assert listed(page) == ["Job workshop/api", "Pod shop/web"]
    for key in ["/", *"web", "Enter", *["Tab"] * 6, "Enter"]:
        page.keyboard.press(key)
    facts = ["no-host/network", "/spec", "true", "web.yaml:17:3", "Use a Service."]
    expect(page.locator("details[open] dd")).to_have_text(facts)
