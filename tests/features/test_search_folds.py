import random

from tests.features.test_search import NAME, SINGLES
from tests.toy import tagged


def test_no_conjunction_wins_by_remembering_copies(nlp):
    rng, docs = random.Random(0), []
    for first in range(12):
        for second in range(12):
            middle = rng.choice(["<hit>x</hit>", "x"])
            docs += [tagged(nlp, f"a{first} {middle} b{second}") for _ in range(3)]
    tagger = nlp.add_pipe(NAME, config={"templates": SINGLES})
    assert tagger.search_templates(docs) == SINGLES
