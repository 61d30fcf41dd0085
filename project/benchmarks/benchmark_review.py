"""Whether a review finds labels that were spoiled, and whether its order of labelling pays."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.data import data_folder
from benchmarks.text_sets import TEXT_SETS, Row
from scripts.seminars import read_announcements
from scripts.tables import output_argument, percent, save, show
from spacy_linclass import (
    Mention,
    TaggedText,
    add_components,
    blank_pipeline,
    evaluate,
    fit_pipeline,
    review,
)

ONE_IN = 20
SEEDS = range(3)
FIRST_LABELS, BUDGETS = 100, (500, 1000)


def as_docs(nlp: Language, rows: Sequence[Row]) -> list[Doc]:
    docs = [nlp.make_doc(text) for text, _ in rows]
    for number, (doc, (_, labels)) in enumerate(zip(docs, rows, strict=True)):
        doc.cats, doc.user_data["id"] = dict.fromkeys(labels, 1.0), number
    return docs


def spoiled_labels(rows: Sequence[Row], seed: int) -> tuple[float, float]:
    """The spoiled share of as many rows at the head of the list, and the seconds for the page."""
    rng, labels = random.Random(seed), sorted({label for _, [label] in rows})
    rows, spoiled = list(rows), rng.sample(range(len(rows)), len(rows) // ONE_IN)
    for i in spoiled:
        text, gold = rows[i]
        rows[i] = text, [rng.choice([label for label in labels if label not in gold])]
    start, nlp = time.perf_counter(), blank_pipeline()
    result = review(nlp, as_docs(nlp, rows))
    result.to_html()
    head = {int(case.document.id) for case in result.findings[0].suspects[: len(spoiled)]}
    return len(head.intersection(spoiled)) / len(spoiled), time.perf_counter() - start


def spoiled_mentions(texts: Sequence[TaggedText], seed: int, *, drops: bool) -> float:
    """The same for mentions that are dropped, or else given another type."""
    rng, labels = random.Random(seed), sorted({m.label for x in texts for m in x.mentions})
    mentions = [(text.name, mention) for text in texts for mention in text.mentions]
    spoiled = set(rng.sample(mentions, len(mentions) // ONE_IN))

    def changed(name: str, mention: Mention) -> list[Mention]:
        if (name, mention) not in spoiled:
            return [mention]
        others = [label for label in labels if label != mention.label]
        return [] if drops else [replace(mention, label=rng.choice(others))]

    nlp, docs = blank_pipeline(), []
    for text in texts:
        own = tuple(each for mention in text.mentions for each in changed(text.name, mention))
        docs.append(replace(text, mentions=own).to_doc(nlp))
        docs[-1].user_data["id"] = text.name
    head = review(nlp, docs).findings[0].suspects[: len(spoiled)]
    places = [(case.document.id, case.span) for case in head]
    return mean(
        any(id == name and at and at.start < m.end and m.start < at.end for id, at in places)
        for name, m in spoiled
    )


def accuracies(train: Sequence[Row], test: Sequence[Row], seed: int, *, ours: bool) -> list[float]:
    """From some random labels, in one step to each budget."""
    nlp, order = blank_pipeline(), random.Random(seed).sample(range(len(train)), len(train))
    gold, bare = as_docs(nlp, train), as_docs(nlp, [(text, []) for text, _ in train])
    chosen, test_docs, result = order[:FIRST_LABELS], as_docs(nlp, test), []
    [name] = add_components(nlp, gold)
    fit_pipeline(nlp, [gold[i] for i in chosen])
    for budget in BUDGETS:
        rest = order[len(chosen) :]
        if ours:
            pool = [bare[i] for i in sorted(set(order).difference(chosen))]
            rest = [int(each.document.id) for each in review(nlp, pool).to_label]
        chosen += rest[: budget - len(chosen)]
        fit_pipeline(nlp, [gold[i] for i in chosen])
        result.append(evaluate(nlp, test_docs)[name].overall["f"])
    return result


def summary(shares: Sequence[float]) -> dict[str, float]:
    return {"mean": percent(mean(shares)), "lowest": percent(min(shares))}


def benchmark(output: Path) -> None:
    data = data_folder("banking77", "trec", "sst2", "cmu-seminars")
    sets = {name: TEXT_SETS[name](data) for name in ("Banking77", "TREC", "SST-2")}
    found: list[dict[str, Any]] = []
    for name, each in sets.items():
        shares, seconds = zip(*(spoiled_labels(each.train, seed) for seed in SEEDS), strict=True)
        found.append({"data": name, **summary(shares), "seconds": round(mean(seconds))})
    seminars = read_announcements(data / "cmu-seminars")
    for name, drops in ("dropped", True), ("retyped", False):
        of_seeds = [spoiled_mentions(seminars, seed, drops=drops) for seed in SEEDS]
        found.append({"data": f"Seminars, {name}", **summary(of_seeds)})
    orders: list[dict[str, Any]] = []
    for name, each in sets.items():
        for order, ours in ("random", False), ("ours", True):
            runs = [accuracies(each.train, each.test, seed, ours=ours) for seed in SEEDS]
            means = map(percent, map(mean, zip(*runs, strict=True)))
            orders.append(
                {"data": name, "order": order} | dict(zip(map(str, BUDGETS), means, strict=True))
            )
    save(
        {
            "spoiled": show("Spoiled labels at the head of the list", found),
            "labelling": show("Test accuracy after so many labels", orders),
        },
        output,
    )


if __name__ == "__main__":
    benchmark(output_argument(__doc__))
