"""Write the training config: the project's own, with the templates for mail and posts, and with
word vectors switched on if any are named."""

import argparse
import os
from pathlib import Path

import spacy
from wasabi import msg

from scripts.seminars import fail
from spacy_linclass import DEFAULT_TEMPLATES

FOR_ANNOUNCEMENTS = (
    # Links, headers, quotations and signatures; brackets; headings
    *("region[0]", "region[0]+short_shape[0]", "section[0]"),
    *("brackets[0]+brackets[1]", "brackets[-1]+brackets[0]+lower[1]"),
    # The word's other mentions, and the other times
    *("name_part[0]+other_name_part[0]", "nth_time[0]+clock[0]"),
)
WORD_CLASSES = (
    *(f"table.fine[{offset}]" for offset in (-1, 0, 1)),
    *("table.coarse[0]", "table.coarse[-4:-1]", "table.coarse[1:4]"),
    *("table.coarse[-1]+table.coarse[0]", "table.coarse[0]+table.coarse[1]"),
)


def configure(base: Path, output: Path, vectors: str) -> None:
    config = spacy.util.load_config(base)
    for name in ("linclass_ner", "details"):
        config["components"][name]["templates"] = [
            *DEFAULT_TEMPLATES,
            *FOR_ANNOUNCEMENTS,
            *WORD_CLASSES,
        ]
    classes = base.with_name("word_classes.txt").as_posix()
    config["initialize"]["lookups"] = {"@misc": "word_classes.v1", "path": classes}
    if vectors := vectors or os.environ.get("LINCLASS_VECTORS", ""):
        config["initialize"]["vectors"] = name = found(Path(vectors).expanduser())
        for component in config["components"].values():
            component["vectors"] = True
        msg.info(f"Word vectors from {name}")
    config.to_disk(output, interpolate=False)


def found(path: Path) -> str:
    """`make` completes a package's name to a path, as it does a relative folder."""
    if (path / "meta.json").is_file():
        return str(path)
    if not spacy.util.is_package(path.name):
        fail(
            f"The vectors {path.name} are neither an installed pipeline nor the folder {path}.",
            "`.venv/bin/spacy download en_core_web_lg` installs one.",
        )
    return path.name


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--vectors", default="", help="a pipeline's name or folder")
    configure(**vars(parser.parse_args()))
