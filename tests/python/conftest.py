"""Runs each test on every backend that `--backend` names, and fails one that falls back."""

import os

import hypothesis
import pytest

import tenon

hypothesis.settings.register_profile(
    "tenon",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("tenon")


def pytest_addoption(parser):
    parser.addoption("--backend", action="append", help="repeatable; by default cpu-tbb")


def pytest_configure(config):
    for marker in (
        "may_fall_back(*ops): these ops or slots may run elsewhere; with none given, all may",
        "every_backend: CI runs this on the GPU backends too",
        "full: slow, or needs more packages; runs only under -m, as in `tools/test --full`",
    ):
        config.addinivalue_line("markers", marker)
    config.option.markexpr = config.option.markexpr or "not full"
    # The counters are checked instead.
    config.addinivalue_line("filterwarnings", "ignore::tenon.FallbackWarning")


def pytest_generate_tests(metafunc):
    names = metafunc.config.getoption("backend") or ["cpu-tbb"]
    metafunc.parametrize("backend", names, indirect=True, scope="session")


@pytest.fixture(scope="session", autouse=True)
def backend(request):
    """The name of the backend under test."""
    try:
        tenon.zeros(()).to_backend(request.param)
    except (tenon.PluginError, tenon.ConfigError) as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    tenon.config.backend = request.param
    return request.param


@pytest.fixture(autouse=True)
def _stays_on_backend(backend):
    tenon.config.backend = backend
    tenon.reset_stats()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    markers = list(item.iter_markers("may_fall_back"))
    if all(marker.args for marker in markers):
        allowed = [name for marker in markers for name in marker.args]
        fallbacks = [
            each
            for each in tenon.stats()["fallbacks"]
            if not any(name == each["op"] or name in _words(each["reason"]) for name in allowed)
        ]
        assert not fallbacks, f"calls fell back: {fallbacks}"
    return result


def _words(text):
    return "".join(each if each.isalnum() or each == "_" else " " for each in text).split()
