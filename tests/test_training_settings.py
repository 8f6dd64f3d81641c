"""Pairs of digits, shifted images and threads."""

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal
from projects import ROOT
from sklearn.ensemble import RandomForestClassifier

from evenodds import EvenoddsError
from evenodds.pipeline import (
    DATASET,
    SPLIT,
    Shift,
    check_settings,
    compose_values,
    jobs_of,
    prepare_data,
)
from evenodds.pipeline.data.shifting import shift_images
from evenodds.pipeline.training import fitting
from evenodds.pipeline.training.records import find_predictions
from evenodds.pipeline.training.threads import threads_for
from evenodds.pipeline.training.trainer import train_jobs

SMALL = ["experiment=smoke", f"dataset.folder='{ROOT / 'data/mnist'}'", "balance.limit=600"]


def settings_for(*overrides):
    return check_settings(compose_values([*SMALL, *overrides]))


@pytest.mark.parametrize(
    ("overrides", "names"),
    [
        ([], ["odd", "even"]),
        (["dataset.positive=[3]"], ["other", "3"]),
        (["dataset.positive=[3]", "dataset.negative=[8,5]"], ["5 or 8", "3"]),
        (["dataset=fashion_mnist"], ["other", "shirt"]),
        (["dataset=fashion_mnist", "dataset.negative=[0]"], ["T-shirt", "shirt"]),
        (["+dataset.class_names=[a,b]"], ["a", "b"]),
    ],
)
def test_classes_are_named_after_their_digits(conf, overrides, names):
    assert settings_for(*overrides).dataset.names == names


def test_settings_that_cannot_work_are_refused(conf):
    with pytest.raises(EvenoddsError, match=r"both hold \[8\]"):
        settings_for("dataset.negative=[3,8]")
    with pytest.raises(EvenoddsError, match="this data set has none"):
        check_settings(compose_values(["experiment=synthetic", "+shift.noise=0.1"]))
    with pytest.raises(EvenoddsError, match="H2O trains on one thread"):
        settings_for("+models.h2o_naive_bayes.threads=2")


def test_a_rotation_is_pillows_and_noise_has_its_stated_size():
    image = np.zeros((28, 28), np.uint8)
    image[6:20, 10:14], image[6:10, 14:21] = 255, 128
    rows = pl.from_numpy(image.reshape(1, -1), orient="row")
    turned = shift_images(rows, Shift(rotation=30), 0).to_numpy().reshape(28, 28)
    expected = np.asarray(Image.fromarray(image).rotate(30, Image.Resampling.BILINEAR), int)
    assert np.abs(turned - expected).max() <= 1
    assert_frame_equal(shift_images(rows, Shift(), 0), rows)
    grey = pl.from_numpy(np.full((50, 784), 128, np.uint8), orient="row")
    noisy = shift_images(grey, Shift(noise=0.1), 0).to_numpy()
    assert noisy.std() == pytest.approx(25.5, rel=0.02)


@pytest.mark.parametrize("folds", [[], ["split.calib=0", "split.folds=2"]])
def test_three_against_eight_trains_once_for_all_shifts(conf, capsys, folds):
    task = ["model=random_forest", "dataset.positive=[3]", "dataset.negative=[8]", *folds]
    (upright,), (turned,) = (jobs_of(settings_for(*task, f"shift.rotation={a}")) for a in (0, 40))
    assert turned.unshifted.key == upright.key != turned.key
    train_jobs([turned])
    train_jobs([upright])
    assert capsys.readouterr().err.count("Trained") == 1
    before, after = (pl.read_parquet(find_predictions(job)) for job in (upright, turned))
    assert set(before.select("digit", "label").rows()) == {(3, 1), (8, 0)}
    assert_frame_equal(before.filter(split="calib"), after.filter(split="calib"))

    folder = prepare_data(upright.data)
    dataset, valid = pl.read_parquet(folder / DATASET), after.filter(split="valid")
    assert len(dataset) == 7141 + 6825
    training = dataset[pl.read_parquet(folder / SPLIT).filter(split="train")["row"]]
    forest = RandomForestClassifier(random_state=0)
    forest.fit(training.select("^pixel.*$").to_numpy(), training["__label"])
    images = shift_images(dataset[valid["row"]], Shift(rotation=40), 0).to_numpy()
    np.testing.assert_allclose(valid["probability"], forest.predict_proba(images)[:, 1])
    for column in valid.select("^probability.*$"):
        assert not column.equals(before.filter(split="valid")[column.name])


@pytest.mark.parametrize("model", ["random_forest", "gradient_boosting", "lightgbm"])
def test_trees_take_the_free_cores_and_come_out_the_same(conf, tmp_path, model):
    overrides = ["experiment=synthetic", f"model={model}", "balance.limit=3000", "split.folds=2"]
    trees = "max_iter" if model == "gradient_boosting" else "n_estimators"
    overrides.append(f"models.{model}.estimator.{trees}=4")
    (job,) = jobs_of(check_settings(compose_values(overrides)))
    assert threads_for(job.recipe, 3) == 3
    tables = []
    for cores in (1, 3):
        (out := tmp_path / str(cores)).mkdir()
        fitting.train(job.recipe, 0, prepare_data(job.data), out, cores, lambda share: None)
        tables.append((out / "predictions.parquet").read_bytes())
    assert tables[0] == tables[1]


def test_other_models_take_one_thread_unless_the_user_chooses(conf):
    chosen = ["+models.logistic_regression.threads=4"]
    (usual,), (threaded,) = (
        jobs_of(settings_for("model=logistic_regression", *each)) for each in ([], chosen)
    )
    assert (threads_for(usual.recipe, 8), threads_for(threaded.recipe, 8)) == (1, 4)
    assert usual.key != threaded.key
