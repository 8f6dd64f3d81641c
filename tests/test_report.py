"""The rule behind the verdicts, and the page in a real browser."""

import shutil
from contextlib import chdir

import numpy as np
import pytest
from projects import ROOT

from evenodds._render import Heading, TextTable, to_html, to_markdown, to_text
from evenodds.metrics import Interval, audit
from evenodds.models import adapter_class
from evenodds.pipeline import MAIN, Run, load_settings
from evenodds.studies._claims import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    UNTESTED,
    Check,
    Claim,
    Evidence,
    judge,
    verdict_of,
)
from evenodds.studies.mnist.claims import CLAIMS
from evenodds.studies.mnist.naive_bayes import TINY, tiny_deviations


def test_the_rule():
    inside, across, outside = (
        Check(model="", what="", ours=Interval(low + 1, low, low + 2), high=0)
        for low in (-3, -1, 1)
    )
    assert [check.verdict for check in (inside, across, outside)] == [HOLDS, INCONCLUSIVE, FAILS]
    assert verdict_of([inside, inside]) == HOLDS
    assert verdict_of([inside, across]) == INCONCLUSIVE
    assert verdict_of([inside, across, outside]) == FAILS
    assert across.model_copy(update={"judged": -0.5}).verdict == HOLDS


def test_verdicts_follow_the_data(smoke):
    with chdir(smoke.root):
        run = Run(load_settings(MAIN), MAIN)
        evidence = Evidence(run.results, run.intervals, run.explorations)
    metrics = evidence.results.metrics
    verdicts = {number: claim.verdict for number, claim in judge(CLAIMS, evidence).items()}
    assert verdicts[1] == FAILS  # a few thousand rows do not reach the published accuracies
    assert UNTESTED not in verdicts.values()
    audits = evidence.intervals.audits["logistic_regression"]
    labels, own = audits["platt"].rows.labels, audits["platt"].rows.scores.score
    sound, harmed = audit(labels, own), audit(labels, own / 3)
    for raw, after, verdict in [(sound, harmed, HOLDS), (harmed, sound, FAILS)]:
        audits |= {"uncalibrated": raw, "binned_sigmoid": after}
        assert CLAIMS[6].judge(evidence).verdict == verdict
    with pytest.raises(KeyError, match="plat"):  # a slip in a check is no missing method
        Claim("", lambda found: [found.change("keras_mlp", "plat")], ["keras_mlp"]).judge(evidence)
    del metrics["logistic_regression"]
    assert CLAIMS[6].judge(evidence).verdict == UNTESTED


def test_our_sums_give_the_tiny_deviations_of_h2os_own_model(smoke):
    kind = adapter_class("h2o")
    with chdir(smoke.root), kind.session():
        model = kind.load(MAIN.data / "models/h2o_naive_bayes/model").model
        tables = model._model_json["output"]["pcond"]
        theirs = np.array([[row[2] for row in table.cell_values] for table in tables], dtype=float)
        ours = tiny_deviations(load_settings(MAIN))
    assert sum(map(len, ours)) > 10
    for found, column in zip(ours, theirs.T, strict=True):
        np.testing.assert_allclose(found, column[(column > 0) & (column <= TINY)], rtol=1e-9)


def test_results_of_other_settings_are_not_quoted(project):
    for name in ("seeds.json", "naive_bayes.json"):
        shutil.copy(ROOT / "reports" / name, project.root / "reports")
    shutil.copytree(ROOT / "reports/synthetic", project.root / "reports/synthetic")
    project.edit("conf/experiment/synthetic.yaml", "bins: 8", "bins: 9")
    project.repro("--force", "--single-item", "report")
    report = (project.root / "reports/README.md").read_text()
    assert report.count("has no results for these settings") == 2
    assert "We judge 8 published claims" in report
    assert "In 10 seeds" not in report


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
