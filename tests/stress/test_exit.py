"""Python ends cleanly with tensors alive, work deferred and daemon threads inside Tenon."""

import subprocess

import pytest
from child import BUILD, run_python

BUSY = """
    import itertools, sys, threading, tenon
    tenon.config.load(None, {"routing.on_fallback": "allow"})
    tenon.config.backend = "%s"
    class Double(tenon.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 2)
        backward = staticmethod(lambda ctx, gradient: gradient * 2)
    x = tenon.eye(200, dtype=tenon.float32) + 1
    w = tenon.ones(20_000, tenon.float32).requires_grad_()
    def ever_new_program(step):
        y = x
        for bit in f"{step:b}":
            y = y * y if bit == "1" else tenon.sin(y)
        y.sum().item()
    works = [ever_new_program, lambda _: (x @ x)[0, 0].item(), lambda _: tenon.linalg.svd(x),
             lambda _: Double.apply(w).sum().backward(), lambda _: tenon.save("x.npy", x)]
    under_way = threading.Barrier(len(works) + 1)
    def repeat(work):
        work(0)
        under_way.wait()
        for step in itertools.count():
            work(step)
    for work in works:
        threading.Thread(target=repeat, args=(work,), daemon=True).start()
    under_way.wait()
    kept = [x @ x, x * 2 + 1, x.__dlpack__()]
    print(kept[0].backend_type)
    %s
"""


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("sys.exit(3)", 3)])
def test_daemon_threads_may_be_anywhere_in_tenon(tmp_path, backend, ending, status):
    process = run_python(BUSY % (backend, ending), tmp_path, status=status)
    assert (process.stdout, process.stderr) == (backend + "\n", "")
    assert [file.name for file in tmp_path.iterdir()] == ["x.npy"]


def test_work_may_be_in_the_drivers_hands(monkeypatch, gpu):
    """Without its cache, Mesa compiles what was submitted on a thread of its own."""
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    process = subprocess.run([BUILD / "tests/busy_exit", gpu, "queued"], capture_output=True)
    assert (process.returncode, process.stderr) == (0, b"")
