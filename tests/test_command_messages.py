"""The commands say which column, group or class they mean, and drop no option unremarked."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import pytest
from class_scores import ANIMALS, probabilities_and_labels
from score_files import COLUMNS, run_fixture  # noqa: F401

from evenodds import Calibrator, audit

P, Y = probabilities_and_labels()
PETS = pl.DataFrame(P, ["p_cat", "p_dog", "p_fox"]).with_columns(y=ANIMALS[Y])
FIT = ("fit", "in", "--label", "y", "--method", "vector", "-o", "k.json")
SITES = "site,label,n,score,right\na,1,200,.2,.2\na,0,800,.2,.2\nb,1,500,.2,.5\nb,0,500,.2,.5\n"
BY_SITE = ("--count", "n", "--by", "site")


def test_each_column_has_its_own_summary_of_groups(run):
    said = run("audit", "in", *COLUMNS, "right", *BY_SITE, "--draws", "0", content=SITES).out
    assert "score: Miscalibrated in 1 of 2 groups: b." in said
    assert "right: No clear error in any of the 2 groups." in said


def test_fit_lists_how_far_each_group_moved(run):
    said = run("fit", "in", *COLUMNS, *BY_SITE, "-o", "k.json", content=SITES).out
    (row,) = (line.split() for line in said.splitlines() if line.startswith("b "))
    assert row[1] == "1,000"
    after = Calibrator.load("k.json").predict(0.2, by="b")
    assert list(map(float, row[2:])) == pytest.approx([0.5, 0.2, after], abs=1e-3)


@pytest.mark.parametrize("option", ["--by", "--weight", "--count"])
def test_a_second_column_does_not_replace_the_first(run, capsys, option):
    with pytest.raises(SystemExit):
        run("fit", "in", *COLUMNS, option, "site", option, "n", "-o", "k.json", content=SITES)
    assert f"{option}: takes one column" in capsys.readouterr().err
    assert not Path("k.json").exists()


def test_fit_names_a_class_without_rows(run):
    said = run(*FIT, "--score", "p_*", content=PETS.filter(Y != 2).write_csv()).out
    assert "No row has the label 'fox'" in said
    assert "No row" not in run(*FIT, "--score", "p_*", "--force", content=PETS.write_csv()).out


def test_a_pattern_that_matches_text_is_blamed(run):
    with pytest.raises(SystemExit, match=r"'guess'.*check that a \* matches no others"):
        run(*FIT, "--score", "*", content=PETS.with_columns(guess="y").write_csv())


def test_a_matrix_by_its_name_gets_the_pattern_to_type(run):
    np.savez("z.npz", p=P, y=Y)
    with pytest.raises(SystemExit, match=r"'p' is a matrix.*'p\.\*'"):
        run("audit", "z.npz", "--label", "y", "--score", "p")


def test_an_onnx_model_holds_the_order_of_its_classes(run):
    run(*FIT, "--score", "p_fox", "p_cat", "p_dog", content=PETS.write_csv())
    run("export", "k.json", "--to", "onnx", "-o", "k.onnx")
    found = onnxruntime.InferenceSession("k.onnx").get_modelmeta().custom_metadata_map
    assert json.loads(found["classes"]) == ["fox", "cat", "dog"]


def test_a_cluster_may_have_a_key_of_several_columns(run):
    rng = np.random.default_rng(0)
    site, patient = rng.choice(["1", "11"], 400), rng.choice(["1", "11", "2", "12", "3"], 400)
    table = pl.DataFrame(
        {"site": site, "patient": patient, "score": rng.random(400), "label": rng.random(400) < 0.5}
    )
    key = ("--cluster", "site", "--cluster", "patient")
    said = run("audit", "in", *COLUMNS, *key, "--json", "--full", content=table.write_csv()).out
    found = json.loads(said)["score"]
    joined = audit(table["label"], table["score"], clusters=table["site"] + "/" + table["patient"])
    assert found["clusters"] == 10
    assert found["metrics"]["brier"]["high"] == pytest.approx(joined.intervals()["brier"].high)


def test_sql_does_not_guess_the_column_of_margins(run):
    Calibrator("platt", score_type="margin").fit([-2, -1, 1, 2], [0, 1, 0, 1]).save("k.json")
    with pytest.raises(SystemExit, match="Name the column of margins with --score"):
        run("export", "k.json", "--to", "sql")
    assert '"raw"' in run("export", "k.json", "--to", "sql", "--score", "raw").out


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [([], "fit a calibrator to a file"), (["audit", "in", *COLUMNS, "--typo"], "evenodds audit [")],
)
def test_a_wrong_command_line_shows_the_help_that_mends_it(run, capsys, arguments, shown):
    with pytest.raises(SystemExit, match="2"):
        run(*arguments)
    assert shown in capsys.readouterr().err
