"""No score flatters, and no option is ignored in silence."""

import json
import random
import warnings
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_linclass import cross_validate, evaluate, fit_pipeline, hold_out, read_docs
from spacy_linclass.recipes.training import tune_and_fit
from tests.toy import PROBE, ROOT, blank, noisy_docs, tagged, winner

MULTILABEL = "linclass_textcat_multilabel"


def write_table(name, rows):
    Path(name).write_text(
        "".join(f"{text},{label}\n" for text, label in [("text", "label"), *rows])
    )


def rows_of(docs):
    return [(doc.text, winner(doc)) for doc in docs]


def random_rows(n):
    rng = random.Random(0)
    return [("".join(rng.choices("abcdefghijklm", k=12)), rng.choice("xy")) for _ in range(n)]


def only(result):
    [scores] = json.loads(result.out).values()
    return scores


def ruler_for(nlp, **patterns):
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": label, "pattern": text} for label, text in patterns.items()])
    return nlp


def with_spans(nlp, tmp_path, rows):
    file = tmp_path / "spans.jsonl"
    file.write_text("".join(json.dumps({"text": t, "entities": s}) + "\n" for t, s in rows))
    with pytest.warns(UserWarning, match="left out"):
        return read_docs(file, nlp)


def test_spans_that_are_a_character_short_are_misses_and_their_tokens_excuse_nothing(nlp, tmp_path):
    rows = [(f"Paris {i}", [[0, 5 if i < 10 else 4, "city"]]) for i in range(99)]
    docs = with_spans(nlp, tmp_path, [*rows, ("Paris", [[0, 4, "city"]])])
    scores = evaluate(ruler_for(nlp, city="Paris"), docs)["ents"]
    assert scores.overall == pytest.approx({"p": 0.1, "r": 0.1, "f": 0.1})
    content = scores.to_dict()
    assert (content["n_docs"], content["n_misaligned"], content["n_overlapping"]) == (100, 90, 0)
    assert content["per_label"]["city"]["gold"] == 100
    assert "90 of the 100 gold mentions cannot be expressed" in repr(scores)


@pytest.mark.parametrize(
    "found", [{"org": "Bank of Paris"}, {"city": "Paris"}, {"firm": "Bank of Paris"}]
)
def test_of_overlapping_mentions_all_count_and_any_one_is_a_hit(nlp, tmp_path, found):
    spans = [[0, 13, "org"], [0, 13, "firm"], [8, 13, "city"]]
    docs = with_spans(nlp, tmp_path, [("Bank of Paris", spans)])
    scores = evaluate(ruler_for(nlp, **found), docs)["ents"]
    assert scores.overall == pytest.approx({"p": 1, "r": 1 / 3, "f": 0.5})
    assert (scores.n_misaligned, scores.n_overlapping) == (0, 2)


def test_gold_on_other_tokens_counts_and_unannotated_text_does_not(nlp):
    doc = Doc(nlp.vocab, ["New", "castle", "Rome"], [False, True, False])
    doc.set_ents([Span(doc, 0, 1, "age")], missing=[doc[2:]])
    scores = evaluate(ruler_for(nlp, age="Newcastle", city="Rome"), [doc])["ents"]
    assert scores.confusion == {("age", ""): 1, ("", "age"): 1} and scores.n_misaligned == 1


def test_entity_scores_are_spacys_where_tokens_express_all_gold(nlp, docs):
    ruler_for(nlp, time="noon", place="Hall")
    ours = evaluate(nlp, docs)["ents"]
    theirs = nlp.evaluate([spacy.training.Example(nlp.make_doc(d.text), d) for d in docs])
    assert ours.per_label == theirs["ents_per_type"] and 0 < ours.overall["f"] == theirs["ents_f"]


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


def test_repeated_texts_do_not_make_probabilities_overconfident(nlp):
    docs = [tagged(nlp, text, **{label: 1.0}) for text, label in random_rows(250)]
    nlp.add_pipe("linclass_textcat").fit(docs[:200] * 3)
    assert np.mean([max(nlp(doc.text).cats.values()) for doc in docs[200:]]) < 0.62


