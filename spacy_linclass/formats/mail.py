"""Mail as rows: one message, an mbox or a Maildir."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterable, Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import EmailMessage
from email.utils import getaddresses, parsedate_to_datetime
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple, cast

from spacy_linclass.data.faults import SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.html import (
    DAMAGED,
    declared_charset,
    decoded,
    is_utf8,
    titled,
    visible_text,
)
from spacy_linclass.messages import first_few, quoted

MBOX_ENDINGS = (".mbox", ".mbx")
MAIL_ENDINGS = (".eml", *MBOX_ENDINGS)
DATED_FROM_LINE = re.compile(
    rb"From \S.{0,200} \w{3},? +(\w{3} +\d+ +\d+:\d\d.{0,20} \d{4}|\d+ \w{3} \d{4} \d+:\d\d)"
)
BARE_FROM_LINE = re.compile(rb"From (-|MAILER-DAEMON|[^\s@]+@\S+)?\s*$")
ESCAPED_FROM = re.compile(rb">+From ")
MAILDIR_NAME = re.compile(r"\d{9,}[._][^.]+\.")
"""The time of delivery, something unique, and the host."""
HEADER = re.compile(rb"[\w-]+:")
ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[ ->@-~]*\?="
ENCODED_WORDS = re.compile(rf"{ENCODED_WORD}(\s*{ENCODED_WORD})*")
TRANSFER_ENCODINGS = {"7bit", "8bit", "binary", "base64", "quoted-printable", "x-uuencode"}


class Mail(NamedTuple):
    """A message, and where it stands."""

    origin: Origin
    text: str
    """The subject, a blank line and the body."""
    sender: str
    """The address, without the name."""
    date: str
    """ISO 8601, with the sender's offset if that is known. Empty if there is no readable date."""

    @property
    def cells(self) -> dict[str, str]:
        return {"text": self.text, "sender": self.sender, "date": self.date}


def is_maildir(path: Path) -> bool:
    """Copies often lack the empty folders, but labels may have the same names."""
    if all((path / name).is_dir() for name in ("cur", "new", "tmp")):
        return True
    return any(MAILDIR_NAME.match(file.name) for file in islice(_maildir_files(path), 5))


def starts_mbox(data: bytes) -> bool:
    line, _, rest = data.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
    return _is_from_line(line, rest) and bool(HEADER.match(rest))


def read_maildir(folder: Path, root: Path | None = None) -> Iterator[Mail]:
    """With its Maildir++ subfolders. Each message goes by its path inside `root`, or `folder`."""
    for box in [folder, *sorted(filter(is_maildir, folder.glob(".*")))]:
        for file in sorted(_maildir_files(box)):
            origin = Origin(file.relative_to(root or folder).as_posix())
            try:
                data = file.read_bytes()
            except OSError as error:  # a mail program renames a message as it is read
                leave_out(origin, SKIPPED, f"the file cannot be opened ({error.strerror})")
            else:
                yield from read_message(data, origin)


def read_mbox(lines: Iterable[bytes], name: str) -> Iterator[Mail]:
    """Each message goes by the number of its From line.

    `mailbox.mbox` would split a message at any line that begins with "From ", lose the first
    message after a byte-order mark, and need a file that it can seek in.
    """
    start, message = 1, bytearray()
    for number, (line, following) in enumerate(pairwise(chain(lines, [b""])), start=1):
        if _is_from_line(line.removeprefix(codecs.BOM_UTF8), following):
            if message.removeprefix(codecs.BOM_UTF8).strip():
                yield from read_message(bytes(message), Origin(name, start))
            start, message = number, bytearray()
        else:
            message += line[1:] if ESCAPED_FROM.match(line) else line
    if message.strip():
        yield from read_message(bytes(message), Origin(name, start))


def read_message(data: bytes, origin: Origin) -> Iterator[Mail]:
    """The message, or nothing but a warning if it has no text that can be read."""
    try:
        data = data.removeprefix(codecs.BOM_UTF8).lstrip()
        message = email.message_from_bytes(data, policy=email.policy.default)
        mail = _mail(message, origin) if len(message) else None
    except Exception as error:  # on odd headers, `email` raises errors of many types
        leave_out(origin, SKIPPED, f"the message cannot be parsed ({type(error).__name__})")
        return
    if mail and mail.text:
        yield mail
    else:
        leave_out(origin, SKIPPED, f"the message has no {'text' if mail else 'headers'}")


def _maildir_files(box: Path) -> Iterator[Path]:
    return chain(box.glob("cur/[!.]*"), box.glob("new/[!.]*"))


