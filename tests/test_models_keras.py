"""Keras networks: their own output, and copies that train as they would."""

import pickle

import keras
import numpy as np
import pandas as pd
import pytest
from classified import WORDS, X, Y, raw
from keras import layers
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, logit, softmax
from sklearn.base import clone

from evenodds import CalibratedModel, EvenoddsError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def sequential(*steps):
    return keras.Sequential([keras.Input((3,)), *steps])


def functional(finish):
    rows = keras.Input((3,))
    return keras.Model(rows, finish(layers.Dense(1)(rows)))


def quantised():
    network = sequential(layers.Dense(1, "sigmoid"))
    network.quantize("int8")
    return network


class Subclassed(keras.Model):
    def __init__(self, squashes=True, **options):
        super().__init__(**options)
        self.squashes = squashes
        self.head = layers.Dense(1)
        self.first = layers.Dense(3, "sigmoid")  # the last layer is not the last one called

    def call(self, rows):
        margin = self.head(self.first(rows) - 0.5)
        return keras.ops.sigmoid(margin) if self.squashes else margin


def last(output):
    return output.reshape(len(output), -1)[:, -1]


def squashed(output):
    return expit(last(output))


NETWORKS = {
    "sigmoid": (lambda: sequential(layers.Dense(1, "sigmoid")), last),
    "logit": (lambda: sequential(layers.Dense(1)), squashed),
    "softmax": (lambda: sequential(layers.Dense(2, "softmax")), last),
    "softmax layer": (lambda: sequential(layers.Dense(2), layers.Softmax()), last),
    "two logits": (lambda: sequential(layers.Dense(2)), lambda out: softmax(out, 1)[:, 1]),
    "log softmax": (lambda: sequential(layers.Dense(2, "log_softmax")), lambda o: np.exp(o[:, 1])),
    "two sigmoids": (lambda: sequential(layers.Dense(2, "sigmoid")), last),
    "then linear": (lambda: sequential(layers.Dense(1, "sigmoid"), layers.Activation(None)), last),
    "then reshaped": (lambda: sequential(layers.Dense(1), layers.Reshape(())), squashed),
    "half": (lambda: sequential(layers.Dense(1, "sigmoid", dtype="mixed_float16")), last),
    "nested": (lambda: sequential(sequential(layers.Dense(1, "sigmoid"))), last),
    "operation": (lambda: functional(keras.ops.sigmoid), last),
    "scaled logit": (lambda: functional(lambda margin: margin / 2), squashed),
    "lambda": (lambda: functional(layers.Lambda(lambda x: keras.ops.sigmoid(x))), last),
    "int8": (quantised, last),
    "subclass": (Subclassed, last),
    "subclass of logits": (lambda: Subclassed(squashes=False), squashed),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_raw_probabilities_are_the_networks_own(name):
    keras.utils.set_random_seed(0)
    make, link = NETWORKS[name]
    network = make()
    own = link(np.asarray(network(X.astype("float32")), float))
    assert_allclose(raw(CalibratedModel(network), X)[:, 1], own, atol=1e-5)
    row = np.argsort(np.abs(own - 0.55))[:1]  # its margin could pass for a probability
    assert_allclose(raw(CalibratedModel(network), X[row])[:, 1], own[row], atol=1e-3)
    words = np.where((own > np.median(own)) ^ (X[:, 2] > 1.5), "bad", "good")
    model = CalibratedModel(network, "platt", pos_label="bad").calibrate(X, words)
    assert_allclose(raw(model, X)[:, 0], own, atol=1e-5)


def test_log_odds_do_not_saturate():
    model = CalibratedModel(sequential(layers.Dense(1, "sigmoid")), "platt").calibrate(X, Y)
    assert model.predict_scores(X * 1000).max() > 40


def own_loss(labels, chances):
    return keras.ops.mean(keras.ops.square(keras.ops.cast(labels, "float32") - chances[:, 0]))


def pretrained(trainable):
    scaling = layers.Normalization()
    scaling.adapt(X * 3 + 1)
    base = sequential(scaling, layers.Dense(2), layers.BatchNormalization())
    base.set_weights([weights + 1 for weights in base.get_weights()])
    base.trainable = trainable
    return sequential(base, layers.Dropout(0.3), layers.Dense(1, "sigmoid"))


def embedding(trainable):
    """A network that is not built, although one of its layers has weights."""
    table = layers.Embedding(2, 2, weights=[np.eye(2)], trainable=trainable)
    signs = layers.Lambda(lambda rows: keras.ops.cast(rows > 0, "int32"))
    return keras.Sequential([signs, table, layers.Flatten(), layers.Dense(1, "sigmoid")])


def built(network):
    network(X[:1].astype("float32"))
    return network


@pytest.mark.parametrize(
    "make",
    [
        lambda: pretrained(trainable=False),
        pytest.param(lambda: pretrained(trainable=True), marks=pytest.mark.slow),
        pytest.param(lambda: built(Subclassed()), marks=pytest.mark.slow),
        pytest.param(Subclassed, marks=pytest.mark.slow),
        pytest.param(lambda: embedding(trainable=False), marks=pytest.mark.slow),
        pytest.param(lambda: embedding(trainable=True), marks=pytest.mark.slow),
        pytest.param(NETWORKS["lambda"][0], marks=pytest.mark.slow),
        pytest.param(
            lambda: keras.Sequential([layers.Dropout(0.2), layers.Dense(1, "sigmoid")]),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_copy_trains_as_the_network_would_with_the_same_seed(make):
    def seeded():
        keras.utils.set_random_seed(1)
        network = make()
        network.compile(keras.optimizers.SGD(0.3), own_loss)
        return network

    own = seeded()
    own.fit(X, Y, epochs=2, verbose=0)
    given = seeded()
    before = [variable.numpy() for variable in given.variables]
    copy = CalibratedModel(given).train(X, Y, epochs=2)
    assert_allclose(raw(copy, X)[:, 1], np.ravel(own(X)), atol=1e-5)
    assert all(map(np.array_equal, before, given.variables))


def test_a_trained_network_starts_afresh_but_keeps_what_is_frozen():
    network = pretrained(trainable=False)
    start = network.get_weights()
    network.layers[-1].set_weights([weights + 5 for weights in start[-2:]])
    copy = CalibratedModel(network).train(X, Y, epochs=0).models_[0]
    assert all(map(np.array_equal, copy.get_weights(), start))


def test_a_copy_keeps_an_adapted_vocabulary():
    lookup = layers.StringLookup(output_mode="one_hot")
    lookup.adapt(WORDS)
    network = keras.Sequential([keras.Input((1,), dtype="string"), lookup, layers.Dense(1)])
    copy = CalibratedModel(network).train(WORDS[:, None], Y, epochs=0)
    assert_allclose(
        raw(copy, [["bad"], ["good"]]), raw(CalibratedModel(network), [["bad"], ["good"]])
    )


def test_a_network_that_cannot_be_copied_is_refused():
    shared = layers.Dense(1)

    class Borrower(keras.Model):
        def __init__(self, **options):
            super().__init__(**options)
            self.head = shared

        def call(self, rows):
            return self.head(rows)

    with pytest.raises(EvenoddsError, match="Borrower shares trainable weights.*calibrate"):
        CalibratedModel(built(Borrower())).train(X, Y)
    hidden = built(Subclassed())
    hidden.call = lambda rows: hidden.head(rows)
    with pytest.raises(EvenoddsError, match="state outside its weights"):
        CalibratedModel(hidden).train(X, Y)


@pytest.mark.parametrize("named", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_two_inputs_are_cut_to_each_fold(named):
    keras.utils.set_random_seed(0)
    inputs, parts = [keras.Input((2,), name="a"), keras.Input((1,), name="b")], [X[:, :2], X[:, 2:]]
    output = layers.Dense(2, "softmax")(layers.Concatenate()(inputs))
    if named:
        inputs, parts = (dict(zip("ab", each, strict=True)) for each in (inputs, parts))
    network = keras.Model(inputs, output)
    network.compile(keras.optimizers.SGD(1.0), "categorical_crossentropy")
    stopper = keras.callbacks.EarlyStopping("loss")
    model = CalibratedModel(network, "platt", cv=2).fit(parts, WORDS, callbacks=[stopper])
    assert pickle.loads(pickle.dumps(model)).score(parts, WORDS) > 0.7
    assert stopper.best is None


def test_kinds_of_input_and_output():
    model = CalibratedModel(sequential(layers.Dense(1)), "platt")
    table = pd.DataFrame(X, columns=list("abc"))
    for rows in (sparse.coo_array(X), list(X), X.tolist(), table.astype(object)):
        assert_allclose(raw(model, rows), raw(model, X))
    with pytest.raises(EvenoddsError, match="same order"):
        model.calibrate(table, Y).predict(table[list("cba")])
    with pytest.raises(EvenoddsError, match="2 outputs"):
        raw(CalibratedModel(functional(lambda margin: [margin, -margin])), X)


def test_the_wrapper_of_keras_keeps_its_settings_and_its_network(capsys):
    keras.utils.set_random_seed(0)
    network = sequential(layers.Dense(2, "softmax"))
    network.compile(keras.optimizers.SGD(0.5), "categorical_crossentropy")
    before = network.get_weights()
    given = keras.wrappers.SKLearnClassifier(network, warm_start=True, fit_kwargs={"epochs": 2})
    model = clone(CalibratedModel(given)).train(X, WORDS, np.ones(300)).calibrate(X, WORDS)
    (copy,) = model.models_
    assert_allclose(raw(model, X), copy.model_(X), atol=1e-5)
    assert copy.history_.epoch == [0, 1]
    assert given.fit_kwargs == copy.fit_kwargs == {"epochs": 2}
    assert all(map(np.array_equal, before, network.get_weights()))
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "reading"),
    [("then linear", last), ("two sigmoids", lambda o: np.diff(logit(o))[:, 0])],
)
def test_a_pickle_of_0_2_0_keeps_the_reading_that_its_calibrator_was_fitted_to(name, reading):
    network = NETWORKS[name][0]()
    (adapter,) = CalibratedModel(network, "platt").calibrate(X, Y).adapters_
    del adapter.score_type
    found = pickle.loads(pickle.dumps(adapter)).predict(X).log_odds
    assert_allclose(found, reading(np.asarray(network(X))), atol=1e-4)
