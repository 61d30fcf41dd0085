"""Telling a saved pipeline's own files from the others in its folder, without loading it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

CONFIG = "config.cfg"
MARKS = (CONFIG, "meta.json", "vocab")
"""What makes a folder a spaCy pipeline."""

VOCAB_FILES = ("strings.json", "key2row", "lookups.bin", "vectors", "vectors.cfg")
COMPONENT_FILES = ("model", "cfg", "moves", "patterns", "patterns.jsonl", "lookups/lookups.bin")
"""The names that spaCy and we write inside a pipeline's subfolders."""

COMPONENT = re.compile(
    r'^\[components\.([^./\\\n]+)\]\s*?(?:\n(?!\[).*)*?\nfactory *= *"?([^"\n]*)', re.MULTILINE
)
"""Not spaCy's parser, since a pipeline with a broken config must be replaceable too."""


def is_pipeline(path: Path) -> bool:
    has_marks = all((path / mark).exists() for mark in MARKS)
    return has_marks and b"[nlp]" in (path / CONFIG).read_bytes().split()


class SavedPipeline:
    """`parts` are its entries in the folder, and are none if the folder holds no pipeline."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.factories: dict[str, str] = {}
        self.parts: list[Path] = []
        if is_pipeline(folder):
            config = (folder / CONFIG).read_text("utf-8", errors="replace")
            self.factories = dict(COMPONENT.findall(config))
            parts = (*MARKS, "tokenizer", *map(self.part_of, self.factories))
            self.parts = [Path(part) for part in parts if os.path.lexists(folder / part)]

    def part_of(self, component: str) -> str:
        return f"{component}.json" if self.factories[component] == "sentencizer" else component

    def own_files(self) -> Iterator[Path]:
        """Those that it wrote, as far as their names tell. Any other may be the user's."""
        for part in self.parts:
            if not is_folder(self.folder / part):
                yield part
                continue
            known = VOCAB_FILES if part.name == "vocab" else COMPONENT_FILES
            yield from (part / name for name in known if (self.folder / part / name).is_file())

    def copy_to(self, target: Path, also: Iterable[Path]) -> None:
        for name in {*self.parts, *also}:
            source, copy = self.folder / name, target / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, ignore_dangling_symlinks=True, dirs_exist_ok=True)
            elif source.exists():
                shutil.copy2(source, copy)


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
