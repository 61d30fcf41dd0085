import inspect
import pickle
import pydoc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spacy
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

from spacy_linclass import TextClassifier
from tests.command import rows_of
from tests.toy import PROBE, noisy_docs, run_python, winner

TEXTS = ["good film", "great plot", "good and great", "bad film", "poor plot", "bad and poor"] * 4
IS_GOOD = np.array([True] * 3 + [False] * 3).tolist() * 4
TOPICS = [["praise", "film"], ["praise"], ["praise"], ["film"], [], []] * 4


@pytest.fixture
def rows(docs):
    return [doc.text for doc in docs], list(map(winner, docs))


def test_it_is_the_component(nlp, learner):
    docs = noisy_docs(nlp, 300)
    texts = [doc.text for doc in docs]
    pipe = nlp.add_pipe("linclass_textcat", config={"learner": learner}).fit(docs[:250])
    model = TextClassifier(learner=learner).fit(texts[:250], map(winner, docs[:250]))
    found = list(nlp.pipe(texts[250:]))
    cats = [[doc.cats[label] for label in model.classes_] for doc in found]
    assert model.predict_proba(texts[250:]) == pytest.approx(np.array(cats))
    assert model.predict(texts[250:]).tolist() == list(map(winner, found))
    assert model.confidence(texts[250:]) == pytest.approx(pipe.confidence(found))
    assert model.explain(texts[-1]).lead == pytest.approx(pipe.explain(found[-1]).lead)


@pytest.mark.parametrize(
    "classes", [("no", "yes"), (9, 10), (False, True), (1.0, 2.0), (-0.5, 2.0)]
)
def test_labels_keep_their_type_and_order_through_saving(classes, tmp_path):
    TextClassifier().fit(TEXTS, [classes[x] for x in IS_GOOD]).to_disk(tmp_path / "m")
    model = TextClassifier.from_disk(tmp_path / "m")
    found = model.predict(["bad", "great"]).tolist()
    assert found == model.classes_.tolist() == list(classes)
    assert type(found[0]) is type(classes[0])
    assert model.predict_proba(["bad", "great"]).argmax(axis=1).tolist() == [0, 1]
    assert np.sign(model.decision_function(["bad", "great"])).tolist() == [-1, 1]
    assert model.explain("great", classes[0]).lead < 0
    assert winner(spacy.load(tmp_path / "m")("great")) == str(classes[1])


def shuffled_index(values):
    return pd.Series(values, index=range(len(values), 0, -1))


@pytest.mark.parametrize(
    "holder",
    [tuple, iter, np.array, shuffled_index, pd.Categorical, pd.DataFrame, np.vstack],
)
def test_any_kind_of_column(rows, holder):
    texts, labels = rows
    model = TextClassifier().fit(holder(texts), holder(labels))
    assert model.predict(holder([PROBE])).tolist() == ["arts"]
    assert model.score(holder(texts), holder(labels)) == 1


@pytest.mark.parametrize("holder", [list, pd.Series, lambda rows: list(map(set, rows))])
def test_lists_of_labels(holder):
    model = TextClassifier().fit(TEXTS, holder(TOPICS))
    assert model.predict(TEXTS[:6]) == [sorted(labels) for labels in TOPICS[:6]]
    assert model.decision_function(TEXTS).shape == (24, 2)
    assert model.score(TEXTS[:2], [["film", "praise"], ["film"]]) == 0.5


@pytest.mark.parametrize("is_sparse", [False, True])
def test_an_indicator_matrix_is_answered_with_one(is_sparse):
    matrix = MultiLabelBinarizer(sparse_output=is_sparse).fit_transform(TOPICS)
    found = TextClassifier().fit(TEXTS, matrix).predict(TEXTS[:4])
    assert found.tolist() == [[1, 1], [0, 1], [0, 1], [1, 0]]


