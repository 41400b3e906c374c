"""Choosing backends, configuration, threads and processes."""

import pickle
import shutil
import sys
import threading
import time

import numpy as np
import pytest
from agreement import assert_same
from child import BUILD, run_python

import tenon

X = np.array([[4.0, 2.0], [2.0, 5.0]])


def where_it_runs():
    return tenon.exp(tenon.asarray(X)).backend_type


def test_the_backend_switches_for_tensors_that_exist(backend):
    x = tenon.array(X)
    tenon.config.backend = "reference"
    assert (tenon.config.backend, (x + x).backend_type) == ("reference", "reference")
    assert (x.to_backend(backend) + x).backend_type == backend
    assert tenon.stats()["backends"]["reference"]["calls"] >= 1
    with pytest.raises(tenon.ConfigError, match="refrence"):
        tenon.config.backend = "refrence"
    tenon.config.use_gpu = False
    assert ((x + x).backend_type, tenon.config.use_gpu) == ("cpu-tbb", False)


@pytest.mark.every_backend
def test_use_gpu_picks_a_gpu_or_says_why_not():
    if tenon.__array_namespace_info__().devices() == ("cpu",):
        with pytest.raises(tenon.PluginError, match="no backend has a GPU"):
            tenon.config.use_gpu = True
        return
    tenon.config.use_gpu = True
    x = tenon.array(X)
    assert (tenon.config.use_gpu, x.device == "cpu", tenon.is_array(x)) == (True, False, True)
    tenon.testing.assert_allclose(x, X.tolist())
    with pytest.raises(AssertionError):
        tenon.testing.assert_allclose(x, X + 1e-3)


def test_use_holds_for_one_block_and_one_thread(backend):
    seen = []
    with tenon.use("reference"):
        other = threading.Thread(target=lambda: seen.append(where_it_runs()))
        other.start()
        other.join()
        with pytest.raises(ZeroDivisionError), tenon.use(backend):
            _ = 1 / 0
        seen.append(where_it_runs())
    seen += [where_it_runs(), tenon.use("reference")(where_it_runs)()]
    assert seen == [backend, "reference", backend, "reference"]


def test_a_backend_by_name_runs_each_of_its_methods_itself():
    chosen = tenon.get_backend("reference")
    assert (chosen.backend_name(), chosen.device()) == ("reference", "cpu")
    assert chosen.capabilities()["supports_complex_view"] is True
    for got, expected in [
        (chosen.array(X), X),
        (chosen.copy(X), X),
        (chosen.zeros(2, "f4"), np.zeros(2, "f4")),
        (chosen.einsum("ij,jk", X, X), X @ X),
        (chosen.concatenate([X, X]), np.hstack([X, X])),
        (chosen.stack([X, X]), np.stack([X, X])),
        (chosen.cholesky(X), np.linalg.cholesky(X)),
        (chosen.abs(-X), X),
        (chosen.mean(X, 0), X.mean(0)),
        (chosen.imag(chosen.fft(X * 1j)), np.fft.fft(X).real),
        (chosen.fftfreq(4), np.fft.fftfreq(4)),
        (chosen.to_device(X), X),
    ]:
        assert_same(got, expected)
        assert (got * 1).backend_type == "reference"
    assert chosen.randn(chosen.spawn_rngs(1, 2), (2, 3)).backend_type == "reference"


def test_a_generator_resumes_from_its_state_or_its_pickle():
    generator = tenon.rng(7)
    generator.random(3)
    state, twin = generator.state, pickle.loads(pickle.dumps(generator))
    first = generator.standard_normal(4)
    assert generator.state != state
    generator.state = state
    assert_same(tenon.randn(generator, 4), first)
    assert_same(twin.standard_normal(4), first)
    assert set(generator.integers(2, size=99, endpoint=True).tolist()) == {0, 1, 2}
    with pytest.raises(ValueError, match="state of another"):
        tenon.Generator(b"short")


