"""The categories that a teacher is to give, with their descriptions."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from spacy_linclass.data.categories import clean_label, true_labels
from spacy_linclass.data.origin import Origin, origin_of
from spacy_linclass.formats.files import read_lines

Labels = str | Path | Sequence[Any] | Mapping[Any, str]
"""A file with one on each line and an optional `: description`; their names; or both as a dict."""

TABLES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx")


def read_categories(labels: Labels | None) -> dict[Any, str]:
    if not isinstance(labels, str | Path):
        return dict(labels) if isinstance(labels, Mapping) else dict.fromkeys(labels or (), "")
    if Path(labels).suffix.lower() in TABLES:  # whose header, quotes or brackets would be names
        raise ValueError(
            f"{labels} must be plain text, with a category on each line and an optional "
            "`: description`. Save it so, as a .txt file."
        )
    categories: dict[str, str] = {}
    for number, line in enumerate(read_lines(Path(labels)), start=1):
        # A colon with no space after it is part of the name, as in topic:other.
        name, description, *_ = [*re.split(r":(?:\s+|$)", line, maxsplit=1), ""]
        if (name := clean_label(name)) in categories or (line and not name):
            problem = f"names {name!r} again" if name else "has no name before its colon"
            raise ValueError(f"{Origin(str(labels), number)} {problem}.")
        categories |= {name: description} if name else {}
    if not categories:
        raise ValueError(f"{labels} is empty. Give it a category on each line.")
    return categories


def categories_for(docs: Sequence[Doc], listed: Mapping[str, str]) -> dict[str, str]:
    """Those that are listed, if there are any, and else those of the Docs."""
    for number, doc in enumerate(docs if listed else (), start=1):
        if strangers := set(true_labels(doc.cats)) - listed.keys():
            origin = origin_of(doc, number)
            place = origin if origin.file else f"Text {origin.id}"
            raise ValueError(
                f"{place} has the label {min(strangers)!r}, which is not among --labels. Add it "
                "there, or mend the row."
            )
    return dict(listed) or dict.fromkeys(sorted({x for doc in docs for x in doc.cats}), "")
