"""The tagger as an encoder's student, from a few labelled sentences of Danish UNER."""

import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from spacy.tokens import DocBin

from benchmarks.benchmark_ner import OTHER_DOMAINS, without_entities
from scripts.tables import percent
from spacy_linclass import blank_pipeline, evaluate, read_docs, train

SET, LANGUAGE = "Danish UNER", "da"
ENCODER = "google-bert/bert-base-multilingual-cased"
N_LABELLED, N_DRAWS = 200, 3


def taught_entities(data: Path) -> dict[str, Any]:
    """The test F1 without and with the teacher, as the mean of the draws."""
    nlp = blank_pipeline(LANGUAGE)
    docs, test = (read_docs(data / file, nlp) for file in OTHER_DOMAINS[SET])
    scores: dict[str, list[float]] = {"alone": [], "student": []}
    with TemporaryDirectory() as folder:
        labelled, pool = Path(folder, "labelled.spacy"), Path(folder, "pool.spacy")
        for seed in range(N_DRAWS):
            drawn = random.Random(seed).sample(docs, len(docs))
            DocBin(docs=drawn[:N_LABELLED]).to_disk(labelled)
            DocBin(docs=map(without_entities, drawn[N_LABELLED:])).to_disk(pool)
            results = {
                "alone": train(labelled, lang=LANGUAGE, dev_share=0),
                "student": train(labelled, lang=LANGUAGE, teacher=ENCODER, unlabelled=pool),
            }
            for name, result in results.items():
                scores[name].append(evaluate(result.nlp, test)["ents"].overall["f"])
    means = {name: percent(mean(each)) for name, each in scores.items()}
    return {"set": SET, "labels": f"{N_LABELLED} sentences", **means}
