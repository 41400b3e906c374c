import ctypes as c
import json
import math
import re
import subprocess
import sys
import weakref

import numpy as np
import pytest
from conftest import BUILD, LOG, SOURCE, Api, Span, StatusError

NONE = -(2**63)
DEFAULT = -1
INT8, FLOAT32, FLOAT64, COMPLEX128 = 1, 11, 12, 14
ORTHO = 1

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(0.1, 0.9, (2, 3, 4))
Z = X + 1j * Y
SPD = X @ X.T + np.eye(3)
INDICES = np.array([[2, 0], [-1, 1], [0, 0]])
ROWS = re.findall(
    r"X\(\w+, (\w+), \d+, (\d), (\w+),", (SOURCE / "sdk/include/tenon/plugin.h").read_text()
)
COMPOSED = [(name, "1", "ALL") for name in ("positive", "square", "reciprocal", "logical_not")] + [
    (name, "2", "ALL")
    for name in ("logical_and", "logical_or", "logical_xor", "greater", "greater_equal")
]
OTHER_NAMES = {"make_complex": lambda x, y: x + 1j * y, "real_part": np.real, "imag_part": np.imag}
OTHER_NAMES |= {name: np.vectorize(getattr(math, name)) for name in ("erf", "erfc", "lgamma")}


def assert_same(tensor, expected):
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=1e-12, atol=1e-14, strict=True)


@pytest.mark.parametrize(("name", "arity", "kinds"), ROWS + COMPOSED)
def test_each_elementwise_function_has_numpys_value_in_both_forms(api, name, arity, kinds):
    special = {"BITS": (INDICES, INDICES + 3), "INT": (INDICES, INDICES + 3), "COMPLEX": (Z, Z)}
    operands = special.get(kinds, (X + (name == "acosh"), Y))[: int(arity)]
    expected = (OTHER_NAMES.get(name) or getattr(np, name))(*operands)
    assert_same(getattr(api, name)(*operands), expected)
    out = np.zeros_like(expected)
    api.call(name + "_into", *operands, out)
    np.testing.assert_allclose(out, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("copy", (X.T,), X.T),
        ("astype", (X, FLOAT32), X.astype("f4")),
        ("share", (X,), X),
        ("to_backend", (X, "reference"), X),
        ("slice", (X, -1, NONE, 0, -2), X[:, :0:-2]),
        ("slice", (X, 1, 1, NONE, NONE), X[:, 1:]),
        ("diagonal", (X, NONE, 0, 1), X.diagonal()),
        ("zeros_like", (Z, DEFAULT), np.zeros_like(Z)),
        ("ones_like", (X, INT8), np.ones_like(X, "i1")),
        ("select", (X, 1, -2), X[:, -2]),
        ("reshape", (X, (-1, 2)), X.reshape(-1, 2)),
        ("broadcast_to", (X, (2, 3, 4)), np.broadcast_to(X, (2, 3, 4))),
        ("transpose", (X, ()), X.T),
        ("flip", (X, (1,)), X[:, ::-1]),
        ("squeeze", (X[:1], ()), X[0]),
        ("expand_dims", (X, (1,)), X[:, None]),
        ("swapaxes", (X, 0, 1), X.T),
        ("diagonal", (X, 1, 0, 1), X.diagonal(1)),
        ("real", (Z,), X),
        ("imag", (Z,), Y),
        ("where", (X < Y, X, Y), np.minimum(X, Y)),
        ("clip", (X, None, Y), np.minimum(X, Y)),
        *[
            (name, (X, (1,), 1), getattr(np, name)(X, axis=1, keepdims=True))
            for name in ("min", "max", "argmin", "argmax", "any", "all", "mean")
        ],
        ("sum", (X, (), 0, DEFAULT), X.sum()),
        ("prod", (X, (0,), 0, COMPLEX128), X.prod(0, "c16")),
        ("var", (X, (0,), 0, 1.0), X.var(0, ddof=1)),
        ("std", (X, (), 1, 0.0), X.std(keepdims=True)),
        ("cumsum", (X, NONE, DEFAULT), X.cumsum()),
        ("cumprod", (X, 0, DEFAULT), X.cumprod(0)),
        ("concatenate", ([X, Y], 1), np.concatenate([X, Y], 1)),
        ("stack", ([X, Y], -1), np.stack([X, Y], -1)),
        ("take", (X, INDICES, NONE), X.take(INDICES)),
        ("take_along_axis", (X, INDICES, 1), np.take_along_axis(X, INDICES, 1)),
        ("sort", (X, 0, 1), np.sort(X, 0)[::-1]),
        ("argsort", (X, -1, 0), X.argsort()),
        ("matmul", (X, Z.T), X @ Z.T),
        ("einsum", ("ij,kj,k", [X, Y, X[:, 0]]), X @ Y.T @ X[:, 0]),
        ("cholesky", (SPD, 1), np.linalg.cholesky(SPD).T),
        ("solve", (SPD, X), np.linalg.solve(SPD, X)),
        ("inv", (SPD,), np.linalg.inv(SPD)),
        ("det", (SPD,), np.linalg.det(SPD)),
        *[
            (name, (X, 5, 0, ORTHO), getattr(np.fft, name)(X, 5, 0, "ortho"))
            for name in ("fft", "ifft", "rfft", "irfft")
        ],
        *[
            (name, (X, (2, 6), (), 0), getattr(np.fft, name)(X, (2, 6), (0, 1)))
            for name in ("fftn", "ifftn", "rfftn", "irfftn")
        ],
    ],
)
def test_each_function_of_tensors_has_numpys_value(api, name, arguments, expected):
    assert_same(getattr(api, name)(*arguments), expected)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("where", (X < Y, Y, X), np.maximum(X, Y)),
        ("clip", (X, Y, None), np.maximum(X, Y)),
        ("matmul", (SPD, X), SPD @ X),
        ("irfft", (Z, 5, -1, ORTHO), np.fft.irfft(Z, 5, norm="ortho")),
    ],
)
def test_a_result_goes_into_the_callers_memory(api, name, arguments, expected):
    out = np.zeros_like(expected)
    api.call(name + "_into", *arguments, out)
    np.testing.assert_allclose(out, expected, rtol=1e-12)


