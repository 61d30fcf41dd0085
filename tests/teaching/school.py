"""Tasks with more words than a few labels can show, so that only a teacher can master them."""

import csv
import json
import random
from pathlib import Path

import spacy

KINDS = {
    "fruit": "apple pear plum lime fig mango grape melon peach kiwi lemon cherry",
    "animal": "cat dog cow goat horse mouse sheep tiger wolf bear otter zebra",
    "hand_tool": "saw drill axe file hammer chisel wrench pliers rake spade clamp vice",
}
WORDS = {label: words.split() for label, words in KINDS.items()}
MEANINGS = {word: label for label, words in WORDS.items() for word in words} | {
    "fruit": "fruit",
    "animal": "animal",
    "creature": "animal",
    "tool": "hand_tool",
}
FILLERS = "about with near for please my your that old new big small some any"


def tickets(n, seed=0):
    rng, rows = random.Random(seed), []
    for i in range(n):
        label = list(WORDS)[i % 3]
        words = [*rng.sample(FILLERS.split(), 4), rng.choice(WORDS[label])]
        rng.shuffle(words)
        rows.append((" ".join(words), label))
    return rows


def marked(text, labels=("fruit", "animal")):
    """As a line of JSONL, in which the words of these labels are entities."""
    entities, start = [], 0
    for word in text.split():
        if MEANINGS.get(word) in labels:
            entities.append({"start": start, "end": start + len(word), "label": MEANINGS[word]})
        start += len(word) + 1
    return json.dumps({"text": text, "entities": entities}) + "\n"


def ruler():
    nlp = spacy.blank("en")
    patterns = [{"label": label, "pattern": x} for label, words in WORDS.items() for x in words]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


def write_table(name, rows, header=("text", "label")):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def score(linclass, model, data="test.csv"):
    [scores] = json.loads(linclass(f"evaluate {model} {data} --json").out).values()
    return scores["overall"]["f"]


def meta(model):
    return json.loads(Path(model, "meta.json").read_text())
