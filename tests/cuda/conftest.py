"""The plugin on the test double of NVIDIA's driver and libraries. Nothing here runs on a GPU."""

import ctypes as c
import json
import os
import runpy
import tempfile
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
COMMAND = runpy.run_path(str(TESTS / "tools" / "command" / "conftest.py"))
EMBEDDING = runpy.run_path(str(TESTS / "embedding" / "conftest.py"))
globals().update((name, value) for name, value in COMMAND.items() if not name.startswith("__"))
DOUBLE = COMMAND["BUILD"] / "tests" / "cuda-double"


class Driver:
    """The double as an embedding program uses it, with cuda:0's primary context."""

    def __init__(self):
        # Once they are loaded, the plugin finds them by name.
        self.library = c.CDLL(str(DOUBLE / "libcuda.so"))
        self.others = [c.CDLL(str(path)) for path in DOUBLE.glob("*.so")]
        self.library.cuInit(0)
        self.context = c.c_void_p()
        self.library.cuDevicePrimaryCtxRetain(c.byref(self.context), 0)

    def __call__(self, name, *arguments):
        self.library.cuCtxPushCurrent_v2(self.context)
        words = [c.c_int64(one) if isinstance(one, int) else one for one in arguments]
        status = self.library[name](*words)
        self.library.cuCtxPopCurrent_v2(c.byref(c.c_void_p()))
        assert status == 0

    def make(self, name, *arguments):
        result = c.c_void_p()
        self(name, c.byref(result), *arguments)
        return result.value

    def fail(self, name, status, times=1):
        self.library.cuda_double_fail(name.encode(), status, times)

    def pending(self):
        return self.library.cuda_double_pending()

    def counter(self, *names):
        """A function that gives the calls to these since now."""

        def total():
            return sum(self.library.cuda_double_calls(name.encode()) for name in names)

        start = total()
        return lambda: total() - start


class Cuda(EMBEDDING["Api"]):
    """A runtime on cuda that may not fall back."""

    Error = EMBEDDING["StatusError"]

    def __init__(self, queues=None, **params):
        self.messages = []
        log = EMBEDDING["LOG"](lambda _, level, text: self.messages.append((level, text.decode())))
        text = f"backend: {{cuda: {json.dumps(params)}}}\nrouting: {{on_fallback: error}}"
        # With a file, TENON_CACHE_DIR applies.
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            print(text, file=file, flush=True)
            super().__init__(config_file=file.name.encode(), queues=queues, log=log)

    def put(self, array):
        """A tensor whose value is on the device alone."""
        tensor = self.copy(array)
        self.call("synchronize", tensor)
        return tensor

    def stats(self):
        return json.loads(self.text("runtime_stats", self.runtime))["backends"]["cuda"]


@pytest.fixture(autouse=True)
def on_the_double(empty_home, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(DOUBLE), prepend=os.pathsep)
    monkeypatch.setenv("TENON_CACHE_DIR", str(COMMAND["BUILD"] / "tests" / "cache"))
    Path("global.yaml").write_text("backend: cuda\nrouting: {on_fallback: error}\n")


@pytest.fixture
def double():
    return DOUBLE


@pytest.fixture(scope="session")
def driver():
    return Driver()


@pytest.fixture
def start(driver):
    """Makes runtimes, and lets go of them afterwards."""
    made = []

    def make(**settings):
        made.append(Cuda(**settings))
        return made[-1]

    yield make
    for api in made:
        api.call("runtime_synchronize", api.runtime)
        api.library.tenon_runtime_release(api.runtime)


@pytest.fixture
def cuda(start):
    return start()
