import pytest

pytestmark = pytest.mark.usefixtures("scripts")


@pytest.mark.slow
def test_spoiled_mentions_of_the_sample_are_found():
    from benchmarks.benchmark_review import spoiled_mentions
    from scripts.seminars import SAMPLE, read_announcements

    assert spoiled_mentions(read_announcements(SAMPLE), 0, drops=False) >= 0.8


def test_nine_in_ten_at_the_head_of_banking77_are_spoiled(data):
    from benchmarks.benchmark_review import spoiled_labels
    from benchmarks.text_sets import banking77

    share, _ = spoiled_labels(banking77(data).train, 0)
    assert share >= 0.9


def test_our_order_of_labelling_beats_a_random_one(data):
    from benchmarks.benchmark_review import accuracies
    from benchmarks.text_sets import banking77

    each = banking77(data)
    ours, random = (accuracies(each.train, each.test, 0, ours=x) for x in (True, False))
    assert ours[0] > random[0] and ours[1] > random[1] + 0.02
