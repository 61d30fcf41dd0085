"""Tasks for Label Studio to import, and the labelling config that fits them.

Offsets count characters, an emoji as one, as the converters in Label Studio's SDK do. Answers go
under `predictions`, which no reader takes for gold.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import DIGITS

Task = dict[str, Any]
Chosen = tuple[Sequence[str], float | None]
"""One categorizer's labels for a text, and its confidence."""

TEXT, ENTITIES = "text", "entities"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
JSON = json.JSONEncoder(ensure_ascii=False)


class Choices(NamedTuple):
    """The categories of one categorizer."""

    title: str
    labels: Sequence[str]
    is_exclusive: bool


class Interface(NamedTuple):
    """What the annotator sees, and can choose from."""

    categorizers: Sequence[Choices]
    entity_labels: Sequence[str]
    notes: Sequence[tuple[str, str]] = ()
    """Keys of a task's data to show below the rest, each with its heading."""

    def config(self) -> str:
        view = Element("View")
        if self.entity_labels:
            spans = SubElement(view, "Labels", name=ENTITIES, toName=TEXT)
            spans.extend([_option("Label", label) for label in self.entity_labels])
        SubElement(view, "Text", name=TEXT, value=f"${TEXT}")
        for name, each in zip(self._controls(), self.categorizers, strict=True):
            if self.categorizers[1:]:
                SubElement(view, "Header", value=_literal(each.title))
            choice = "single" if each.is_exclusive else "multiple"
            choices = SubElement(view, "Choices", name=name, toName=TEXT, choice=choice)
            choices.extend([_option("Choice", label) for label in each.labels])
        for key, heading in self.notes:
            SubElement(view, "Header", value=heading)
            SubElement(view, "Text", name=key, value=f"${key}")
        indent(view)
        return _with_checksum(tostring(view, encoding="unicode"))

    def task(
        self,
        data: Mapping[str, Any],
        chosen: Sequence[Chosen],
        mentions: Mapping[Mention, float | None],
        confidence: float | None = None,
    ) -> Task:
        """The prediction's score is the lowest confidence: of an answer, or in the whole text."""
        answers: list[tuple[str, str, dict[str, Any], float | None]] = [
            (name, "choices", {"choices": list(labels)}, score)
            for name, (labels, score) in zip(self._controls(), chosen, strict=True)
            if labels
        ]
        for span, score in mentions.items():
            place = {"start": span.start, "end": span.end, TEXT: data[TEXT][span.start : span.end]}
            answers.append((ENTITIES, "labels", place | {"labels": [span.label]}, score))
        results = [
            {"id": f"r{n}", "from_name": name, "to_name": TEXT, "type": kind, "value": value}
            | _scored(score)
            for n, (name, kind, value, score) in enumerate(answers, start=1)
        ]
        scores = [confidence, *(score for _, score in chosen), *mentions.values()]
        lowest = min((score for score in scores if score is not None), default=None)
        prediction = {"model_version": "linclass", **_scored(lowest), "result": results}
        return {"data": data, "predictions": [prediction]}

    def _controls(self) -> list[str]:
        """Not the components' own names, which may be taken, or hold signs that mean something."""
        n = len(self.categorizers)
        return ["label"] if n == 1 else [f"label_{number + 1}" for number in range(n)]


def json_array(batches: Iterable[Iterable[Task]]) -> Iterator[str]:
    """A piece for each batch, and a line for each task."""
    yield "["
    separator = "\n"
    for batch in batches:
        if lines := ",\n".join(map(JSON.encode, batch)):
            yield separator + lines
            separator = ",\n"
    yield "\n]\n"


def is_unedited(config: str) -> bool:
    """Whether this is a config of ours, just as it was written."""
    return config == _with_checksum(config.rpartition("\n<!--")[0])


def _with_checksum(xml: str) -> str:
    checksum = zlib.crc32(xml.encode())
    return (
        f"{xml}\n<!-- linclass replaces this file only while it is unedited: {checksum:08x} -->\n"
    )


def _option(tag: str, label: str) -> Element:
    """The value is what is shown. An alias, if there is one, is what a result holds."""
    shown = _literal(label)
    return Element(tag, {"value": shown} | ({} if shown == label else {"alias": label}))


def _literal(value: str) -> str:
    """In a value, $name is a variable, and there is no escape. A full-width sign is only a sign."""
    if NOT_IN_XML.search(value):
        raise ValueError(
            f"{value!r} has a character that XML cannot hold, so there can be no config for Label "
            "Studio. Rename it in the training data."
        )
    return value.replace("$", "\N{FULLWIDTH DOLLAR SIGN}")


def _scored(score: float | None) -> dict[str, float]:
    return {} if score is None else {"score": round(score, DIGITS)}
