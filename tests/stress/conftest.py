"""A test that takes `gpu` runs on each backend that `--gpu` names, and `backend` adds cpu-tbb."""


def pytest_addoption(parser):
    parser.addoption("--gpu", action="append", default=[], help="repeatable")


def pytest_generate_tests(metafunc):
    gpus = metafunc.config.getoption("gpu")
    for name, backends in (("gpu", gpus), ("backend", ["cpu-tbb", *gpus])):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, backends)
