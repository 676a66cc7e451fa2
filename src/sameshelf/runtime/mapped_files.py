"""A file of named entries, each a dataclass of arrays and frames. Reading it runs no code.

Numbers are mapped from the file, so a process pays only for those that it touches, and processes share them. The file
ends with a JSON header, and then that header's length.
"""

import dataclasses
import io
import json
import mmap
import os
import time
import weakref
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar, get_origin, get_type_hints

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sameshelf.errors import InputError
from sameshelf.files import written_whole

# No system maps a file in larger steps than the second.
ARRAY_ALIGNMENT, ENTRY_ALIGNMENT = 64, 1 << 16
LENGTH_BYTES = 8
# The steps in which the coarsest file system counts time.
CLOCK_SECONDS = 2
LAYOUT = "layout"

Array = NDArray[Any]
Whole = TypeVar("Whole")

# By an array's address and length, the longer array that it is the start of.
_WITH_ROOM: weakref.WeakValueDictionary[tuple[int, int], Array] = weakref.WeakValueDictionary()


def extended(array: Array, more: Array) -> Array:
    """The two end to end. An array that was stored with room is not copied, and its file stays as it is."""
    whole, end = _WITH_ROOM.pop((array.ctypes.data, len(array)), None), len(array) + len(more)
    if whole is None or len(whole) < end:
        return np.concatenate([array, more], dtype=array.dtype)
    whole[len(array) : end] = more
    return _start_of(whole, end)


def _start_of(whole: Array, length: int) -> Array:
    _WITH_ROOM[whole.ctypes.data, length] = whole
    return whole[:length]


def flattened(value: object) -> dict[str, Array]:
    """An entry as plain arrays, which can also travel between processes."""
    arrays: dict[str, Array] = {}

    def describe(part: Any, name: str) -> Any:
        if fields := _fields(type(part)):
            return {field: describe(getattr(part, field), f"{name}/{field}") for field in fields}
        if isinstance(part, pl.DataFrame):
            if all(column.dtype.is_numeric() and not column.has_nulls() for column in part):
                return {column.name: describe(column.to_numpy(), f"{name}/{column.name}") for column in part}
            part = np.frombuffer(part.write_ipc(None, compression="lz4").getbuffer(), np.uint8)
        if isinstance(part, np.ndarray):
            arrays[name] = np.ascontiguousarray(part)
            return None
        return part

    layout = json.dumps(describe(value, "")).encode()
    return arrays | {LAYOUT: np.frombuffer(layout, np.uint8)}


def _fields(kind: Any) -> dict[str, Any]:
    """The types of a dataclass's or named tuple's fields. Anything else has none."""
    return get_type_hints(kind) if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") else {}


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.entries: dict[str, Any] = {}

    def add(self, entry: str, arrays: Mapping[str, Array], growing: Collection[str] = ()) -> None:
        """`arrays` are `flattened`. Those of the `growing` fields get room to be `extended` by half."""
        start, places = self._skip_to(ENTRY_ALIGNMENT), {}
        for name, array in arrays.items():
            content, offset = array.reshape(-1).view(np.uint8).data, self._skip_to(ARRAY_ALIGNMENT) - start
            spare = len(array) // 2 if name.removeprefix("/").split("/")[0] in growing else 0
            self._file.write(content)
            # On most file systems, what is skipped takes no space.
            self._file.seek(spare * array.itemsize, os.SEEK_CUR)
            places[name] = offset, np.lib.format.dtype_to_descr(array.dtype), array.shape, spare, zlib.crc32(content)
        self.entries[entry] = start, self._file.tell(), places

    def _skip_to(self, multiple: int) -> int:
        return self._file.seek(-self._file.tell() % multiple, os.SEEK_CUR)


@contextmanager
def writing(path: Path, version: int) -> Iterator[Writer]:
    """The file is dated a moment back, and names that date. So its date tells whether anything has written to it."""
    with written_whole(path) as scratch:
        with scratch.open("wb") as file:
            yield (writer := Writer(file))
            stamp = (int(time.time()) // CLOCK_SECONDS - 1) * CLOCK_SECONDS
            header = json.dumps({"version": version, "stamp": stamp, "entries": writer.entries}).encode()
            file.write(header + len(header).to_bytes(LENGTH_BYTES, "little"))
            file.flush()
            os.fsync(file.fileno())
        os.utime(scratch, (stamp, stamp))


class MappedFile:
    """It keeps its content even if another file takes its place."""

    def __init__(self, path: Path, version: int) -> None:
        """The checksums are spared where the file is as `writing` left it."""
        try:
            with path.open("rb") as file:
                status = os.fstat(file.fileno())
                end = file.seek(-LENGTH_BYTES, os.SEEK_END)
                start = file.seek(end - int.from_bytes(file.read(), "little"))
                header = json.loads(file.read(end - start))
                if header["version"] != version:
                    raise InputError(f"{path}: has format {header['version']}, which this Sameshelf must make anew")
                self._entries = header["entries"]
                # Windows would let no run replace a file that is open.
                file.seek(0)
                self._source = file.read() if os.name == "nt" else os.dup(file.fileno())
            if isinstance(self._source, int):
                weakref.finalize(self, os.close, self._source)
            for entry in self._entries if status.st_mtime != header["stamp"] else ():
                self._arrays(entry, checks=True)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}: is damaged, or not a file of Sameshelf") from error

    def __contains__(self, entry: str) -> bool:
        return entry in self._entries

    def read(self, kind: type[Whole], entry: str) -> Whole:
        """Each reading has a mapping of its own, which ends with its arrays."""
        arrays = self._arrays(entry)
        whole: Whole = _rebuilt(kind, json.loads(arrays[LAYOUT].tobytes()), arrays, "")
        return whole

    def _arrays(self, entry: str, *, checks: bool = False) -> dict[str, Array]:
        """Writable, as Numba compiles anew for read-only arrays."""
        (start, end, places), arrays = self._entries[entry], {}
        content: mmap.mmap | bytearray
        if isinstance(self._source, int):
            content = mmap.mmap(self._source, end - start, access=mmap.ACCESS_COPY, offset=start)
        else:
            content = bytearray(memoryview(self._source)[start:end])
        for name, (offset, described, shape, spare, checksum) in places.items():
            size = int(np.prod(shape))
            whole = np.frombuffer(content, np.lib.format.descr_to_dtype(described), size + spare, offset)
            if checks and zlib.crc32(whole[:size].view(np.uint8).data) != checksum:
                raise ValueError(name)
            arrays[name] = _start_of(whole, size) if spare else whole.reshape(shape)
        return arrays


def _rebuilt(kind: Any, said: Any, arrays: Mapping[str, Array], name: str) -> Any:
    if fields := _fields(kind):
        return kind(**{field: _rebuilt(part, said[field], arrays, f"{name}/{field}") for field, part in fields.items()})
    if kind is pl.DataFrame:
        if said is None:
            return pl.read_ipc(io.BytesIO(arrays[name].data))
        return pl.DataFrame({column: arrays[f"{name}/{column}"] for column in said})
    if name in arrays:
        return arrays[name]
    return tuple(said) if get_origin(kind) is tuple else said
