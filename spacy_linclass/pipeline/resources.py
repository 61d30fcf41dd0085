"""Fetching the phrase lists and tables that templates name."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from spacy.language import Language

from spacy_linclass.features.resources import (
    LIST_PREFIX,
    PhraseList,
    Resource,
    WordTable,
    is_resource,
)
from spacy_linclass.formats.files import read_lines


def fetch_resources(
    attributes: Iterable[str],
    nlp: Language,
    word_lists: Mapping[str, str],
    held: Mapping[str, Resource],
) -> dict[str, Resource]:
    """Read each from its source. Where that is gone, keep the `held` copy."""
    resources = dict(held)
    for attribute in filter(is_resource, attributes):
        name = attribute.partition(".")[2]
        if attribute.startswith(LIST_PREFIX):
            path = Path(word_lists[name])
            if path.exists() or attribute not in held:
                resources[attribute] = _read_phrases(path, nlp)
        elif name in nlp.vocab.lookups:
            resources[attribute] = WordTable.of(nlp.vocab.lookups.get_table(name))
        elif attribute not in held:
            raise ValueError(
                f"The templates read `{attribute}`, but nlp.vocab.lookups has no table {name!r}, "
                f"only {nlp.vocab.lookups.tables}. Add it there, or under [initialize.lookups]."
            )
    return resources


def _read_phrases(path: Path, nlp: Language) -> PhraseList:
    docs = [nlp.make_doc(line) for line in read_lines(path) if line]
    if not docs:
        raise ValueError(f"The word list {path} is empty. Give it a word or phrase on each line.")
    return PhraseList([token.text.lower() for token in doc if not token.is_space] for doc in docs)
