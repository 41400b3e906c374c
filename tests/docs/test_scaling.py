"""Jobs under mpirun. tests/mpi/CMakeLists.txt has the settings that keep them on this machine."""

from pathlib import Path

import pytest
from blocks import runs
from reader import need_built, run

PAGE = "docs/scaling.md"


@pytest.fixture(autouse=True)
def _needs_mpi():
    need_built("lib/libtenon_mpi.so")


@runs(PAGE, "mpi.init()", "mpi::init()", "adopt(", "find_package")
def test_the_walk_is_the_same_for_any_ranks_and_in_both_languages(reader, blocks):
    python, walk, adopt, cmake = blocks
    spread = reader.python(python)
    # 400 unit steps; the variance of 1,000 samples has a relative error of sqrt(2 / 1000).
    assert float(spread) == pytest.approx(400, rel=4 * 0.045)
    assert reader.python(python, ranks=3) == spread

    Path("app.cpp").write_text(f"""
        #define OMPI_SKIP_MPICXX
        #include <mpi.h>
        #include <cstdio>
        #include <tenon/mpi.hpp>
        #include <tenon/tenon.hpp>
        int count_ranks() {{
          {reader.take(adopt, "cpp")}
          return comm.size();
        }}
        int main() {{
          {reader.take(walk, "cpp")}
          const int ranks = count_ranks();
          if (comm.rank() == 0) std::printf("%d %.6f\\n", ranks, spread);
        }}
    """)
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(app C CXX)
        add_executable(app app.cpp)
        {reader.take(cmake, "cmake")}
        find_package(MPI REQUIRED COMPONENTS C)
        target_link_libraries(app PRIVATE MPI::MPI_C)
    """)
    run("cmake -B app -DCMAKE_PREFIX_PATH=$PWD/build && cmake --build app")
    assert run("mpirun -n 2 app/app") == f"2 {spread}"


@runs(PAGE, "mpi4py", "average_gradients")
def test_training_gives_the_same_weights_for_any_ranks(reader, blocks):
    communicator, training = blocks
    before = """
from tenon import mpi, nn, optim
assert ranks.tolist() == [mpi.size()] * 3
nn.manual_seed(mpi.rank())
model = nn.Linear(4, 2).to("float64")
optimizer = optim.SGD(model.parameters(), lr=0.5)
batches = [(x, (x[:, 0] > 0).astype("int64")) for x in tenon.randn(tenon.rng(0), (5, 7, 4))]
"""
    after = "if mpi.rank() == 0: print(model.weight.detach().round(6), model.weight.grad.any())"
    alone = reader.python(communicator, before, training, after)
    assert alone.endswith("True\n")
    assert reader.python(communicator, before, training, after, ranks=2) == alone


@runs(PAGE, "expected the same shape")
def test_the_message_for_shapes_that_differ(reader, blocks):
    program = """
import tenon
from tenon import mpi
mpi.init()
try:
    mpi.all_reduce(tenon.ones((3, 5 if mpi.rank() == 2 else 4)))
except ValueError as error:
    if mpi.rank() == 0:
        print(error)
"""
    reader.shows(*blocks, reader.python(program, ranks=3))


@pytest.mark.full
@runs(PAGE, "ensemble_mpi")
def test_the_examples_write_their_checkpoints(reader, blocks):
    assert "2 rank(s) on cpu-tbb, agrees" in reader.shell(*blocks)
    assert {file.stem for file in Path().glob("*.safetensors")} == {"ensemble", "digits"}
