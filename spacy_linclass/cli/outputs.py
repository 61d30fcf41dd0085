"""The file that a command writes: its form, and what it may replace."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy_linclass.formats.files import NOT_TEXT
from spacy_linclass.reviewing.filled_in import is_filled_in
from spacy_linclass.storage import files

OTHER_ENDINGS = {"htm": "html", "ndjson": "jsonl"}


def form_of(to: str | None, output: Path | None) -> str:
    """What --to names, or else the ending. It is empty if there is neither."""
    name = (to or (output.suffix[1:] if output else "")).lower()
    return OTHER_ENDINGS.get(name, name)


def check_output(output: Path | None, data: Path, *other_inputs: str | Path | None) -> None:
    """Before the work."""
    if output and (ending := output.suffix.lower()) in (*NOT_TEXT, ".xlsx"):
        raise ValueError(f"A {ending} file cannot be written. A spreadsheet opens a .csv file.")
    files.check_output(output, data, *map(Path, filter(None, other_inputs)))
    _check_not_filled_in(output)


def write(pieces: Iterable[str], output: Path | None) -> None:
    def checked_at_the_end() -> Iterator[str]:
        yield from pieces
        _check_not_filled_in(output)  # someone may have saved it during the work

    files.write(checked_at_the_end(), output)


def _check_not_filled_in(output: Path | None) -> None:
    if output and output.exists() and not files.is_stream(output) and is_filled_in(output):
        raise ValueError(
            f"{output} is a review's sheet that has been filled in or edited, so it is not "
            "replaced. Give another name, or move it away first."
        )
