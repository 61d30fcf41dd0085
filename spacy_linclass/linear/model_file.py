"""The model file: versioned msgpack with a checksum, and never a pickle."""

import math
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from srsly import msgpack

from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.limits import MAX_CELLS

NAME = "model"
"""The file's, in its component's folder."""

FORMAT = "spacy-linclass"
VERSION = 3
"""Each version has only added keys, which an earlier reader would pass over or misread."""


def dump(content: dict[str, Any]) -> bytes:
    body = msgpack.dumps(content, use_bin_type=True)
    envelope = {"format": FORMAT, "version": VERSION, "crc32": zlib.crc32(body), "body": body}
    return bytes(msgpack.dumps(envelope, use_bin_type=True))


def load(data: bytes) -> Any:
    envelope = _unpack(data)
    if not isinstance(envelope, dict) or envelope.get("format") != FORMAT:
        raise ValueError(f"it is not a {FORMAT} model file")
    version, body = envelope.get("version"), envelope.get("body")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"it has format version {version}, and this release reads up to version {VERSION}. "
            f"Upgrade {FORMAT}"
        )
    if (
        version not in range(1, VERSION + 1)
        or not isinstance(body, bytes)
        or zlib.crc32(body) != envelope.get("crc32")
    ):
        raise ValueError("it is damaged: its content does not match its checksum")
    return _unpack(body)


def write(file: Path, data: bytes) -> None:
    """An interrupted save leaves the earlier file whole, and two at once do not mix."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=file.parent) as scratch:
        partial = Path(scratch, file.name)
        partial.write_bytes(data)
        if file.exists():
            if not file.stat().st_mode & stat.S_IWUSR:
                raise PermissionError(f"{file} is read-only. Make it writable, or save elsewhere.")
            shutil.copymode(file, partial)
        partial.replace(file)


@contextmanager
def reading(data: bytes, what: str) -> Iterator[Any]:
    """The file's content. Whatever the block finds wrong with it becomes one ValueError."""
    try:
        yield load(data)
    except ValueError as error:
        raise ValueError(f"Cannot load {what}: {str(error).rstrip('.')}.") from error
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"Cannot load {what}: it is damaged ({error!r}).") from error


def _unpack(data: bytes) -> Any:
    # Not srsly.msgpack_loads, which leaves the garbage collector off after an error.
    try:
        return msgpack.loads(data, raw=False)
    except Exception as error:
        raise ValueError(f"it is truncated, damaged or not a {FORMAT} model file") from error


def pack_matrix(matrix: Floats) -> dict[str, bytes]:
    """A bit for each cell, and the values that are not zero. Most weights are."""
    is_set = matrix != 0
    return {
        "is_set": np.packbits(is_set).tobytes(),
        "values": matrix[is_set].astype("<f4").tobytes(),
    }


def unpack_matrix(packed: dict[str, bytes], *shape: int) -> Floats:
    bits = np.frombuffer(packed["is_set"], dtype=np.uint8)
    values = np.frombuffer(packed["values"], dtype="<f4")
    size = math.prod(shape)
    if size > MAX_CELLS:
        raise ValueError(f"it has a table of more than {MAX_CELLS:,} cells")
    if len(bits) != (size + 7) // 8:
        raise ValueError("its weights do not match its features and labels")
    is_set = np.unpackbits(bits, count=size).view(bool).reshape(shape)
    if np.count_nonzero(is_set) != len(values) or not np.isfinite(values).all():
        raise ValueError("its weights are incomplete or not finite")
    matrix = np.zeros(shape, dtype=np.float32)
    matrix[is_set] = values
    return matrix
