"""The tagger's speed beside spaCy's and CRFsuite's, fold by fold."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import pycrfsuite
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from wasabi import msg

from benchmarks.cores import time_two_cores
from benchmarks.tagging_peers import crfsuite_trainer, our_features, train_crfsuite, with_tags
from benchmarks.timings import Timings, seconds_for, timed
from scripts.exact_spans import SpanScores, found_in, gold_in
from scripts.seminars import N_FOLDS, in_folds, outside_fold
from scripts.tables import percent
from spacy_linclass import TaggedText, TextTagger, blank_pipeline

BATCH_SIZES = (4, 16, 64, 256)
CRF = {"learner": "logistic", "decoder": "viterbi", "objective": "sequence"}


def seconds_to_tag(nlp: Language, texts: list[str], batch_size: int | None = None) -> float:
    docs: list[Doc] = []  # kept, since freeing them is no part of tagging

    def prepare() -> Iterator[Doc]:
        docs.extend(map(nlp.make_doc, texts))
        return nlp.pipe(docs, batch_size=batch_size)

    return seconds_for(prepare)


def seconds_from_text(nlp: Language, texts: list[str]) -> float:
    return seconds_for(lambda: nlp.pipe(texts))


def neural_tagger(texts: list[TaggedText]) -> tuple[Language, int]:
    """spaCy's default ner, and its best batch size. More training would not change its speed."""
    nlp = blank_pipeline()
    nlp.add_pipe("ner")
    examples = [Example(nlp.make_doc(text.text), text.to_doc(nlp)) for text in texts[:40]]
    nlp.initialize(lambda: examples)
    for start in range(0, len(examples), 4):
        nlp.update(examples[start : start + 4])
    sample = [text.text for text in texts[:64]]
    return nlp, min(BATCH_SIZES, key=lambda size: seconds_to_tag(nlp, sample, size))


def trained(texts: list[TaggedText], config: dict[str, str]) -> tuple[Language, float]:
    """A pipeline whose caches hold these texts alone, and its time to train on their Docs."""
    nlp = blank_pipeline()
    tagger: Any = nlp.add_pipe("linclass_ner", config=config)
    docs = [text.to_doc(nlp) for text in texts]
    # The first call lays out the weights, which is part of training.
    return nlp, timed(lambda: tagger.fit(docs)(nlp.make_doc(texts[0].text)))[1]


def time_taggers(texts: list[TaggedText], timings: Timings) -> list[dict[str, Any]]:
    """Return the F1 of the models that were timed."""
    neural, batch_size = neural_tagger(outside_fold(texts, 0))
    features, scores = our_features(), defaultdict[str, SpanScores](SpanScores)
    for fold in range(N_FOLDS):
        msg.text(f"Seminars, fold {fold} ...")
        training, test = outside_fold(texts, fold), in_folds(texts, fold)
        raw = [text.text for text in test]
        docs = list(map(neural.make_doc, raw))
        compare = partial(timings.add_new_and_known, n=sum(map(len, docs)))

        greedy, greedy_seconds = trained(training, {})
        ours, theirs = partial(seconds_to_tag, greedy, raw), partial(seconds_to_tag, neural, raw)
        compare("Greedy tagging of Docs", "spaCy ner", ours, partial(theirs, batch_size))

        fresh, english = trained(training, {})[0], spacy.blank("en")
        seconds_from_text(english, [text.text for text in training])
        ours, theirs = (partial(seconds_from_text, nlp, raw) for nlp in (fresh, english))
        compare("Raw text to entities", "spaCy's English tokenizer alone", ours, theirs)

        plain = TextTagger().fit(
            [text.text for text in training], [text.mentions for text in training]
        )
        plain.predict([training[0].text])
        ours = partial(seconds_for, partial(map, plain.predict, [raw]))
        theirs = partial(seconds_for, partial(neural.pipe, raw, batch_size=batch_size))
        compare("Raw text to spans, TextTagger", "spaCy ner", ours, theirs)
        time_two_cores("TextTagger.predict", partial(plain.predict, raw * 30), timings)

        crf, crf_seconds = trained(training, CRF)
        trainer = crfsuite_trainer([text.to_doc(neural) for text in training])
        peer, peer_seconds = timed(partial(train_crfsuite, trainer))
        items = [pycrfsuite.ItemSequence(features(doc)) for doc in docs]
        theirs = partial(seconds_for, partial(map, peer.tag, items))
        ours = partial(seconds_to_tag, crf, raw)
        compare("CRF tagging of Docs", "CRFsuite, features given", ours, theirs)
        timings.add(
            "Training the greedy tagger", "CRFsuite, features given", greedy_seconds, peer_seconds
        )
        timings.add("Training the CRF", "CRFsuite, features given", crf_seconds, peer_seconds)

        for text, doc, sequence in zip(test, docs, items, strict=True):
            found: dict[str, Doc] = {"greedy": greedy(text.text), "CRF": crf(text.text)}
            found["CRFsuite"] = with_tags(doc, peer.tag(sequence), lambda _: 1)
            for name, tagged in found.items():
                scores[name].add(found_in(tagged), gold_in(text))
    return [{"model": name, "score": percent(each.overall.fscore)} for name, each in scores.items()]
