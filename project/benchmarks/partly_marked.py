"""Learning from Danish UNER when only some of its entities are marked."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from spacy.tokens import Doc, DocBin

from benchmarks.data import data_folder
from spacy_linclass import blank_pipeline, evaluate, read_docs, train


def partly_marked_f1(
    share: float = 0.4, *, by_name: bool = False, draws: int = 3, split: str = "test"
) -> dict[str, float]:
    """The mean F1, from 0 to 100, on the marks as they stand ("alone") and with "partial".

    This share of the mentions stays marked or, `by_name`, all mentions of this share of the names.
    """
    folder = data_folder("uner-da-ddt") / "uner-da-ddt"
    nlp = blank_pipeline("da")
    full, test = (read_docs(folder / f"da_ddt-ud-{name}.iob2", nlp) for name in ("train", split))
    scores: dict[str, list[float]] = {"alone": [], "partial": []}
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "marked.spacy")
        for seed in range(draws):
            DocBin(docs=thinned(full, share, by_name, seed)).to_disk(file)
            for name, own in scores.items():
                model = train(file, lang="da", dev_share=0, partial=name == "partial").nlp
                own.append(100 * evaluate(model, test)["ents"].overall["f"])
    return {name: fmean(own) for name, own in scores.items()}


def thinned(docs: Sequence[Doc], share: float, by_name: bool, seed: int) -> list[Doc]:
    rng, copies = random.Random(seed), [doc.copy() for doc in docs]
    names: dict[str, float] = {}
    for doc in copies:
        draws = [
            names.setdefault(x.text, rng.random()) if by_name else rng.random() for x in doc.ents
        ]
        doc.set_ents([x for x, draw in zip(doc.ents, draws, strict=True) if draw < share])
    return copies
