"""Five-fold scores of every learner."""

import argparse
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from wasabi import msg

from scripts.exact_spans import SpanScores, found_in, gold_in
from scripts.seminars import N_FOLDS, Corpus, in_folds, load_corpus, outside_fold
from scripts.tables import LEARNERS, percent, save, show
from spacy_linclass import TaggedText, blank_pipeline

SCHEMES = ("bio", "biewo")


@dataclass
class TaggerRun:
    """Counts pooled over the folds."""

    test: SpanScores = field(default_factory=SpanScores)
    training: SpanScores = field(default_factory=SpanScores)
    first_fold: SpanScores = field(default_factory=SpanScores)
    seconds: float = 0.0


def score_texts(nlp: Language, texts: list[TaggedText], *totals: SpanScores) -> None:
    for doc, text in zip(nlp.pipe(text.text for text in texts), texts, strict=True):
        for total in totals:
            total.add(found_in(doc), gold_in(text))


def cross_validate_tagger(texts: list[TaggedText], docs: list[Doc], **config: str) -> TaggerRun:
    run = TaggerRun()
    for fold in range(N_FOLDS):
        nlp = blank_pipeline()
        tagger: Any = nlp.add_pipe("linclass_ner", config=config)
        start = time.process_time()
        tagger.fit(outside_fold(docs, fold))
        run.seconds += (time.process_time() - start) / N_FOLDS
        score_texts(nlp, outside_fold(texts, fold), run.training)
        score_texts(nlp, in_folds(texts, fold), run.test, *[run.first_fold] * (fold == 0))
    return run


def board_accuracy(docs: list[Doc], learner: str) -> float:
    n_right = 0
    for fold in range(N_FOLDS):
        nlp = blank_pipeline()
        categorizer: Any = nlp.add_pipe("linclass_textcat", config={"learner": learner})
        categorizer.fit(outside_fold(docs, fold))
        for reference in in_folds(docs, fold):
            cats = nlp(reference.text).cats
            n_right += reference.cats[max(cats, key=cats.__getitem__)] == 1
    return n_right / len(docs)


def default_tagger_table(texts: list[TaggedText], docs: list[Doc]) -> list[dict[str, Any]]:
    run = cross_validate_tagger(texts, docs)
    rows = [
        {"folds": folds, "all": percent(scores.overall.fscore)}
        | {name: percent(scores.per_field[name].fscore) for name in sorted(run.test.per_field)}
        for folds, scores in (("all five", run.test), ("fold 0 alone", run.first_fold))
    ]
    return show("The default tagger: exact-span F1", rows)


def learner_table(texts: list[TaggedText], docs: list[Doc]) -> list[dict[str, Any]]:
    rows = []
    for learner in LEARNERS:
        for scheme in SCHEMES:
            msg.text(f"Training {learner} with {scheme} ...")
            run = cross_validate_tagger(texts, docs, learner=learner, scheme=scheme)
            rows.append(
                {
                    "learner": learner,
                    "scheme": scheme,
                    "training F1": percent(run.training.overall.fscore),
                    "test F1": percent(run.test.overall.fscore),
                    "seconds a fold": round(run.seconds, 1),
                }
            )
    return show("Learners and schemes: exact-span F1, five folds", rows)


def board_table(corpus: Corpus) -> list[dict[str, Any]]:
    docs = corpus.docs_with_boards(blank_pipeline())
    rows = [{"learner": name, "accuracy": percent(board_accuracy(docs, name))} for name in LEARNERS]
    return show("Bulletin boards: accuracy, five folds", rows)


def cross_validate(output: Path, corpus_path: str) -> None:
    corpus = load_corpus(corpus_path)
    nlp = blank_pipeline()
    texts = corpus.announcements
    docs = [text.to_doc(nlp) for text in texts]
    results = {
        "corpus": corpus.title,
        "default_tagger": default_tagger_table(texts, docs),
        "learners": learner_table(texts, docs),
        "boards": board_table(corpus),
    }
    save(results, output)
    if corpus.is_cmu:
        msg.text(
            "27 files share their body with another, and repeated mentions are often untagged."
        )
    if corpus.notice:
        msg.warn(corpus.notice)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--corpus", default="", help="a folder or .tar.gz of announcements")
    arguments = parser.parse_args()
    cross_validate(arguments.output, arguments.corpus)