def _is_from_line(line: bytes, following: bytes) -> bool:
    """Whether it starts a message of an mbox, as "From 3 pm on" does not."""
    return line.startswith(b"From ") and bool(
        DATED_FROM_LINE.match(line) or (BARE_FROM_LINE.match(line) and HEADER.match(following))
    )


def _mail(message: EmailMessage, origin: Origin) -> Mail:
    subject, body = _subject(message, origin), _body(message, origin)
    parts = list(message.walk())
    if defects := {type(defect).__name__ for part in parts for defect in part.defects}:
        warn(origin, DAMAGED, f"the message is malformed ({first_few(defects)}), so check its text")
    others = {part.get_content_type() for part in parts if not part.is_multipart()}
    if subject and not body and (others := others - {"text/plain", "text/html"}):
        warn(origin, DAMAGED, f"only the subject is read, since the rest is {first_few(others)}")
    return Mail(origin, titled(subject, body), _sender(message), _date(message))


def _header(message: EmailMessage, name: str) -> bytes:
    """As it stands, since the parsed header has replaced bad bytes without a word."""
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return b" ".join(value.encode("ascii", "surrogateescape").split())


def _subject(message: EmailMessage, origin: Origin) -> str:
    def decoded_words(match: re.Match[str]) -> str:
        try:
            words = cast(list[tuple[bytes, str]], decode_header(match[0]))
        except HeaderParseError:
            warn(origin, DAMAGED, f"{quoted(match[0])} in the subject cannot be decoded")
            return match[0]
        return "".join(decoded(data, name.partition("*")[0], origin) for data, name in words)

    data = _header(message, "subject")
    # Old programs write it in the body's character set, which an escape gives away in ISO 2022.
    is_old = not is_utf8(data) or b"\x1b" in data
    charset = next(filter(None, message.get_charsets()), None) if is_old else None
    return " ".join(ENCODED_WORDS.sub(decoded_words, decoded(data, charset, origin)).split())


def _sender(message: EmailMessage) -> str:
    header = _header(message, "from").decode(errors="replace")
    header = re.sub(r"^(\S+) at (\S+)(?= \(|$)", r"\1@\2", header)  # as list archives write it
    return next((address for _, address in getaddresses([header]) if "@" in address), "")


def _date(message: EmailMessage) -> str:
    try:
        return parsedate_to_datetime(_header(message, "date").decode()).isoformat()
    except (ValueError, OverflowError):
        return ""


def _body(part: EmailMessage, origin: Origin) -> str:
    kind = part.get_content_type()
    if part.is_attachment():
        return ""
    if not part.is_multipart():
        # A multipart whose boundary never comes is plain text.
        is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        return _part_text(part, origin) if is_text else ""
    parts = cast(list[EmailMessage], part.get_payload())
    if kind in ("message/rfc822", "message/global"):
        return titled(_subject(parts[0], origin), _body(parts[0], origin))
    if kind.startswith("message/"):  # such as a delivery status, which is for programs
        return ""
    if kind == "multipart/alternative":
        plain_first = sorted(parts, key=lambda child: child.get_body(("plain",)) is None)
        return next(filter(None, (_body(child, origin) for child in plain_first)), "")
    if kind == "multipart/related":
        start = part.get_param("start")
        parts = [child for child in parts if start and child["content-id"] == start] or parts[:1]
    # After the first part, one with a file's name is an attachment even if it is shown inline.
    inline = parts[:1] + [child for child in parts[1:] if not child.get_filename()]
    return "\n\n".join(filter(None, (_body(child, origin) for child in inline)))


def _part_text(part: EmailMessage, origin: Origin) -> str:
    if header := part["content-transfer-encoding"]:
        # `get_payload` does not decode "base64 " or "base64 (a comment)".
        part.replace_header("content-transfer-encoding", header.cte)
        if header.cte not in TRANSFER_ENCODINGS:
            warn(origin, DAMAGED, f"the transfer encoding {quoted(header)} is unknown")
    data, charset = cast(bytes, part.get_payload(decode=True)), part.get_content_charset()
    if part.get_content_type() == "text/html":
        return visible_text(decoded(data, charset or declared_charset(data), origin), origin)
    text = decoded(data, charset, origin)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return re.sub(r"\A\s*\n", "", text.rstrip())


def _unflowed(text: str, *, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces = []
    flowing_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        if depth != flowing_depth or content == "-- ":
            pieces.append("\n" + ">" * depth + " " * bool(depth and content))
        flows = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if flows and deletes_space else content)
        flowing_depth = depth if flows else None
    return "".join(pieces)
