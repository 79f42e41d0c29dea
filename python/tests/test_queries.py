"""Queries give what NumPy computes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ashlar

HOST = np.random.default_rng(1).normal(size=(9, 7)).astype(np.float32)


def test_takes_numpys_arrays_and_pythons_numbers():
    out = ashlar.empty(HOST.shape)
    query = ashlar.query(HOST, b=ashlar.asarray(HOST[::-1]), k=0.1).select("k * it + b")
    assert query.run(out) is out
    assert_array_equal(out.get(), np.float32(0.1) * HOST + HOST[::-1])


def test_aggregates_what_a_where_keeps():
    mean = ashlar.query(HOST, least=0).where("it > least").mean()
    assert_allclose(mean, HOST[HOST > 0].mean(), rtol=1e-6)


def test_aggregates_along_an_axis():
    assert_array_equal(ashlar.query(HOST).argmax(axis=-1).get(), HOST.argmax(axis=-1))


def test_counts_bins_as_numpy_does():
    assert_array_equal(ashlar.query(HOST).histogram(5, (-1, 2)), np.histogram(HOST, 5, (-1, 2))[0])


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda q: q.sum(axis=2), "axis 2"),
        (lambda q: q.select("it").run(ashlar.empty(3)), "9x7"),
        (lambda q: q.histogram(0, (0, 1)), "bins"),
        (lambda q: q.where(lambda it: it > 0), "text"),
    ],
)
def test_a_wrong_query_is_refused(act, words):
    with pytest.raises(ashlar.ArgumentError, match=words):
        act(ashlar.query(HOST))
