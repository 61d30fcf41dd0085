import numpy as np
import pytest

from spacy_linclass import best_answers
from spacy_linclass.formats.inline import parse_inline
from tests.toy import PROBE, PROBE_ENTITIES, entities, tagged

pytestmark = pytest.mark.usefixtures("scripts")


def test_calibration_error_by_hand():
    from benchmarks.calibration import calibration_error

    confidence, is_right = np.array([1.0, 0.9, 0.65, 0.65]), np.array([True, False, True, True])
    assert calibration_error(confidence, is_right) == pytest.approx((0.9 + 0.7) / 4)


def test_the_sets_have_their_published_sizes(data):
    from benchmarks.text_sets import TEXT_SETS

    sets = [read(data) for read in TEXT_SETS.values()]
    assert [(len(each.train), len(each.test), len(each.labels)) for each in sets] == [
        (6920, 1821, 2),
        (5452, 500, 6),
        (10003, 3080, 77),
        (8000, 2000, 10),
        (43410, 5427, 28),
    ]


def test_the_defaults_keep_up_with_scikit_learn(data):
    from benchmarks.benchmark_textcat import measure, with_fit
    from benchmarks.text_sets import TEXT_SETS

    floors = {"SST-2": 0.834, "TREC": 0.902, "Banking77": 0.914, "Tatoeba": 0.984}
    results = {
        name: measure(lambda s: with_fit("svm", s), TEXT_SETS[name](data)) for name in floors
    }
    leads = [results[name].score - floor for name, floor in floors.items()]
    assert np.mean(leads[:3]) >= 0 and min(leads[:3]) >= -0.01 and leads[3] >= 0
    assert max(result.calibration_error for result in results.values()) <= 0.05


def test_the_measures_of_a_tagger_by_hand(nlp):
    from benchmarks.benchmark_ner import Tally

    text = parse_inline("a", "<p>Ann Lee</p> at <t>4</t>, yes 4", {"p", "t"})
    doc = tagged(nlp, "<p>Ann</p> Lee at <t>4</t>, yes <t>4</t>")
    best_answers(doc)
    for entity, confidence in zip(doc.ents, (0.5, 0.91, 0.95), strict=True):
        entity._.confidence = confidence
    tally = Tally()
    tally.add(doc, text, fold=1)
    row = tally.row()
    assert [row[key] for key in ("all", "token F1", "sure", "sure, right")] == [40, 66.7, 66.7, 50]
    assert (tally.one_answer["t"].fscore, tally.one_answer["p"].fscore) == (1, 0)


@pytest.mark.parametrize("peer", ["crfsuite", "decision_tree"])
def test_the_peers_of_the_tagger_learn(nlp, docs, peer):
    from benchmarks import tagging_peers

    annotate = getattr(tagging_peers, peer)(docs)
    assert entities(annotate(nlp.make_doc(PROBE))) == PROBE_ENTITIES


@pytest.mark.filterwarnings("ignore:.*token edges")
@pytest.mark.parametrize(("model", "floor"), [("CRF", 90.3), ("structured SVM", 90.7)])
def test_the_sequence_models_on_the_real_corpora(data, nlp, model, floor):
    from benchmarks.benchmark_ner import MODELS, on_other_domain, on_seminars
    from scripts.seminars import read_announcements

    texts = read_announcements(data / "cmu-seminars")
    row = on_seminars(MODELS[model], texts, [text.to_doc(nlp) for text in texts]).row()
    assert row["all"] >= floor and row["token F1"] >= 93
    assert row["calibration error"] <= 0.05
    assert row["sure"] >= 50 and row["sure, right"] >= 90
    assert on_other_domain(MODELS[model], data, "WNUT-17")["F1"] > 15.9
    assert on_other_domain(MODELS[model], data, "Danish UNER")["F1"] > 68.8


def test_a_timing_sums_over_folds_and_takes_the_best_of_known_text():
    from benchmarks.timings import Timings

    timings, ours, theirs = Timings(), iter([4, 2, 1, 2] * 2), iter([8, 9, 6, 7] * 2)
    for _ in range(2):
        timings.add_new_and_known("work", "peer", ours.__next__, theirs.__next__, 100)
    assert [(row["ours"], row["ratio"]) for row in timings.rows()] == [("25/s", 2), ("100/s", 6)]


@pytest.mark.slow
def test_a_stream_trains_through_spacy():
    from benchmarks.streams import train_on_stream

    assert float(train_on_stream(3000, 3, {})["outcome"].split()[1]) > 90
