import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("scripts")


def test_calibration_error_by_hand():
    from benchmark_textcat import calibration_error

    confidence, is_right = np.array([1.0, 0.9, 0.65, 0.65]), np.array([True, False, True, True])
    assert calibration_error(confidence, is_right) == pytest.approx((0.9 + 0.7) / 4)


def test_the_sets_have_their_published_sizes(data):
    from text_sets import TEXT_SETS

    sets = [read(data) for read in TEXT_SETS.values()]
    assert [(len(each.train), len(each.test), len(each.labels)) for each in sets] == [
        (6920, 1821, 2),
        (5452, 500, 6),
        (10003, 3080, 77),
        (8000, 2000, 10),
        (43410, 5427, 28),
    ]


def test_the_defaults_keep_up_with_scikit_learn(data):
    from benchmark_textcat import measure, with_fit
    from text_sets import TEXT_SETS

    floors = {"SST-2": 0.834, "TREC": 0.902, "Banking77": 0.914, "Tatoeba": 0.984}
    results = {
        name: measure(lambda s: with_fit("svm", s), TEXT_SETS[name](data)) for name in floors
    }
    leads = [results[name].score - floor for name, floor in floors.items()]
    assert np.mean(leads[:3]) >= 0 and min(leads[:3]) >= -0.01 and leads[3] >= 0
    assert max(result.calibration_error for result in results.values()) <= 0.05