def test_sample_weights(learner):
    texts, labels = [*TEXTS, "so so", "so so", "good"], [*IS_GOOD, True, False, 2]

    def fitted(*last):
        return TextClassifier(learner=learner).fit(texts, labels, [1] * len(TEXTS) + [*last, 0])

    assert fitted(8, 1).predict(["so so", "good"]).tolist() == [1, 1]
    assert fitted(1, 8).predict(["so so", "good"]).tolist() == [0, 1]
    assert len(fitted(1, 1).classes_) == 3


def test_only_the_shares_of_sample_weights_matter():
    small, none = (TextClassifier().fit(TEXTS, IS_GOOD, x) for x in ([1e-4] * len(TEXTS), None))
    assert small.decision_function(TEXTS) == pytest.approx(none.decision_function(TEXTS), rel=1e-4)


def test_in_scikit_learn(rows):
    model = TextClassifier(word_ngrams=(1, 1), learner="logistic")
    assert is_classifier(model)
    assert clone(model).get_params() == model.get_params()
    assert repr(model) == "TextClassifier(learner='logistic', word_ngrams=(1, 1))"
    assert cross_val_score(model, *rows, cv=3).min() == 1
    assert cross_val_score(model, TEXTS, IS_GOOD, cv=2, scoring="roc_auc").min() == 1
    assert cross_val_score(model, TEXTS, TOPICS, cv=KFold(2)).min() == 1
    steps = make_pipeline(FunctionTransformer(np.char.strip), model)
    grid = {"textclassifier__min_count": np.array([1000, 1])}
    with pytest.warns(UserWarning, match="min_count"):
        search = GridSearchCV(steps, grid, cv=2, error_score="raise").fit(*rows)
    assert search.best_params_ == {"textclassifier__min_count": 1}
    assert pickle.loads(pickle.dumps(search)).predict([PROBE]).tolist() == ["arts"]
    assert CalibratedClassifierCV(model, cv=2).fit(*rows).predict([PROBE]).tolist() == ["arts"]


@pytest.mark.slow
def test_it_needs_neither_scikit_learn_nor_pandas():
    program = (
        "import sys; sys.modules.update(sklearn=None, pandas=None);"
        "from spacy_linclass import TextClassifier;"
        "print(TextClassifier().fit(['a', 'b'], [1, 2]).predict(['b']))\n"
        "try: TextClassifier().predict(['a'])\n"
        "except ValueError as error: print(type(error).__name__)"
    )
    assert run_python("-c", program).stdout.split() == ["[2]", "ValueError"]


@pytest.mark.slow
def test_its_settings_take_no_pipeline_and_its_work_imports_no_scikit_learn():
    program = (
        "import gc, pickle, sys, spacy; from spacy_linclass import TextClassifier;"
        "model = TextClassifier(learner__l2=0.01); repr(model); model.get_params();"
        "print(any(issubclass(type(x), spacy.Language) for x in gc.get_objects()));"
        "pickle.loads(pickle.dumps(model.fit(['a', 'b'], [1, 2]))).score(['a'], [1]);"
        "print('sklearn' in sys.modules)"
    )
    assert run_python("-c", program).stdout.split() == ["False", "False"]


def test_it_loads_any_pipeline_with_our_categorizer(nlp, docs, tmp_path):
    nlp.add_pipe("linclass_textcat", "first", config={"min_count": 2}).fit(docs)
    nlp.add_pipe("linclass_textcat_multilabel", "second").fit(docs)
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match=r"first.*second.*`name`"):
        TextClassifier.from_disk(tmp_path)
    assert TextClassifier.from_disk(tmp_path, "second").predict([PROBE]) == [["arts"]]
    model = TextClassifier.from_disk(tmp_path, "first")
    assert (model.predict([PROBE]).tolist(), model.min_count) == (["arts"], 2)


def test_no_texts_give_no_answers(rows):
    model = TextClassifier().fit(*rows)
    assert model.predict_proba([]).shape == (0, 3)
    assert len(model.predict([])) == len(model.confidence([])) == 0


