"""What a user, and a trained model, say about how to read a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy_linclass.data.cells import Columns
from spacy_linclass.formats.columns import as_list, plain_name

COLUMN_OPTIONS = ("text_column", "label_column", "feature_column", "id_column", "delimiter")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file: a field for each flag of the command. What is None is recognised."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | int | Sequence[str | int] | None = None
    feature_column: str | int | Sequence[str | int] | None = None
    id_column: str | int | None = None
    label_column: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    label_separator: str | None = None
    fields: Sequence[str] | None = None
    lines: bool | None = None
    offsets: str | None = None
    sheet: str | int | None = None
    spans_key: str | None = None
    keep_unlabelled: bool = False
    """Whether rows without a label become Docs without gold, in place of being left out."""
    corrections: str | Path | Sequence[str | Path] | None = None
    """Sheets of a review, to apply to the gold."""

    def __post_init__(self) -> None:
        if isinstance(self.fields, str):  # as the flag takes them: "speaker,stime"
            names = [name.strip() for name in self.fields.split(",") if name.strip()]
            object.__setattr__(self, "fields", names or None)


def sheets_of(options: ReadOptions) -> list[Path]:
    given = options.corrections or ()
    return [Path(given)] if isinstance(given, str | Path) else list(map(Path, given))


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass(frozen=True)
class Training:
    """What a model knows of the data that it was trained on."""

    columns: Columns = field(default_factory=Columns)
    labels: frozenset[str] = frozenset()
    label_column: str | None = None
    found_separator: bool = False
    """Whether its label separator was found, and not given."""


@dataclass(frozen=True)
class Request:
    """All that bears on a plan, besides the data."""

    options: ReadOptions
    needs_labels: bool
    training: Training = Training()
    recalled: tuple[str, ...] = ()
    """The options that come from training. Each holds only if the file has what it names."""
    has_pool: bool = False
    """Whether a row whose label cells are all empty is still to be labelled, and never "none"."""

    @property
    def text_columns(self) -> list[str | int]:
        """Those that are asked for. A model of one column insists on none."""
        text, features = self.training.columns
        return as_list(self.options.text_column) or list(text if text[1:] or features else ())

    @property
    def feature_columns(self) -> list[str | int]:
        """The model's, and any others that were given."""
        own = self.training.columns.features
        given = as_list(self.options.feature_column)
        return [*own, *(x for x in given if plain_name(x) not in map(plain_name, own))]

    def is_given(self, option: str) -> bool:
        return getattr(self.options, option) not in (None, [], ()) and option not in self.recalled
