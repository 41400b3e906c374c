"""conv and its transposes, against their definition."""

import json
import textwrap
from pathlib import Path

import numpy as np
import pytest
from agreement import assert_same
from child import run_python
from hypothesis import given, settings
from hypothesis import strategies as st

import tenon


class Layer:
    """Small whole numbers, so that every order of summing gives the same bits."""

    def __init__(self, signal, filters, dtype="float32", **options):
        rank = len(signal) - 2
        self.options = {"stride": 1, "padding": 0, "dilation": 1, "groups": 1} | options
        self.stride, self.padding, self.dilation = (
            np.broadcast_to(self.options[name], rank) for name in ("stride", "padding", "dilation")
        )
        room = signal[2:] + 2 * self.padding - (np.array(filters[2:]) - 1) * self.dilation - 1
        self.output_padding = tuple(int(each) for each in room % self.stride)
        random = np.random.default_rng(0)

        def draw(shape):
            parts = random.integers(-3, 4, (2, *shape))
            is_complex = np.dtype(dtype).kind == "c"
            return (parts[0] + 1j * parts[1] if is_complex else parts[0]).astype(dtype)

        self.x, self.w = draw(signal), draw(filters)
        self.y = draw((signal[0], filters[0], *(room // self.stride + 1)))

    def by_definition(self):
        """The three results, one tap at a time."""
        wide = np.promote_types(self.x.dtype, "float64")
        groups = self.options["groups"]
        margins = [(0, 0)] * 3 + [(each, each) for each in self.padding]
        x, y = (a.reshape(len(a), groups, -1, *a.shape[2:]).astype(wide) for a in (self.x, self.y))
        w = self.w.reshape(groups, -1, *self.w.shape[1:]).astype(wide)
        x = np.pad(x, margins)
        response, signal, filters = np.zeros_like(y), np.zeros_like(x), np.zeros_like(w)
        places = "xyz"[: len(self.stride)]
        for tap in np.ndindex(w.shape[3:]):
            steps = zip(tap * self.dilation, self.stride, y.shape[3:], strict=True)
            seen = (..., *(slice(at, at + (n - 1) * step + 1, step) for at, step, n in steps))
            response += np.einsum("gfc,ngc...->ngf...", w[(..., *tap)], x[seen])
            signal[seen] += np.einsum("gfc,ngf...->ngc...", w[(..., *tap)], y)
            filters[(..., *tap)] = np.einsum(f"ngf{places},ngc{places}->gfc", y, x[seen])
        ends = zip(self.padding, self.x.shape[2:], strict=True)
        signal = signal[(..., *(slice(start, start + length) for start, length in ends))]
        results = zip((response, signal, filters), (self.y, self.x, self.w), strict=True)
        return [result.reshape(like.shape).astype(like.dtype) for result, like in results]

    def check(self, convert=tenon.asarray):
        x, w, y = convert(self.x), convert(self.w), convert(self.y)
        got = [
            tenon.conv(x, w, **self.options),
            tenon.conv_transpose(y, w, output_padding=self.output_padding, **self.options),
            tenon.conv_transpose_filters(x, y, self.w.shape[2:], **self.options),
        ]
        assert_same(got, self.by_definition())


@st.composite
def layers(draw):
    rank = draw(st.integers(1, 3))

    def each_axis(low, high):
        return draw(st.tuples(*[st.integers(low, high)] * rank))

    taps, dilation, padding = each_axis(1, 4), each_axis(1, 3), each_axis(0, 4)
    extra = each_axis(0, (300, 20, 5)[rank - 1])
    lengths = [
        max((k - 1) * d + 1 - 2 * p, 1) + more
        for k, d, p, more in zip(taps, dilation, padding, extra, strict=True)
    ]
    samples, groups, channels, filters = (draw(st.integers(1, most)) for most in (4, 3, 4, 8))
    return Layer(
        (samples, groups * channels, *lengths),
        (groups * filters, channels, *taps),
        draw(st.sampled_from(["float32", "float64", "complex64", "int64"])),
        stride=each_axis(1, 4),
        padding=padding,
        dilation=dilation,
        groups=groups,
    )


def strided(array):
    """The same values, with the axes' order reversed in memory and the last running backwards."""
    return tenon.asarray(np.asfortranarray(array[..., ::-1]))[..., ::-1]


@settings(max_examples=120)
@given(layers(), st.sampled_from([tenon.asarray, strided]))
def test_any_geometry_follows_the_definition(layer, convert):
    layer.check(convert)


@pytest.mark.every_backend
@pytest.mark.parametrize("stride", [1, 2])
def test_a_small_layer_follows_the_definition(stride):
    Layer((3, 4, 8, 7), (6, 2, 3, 3), padding=1, groups=2, stride=stride).check()


@pytest.mark.parametrize(
    ("signal", "filters", "options"),
    [
        ((37, 16, 8, 8), (32, 16, 3, 3), {"padding": 1}),
        ((2, 70, 14, 14), (131, 70, 3, 3), {"padding": 1}),
        ((1, 2, 11, 700), (3, 2, 3, 5), {"padding": 2}),
        ((2, 3, 40, 40), (7, 3, 7, 7), {"padding": 3, "stride": 2}),
        ((1, 3, 6, 30, 30), (2, 3, 2, 3, 3), {"padding": 1}),
        ((2, 1, 9000), (1, 1, 300), {"padding": 299}),
        ((2, 3, 2100), (4, 3, 3), {"dilation": 700, "padding": 400}),
        ((50, 2, 140), (3, 2, 135), {}),
        ((2, 3, 5, 4), (4, 3, 3, 3), {"padding": 1, "dtype": "float16"}),
    ],
)
def test_layers_that_are_cut_into_blocks(signal, filters, options):
    Layer(signal, filters, **options).check()


@pytest.mark.full
@pytest.mark.parametrize("signal", [(5, 1, 30000), (1, 1, 300000)])
def test_lowering_in_pieces(signal):
    Layer(signal, (2, 1, 128), "int64", stride=2, padding=3).check()
    Layer(signal, (2, 1, 128), "int64", padding=3).check()


@pytest.mark.parametrize("stride", [1, 2])
def test_nan_reaches_only_its_own_sums(stride):
    layer = Layer((2, 2, 7, 7), (3, 2, 3, 3), stride=stride)
    layer.x[1, 0, 6, 6] = layer.y[0, 1, 0, 0] = np.nan
    layer.check()


def test_empty_batches_and_channels():
    assert_same(tenon.conv(tenon.ones((0, 2, 5)), tenon.ones((3, 2, 2))), np.zeros((0, 3, 4)))
    assert_same(tenon.conv(tenon.ones((1, 0, 5)), tenon.ones((3, 0, 2))), np.zeros((1, 3, 4)))


@pytest.mark.parametrize(
    ("signal", "filters", "options", "message"),
    [
        ((2, 5), (2, 5), {}, "3, 4 or 5 axes"),
        ((1, 3, 5), (2, 2, 3), {}, "expected 2 channels"),
        ((1, 4, 5), (3, 2, 3), {"groups": 2}, "filters that make 2 groups"),
        ((1, 2, 5), (2, 2, 3), {"groups": 0}, "at least 1 group"),
        ((1, 2, 5), (2, 2, 3), {"dilation": 3}, "fit in the padded signal"),
        ((1, 2, 5), (2, 2, 0), {}, "at least one tap"),
        ((1, 2, 5), (2, 2, 3), {"stride": 0}, "a stride from 1"),
        ((1, 2, 5), (2, 2, 3), {"padding": -1}, "a padding from 0"),
        ((1, 2, 5), (2, 2, 3), {"stride": (1, 1)}, "one for each of 1 spatial axes"),
    ],
)
def test_bad_arguments_are_named(signal, filters, options, message):
    with pytest.raises(ValueError, match=f"conv: .*{message}"):
        tenon.conv(tenon.ones(signal), tenon.ones(filters), **options)


def test_bad_transposes_are_named():
    x = tenon.ones((1, 2, 5))
    with pytest.raises(ValueError, match="output padding under the stride"):
        tenon.conv_transpose(x, tenon.ones((2, 1, 3)), output_padding=1)
    with pytest.raises(ValueError, match=r"a response of shape \(1, 2, 3\)"):
        tenon.conv_transpose_filters(x, x, 3)


def on_cpu(folder, program, **params):
    """What a program prints with those params for cpu-tbb."""
    settings = {"plugins": {"backend": {"name": "cpu-tbb", "params": params}}}
    (folder / "global.yaml").write_text(json.dumps(settings))
    prelude = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import tenon\n"
    return run_python(prelude + textwrap.dedent(program), folder).stdout


def test_bits_do_not_depend_on_the_threads(backend, tmp_path):
    if backend != "cpu-tbb":
        pytest.skip("only cpu-tbb has threads")
    program = """
        import hashlib
        x, w = (tenon.randn(tenon.rng(1), s, "float32") for s in [(40, 16, 9, 9), (16, 16, 3, 3)])
        y = tenon.conv(x, w)
        for each in (y, tenon.conv_transpose(y, w), tenon.conv_transpose_filters(x, y, 3)):
            print(hashlib.sha256(each).hexdigest())
    """
    assert on_cpu(tmp_path, program, threads=1) == on_cpu(tmp_path, program, threads=2) != ""


@pytest.mark.full
def test_every_instruction_set(backend, tmp_path):
    if backend != "cpu-tbb":
        pytest.skip("only cpu-tbb has instruction sets")
    program = """
        import test_convolve
        test_convolve.test_any_geometry_follows_the_definition()
        test_convolve.Layer((2, 70, 14, 14), (131, 70, 3, 3), padding=1).check()
        print(tenon.get_backend("cpu-tbb").capabilities()["isa"])
    """
    for isa in tenon.get_backend(backend).capabilities()["isas"]:
        assert on_cpu(tmp_path, program, isa=isa).strip() == isa
