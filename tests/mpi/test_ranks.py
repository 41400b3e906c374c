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
    """It takes about 13 GiB. Each shard is over 2^31 bytes and elements, and so is an offset."""
    program = """
        import tenon
        from tenon import mpi

        mpi.init()
        rank, width, rows = mpi.rank(), 251, 2**31 // 251 + 1000
        pattern = tenon.arange(width, dtype="uint8")

        def filled(row):
            return tenon.broadcast_to(row, (rows, width)).copy()

        def check(x, row):
            assert x.shape == (rows, width) and x.nbytes > 2**31
            assert all((part == row).all() for part in tenon.array_split(x, 64))
            tenon.empty_cache()

        check(mpi.broadcast(filled(pattern) if rank == 1 else None, root=1), pattern)
        check(mpi.all_reduce(filled(pattern + rank)), pattern + pattern + 1)
        whole = mpi.all_gather(filled(pattern + rank))
        check(whole[:rows], pattern)
        check(whole[rows:], pattern + 1)
        whole = whole if rank == 0 else None
        mine = mpi.scatter(whole)
        del whole
        check(mine, pattern + rank)
        del mine
        total = mpi.all_reduce(tenon.full(2**28 + 7, rank + 1.0))
        assert total.nbytes > 2**31 and total.min() == 3 == total.max()
        print("arrived")
    """
    assert run_python(2, program, limit=900).count("arrived") == 2
