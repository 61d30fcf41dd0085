"""A component trained on our tokens, and a host that cuts its texts otherwise."""

import spacy

from tests.toy import blank, tagged

NER = "linclass_ner"
TEXT = "Don't miss it at 7:45 in Hall B2, e.g. today"
FOUND = [("7:45", "time"), ("Hall B2", "place")]


def corpus(nlp):
    return [
        tagged(
            nlp,
            f"Don't miss it at <time>{hour}:{minute}</time> in <place>Hall {wing}{hour}</place>, "
            "e.g. today",
            early=float(hour < 5),
            late=float(hour >= 5),
        )
        for hour in range(1, 9)
        for minute, wing in ((15, "A"), (30, "B"), (45, "C"))
    ]


def trained(factory=NER, **config):
    nlp = blank()
    nlp.add_pipe(factory, config=config).fit(corpus(nlp))
    return nlp


def host_of(source, patterns=(), name=NER):
    host = spacy.blank("en")
    if patterns:
        host.add_pipe("entity_ruler").add_patterns(
            [{"label": label, "pattern": text, "id": "x"} for text, label in patterns]
        )
    host.add_pipe(name, source=source)
    return host


def outcome(doc):
    """What was found. There must be something, or any two pipelines would agree."""
    assert doc.ents or doc.cats
    return [(e.start_char, e.end_char, e.label_, e._.confidence) for e in doc.ents], doc.cats
