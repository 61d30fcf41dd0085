"""Every model of the tagger, beside CRFsuite and a decision tree on the same features."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from wasabi import msg

from benchmarks.calibration import calibration_error
from benchmarks.data import data_folder
from benchmarks.tagging_peers import Annotate, crfsuite, decision_tree
from scripts.exact_spans import Mention, SpanScores, found_in, gold_in
from scripts.seminars import N_FOLDS, in_folds, load_corpus, outside_fold
from scripts.tables import output_argument, percent, save, show
from spacy_linclass import TaggedText, best_answers, blank_pipeline, read_docs

SURE = 0.9
Outcome = tuple[float, bool]
"""An entity's confidence, and whether it is right."""
Training = Callable[[list[Doc]], Annotate]


def ours(docs: list[Doc], **config: Any) -> Annotate:
    tagger: Any = blank_pipeline().add_pipe("linclass_ner", config=config)
    annotate: Annotate = tagger.fit(docs)
    return annotate


sequence = partial(ours, decoder="viterbi", objective="sequence")
MODELS: dict[str, Training] = {
    "greedy naive Bayes": partial(ours, learner="naive_bayes"),
    "greedy perceptron": partial(ours, learner="perceptron"),
    "greedy SVM": ours,
    "greedy logistic": partial(ours, learner="logistic"),
    "HMM": partial(ours, learner="naive_bayes", decoder="viterbi"),
    "Viterbi perceptron": partial(ours, learner="perceptron", decoder="viterbi"),
    "Viterbi SVM": partial(ours, learner="svm", decoder="viterbi"),
    "MEMM": partial(ours, learner="logistic", decoder="viterbi"),
    "structured perceptron": partial(sequence, learner="perceptron"),
    "structured SVM": partial(sequence, learner="svm"),
    "CRF": partial(sequence, learner="logistic"),
    **{
        f"boundary {name.replace('_', ' ')}": partial(ours, learner=name, decoder="boundary")
        for name in ("naive_bayes", "perceptron", "svm", "logistic")
    },
    "decision tree": decision_tree,
    "CRFsuite": crfsuite,
}
ON_OTHER_DOMAINS = ("greedy SVM", "structured SVM", "CRF", "CRFsuite")

OTHER_DOMAINS = {
    "WNUT-17": ("wnut17/wnut17train.conll", "wnut17/emerging.test.annotated"),
    "Danish UNER": ("uner-da-ddt/da_ddt-ud-train.iob2", "uner-da-ddt/da_ddt-ud-test.iob2"),
}


class Tally:
    """All the measures of one model on the seminars, pooled over the folds."""

    def __init__(self) -> None:
        self.spans, self.first_fold, self.tokens = SpanScores(), SpanScores(), SpanScores()
        self.one_answer: dict[str, PRFScore] = defaultdict(PRFScore)
        self.sure = PRFScore()
        self.outcomes: list[Outcome] = []
        self.seconds = 0.0

    def add(self, doc: Doc, text: TaggedText, fold: int) -> None:
        gold = gold_in(text)
        self.spans.add(found_in(doc), gold)
        if fold == 0:
            self.first_fold.add(found_in(doc), gold)
        self.outcomes += outcomes(doc, gold)
        sure = [e for e in doc.ents if e._.confidence >= SURE]
        self.sure.score_set({(e.start_char, e.end_char, e.label_) for e in sure}, gold)

        words = [(t.idx, t.idx + len(t)) for t in doc if not t.is_space]
        found_tokens, gold_tokens = (
            {(a, b, label) for start, end, label in side for a, b in words if a < end and start < b}
            for side in (found_in(doc), gold)
        )
        self.tokens.add(found_tokens, gold_tokens)

        # An answer is right if it reads as any gold mention of its field does.
        answers = best_answers(doc)
        for field in {*answers, *(m.label for m in text.mentions)}:
            right = [text.text[m.start : m.end].split() for m in text.mentions if m.label == field]
            is_right = field in answers and answers[field].text.split() in right
            self.one_answer[field].tp += is_right
            self.one_answer[field].fp += field in answers and not is_right
            self.one_answer[field].fn += bool(right) and not is_right

    def row(self) -> dict[str, float]:
        n_found = self.spans.overall.tp + self.spans.overall.fp
        return {
            "all": percent(self.spans.overall.fscore),
            **per_field(self.spans.per_field),
            "fold 0": percent(self.first_fold.overall.fscore),
            "token F1": percent(mean(s.fscore for s in self.tokens.per_field.values())),
            "sure": percent((self.sure.tp + self.sure.fp) / max(n_found, 1)),
            "sure, right": percent(self.sure.precision),
            "calibration error": error_of(self.outcomes),
            "seconds": round(self.seconds, 1),
        }


def outcomes(doc: Doc, gold: set[Mention]) -> list[Outcome]:
    return [(e._.confidence, (e.start_char, e.end_char, e.label_) in gold) for e in doc.ents]


def error_of(seen: list[Outcome]) -> float:
    confidence, is_right = np.array(seen).T
    return round(calibration_error(confidence, is_right > 0), 3)


def per_field(scores: dict[str, PRFScore]) -> dict[str, float]:
    return {field: percent(scores[field].fscore) for field in sorted(scores)}


def on_seminars(training: Training, texts: list[TaggedText], docs: list[Doc]) -> Tally:
    tally, nlp = Tally(), blank_pipeline()
    for fold in range(N_FOLDS):
        start = time.process_time()
        annotate = training(outside_fold(docs, fold))
        tally.seconds += (time.process_time() - start) / N_FOLDS
        for text in in_folds(texts, fold):
            tally.add(annotate(nlp.make_doc(text.text)), text, fold)
    return tally


def on_other_domain(training: Training, data: Path, name: str) -> dict[str, float]:
    """On the files' own tokens, as these sets are always scored."""
    nlp, scores = blank_pipeline(), SpanScores()
    train, test = (read_docs(data / file, nlp, keep_tokens=True) for file in OTHER_DOMAINS[name])
    annotate = training(train)
    seen = []
    for gold in test:
        doc = annotate(without_entities(gold))
        scores.add(found_in(doc), found_in(gold))
        seen += outcomes(doc, found_in(gold))
    return {"F1": percent(scores.overall.fscore), "calibration error": error_of(seen)}


def without_entities(doc: Doc) -> Doc:
    return Doc(doc.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])


def benchmark(output: Path) -> None:
    data = data_folder("cmu-seminars", "wnut17", "uner-da-ddt")
    texts, nlp = load_corpus(str(data / "cmu-seminars")).announcements, blank_pipeline()
    docs = [text.to_doc(nlp) for text in texts]
    tallies = {}
    for name, training in MODELS.items():
        msg.text(f"{name} ...")
        tallies[name] = on_seminars(training, texts, docs)
    results = {
        "seminars": show(
            "Seminars, five folds", [{"model": name} | t.row() for name, t in tallies.items()]
        ),
        "one_answer": show(
            "One answer per field: F1",
            [{"model": name} | per_field(t.one_answer) for name, t in tallies.items()],
        ),
    }
    rows = [
        {"model": model, "set": name, **on_other_domain(MODELS[model], data, name)}
        for name in OTHER_DOMAINS
        for model in ON_OTHER_DOMAINS
    ]
    results["other_domains"] = show("Other domains: test splits", rows)
    save(results, output)


if __name__ == "__main__":
    benchmark(output_argument(__doc__))
