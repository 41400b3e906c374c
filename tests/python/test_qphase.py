"""QPhase on Tenon, with the models of sdk/examples/qphase."""

import importlib
import inspect
import itertools
import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pytest
from agreement import assert_same
from clients import kernels_run, require

import tenon

require("qphase_sde")
yaml = require("yaml")
BackendBase = require("qphase.backend.base").BackendBase
NumpyBackend = require("qphase.backend.numpy_backend").NumpyBackend
engine = require("qphase_sde.engine")
integrators = require("qphase_sde.integrator")
TenonBackend = require("tenon.integrations.qphase").TenonBackend

EXAMPLE = Path(__file__).resolve().parents[2] / "sdk" / "examples" / "qphase"
MODELS = {"damped_mode": "DampedMode", "kerr_cavity": "KerrCavity", "van_der_pol": "VanDerPol"}
INTEGRATORS = {
    "euler_maruyama": ({"euler_maruyama": {}}, {}),
    "milstein": ({"milstein": {}}, {}),
    "srk_euler": ({"srk": {"method": "euler"}}, {}),
    "srk_heun": ({"srk": {"method": "heun"}}, {}),
    "srk_adaptive": ({"srk": {"method": "heun"}}, {"adaptive": True, "atol": 0.02}),
}
# Between them, these use every model and every integrator.
ON_EVERY_BACKEND = {
    ("damped_mode", "srk_euler"),
    ("damped_mode", "srk_adaptive"),
    ("kerr_cavity", "milstein"),
    ("van_der_pol", "euler_maruyama"),
}
JOBS = [
    pytest.param(*job, marks=[pytest.mark.every_backend] * (job in ON_EVERY_BACKEND))
    for job in itertools.product(MODELS, INTEGRATORS)
]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the example as the working directory. QPhase writes there and to the home."""
    folder = shutil.copytree(EXAMPLE, tmp_path / "project", ignore=shutil.ignore_patterns("runs"))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.syspath_prepend(folder)
    # Its analyser would import PyTorch, if it is installed, only to ask whether a tensor is one.
    monkeypatch.setitem(sys.modules, "torch", None)
    return folder


def result_of(project, name, array="data"):
    """QPhase exits with 0 after a failed job, so its manifest is asked."""
    (folder,) = (project / "runs").glob(f"*/{name}")
    manifest = json.loads((folder.parent / "session_manifest.json").read_text())
    assert manifest["jobs"][name]["status"] == "completed", manifest
    (file,) = folder.glob("*.npz")
    with np.load(file, allow_pickle=True) as archive:
        return archive[array]


def run_job(project, name, job):
    """Through QPhase's own command, in this process so that the counters see it."""
    (project / "configs" / "jobs" / f"{name}.yaml").write_text(yaml.safe_dump(job))
    require("qphase.main").app(["run", name], standalone_mode=False)
    return result_of(project, name)


def job_for(model, integrator, backend_section, **settings):
    method, more = INTEGRATORS[integrator]
    sde = {"t1": 1.0, "dt": 0.02, "n_traj": 2000, "seed": 7, "save_stride": 25} | more | settings
    return {
        "backend": backend_section,
        "model": {model: {}},
        "integrator": method,
        "engine": {"sde": sde},
    }


def test_installing_registers_the_backend():
    (entry,) = entry_points(group="qphase", name="backend.tenon")
    assert entry.load() is TenonBackend


def test_the_backend_has_the_whole_protocol():
    assert isinstance(TenonBackend(), BackendBase)
    methods = {name: each for name, each in vars(BackendBase).items() if inspect.isfunction(each)}
    methods = {name: each for name, each in methods.items() if not name.startswith("_")}
    assert {"einsum", "arange"} <= methods.keys()
    for name, theirs in methods.items():
        ours = inspect.signature(getattr(TenonBackend, name)).parameters
        wanted = inspect.signature(theirs).parameters
        assert list(ours)[: len(wanted)] == list(wanted), name
        for key, parameter in wanted.items():
            assert parameter.default in (parameter.empty, ours[key].default), (name, key)
    assert NumpyBackend().capabilities().keys() - {"numpy"} <= TenonBackend().capabilities().keys()


REAL = np.random.default_rng(0).normal(size=(3, 4))
WAVE = REAL + 1j * REAL[::-1]
SQUARE = WAVE @ WAVE.conj().T
SYSTEMS = np.stack([SQUARE, SQUARE + 1j])


