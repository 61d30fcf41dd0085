"""What would be lost if one saved pipeline replaced another.

A component of ours that takes the place of its own kind is no loss: that is training again.
"""

import filecmp
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly

from spacy_linclass.linear import model_file
from spacy_linclass.storage.saved_pipeline import CONFIG, SavedPipeline

OURS = "linclass"
"""How the names of our factories, and of our keys in the meta, begin."""

WRITTEN_BY_SPACY = {
    *("lang", "spacy_version", "spacy_git_version", "vectors", "labels", "performance"),
    *("pipeline", "components", "disabled", "_sourced_vectors_hashes"),
}
META_DEFAULTS = {"name": "pipeline", "version": "0.0.0"}


def losses(old: SavedPipeline, new: SavedPipeline, *, is_its_source: bool) -> Iterator[str]:
    """In words. `is_its_source` says that the new pipeline was loaded from the old one."""

    def is_changed(*names: str) -> bool:
        return not all(_is_within(old.folder / name, new.folder / name) for name in names)

    if not old.parts:
        return
    for name, factory in old.factories.items():
        if new.factories.get(name) != factory:
            yield name
        elif not factory.startswith(OURS):
            if is_changed(old.part_of(name)):
                yield f"the earlier {name}"
        elif _is_compacted(old.folder / name, new.folder / name, is_its_source):
            yield f"the full model of {name}"
    for what, names, has_any in (
        ("the word vectors", ["vocab/vectors", "vocab/key2row"], _has_vectors),
        ("the lookup tables", ["vocab/lookups.bin"], _has_tables),
        ("the tokenizer's own rules", ["tokenizer"], _has_own_tokenizer),
    ):
        try:
            is_lost = is_changed(*names) and has_any(old.folder)
        except Exception:  # what cannot be read is kept
            is_lost = True
        if is_lost:
            yield what
    if keys := _own_meta(old.folder) - _own_meta(new.folder):
        yield f"the meta's {', '.join(sorted(keys))}"


def _is_within(old: Path, new: Path) -> bool:
    """Whether the new file or folder has all that the old one has."""
    if old.is_dir():
        return all(_is_within(each, new / each.name) for each in old.iterdir())
    return not old.exists() or (new.is_file() and filecmp.cmp(old, new, shallow=False))


def _is_compacted(old: Path, new: Path, is_its_source: bool) -> bool:
    """A compact model may replace a compact one, unless it was made from that."""
    if _is_within(old, new) or not _is_compact(new):
        return False
    return is_its_source or not _is_compact(old)


def _is_compact(component: Path) -> bool:
    try:
        content = model_file.load((component / model_file.NAME).read_bytes())
        return bool(content["model"]["is_compact"])
    except (OSError, ValueError):
        return False


def _has_vectors(folder: Path) -> bool:
    return bool(np.load(folder / "vocab/vectors", mmap_mode="r").size)


def _has_tables(folder: Path) -> bool:
    return any(srsly.read_msgpack(folder / "vocab/lookups.bin").values())


def _has_own_tokenizer(folder: Path) -> bool:
    """Whether it is more than what its config makes."""
    block = spacy.util.load_config(folder / CONFIG)["nlp"]
    made: Any = spacy.blank(block["lang"], config={"nlp": {"tokenizer": block["tokenizer"]}})
    file = folder / "tokenizer"
    return file.is_dir() or file.read_bytes() != made.tokenizer.to_bytes(exclude=["vocab"])


def _own_meta(folder: Path) -> set[str]:
    """The keys that someone has filled in."""
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
    except ValueError:
        return {"content"}
    filled = {key for key, value in meta.items() if value and value != META_DEFAULTS.get(key)}
    return {key for key in filled - WRITTEN_BY_SPACY if not key.startswith(OURS)}
