"""Encodings on disk, so that a text is encoded once however often its teacher is asked."""

import os
import sqlite3
import warnings
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path

import numpy as np

from spacy_linclass.linear.arrays import Floats


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spacy-linclass"


class EncodingCache:
    """One encoder's matrices, by a hash of what was encoded. The texts themselves are not kept."""

    def __init__(self, encoder: str) -> None:
        file = cache_folder() / f"{_digest(encoder).hex()}.sqlite"
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._table = _opened(file)
        except (OSError, sqlite3.Error) as error:
            warnings.warn(f"Encodings cannot be kept in {file}: {error}.", stacklevel=2)
            self._table = _opened("")  # a temporary file

    def __contains__(self, key: str) -> bool:
        found = self._table.execute("SELECT 1 FROM encodings WHERE key = ?", [_digest(key)])
        return found.fetchone() is not None

    def __getitem__(self, key: str) -> Floats:
        query = "SELECT width, data FROM encodings WHERE key = ?"
        width, data = self._table.execute(query, [_digest(key)]).fetchone()
        return np.frombuffer(data, "<f2").reshape(-1, width).astype(np.float32)

    def update(self, matrices: Mapping[str, Floats]) -> None:
        """They are on disk when this returns, so an interrupted run loses only its last batch."""
        rows = [(_digest(k), x.shape[1], x.astype("<f2").tobytes()) for k, x in matrices.items()]
        with self._table:
            self._table.executemany("REPLACE INTO encodings VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        with self._table:
            self._table.execute("DELETE FROM encodings")


def _opened(file: Path | str) -> sqlite3.Connection:
    table = sqlite3.connect(file, timeout=60, check_same_thread=False)
    table.execute("CREATE TABLE IF NOT EXISTS encodings (key BLOB PRIMARY KEY, width, data)")
    return table


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
