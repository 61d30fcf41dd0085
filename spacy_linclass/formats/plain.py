"""Plain text: without labels, or with the name of each file's folder as its label."""

import posixpath
from collections.abc import Iterator

from spacy_linclass.data.categories import as_cats
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.format import Certainty, Format
from spacy_linclass.formats.inline import without_tags
from spacy_linclass.formats.source import Source


def read_plain(source: Source) -> Iterator[Record]:
    """Tags of the `fields` are taken out, so that tagged files can be tagged afresh."""
    for origin, text in source.pieces():
        yield Record(origin, without_tags(text, source.options.fields or ()))


def folders_of(source: Source) -> dict[str, list[str]]:
    """The folders that each file is in, below those that all of them share."""
    parents = {name: posixpath.dirname(name.lstrip("/")) for name in source.all_texts}
    shared = posixpath.commonpath(list(parents.values()) or [""])
    return {
        name: [part for part in parent.removeprefix(shared).split("/") if part]
        for name, parent in parents.items()
    }


def read_folders(source: Source) -> Iterator[Record]:
    folders = folders_of(source)
    if deep := next((name for name in folders if len(folders[name]) > 1), None):
        problem = f"the label is the outer folder {folders[deep][0]!r}"
        warn(Origin(deep), DOUBTS, f"{problem}. For the inner one, give that outer folder as data")
    for name, text in source.all_texts.items():
        yield Record(Origin(name), text, as_cats(folders[name][:1]) or None)


def folders_certainty(source: Source) -> Certainty:
    if not (source.needs_labels and source.is_collection):
        return Certainty.NO
    labels = {folders[0] for folders in folders_of(source).values() if folders}
    return Certainty.LIKELY if len(labels) > 1 else Certainty.NO


FORMATS = [
    Format(
        "folders", "a folder for each label", read_folders, folders_certainty, reads_folders=True
    ),
    Format(
        "text",
        "plain text",
        read_plain,
        lambda _: Certainty.POSSIBLE,
        options=("lines",),
        reads_folders=True,
    ),
]
