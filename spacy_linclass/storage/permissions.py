"""Respecting the modes of files that are replaced by renaming, which would pass over them."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

WRITE_BITS = 0o222


def check_writable(path: Path) -> None:
    """What has no write bit is read-only for root too: its owner means it to stay as it is."""
    if not (path.stat().st_mode & WRITE_BITS and os.access(path, os.W_OK)):
        raise PermissionError(f"{path} is read-only. Make it writable, or write somewhere else.")


def check_creatable(path: Path) -> None:
    """Whether the file or folder can be made, along with any folders that lead to it."""
    parent = next(folder for folder in path.parents if os.path.lexists(folder))
    if not parent.is_dir():
        raise ValueError(f"{parent} is a file, so it cannot hold {path.name}.")
    check_writable(parent)
    try:
        tempfile.TemporaryFile(dir=parent).close()
    except OSError as error:
        raise PermissionError(f"No file can be made in {parent}: {error.strerror}.") from None


def copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner in (-1, status.st_uid):  # a member may set the group, and only root the owner
        with suppress(OSError, AttributeError):  # Windows has no chown
            os.chown(new, owner, status.st_gid)
    shutil.copymode(old, new)
