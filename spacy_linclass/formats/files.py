"""The text of a file, or of the files in a folder or an archive."""

import codecs
import io
import re
import tarfile
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from spacy_linclass.data.faults import SKIPPED, DataWarning, leave_out, left_out
from spacy_linclass.data.origin import Origin

LEFTOVERS = (
    *(".*", "#*#", "*~", "~$*", "*.bak", "*.orig", "*.swp", "*.tmp"),
    *("__macosx", "thumbs.db", "desktop.ini"),
)
"""What editors and file managers leave behind, as a file or a folder."""

ARCHIVE_ENDINGS = (".tar.gz", ".tgz", ".tar", ".tar.bz2", ".tar.xz")
NOT_TEXT = {
    **dict.fromkeys([".zip", ".gz", ".7z"], "is not a tar archive. Unpack it first"),
    **dict.fromkeys([".xls", ".ods", ".numbers"], "is a workbook. Save it as .xlsx or CSV"),
    **dict.fromkeys([".parquet", ".arrow", ".feather"], "is not text. Save it as CSV or JSONL"),
}

MAX_BYTES = 2**30
"""For what is held in memory at once: training data, or an archive once it is unpacked."""
MAX_LINE = 2**24
"""Characters, for a line or a cell."""
JSON_OPENING = re.compile(r"\ufeff?\s*[\[{]")
"""`json.dump` writes a whole file on one line, so such a first line may be longer."""

ENCODING_ADVICE = "Save it so, or name its encoding with --encoding, such as cp1252 or utf-16."


def is_collection(path: Path) -> bool:
    """Whether it holds files. Refuse what is neither that nor a text file."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if path.is_dir() or path.name.lower().endswith(ARCHIVE_ENDINGS):
        return True
    if path.suffix.lower() in NOT_TEXT:
        raise ValueError(f"{path} {NOT_TEXT[path.suffix.lower()]}.")
    return False


def check_encoding(encoding: str) -> None:
    try:
        b"a".decode(encoding, "replace")
    except LookupError:
        raise ValueError(f"Unknown --encoding {encoding!r}. Try cp1252 or utf-16.") from None


def check_size(path: Path | str, n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"{path} holds more than {MAX_BYTES / 2**30:g} GiB, the limit for data that is read "
            "at once. Split it; `spacy train` can stream the converted parts."
        )


def file_contents(path: Path, pattern: str = "*") -> Iterator[tuple[str, bytes]]:
    """The path inside a folder or an archive, and the bytes, of each file in code point order."""
    if path.is_dir():
        return ((name, read_bytes(path / name)) for name in file_names(path, pattern))
    return iter(sorted(_archive_files(path, pattern)))


def read_texts(path: Path, pattern: str, encoding: str) -> Iterator[tuple[str, str]]:
    """The name and the text of a file, or of each file in `path` whose name matches."""
    is_one = not is_collection(path)
    for name, data in [(path.name, read_bytes(path))] if is_one else file_contents(path, pattern):
        if (text := file_text(name, data, encoding, may_be_binary=not is_one)) is not None:
            yield name, text


def file_text(name: str, data: bytes, encoding: str, may_be_binary: bool = True) -> str | None:
    """None, with a warning, if the file holds no text."""
    if may_be_binary and is_binary(data, encoding):
        leave_out(Origin(name), SKIPPED, "the file is not text")
    elif (text := "".join(decoded_lines(io.BytesIO(data), name, encoding))).strip():
        return text
    elif not name.endswith(".ann"):  # brat's way to say that a text has no entities
        leave_out(Origin(name, 1), SKIPPED, "the file is empty")
    return None


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, without the white space around them."""
    lines = decoded_lines(io.BytesIO(read_bytes(path)), str(path), advice="Save it as UTF-8.")
    return [line.strip() for line in lines]


def decoded_lines(
    stream: IO[bytes], name: str, encoding: str = "utf-8", advice: str = ENCODING_ADVICE
) -> Iterator[str]:
    """Every line ending is read as LF, and a byte-order mark is dropped."""
    n_lines = 0
    check_encoding(encoding)
    try:
        with io.TextIOWrapper(stream, encoding) as text:
            for n_lines, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), start=1):
                is_cut = len(line) == MAX_LINE and not line.endswith("\n")
                if is_cut and n_lines == 1 and JSON_OPENING.match(line):
                    check_size(name, len(line := line + text.readline(MAX_BYTES)))
                elif is_cut:
                    raise ValueError(
                        f"{Origin(name, n_lines)}: a line may hold {MAX_LINE:,} characters at most."
                    )
                yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            n_lines += error.object.count(b"\n", 0, error.start)
        origin = Origin(name, n_lines + 1)
        raise ValueError(f"{origin}: the text is not {encoding}. {advice}") from error


def file_names(folder: Path, pattern: str = "*") -> list[str]:
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(name.as_posix() for name in names if _is_wanted(name, pattern))


def unread_links(folder: Path) -> Iterator[DataWarning]:
    for file in folder.rglob("*"):
        name = file.relative_to(folder)
        if file.is_symlink() and _is_wanted(name, "*") and not file.is_file():
            problem = f"{name.name} is a link to {'a folder' if file.is_dir() else 'nothing'}"
            yield left_out(Origin(name.as_posix()), problem)


def is_binary(data: bytes, encoding: str) -> bool:
    """Pictures and the like hold zero bytes. So does UTF-16, which has a mark or is named."""
    is_wide = data[:2] in (codecs.BOM_LE, codecs.BOM_BE) or "16" in encoding or "32" in encoding
    return b"\0" in data and not is_wide and "\ufffd" in data.decode(errors="replace")


def _is_wanted(name: PurePath, pattern: str) -> bool:
    is_leftover = any(fnmatchcase(part.lower(), junk) for part in name.parts for junk in LEFTOVERS)
    return not is_leftover and fnmatchcase(name.name, pattern)


def read_bytes(file: Path) -> bytes:
    check_size(file, file.stat().st_size)
    return file.read_bytes()


def _archive_files(path: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    n_bytes = 0
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                check_size(path, n_bytes := n_bytes + tarfile.BLOCKSIZE + member.size)
                name = PurePosixPath(member.name)
                is_file = member.isfile() or member.islnk()
                if is_file and _is_wanted(name, pattern) and (file := archive.extractfile(member)):
                    data = file.read()
                    n_bytes += len(data) * member.islnk()
                    yield str(name), data
            # gzip checks its sum only at the very end, and tarfile stops before that.
            while rest := archive.fileobj.read(2**20):
                check_size(path, n_bytes := n_bytes + len(rest))
    except (tarfile.TarError, EOFError, OSError, KeyError, zlib.error) as error:
        raise ValueError(
            f"{path} is not a complete tar archive. Copy or download it again."
        ) from error
