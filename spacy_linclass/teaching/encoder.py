"""A pretrained encoder's vectors for texts and for their words."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.messages import counted, logger, progress_bar
from spacy_linclass.pipeline.host.own_tokens import covering
from spacy_linclass.teaching.cache import EncodingCache

CHARACTERS_PER_STEP = 20_000
"""So much is encoded between two looks at the progress, and then cached."""

PROBE = "Is this still the same model?"


class Encoder:
    """It loads its model only when it meets a text that is not in the cache."""

    def __init__(self, name: str, *, progress: bool = False) -> None:
        """`name` is that on the hub, or a folder."""
        self.name, self._progress = name, progress
        files = sorted(Path(name).resolve().iterdir()) if Path(name).is_dir() else []
        self._cache = EncodingCache(repr([(x, x.stat().st_mtime_ns) for x in files] or name))
        self._models: dict[bool, Callable[[Sequence[str]], Sequence[Any]]] = {}

    def texts(self, texts: Sequence[str]) -> Floats:
        """A row for each: the mean over all its word pieces, scaled to length 1."""
        keys = [f"text {text}" for text in texts]

        def pooled(i: int, states: Floats, offsets: Positions) -> Floats:
            return np.asarray(states.sum(axis=0, keepdims=True) / max(len(states), 1))

        self._encode(keys, texts, pooled, for_words=False)
        vectors = np.vstack([self._cache[key] for key in keys])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9))

    def words(self, docs: Sequence[Doc]) -> Iterator[Floats]:
        """For each Doc, a row for each token: the mean of the pieces that it touches, or zeros."""
        texts = [doc.text for doc in docs]
        keys = [
            f"words {doc.to_array('LENGTH').tolist()} {x}"
            for doc, x in zip(docs, texts, strict=True)
        ]

        def pooled(i: int, states: Floats, offsets: Positions) -> Floats:
            firsts, stops = covering(docs[i], *offsets.T)
            sums, counts = (
                np.zeros((len(docs[i]), states.shape[1]), np.float32),
                np.zeros(len(docs[i])),
            )
            for piece in np.flatnonzero(offsets[:, 0] < offsets[:, 1]):
                sums[firsts[piece] : stops[piece]] += states[piece]
                counts[firsts[piece] : stops[piece]] += 1
            return np.asarray(sums / counts.clip(min=1)[:, None])

        self._encode(keys, texts, pooled, for_words=True)
        return map(self._cache.__getitem__, keys)

    def _encode(
        self,
        keys: Sequence[str],
        texts: Sequence[str],
        pooled: Callable[[int, Floats, Positions], Floats],
        *,
        for_words: bool,
    ) -> None:
        """See to it that the cache has all the keys."""
        if all(key in self._cache for key in keys):
            return
        model = self._model(for_words)
        new = {key: i for i, key in enumerate(keys) if key not in self._cache}.values()
        logger.info(f"Encoding {counted(len(new), 'text')} with {self.name}, once.")
        by_length = sorted(new, key=lambda i: len(texts[i]))
        total = sum(len(texts[i]) for i in new)
        with progress_bar("Encoding", total, "char", is_wanted=self._progress) as bar:
            for step in batches(by_length, 1000, CHARACTERS_PER_STEP, lambda i: len(texts[i])):
                found = zip(step, model([texts[i] for i in step]), strict=True)
                self._cache.update({keys[i]: pooled(i, *pieces) for i, pieces in found})
                bar.update(sum(len(texts[i]) for i in step))

    def _model(self, for_words: bool) -> Callable[[Sequence[str]], Sequence[Any]]:
        if for_words not in self._models:
            model = self._models[for_words] = _loaded(self.name, for_words)
            # A name on the hub may have been given to other weights, whose vectors would not mix.
            key, [(states, _)] = f"probe {for_words}", model([PROBE])
            if key in self._cache and not _are_close(self._cache[key], states):
                self._cache.clear()
            self._cache.update({key: states})
        return self._models[for_words]


def _loaded(name: str, for_words: bool) -> Callable[[Sequence[str]], Sequence[Any]]:
    try:
        from spacy_linclass.teaching.transformer import Transformer
    except ImportError as error:
        raise ImportError(
            f"The teacher {name} needs PyTorch and Transformers ({error}). In a clone of "
            "spacy-linclass, run `pip install '.[teach]'`."
        ) from None
    try:
        return Transformer(name, for_words=for_words)
    except Exception as error:  # the hub's client and each architecture raise their own
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"The teacher {name} cannot be loaded as an encoder: {cause} Give the name of one on "
            "the Hugging Face hub, which must be reachable, or its folder."
        ) from error


def _are_close(cached: Floats, states: Floats) -> bool:
    return cached.shape == states.shape and np.allclose(cached, states, rtol=0.01, atol=0.02)
