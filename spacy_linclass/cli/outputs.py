"""The file that a command writes: its form, and what it may replace."""

import sys
from collections.abc import Iterable, Iterator
from os.path import realpath
from pathlib import Path

from spacy_linclass.cli.messages import say
from spacy_linclass.formats.files import NOT_TEXT
from spacy_linclass.formats.label_studio_tasks import is_unedited
from spacy_linclass.reviewing.filled_in import is_filled_in
from spacy_linclass.storage import files

OTHER_ENDINGS = {"htm": "html", "ndjson": "jsonl"}
LABEL_STUDIO = "label-studio"


def form_of(to: str | None, output: Path | None) -> str:
    """What --to names, or else the ending. It is empty if there is neither."""
    name = (to or (output.suffix[1:] if output else "")).lower()
    return OTHER_ENDINGS.get(name, name)


def check_output(
    output: Path | None, data: Path, *other_inputs: str | Path | None, form: str | None = None
) -> None:
    """Before the work. Label Studio's tasks also need room for the config beside them."""
    if output and (ending := output.suffix.lower()) in (*NOT_TEXT, ".xlsx"):
        raise ValueError(f"A {ending} file cannot be written. A spreadsheet opens a .csv file.")
    files.check_output(output, data, *map(Path, filter(None, other_inputs)))
    _check_not_filled_in(output)
    if form == LABEL_STUDIO and output and (file := _config_beside(output)):
        if output.suffix.lower() == file.suffix or realpath(file) == realpath(output):
            raise ValueError(f"{file} is for the labelling config. Give the tasks a .json file.")
        check_output(file, data, *other_inputs)
        _check_unedited(file)


def write(pieces: Iterable[str], output: Path | None) -> None:
    def checked_at_the_end() -> Iterator[str]:
        yield from pieces
        _check_not_filled_in(output)  # someone may have saved it during the work

    files.write(checked_at_the_end(), output)


def write_tasks(tasks: Iterable[str], config: str, output: Path | None) -> None:
    """The config goes beside the tasks' file or, if they have none, to standard error."""
    write(tasks, output)
    if file := _config_beside(output):
        _check_unedited(file)  # someone may have saved it during the work
        files.write([config], file)
        say(f"Wrote {file}, the labelling config for Label Studio.")
    else:
        say("The labelling config for Label Studio:")
        sys.stderr.write(config)  # `say` would put escapes in the labels


def _config_beside(output: Path | None) -> Path | None:
    return output.with_suffix(".xml") if output and not files.is_stream(output) else None


def _check_unedited(file: Path) -> None:
    if file.exists() and not (file.is_file() and is_unedited(file.read_text("utf-8", "replace"))):
        raise ValueError(
            f"The labelling config would replace {file}, which has been edited or is not ours. "
            "Give the tasks another name, or move it away first."
        )


def _check_not_filled_in(output: Path | None) -> None:
    if output and output.exists() and not files.is_stream(output) and is_filled_in(output):
        raise ValueError(
            f"{output} is a review's sheet that has been filled in or edited, so it is not "
            "replaced. Give another name, or move it away first."
        )
