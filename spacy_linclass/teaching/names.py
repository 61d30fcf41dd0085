"""A table of names as teacher. It marks them, and its student learns to find others like them."""

import unicodedata
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from spacy.tokens import Doc, Span
from spacy.util import filter_spans
from spacy.vocab import Vocab

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.gold import span_labels
from spacy_linclass.data.mention import Mention
from spacy_linclass.formats.catalog import detect
from spacy_linclass.formats.dataset import read_all, usable
from spacy_linclass.formats.options import ReadOptions, Request
from spacy_linclass.formats.plan import Reading
from spacy_linclass.formats.source import Source
from spacy_linclass.messages import counted, first_few, logger
from spacy_linclass.teaching.completion import completed, taught_copy
from spacy_linclass.teaching.teacher import Lesson, Teacher

LONGEST_ACRONYM = 3


class NamesTeacher(Teacher):
    """The names that it lacks are unmarked entities, so it completes what it has marked."""

    def __init__(self, path: Path, fields: Sequence[str] | None) -> None:
        self.name, reading = str(path), _read_table(path)
        labels = defaultdict(set)
        for record in reading.records:
            labels[_plain(record.text)].update(true_labels(record.cats or {}))
        if ambiguous := [name for name, own in labels.items() if len(own) > 1]:
            problem = f"{path} gives several labels to {first_few(ambiguous)}"
            warnings.warn(f"{problem}, so the context must tell which is meant.", stacklevel=2)
        self._spellings: dict[str, dict[str, str]] = defaultdict(dict)
        """By a name in lower case, the label of each way in which the table spells it."""
        for name, own in labels.items():
            if len(own) == 1 and (fields is None or min(own) in fields):
                self._spellings[name.casefold()][name] = min(own)
        self._sorted = sorted(self._spellings)
        self.labels = {label for each in self._spellings.values() for label in each.values()}
        if not self.labels:
            wanted = "one of --fields" if fields else "one label"
            raise ValueError(f"{path}, read as {reading.plan}, has no name with {wanted}.")
        logger.info(f"Read {counted(len(labels), 'name')} from {path}, as {reading.plan}.")

    def own_answers(self, docs: Sequence[Doc]) -> list[Doc]:
        marked = self._marked(docs, set())
        spans = [span for doc in marked for span in doc.ents]
        logger.info(
            f"The texts have {counted(len(spans), 'mention')} of "
            f"{counted(len({span.text.casefold() for span in spans}), 'name')} of {self.name}. "
            "Other names are unmarked, so precision cannot be measured on them."
        )
        return marked

    def tag(self, lesson: Lesson, docs: Sequence[Doc]) -> list[Doc]:
        """Beside the user's entities it gives only their labels, or the two would disagree."""
        wanted = span_labels(lesson.labelled)
        return completed(self._marked(docs, wanted), None, lesson.seed, lesson.labelled).docs

    def _marked(self, docs: Sequence[Doc], wanted: set[str]) -> list[Doc]:
        found = [list(self._matches(doc)) for doc in docs]
        names = {span.text.casefold() for spans in found for span in spans}
        sure = [[span for span in spans if not self._may_be_a_word(span)] for spans in found]
        # If most names are only ever found in the wrong case, the texts do not heed case.
        if 2 * len({span.text.casefold() for spans in sure for span in spans}) >= len(names):
            found = sure
        found = [
            [x for x in filter_spans(own) if x.label_ in (wanted or self.labels)] for own in found
        ]
        if not any(found):
            raise ValueError(
                f"No text has any name of {self.name}, such as {self._sorted[0]!r}"
                + (f", with one of your labels ({first_few(wanted)})." if wanted else ".")
            )
        pairs = zip(docs, found, strict=True)
        return [taught_copy(doc, map(Mention.of, spans), (), None) for doc, spans in pairs]

    def _matches(self, doc: Doc) -> Iterator[Span]:
        """Every run of tokens that spells a name, in any case."""
        words, text = [token for token in doc if not token.is_space], doc.text
        for number, first in enumerate(words):
            for last in map(words.__getitem__, range(number, len(words))):
                name = _plain(text[first.idx : last.idx + len(last)])
                at = bisect_left(self._sorted, folded := name.casefold())
                if at == len(self._sorted) or not self._sorted[at].startswith(folded):
                    break
                if spellings := self._spellings.get(folded):
                    label = spellings.get(name) or next(iter(spellings.values()))
                    yield Span(doc, first.i, last.i + 1, label)

    def _may_be_a_word(self, span: Span) -> bool:
        """As "apple" is where the table has Apple, and "It" where it has IT."""
        text = _plain(span.text)
        return text.isalpha() and all(
            text != name
            and (
                (text.islower() and (name.istitle() or name.isupper()))
                or (name.isupper() and len(name) <= LONGEST_ACRONYM)
            )
            for name in self._spellings[text.casefold()]
        )


def _plain(name: str) -> str:
    """With one kind of space and of apostrophe, and one way to write each letter."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\u2019", "'").split())


def _read_table(path: Path) -> Reading:
    """A column called `name` goes before those that usually hold a text, such as `description`."""
    source = Source(path, "utf-8", Vocab())

    def read(text_column: str | None) -> Reading:
        request = Request(ReadOptions(text_column=text_column), needs_labels=True)
        return usable(read_all(source, detect(source, request)))

    with suppress(ValueError):
        return read("name")
    try:
        return read(None)
    except ValueError as error:
        raise ValueError(
            f"{error} But a teacher's table takes no flags, so save {path} as UTF-8, with a header "
            "that has the columns `name` and `label`."
        ) from None