@pytest.mark.parametrize(
    ("method", "args"),
    [
        ("array", ([[1, 2j]],)),
        ("asarray", ([1, 2], float)),
        ("zeros", ((2, 3), complex)),
        ("copy", (WAVE,)),
        ("einsum", ("tnm,tm->tn", SYSTEMS, REAL[:2, :3])),
        ("concatenate", ((REAL, WAVE),)),
        ("stack", ((REAL, REAL),)),
        ("cholesky", (SQUARE,)),
        *((name, (WAVE,)) for name in ("real", "imag", "abs", "mean", "sqrt")),
        ("mean", (WAVE, 0)),
        ("fft", (WAVE, 0, "ortho")),
        ("fftfreq", (101, 0.1)),
        ("fftshift", (WAVE,)),
        ("to_device", (REAL, None)),
        ("expand_dims", (REAL, 1)),
        ("repeat", (REAL, 2, 0)),
        ("isnan", (np.array([1, np.nan]),)),
        ("arange", (5,)),
        ("arange", (1, 8, 2, float)),
        ("clip", (REAL, 0, None)),
        ("where", (REAL > 0, WAVE, 0)),
        ("std", (WAVE, 1)),
        ("matmul", (SQUARE, WAVE)),
        ("tensordot", (REAL, WAVE, ([1], [1]))),
        ("solve", (SYSTEMS, SYSTEMS.conj())),
        ("histogram", (REAL, 5)),
        ("histogram2d", (REAL[0], REAL[1], 3)),
    ],
)
def test_a_method_gives_what_numpy_does(method, args):
    newer = {"solve": np.linalg.solve, "fftshift": np.fft.fftshift}
    theirs = getattr(NumpyBackend(), method, None) or newer.get(method) or getattr(np, method)
    got, expected = getattr(TenonBackend(), method)(*args), theirs(*args)
    pairs = zip(got, expected, strict=True) if isinstance(expected, tuple) else [(got, expected)]
    for each, wanted in pairs:
        assert_same(each, np.asarray(wanted), rtol=1e-12, atol=1e-12)


def test_each_trajectory_draws_from_its_own_generator_in_one_call(backend):
    ours = TenonBackend()
    rows = ours.randn(ours.spawn_rngs(3, 50), (50, 4), float)
    assert kernels_run(backend) == {"randn": 1}
    alone = [ours.randn(each, (4,), float) for each in ours.spawn_rngs(3, 50)]
    assert_same(rows, np.stack([tenon.to_np(each) for each in alone]))
    assert ours.randn(None, (2, 4), float).shape == (2, 4)


def test_the_configuration_names_a_backend_or_a_device(backend):
    tenon.config.backend = "auto"
    device = tenon.get_backend(backend).device()
    assert TenonBackend(backend=backend, device=device).zeros((2,), float).backend_type == backend
    assert TenonBackend(device=device).device() == device
    assert TenonBackend(backend="reference", device="cpu").backend_name() == "reference"


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"bakend": "cuda"}, "bakend"),
        ({"backend": "cpu-tb"}, "cpu-tbb"),
        ({"float_dtype": "int8"}, "float_dtype"),
        ({"backend": "cpu-tbb", "device": "abacus"}, "abacus"),
    ],
)
def test_a_wrong_configuration_is_refused(section, message):
    with pytest.raises((ValueError, tenon.ConfigError), match=message):
        TenonBackend(**section)


@pytest.mark.parametrize(
    ("section", "chosen"),
    [
        ("tenon", "auto"),
        ("{tenon: {backend: reference, float_dtype: float32}}", "reference"),
        ("{name: Tenon, params: {device: cpu}}", "cpu"),
    ],
)
def test_tenon_itself_reads_a_global_yaml_that_names_it(tmp_path, section, chosen):
    (tmp_path / "global.yaml").write_text(f"backend: {section}\n")
    try:
        tenon.config.load(tmp_path / "global.yaml")
        assert tenon.config.backend == chosen
    finally:
        tenon.config.load()


class NumpyWithTenonsNoise(NumpyBackend):
    def rng(self, seed):
        return tenon.rng(seed)

    def randn(self, rng, shape, dtype):
        return tenon.to_np(tenon.randn(rng, shape))