def test_tensors_are_made_with_numpys_values(api):
    runtime, one, half = api.runtime, api.number_int(1), api.number_float(0.5)
    assert api.empty(runtime, (2, 3), INT8).numpy().shape == (2, 3)
    assert_same(api.zeros(runtime, (2,), DEFAULT), np.zeros(2))
    assert_same(api.ones(runtime, (), INT8), np.int8(1))
    assert_same(api.full(runtime, (2,), api.number_complex(1.0, 2.0), DEFAULT), np.full(2, 1 + 2j))
    assert_same(api.eye(runtime, 3, NONE, 1, DEFAULT), np.eye(3, k=1))
    assert_same(api.eye(runtime, 2, 3, NONE, DEFAULT), np.eye(2, 3))
    assert_same(api.full_like(X, half, FLOAT32), np.full_like(X, 0.5, "f4"))
    assert api.empty_like(Z, DEFAULT).numpy().dtype == Z.dtype
    assert_same(api.arange(runtime, one, api.number_uint(3), half, DEFAULT), np.arange(1, 3, 0.5))
    assert_same(api.linspace(runtime, 0.0, 1.0, 4, 0, DEFAULT), np.linspace(0, 1, 4, False))
    assert_same(api.fftfreq(runtime, 5, 0.1), np.fft.fftfreq(5, 0.1))
    assert_same(api.rfftfreq(runtime, 5, 0.1), np.fft.rfftfreq(5, 0.1))
    assert_same(api.multiply(X.astype("f4"), half), X.astype("f4") * 0.5)
    assert_same(api.add(X < Y, api.number_bool(1)), (X < Y) + True)


