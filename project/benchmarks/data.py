"""Where the public corpora are."""

import os
from pathlib import Path

from scripts.seminars import fail


def data_folder(*needed: str) -> Path:
    """The folder of public corpora that the benchmarks read."""
    folder = Path(os.environ.get("LINCLASS_DATA", "")).expanduser()
    if missing := [name for name in needed if not (folder / name).is_dir()]:
        fail(
            f"Set LINCLASS_DATA to a folder that holds {', '.join(missing)}.",
            "See docs/development.md.",
        )
    return folder
