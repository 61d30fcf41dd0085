"""Mails about products. Their names look like those of the staff, and each comes many times."""

import json
import random
from pathlib import Path

from spacy_linclass.data.gold import set_mentions
from spacy_linclass.data.mention import Mention

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
WORDS = random.Random(0).sample([(a + b + "n").title() for a in SYLLABLES for b in SYLLABLES], 90)
STAFF = WORDS[:30]
PRODUCTS = [word + ("", " Pro", "", " 200")[i % 4] for i, word in enumerate(WORDS[30:])]
FRAMES = (
    "I bought the {product} last week and it broke.",
    "My {product} does not charge, says {person}.",
    "Is the {product} in stock on Monday?",
    "Please ask {person} about my order.",
    "Thanks, {person}. The parcel came on Friday.",
    "We returned a {product} to {person} yesterday.",
    "How do I reset my {product}?",
)


def mails(n=600, seed=0):
    """Each text with its mentions."""
    rng, result = random.Random(seed), []
    for _ in range(n):
        frame, product = rng.choice(FRAMES), rng.choice(PRODUCTS)
        rest = " ".join(rng.sample(SYLLABLES, 4))  # so that no two are near copies
        text = f"{frame.format(product=product, person=rng.choice(STAFF))} {rest}"
        start = frame.find("{product}")
        result.append((text, [Mention(start, start + len(product), "product")] * (start >= 0)))
    return result


def thinned(rows, share):
    rng = random.Random(1)
    return [(text, [x for x in mentions if rng.random() < share]) for text, mentions in rows]


def as_docs(nlp, rows, key=None):
    return [set_mentions(nlp.make_doc(text), mentions, "", (), key) for text, mentions in rows]


def span_of(mention):
    return {"start": mention.start, "end": mention.end, "label": mention.label}


def write_jsonl(name, tasks):
    Path(name).write_text("".join(json.dumps(task) + "\n" for task in tasks))


def write_marked(name, rows):
    write_jsonl(name, ({"text": text, "entities": list(map(span_of, own))} for text, own in rows))
