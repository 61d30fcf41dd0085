"""Replacing some files of a folder, all of them or none, while the folder stays in place.

The new files are written to `.linclass-saving/new`. The old ones move to `.linclass-saving/old`,
and then the new ones move in. A list of the moves lets a swap that was cut short be undone.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from spacy_linclass.storage.locks import locked

STAGE = ".linclass-saving"


@contextmanager
def created_and_locked(folder: Path) -> Iterator[None]:
    """The folders that this creates are removed again if they stay empty."""
    real = Path(os.path.realpath(folder))
    created = [each for each in (real, *real.parents) if not each.exists()]
    real.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        real.mkdir(parents=True, exist_ok=True)  # the saver before this one may have failed
        try:
            yield
        finally:
            with suppress(OSError):
                for each in created:
                    each.rmdir()


class Stage:
    """Where new files wait inside a locked folder. Entering it undoes a killed process's swap."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / STAGE
        self.new, self._old = self.root / "new", self.root / "old"
        self._journal = self.root / "journal.json"

    def __enter__(self) -> "Stage":
        self._clear()
        self.root.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def swap(self, outgoing: Sequence[Path], incoming: Sequence[Path]) -> None:
        """The paths are relative, and move in the order given. A folder moves whole."""
        draft = self._journal.with_suffix(".partial")
        draft.write_text(json.dumps([list(map(str, names)) for names in (outgoing, incoming)]))
        draft.replace(self._journal)
        for name in outgoing:
            _move(self.folder / name, self._old / name)
        for name in incoming:
            _move(self.new / name, self.folder / name)
        self._journal.unlink()
        for name in outgoing:
            self._remove_empty_parents(name)

    def _clear(self) -> None:
        if self._journal.exists():
            outgoing, incoming = json.loads(self._journal.read_text())
            for name in reversed(incoming):
                if not (self.new / name).exists() and (self.folder / name).exists():
                    _move(self.folder / name, self.new / name)
            for name in reversed(outgoing):
                if os.path.lexists(self._old / name):
                    _move(self._old / name, self.folder / name)
            self._journal.unlink()
        if self.root.exists():
            shutil.rmtree(self.root)

    def _remove_empty_parents(self, name: Path) -> None:
        with suppress(OSError):
            for parent in name.parents[:-1]:
                (self.folder / parent).rmdir()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
