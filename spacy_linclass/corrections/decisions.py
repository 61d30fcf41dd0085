"""What one correction is about: a span, all the entities of a text, or its categories."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

from spacy_linclass.corrections.categories import CategoryDecisions
from spacy_linclass.corrections.entities import EntityDecisions
from spacy_linclass.corrections.sheet import Correction
from spacy_linclass.corrections.wording import MODEL, NONE, word_of
from spacy_linclass.data.record import Record
from spacy_linclass.formats.spreadsheet import TAGGED


@dataclass(frozen=True)
class Decisions:
    """Hands each correction to the kind of gold that it is about."""

    categories: CategoryDecisions
    entities: EntityDecisions

    @cached_property
    def labels(self) -> Set[str]:
        return self.categories.labels | self.entities.labels

    def applied(self, correction: Correction, record: Record) -> Record:
        """A record that already is as the decision says is only marked as settled."""
        word, guessed = word_of(correction.decision, self.labels), correction.cell(TAGGED)
        if span := correction.stretch():
            return self.entities.with_span(correction, word, span, record)
        if not word and self._is_tagged_text(correction, record):
            return self.entities.with_whole_text(str(correction.decision), record)
        if guessed and word in (MODEL, NONE) and not correction.answers:
            return self.entities.with_whole_text(guessed if word == MODEL else record.text, record)
        if guessed and word == MODEL:  # of a model with both kinds, this word settles both
            record = self.entities.with_whole_text(guessed, record)
        return self.categories.applied(correction, word, record)

    def _is_tagged_text(self, correction: Correction, record: Record) -> bool:
        """Or is meant to be. A text may be the name of a category, which goes first."""
        decision, categories = correction.decision, self.categories.labels
        if not isinstance(decision, str) or decision in categories:
            return False
        is_meant = correction.cell(TAGGED) and ("</" in decision or not categories)
        return bool(is_meant or self.entities.passage(decision, record, None))