def test_memory_is_copied_or_shared_as_documented(api, tmp_path):
    memory = np.arange(6.0)
    address = c.c_void_p(memory.ctypes.data)
    copied = api.from_memory(api.runtime, address, 6, FLOAT64, (2, -1))
    shared = api.asarray(api.runtime, address, FLOAT64, (2, 3))
    api.call("assign", api.select(api.select(shared, 0, 1), 0, 0), api.number_int(-1))
    api.call("put", shared, np.array([0, 0]), api.number_int(5), NONE, 1)
    assert memory.tolist() == [10, 1, 2, -1, 4, 5]

    small = np.zeros(6, "i1")
    api.call("copy_to", copied, c.c_void_p(small.ctypes.data), 6, INT8)
    assert small.tolist() == [0, 1, 2, 3, 4, 5]
    assert api.text("to_string", copied) == str(np.arange(6.0).reshape(2, 3))
    dtype, strides = c.c_int32(), Span()
    api.call("describe", copied, c.byref(dtype), None, c.byref(strides))
    assert (dtype.value, (c.c_int64 * strides.count).from_address(strides.items)[:]) == (12, [3, 1])

    api.call("save", str(tmp_path / "x.npy"), X)
    assert_same(api.load(api.runtime, str(tmp_path / "x.npy")), np.load(tmp_path / "x.npy"))


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
)
def test_dlpack_shares_memory_both_ways_and_frees_it_last(api, dtype):
    source = np.arange(24).astype(dtype).reshape(4, 6).copy()
    alive = weakref.ref(source)
    back = api.share(source[::-1, 1::2]).numpy()
    assert (back.dtype, back.strides) == (source.dtype, source[::-1, 1::2].strides)
    back[0, 0] = 0
    assert source[-1, 1] == 0
    del source
    assert alive() is not None
    del back
    assert alive() is None


def test_dlpack_keeps_memory_read_only(api):
    assert not api.broadcast_to(X, (2, 3, 4)).numpy().flags.writeable
    with pytest.raises(StatusError, match="read-only"):
        api.call("assign", np.broadcast_to(X, X.shape), Y)


def test_generators_have_seed_sequence_keys_and_advance(api):
    streams = np.zeros((3, 6), "u4")
    address = c.c_void_p(streams.ctypes.data)
    api.call("spawn_rngs", 7, 3, address)
    children = np.random.SeedSequence(7).spawn(3)
    assert streams[:, :4].tolist() == [child.generate_state(4).tolist() for child in children]
    assert api.randn(api.runtime, address, 3, (3, 4), DEFAULT).numpy().shape == (3, 4)
    assert streams[:, 4].tolist() == [2, 2, 2]

    api.call("rng", c.byref(c.c_uint64(7)), address)
    assert streams[0, :4].tolist() == np.random.SeedSequence(7).generate_state(4).tolist()
    assert 0.45 < api.rand(api.runtime, address, (1000,), DEFAULT).numpy().mean() < 0.55
    assert set(api.randint(api.runtime, address, -1, 2, (99,), INT8).numpy()) == {-1, 0, 1}
    assert streams[0, 4] == 500 + 99


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("add", (X, X.T), r"16 add: expected shapes that broadcast"),
        ("bitwise_and", (X, X), r"17 bitwise_and"),
        ("select", (X, 2, 0), r"18 select: axis 2"),
        ("add", (X, None), r"19 tenon_add: expected a tensor or a number, got NULL"),
        ("astype", (X, 99), r"19 tenon_astype: expected a dtype"),
        ("reshape", (X, Span(None, 2)), r"19 tenon_reshape: expected a list"),
        ("fft", (X, NONE, 0, 7), r"19 tenon_fft: expected a TENON_NORM_"),
        ("cholesky", (-SPD, 0), r"20 cholesky"),
        ("to_backend", (X, "nonsense"), r"21 "),
        ("invoke", ("any", [], None, 0), r"19 tenon_invoke: expected at least one tensor"),
        ("invoke", ("nonsense", [X], None, 0), r"19 invoke: no plugin has"),
    ],
)
def test_an_error_is_a_status_with_a_message_and_no_result(api, name, arguments, error):
    result = c.c_void_p(1)
    with pytest.raises(StatusError, match=error):
        api.call(name, *arguments, c.byref(result))
    assert result.value is None


