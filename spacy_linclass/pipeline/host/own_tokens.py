"""The tokens that a component was trained on, inside a pipeline that makes others."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import is_
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_linclass.data.untokenized import Untokenized, tokenized
from spacy_linclass.linear.arrays import Positions
from spacy_linclass.pipeline.host.hosts import Hosts
from spacy_linclass.pipeline.tokenizer import CACHED_CHUNKS, CheckedTokenizer, create_tokenizer

SAMPLED_DOCS = 20
"""So many training Docs show which tokenizer has made them."""


def rules_of(tokenizer: Any) -> bytes | None:
    """A tokenizer as data. None for one that runs code of its own, as segmenters do."""
    if type(tokenizer) not in (Tokenizer, CheckedTokenizer):
        return None
    try:
        return bytes(tokenizer.to_bytes(exclude=["vocab"]))
    except AttributeError:  # it has a function in place of a regular expression
        return None


class OwnTokens:
    """Cuts Docs again as in training, unless their pipeline is known to cut them so.

    Such a pipeline's Docs are taken as they come, also those that a user has made from words.
    """

    def __init__(self, hosts: Hosts, rules: bytes | None = None) -> None:
        """Without `rules`, no Doc is cut again."""
        self.hosts, self.rules = hosts, rules
        self._has_warned = False
        self.forget_pipelines()

    @cached_property
    def are_ours(self) -> bool:
        """Whether they are those of our tokenizer, unchanged."""
        return self.rules == rules_of(create_tokenizer()(self.hosts.main))

    def of_corpus(self, docs: Sequence[Doc]) -> "OwnTokens":
        """With the tokenizer that has cut these Docs, if it is known and can be saved."""
        sample = list(map(tokenized, docs[:: 1 + len(docs) // SAMPLED_DOCS]))
        for tokenizer in self._candidates() if sample and not self.hosts.retokenizing() else ():
            rules = rules_of(tokenizer)
            if rules and all(are_alike(tokenizer(doc.text), doc) for doc in sample):
                return OwnTokens(self.hosts, rules)
        return OwnTokens(self.hosts)

    def _candidates(self) -> Iterator[Tokenizer]:
        nlp = self.hosts.main
        yield nlp.tokenizer
        if self.rules:
            yield self._tokenizer_for(nlp.vocab)
        if rules_of(nlp.tokenizer):
            yield create_tokenizer()(nlp)

    def restored(self, content: dict[str, Any]) -> "OwnTokens":
        """A file that names no tokenizer was trained on that of the pipeline which loads it."""
        if "tokenizer" not in content:
            is_final = not self.hosts.retokenizing()
            return OwnTokens(self.hosts, rules_of(self.hosts.main.tokenizer) if is_final else None)
        rules = content["tokenizer"]
        if not (rules is None or isinstance(rules, bytes)):
            raise ValueError("its tokenizer is damaged")
        return OwnTokens(self.hosts, rules)

    def forget_pipelines(self) -> None:
        """To be called when they may have changed."""
        self._alike: dict[Vocab, list[tuple[Language, object]]] = {}
        self._unlike: set[Vocab] = set()
        self._tokenizers: dict[Vocab, Tokenizer] = {}

    def __call__(self, docs: Sequence[Doc]) -> Sequence[Doc]:
        """`docs` itself if none needs cutting again. A new Doc has no annotations."""
        for vocab in {doc.vocab for doc in docs}:
            if not self._makes_own_tokens(vocab):
                own = [self._cut(doc) for doc in docs]
                return docs if all(map(is_, own, docs)) else own
        return docs

    def before_memory_zone(self, vocab: Vocab) -> None:
        """Make the tokenizer while it can still be kept."""
        if not self._makes_own_tokens(vocab):
            self._tokenizer_for(vocab)

    def warn_once(self, name: str) -> None:
        """For a component that must take the Docs as they come."""
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"{name!r} was trained on other tokens than this pipeline makes, and is less "
                "accurate on these. It cannot cut its own, because its features read the "
                "pipeline's annotations. Train it afresh, on Docs that this pipeline has "
                f"tokenized: nlp.get_pipe({name!r}).fit(docs).",
                stacklevel=2,
            )

    def _makes_own_tokens(self, vocab: Vocab) -> bool:
        """Whether all the pipelines with this vocab do. They are compared once."""
        if self.rules is None:
            return True
        if known := self._alike.get(vocab):
            for nlp, tokenizer in known:
                if nlp.tokenizer is not tokenizer:
                    break
            else:
                return True
        if vocab in self._unlike:
            return False
        makers = [(nlp, nlp.tokenizer) for nlp in self.hosts.all if nlp.vocab is vocab]
        if not makers:
            return False
        if all(rules_of(tokenizer) == self.rules and not _merges(nlp) for nlp, tokenizer in makers):
            self._alike[vocab] = makers
            return True
        self._unlike.add(vocab)
        return False

    def _cut(self, doc: Doc) -> Doc:
        if self._makes_own_tokens(doc.vocab) or isinstance(doc, Untokenized):
            return doc
        own: Doc = self._tokenizer_for(doc.vocab)(doc.text)
        if are_alike(own, doc):
            return doc
        own.user_data = doc.user_data.copy()
        return own

    def _tokenizer_for(self, vocab: Vocab) -> Tokenizer:
        """In the Doc's vocab, which holds the word vectors and may be in a memory zone."""
        if not (tokenizer := self._tokenizers.get(vocab)):
            tokenizer = Tokenizer(vocab, max_cache_size=CACHED_CHUNKS)
            tokenizer.from_bytes(self.rules, exclude=["vocab"])
            # Special cases point to words, which are freed with the zone that they were made in.
            if not (tokenizer.rules and vocab.in_memory_zone):  # type: ignore[attr-defined]
                self._tokenizers = {vocab: tokenizer}
        return tokenizer

    def __getstate__(self) -> dict[str, Any]:
        return {"hosts": self.hosts, "rules": self.rules, "_has_warned": self._has_warned}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.forget_pipelines()


def _merges(nlp: Language) -> bool:
    return any(nlp.get_pipe_meta(name).retokenizes for name in nlp.component_names)


def has_our_tokenizer(nlp: Language) -> bool:
    return rules_of(nlp.tokenizer) == rules_of(create_tokenizer()(nlp))


def are_alike(one: Doc, other: Doc) -> bool:
    """Whether they have the same tokens."""
    columns: Any = [ORTH, SPACY]
    return len(one) == len(other) and np.array_equal(one.to_array(columns), other.to_array(columns))


def character_edges(doc: Doc) -> tuple[Positions, Positions]:
    """Where each token starts, and where it ends."""
    columns: Any = [IDX, LENGTH]
    starts, lengths = doc.to_array(columns).astype(np.int64).T
    return starts, starts + lengths


def covering(doc: Doc, starts: Any, ends: Any) -> tuple[Positions, Positions]:
    """For stretches of characters, the first token that each touches and the one after the last."""
    firsts, stops = character_edges(doc)
    return np.searchsorted(stops, starts, side="right"), np.searchsorted(firsts, ends)
