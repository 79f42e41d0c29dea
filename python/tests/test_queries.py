"""Queries give what NumPy computes."""

import re
import time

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


def test_a_plain_number_takes_the_type_that_suits_the_source():
    def sizes(source, **values):
        return ashlar.query(source, **values).select("10 * sizeof(k) + sizeof(n)", "i4").run()[0]

    assert sizes(HOST[0], k=0.5, n=1) == 44
    assert sizes(HOST[0], k=np.int16(1), n=2**31) == 28
    with pytest.raises(ashlar.ArgumentError, match="'k'"):
        sizes(HOST[0], k=1e300, n=1)


def test_a_long_query_draws_its_progress(capsys, monkeypatch):
    monkeypatch.setattr(ashlar._waiting, "LONG_BYTES", 0)
    monkeypatch.setattr(ashlar._waiting, "QUIET_S", 0)
    monkeypatch.setattr(ashlar._waiting, "REDRAW_S", 0.001)
    monkeypatch.setattr(ashlar._waiting, "_is_watched", lambda: True)

    class SlowOnes:
        shape, dtype, chunks = (1024, 256), np.dtype(np.float32), (64, 256)

        def __getitem__(self, key):
            time.sleep(0.02)
            return np.ones(self.shape, self.dtype)[key]

    source = ashlar.stream(SlowOnes(), context=ashlar.Context(budget=1 << 19))
    assert ashlar.query(source).sum() == 1024 * 256
    assert re.search(r"query: \d\d?%", capsys.readouterr().err)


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
        (lambda q: q.histogram([0, 1, 2], None), "number of bins"),
        (lambda q: q.where(lambda it: it > 0), "text"),
    ],
)
def test_a_wrong_query_is_refused(act, words):
    with pytest.raises(ashlar.ArgumentError, match=words):
        act(ashlar.query(HOST))