@pytest.mark.parametrize(("name", "rest"), [("assign", [Z]), ("put", [INDICES[0], Z[:2], 0, 0])])
def test_complex_values_are_not_written_to_a_real_tensor(api, name, rest):
    with pytest.raises(StatusError, match=f"17 {name}: cannot write complex128 to a float64"):
        api.call(name, X.copy(), *rest)


def test_a_runtime_takes_a_file_and_logs_its_fallbacks(tmp_path, capfd):
    (tmp_path / "global.yaml").write_text("backend: tiny\n")
    messages = []
    api = Api(
        config_file=bytes(tmp_path / "global.yaml"),
        plugin_paths=(c.c_char_p * 2)(bytes(BUILD / "tests/doubles/tiny"), None),
        log=LOG(lambda _, level, text: messages.append((level, text.decode()))),
    )
    root = api.sqrt(X)
    assert (api.text("backend_type", root), api.text("device", root)) == ("cpu-tbb", "cpu")
    assert (2, "sqrt fell back to cpu-tbb: tiny has no map kernel") in messages
    assert json.loads(api.text("runtime_stats", api.runtime))["fallbacks"][0]["op"] == "sqrt"
    plugins = json.loads(api.text("runtime_info", api.runtime))["plugins"]
    names = [one["name"] for one in plugins if one["name"] not in ("cuda", "vulkan-compute")]
    assert names == ["tiny", "cpu-tbb", "reference"]
    assert capfd.readouterr() == ("", "")
    with pytest.raises(StatusError, match=r"21 .*did you mean 'fusion'"):
        Api(config_text=b"routing: {fusoin: true}")


def test_a_sealed_runtime_ignores_its_surroundings_and_prints_nothing(tmp_path):
    (tmp_path / "global.yaml").write_text("backend: [broken")
    script = (
        "import conftest, numpy; api = conftest.Api(sealed=1);"
        "print(api.text('backend_type', api.sqrt(numpy.ones(2))))"
    )
    environment = {
        "PYTHONPATH": str(SOURCE / "tests/embedding"),
        "TENON_BUILD_DIR": str(BUILD),
        "TENSOR_BACKEND": "nonsense",
        "TENON_PLUGIN_PATH": str(BUILD / "lib/tenon/plugins"),
        "HOME": str(tmp_path),
    }
    command = [sys.executable, "-B", "-c", script]
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("reference\n", "")
    assert [path.name for path in tmp_path.iterdir()] == ["global.yaml"]


def test_an_export_can_be_freed_after_dlclose():
    script = (
        "import _ctypes, conftest, numpy; api = conftest.Api(sealed=1);"
        "array = api.sqrt(numpy.ones(2)).numpy(); _ctypes.dlclose(api.library._handle); del array"
    )
    subprocess.run([sys.executable, "-B", "-c", script], cwd=SOURCE / "tests/embedding", check=True)


def test_eval_calls_a_plugins_own_op(monkeypatch):
    monkeypatch.delenv("TENON_CONFIG", raising=False)
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(BUILD / "tests/doubles/named"))
    command = [BUILD / "bin/tenon", "eval", "scaled_outer(arange(2.0), [1.0, 2.0], 3) + 1"]
    assert subprocess.check_output(command, text=True) == "[[1. 1.]\n [4. 7.]]\n"


def test_the_library_exports_all_that_the_header_declares(api):
    header = SOURCE / "sdk/include/tenon/tenon.h"
    command = ["cc", "-std=c99", "-pedantic-errors", "-E", "-I", SOURCE / "sdk/include", header]
    text = subprocess.check_output(command, text=True)
    declared = set(re.findall(r'"default"\)\)\)[^;(]*?(tenon_\w+)\s*\(', text))
    assert len(declared) > 2 * len(ROWS) > 100
    assert [name for name in declared if not hasattr(api.library, name)] == ["tenon_plugin_init"]