@pytest.mark.parametrize("method", ["predict", "predict_proba", "confidence"])
def test_a_text_past_the_limit_is_refused(rows, method):
    model = TextClassifier().fit(*rows)
    model.nlp_.max_length = len(PROBE)
    assert len(getattr(model, method)([PROBE])) == 1
    with pytest.raises(ValueError, match="exceeds maximum"):
        getattr(model, method)([PROBE, PROBE + "!"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("one text", ["a"]), "not one string"),
        ((["a", None], ["x", "y"]), "Text 1 is None"),
        ((["a", "b"], ["x", float("nan")]), "Text 1 has the label nan"),
        ((["a", "b"], pd.Series(["x", pd.NA], dtype="string")), "Text 1 has the label"),
        ((["a", "b"], ["1", 1]), "mix strings with numbers"),
        ((["a", "b"], [["x"], "y"]), "text 1 has 'y'"),
        ((["a", "b", "c"], ["x", "y"]), "3 texts, but 2 labels"),
        ((["a", "b"], ["x", "y"], [1, -1]), "from 0 up"),
        ((["a", "b"], ["x", "x"]), "two classes"),
        (([], []), "no texts"),
        ((["a", "b"], None), "y is None"),
        ((["a", "b"], [1, float("inf")]), "Text 1 has the label inf"),
        ((["a", "b", "c"], [0.5, 1, 2]), "continuous, such as 0.5"),
        ((TEXTS, np.linspace(0, 1, 24, dtype=np.float32)), "continuous"),
        ((["a", "b"], np.array([[0, 2], [1, 3]])), "2 columns.*such as 2"),
        ((["a", "b"], np.array([[0.2, 0.8], [0.9, 0.1]])), "2 columns"),
        ((["a", "b"], [[0, 2], [1, 1]]), "2 columns"),
        ((["a", "b"], pd.DataFrame({"topic": ["x", "y"], "level": [1, 2]})), "2 columns"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TextClassifier().fit(*arguments)


def test_mistakes_of_use_are_named():
    with pytest.raises(ValueError, match=r"`min_df` is no setting.*min_count"):
        TextClassifier(min_df=2)
    with pytest.raises(ValueError, match="not fitted"):
        TextClassifier().predict(["a"])
    with pytest.raises(TypeError, match="`X` or `texts`"):
        TextClassifier().fit(X=TEXTS, texts=TEXTS, y=IS_GOOD)
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        TextClassifier().set_fit_request(sample_weight=True)


@pytest.mark.parametrize(
    "method", ["predict", "predict_proba", "decision_function", "confidence", "explain", "to_disk"]
)
def test_before_training_the_error_is_that_of_scikit_learn(method):
    with pytest.raises(NotFittedError):
        getattr(TextClassifier(), method)("a" if method in ("explain", "to_disk") else ["a"])


@pytest.mark.parametrize(
    ("trained", "scored", "message"),
    [
        ([0, 1], ["0", "1"], "'0' can equal none.*such as 0"),
        (["0", "1"], np.array([0, 1]), "0 can equal none.*such as '0'"),
        ([False, True], [False, "True"], "'True' can equal none"),
        ([["x"], ["y"]], np.eye(2), "can equal none"),
        ([0, 1], [0.1, 0.9], "continuous"),
        ([0, 1], np.array([[0, 2], [1, 3]]), "2 columns"),
        (np.eye(2), np.eye(2, 3), "3 columns, but 2"),
    ],
)
def test_labels_of_another_kind_are_not_scored(trained, scored, message):
    model = TextClassifier().fit(["a", "b"], trained)
    with pytest.raises(ValueError, match=message):
        model.score(["a", "b"], scored)
    with pytest.raises(ValueError, match=message):
        model.cutoff_for(0.9, ["a", "b"], scored)


def test_equal_numbers_are_right_and_an_unseen_class_is_wrong():
    model = TextClassifier().fit(TEXTS, IS_GOOD)
    assert model.score(["good", "bad", "good", "bad"], [1, 0.0, True, 2]) == 0.75


def test_lists_of_numbers_are_not_taken_for_columns():
    texts = ["a b", "b c", "a c"] * 4
    model = TextClassifier().fit(texts, [[0, 1], [1, 2], [0, 2]] * 4)
    assert model.predict(["a b"]) == [[0, 1]]
    assert [model.score(["a b"], [gold]) for gold in ([0, 1], [1, 0], [1])] == [1, 1, 0]


@pytest.mark.parametrize(("texts", "labels"), [("X", "y"), ("texts", "labels")])
def test_the_arguments_have_two_names(texts, labels):
    both = {texts: TEXTS, labels: IS_GOOD}
    model = TextClassifier().fit(**both)
    assert model.score(**both) == 1
    assert model.cutoff_for(0.5, **both) == model.cutoff_for(0.5, TEXTS, IS_GOOD)
    for method in (model.predict, model.predict_proba, model.decision_function, model.confidence):
        assert np.array_equal(method(**{texts: TEXTS}), method(TEXTS))
    assert model.explain(X="good", y=0).lead == model.explain(text="good", label=False).lead < 0


DISPUTED = [*TEXTS, *["so so"] * 4], [*IS_GOOD, False, False, False, True]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [bool, int, float])
@pytest.mark.parametrize("weights", [{0: 1, 1: 9}, {True: 9}, {np.float64(1): 9}])
def test_a_class_weight_finds_the_class_that_equals_its_key(kind, weights):
    texts, labels = DISPUTED[0], np.array(DISPUTED[1], dtype=kind)
    usual, weighted, by_name = (
        TextClassifier(class_weights=each).fit(texts, labels).decision_function(["so so"])
        for each in (None, weights, {str(kind(1)): 9})
    )
    assert usual < 0 < weighted == by_name


def test_help_shows_every_setting_with_its_default():
    shown = {k: x.default for k, x in inspect.signature(TextClassifier).parameters.items()}
    assert shown == TextClassifier().get_params(deep=False)
    page = pydoc.render_doc(TextClassifier)
    assert all(f"{name}={default!r}" in page for name, default in shown.items())
    assert (shown["learner"], shown["threshold"]) == ("svm", None)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"learner": "naive_bayes"},
        {"learner": "logistic", "learner__l1": 1e-6},
        {"learner": {"@misc": "spacy_linclass.SVM.v1", "margin": 2.0}},
    ],
)
def test_the_deep_parameters_are_those_that_the_learner_trains_with(settings):
    model = TextClassifier(**settings)
    deep = model.get_params()
    learner = model.fit(TEXTS, IS_GOOD).nlp_.pipeline[0][1].model.learner
    assert deep == model.get_params(deep=False) | {
        f"learner__{name}": value for name, value in vars(learner).items()
    }
    assert TextClassifier(**deep).get_params() == clone(model).get_params() == deep


