"""The text files of a folder or an archive."""

import io
import tarfile
import warnings
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath, PurePosixPath

LEFTOVERS = (
    *(".*", "#*#", "*~", "~$*", "*.bak", "*.orig", "*.swp", "*.tmp"),
    *("__macosx", "thumbs.db", "desktop.ini"),
)
"""What editors and file managers leave behind, as a file or a folder."""

ARCHIVE_ENDINGS = (".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")


def read_texts(path: Path, pattern: str, encoding: str) -> dict[str, str]:
    """The text of each file whose name matches, by its path inside `path`, in code point order."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if path.is_dir():
        files = _from_folder(path, pattern)
    elif path.name.lower().endswith(ARCHIVE_ENDINGS):
        files = _from_archive(path, pattern)
    elif path.suffix.lower() in (".zip", ".gz", ".7z"):
        raise ValueError(f"{path} is not a tar archive. Unpack it, and give the folder.")
    else:
        files = iter([(path.name, path.read_bytes())])
    return {name: _decode(data, name, encoding) for name, data in sorted(files)}


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, without the white space around them."""
    text = _decode(path.read_bytes(), str(path), "utf-8", advice="Save it as UTF-8.")
    return [line.strip() for line in text.splitlines()]


def _is_wanted(name: PurePath, pattern: str) -> bool:
    is_leftover = any(fnmatchcase(part.lower(), junk) for part in name.parts for junk in LEFTOVERS)
    return not is_leftover and fnmatchcase(name.name, pattern)


def _from_folder(folder: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    for file in folder.rglob("*"):
        name = file.relative_to(folder)
        if file.is_symlink() and file.is_dir():
            warnings.warn(f"{name} is a link to a folder, and is left out.", stacklevel=2)
        elif file.is_file() and _is_wanted(name, pattern):
            yield name.as_posix(), file.read_bytes()


def _from_archive(path: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                is_file = member.isfile() or member.islnk()
                if is_file and _is_wanted(name, pattern) and (file := archive.extractfile(member)):
                    yield str(name), file.read()
            # gzip checks its sum only at the very end, and tarfile stops before that.
            archive.fileobj.read(-1)
    except (tarfile.TarError, EOFError, OSError, KeyError, zlib.error) as error:
        raise ValueError(
            f"{path} is not a complete tar archive. Copy or download it again."
        ) from error


def _decode(
    data: bytes, name: str, encoding: str, advice: str = "Save it so, or give its `encoding`."
) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{name}, line {line}: the text is not {encoding}. {advice}") from error
