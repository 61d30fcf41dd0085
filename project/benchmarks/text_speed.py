"""The categorizer's speed beside that of scikit-learn, fastText and spaCy's bag of words."""

from functools import partial
from typing import Any

from spacy.language import Language
from spacy.training import Example
from wasabi import msg

from benchmarks.benchmark_textcat import docs_of
from benchmarks.cores import time_two_cores
from benchmarks.tagging_speed import seconds_from_text, seconds_to_tag
from benchmarks.text_peers import fast_text_model, linear_svc_model, spaced
from benchmarks.text_sets import TextSet, texts_of
from benchmarks.timings import Timings, timed
from scripts.tables import percent
from spacy_linclass import TextClassifier, blank_pipeline

BATCH_SIZES = (64, 256, 1000, 4000)
BAG_OF_WORDS = {
    "@architectures": "spacy.TextCatBOW.v3",
    "exclusive_classes": True,
    "ngram_size": 2,
    "no_output_layer": False,
}


def trained(data: TextSet, **config: Any) -> Language:
    nlp = blank_pipeline()
    categorizer: Any = nlp.add_pipe("linclass_textcat", config=config)
    categorizer.fit(docs_of(nlp, data.train, data))
    return nlp


def accuracy(model: str, winners: list[str], data: TextSet) -> dict[str, Any]:
    n_right = sum(winner in labels for winner, (_, labels) in zip(winners, data.test, strict=True))
    return {"model": model, "score": percent(n_right / len(winners))}


def winners_of(nlp: Language, texts: list[str]) -> list[str]:
    return [max(doc.cats, key=doc.cats.__getitem__) for doc in nlp.pipe(texts)]


def time_from_text(data: TextSet, timings: Timings) -> list[dict[str, Any]]:
    """Both sides start from raw text, in training too. Return their accuracy."""
    msg.text("Banking77 ...")
    texts = texts_of(data.test)
    nlp, our_seconds = timed(partial(trained, data))
    peer, their_seconds = timed(partial(linear_svc_model, data))
    timings.add("Training on Banking77", "scikit-learn", our_seconds, their_seconds)
    timings.add_new_and_known(
        "Raw Banking77 text to cats",
        "scikit-learn",
        partial(seconds_from_text, nlp, texts),
        lambda: timed(lambda: peer.predict(texts))[1],
        len(texts),
    )
    try:
        fast_text, split = fast_text_model(data), list(map(spaced, texts))
        model = TextClassifier().fit(texts_of(data.train), [x for _, (x,) in data.train])
        model.predict(["a"])  # the first call lays out the weights, which is part of training
        timings.add_new_and_known(
            "Raw Banking77 text to labels, TextClassifier",
            "fastText, given split text",
            lambda: timed(partial(model.predict, texts))[1],
            lambda: timed(partial(fast_text.predict, split))[1],
            len(texts),
        )
        time_two_cores("TextClassifier.predict", partial(model.predict, texts * 30), timings)
    except RuntimeError as error:  # it sometimes diverges
        msg.warn(f"fastText failed: {error}")
    return [
        accuracy("Banking77: ours", winners_of(nlp, texts), data),
        accuracy("Banking77: scikit-learn", list(peer.predict(texts)), data),
    ]


def time_bag_of_words(data: TextSet, timings: Timings) -> None:
    """The peer trains for a moment only. More training would not change its speed."""
    msg.text("SST-2 ...")
    texts, peer = texts_of(data.test), blank_pipeline()
    peer.add_pipe("textcat", config={"model": BAG_OF_WORDS})
    examples = [Example(peer.make_doc(doc.text), doc) for doc in docs_of(peer, data.train, data)]
    peer.initialize(lambda: examples)
    peer.update(examples[:1000])
    sample = texts_of(data.train)
    batch_size = min(BATCH_SIZES, key=lambda size: seconds_to_tag(peer, sample, size))
    ours = trained(data, char_ngrams=[])
    ours("a")  # the first call lays out the weights, which is part of training
    timings.add_new_and_known(
        "SST-2 Docs to cats, word features",
        "spaCy TextCatBOW",
        partial(seconds_to_tag, ours, texts),
        partial(seconds_to_tag, peer, texts, batch_size),
        len(texts),
    )
