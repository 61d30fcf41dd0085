"""What a correction makes of a record's entities."""

from collections.abc import Set
from dataclasses import dataclass, replace

from spacy_linclass.corrections.passages import Passage, find_passage
from spacy_linclass.corrections.sheet import Correction, Unfit, has_edited_tags
from spacy_linclass.corrections.wording import KEEP, MODEL, NONE, spelled
from spacy_linclass.data.gold import set_mentions
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.record import Record
from spacy_linclass.formats.spreadsheet import TAGGED
from spacy_linclass.messages import quoted

NOT_WHOLE = "it is not the whole text with pairs of tags in it"
MOST_WORDS = 2
"""Of a new label. More are taken for a passage that was mistyped."""


@dataclass(frozen=True)
class EntityDecisions:
    """Reads decisions in the light of the entity labels that the data has."""

    labels: Set[str]
    may_overlap: bool

    def with_whole_text(self, tagged: str, record: Record) -> Record:
        if not (whole := self.passage(tagged, record, None)):
            raise Unfit(NOT_WHOLE)
        return _with_mentions(record, (whole.start, whole.end), set(whole.mentions))

    def with_span(
        self, correction: Correction, word: str | None, span: Stretch, record: Record
    ) -> Record:
        _check_place(correction, span, record.text)
        mentions = {replace(each, line=0) for each in record.mentions or ()}
        before = {Mention(*span, label) for label in [correction.cell("gold").strip()] if label}
        decided = self._decided(correction, word, span, before, record)
        new = {replace(x, label=spelled(x.label, self.labels)) for x in decided.mentions}

        rivals = self._clashing(mentions, span) - new
        is_as_reviewed = before <= mentions if before else not rivals
        is_applied = new <= mentions and not rivals
        if not (is_as_reviewed or is_applied):
            raise Unfit(f"the gold of {quoted(record.text[slice(*span)])} has changed since")

        old = before | self._replaced_by(decided, correction, span, mentions, record)
        old = old.union(*(self._clashing(mentions, each.edges) for each in new - mentions))
        edges = [*span, *(x for y in new for x in y.edges), *(correction.stretch("answer ") or ())]
        return _with_mentions(record, (min(edges), max(edges)), mentions - old | new)

    def passage(self, tagged: str, record: Record, span: Stretch | None) -> Passage | None:
        for spelling in (tagged, "'" + tagged):  # a spreadsheet may have taken the apostrophe
            if found := find_passage(spelling, record.text, self.labels, span):
                labelled = [replace(x, label=spelled(x.label, self.labels)) for x in found.mentions]
                return found._replace(mentions=labelled)
        return None

    def _decided(
        self,
        correction: Correction,
        word: str | None,
        span: Stretch,
        before: set[Mention],
        record: Record,
    ) -> Passage:
        """The entities that take the gold's place. Only tags give a passage of any length."""
        decision, tagged = correction.decision, correction.cell(TAGGED)
        is_edited = has_edited_tags(correction.cells) and self.passage(tagged, record, span)
        if is_edited and decision != tagged:
            raise Unfit("its tags are edited too. To apply those, empty `correction`")
        if word == MODEL:
            return Passage(0, 0, _answer(correction))
        if word in (KEEP, NONE):
            return Passage(0, 0, list(before) if word == KEEP else [])
        if isinstance(decision, str):
            if decision not in self.labels and (found := self.passage(decision, record, span)):
                return found
            if decision in self.labels or (
                len(decision.split()) <= MOST_WORDS and "<" not in decision
            ):
                return Passage(0, 0, [Mention(*span, decision)])
        raise Unfit("it is not a passage round the span, with pairs of tags in it")

    def _replaced_by(
        self,
        decided: Passage,
        correction: Correction,
        span: Stretch,
        mentions: set[Mention],
        record: Record,
    ) -> set[Mention]:
        """The passage that we offer is about one span. A longer one is about all that it holds."""
        inside = {x for x in mentions if decided.start <= x.start and x.end <= decided.end}
        offered = self.passage(correction.cell(TAGGED), record, span) if inside else None
        is_offered = offered and offered.start <= decided.start and decided.end <= offered.end
        return set() if is_offered else inside

    def _clashing(self, mentions: set[Mention], span: Stretch) -> set[Mention]:
        return set() if self.may_overlap else {x for x in mentions if x.overlaps(*span)}


def _check_place(correction: Correction, span: Stretch, text: str) -> None:
    """White space at a text's start leaves its key as it is, but moves its spans. Words that the
    text lacks prove nothing, since a spreadsheet respells times and numbers."""
    shown, there, whole = (
        " ".join(each.casefold().split())
        for each in (correction.cell("text"), text[slice(*span)], text)
    )
    if not span[0] < span[1] <= len(text) or (shown not in there and shown in whole):
        raise Unfit(f"it does not stand at characters {span[0]} to {span[1]}")


def _answer(correction: Correction) -> list[Mention]:
    label, edges = correction.cell("answer").strip(), correction.stretch("answer ")
    if not correction.answers or bool(label) != bool(edges):
        raise Unfit("the row has no answer of the model")
    return [Mention(*edges, label)] if edges else []


def _with_mentions(record: Record, settled: Stretch, mentions: set[Mention]) -> Record:
    if record.doc is not None and not record.doc.spans:
        set_mentions(record.doc, mentions, record.origin.file, record.unknown)
    return record._replace(mentions=tuple(sorted(mentions)), settled=(*record.settled, settled))
