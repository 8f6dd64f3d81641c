"""`evenodds compare`: what it leads with, the noise of retraining, and two jobs of a sweep."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import yaml
from made_reports import as_seeds, commit, git, make_side, write_reports, write_sweep
from projects import ROOT
from scipy import stats

from evenodds.cli import main
from evenodds.metrics import simultaneous_reach
from evenodds.pipeline import Settings
from evenodds.pipeline.compare import choose_replicates, read_kept_sweep
from evenodds.pipeline.compare.comparison import Comparison
from evenodds.pipeline.compare.noise import TAIL, Spread, bound_noise
from evenodds.pipeline.compare.seeds import read_kept_seeds
from evenodds.pipeline.compare.snapshots import Snapshot


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        found = 0
        try:
            main(["compare", *map(str, arguments)])
        except SystemExit as stop:
            found = stop.code
        output = " ".join("".join(capsys.readouterr()).split())
        if isinstance(found, str):
            found, output = 1, output + found
        assert found == status, output
        return output

    return run


@cache
def lucky(seed, **changes):
    """A model whose luck in training is far larger than that of its validation rows."""
    return make_side(**{"rows": 4000, "blur": 1.5, "luck": 0.2, "seed": seed} | changes)


def by_brier(sides):
    return sorted(sides, key=lambda side: side.results.value("net", "uncalibrated", "brier"))


def test_changed_verdicts_come_first_then_real_moves_and_the_rest_is_counted(run):
    def write_claims(second):
        claims = {"1": {"verdict": "holds"}, "2": {"verdict": second, "text": "It is <b>so."}}
        Path("reports/claims.json").write_text(json.dumps(claims))

    write_reports(make_side())
    write_claims("holds")
    commit()
    write_claims("holds except for net")
    commit(make_side(bins=2))
    output = run("HEAD~1", "HEAD", "--fail-on-regression", "--html", "page.html", status=3)
    parts = [
        'Claim 2, from "holds" to "holds except for net". It is <b>so.',
        "net histogram brier",
        "Other moves:",
        "No model was retrained.",
        "bins 10 2",
    ]
    assert sorted(parts, key=output.index) == parts
    assert "Claim 1" not in output
    assert "histogram ece" not in output
    assert "histogram ece" in run("HEAD~1", "HEAD", "--all")
    assert "It is &lt;b&gt;so." in Path("page.html").read_text()


def test_seeds_do_not_widen_the_noise_of_the_same_predictions():
    before, after = lucky(0), lucky(0, bins=3)
    moves = Comparison(before, after, [as_seeds(map(lucky, range(10)))]).moves
    keys = [(*move.match.new, move.metric) for move in moves]
    draws = np.array([after.results.draws(*key) - before.results.draws(*key) for key in keys])
    np.testing.assert_allclose([move.noise for move in moves], simultaneous_reach(draws))
    assert any(move.is_regression for move in moves)


def test_the_same_predictions_are_known_without_an_uncalibrated_column():
    chosen = {"calibrators": {"histogram": {"method": "histogram"}}}
    before = make_side(**chosen)
    assert not Comparison(before, make_side(bins=3, **chosen)).matches[0].is_retrained
    assert Comparison(before, make_side(start=1, **chosen)).matches[0].is_retrained


def test_ece_is_compared_only_with_the_same_bins_of_evaluation():
    def verdict(**changes):
        moves = Comparison(make_side(), make_side(bins=3, **changes)).moves
        return next(m.verdict for m in moves if (m.match.method, m.metric) == ("histogram", "ece"))

    assert verdict() == "other bins"
    assert verdict(evaluation_bins=10) != "other bins"


def test_a_change_of_seed_passes_and_a_worse_model_fails():
    runs = [lucky(seed) for seed in range(12)]
    pairs = list(permutations(runs, 2))

    def fails(before, after):
        others = as_seeds(run for run in runs if run is not before and run is not after)
        return bool(Comparison(before, after, [others]).regressions)

    assert np.mean([bool(Comparison(*pair).regressions) for pair in pairs]) > 0.15
    assert np.mean([fails(*pair) for pair in pairs]) <= 0.05
    assert all(fails(run, lucky(20, blur=5.0)) for run in runs)


def test_where_seeds_dwarf_the_bootstrap_the_bound_is_that_of_students_t():
    first, second = [1.0, 2, 4, 8], [3.0, 3.5, 9, 1, 2]
    draws = np.random.default_rng(0).normal(0, 1e-9, (1, 200))
    spread = Spread.of(first, 0).plus(Spread.of(second, 0))
    assert spread.variance == pytest.approx(stats.tvar(first) + stats.tvar(second))
    welch = stats.ttest_ind(first, second[:4], equal_var=False)
    assert Spread.of(first, 0).plus(Spread.of(second[:4], 0)).freedom == pytest.approx(welch.df)
    expected = stats.t.isf(TAIL, 3) * stats.tstd(first) * 2**0.5
    assert bound_noise(draws, [[Spread.of(first, 0).doubled()]], 1) == pytest.approx([expected])


def test_a_small_loss_shows_when_both_sides_ran_with_the_same_seeds():
    old, new = ([lucky(seed, blur=blur) for seed in range(6)] for blur in (1.5, 1.65))
    assert not Comparison(old[0], new[0], [as_seeds(old)]).regressions
    assert Comparison(old[0], new[0], [as_seeds(old + new)]).regressions


def test_without_seeds_it_says_so_and_a_kept_sweep_supplies_them(run):
    runs = by_brier(map(lucky, range(10)))
    commit(runs[0])
    commit(runs[-1])
    output = run("HEAD~1", "HEAD", "--fail-on-regression", status=3)
    assert "The noise of retraining is not known for net" in output
    assert "hydra.sweep.dir=reports/seeds" in output

    write_sweep(runs, "elsewhere")
    assert "from 10 seeds" in run("HEAD~1", "HEAD", "--fail-on-regression", "--seeds", "elsewhere")
    shutil.move("elsewhere", "reports/seeds")
    commit()
    shutil.rmtree("reports")
    output = run("HEAD~2", "HEAD", "--fail-on-regression")
    assert "noise of retraining net, from 10 seeds" in output
    assert "not known" not in output
    assert "holds no jobs" in run("HEAD~2", "HEAD", "--seeds", "nowhere", status=1)


def test_seeds_of_other_settings_or_other_code_or_too_few_are_not_used():
    def seeds_used(runs):
        return max(move.seeds for move in Comparison(lucky(0), lucky(1), [as_seeds(runs)]).moves)

    assert seeds_used(lucky(seed) for seed in range(3)) == 3
    assert seeds_used(lucky(seed) for seed in range(2)) == 0
    assert seeds_used(lucky(seed, blur=1.65) for seed in range(2, 6)) == 0
    assert seeds_used(lucky(seed, start=1) for seed in range(3)) == 0


def test_jobs_that_an_earlier_sweep_left_in_the_folder_are_not_seeds():
    write_sweep(map(lucky, range(4)), "seeds")
    for job, day in enumerate(["02", "02", "02", "01"]):
        Path(f"seeds/{job}/result.json").write_text(json.dumps({"sweep": f"202701{day}-120000-ab"}))
    assert [run.seed for run in read_kept_sweep(Path())] == [0, 1, 2]


def test_a_report_takes_only_seeds_that_repeat_its_own_run():
    def seeds_used(own, others):
        settings = Settings.model_validate(own.settings)
        found = choose_replicates(as_seeds(others), settings, own.results.metrics)
        return [each.seed for each in found]

    runs = [lucky(seed) for seed in range(4)]
    assert seeds_used(runs[0], runs) == [0, 1, 2, 3]
    assert not seeds_used(runs[0], runs[1:])  # nothing shows that these have its data and code
    assert not seeds_used(lucky(0, start=1), runs)
    split = {"strategy": "time", "valid": 0.1, "calib": 0.1}
    by_time = [make_side(seed=seed, split=split) for seed in range(3)]
    assert not seeds_used(by_time[0], by_time)


def test_a_seeds_file_without_settings_counts_only_if_it_holds_a_sides_own_run():
    runs = [{"seed": seed, "metrics": lucky(seed).results.metrics} for seed in range(4)]
    Path("seeds.json").write_text(json.dumps({"runs": runs}))
    kept = read_kept_seeds(Snapshot(), Path())
    assert Comparison(lucky(0), lucky(7), kept).moves[0].seeds == 4
    assert Comparison(lucky(6), lucky(7), kept).moves[0].seeds == 0
    Path("seeds.json").write_text(json.dumps({"runs": runs, "made_with": lucky(0).settings}))
    assert Comparison(lucky(6), lucky(7), read_kept_seeds(Snapshot(), Path())).moves[0].seeds == 4


def test_the_seed_alone_is_no_regression_but_with_other_training_code_it_may_be():
    def trained(side, code):
        return replace(side, inputs={"net": {"settings": str(side.settings["seed"]), "code": code}})

    best, *_, worst = by_brier(map(lucky, range(10)))
    same = Comparison(trained(best, "a"), trained(worst, "a"))
    assert "seed only" in {move.verdict for move in same.moves}
    assert not same.regressions
    assert Comparison(trained(best, "a"), trained(worst, "b")).regressions


def test_a_shift_of_the_images_is_no_retraining():
    def shifted(side, rotation):
        values = side.provenance.settings | {"shift": {"rotation": rotation, "noise": 0}}
        provenance = side.provenance.model_copy(update={"settings": values})
        return replace(side, provenance=provenance, inputs={"net": {"settings": str(rotation)}})

    comparison = Comparison(shifted(lucky(0), 0), shifted(lucky(0, start=1), 20))
    assert comparison.moves
    assert not any(move.match.is_retrained for move in comparison.moves)


def test_a_model_with_few_moves_is_not_hidden_by_one_with_many(run):
    names = ("uncalibrated", "platt", "beta", "isotonic", "temperature", "histogram")
    chosen = {"calibrators": {name: {"method": name} for name in names}, "models": ("a", "b")}
    before, after = make_side(**chosen), make_side(blur=6, **chosen)
    after.results.metrics["b"] = make_side(blur=1.5, **chosen).results.metrics["b"]
    commit(before)
    commit(after)
    output = run("HEAD~1", "HEAD")
    assert "more beyond noise" in output
    assert output.count(" worse a ") > 5
    assert output.count(" worse b ") > 5


def test_sides_with_nothing_in_common_do_not_pass_the_gate(run):
    commit(make_side(models=("a", "b")))
    commit(make_side(models=("c",)))
    assert "Added: the model c." in run("HEAD~1", "HEAD")
    assert "nothing to judge" in run("HEAD~1", "HEAD", "--fail-on-regression", status=1)


def test_outputs_and_damaged_files_are_refused_by_name(run):
    commit(make_side())
    assert "same name" in run("HEAD", "--markdown", "page.png", status=1)
    Path("reports/draws.parquet").write_bytes(b"PAR1")
    assert "reports of workspace are damaged" in run("HEAD", status=1)
    write_reports(make_side(seed=1))
    Path("reports/metrics.json").write_text(json.dumps(make_side(models=("b",)).results.metrics))
    assert "only some of their files have b" in run("HEAD", status=1)
    write_reports(make_side(seed=1))
    Path("reports/seeds.json").write_text("{")
    assert "seeds.json is damaged" in run("HEAD", status=1)


@pytest.mark.parametrize(
    ("after", "status", "words"),
    [
        ({"bins": 11}, 0, "No metric got better or worse"),
        ({"bins": 2}, 3, "| worse |"),
        (None, 1, "    evenodds: "),
    ],
)
def test_the_workflow_writes_the_summary_of_a_pull_request(tmp_path, after, status, words):
    commit(make_side())
    if after is None:
        shutil.rmtree("reports")
    commit(after and make_side(**after))
    steps = yaml.safe_load((ROOT / ".github/workflows/compare.yml").read_text())["jobs"]["compare"]
    (script,) = (step["run"] for step in steps["steps"] if "compare" in step.get("run", ""))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, check=False)
    summary = Path("summary.md").read_text()
    assert done.returncode == status
    assert words in summary
    assert "![" not in summary


def test_two_jobs_of_a_sweep(own):
    own.run(
        *("evenodds", "sweep", "model=logistic_regression", "calibrator=platt,histogram"),
        *("bins=2", "hydra.sweep.dir=sweeps/one", "hydra.launcher.n_jobs=1"),
    )
    compare = ("evenodds", "compare", "sweeps/one/0", "sweeps/one/1")
    output = own.run(*compare, "--fail-on-regression", "--html", "page.html", fails=True)
    assert "logistic_regression  platt to histogram  brier" in output
    assert "Replaced: the calibrator platt, by histogram." in output
    assert "No model was retrained" in " ".join(output.split())
    own.append("data/example.csv", "5,1.0,basic,yes\n")
    assert "Run the sweep again" in own.run(*compare, fails=True)


@pytest.mark.slow
def test_the_manuals_way_to_give_a_study_its_seeds(own):
    own.run("evenodds", "sweep", "seed=range(5)", "hydra.sweep.dir=reports/seeds")
    assert own.repro() == ({"figures", "report"}, set())
    report = (own.root / "reports/README.md").read_text()
    assert "Each of 5 seeds splits the rows" in report
    assert "by the number of calibration rows, in seed 0." in report
    jobs = [own.json(f"reports/seeds/{job}/metrics.json") for job in range(5)]
    mean = np.mean([job["linear_svm"]["platt"]["brier"] for job in jobs])
    assert f"| platt | {mean:.5f} |" in report
    own.commit()
    own.edit("conf/config.yaml", "seed: 0", "seed: 7")
    own.repro()
    assert "reports/seeds is left out" in (own.root / "reports/README.md").read_text()
    output = own.run("evenodds", "compare", "HEAD", "--fail-on-regression")
    assert "from 5 seeds" in " ".join(output.split())
    output = own.run("evenodds", "compare", "reports/seeds/0", "reports/seeds/1")
    assert "from 5 seeds" in " ".join(output.split())


def test_before_the_first_commit_it_says_so(run):
    assert "There is no commit yet" in run("HEAD", status=1)


def test_claims_that_no_longer_apply_take_one_line(run):
    write_reports(make_side())
    for claims in ({"1": {"verdict": "holds"}}, {}):
        Path("reports/claims.json").write_text(json.dumps(claims))
        commit()
    output = run("HEAD~1", "HEAD")
    assert "HEAD judges none of the claims that HEAD~1 does." in output
    assert "Claim 1" not in output
