"""One short text a call, as in a web service: our time in multiples of tokenizing that text."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language

from benchmarks.timings import seconds_for

REPEATS = 7


def one_by_one(name: str, nlp: Language, texts: list[str]) -> dict[str, Any]:
    def seconds(call: Callable[[str], object]) -> float:
        return seconds_for(partial(map, call, texts)) / len(texts)

    runs = [(seconds(nlp), seconds(nlp.make_doc)) for _ in range(REPEATS)]
    whole, tokenizing = map(min, zip(*runs, strict=True))
    return {"component": name, "µs": round(1e6 * whole), "make_docs": round(whole / tokenizing, 1)}
