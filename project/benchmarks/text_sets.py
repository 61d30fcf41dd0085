"""Readers for the public text categorization sets, which docs/benchmarks/README.md lists."""

import csv
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Row = tuple[str, list[str]]
"""A text and its true labels."""

Predictor = Callable[[list[str]], NDArray[Any]]
"""Gives texts by labels: probabilities, or true where a label is predicted."""


@dataclass(frozen=True)
class TextSet:
    """The splits of one public set."""

    train: list[Row]
    test: list[Row]
    dev: list[Row] = field(default_factory=list)
    """Given only where the task needs a threshold."""

    @property
    def labels(self) -> list[str]:
        return sorted({label for _, labels in self.train for label in labels})

    @property
    def is_multilabel(self) -> bool:
        return any(len(labels) != 1 for _, labels in self.train)


def texts_of(rows: list[Row]) -> list[str]:
    return [text for text, _ in rows]


def indicators(rows: list[Row], labels: list[str]) -> NDArray[np.bool_]:
    return np.array([[label in true for label in labels] for _, true in rows])


def lines(path: Path, encoding: str = "utf-8") -> list[str]:
    with path.open(encoding=encoding) as file:
        return [line.rstrip("\n") for line in file if line.strip()]


def sst2(data: Path) -> TextSet:
    def read(split: str) -> list[Row]:
        pairs = (line.split(" ", 1) for line in lines(data / "sst2" / f"stsa.binary.{split}"))
        return [(text, [label]) for label, text in pairs]

    return TextSet(read("train"), read("test"))


def trec(data: Path) -> TextSet:
    def read(split: str) -> list[Row]:
        pairs = (line.split(" ", 1) for line in lines(data / "trec" / f"TREC.{split}", "latin-1"))
        return [(text, [label.split(":")[0]]) for label, text in pairs]

    return TextSet(read("train"), read("test"))


def banking77(data: Path) -> TextSet:
    def read(split: str) -> list[Row]:
        with (data / "banking77" / f"{split}.csv").open(encoding="utf-8", newline="") as file:
            return [(row["text"], [row["category"]]) for row in csv.DictReader(file)]

    return TextSet(read("train"), read("test"))


def tatoeba(data: Path) -> TextSet:
    """Every fifth line of each language is for testing."""
    result = TextSet([], [])
    for path in sorted((data / "tatoeba-langid").glob("tatoeba.*")):
        for number, text in enumerate(lines(path), start=1):
            (result.train if number % 5 else result.test).append((text, [path.suffix[1:]]))
    return result


def goemotions(data: Path) -> TextSet:
    names = lines(data / "goemotions" / "emotions.txt")

    def read(split: str) -> list[Row]:
        rows = (line.split("\t") for line in lines(data / "goemotions" / f"{split}.tsv"))
        return [(text, [names[int(n)] for n in numbers.split(",")]) for text, numbers, _ in rows]

    return TextSet(read("train"), read("test"), read("dev"))


def reuters(data: Path) -> TextSet:
    with tarfile.open(data / "reuters" / "reuters.tar.gz") as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive)
        texts = {
            name.removeprefix("reuters/"): f.read().decode("latin-1") for name, f in files if f
        }
    listed = [line.split() for line in texts["cats.txt"].splitlines()]

    def read(split: str) -> list[Row]:
        return [(texts[name], labels) for name, *labels in listed if name.startswith(split)]

    return TextSet(read("training"), read("test"))


TEXT_SETS: dict[str, Callable[[Path], TextSet]] = {
    "SST-2": sst2,
    "TREC": trec,
    "Banking77": banking77,
    "Tatoeba": tatoeba,
    "GoEmotions": goemotions,
}
