"""A small task that every learner can master, and short ways to say things about it."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_linclass import blank_pipeline
from spacy_linclass.formats.inline import TAG, parse_inline

ROOT = Path(__file__).resolve().parent.parent
LEARNERS = ("naive_bayes", "perceptron", "svm", "logistic")
CATEGORIZERS = ("linclass_textcat", "linclass_textcat_multilabel")
TAGGERS = [
    *(
        {"learner": name, "decoder": d}
        for name in LEARNERS
        for d in ("greedy", "viterbi", "boundary")
    ),
    *({"learner": name, "decoder": "viterbi", "objective": "sequence"} for name in LEARNERS[1:]),
    {"decoder": "viterbi", "objective": "sequence", "scheme": "bio"},
    {"decoder": "viterbi", "multiclass": "one_vs_all", "learner": "logistic"},
    {"decoder": "boundary", "no_tag": True},
]
COMPONENTS = ("linclass_ner", *CATEGORIZERS)
TOKENIZER = {"@tokenizers": "spacy_linclass.Tokenizer.v1"}

SUBJECTS = {
    "science": ["physics", "biology"],
    "arts": ["poetry", "opera"],
    "sport": ["golf", "judo"],
}
PROBE = "A talk on opera at 4 pm\nin Oak Hall today"
PROBE_ENTITIES = [("4 pm", "time"), ("Oak Hall", "place")]

blank = blank_pipeline


def tagged(nlp, markup, **cats):
    doc = parse_inline("toy", markup, {name for _, name in TAG.findall(markup)}).to_doc(nlp)
    doc.cats = cats
    return doc


def toy_docs(nlp, n=60):
    rng = random.Random(0)
    docs = []
    for i in range(n):
        label = list(SUBJECTS)[i % 3]
        time = rng.choice(
            ["noon", *(f"{hour} {half}" for hour in (3, 4, 9) for half in ("am", "pm"))]
        )
        place = f"{rng.choice(['Oak', 'Elm', 'Old Ash'])} {rng.choice(['Hall', 'Annex'])}"
        markup = (
            f"A {rng.choice(['talk', 'class'])} on {rng.choice(SUBJECTS[label])} at "
            f"<time>{time}</time>\nin <place>{place}</place> {rng.choice(['today', 'soon'])}"
        )
        docs.append(tagged(nlp, markup, **{name: float(name == label) for name in SUBJECTS}))
    return docs


def noisy_docs(nlp, n, seed=0, shares=(1, 1, 1)):
    """Texts whose words only lean towards their label, so that no model is always right."""
    rng = random.Random(seed)
    words = [first + second for first in "bdfgklmnprst" for second in ("a", "e", "i", "o", "u")]
    labels = list(SUBJECTS)
    docs = []
    for column in rng.choices(range(3), shares, k=n):
        leaning = [2 if i % 3 == column else 1 for i in range(len(words))]
        doc = nlp.make_doc(" ".join(rng.choices(words, leaning, k=12)))
        doc.cats = {label: float(label == labels[column]) for label in labels}
        docs.append(doc)
    return docs


def examples_of(nlp, docs):
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def winner(doc):
    return max(doc.cats, key=doc.cats.get)


def answers(doc):
    return entities(doc), dict(doc.cats)


def assert_learned(doc, factory):
    if factory == "linclass_ner":
        assert entities(doc) == PROBE_ENTITIES
    else:
        assert winner(doc) == "arts"


def run_python(*arguments, check=True, **options):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result


def spacy_train(folder, config, docs, epochs=6, **training):
    """Run the stock training loop in this process, and load the last model."""
    from spacy.cli.train import train

    folder.mkdir(exist_ok=True)
    DocBin(docs=docs).to_disk(folder / "docs.spacy")
    config = config.copy()
    config["paths"].update(train=str(folder / "docs.spacy"), dev=str(folder / "docs.spacy"))
    config["training"].update(max_epochs=epochs, **training)
    config.to_disk(folder / "config.cfg")
    train(folder / "config.cfg", folder / "output")
    return spacy.load(folder / "output" / "model-last")


def total(explanation):
    return sum(each.amount for each in explanation.contributions)


def reloaded(nlp, path):
    nlp.to_disk(path)
    return spacy.load(path)


def labelled(nlp, text, label):
    doc = nlp.make_doc(text)
    doc.cats = {label: 1.0}
    return doc


def accuracy(nlp, docs):
    return np.mean([winner(nlp(doc.text)) == winner(doc) for doc in docs])
