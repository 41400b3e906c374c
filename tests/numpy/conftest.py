"""Runs every test on each backend: pytest tests/numpy --driver=PATH --backend=reference."""

import re
from collections.abc import Generator, Iterator

import numpy as np
import pytest
from comparison import Tenon
from driver import Driver, TenonError


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--driver", default="build/tests/numpy_driver", help="the built driver.cpp")
    parser.addoption("--backend", action="append", help="a backend to test; may be repeated")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "tenon" in metafunc.fixturenames:
        backends = metafunc.config.getoption("backend") or ["reference", "cpu-tbb"]
        metafunc.parametrize("tenon", backends, indirect=True, scope="session")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    """A new op is checked on the reference alone, until a backend declares it."""
    try:
        yield
    except TenonError as error:
        if re.search(r"would fall back to reference: .* has no \w+ for ", str(error)):
            pytest.skip(str(error))
        raise


@pytest.fixture(scope="session")
def tenon(request: pytest.FixtureRequest) -> Iterator[Tenon]:
    driver = Driver(request.config.getoption("driver"), request.param)
    with np.errstate(all="ignore"):
        yield Tenon(driver)
    driver.close()
