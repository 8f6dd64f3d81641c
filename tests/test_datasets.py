import functools
import gzip
import hashlib
import json
import threading
from contextlib import chdir, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import polars as pl
import pytest
from projects import ROOT
from sklearn.datasets import _openml
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from evenodds import EvenoddsError
from evenodds._tables import Cells, open_table
from evenodds.pipeline.composing import check_settings, compose_values
from evenodds.pipeline.data import own, steps
from evenodds.pipeline.data.balancing import balance_rows
from evenodds.pipeline.data.features import GROUP, LABEL, TIME, Encoder
from evenodds.pipeline.data.settings import Balance, Idx, OpenML, OwnTable, Split
from evenodds.pipeline.data.splitting import split_rows

NONE = Balance(scope="none", limit=None)


def read_dataset(settings, downloads):
    return steps.read_dataset(settings, downloads).rows


def test_mnist_has_the_studys_counts(tmp_path):
    with chdir(ROOT):
        settings = check_settings(compose_values([]))
        table = read_dataset(settings.dataset.model_copy(update={"mirrors": []}), tmp_path)
    assert (table.shape, table[LABEL].sum()) == ((70_000, 786), 34_418)
    kept = balance_rows(table[LABEL].to_numpy(), settings.balance, settings.seed)
    rows = kept.with_columns(table[LABEL][kept["row"]])
    assert (len(rows), rows[LABEL].sum()) == (68_836, 34_418)
    parts = split_rows(rows, settings.split, settings.balance, settings.seed)
    assert dict(parts["split"].value_counts().rows()) == {
        "train": 55_068,
        "valid": 6_884,
        "calib": 6_884,
    }
    assert parts["row"].sort().equals(kept["row"])