def test_overlap_with_the_training_file_is_said_by_train_and_by_a_saved_model(linclass):
    rows = random_rows(50)
    write_table("train.csv", rows[:40])
    write_table("dev.csv", rows[37:])
    write_table("test.csv", rows[40:])
    message = "3 of the 13 documents overlap the training data"
    result = linclass("train train.csv model --dev dev.csv")
    assert message in result.err and "on dev (optimistic: 3 seen in training)" in result.out
    linclass("compact model small")
    result = linclass("evaluate small dev.csv --json")
    assert message in result.err and only(result)["n_trained_on"] == 3
    result = linclass("evaluate model test.csv")
    assert "optimistic" not in result.out + result.err


def test_a_dev_that_chose_the_settings_is_labelled_so(linclass, nlp):
    docs = noisy_docs(nlp, 100)
    write_table("train.csv", rows_of(docs[:80]))
    write_table("dev.csv", rows_of(docs[80:]))
    result = linclass("train train.csv model --dev dev.csv --tune")
    assert "on dev (optimistic: used for tuning)" in result.out
    assert only(linclass("evaluate model dev.csv --json"))["n_tuned_on"] == 20


def test_fit_and_evaluate_warn_in_python_too(nlp):
    docs = noisy_docs(nlp, 60)
    nlp.add_pipe("linclass_textcat")
    with pytest.warns(UserWarning, match="5 of the 25 dev documents overlap"):
        fit_pipeline(nlp, docs[:40], dev=docs[35:])
    with pytest.warns(UserWarning, match="20 of the 20 documents chose the settings"):
        evaluate(nlp, docs[40:])
    fit_pipeline(nlp, docs[:40])
    assert not evaluate(nlp, docs[40:])["linclass_textcat"].leak


def test_by_default_dev_has_no_say_in_a_multi_label_model(linclass, nlp):
    docs = noisy_docs(nlp, 140)
    for name, part in {"train": docs[:80], "a": docs[80:110], "b": docs[110:]}.items():
        write_table(f"{name}.csv", rows_of(part))
    for name in "ab":
        result = linclass(f"train train.csv {name} --dev {name}.csv --component {MULTILABEL}")
        assert "optimistic" not in result.out
    first, second = (spacy.load(name).get_pipe(MULTILABEL) for name in "ab")
    assert "threshold" in first.tuned and first.to_bytes() == second.to_bytes()


def test_after_tuning_on_a_part_the_model_is_that_of_all_the_data(nlp, docs, factory, learner):
    pipe = nlp.add_pipe(factory, config={"learner": learner})
    assert tune_and_fit(nlp, docs, seed=0, progress=False)
    other = blank()
    twin = other.add_pipe(factory, config={"learner": learner, "epochs": pipe.tuned["epochs"]})
    twin.estimator.settings.learner = pipe.model.learner
    twin.fit(docs)
    ours, theirs = (each.raw_scores(nlp.make_doc(PROBE)) for each in (pipe, twin))
    if factory == "linclass_ner":
        ours, theirs = ours[5], theirs[5]
    assert ours == pytest.approx(theirs, abs=1e-3)
    assert spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())(PROBE)


def test_macro_absent_labels_and_interval(linclass):
    linclass("train tickets.csv model")
    write_table(
        "test.csv",
        [*((f"golf {i}", "sport") for i in range(7)), ("judo", "arts"), ("golf", "arts")],
    )
    scores = only(linclass("evaluate model test.csv --json"))
    assert scores["macro"] == pytest.approx({"p": 7 / 18, "r": 0.5, "f": 7 / 16})
    assert scores["absent_labels"] == ["science"]
    assert scores["interval"] == pytest.approx([0.4526, 0.9368], abs=1e-4)  # Wilson's, for 7 of 9
    table = linclass("evaluate model test.csv").out
    assert ["(macro)", "38.9", "50.0", "43.8"] in map(str.split, table.splitlines())
    for text in ("accuracy: 45.3 to 93.7", "not tested: science.", "F1 of zero: 1 of 2"):
        assert text in table
    assert "not tested: science." in linclass("train tickets.csv model --dev test.csv").out


