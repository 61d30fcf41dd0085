"""The tagger's speed beside that of spaCy's ner, in one run, in CPU time."""

import gc
import time
from typing import Any

from seminars import N_FOLDS, in_folds, outside_fold
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass import blank_pipeline

BATCH_SIZES = (4, 16, 64, 256)
PEER = "spaCy ner"
UNSEEN = "linclass_ner, new text"
SEEN = "linclass_ner, known text"


def seconds_to_tag(nlp: Language, references: list[Doc], batch_size: int | None = None) -> float:
    docs = [nlp.make_doc(reference.text) for reference in references]
    gc.collect()
    start = time.process_time()
    for _ in nlp.pipe(docs, batch_size=batch_size):
        pass
    return time.process_time() - start


def neural_tagger(docs: list[Doc]) -> Language:
    """spaCy's default ner after one short epoch. More training would not change its speed."""
    nlp = blank_pipeline()
    nlp.add_pipe("ner")
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs[:40]]
    nlp.initialize(lambda: examples)
    for start in range(0, len(examples), 4):
        nlp.update(examples[start : start + 4])
    return nlp


def compare_speed(docs: list[Doc]) -> list[dict[str, Any]]:
    """Each fold is tagged by the peer, then twice by a tagger that knows only the other folds."""
    neural = neural_tagger(outside_fold(docs, 0))
    best_size = min(BATCH_SIZES, key=lambda size: seconds_to_tag(neural, in_folds(docs, 1), size))
    seconds: dict[str, float] = dict.fromkeys([PEER, UNSEEN, SEEN], 0.0)
    for fold in range(N_FOLDS):
        training, test = outside_fold(docs, fold), in_folds(docs, fold)
        linear = blank_pipeline()
        tagger: Any = linear.add_pipe("linclass_ner")
        tagger.fit(training)
        linear(training[0].text)  # The first call averages the weights, which is part of training.
        seconds[PEER] += seconds_to_tag(neural, test, best_size)
        seconds[UNSEEN] += seconds_to_tag(linear, test)
        seconds[SEEN] += seconds_to_tag(linear, test)
    n_tokens = sum(map(len, docs))
    return [
        {
            "tagger": name,
            "tokens a second": round(n_tokens / spent),
            "ratio": round(seconds[PEER] / spent, 1),
        }
        for name, spent in seconds.items()
    ]
