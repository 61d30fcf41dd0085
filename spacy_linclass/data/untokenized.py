"""Texts for a categorizer that reads words straight from strings.

Tokenizing would take longer than all the rest of its training. So its gold comes on Docs that have
their text, `cats` and `user_data`, but no tokens. A component that needs tokens makes them.
"""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc


class Untokenized(Doc):
    """A Doc before the tokenizer."""

    def __init__(self, nlp: Language, text: str) -> None:
        super().__init__(nlp.vocab)
        self._text, self.tokenizer = text, nlp.make_doc

    @property
    def text(self) -> str:
        return self._text

    def has_annotation(self, attr: int | str, *, require_complete: bool = False) -> bool:
        """spaCy takes a Doc without tokens to have every annotation."""
        return False


def tokenized(doc: Doc) -> Doc:
    if not isinstance(doc, Untokenized):
        return doc
    result = doc.tokenizer(doc.text)
    result.cats, result.user_data = doc.cats, doc.user_data
    return result


def strings_of(docs: Sequence[Doc]) -> list[str] | None:
    """Their texts, if any has no tokens."""
    return [doc.text for doc in docs] if Untokenized in map(type, docs) else None


def about_n_tokens(doc: Doc) -> int:
    """For the size of a batch."""
    return len(doc.text) // 5 if isinstance(doc, Untokenized) else len(doc)