@pytest.fixture
def served(tmp_path):
    """A folder, and its address on loopback."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    folder = tmp_path / "served"
    folder.mkdir()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Quiet, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def tiny_idx(folder, /, truncated=False, **settings):
    folder.mkdir()
    contents = {
        "images-idx3": bytes(16) + bytes(range(196)) * 8,
        "labels-idx1": bytes(8) + bytes([3, 4]),
    }
    checksums = {}
    for part in ("train", "t10k"):
        for kind, content in contents.items():
            (folder / f"{part}-{kind}-ubyte.gz").write_bytes(
                gzip.compress(content)[: -9 if truncated else None]
            )
            checksums[f"{part}-{kind}-ubyte"] = hashlib.sha256(content).hexdigest()
    defaults = {"folder": None, "mirrors": [], "positive": [4], "class_names": ["a", "b"]}
    return Idx(kind="idx", title="tiny", checksums=checksums, **defaults | settings)


def test_download_passes_a_dead_mirror_and_a_truncated_file(served, tmp_path):
    folder, url = served
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as closed:
        dead = f"http://127.0.0.1:{closed.server_port}"
    bad = tiny_idx(folder / "cut", truncated=True, mirrors=[dead, f"{url}/missing", f"{url}/cut"])
    with pytest.raises(
        EvenoddsError, match=r"(?s)no mirror has a sound copy.*refused.*404.*checksum"
    ):
        read_dataset(bad, tmp_path / "downloads")
    assert not list(tmp_path.glob("downloads/*"))
    good = tiny_idx(folder / "good", mirrors=[*bad.mirrors, f"{url}/good"])
    assert read_dataset(good, tmp_path / "downloads")[LABEL].to_list() == [False, True] * 2
    assert len(read_dataset(bad, tmp_path / "downloads")) == 4  # now from the kept download


def test_a_local_folder_comes_first_and_is_verified(tmp_path):
    sound, damaged = (
        tiny_idx(tmp_path / name, name == "cut", folder=str(tmp_path / name))
        for name in ("ok", "cut")
    )
    assert len(read_dataset(sound, tmp_path)) == 4
    with pytest.raises(EvenoddsError, match="train-images-idx3-ubyte.gz is damaged"):
        read_dataset(damaged, tmp_path)


@pytest.fixture
def openml(served, tmp_path, monkeypatch):
    """Serve one data set, whose last attribute is its target, as OpenML would; and read it."""
    folder, url = served
    # scikit-learn 1.6 puts a host before each of these paths; later versions hold whole addresses.
    host = "" if hasattr(_openml, "_OPENML_PREFIX") else f"{url}/"
    monkeypatch.setattr(_openml, "_OPENML_PREFIX", f"{url}/", raising=False)
    monkeypatch.setattr(_openml, "_DATA_FILE", f"{host}file{{}}", raising=False)
    real_open = _openml.urlopen

    def open_locally(request, *arguments, **options):
        assert request.full_url.startswith(f"{url}/")
        return real_open(request, *arguments, **options)

    monkeypatch.setattr(_openml, "urlopen", open_locally)

    def read(attributes, data, form="ARFF", **settings):
        lines = [f"@attribute {name} {kind}" for name, kind in attributes.items()]
        arff = "\n".join(["@relation r", *lines, "@data", *data, "%", ""]).encode()
        (folder / "file7").write_bytes(arff)
        features = [
            {
                "index": str(i),
                "name": name,
                "data_type": "nominal" if "{" in kind else kind.split()[0],
                "is_target": str(i == len(attributes) - 1).lower(),
                "is_ignore": "false",
                "is_row_identifier": "false",
                "number_of_missing_values": "0",
            }
            for i, (name, kind) in enumerate(attributes.items())
        ]
        description = {
            "id": "7",
            "name": "r",
            "version": "1",
            "format": form,
            "status": "active",
            "file_id": "7",
            "description": "",
            "url": f"{url}/file7",
            "md5_checksum": hashlib.md5(arff).hexdigest(),
        }
        if form != "ARFF":
            description["default_target_attribute"] = features[-1]["name"]
        for constant, answer in {
            "_DATA_INFO": {"data_set_description": description},
            "_DATA_FEATURES": {"data_features": {"feature": features}},
            "_DATA_QUALITIES": {"data_qualities": {"quality": []}},
        }.items():
            (folder / f"{constant}7").write_text(json.dumps(answer))
            monkeypatch.setattr(_openml, constant, f"{host}{constant}{{}}")
        settings = OpenML(kind="openml", title="r", id=7, **{"positive": "bad"} | settings)
        table = read_dataset(settings, tmp_path)
        for file in folder.iterdir():
            file.unlink()
        assert read_dataset(settings, tmp_path).equals(table)  # from the kept download
        return table.rows()

    return read


def test_openml_by_id(openml):
    attributes = {"size": "numeric", "code": "{1,2}", "class": "{good,bad}"}
    rows = openml(attributes, ["1.5,1,good", "?,2,bad", "3,?,good"])
    assert rows == [(False, 1.5, "1"), (True, None, "2"), (False, 3.0, None)]


def test_openml_dates_gaps_in_integers_and_a_class_named_none(openml):
    attributes = {"day": 'date "yyyy-MM-dd HH:mm"', "n": "integer", "class": "{none,null,bad}"}
    data = ['"1970-01-01 00:01",?,none', "'1970-01-01 00:02',2,bad", "1970-01-02,3,null"]
    rows = openml(attributes, data, time="day", positive=["bad"])
    assert rows == [(False, 60, None), (True, 120, 2), (False, 86_400, 3)]


@pytest.mark.parametrize("quote", "'\"")
@pytest.mark.parametrize("text", ["a, b", "5% off"])
def test_openml_text_in_either_quote(openml, quote, text):
    data = ["c,1.234,good", f"{quote}{text}{quote},2,bad"]
    rows = openml({"note": "string", "x": "numeric", "class": "{good,bad}"}, data)
    assert rows == [(False, "c", 1.234), (True, text, 2)]


def test_openml_sparse_rows_omit_zeros_and_first_classes(openml):
    attributes = {"x": "numeric", "code": "{a,b}", "class": "{good,bad}"}
    rows = openml(attributes, ["{0 1.5}", "{1 b,2 bad}", "{0 ?,1 b}"], "Sparse_ARFF")
    assert rows == [(False, 1.5, "a"), (True, 0, "b"), (False, None, "b")]


def own_table(tmp_path, text, **settings):
    (tmp_path / "t.csv").write_text(text)
    return read_dataset(
        OwnTable(kind="table", title="t", path=str(tmp_path / "t.csv"), label="y", **settings),
        tmp_path,
    )


def test_an_own_table_with_gaps_codes_groups_and_times(tmp_path):
    text = "id;x;zip;who;day;y\n1;1,5;01;a;2024-02-01;cat\n"
    text += "2;NA;02;b;2024-01-31;dog\n3;;;b;2024-01-30;cow\n"
    table = own_table(
        tmp_path,
        text,
        positive=["cat", "cow"],
        drop=["id"],
        categorical=["zip"],
        group="who",
        time="day",
    )
    assert table.columns == [LABEL, GROUP, TIME, "x", "zip"]
    assert table.drop(TIME).rows() == [
        (True, "a", 1.5, "01"),
        (False, "b", None, "02"),
        (True, "b", None, None),
    ]
    assert table[TIME].diff().to_list() == [None, -86_400, -86_400]


@pytest.mark.parametrize(
    "cells",
    [
        ("-1234.5", "2000", "7"),
        ("(1234.5)", "2000", "7"),
        ("1234,5-", "2000", "7"),
        ("-1,234.5", "2,000", "7"),
        ("-1.234,5", "2.000", "7"),
        ("(1\N{NO-BREAK SPACE}234,5)", "2 000", "7"),
        ("\N{MINUS SIGN}1'234.5", "2'000", "7"),
    ],
)
@pytest.mark.parametrize("separator", ";\t")
def test_a_feature_as_spreadsheets_write_numbers(tmp_path, cells, separator):
    rows = [("x", "y"), *zip(cells, "010", strict=True)]
    table = own_table(tmp_path, "".join(f"{separator.join(row)}\n" for row in rows))
    assert table["x"].to_list() == [-1234.5, 2000, 7]


@pytest.mark.parametrize("cell", ["18-25", "2024-01-31", "(555) 123-4567", "12 B", "1 2"])
def test_text_with_digits_is_a_category(tmp_path, cell):
    assert own_table(tmp_path, f"x,y\n{cell},0\n{cell},1\n")["x"].dtype == pl.String


def test_text_in_a_sheet_is_not_guessed_at_and_an_empty_column_is_no_news(tmp_path, caplog):
    def read(*cells):
        table = pl.DataFrame({"x": cells, "empty": None, "y": [0, 1]})
        table.write_excel(tmp_path / "t.xlsx")
        path = str(tmp_path / "t.xlsx")
        return read_dataset(OwnTable(kind="table", title="t", path=path, label="y"), tmp_path)

    assert read(2.013, 315.0)["x"].to_list() == [2.013, 315]
    assert not caplog.records
    with pytest.raises(EvenoddsError, match="'2.013' may have a decimal point or a thousands"):
        read("2.013", "315")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("x,y\n$5.10,0\n$7,1\n", {}, "row 2, column 'x'.*currency sign"),
        ("x;y\n1.234;0\n2,5;1\n", {}, "'1.234' has a point, but other cells a comma"),
        ("x,y\n" + "1,0\n2,1\n" * 10 + "l2,1\n", {}, "row 22, column 'x': 'l2' is not a number"),
        ("x,y\n1,0\n2,\n", {}, "row 3, column 'y'"),
        ("x,y\n1,a\n2,b\n", {}, "dataset.positive"),
        ("x,t,y\n1,01/02/2024,0\n", {"time": "t"}, "is not a time"),
        ("size,y\n1,0\n", {"drop": ["sise"]}, "Did you mean 'size'"),
    ],
)
def test_faults_in_an_own_table(tmp_path, text, settings, message):
    with pytest.raises(EvenoddsError, match=message):
        own_table(tmp_path, text, **settings)


def test_what_only_numbers_the_rows_is_no_feature(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "y": [0, 1, 0]}, index=[7, 3, 9])
    (tmp_path / "parts").mkdir()
    frame.to_parquet(tmp_path / "parts/0.parquet")
    settings = OwnTable(kind="table", title="t", path=str(tmp_path / "parts"), label="y")
    assert read_dataset(settings, tmp_path).columns == [LABEL, "x"]
    twice = frame.reset_index(names="Unnamed: 0").to_csv()
    assert own_table(tmp_path, twice).columns == [LABEL, "x"]


def test_names_like_patterns_and_a_column_twice(tmp_path):
    table = own_table(tmp_path, "^m.*$,m,*,m,y\n1,2,a,2,0\n3,4,b,4,1\n")
    assert Encoder.learn(table.vstack(table), standardise=False)(table).tolist() == [
        [1, 2, 1, 0],
        [3, 4, 0, 1],
    ]
    with open_table(str(tmp_path / "t.csv"), table.columns[1:]) as new:
        assert list(map(new.column, table.columns[1:])) == ["0", "1", "2"]
    with pytest.raises(EvenoddsError, match="2 columns named 'm', which differ in row 3"):
        own_table(tmp_path, "m,m,y\n2,2,0\n4,5,1\n")


def test_a_studys_settings_say_how_to_read_its_table(tmp_path):
    (tmp_path / "t.csv").write_bytes("Größe;y\n87.199;none\n1.500;fraud\n".encode("cp1252"))
    settings = {"kind": "table", "title": "t", "path": str(tmp_path / "t.csv"), "label": "y"}
    settings["positive"] = "fraud"
    for option, value in {"encoding": "cp1252", "decimal": "comma"}.items():
        with pytest.raises(EvenoddsError, match=f"dataset.{option}: {value}"):
            own.read_own(OwnTable(**settings))
        settings[option] = value
    data = own.read_own(OwnTable(**settings))
    assert data.rows.rows() == [(False, 87_199), (True, 1500)]
    assert data.notations == {"Größe": (",", True)}


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(
    ("trained", "right"), [("1.234,5", 30_000), ("12.5", 30), ("12,5", 30), ("12", 30)]
)
def test_other_new_rows_never_change_a_value(tmp_path, separator, trained, right):
    path = tmp_path / "t.csv"
    path.write_text(f"x{separator}y\n{trained}{separator}0\n7{separator}1\n")
    data = own.read_own(OwnTable(kind="table", title="t", path=str(path), label="y"))
    found = {}
    for other in ["30.000", "999", "0.5", "0,5", "1.234,5", "1,234.5", "1.234.567"]:
        path.write_text(f"x{separator}z\n30.000{separator}a\n{other}{separator}b\n")
        with open_table(str(path), ["x"]) as table, suppress(EvenoddsError):
            table.follow_training(json.loads(json.dumps(data.notations)))
            cells = Cells(table, next(table.batches()), "0")
            found[other] = own.feature(cells, is_numeric=True)[0]
    assert set(found.values()) == {right}
    if "." in trained:
        assert {"30.000", "999"} <= set(found)


def test_the_limit_on_cells_counts_a_text_column_as_encoded(tmp_path, monkeypatch):
    text = "town,x,y\n" + "".join(f"t{i},1,{i % 2}\n" for i in range(100))
    monkeypatch.setattr(own, "MAX_CELLS", 6500)
    assert len(own_table(tmp_path, text)) == 100
    monkeypatch.setattr(own, "MAX_CELLS", 6499)
    with pytest.raises(EvenoddsError, match="65 columns of 100 rows.*'town'.*dataset.drop"):
        own_table(tmp_path, text)


def test_the_encoder_learns_from_training_rows_only():
    rng = np.random.default_rng(0)
    train, new = (
        pl.DataFrame(rng.normal(mean, 2, (50, 3))).with_columns(flat=0.1) for mean in (0, 9)
    )
    expected = StandardScaler().fit(train.to_numpy()).transform(new.to_numpy())
    np.testing.assert_allclose(Encoder.learn(train, standardise=True)(new), expected, atol=1e-12)

    columns = {"x": [1.0, 3.0, None] * 2, "c": ["a", "a", None] * 2, "id": list("uvwxyz")}
    encoder = Encoder.learn(pl.DataFrame(columns | {LABEL: True}), standardise=False)
    new = pl.DataFrame({"x": [None, 7.0, 7.0], "c": ["new", None, "a"], "id": list("uvw")})
    assert encoder(new).tolist() == [[2, 0, 0], [7, 0, 1], [7, 1, 0]]


def parts(strategy, balancing=NONE, seed=0, **shares):
    rng = np.random.default_rng(0)
    rows = pl.DataFrame(
        {
            "row": range(2000),
            LABEL: np.arange(2000) % 20 == 0,
            GROUP: rng.integers(0, 90, 2000),
            TIME: rng.integers(0, 99, 2000),
        }
    )
    settings = Split(strategy=strategy, **{"valid": 0.2, "calib": 0.3, "folds": None} | shares)
    return split_rows(rows, settings, balancing, seed).join(rows, "row", maintain_order="left")


def test_a_random_split_is_scikit_learns():
    train, test = train_test_split(range(2000), test_size=0.8, random_state=42)
    assert parts("random", seed=42, valid=0.8, calib=0.0, folds=5)["row"].to_list() == train + test


def test_a_stratified_split_keeps_the_rate_and_balancing_touches_only_training_rows():
    def rates(table):
        return dict(table.group_by("split").agg(pl.col(LABEL).mean()).rows())

    assert rates(parts("stratified")) == {"train": 0.05, "calib": 0.05, "valid": 0.05}
    assert rates(parts("stratified", Balance(scope="train", limit=None))) == {
        "train": 0.5,
        "calib": 0.05,
        "valid": 0.05,
    }


@pytest.mark.parametrize("shares", [{}, {"calib": 0.0, "folds": 3}])
def test_no_group_straddles_parts_or_folds(shares):
    table = parts("group", **shares)
    assert len(table.unique([GROUP, "split", "fold"])) == table[GROUP].n_unique()
    assert (table["split"] == "valid").mean() == pytest.approx(0.2, abs=0.02)


def test_a_split_by_time_trains_on_the_past():
    times = {name: part[TIME] for (name,), part in parts("time").group_by("split")}
    assert (
        times["train"].max() < times["calib"].min() <= times["calib"].max() < times["valid"].min()
    )


def test_a_part_with_one_class_is_refused():
    with pytest.raises(EvenoddsError, match="valid part has 2 rows.*stratified"):
        parts("random", valid=0.001)


def test_training_keeps_its_rows_while_another_run_replaces_the_pipelines(conf):
    overrides = [["experiment=synthetic", f"seed={seed}"] for seed in (0, 1)]
    first, second = (check_settings(compose_values(each)) for each in overrides)

    def run(settings):
        for step in (steps.fetch, steps.balance, steps.split):
            step(settings, conf.parent / "data")
        return pl.read_parquet("data/split.parquet")

    rows, folder = run(first), steps.prepare_data(first)
    assert not run(second).equals(rows)
    (conf.parent / "data/dataset.parquet").unlink()
    assert pl.read_parquet(folder / "split.parquet").equals(rows)
    assert len(pl.read_parquet(folder / "dataset.parquet")) == len(rows)
