import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spacy
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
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


@pytest.mark.parametrize("classes", [("no", "yes"), (9, 10), (False, True), (-0.5, 2.0)])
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
        "print(TextClassifier().fit(['a', 'b'], [1, 2]).predict(['b']))"
    )
    assert run_python("-c", program).stdout.strip() == "[2]"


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
