"""The rule behind the verdicts, and the page in a real browser."""

import shutil

import pytest
from evenodds.analysis import claims
from projects import ROOT

from evenodds._render.page import Heading, TextTable, to_html, to_markdown, to_text
from evenodds.metrics import Interval
from evenodds.pipeline.results.files import Results
from evenodds.studies._claims import FAILS, HOLDS, INCONCLUSIVE, UNTESTED, Check, verdict_of


def test_the_rule():
    inside, across, outside = (
        Check("", Interval(low + 1, low, low + 2), high=0) for low in (-3, -1, 1)
    )
    assert [check.verdict for check in (inside, across, outside)] == [HOLDS, INCONCLUSIVE, FAILS]
    assert verdict_of([inside, inside]) == HOLDS
    assert verdict_of([inside, across]) == INCONCLUSIVE
    assert verdict_of([inside, across, outside]) == FAILS
    assert Check("", Interval(0.5, 0, 1), 0.4, 0.6, judged=0.5).verdict == HOLDS


def test_verdicts_follow_the_data(smoke):
    results, explorations = (
        Results.in_folder(smoke.root / "reports"),
        smoke.json("reports/explorations.json"),
    )

    def verdicts():
        return {
            n: claim["verdict"]
            for n, claim in claims.judge("mnist", claims.Evidence(results, explorations)).items()
        }

    assert verdicts()["1"] == FAILS  # a few thousand rows do not reach the published accuracies
    for shift, verdict in [(0.1, HOLDS), (-0.2, FAILS)]:
        for metric in ("brier", "ece"):
            results.metrics["logistic_regression"]["binned_sigmoid"][metric] += shift
        assert verdicts()["6"] == verdict
    del results.metrics["logistic_regression"]
    assert verdicts()["6"] == UNTESTED


def test_side_studies_are_marked_when_they_no_longer_match(project):
    for name in ("seeds.json", "naive_bayes.json"):
        shutil.copy(ROOT / "reports" / name, project.root / "reports")
    assert project.repro() == ({"report"}, set())
    report = (project.root / "reports/README.md").read_text()
    assert report.count("no longer match the settings") == 2
    assert "In 5 seeds" not in report


def test_users_text_stays_text():
    hostile = "<b>x</b> | [a](b) *$1$* @you _i_ \x1b[2J\nhttps://a.example"
    blocks = [Heading(hostile), TextTable([hostile], [[hostile]]), hostile]
    assert "<b>" not in to_html(blocks)
    assert "\x1b" not in to_text(blocks)
    assert (
        to_markdown([hostile])
        == r"\<b\>x\</b\> \| \[a\](b) \*\$1\$\* \@you \_i\_  \[2J https\://a.example" + "\n"
    )


@pytest.mark.parametrize("width", [375, 1200])
def test_the_pages_work_offline_at_any_width(smoke, width):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for file in (smoke.root / "reports/report.html", *ROOT.glob("reports/**/report.html")):
            page, events = browser.new_page(viewport={"width": width, "height": 800}), []
            page.on("request", lambda request, events=events: events.append(request.url))
            page.on("console", lambda message, events=events: events.append(message.text))
            page.goto(file.as_uri())
            assert [event for event in events if not event.startswith("data:")] == [file.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") >= 9
            assert page.locator("h2").first.inner_text() == "Findings"
