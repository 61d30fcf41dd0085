"""Which texts are copies, and that they count as one."""

import random
from collections import Counter

import numpy as np
import pytest
import spacy

from spacy_linclass.data.copies import SeenTexts, TextSet, copy_groups, text_keys
from tests.command import random_rows, write_table
from tests.toy import blank, tagged


def test_texts_have_one_key_if_they_differ_only_in_case_and_white_space():
    rng, ours, english = random.Random(0), blank(), spacy.blank("en")
    texts = ["".join(rng.choices([*"aAß.1", "SS", " ", "  ", "\n"], k=4)) for _ in range(500)]
    pairs = {
        (" ".join(text.casefold().split()), *text_keys([nlp.make_doc(text)]))
        for text in ["", *texts]
        for nlp in (ours, english)
    }
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs}) < len(set(texts))


def test_repeated_texts_do_not_make_probabilities_overconfident(nlp):
    docs = [tagged(nlp, text, **{label: 1.0}) for text, label in random_rows(250)]
    nlp.add_pipe("linclass_textcat").fit(docs[:200] * 3)
    assert np.mean([max(nlp(doc.text).cats.values()) for doc in docs[200:]]) < 0.62


def words(seed, n):
    rng = random.Random(seed)
    return ["".join(rng.choices("abcdefghijkl", k=6)) for _ in range(n)]


def are_grouped(nlp, one, other):
    """Among enough other texts."""
    texts = [one, other, *(" ".join(words(seed, 5)) for seed in range(100, 112))]
    groups = copy_groups(map(nlp.make_doc, texts))
    assert len(set(groups[2:])) == 12
    return groups[0] == groups[1]


LONG = words(0, 120)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[Ticket #48213] Where is my card?", "[Ticket #7] Where is my card?"),
        ("Where is my card? A7F3K9", "Where is my card? 0B22"),
        ("Where is my card?", "Re: FWD: where is my card ?"),
        ("Cancel it", "Re: Cancel it."),
        ("Refund #48213", "Refund #90417"),
        ("我的卡在哪里", "我的卡在哪里？ 12345"),
        (" ".join(LONG), " ".join([*LONG[:50], "changed", *LONG[51:], "Sent from my phone"])),
    ],
)
def test_near_copies(nlp, one, other):
    assert are_grouped(nlp, one, other) and are_grouped(spacy.blank("en"), one, other)
    assert TextSet().extended([nlp(one)]).holds([nlp(other), nlp("other")]) == [True, False]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Why was my transfer declined?", "Why was my payment declined?"),
        ("It was good", "It was not good"),
        ("dog bites man", "man bites dog"),
        ("1 star", "5 star"),
        ("fine :)", "fine :("),
        ("48213", "90417"),
        ("👍", "👎"),
        ("मेरा कार्ड कहाँ है", "मेरी कार्ड कहीं है"),
        (" ".join(LONG), " ".join(LONG[:60] + words(1, 60))),
    ],
)
def test_texts_that_really_differ(nlp, one, other):
    assert not are_grouped(nlp, one, other)


def test_small_differences_make_no_chain(nlp):
    stream = words(0, 1100)
    groups = copy_groups(nlp(" ".join(stream[i : i + 100])) for i in range(0, 1000, 2))
    assert 10 < len(set(groups)) < 250 and max(Counter(groups).values()) < 25


def test_the_rows_of_a_form_can_still_be_split(nlp):
    assert len(set(copy_groups(nlp(f"Order {n} was sent today") for n in [*range(30), 0]))) == 30


def test_a_saved_model_knows_long_and_short_near_copies(nlp):
    seen = SeenTexts().extended([nlp("Where is my card"), nlp(" ".join(LONG))], [nlp("tuned")])
    loaded = SeenTexts.from_dict(seen.to_dict())
    asked = [nlp("Re: where is my card?"), nlp(" ".join(LONG[3:])), nlp("Tuned."), nlp("new")]
    assert loaded.training.holds(asked) == [True, True, False, False]
    assert loaded.tuning.holds(asked) == [False, False, True, False]


def test_a_model_of_format_2_knows_its_exact_texts(nlp):
    keys = np.array([*text_keys([nlp("Where is it?")])], "<u8").tobytes()
    loaded = SeenTexts.from_dict({"training": keys, "tuning": b""})
    assert loaded.training.holds([nlp("where  is it?"), nlp("Where")]) == [True, False]


@pytest.mark.parametrize(
    "command", ["evaluate a.csv --folds 5", "train a.csv m", "train a.csv m --dev-share 0.2"]
)
def test_ticket_numbers_do_not_make_random_labels_score(linclass, command):
    rng = random.Random(0)
    rows = [(" ".join(words(seed, 6)), rng.choice("ab")) for seed in range(150)]
    write_table("a.csv", [(f"#{rng.randrange(10**5)}: {x}", y) for x, y in rows * 3])
    result = linclass(command)
    total = next(line for line in result.out.splitlines() if line.startswith("(all)"))
    assert 25 < float(total.split()[4]) < 75
    assert "near copies of an earlier text: 300 of 450" in result.err
