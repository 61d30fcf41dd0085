"""spaCy's four serialisers, over one model file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from spacy.pipeline import Pipe

from spacy_linclass.linear import model_file

C = TypeVar("C", bound="SavedPipe")

MODEL_FILE = "model"


class SavedPipe(Pipe):
    name: str

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return model_file.dump(self._to_dict())

    def from_bytes(self: C, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> C:
        return self._load(bytes_data, "these bytes")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        # An interrupted save must leave the earlier file whole.
        partial = folder / f"{MODEL_FILE}.partial"
        partial.write_bytes(self.to_bytes())
        partial.replace(folder / MODEL_FILE)

    def from_disk(self: C, path: str | Path, *, exclude: Iterable[str] = ()) -> C:
        file = Path(path) / MODEL_FILE
        return self._load(file.read_bytes(), str(file))

    def _to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, content: dict[str, Any]) -> None:
        """Assign attributes and mutate none, so that a failed load can be undone."""
        raise NotImplementedError

    def _load(self: C, data: bytes, source: str) -> C:
        before = dict(vars(self))
        try:
            self._restore(model_file.load(data))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            vars(self).update(before)
            reason = (
                str(error).rstrip(".")
                if isinstance(error, ValueError)
                else f"it is damaged ({error!r})"
            )
            raise ValueError(f"Cannot load {self.name!r} from {source}: {reason}.") from error
        return self
