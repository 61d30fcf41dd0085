"""What must hold for any input, tried on seeded random ones."""

import math
import random

import pytest

from tests import fuzz
from tests.random_input import random_doc, random_text
from tests.toy import CATEGORIZERS, LEARNERS, TAGGERS, answers, blank

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MODELS = [
    *(("linclass_ner", config) for config in TAGGERS),
    *((factory, {"learner": name}) for factory in CATEGORIZERS for name in LEARNERS),
]


@pytest.mark.slow
@pytest.mark.parametrize(("factory", "config"), MODELS, ids=str)
def test_any_text_through_training_saving_loading_and_explaining(nlp, factory, config):
    rng = random.Random(str(config))
    pipe = nlp.add_pipe(factory, config=config).fit([random_doc(rng, nlp) for _ in range(40)])
    loaded = blank()
    twin = loaded.add_pipe(factory).from_bytes(pipe.to_bytes())
    assert twin.to_bytes() == pipe.to_bytes()
    texts = [random_text(rng) for _ in range(40)]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        again = loaded(text)
        assert doc.text == text and answers(again) == answers(doc)
        shares = [*doc.cats.values(), *(entity._.confidence for entity in doc.ents)]
        assert all(0 <= share <= 1 for share in shares)
        reasons = twin.explain(again)
        for why in reasons if factory == "linclass_ner" else [reasons]:
            total = math.fsum(each.amount for each in why.contributions)
            assert total == pytest.approx(why.lead, abs=1e-4) and why.to_html()


@pytest.mark.slow
@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_spoiled_input_is_read_or_refused_and_nothing_else(target):
    expected = {True} if target is fuzz.texts else {True, False}  # no text may be refused
    assert {fuzz.fuzz(target, seed) for seed in range(200)} == expected
