"""The project's score: exact character span and label, against every gold mention.

spaCy's entity scorer sees only the mentions that the tokenizer can express, which flatters a model.
"""

from collections import defaultdict
from collections.abc import Iterable

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_linclass import TaggedText

Mention = tuple[int, int, str]
"""First character, end, label."""


def found_in(doc: Doc) -> set[Mention]:
    return {(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents}


def gold_in(text: TaggedText) -> set[Mention]:
    return {(mention.start, mention.end, mention.label) for mention in text.mentions}


class SpanScores:
    """Counts of right and wrong spans, in all and for each field."""

    def __init__(self) -> None:
        self.overall = PRFScore()
        self.per_field: dict[str, PRFScore] = defaultdict(PRFScore)

    def add(self, found: set[Mention], gold: Iterable[Mention]) -> None:
        gold = set(gold)
        self.overall.score_set(found, gold)
        for field in {label for _, _, label in found | gold}:
            self.per_field[field].score_set(
                *({mention for mention in side if mention[2] == field} for side in (found, gold))
            )