@pytest.mark.parametrize(("model", "integrator"), JOBS)
def test_the_same_noise_gives_numpys_paths(project, model, integrator):
    def paths(backend):
        job = job_for(model, integrator, None, t1=0.2, save_stride=2)
        ((name, options),) = job["integrator"].items()
        method = entry_points(group="qphase")[f"integrator.{name}"].load()(**options)
        made = getattr(importlib.import_module("models.optics"), MODELS[model])()
        plugins = {"backend": backend, "model": made, "integrator": method}
        return engine.Engine(engine.EngineConfig(**job["engine"]["sde"]), plugins).run().data.data

    assert_same(paths(TenonBackend()), paths(NumpyWithTenonsNoise()), rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize(("model", "integrator"), JOBS)
def test_a_job_has_the_statistics_of_the_numpy_backend(project, backend, model, integrator):
    tenon.config.backend = "reference"  # So that only the job's own choice can pass.
    ours = run_job(project, "ours", job_for(model, integrator, {"tenon": {"backend": backend}}))
    assert kernels_run(backend)["randn"] >= 10
    theirs = run_job(project, "theirs", job_for(model, integrator, {"numpy": {}}))
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    spread = lambda y: np.abs(y - theirs[:, 1:].mean(axis=0)) ** 2  # noqa: E731
    for moment in (np.real, np.imag, spread):
        a, b = moment(ours[:, 1:]), moment(theirs[:, 1:])
        standard_error = np.sqrt((a.var(axis=0) + b.var(axis=0)) / len(a))
        np.testing.assert_array_less(np.abs(a.mean(axis=0) - b.mean(axis=0)), 4 * standard_error)


def test_a_job_runs_in_single_precision(project):
    def paths(precision):
        section = {"tenon": {"float_dtype": precision}}
        return run_job(project, precision, job_for("damped_mode", "srk_heun", section))

    single, double = paths("float32"), paths("float64")
    assert single.dtype == np.complex64
    # Each variance has a relative standard error of 1 / sqrt(2000).
    assert single[:, -1].var() == pytest.approx(double[:, -1].var(), rel=4 * np.sqrt(2 / 2000))


def test_the_damped_mode_has_its_spectrum(project, backend):
    count, samples, interval = 2000, 101, 0.1
    job = job_for("damped_mode", "srk_heun", {"tenon": {"backend": backend}})
    job["engine"]["sde"] |= {"t1": 10.01, "dt": 0.025, "save_stride": 4, "n_traj": count}
    job["analyser"] = {"psd": {"kind": "complex", "modes": [0], "dt": interval}}
    result = run_job(project, "spectrum", job).item()
    assert kernels_run(backend)["fft"] == 1

    # The exact mean of the periodogram, which tends to the Lorentzian as the record grows.
    rate, photons, start = 0.5 + 2j, 2.0, 1.0
    times = interval * np.arange(samples)
    lag = times[:, None] - times
    decay = np.exp(-rate * times)
    covariance = photons * np.exp(-rate.real * np.abs(lag) - 1j * rate.imag * lag)
    covariance += (start - photons) * np.outer(decay, decay.conj())
    waves = np.exp(-1j * np.outer(result["axis"], times))
    exact = np.einsum("fs,st,ft->f", waves, covariance, waves.conj()).real
    exact *= interval / (2 * np.pi * samples)
    np.testing.assert_allclose(result["psd"][:, 0], exact, rtol=4 / np.sqrt(count))
    assert result["axis"][result["psd"].argmax()] == pytest.approx(-rate.imag, abs=0.32)


def test_the_example_runs_as_it_is_with_fallbacks_forbidden(project, backend):
    (project / "strict.yaml").write_text(f"backend: {backend}\nrouting: {{on_fallback: error}}\n")
    environment = os.environ | {
        "TENON_CONFIG": str(project / "strict.yaml"),
        "PYTHONPATH": str(Path(tenon.__file__).absolute().parents[1]),
    }
    command = [sys.executable, "-m", "qphase", "run", "kerr_cavity"]
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=600)
    alpha, beta = result_of(project, "kerr_cavity")[:, -1].T

    # The exact steady state (Drummond and Walls, 1980), with the example's parameters.
    detuning, damping, kerr, drive = 0.5, 2.0, 0.05, 2.0
    c = (detuning - 0.5j * damping) / kerr

    def series(a, b):
        k = np.arange(200)
        return 1 + np.cumprod(2 * (drive / kerr) ** 2 / ((a + k) * (b + k) * (k + 1))).sum()

    exact = abs(drive / kerr / c) ** 2 * series(c + 1, np.conj(c) + 1) / series(c, np.conj(c))
    # Sampling gives 0.3%, and what is left of the start at t = 5 about as much.
    assert (alpha * beta).mean().real == pytest.approx(exact.real, rel=0.02)
