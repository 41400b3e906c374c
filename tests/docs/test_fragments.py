"""The fragments of C++ and C. Each becomes the body of a function, which prints what it made."""

from pathlib import Path

import numpy as np
from blocks import runs
from reader import run
from safetensors.numpy import load_file, save_file

LINK = "-I build/include -L build/lib -ltenon -Wl,-rpath,$PWD/build/lib"

CPP = """
#include <iostream>
#include <tenon/nn.hpp>
#include <tenon/optim.hpp>
#include <tenon/tenon.hpp>

void show(const char* name, const tenon::Tensor& x) {{
  tenon::save(std::string(name) + ".npy", x);
}}

void in_configuration() {{
  {configuration}
  const auto scope = tenon::use(runtime);
  std::cout << "fft by " << tenon::fft(tenon::ones({{4}})).backend_type() << '\\n';
}}

void in_a_runtime() {{
  {runtime}
  show("ones", y);
}}

void in_a_loop() {{
  const int n = 8;
  auto signal = tenon::linspace(1, 8, n);
  auto spectrum = tenon::empty({{n / 2 + 1}}, tenon::complex128);
  const auto gain = tenon::linspace(1, 0, n / 2 + 1);
  {loop}
  show("filtered", signal);
}}

void in_files() {{
  {files}
}}

void in_gradients() {{
  {gradients}
  show("stepped", x.detach());
}}

void in_networks() {{
  {network}
  {checkpoint}
  show("right", tenon::argmax(model(x).detach(), 1) == labels);
  std::cout << "epoch " << notes.at("epoch") << '\\n';
}}

void in_indexing() {{
  {indexing}
  show("picked", picked);
  show("clipped", x);
  show("counts", counts);
}}

int main() {{
  in_configuration();
  in_a_runtime();
  in_a_loop();
  in_files();
  in_gradients();
  in_networks();
  in_indexing();
}}
"""


# One program has them all, since the headers take most of the time to compile.
@runs("docs/ops.md", "add_at")
@runs("docs/nn.md", "nn::VarMap", "optim::Training")
@runs("docs/gradients.md", "set_grad")
@runs("docs/files.md", "tenon::Archive")
@runs("docs/embedding.md", "Config::parse", "tenon::irfft")
@runs("docs/configuration.md", "Config::load")
def test_the_cpp_fragments(reader, blocks):
    names = [
        "configuration",
        "runtime",
        "loop",
        "files",
        "gradients",
        "network",
        "checkpoint",
        "indexing",
    ]
    texts = {name: reader.take(block, "cpp") for name, block in zip(names, blocks, strict=True)}
    Path("fragments.cpp").write_text(CPP.format(**texts))
    weight = np.arange(6.0).reshape(2, 3)
    save_file({"fc.weight": weight}, "model.safetensors")

    output = run(f"c++ -std=c++20 fragments.cpp {LINK} && ./a.out 2>log")
    assert output == "fft by reference\nfc.weight (2, 3)\nepoch 3\n"
    x = np.array([1.0, 2, 3])
    expected = {
        "ones": np.ones((3, 4)),
        "filtered": np.fft.irfft(np.fft.rfft(np.linspace(1, 8, 8)) * np.linspace(1, 0, 5)),
        "stepped": x - 0.1 * np.sin(2 * x),
        "right": np.ones(64),
        "picked": [[3, 1], [-6, -4]],
        "clipped": [[1, 0, 3], [0, 5, 0]],
        "counts": [1, 0, 2],
    }
    for name, value in expected.items():
        np.testing.assert_allclose(np.load(f"{name}.npy"), value, err_msg=name)
    np.testing.assert_array_equal(np.load("out.npz")["twice"], weight * 2)
    np.testing.assert_array_equal(load_file("out.safetensors")["fc.weight"], weight)


def run_c(declarations, body, libraries=""):
    headers = "#include <stdio.h>\n#include <tenon/tenon.h>"
    Path("fragment.c").write_text(f"{headers}\n{declarations}\nint main(void) {{\n{body}\n}}\n")
    return run(f"cc -std=c99 -pedantic-errors fragment.c {LINK} {libraries} && ./a.out")


@runs("docs/embedding.md", "tenon_sqrt")
def test_the_c_fragment(reader, blocks):
    assert run_c("", reader.take(*blocks, "c")) == "[1.73205081 2.        ]\n"


@runs("docs/embedding.md", "tenon_queue")
def test_a_stream_of_your_own_on_the_double(reader, blocks, cuda_double):
    driver = """
        int cuInit(unsigned), cuDevicePrimaryCtxRetain(void**, int), cuCtxPushCurrent_v2(void*);
        int cuStreamCreate(void**, unsigned);
    """
    body = f"""
        void *context, *stream, *used;
        if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxPushCurrent_v2(context) ||
            cuStreamCreate(&stream, 1)) return 1;
        {reader.take(*blocks, "c")}
        if (tenon_runtime_queue(runtime, "cuda:0", &used) != TENON_OK) return 1;
        puts(used == stream ? "the same stream" : "another stream");
        tenon_runtime_release(runtime);
    """
    assert run_c(driver, body, "build/tests/cuda-double/libcuda.so") == "the same stream\n"
