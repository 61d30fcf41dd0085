"""Loading a pipeline, and saving one so that nothing else is lost."""

import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import count
from os.path import lexists, realpath
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_linclass.messages import logger
from spacy_linclass.storage.files import descriptor_of
from spacy_linclass.storage.locks import locked
from spacy_linclass.storage.losses import losses
from spacy_linclass.storage.permissions import check_creatable, check_writable, copy_permissions
from spacy_linclass.storage.saved_pipeline import CONFIG, SavedPipeline, is_folder, is_pipeline
from spacy_linclass.storage.staging import STAGE, Stage, created_and_locked


def load_pipeline(name: str | Path) -> Language:
    """A folder, or an installed package."""
    path = Path(name)
    if path.is_dir():
        with locked(path, shared=True):
            if is_pipeline(path):
                return spacy.load(path)
    if isinstance(name, str) and name.isidentifier() and spacy.util.is_package(name):
        return spacy.load(name)
    problem = "is not a spaCy pipeline" if path.exists() else "does not exist"
    raise ValueError(f"The model {name} {problem}. Give a folder that `linclass train` wrote.")


def check_destination(path: Path, data: Iterable[Path] = ()) -> None:
    """Before the work: whether a pipeline can be saved there, and whether that can be meant."""
    for each in data:
        _check_outside(path, each)
    _check_folder(path)
    if path.exists():
        with locked(path), Stage(path):
            old = SavedPipeline(path)
            if not old.parts and not all(map(_is_incidental, path.iterdir())):
                raise _not_a_model(path)
            _check_movable(path, old.own_files())


def save_pipeline(nlp: Language, path: str | Path) -> list[str]:
    """Replace an earlier pipeline only once the new one has loaded, and leave other files alone.

    Return lines that say what was replaced. If anything of the earlier pipeline would be lost,
    that pipeline is kept in a subfolder, which a warning names.
    """
    folder = Path(path)
    _check_folder(folder)
    with created_and_locked(folder), Stage(folder) as stage:
        nlp.to_disk(stage.new)
        _check_loads(stage.new, folder)
        old = SavedPipeline(folder)
        _replace(old, stage, bool(nlp.path and realpath(nlp.path) == realpath(folder)))
    had = ", ".join(old.factories) or "no components"
    return [f"Replaced the pipeline in {folder}, which had {had}."] if old.parts else []


def save_and_tell(nlp: Language, path: str | Path) -> None:
    for line in (*save_pipeline(nlp, path), f"Saved the pipeline in {path}."):
        logger.info(line)


def _replace(old: SavedPipeline, stage: Stage, is_its_source: bool) -> None:
    folder, new = stage.folder, SavedPipeline(stage.new)
    outgoing = [name for name in _moves(stage) if lexists(folder / name)]
    if outgoing and not old.parts:
        raise _not_a_model(folder)
    _check_movable(folder, [*outgoing, *old.own_files()])
    for name in outgoing:
        if all(x.is_file() and not x.is_symlink() for x in (folder / name, stage.new / name)):
            copy_permissions(folder / name, stage.new / name)

    strangers = [x for x in outgoing if Path(x.parts[0]) not in old.parts or is_folder(folder / x)]
    lost = [*losses(old, new, is_its_source=is_its_source), *map(str, strangers)]
    kept = next(f"previous-{n}" for n in count(1) if not lexists(folder / f"previous-{n}"))
    if lost:
        old.copy_to(stage.new / kept, also=strangers)
        outgoing += [x for x in old.own_files() if not any(map(x.is_relative_to, outgoing))]

    # The config is the first to go and the last to come, so half a pipeline never loads.
    stage.swap(
        sorted(outgoing, key=lambda name: name != Path(CONFIG)),
        sorted(_moves(stage), key=lambda name: name == Path(CONFIG)),
    )
    if lost:
        warnings.warn(
            f"The new pipeline does not keep {', '.join(lost)}. "
            f"The earlier pipeline is kept whole in {folder / kept}.",
            stacklevel=3,
        )


def _moves(stage: Stage, inside: Path = Path()) -> Iterator[Path]:
    """What must move in. A subfolder that is there already stays, and gets the files one by one."""
    for entry in sorted(os.listdir(stage.new / inside)):
        name = inside / entry
        if is_folder(stage.new / name) and is_folder(stage.folder / name):
            yield from _moves(stage, name)
        else:
            yield name


def _check_outside(path: Path, data: Path) -> None:
    """A folder of data is read with all its subfolders, but for hidden ones."""
    inner, outer = Path(realpath(path)), realpath(data)
    is_inside = data.is_dir() and inner.is_relative_to(outer)
    if is_inside and not any(part.startswith(".") for part in inner.relative_to(outer).parts):
        raise ValueError(
            f"{path} lies in the input {data}, where the pipeline would be read as data. "
            "Save it somewhere else."
        )


def _check_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise _not_a_model(path)
    check_creatable(Path(realpath(path), STAGE))


def _check_movable(folder: Path, names: Iterable[Path]) -> None:
    for path in (folder / name for name in names):
        check_writable(path.parent)
        if not path.is_symlink():
            check_writable(path)


def _check_loads(staged: Path, folder: Path) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            spacy.load(staged)
    except Exception as error:
        raise ValueError(
            f"The new pipeline cannot be loaded, so it was not saved in {folder}: {error}"
        ) from error


def _is_incidental(entry: Path) -> bool:
    """Hidden, or a log such as the shell makes for `linclass train DATA m > m/report.txt`."""
    return entry.name.startswith(".") or (
        entry.is_file()
        and (entry.suffix == ".log" or not entry.stat().st_size or descriptor_of(entry) is not None)
    )


def _not_a_model(path: Path) -> ValueError:
    return ValueError(f"{path} exists and is not a model. Give a new or an empty folder.")
