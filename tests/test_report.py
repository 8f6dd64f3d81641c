"""The report: its text, its main figure, and the page in a real browser."""

import re
import shutil
from contextlib import chdir

import numpy as np
import pytest
from projects import ROOT
from scipy.special import expit
from scipy.stats import binomtest

from evenodds._core import Rows
from evenodds._render import (
    Badge,
    Contents,
    Folded,
    Heading,
    Line,
    Link,
    Note,
    Strong,
    TextTable,
    change,
    to_html,
    to_markdown,
    to_text,
)
from evenodds.models import adapter_class
from evenodds.pipeline import MAIN, load_settings, pool_curve
from evenodds.studies.mnist.naive_bayes import TINY, tiny_deviations


@pytest.fixture(params=["smoke", "initial"])
def report(request):
    return (request.getfixturevalue(request.param).root / "reports/README.md").read_text()


def test_the_report_opens_with_five_sentences_and_folds_its_appendices(report):
    abstract = report.split("## Abstract\n\n")[1].split("\n")[0]
    assert len(re.split(r"\. (?=[A-Z])", abstract)) == 5
    headings = re.findall(r"^## (.*)", report, re.MULTILINE)
    assert headings[:4] == ["Abstract", "The task", "Before and after", "Which methods help"]
    assert headings[-3:] == ["Advice for practice", "Limitations", "Appendices"]
    assert re.findall(r"\[([^]]*)\]\(#", report) == headings[1:]
    assert report.split("## Appendices\n\n")[1].startswith("<details>")


def test_no_change_reads_as_zero(report):
    assert not re.findall(r"[-+]0\.0+(?!\d)", report)
    assert change([4e-5, -0.02, 0.03]) == "+0.00004 (-0.02000 to +0.03000)"
    assert change([1e-9, -2e-4, 3e-4]) == "about 0 (-0.00020 to +0.00030)"
    assert change([1e-9, -1e-8, 1e-8]) == "under 0.000001"


@pytest.mark.slow
def test_the_sigmoids_section_follows_the_bins(project):
    project.edit("conf/config.yaml", "bins: 10", "bins: 20")
    project.repro()
    report = (project.root / "reports/README.md").read_text()
    brier = project.json("reports/metrics.json")["h2o_deep_learning"]
    harm = brier["binned_sigmoid"]["brier"] - brier["uncalibrated"]["brier"]
    (said,) = re.findall(r"The Brier score changes by (\S+)", report)
    assert float(said) == pytest.approx(harm, abs=10.0 ** -len(said.split(".")[1]))
    assert f"Sigmoid changes its Brier score by {said} " in report  # in claim 5
    assert "at most 20 points" in report


@pytest.mark.parametrize("spread", [0, 0.3, 3, 40])
def test_no_point_of_the_main_figure_rests_on_a_few_rows(spread):
    rng = np.random.default_rng(0)
    p = expit(rng.normal(-1, spread, 5000))
    labels = rng.random(5000) < p
    curve = pool_curve(Rows.from_arrays(p, labels))
    assert curve.rows.min() >= 30
    assert curve.rows @ curve.rate == pytest.approx(labels.sum())
    assert np.all(np.diff(curve.forecast) > 0)
    first = binomtest(round(curve.rate[0] * curve.rows[0]), int(curve.rows[0]))
    assert (curve.low[0], curve.high[0]) == pytest.approx(first.proportion_ci(method="wilson"))
    copies = Rows.from_arrays(p.repeat(4), labels.repeat(4), clusters=np.arange(5000).repeat(4))
    if spread == 0:  # copies of a row add no evidence
        assert pool_curve(copies).low == pytest.approx(curve.low)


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
    assert "no results for these settings and this code: seeds, naive_bayes and rotation" in report
    assert "Of 8 claims" in report
    assert "judged on one run" in report
    assert "10 seeds" not in report
    claims = project.json("reports/claims.json")
    assert claims["1"]["runs"] == 1
    assert claims["1"]["verdict"] != "holds"  # a few thousand rows do not reach those accuracies
    assert claims["8"]["verdict"] == "not tested"  # it needs 2,048 calibration rows


def test_users_text_stays_text():
    hostile = "<b>x</b> | [a](b) *$1$* @you _i_ \x1b[2J\nhttps://a.example"
    blocks = [Heading(hostile), TextTable([hostile], [[hostile]]), hostile]
    pieces = [Strong(hostile), Badge(hostile, "good"), Link(hostile, "a.md"), Note(hostile)]
    blocks = [Contents(hostile), *blocks, Folded(hostile, [Line(pieces)])]
    assert "<b>" not in to_html(blocks) + to_markdown(blocks)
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
            assert page.locator("h2").first.inner_text() == "Abstract"
            assert not page.locator("details[open]").count()
            for link in page.locator("nav a").all():
                assert page.locator(link.get_attribute("href")).inner_text() == link.inner_text()
            grid = page.locator("figure img").first.bounding_box()
            assert grid["width"] <= width  # on a phone too, so that it needs no scrolling


def test_the_score_to_beat_is_that_of_the_base_rate(report):
    counts = re.search(r"a further ([\d,]+), the validation rows, of which ([\d,]+)", report)
    rows, positive = (int(each.replace(",", "")) for each in counts.groups())
    said = re.search(r"the share of positives scores ([\d.]+\d)", report)[1]
    assert float(said) == pytest.approx(np.var(np.arange(rows) < positive), rel=0.005)
