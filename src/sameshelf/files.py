"""Reading files within a size limit, and writing them whole or not at all."""

import errno
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from zlib_ng import gzip_ng, zlib_ng

from sameshelf.errors import InputError, SameshelfError

GZIP_MAGIC = b"\x1f\x8b"
MEGABYTE = 1 << 20
BEST_GZIP_RATIO = 1032


def content_suffix(path: Path) -> str:
    """The suffix that tells the format: `.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def content_stem(path: Path) -> str:
    """The name without the suffixes of its format and its packing."""
    inner = Path(path.stem)
    is_zipped_file = path.suffix.lower() == ".zip" and inner.suffix.lower() in (".csv", ".tsv", ".txt", ".xml", ".json")
    return inner.stem if is_zipped_file or path.suffix.lower() == ".gz" else path.stem


def too_large(name: str, limit: int, other_cause: str = "") -> InputError:
    return InputError(f"{name}: larger than the limit of {limit // MEGABYTE:,} MB unpacked{other_cause}")


def read_unpacked(path: Path, limit: int, name: str | None = None) -> bytes:
    """The file's bytes, gunzipped if need be. Stops as soon as they pass `limit`. Errors call the file `name`."""
    name = name or str(path)
    chunks: list[bytes] = []
    size = 0
    try:
        with path.open("rb") as file:
            is_packed, stored = file.peek(2)[:2] == GZIP_MAGIC, path.stat().st_size
            if stored > limit:
                raise too_large(name, limit)
            if is_packed and limit < _size_in_trailer(file, stored) <= BEST_GZIP_RATIO * stored:
                raise too_large(name, limit, ", or the gzip file is cut short")
            # More than twice as fast as the standard library's.
            stream = gzip_ng.GzipFile(fileobj=file) if is_packed else file
            while chunk := stream.read(4 * MEGABYTE if is_packed or chunks else max(stored, MEGABYTE)):
                size += len(chunk)
                if size > limit:
                    raise too_large(name, limit)
                chunks.append(chunk)
    except (EOFError, zlib_ng.error, gzip_ng.BadGzipFile) as error:  # type: ignore[misc]
        raise InputError(f"{name}: the gzip file is damaged or cut short") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    return b"".join(chunks)


def _size_in_trailer(file: IO[bytes], stored: int) -> int:
    """A gzip file's last four bytes give its unpacked size, less any multiple of 4 GB. A pipe has no size."""
    if stored < 4:
        return 0
    file.seek(stored - 4)
    size = int.from_bytes(file.read(4), "little")
    file.seek(0)
    return size


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise SameshelfError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    """A nameless file, which leaves nothing behind even after a kill."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = "free some space, or set TMPDIR to another folder"
        raise SameshelfError(f"{tempfile.gettempdir()}: no room for working files; {advice}") from error
