import os
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

from spacy_linclass.teaching import encoder
from tests.teaching.school import MEANINGS, tickets, write_table


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """The models that were downloaded stay where they are."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def encoded(monkeypatch):
    """Every name stands for an encoder that knows what our few words mean. Lists what it reads."""
    texts = []

    def noise(word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=32)

    def pieces(text):
        words = list(re.finditer(r"\w+", text.lower()))
        states = [
            0.3 * noise(x[0]) + (noise(f"{MEANINGS[x[0]]}!") if x[0] in MEANINGS else 0)
            for x in words
        ]
        offsets = np.array([x.span() for x in words], int).reshape(-1, 2)
        return np.array(states, np.float32).reshape(-1, 32), offsets

    def model(batch):
        texts.extend(text for text in batch if text != encoder.PROBE)
        return list(map(pieces, batch))

    monkeypatch.setattr(encoder, "_loaded", lambda name, for_words: model)
    return texts


@pytest.fixture
def teach(linclass, encoded):
    """Runs the command beside few.csv, with four labels a class, none.csv and labels.txt."""
    rows = tickets(240)
    write_table("few.csv", [(text, label * (i < 12)) for i, (text, label) in enumerate(rows)])
    write_table("none.csv", [(text,) for text, _ in rows], header=["text"])
    write_table("test.csv", tickets(90, seed=1))
    Path("labels.txt").write_text("fruit\nanimal: a creature\nhand_tool\n")
    return linclass
