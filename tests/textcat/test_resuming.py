"""Going on with new labels, or with data that lacks most labels."""

import numpy as np
import pytest
import spacy

from tests.toy import PROBE, accuracy, labelled, noisy_docs, tagged, winner


@pytest.mark.parametrize("min_count", [1, 2])
def test_a_loaded_model_learns_new_labels_from_new_words(nlp, docs, learner, min_count, tmp_path):
    nlp.add_pipe("linclass_textcat", config={"learner": learner, "min_count": min_count}).fit(docs)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    later = [tagged(nlp, f"{dish} {n}", **{label: 1}) for n in range(9) for dish, label in NEW]
    nlp.get_pipe("linclass_textcat").fit(later, resume=True)
    assert [winner(nlp(text)) for text, _ in NEW] == [label for _, label in NEW]
    assert accuracy(nlp, docs) > 0.9


NEW = [("quick stew", "food"), ("wax fizz", "science")]


@pytest.mark.filterwarnings("ignore:.*lacks")
def test_resuming_on_one_new_label_keeps_the_others(nlp, banking):
    saved, dev = banking
    pipe = nlp.add_pipe("linclass_textcat")
    nlp.from_bytes(saved)

    def share_right():
        return np.mean([winner(nlp(text)) == label for text, label in dev])

    before = share_right()
    openings = ["I want", "How do I open", "Can I get", "Do you offer", "What does it cost to have"]
    pipe.fit([labelled(nlp, f"{x} a savings book", "savings") for x in openings], resume=True)
    assert share_right() > before - 0.01
    assert winner(nlp("I need a savings book")) == "savings"


@pytest.mark.filterwarnings("ignore:.*lacks")
def test_resuming_on_one_label_of_three(nlp, categorizer_factory):
    docs = noisy_docs(nlp, 900)
    pipe = nlp.add_pipe(categorizer_factory).fit(docs[:600])
    new = [doc for doc in docs[600:] if winner(doc) == "arts"][:5]
    pipe.fit(new, resume=True)
    assert np.mean([winner(nlp(doc.text)) == "arts" for doc in docs[600:]]) < 0.55


def test_a_failed_resume_with_a_new_label_does_no_harm(nlp, docs):
    pipe = nlp.add_pipe("linclass_textcat").fit(docs)
    with pytest.raises(ValueError, match="No dev example"):
        pipe.fit([*docs, labelled(nlp, "x", "new")], dev=[nlp.make_doc("x")], resume=True)
    pipe.fit(docs, resume=True)
    assert winner(nlp(PROBE)) == "arts"
