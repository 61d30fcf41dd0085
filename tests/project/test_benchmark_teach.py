import pytest

pytest.importorskip("transformers")
pytestmark = pytest.mark.usefixtures("scripts")


def test_a_draw_hides_the_labels_of_all_but_a_few_rows():
    from benchmarks.benchmark_teach import for_each_class

    rows = [(f"text {i}", ["ab"[i % 5 == 0]]) for i in range(40)]
    draw = for_each_class(rows, 3, seed=0)
    assert sorted(label for _, [label] in draw.labelled) == list("aaabbb")
    assert sorted([*draw.pool, *dict(draw.labelled)]) == sorted(dict(rows))
    assert draw.labelled != for_each_class(rows, 3, seed=1).labelled


def test_a_student_learns_sentiment_from_two_names(data):
    from benchmarks.benchmark_teach import SENTIMENTS, at_random, renamed, score, student
    from benchmarks.text_sets import sst2, texts_of

    reviews = renamed(sst2(data), SENTIMENTS)
    model = student(reviews, at_random(reviews.train[::3], 0, seed=0))
    assert score(model.predict(texts_of(reviews.test)), reviews) > 0.62
