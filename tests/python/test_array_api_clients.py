"""SciPy and scikit-learn on tensors. SciPy reads SCIPY_ARRAY_API as it is imported."""

import os
import subprocess
import sys

import numpy as np
import pytest
from agreement import assert_same
from clients import kernels_run, require

import tenon

IS_SWITCHED_ON = os.environ.get("SCIPY_ARRAY_API") == "1"
SAMPLES = np.random.default_rng(0).normal(size=(60, 4)) * [1, 2, 3, 4]
TARGET = SAMPLES @ [1.0, -2.0, 0.5, 0.0] + np.random.default_rng(1).normal(size=60)
LABELS = (TARGET > 0).astype(np.int64)


def scipy(name):
    return require(f"scipy.{name}")


def sklearn(name):
    return require(f"sklearn.{name}")


SCIPY = {
    "fft": lambda x: scipy("fft").fft(x, n=101, axis=0),
    "rfftn": lambda x: scipy("fft").rfftn(x),
    "logsumexp": lambda x: scipy("special").logsumexp(x, axis=0),
    "softmax": lambda x: scipy("special").softmax(x, axis=1),
    "zscore": lambda x: scipy("stats").zscore(x),
    "skew": lambda x: scipy("stats").skew(x),
    "entropy": lambda x: scipy("stats").entropy(x * x),
    "ttest": lambda x: scipy("stats").ttest_ind(x[:, 0], x[:, 1]).statistic,
    "pearsonr": lambda x: scipy("stats").pearsonr(x[:, 0], x[:, 1]).statistic,
    "trapezoid": lambda x: scipy("integrate").trapezoid(x, axis=0),
    "fftconvolve": lambda x: scipy("signal").fftconvolve(x[:, 0], x[:7, 1]),
    "hilbert": lambda x: scipy("signal").hilbert(x[:, 0]),
    "whiten": lambda x: scipy("cluster.vq").whiten(x),
}
SCIKIT_LEARN = {
    "pca": lambda x, y, labels: sklearn("decomposition").PCA(2, svd_solver="full").fit_transform(x),
    "ridge": lambda x, y, labels: sklearn("linear_model").Ridge(solver="svd").fit(x, y).predict(x),
    "lda": lambda x, y, labels: (
        sklearn("discriminant_analysis")
        .LinearDiscriminantAnalysis()
        .fit(x, labels)
        .predict_proba(x)
    ),
    "standard": lambda x, y, labels: sklearn("preprocessing").StandardScaler().fit_transform(x),
    "min_max": lambda x, y, labels: sklearn("preprocessing").MinMaxScaler().fit_transform(x),
    "rbf": lambda x, y, labels: sklearn("metrics.pairwise").rbf_kernel(x),
    "r2": lambda x, y, labels: sklearn("metrics").r2_score(x, x + 1, multioutput="raw_values"),
}

if IS_SWITCHED_ON:

    @pytest.mark.parametrize("name", SCIPY)
    def test_scipy_computes_on_tensors(backend, name):
        assert_same(SCIPY[name](tenon.array(SAMPLES)), SCIPY[name](SAMPLES), rtol=1e-10, atol=1e-12)
        assert kernels_run(backend)

    @pytest.mark.full
    @pytest.mark.may_fall_back("svd")
    @pytest.mark.parametrize("name", SCIKIT_LEARN)
    def test_scikit_learn_computes_on_tensors(backend, name):
        expected = SCIKIT_LEARN[name](SAMPLES, TARGET, LABELS)
        with require("sklearn").config_context(array_api_dispatch=True):
            got = SCIKIT_LEARN[name](*map(tenon.array, (SAMPLES, TARGET, LABELS)))
        assert_same(got, expected, rtol=1e-9, atol=1e-11)
        assert tenon.stats()["backends"][backend]["kernels"]

else:

    @pytest.mark.parametrize(
        "library", ["scipy", pytest.param("scikit_learn", marks=pytest.mark.full)]
    )
    def test_in_a_process_with_the_array_api_switched_on(backend, library):
        require("sklearn" if library == "scikit_learn" else library)
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        command += [f"{__file__}::test_{library}_computes_on_tensors", f"--backend={backend}"]
        command += ["-m", "full or not full"]
        environment = os.environ | {"SCIPY_ARRAY_API": "1", "CI": "true"}
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr
