"""Draws against SciPy's distributions. Seeds are fixed, so no test fails by chance."""

import itertools

import numpy as np
import pytest
from agreement import assert_same
from scipy import stats

import tenon

COUNT = 100_000
UNLIKELY = 1e-3


def assert_follows(counts, distribution):
    """A chi-squared test over up to 60 runs of values."""
    cuts = np.unique(distribution.ppf(np.linspace(1e-3, 1 - 1e-3, 60)))
    observed = np.bincount(np.searchsorted(cuts, counts), minlength=len(cuts) + 1)
    expected = np.diff([0, *distribution.cdf(cuts), 1]) * len(counts)
    assert stats.chisquare(observed, expected).pvalue > UNLIKELY


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("name", "parameters", "distribution"),
    [
        ("uniform", (-2, 3.5), stats.uniform(-2, 5.5)),
        ("normal", (1.5, 0.25), stats.norm(1.5, 0.25)),
        ("exponential", (3,), stats.expon(scale=3)),
    ],
)
def test_continuous_distributions(name, parameters, distribution, dtype):
    drawn = tenon.to_np(getattr(tenon, name)(tenon.rng(1), *parameters, COUNT, dtype))
    assert drawn.dtype == dtype
    assert stats.kstest(drawn, distribution.cdf).pvalue > UNLIKELY


def test_parameters_broadcast():
    assert tenon.normal(tenon.rng(1)).shape == ()
    assert tenon.poisson(tenon.rng(1), [1, 20], (0, 2)).shape == (0, 2)
    assert_same(tenon.normal(tenon.rng(1), [[1], [2]], [0, 0]), np.array([[1.0, 1], [2, 2]]))
    assert_same(tenon.uniform(tenon.rng(1), [1, 2], [1, 2], (1, 2)), np.array([[1.0, 2]]))
    assert_same(tenon.poisson(tenon.rng(1), 0, 3), np.zeros(3, "int64"))


@pytest.mark.parametrize("rate", [0.02, 1, 9.99, 10, 17.5, 1000, 1e9])
def test_poisson(rate):
    counts = tenon.to_np(tenon.poisson(tenon.rng(2), rate, 3 * COUNT))
    assert counts.dtype == "int64"
    assert_follows(counts, stats.poisson(rate))


def test_poisson_of_a_huge_rate_is_normal():
    counts = tenon.to_np(tenon.poisson(tenon.rng(3), 1e17, COUNT))
    assert stats.kstest((counts - 10**17) / 1e17**0.5, "norm").pvalue > UNLIKELY


def test_poisson_with_a_rate_for_each():
    rates = [0.5, 40, 6, 11]
    counts = tenon.to_np(tenon.poisson(tenon.rng(4), rates, (COUNT, 4)))
    for column, rate in zip(counts.T, rates, strict=True):
        assert_follows(column, stats.poisson(rate))


def test_successive_draws_are_unrelated():
    generator = tenon.rng(5)
    draws = [tenon.to_np(tenon.poisson(generator, 4, COUNT)) for _ in range(2)]
    draws.append(tenon.to_np(tenon.uniform(generator, size=COUNT)))
    for first, second in itertools.combinations(draws, 2):
        assert stats.pearsonr(first, second).pvalue > UNLIKELY


@pytest.mark.parametrize(
    "name", [pytest.param("exponential", marks=pytest.mark.every_backend), "poisson"]
)
def test_one_seed_gives_the_stream_of_the_reference(name):
    def draw():
        return getattr(tenon, name)(tenon.rng(6), [3.0, 30.0], (2500, 2))

    with tenon.use("reference"):
        expected = draw()
    assert_same(draw(), expected, rtol=1e-14)


def test_permutations_are_equally_likely():
    generator = tenon.rng(7)
    orders = [tuple(tenon.permutation(generator, 3).tolist()) for _ in range(1200)]
    assert set(orders) == set(itertools.permutations(range(3)))
    assert stats.chisquare([orders.count(each) for each in set(orders)]).pvalue > UNLIKELY
    x = np.arange(12).reshape(2, 6)
    order = tenon.to_np(tenon.permutation(tenon.rng(8), 6))
    assert_same(tenon.permutation(tenon.rng(8), x, axis=1), x[:, order])


def test_choice():
    p = np.array([0.1, 0, 0.6, 0.3])
    counts = np.bincount(tenon.to_np(tenon.choice(tenon.rng(9), 4, COUNT, p=p)))
    assert counts[1] == 0
    assert stats.chisquare(counts[p > 0], p[p > 0] * COUNT).pvalue > UNLIKELY
    assert set(tenon.choice(tenon.rng(9), [5, 7], 50).tolist()) == {5, 7}
    assert sorted(tenon.choice(tenon.rng(9), 9, 9, replace=False).tolist()) == list(range(9))
    generator = tenon.rng(10)
    rows = np.array([tenon.choice(generator, 4, 3, False, p).tolist() for _ in range(600)])
    assert (np.sort(rows) == [0, 2, 3]).all()
    assert stats.chisquare(np.bincount(rows[:, 0])[p > 0], p[p > 0] * 600).pvalue > UNLIKELY


@pytest.mark.parametrize(("count", "wanted"), [(600, 300), (600, 30), (20_000, 290), (10**15, 5)])
def test_choice_without_replacement_favours_no_value_or_order(count, wanted):
    generator = tenon.rng(11)
    rows = np.array([tenon.choice(generator, count, wanted, False).tolist() for _ in range(400)])
    assert rows.shape == (400, wanted)
    assert np.diff(np.sort(rows)).all()
    for picks in (rows[:, 0], rows[:, -1], rows.ravel()):
        tenths = np.bincount(picks * 10 // count)
        assert len(tenths) == 10
        assert stats.chisquare(tenths).pvalue > UNLIKELY
    assert stats.binomtest(int((rows[:, 0] < rows[:, 1]).sum()), 400).pvalue > UNLIKELY


@pytest.mark.every_backend
@pytest.mark.parametrize("count", [600, 20_000])
def test_one_seed_gives_the_choice_of_the_reference(count):
    with tenon.use("reference"):
        expected = tenon.choice(tenon.rng(12), count, 290, False)
    assert_same(tenon.choice(tenon.rng(12), count, 290, False), expected)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("normal", (0, [1, -1]), "scale that is not negative"),
        ("normal", ([1, 2], 1, 3), "broadcast"),
        ("exponential", (-1,), "scale that is not negative"),
        ("uniform", (0, np.inf), "a finite range"),
        ("poisson", (-1,), "rate from 0"),
        ("poisson", ([1, np.nan],), "rate from 0"),
        ("poisson", (1e19,), "rate from 0"),
        ("choice", (3, 4, False), "cannot draw 4 from 3"),
        ("choice", (2, 1, True, [0.5, 0.6]), "add up to 1"),
    ],
)
def test_bad_parameters_are_named(name, arguments, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        getattr(tenon, name)(tenon.rng(1), *arguments)
