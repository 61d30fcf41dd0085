import numpy as np

from spacy_linclass import blank_pipeline
from spacy_linclass.data.keys import FEATURE_CELLS, SAMPLE_WEIGHT
from spacy_linclass.teaching.categorized import categorized
from spacy_linclass.teaching.teacher import Lesson


def taught(probabilities, *, is_exclusive):
    docs = list(blank_pipeline().pipe(["text"] * len(probabilities)))
    FEATURE_CELLS.set(docs[0], {"channel": "mail"})
    lesson = Lesson([], dict.fromkeys("abc", ""), is_exclusive)
    result = categorized(lesson, docs, np.array(probabilities))
    assert FEATURE_CELLS.get(result[0]) == {"channel": "mail"}
    assert all(not doc.cats and SAMPLE_WEIGHT.get(doc) == 1 for doc in docs)
    return result


def test_the_likeliest_category_counts_by_its_lead_and_less_than_a_label():
    sure, doubtful = taught([[0, 1, 0], [0.3, 0.3, 0.4]], is_exclusive=True)
    assert (sure.cats, doubtful.cats) == ({"b": 1}, {"c": 1})
    assert 0 < SAMPLE_WEIGHT.get(doubtful) < SAMPLE_WEIGHT.get(sure) < 1


def test_independent_categories_are_all_known():
    sure, doubtful = taught([[0, 0, 0], [0.5, 0.1, 0.9]], is_exclusive=False)
    assert (sure.cats, doubtful.cats) == ({"a": 0, "b": 0, "c": 0}, {"a": 1, "b": 0, "c": 1})
    assert 0 < SAMPLE_WEIGHT.get(doubtful) < SAMPLE_WEIGHT.get(sure) < 1


def test_a_rare_category_counts_more_but_still_less_than_a_label():
    *_, common, rare = taught([[1, 0, 0]] * 99 + [[0, 1, 0]], is_exclusive=True)
    assert SAMPLE_WEIGHT.get(common) < SAMPLE_WEIGHT.get(rare) < 1
