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


@functools.cache
def _world() -> "Communicator":
    ranks: Communicator = native().world()
    return ranks


def ranks_of(comm: Comm | None) -> "Communicator":
    ranks: Communicator = _world() if comm is None else native().adopt(checked(comm).py2f())
    return ranks


def _mpi4pys_world() -> Any:
    """None, unless mpi4py is imported and MPI is running."""
    mpi4py = sys.modules.get("mpi4py.MPI")
    is_running = mpi4py is not None and mpi4py.Is_initialized() and not mpi4py.Is_finalized()
    return mpi4py.COMM_WORLD if mpi4py and is_running else None


def place_in(comm: Comm | None) -> tuple[int, int]:
    """The rank and the size. If the program has started MPI, one rank may ask alone."""
    if comm is None and not _world.cache_info().currsize:
        comm = _mpi4pys_world()
        # A process that is alone goes by `_world`, which checks that its launcher meant it to be.
        if comm is not None and comm.Get_size() == 1:
            comm = None
    if comm is None:
        return _world().rank(), _world().size()
    return checked(comm).Get_rank(), comm.Get_size()


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="backslashreplace").decode()


class Watch:
    """Around the checks of a collective's arguments, so that the other ranks hear of a failure."""

    __slots__ = ("_ranks",)

    def __init__(self, comm: Comm | None) -> None:
        self._ranks = ranks_of(comm)

    def __enter__(self) -> "Communicator":
        return self._ranks

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self._ranks.withdraw(described(error))


def _has_peers() -> bool:
    """Whether this program has used `tenon.mpi`, and is one of several ranks that still run MPI."""
    has_world = _world.cache_info().currsize > 0
    if not has_world and not _check_one_mpi.cache_info().currsize:
        return False
    if "mpi4py.MPI" not in sys.modules:
        return has_world and _world().size() > 1
    world = _mpi4pys_world()
    return world is not None and world.Get_size() > 1


@atexit.register
def _limit_the_wait() -> None:
    """After an uncaught exception a rank waits in MPI_Finalize for the others.

    They may be waiting for it where Tenon cannot tell them: in their first call on a communicator,
    or in a call of mpi4py's. The alarm then kills this rank, and so the launcher ends the job.
    It is registered at import, so that the program's own exit handlers run before the alarm is set.
    """
    if hasattr(sys, "last_value") and not hasattr(sys, "ps1") and _has_peers():
        import signal

        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(GRACE_SECONDS)
