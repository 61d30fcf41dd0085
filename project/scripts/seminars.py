"""Finding the announcements, and what the project defines on them: folds and boards."""

import math
import os
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NoReturn, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from wasabi import msg

from scripts.restyle import replaced
from spacy_linclass import TaggedText, read_inline

T = TypeVar("T")

PROJECT = Path(__file__).resolve().parent.parent
DOWNLOAD = PROJECT / "assets" / "sa-tagged.tar.gz"
SAMPLE = PROJECT / "sample"
MODEL_WRITTEN = PROJECT / "announcements"

N_FOLDS = 5
FILE_NAME = re.compile(r"(?P<board>.+)-[0-9]+_[0-9]+(\.\w+)?")
TYPE_LINE = re.compile(r"^Type:.*\n", re.MULTILINE)
SMALLEST_BOARD = 0.03
"""Boards with a smaller share are pooled as `other`. Of 485 announcements, this is 15."""

CMU_SIZE = 485
CMU_MENTIONS = {"stime": 982, "etime": 433, "speaker": 757, "location": 643}

SAMPLE_NOTICE = (
    "This is the bundled sample of invented announcements, so its scores say nothing about real "
    "text. For the real corpus, run `make corpus` (it calls `spacy project assets`) and then "
    "`make demo`, or give your own copy: `make demo CORPUS=path`."
)


@dataclass(frozen=True)
class Corpus:
    """The announcements that the project runs on."""

    announcements: list[TaggedText]
    is_sample: bool

    @property
    def is_cmu(self) -> bool:
        """The archive has no published checksum, so the corpus is known by what it holds."""
        counts = Counter(mention.label for text in self.announcements for mention in text.mentions)
        return len(self.announcements) == CMU_SIZE and counts == CMU_MENTIONS

    @property
    def title(self) -> str:
        if self.is_cmu:
            return f"The {CMU_SIZE} CMU seminar announcements"
        kind = "the bundled sample" if self.is_sample else "not the whole CMU corpus"
        return f"{len(self.announcements)} announcements ({kind})"

    @property
    def notice(self) -> str:
        return SAMPLE_NOTICE if self.is_sample else ""

    def docs_with_boards(self, nlp: Language) -> list[Doc]:
        """Docs with entities, and the board in `cats`. The line that names the board goes."""
        boards = [board_of(text.name) for text in self.announcements]
        smallest = math.ceil(SMALLEST_BOARD * len(boards))
        large = {board for board, size in Counter(boards).items() if size >= smallest}
        boards = [board if board in large else "other" for board in boards]
        labels = sorted(set(boards))
        docs = []
        for text, board in zip(map(without_type_line, self.announcements), boards, strict=True):
            doc = text.to_doc(nlp)
            doc.cats = {label: float(label == board) for label in labels}
            doc.user_data["name"] = text.name
            doc.user_data["mentions"] = [(m.start, m.end, m.label) for m in text.mentions]
            docs.append(doc)
        return docs


def load_corpus(given: str) -> Corpus:
    """Read the corpus that was asked for, else the download, else the sample. Exit on a bad one."""
    warnings.showwarning = lambda message, *_, **__: msg.warn(str(message))
    given = given or os.environ.get("LINCLASS_CORPUS", "")
    path = Path(given).expanduser() if given else DOWNLOAD if DOWNLOAD.exists() else SAMPLE
    try:
        corpus = Corpus(read_announcements(path), is_sample=path.resolve() == SAMPLE)
    except (OSError, ValueError) as error:
        is_download = path == DOWNLOAD and path.exists()
        fail(str(error), "Delete the file, and run `make corpus` again." if is_download else "")
    msg.info(corpus.title, f"Read from {path}")
    if corpus.notice:
        msg.warn(corpus.notice)
    return corpus


def read_announcements(path: Path) -> list[TaggedText]:
    """The announcements in order of file name, whatever folders and other files there are."""
    by_name: dict[str, TaggedText] = {}
    for text in read_inline(path, pattern="*-[0-9]*_[0-9]*"):
        name = PurePosixPath(text.name).name
        if not FILE_NAME.fullmatch(name):
            warnings.warn(
                f"{text.name} is not named as an announcement, and is left out.", stacklevel=1
            )
        elif name in by_name:
            warnings.warn(f"{name} stands twice. The copy with more tags is used.", stacklevel=1)
            by_name[name] = max(by_name[name], text, key=lambda copy: len(copy.mentions))
        else:
            by_name[name] = text
    if len(by_name) < N_FOLDS or not any(text.mentions for text in by_name.values()):
        raise ValueError(
            f"{path} holds {len(by_name)} announcements. The project needs at least {N_FOLDS}, in "
            "files named <board>-<number>_<part>, with tags such as <stime>4 pm</stime>."
        )
    return [replace(by_name[name], name=name) for name in sorted(by_name)]


def board_of(name: str) -> str:
    return FILE_NAME.sub(r"\g<board>", name)


def without_type_line(text: TaggedText) -> TaggedText:
    line = TYPE_LINE.search(text.text)
    if not line or any(m.start < line.end() and m.end > line.start() for m in text.mentions):
        return text
    return replaced(text, *line.span(), "")


def in_folds(items: Sequence[T], *folds: int) -> list[T]:
    """Fold k is every item whose position modulo 5 is k."""
    return [item for position, item in enumerate(items) if position % N_FOLDS in folds]


def outside_fold(items: Sequence[T], fold: int) -> list[T]:
    return in_folds(items, *(other for other in range(N_FOLDS) if other != fold))


def fail(problem: str, advice: str = "") -> NoReturn:
    raise SystemExit(f"Error: {problem} {advice}".strip())
