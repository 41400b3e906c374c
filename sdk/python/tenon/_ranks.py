"""What `tenon.mpi` stands on: its native module, communicators, and the failure of one rank."""

import atexit
import functools
import importlib
import sys
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from tenon._mpi import Communicator

GRACE_SECONDS = 10


class Comm(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...
    def Get_rank(self) -> int: ...
    def Get_size(self) -> int: ...


@functools.cache
def native() -> Any:
    try:
        return importlib.import_module("tenon._mpi")
    except ModuleNotFoundError:
        raise ImportError(
            "tenon.mpi: this Tenon was built without MPI; install one (on Debian, libopenmpi-dev "
            "and openmpi-bin) and build Tenon again"
        ) from None
    except ImportError as error:
        raise ImportError(
            f"tenon.mpi: the MPI that Tenon was built with is missing: {error}"
        ) from None


@functools.cache
def _check_one_mpi(mpi4py: Any) -> None:
    """A handle means nothing to another MPI."""
    own, other = (
        version.rstrip("\0").splitlines()[0]
        for version in (native().library_version(), mpi4py.Get_library_version())
    )
    if own != other:
        raise ImportError(f"tenon.mpi: Tenon uses {own!r}, but mpi4py uses {other!r}")


def checked(comm: Comm) -> Comm:
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py is None or not issubclass(type(comm), mpi4py.Comm):
        raise TypeError(f"expected an mpi4py communicator or None, got {type(comm).__name__}")
    _check_one_mpi(mpi4py)
    if not mpi4py.Is_initialized() or mpi4py.Is_finalized():
        raise ValueError("MPI has not been started, or has ended")
    if comm == mpi4py.COMM_NULL:
        raise ValueError("expected a communicator, got COMM_NULL")
    return comm


def ranks_of(comm: Comm | None) -> "Communicator":
    ranks: Communicator = native().world() if comm is None else native().adopt(checked(comm).py2f())
    return ranks


class Watch:
    """A block whose failure the other ranks hear of, in the collective that they call next."""

    __slots__ = ("_begun", "_ranks")

    def __init__(self, comm: Comm | None) -> None:
        self._ranks = ranks_of(comm)

    def __enter__(self) -> "Communicator":
        self._begun = self._ranks.begin_together()
        return self._ranks

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            message = f"{type(error).__name__}: {error}".encode(errors="backslashreplace").decode()
            self._ranks.fail_together(self._begun, message)


@atexit.register
def _limit_the_wait() -> None:
    """After an uncaught exception a rank waits in MPI_Finalize for the others.

    They may be waiting for it where Tenon cannot tell them: in their first call on a communicator,
    or in a call of mpi4py's. The alarm then kills this rank, and so the launcher ends the job.
    """
    if not hasattr(sys, "last_value") or hasattr(sys, "ps1"):
        return
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py is None:
        may_wait = "tenon._mpi" in sys.modules
    else:
        is_running = mpi4py.Is_initialized() and not mpi4py.Is_finalized()
        may_wait = is_running and mpi4py.COMM_WORLD.Get_size() > 1
    if may_wait:
        import signal

        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(GRACE_SECONDS)
