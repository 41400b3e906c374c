"""Files: .npy, .npz and .safetensors."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeAlias

from tenon import _native
from tenon._native import Tensor
from tenon.typing import ArrayLike

Path: TypeAlias = str | bytes | os.PathLike[str]


class Archive(Mapping[str, Tensor]):
    """An open .npz or .safetensors file. Each tensor is read when it is asked for.

    Large .safetensors tensors are mapped. Pass `mapped=False` if another program may overwrite the
    file while they live. Writes to a tensor never reach the file.
    """

    def __init__(self, file: Path, *, mapped: bool = True) -> None:
        self._file: _native.Archive | None = _native.Archive(os.fsencode(file), mapped)
        self._names = dict.fromkeys(self._file.names())
        self.metadata: dict[str, str] = self._file.metadata()

    @property
    def files(self) -> list[str]:
        """The names, as NumPy's NpzFile has them."""
        return list(self)

    def close(self) -> None:
        """Tensors that have been read stay valid."""
        self._file = None

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise KeyError(name)
        if self._file is None:
            raise ValueError("the archive is closed")
        return self._file.load(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load(file: Path, *, mapped: bool = True) -> Any:
    """The Tensor in a .npy file, or an Archive for .npz and .safetensors."""
    path = os.fsencode(file)
    os.stat(path)  # For Python's own FileNotFoundError.
    if os.path.isfile(path) and not path.endswith(b".npy"):
        with open(path, "rb") as opened:
            if opened.read(6) != b"\x93NUMPY":
                return Archive(path, mapped=mapped)
    return _native.load(path)


def _with_suffix(file: Path, suffix: bytes) -> bytes:
    return os.fsencode(file).removesuffix(suffix) + suffix


def save(
    file: Path,
    arr: ArrayLike | Mapping[str, ArrayLike],
    *,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Writes a tensor as .npy, or tensors by name as .npz or .safetensors, as the name says.

    The file appears whole or not at all. As in NumPy, ".npy" is added to a tensor's file name.
    """
    path = os.fsencode(file)
    is_archive = path.endswith((b".npz", b".safetensors"))
    if isinstance(arr, Mapping) != is_archive:
        raise TypeError("save: .npz and .safetensors files take tensors by name, and no others do")
    if metadata is not None and not path.endswith(b".safetensors"):
        raise ValueError("save: only a .safetensors file has metadata")
    if not isinstance(arr, Mapping):
        save_as_numpy(path, arr)
    elif path.endswith(b".npz"):
        _native.save_npz(path, dict(arr), False)
    else:
        _native.save_safetensors(path, dict(arr), dict(metadata or {}))


def save_as_numpy(file: Path, arr: ArrayLike, allow_pickle: bool = False) -> None:
    _native.save(_with_suffix(file, b".npy"), Tensor(arr))


def _savez(file: Path, args: tuple[ArrayLike, ...], named: dict[str, Any], deflates: bool) -> None:
    unnamed = {f"arr_{place}": each for place, each in enumerate(args)}
    if twice := unnamed.keys() & named.keys():
        raise ValueError(f"savez: the name {min(twice)} is that of an unnamed tensor too")
    _native.save_npz(_with_suffix(file, b".npz"), named | unnamed, deflates)


def savez(file: Path, *args: ArrayLike, allow_pickle: bool = False, **kwds: ArrayLike) -> None:
    """As NumPy's. Nothing is ever pickled."""
    _savez(file, args, kwds, deflates=False)


def savez_compressed(
    file: Path, *args: ArrayLike, allow_pickle: bool = False, **kwds: ArrayLike
) -> None:
    """As `savez`, with each tensor deflated."""
    _savez(file, args, kwds, deflates=True)