def test_an_interval_narrows_with_new_texts_but_not_with_copies(nlp):
    docs = [tagged(nlp, f"<city>Paris</city> {i}") for i in range(900)]
    ruler_for(nlp, city="Paris")
    few, copies, many = (
        evaluate(nlp, x)["ents"].interval for x in (docs[:9], docs[:9] * 100, docs)
    )
    assert few == pytest.approx((0.7008, 1), abs=1e-4) and copies == pytest.approx(few)
    assert many[0] > 0.99


def test_mistakes_that_come_together_widen_an_interval(nlp):
    texts = [f"<city>{name}</city> " * 50 + str(i) for i, name in enumerate(["Paris", "Rome"] * 2)]
    low, high = evaluate(ruler_for(nlp, city="Paris"), [tagged(nlp, x) for x in texts])[
        "ents"
    ].interval
    assert low < 0.3 and high > 0.9


@pytest.mark.parametrize("factory", ["linclass_textcat", MULTILABEL])
def test_a_class_of_one_text_is_a_miss_and_does_not_abort_the_folds(nlp, factory):
    docs = [tagged(nlp, f"fine {i}", ok=1.0) for i in range(19)]
    docs += [tagged(nlp, "broken", ok=0.0, bad=1.0) for _ in range(2)]
    nlp.add_pipe(factory)
    scores = cross_validate(nlp, docs)[factory]
    assert (scores.n_docs, scores.confusion["ok", "ok"], scores.per_label["bad"]["r"]) == (
        21,
        19,
        0,
    )


def test_entities_in_one_document_do_not_abort_the_folds(nlp):
    docs = [tagged(nlp, f"fine {i}") for i in range(9)] + [tagged(nlp, "in <city>Rome</city>")]
    nlp.add_pipe("linclass_ner")
    assert cross_validate(nlp, docs)["ents"].confusion["city", ""] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dev tickets.csv --dev-share 0.2", "--dev-share is ignored"),
        ("--learner svm --set learner=logistic", "`learner` from --learner is ignored"),
        ("--seed 0 --set seed=1", "`seed` from --seed is ignored"),
        ("--set min_count=1 --set min-count=2", "`min_count` from --set min_count=1 is ignored"),
        ("--learner naive_bayes --set epochs=3", "--set epochs=3 is ignored"),
    ],
)
def test_an_option_without_effect_is_named(linclass, options, message):
    assert message in linclass(f"train tickets.csv model {options}").err


def test_options_that_agree_are_quiet_and_evaluate_names_an_idle_seed(linclass):
    assert (
        "ignored" not in linclass("train mails m --learner svm --set learner=svm --set seed=2").err
    )
    assert "--seed is ignored" in linclass("evaluate m mails --seed 0").err


@pytest.mark.parametrize(
    ("setting", "value"),
    [("learner", "svm"), ("learner", "perceptron"), ("seed", 0), ("calibrate", False)],
)
def test_a_stored_setting_that_is_overridden_on_loading_is_named(
    nlp, docs, factory, tmp_path, setting, value
):
    nlp.add_pipe(factory, config={"learner": "logistic", "seed": 3}).fit(docs)
    nlp.to_disk(tmp_path)
    with pytest.warns(UserWarning, match=f"`{setting}` is ignored") as caught:
        spacy.load(tmp_path, config={"components": {factory: {setting: value}}})
    assert len(caught) == 1


def test_loading_is_quiet_where_nothing_is_overridden(nlp, docs, factory, tmp_path):
    saved = nlp.add_pipe(factory, config={"learner": "logistic", "seed": 3}).fit(docs).to_bytes()
    nlp.to_disk(tmp_path / "own")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*is ignored")
        spacy.load(tmp_path / "own", config={"components": {factory: {"epochs": 2, "seed": 3}}})
        other = blank()
        other.add_pipe(factory).from_bytes(saved)
        other.to_disk(tmp_path / "other")
        for folder in (tmp_path / "other", *ROOT.glob("tests/saved/*/pipeline")):
            spacy.load(folder)
