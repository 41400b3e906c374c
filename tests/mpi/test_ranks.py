"""The suites that every rank of a job runs."""

import re
import sys

import pytest
from launch import BUILD, HERE, run, run_python


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_the_python_suite_passes(ranks):
    suite = HERE / "ranks"
    pytest_words = ["-m", "pytest", "-qxrs", "-p", "no:cacheprovider", "--confcutdir", suite, suite]
    # 1000 is no multiple of a complex128, and cuts most of the suite's tensors in several.
    output = run(ranks, sys.executable, *pytest_words, TENON_MPI_CHUNK_BYTES="1000")
    assert len(re.findall(r"\d+ passed", output)) == ranks


@pytest.mark.parametrize("ranks", [2, 3])
def test_the_cpp_suite_passes(ranks):
    assert run(ranks, BUILD / "tests" / "mpi_cpp_test").count("All tests passed") == ranks


@pytest.mark.full
def test_messages_over_2_gib_arrive_whole():
    """It takes about 12 GiB. Each shard has over 2^31 elements, and so has an offset."""
    program = """
        import tenon
        from tenon import mpi

        mpi.init()
        rank, width, rows = mpi.rank(), 251, 2**31 // 251 + 1000
        pattern = tenon.arange(width, dtype="uint8")

        def check(x, row):
            assert x.shape == (rows, width) and x.size > 2**31
            assert all((part == row).all() for part in tenon.array_split(x, 256))

        mine = tenon.broadcast_to(pattern + rank, (rows, width)).copy()
        check(mpi.broadcast(mine, root=1), pattern + 1)
        check(mpi.all_reduce(mine), pattern + pattern + 1)
        whole = mpi.all_gather(mine)
        del mine
        check(whole[:rows], pattern)
        check(whole[rows:], pattern + 1)
        check(mpi.scatter(whole), pattern + rank)
        print("arrived")
    """
    # Copying through shared memory in turns takes minutes on a busy machine.
    output = run_python(2, program, limit=900, OMPI_MCA_btl_vader_single_copy_mechanism="cma")
    assert output.count("arrived") == 2