def test_other_threads_run_during_a_long_call():
    x, ticks, done = tenon.ones((300, 300)), [], threading.Event()

    def tick():
        while not done.is_set():
            ticks.append(None)
            time.sleep(1e-4)

    thread = threading.Thread(target=tick)
    thread.start()
    interval = sys.getswitchinterval()
    # From here on, the other thread runs only if this one lets go of the GIL itself.
    sys.setswitchinterval(1000)
    try:
        for long_call in (lambda: x @ x, lambda: tenon.sum(x), lambda: x.__iadd__(1)):
            before = len(ticks)
            assert any(long_call() is not None and len(ticks) > before for _ in range(20_000))
    finally:
        sys.setswitchinterval(interval)
        done.set()
        thread.join()


def test_threads_may_share_and_drop_numpys_memory():
    def work(totals):
        for step in range(100):
            shared = tenon.asarray(np.full(20_000, float(step)))
            totals.append(float((shared + 1).sum()))

    totals = [[] for _ in range(4)]
    threads = [threading.Thread(target=work, args=(each,)) for each in totals]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [[20_000.0 * (step + 1) for step in range(100)]] * 4


def test_global_yaml_is_read_and_its_policy_covers_numpy(tmp_path):
    (tmp_path / "global.yaml").write_text("backend: reference\n")
    (tmp_path / "strict.yaml").write_text("routing: {on_fallback: error}\n")
    program = """
        import warnings, numpy as np, tenon
        x = tenon.ones(2)
        assert (x + x).backend_type == "reference" and tenon.config.file.endswith("global.yaml")
        with warnings.catch_warnings(record=True) as caught:
            np.spacing(x), np.spacing(x)
        print([(each.category.__name__, each.filename, each.lineno) for each in caught])
        tenon.config.load("strict.yaml", {"routing.fusion": False})
        assert tenon.config.settings["routing.fusion"] is False
        np.spacing(tenon.ones(2))
    """
    process = run_python(program, tmp_path, status=1)
    assert process.stdout == "[('FallbackWarning', '<string>', 6)]\n"
    assert "FallbackError: spacing: on_fallback is error" in process.stderr


def test_forking_and_exiting_are_clean_with_live_tensors_and_threads(tmp_path):
    program = """
        import multiprocessing, threading, numpy as np, tenon
        x = tenon.ones((500, 500))
        kept = [x @ x, x + 1, tenon.asarray(np.ones(3)), np.from_dlpack(x), x.__dlpack__()]
        generator = tenon.rng()
        def total(y):
            return (y @ x).sum()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(total, [x, x * 2]))
        def forever():
            while True:
                tenon.asarray(np.ones((200, 200))) @ x[:200]
        threading.Thread(target=forever, daemon=True).start()
        scope = tenon.use("cpu-tbb")
        scope.__enter__()
        x @ x
    """
    process = run_python(program, tmp_path)
    assert (process.stdout, process.stderr) == ("125000000.0 250000000.0\n", "")


def test_another_distribution_announces_a_plugin(tmp_path):
    shutil.copy(next((BUILD / "tests" / "doubles").rglob("named.so")), tmp_path)
    (tmp_path / "extra.py").write_text(f"PLUGIN = {str(tmp_path / 'named.so')!r}\n")
    info = tmp_path / "extra-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tenon.plugins]\na = extra:PLUGIN\nb = absent:PLUGIN\n")
    program = """
        import tenon
        print([each["named_ops"] for each in tenon.plugins() if each["path"].endswith("named.so")])
        print(tenon.invoke("scaled_outer", [1.0, 2.0], [3.0], attributes=[10]).tolist())
    """
    process = run_python(program, tmp_path)
    assert process.stdout == "[['scaled_outer']]\n[[30.0], [60.0]]\n"
    assert "the plugin 'b' cannot be found" in process.stderr
