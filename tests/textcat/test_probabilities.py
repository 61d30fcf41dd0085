import numpy as np
import pytest

from spacy_linclass.decoding.probabilities import sigmoid
from spacy_linclass.decoding.softmax import softmax
from tests.toy import examples_of, noisy_docs, tagged, winner


def overconfidence(nlp, docs):
    """The mean distance of the scores from 0.5, less that which their accuracy earns."""
    gaps = []
    for doc, gold in zip(nlp.pipe(doc.text for doc in docs), docs, strict=True):
        gaps += [
            max(share, 1 - share) - ((share > 0.5) == gold.cats[label])
            for label, share in doc.cats.items()
        ]
    return np.mean(gaps)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["holdout", "dev", "update"])
def test_scores_are_as_sure_as_they_are_right(nlp, categorizer_factory, learner, route):
    training, dev, test = (noisy_docs(nlp, 900, seed) for seed in range(3))
    pipe = nlp.add_pipe(categorizer_factory, config={"learner": learner})
    if route == "update":
        examples = examples_of(nlp, training)
        nlp.initialize(lambda: examples)
        for _ in range(10):
            pipe.update(examples)
    else:
        pipe.fit(training, dev=dev if route == "dev" else None)
    assert abs(overconfidence(nlp, test)) < 0.03


def test_calibration_keeps_the_raw_scores_and_can_be_switched_off(nlp, categorizer_factory):
    training, test = noisy_docs(nlp, 300), noisy_docs(nlp, 300, seed=1)
    config = {"learner": "naive_bayes"}
    calibrated = nlp.create_pipe(categorizer_factory, config=config).fit(training)
    textbook = nlp.add_pipe(categorizer_factory, config=config | {"calibrate": False}).fit(training)
    assert overconfidence(nlp, test) > 0.15
    squash = sigmoid if "multilabel" in categorizer_factory else softmax
    for text in (doc.text for doc in test[:20]):
        raw = calibrated.raw_scores(nlp.make_doc(text))
        assert raw == textbook.raw_scores(nlp.make_doc(text))
        assert list(nlp(text).cats.values()) == pytest.approx(
            squash(np.array([[*raw.values()]]))[0]
        )
        assert winner(calibrated(nlp.make_doc(text))) == max(raw, key=raw.get)


def test_a_label_with_one_example_does_not_spoil_calibration(nlp, categorizer_factory):
    training, test = noisy_docs(nlp, 600), noisy_docs(nlp, 600, seed=1)
    training.append(tagged(nlp, "once", rare=1))
    for doc in training + test:
        doc.cats.setdefault("rare", 0)
    nlp.add_pipe(categorizer_factory, config={"learner": "naive_bayes"}).fit(training)
    assert abs(overconfidence(nlp, test)) < 0.03


def test_a_holdout_that_leaves_one_class_does_not_flatten_the_scores(nlp, learner):
    docs = [tagged(nlp, "same", common=1)] * 299 + [tagged(nlp, "odd", rare=1)]
    nlp.add_pipe("linclass_textcat", config={"learner": learner}).fit(docs)
    assert nlp("same").cats["common"] > 0.95