def test_a_bad_learner_is_refused_by_training_and_not_before():
    model = clone(TextClassifier(learner="forest"))
    assert model.get_params()["learner"] == "forest"
    with pytest.raises(ValueError, match="Unknown learner 'forest'"):
        model.fit(TEXTS, IS_GOOD)


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def test_with_routing_and_no_weights(routing):
    steps = make_pipeline(FunctionTransformer(np.char.strip), TextClassifier())
    assert steps.fit(TEXTS, IS_GOOD).score(TEXTS, IS_GOOD) == 1
    assert cross_validate(steps, TEXTS, IS_GOOD, cv=2)["test_score"].min() == 1
    with pytest.raises(UnsetMetadataPassedError, match=r"TextClassifier\.set_fit_request"):
        steps.fit(TEXTS, IS_GOOD, sample_weight=np.ones(24))


@pytest.mark.parametrize(
    ("to_fit", "to_score", "answer", "score"),
    [
        (True, True, True, 20 / 23),
        (True, False, True, 1 / 4),
        (False, True, False, 3 / 23),
        ("importance", "importance", True, 20 / 23),
    ],
)
def test_weights_are_routed_where_they_are_requested(routing, to_fit, to_score, answer, score):
    model = TextClassifier().set_fit_request(sample_weight=to_fit)
    model = pickle.loads(pickle.dumps(model.set_score_request(sample_weight=to_score)))
    weights = {"importance" if to_fit == "importance" else "sample_weight": [1] * 27 + [20]}
    folds = [(np.arange(28), np.arange(24, 28))]
    search = GridSearchCV(model, {"learner__l2": [0.001]}, cv=folds)
    assert search.fit(*DISPUTED, **weights).predict(["so so"]) == [answer]
    [found] = cross_validate(model, *DISPUTED, cv=folds, params=weights)["test_score"]
    assert found == search.best_score_ == pytest.approx(score)


