"""Reading the phrase lists and tables that templates name."""

from collections.abc import Mapping
from pathlib import Path

from spacy.language import Language

from spacy_linclass.features.attributes.lists import (
    LIST_PREFIX,
    MissingResource,
    PhraseList,
    Resource,
    WordTable,
)
from spacy_linclass.formats.files import read_lines


def read_resource(attribute: str, nlp: Language, word_lists: Mapping[str, str]) -> Resource:
    name = attribute.partition(".")[2]
    if attribute.startswith(LIST_PREFIX):
        return _read_phrases(Path(word_lists[name]), nlp)
    if name not in nlp.vocab.lookups:
        raise MissingResource(
            f"The templates read `{attribute}`, but nlp.vocab.lookups has no table {name!r}, "
            f"only {nlp.vocab.lookups.tables}. Add it there, or under [initialize.lookups]."
        )
    return WordTable.of(nlp.vocab.lookups.get_table(name))


def _read_phrases(path: Path, nlp: Language) -> PhraseList:
    docs = [nlp.make_doc(line) for line in read_lines(path) if line]
    if not docs:
        raise ValueError(f"The word list {path} is empty. Give it a word or phrase on each line.")
    return PhraseList([token.text.lower() for token in doc if not token.is_space] for doc in docs)
