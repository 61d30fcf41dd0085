import random

import pytest
from spacy.tokens import Doc, Span

from spacy_linclass import blank_pipeline
from spacy_linclass.features.tokens.batches import TOKENS_PER_BATCH
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.span_head import tagged
from spacy_linclass.teaching.teacher import Lesson
from tests.teaching.school import FILLERS, WORDS
from tests.toy import tagged as marked

pytestmark = pytest.mark.usefixtures("encoded")

nlp = blank_pipeline()
FRUITS = [f"<fruit>{word}</fruit>" for word in WORDS["fruit"][:6]]
ANIMALS = [f"<animal>{word}</animal>" for word in WORDS["animal"][:6]]


def examples(mentions, n=60):
    rng, docs = random.Random(0), []
    for i in range(n):
        words = [*rng.sample(FILLERS, 4), mentions[i % len(mentions)]]
        docs.append(marked(nlp, " ".join(rng.sample(words, len(words)))))
    return docs


def found(labelled, *texts, **lesson):
    docs = tagged(Lesson(labelled, {}, True, **lesson), [*nlp.pipe(texts)], Encoder("any"))
    return [[(entity.text, entity.label_) for entity in doc.ents] for doc in docs]


def test_it_knows_from_the_encoder_words_that_no_example_has():
    texts = "my zebra near that kiwi", "some old otter please", "for your new"
    assert found(examples(FRUITS + ANIMALS), *texts) == [
        [("zebra", "animal"), ("kiwi", "fruit")],
        [("otter", "animal")],
        [],
    ]


def test_it_sees_the_capitals_that_the_encoder_does_not():
    names = [f"<name>{word.title()}</name>" for word in WORDS["animal"][:6]]
    labelled = examples(names + WORDS["animal"][:6], 300)
    assert found(labelled, "my old Zebra please", "my old zebra please") == [
        [("Zebra", "name")],
        [],
    ]


def test_the_docs_are_new_with_the_same_tokens_and_all_are_known():
    docs = [Doc(nlp.vocab, ["my", "old-new", "kiwi"], [True, True, False]), nlp(""), nlp(" \n")]
    answers = tagged(Lesson(examples(FRUITS), {}, True), docs, Encoder("any"))
    assert [[x.text_with_ws for x in doc] for doc in answers] == [
        [x.text_with_ws for x in doc] for doc in docs
    ]
    assert [[token.ent_iob_ for token in doc] for doc in answers] == [["O", "O", "B"], [], ["O"]]
    assert not docs[0].has_annotation("ENT_IOB")


def test_an_entity_may_hold_white_space_but_not_at_an_edge():
    pairs = zip(WORDS["fruit"][:6], WORDS["animal"][:6], strict=True)
    labelled = examples([f"<pair>{a}\n{b}</pair>" for a, b in pairs])
    assert found(labelled, "my\nkiwi\nzebra\nplease") == [[("kiwi\nzebra", "pair")]]


def test_unknown_tokens_teach_nothing():
    unknown = examples(FRUITS, 300)
    for doc in unknown:
        doc.set_ents([], missing=list(doc.ents), default="outside")
    assert found(examples(FRUITS, 12) + unknown, "my old pear please") == [[("pear", "fruit")]]


@pytest.mark.parametrize("has_other_gold", [False, True])
def test_of_a_group_it_learns_the_outer_spans(has_other_gold):
    labelled = examples([f"<dish>{word} pie</dish>" for word in WORDS["fruit"][:6]])
    for doc in labelled:
        [dish] = doc.ents
        doc.spans["food"] = [Span(doc, dish.start, dish.start + 1, "fruit"), dish]
        doc.ents = [Span(doc, 0, 1, "first")] if has_other_gold else []
    key = "food" if has_other_gold else None
    assert found(labelled, "my kiwi pie please", spans_key=key) == [[("kiwi pie", "dish")]]


def test_one_word_is_enough_to_learn_from():
    assert found([marked(nlp, "<fruit>fig</fruit>")], "fig") == [[("fig", "fruit")]]


@pytest.mark.slow
def test_long_texts_are_tagged_to_their_end_and_encoded_once(encoded):
    n = TOKENS_PER_BATCH // 4 + 1
    texts = "my old kiwi please " * n, "any zebra", "that big otter near " * n
    assert found(examples(FRUITS + ANIMALS), *texts) == [
        [("kiwi", "fruit")] * n,
        [("zebra", "animal")],
        [("otter", "animal")] * n,
    ]
    assert len(encoded) == len(set(encoded))