def test_weights_are_routed_through_a_pipeline(routing):
    model = TextClassifier().set_fit_request(sample_weight=True)
    steps, weights = make_pipeline(model.set_score_request(sample_weight=True)), [1] * 27 + [20]
    steps.fit(*DISPUTED, sample_weight=weights)
    assert steps.score(*DISPUTED, sample_weight=weights) == pytest.approx(44 / 47)


def test_a_data_frame_and_a_setting_of_the_learner():
    frame = pd.DataFrame(
        {"body": "no use", "subject": [None, "Help"] * 4, "line": [1, 1, 2, 2] * 2}
    )
    model = TextClassifier(text_columns=["subject", "body"], feature_columns=["line"])
    search = GridSearchCV(model, {"learner__l2": [0.001]}, cv=2).fit(frame, frame["line"])
    assert search.best_score_ == 1
    assert search.best_estimator_.nlp_.pipeline[0][1].model.learner.l2 == 0.001
    with pytest.raises(ValueError, match="no column 'line'"):
        search.predict(frame[["body", "subject"]])


def test_a_classifier_on_a_table_opens_in_the_command(linclass):
    rows = [{"subject": "Help", "body": "no use", "channel": x} for x in ["app", "shop"] * 5]
    model = TextClassifier(text_columns=["subject", "body"], feature_columns=["channel"])
    model.fit(rows, ["soft", "hard"] * 5).to_disk("model")
    Path("new.csv").write_text("channel,body,subject\nshop,no use,Help\n")
    assert rows_of(linclass("predict model new.csv"))[0]["label"] == "hard"


def test_strings_are_cut_by_another_tokenizer_if_training_was(tmp_path):
    nlp = spacy.blank("en")
    docs = [nlp.make_doc(text) for text in ("don't", "don t") * 5]
    for number, doc in enumerate(docs):
        doc.cats = {"ab"[number % 2]: 1.0}
    nlp.add_pipe("linclass_textcat").fit(docs)
    nlp.to_disk(tmp_path)
    [shares] = TextClassifier.from_disk(tmp_path).predict_proba(["don't"])
    assert shares == pytest.approx(list(nlp("don't").cats.values()))


def test_the_parameters_of_one_model_serve_with_another_learner():
    changed = TextClassifier(**TextClassifier(min_count=2).get_params() | {"learner": "logistic"})
    assert repr(changed) == "TextClassifier(learner='logistic', min_count=2)"


def test_top_features_are_keyed_by_the_classes():
    model = TextClassifier(char_ngrams=[])
    with pytest.raises(ValueError, match="fit"):
        model.top_features()
    top = model.fit(["good", "bad"] * 5, [10, 2] * 5).top_features(1)
    assert list(top) == [2, 10] and "bad" in top[2][0][0] and "good" in top[10][0][0]
    assert [record["for"] for record in top.to_records()] == [2, 10]
    assert str(top).splitlines()[2].startswith("2 ") and "<table>" in top._repr_html_()
