"""A child process computes, or fails clearly, whatever its parent was doing."""

import textwrap

import pytest
from child import run_python


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_pool_computes_after_its_parent_has(tmp_path, method):
    module = """
        import tenon
        def work(x):
            y = x @ x + 1
            return y, float(tenon.linalg.eigvalsh(x)[-1]), y.backend_type
    """
    (tmp_path / "tasks.py").write_text(textwrap.dedent(module))
    program = f"""
        import math, multiprocessing, tenon
        from tasks import work
        x = tenon.ones((200, 200))
        work(x)
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            for k, (y, top, backend) in enumerate(pool.map(work, [x * k for k in range(4)])):
                assert (y == 200 * k * k + 1).all() and math.isclose(top, 200 * k), k
                assert backend == "cpu-tbb"
    """
    assert run_python(program, tmp_path).stderr == ""


def test_a_call_that_begins_while_a_fork_waits_lets_other_threads_run(tmp_path):
    program = """
        import io, os, threading, time, warnings, numpy, tenon
        warnings.simplefilter("ignore", DeprecationWarning)
        numpy.save(data := io.BytesIO(), numpy.arange(3))
        os.mkfifo("early"), os.mkfifo("late")
        loaded, is_forking = [], threading.Event()
        os.register_at_fork(before=is_forking.set)
        def load_late():
            is_forking.wait()
            loaded.append(tenon.load("late").tolist())
        def feed():
            is_forking.wait()
            time.sleep(0.2)
            early.write(data.getvalue()), early.close()
            with open("late", "wb") as late:
                late.write(data.getvalue())
        works = [lambda: loaded.append(tenon.load("early").tolist()), load_late, feed]
        threads = [threading.Thread(target=work) for work in works]
        for thread in threads:
            thread.start()
        early = open("early", "wb")
        if os.fork() == 0:
            os._exit(0)
        for thread in threads:
            thread.join()
        print(loaded)
    """
    assert run_python(program, tmp_path).stdout == "[[0, 1, 2], [0, 1, 2]]\n"


def test_a_child_reads_what_other_threads_were_computing(tmp_path):
    program = """
        import os, signal, threading, time, warnings, tenon
        warnings.simplefilter("ignore", DeprecationWarning)
        class Double(tenon.autograd.Function):
            forward = staticmethod(lambda ctx, x: x * 2)
            backward = staticmethod(lambda ctx, gradient: gradient * 2)
        x, w = tenon.ones(1_000_000), tenon.ones(100_000).requires_grad_()
        deferred = x * 3
        def compute():
            global deferred
            deferred = tenon.cos(x - 1) * 3
            deferred[0].item()
        works = [compute, lambda: Double.apply(w).sum().backward(), tenon.stats,
                 lambda: tenon.linalg.eigvalsh(tenon.eye(60))]
        done = threading.Event()
        def repeat(work):
            while not done.is_set():
                work()
        threads = [threading.Thread(target=repeat, args=(work,)) for work in works]
        for thread in threads:
            thread.start()
        statuses = set()
        for _ in range(20):
            time.sleep(0.002)
            if (child := os.fork()) == 0:
                signal.alarm(30)
                is_right = deferred.sum() == 3_000_000
                for work in works:
                    work()
                os._exit(0 if is_right else 1)
            statuses.add(os.waitpid(child, 0)[1])
            if statuses != {0}:
                break
        done.set()
        print(statuses)
    """
    process = run_python(program, tmp_path)
    assert (process.stdout, process.stderr) == ("{0}\n", "")


def test_a_child_is_refused_its_parents_gpu_and_computes_on_the_cpu(tmp_path, gpu):
    program = f"""
        import multiprocessing, threading, tenon
        x = tenon.ones((100, 100), tenon.float32).to_backend("{gpu}")
        y = x @ x
        def forever():
            while True:
                (x @ x).sum().item()
        threading.Thread(target=forever, daemon=True).start()
        def child():
            try:
                y.sum().item()
            except tenon.DeviceLostError as error:
                print("spawn it instead" in str(error))
            tenon.config.load(None, {{"routing.on_fallback": "error"}})
            try:
                print(tenon.ones(3, tenon.float32).to_backend("{gpu}").sum().item() == 3)
            except (tenon.DeviceLostError, tenon.PluginError) as error:
                print("spawn it instead" in str(error))
            print(tenon.ones(3).sum().item() == 3)
        for _ in range(3):
            process = multiprocessing.get_context("fork").Process(target=child)
            process.start()
            process.join(60)
            process.kill()
            assert process.exitcode == 0, process.exitcode
        assert y.sum() == 100**3 and y.backend_type == "{gpu}"
    """
    assert run_python(program, tmp_path).stdout == "True\n" * 9
