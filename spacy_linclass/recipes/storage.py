"""Loading a pipeline, and saving one so that nothing else is lost."""

import shutil
import tempfile
from pathlib import Path

import spacy
from spacy.language import Language

MARKS = ("config.cfg", "meta.json", "vocab")
"""What makes a folder a spaCy pipeline."""


def load_pipeline(name: str) -> Language:
    """A folder, or an installed package."""
    if not (_is_pipeline(Path(name)) or (name.isidentifier() and spacy.util.is_package(name))):
        problem = "is not a spaCy pipeline" if Path(name).exists() else "does not exist"
        raise ValueError(f"The model {name} {problem}. Give a folder that `linclass train` wrote.")
    return spacy.load(Path(name) if _is_pipeline(Path(name)) else name)


def check_destination(path: Path) -> None:
    if path.exists() and not (_is_pipeline(path) or (path.is_dir() and not any(path.iterdir()))):
        raise ValueError(f"{path} exists and is not a model. Give a new or an empty folder.")
    if not (
        parent := next(folder for folder in path.resolve().parents if folder.exists())
    ).is_dir():
        raise ValueError(f"{parent} is a file, so it cannot hold the model.")


def save_pipeline(nlp: Language, path: str | Path) -> None:
    """Replace an earlier pipeline only once the new one is complete, and keep other files in it."""
    check_destination(Path(path))
    folder = Path(path).resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        nlp.to_disk(new)
        if folder.exists():
            _copy_other_files(folder, new)
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch)


def _is_pipeline(path: Path) -> bool:
    has_marks = all((path / mark).exists() for mark in MARKS)
    return has_marks and b"[nlp]" in (path / "config.cfg").read_bytes().split()


def _copy_other_files(old: Path, new: Path) -> None:
    if _is_pipeline(old):
        components = spacy.util.load_meta(old / "meta.json").get("components", ())
        own = {*MARKS, "tokenizer", *components}
        shutil.copytree(
            old,
            new,
            symlinks=True,
            ignore=lambda parent, _: own if Path(parent) == old else (),
            copy_function=lambda source, to: Path(to).exists() or shutil.copy2(source, to),
            dirs_exist_ok=True,
        )
