"""Where the public corpora are."""

import os
from pathlib import Path

from scripts.configure import found
from scripts.seminars import fail


def vectors_name() -> str | None:
    """The pipeline that `make ... VECTORS=` names, if any."""
    given = os.environ.get("LINCLASS_VECTORS")
    return found(Path(given).expanduser()) if given else None


def data_folder(*needed: str) -> Path:
    """The folder of public corpora that the benchmarks read."""
    folder = Path(os.environ.get("LINCLASS_DATA", "")).expanduser()
    if missing := [name for name in needed if not (folder / name).is_dir()]:
        fail(
            f"Set LINCLASS_DATA to a folder that holds {', '.join(missing)}.",
            "See docs/benchmarks/README.md.",
        )
    return folder
