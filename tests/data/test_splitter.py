import pytest

from spacy_linclass import hold_out, read_docs
from tests.command import random_rows, write_table
from tests.toy import ROOT, SUBJECTS, noisy_docs, tagged


def test_the_dev_split_is_fair_and_leaves_every_label_in_training(nlp):
    by_label = [[doc for doc in noisy_docs(nlp, 120) if doc.cats[label]] for label in SUBJECTS]
    docs = [doc for own in by_label for doc in own[:20]]
    rare = [tagged(nlp, "x", **{f"rare {i}": 1.0}) for i in range(5)]
    training, dev = hold_out(docs + rare)
    assert len(training) + len(dev) == 65 and set(rare) <= set(training)
    assert [sum(doc.cats[label] for doc in dev) for label in docs[0].cats] == [4, 4, 4]


def test_a_text_with_more_copies_than_dev_has_room_for_stays_in_training(nlp):
    docs = noisy_docs(nlp, 20)
    for seed in range(20):
        training, dev = hold_out(docs + [docs[0].copy() for _ in range(30)], seed=seed)
        assert docs[0] in training and 3 <= len(dev) <= 4


@pytest.mark.parametrize("command", ["evaluate a.csv --folds 5", "train a.csv model"])
def test_random_labels_score_by_chance_however_often_they_are_repeated(linclass, command):
    rows = random_rows(150)
    write_table("a.csv", [*rows, *rows, *((text.upper(), label) for text, label in rows)])
    total = next(line for line in linclass(command).out.splitlines() if line.startswith("(all)"))
    assert 25 < float(total.split()[4]) < 75


def test_the_split_of_different_texts_is_fixed_by_the_seed(nlp):
    docs = read_docs(ROOT / "examples" / "tickets.csv", nlp)
    assert [docs.index(doc) for doc in hold_out(docs, seed=1)[1]] == [
        2,
        6,
        10,
        22,
        25,
        27,
        40,
        42,
        43,
    ]
