import mailbox
from io import BytesIO

import pytest

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.mail import (
    is_maildir,
    read_maildir,
    read_mbox,
    read_message,
    starts_mbox,
)

pytestmark = pytest.mark.filterwarnings("error")
FROM_LINE = "From mira@example.org Mon Mar  2 09:41:07 2026\n"
PLAIN, HTML = "\nplain", "Content-Type: text/html\n\n<p>rich"
FORWARDED = "Content-Type: message/rfc822\n\nSubject: Old\n\nbody"


def read(message):
    (mail,) = read_message(message.encode(errors="surrogateescape"), Origin("a.eml"))
    return mail


def multipart(kind, *parts):
    edge = kind.partition(";")[0]
    body = "".join(f"--{edge}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={edge}\n\n{body}--{edge}--\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("\ufeffSubject: A\n\tB\n\n\n c\nd\n\n", "A B\n\n c\nd"),
        ("Subject: =?utf-8?q?Zo=C3?=\n =?UTF-8?B?qw==?= in C:\\users\n", "Zoë in C:\\users"),
        ("Subject: =?iso-8859-1?q?It=92s?=\n", "It’s"),
        ("Subject: Zoë\n\ncafé", "Zoë\n\ncafé"),
        ("Subject: Zo\udceb\nContent-Type: text/plain; charset=latin1\n\n\udce9", "Zoë\n\né"),
        ("Content-Transfer-Encoding: quoted-printable\n\ncaf=\n=C3=A9", "café"),
        ("Content-Transfer-Encoding: BASE64 \n\nY2Fmw6k=", "café"),
        ("Content-Type: text/html\n\n<meta charset=latin1><title>x</title>\udce9", "é"),
        (
            "Content-Type: text/plain; format=flowed\n\na \nb\n> c \n> d \n From\n-- \ne",
            "a b\n> c d \nFrom\n-- \ne",
        ),
        ("Content-Type: text/plain; format=Flowed; DelSp=Yes\n\nsemi \nnar", "seminar"),
        (multipart("alternative", HTML, PLAIN), "plain"),
        (multipart("alternative", "\n \n", multipart("related", HTML, PLAIN)), "rich"),
        (multipart('related; start="<a>"', PLAIN, f"Content-ID: <a>\n{HTML}"), "rich"),
        (multipart("signed", PLAIN, "Content-Type: application/pgp-signature\n\nx"), "plain"),
        (multipart("mixed", HTML, "Content-Type: image/png\n\nx", PLAIN), "rich\n\nplain"),
        (multipart("mixed", f"Content-Disposition: attachment\n{PLAIN}", HTML), "rich"),
        (multipart("mixed", HTML, f"Content-Type: text/plain; name=a.txt\n{PLAIN}"), "rich"),
        (multipart("report", PLAIN, "Content-Type: message/external-body\n\nA: b\n\nc"), "plain"),
        (multipart("mixed", PLAIN, FORWARDED), "plain\n\nOld\n\nbody"),
        (multipart("mixed", PLAIN, f"Content-Disposition: attachment\n{FORWARDED}"), "plain"),
    ],
)
def test_the_text(message, text, line_end):
    assert read(message.replace("\n", line_end)).text == text


@pytest.mark.parametrize(
    ("header", "sender", "date"),
    [
        ("From: Voss, Mira <m@example.org>", "m@example.org", ""),
        ("From: m at example.org (Mira Voss)", "m@example.org", ""),
        ("Date: Mon, 02 Mar 2026 09:41:07 +0100", "", "2026-03-02T09:41:07+01:00"),
        ("Date: 31 Feb 2026 09:41 +0100", "", ""),
    ],
)
def test_the_cells(header, sender, date):
    assert read(f"{header}\n\na").cells == {"text": "a", "sender": sender, "date": date}


@pytest.mark.parametrize(
    ("message", "text", "problem"),
    [
        ("Subject: =?x-odd?q?caf=E9?=\n", "café", "x-odd"),
        ("Subject: =?utf-8?b?Y?=\n", "=?utf-8?b?Y?=", "cannot be decoded"),
        ("Content-Type: multipart/mixed; boundary=b\n\na", "a", "malformed"),
        ("Content-Transfer-Encoding: base64\n\nY2Fm!", "caf", "malformed"),
        ("Content-Transfer-Encoding: odd\n\na", "a", "is unknown"),
        ("Subject: A\nContent-Type: application/pkcs7-mime\n\nx", "A", "only the subject"),
    ],
)
def test_damage_is_named(message, text, problem):
    with pytest.warns(DataWarning, match=f"a.eml: .*{problem}"):
        assert read(message).text == text


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("from_line", [FROM_LINE, "From - Mon Mar 02 09:41:07 2026\n", "From \n"])
def test_an_mbox(tmp_path, start, line_end, from_line):
    first = "Subject: A\n\n>From a\n>>From b\n\nFrom 3:00 on\nWhere: Hall\n\n"
    text = f"{start}{from_line}{first}{from_line}Subject: B\n"
    (path := tmp_path / "Inbox").write_bytes(data := text.replace("\n", line_end).encode())
    assert starts_mbox(path.read_bytes())
    assert [(mail.origin.id, mail.text) for mail in read_mbox(BytesIO(data), "Inbox")] == [
        ("Inbox:1", "A\n\nFrom a\n>From b\n\nFrom 3:00 on\nWhere: Hall"),
        ("Inbox:10", "B"),
    ]


@pytest.mark.parametrize(
    "broken",
    ["no headers\n", "To: a@example.org\n", "Content-Type: message/rfc822\n\n" * 1100],
    ids=["no headers", "no text", "too deep"],
)
def test_a_broken_message_does_not_stop_an_mbox(broken):
    data = FROM_LINE.join(["", "Subject: A\n", broken, "Subject: B\n"]).encode()
    with pytest.warns(DataWarning, match="Inbox, line 3: .* left out"):
        assert [mail.text for mail in read_mbox(BytesIO(data), "Inbox")] == ["A", "B"]


def test_an_mbox_is_streamed():
    stream = BytesIO(f"{FROM_LINE}Subject: A\n\n".encode() * 1000)
    assert next(read_mbox(stream, "Inbox")).text == "A"
    assert stream.tell() < 200


@pytest.mark.parametrize(
    "text", ["", "From 3 pm\nWhere: Hall\n", "From: a@example.org\nTo: b\n", f"{FROM_LINE}we meet"]
)
def test_text_is_no_mbox(tmp_path, text):
    (tmp_path / "a").write_text(text)
    assert not starts_mbox((tmp_path / "a").read_bytes())


def test_a_maildir(tmp_path):
    box = mailbox.Maildir(path := tmp_path / "box")
    a, b = box.add("Subject: A\n"), box.add_folder("Talks").add("Subject: B\n")
    (path / "tmp" / "unfinished").write_text("Subject: C\n")
    assert is_maildir(path) and not is_maildir(tmp_path)
    mails = [(mail.origin.id, mail.text) for mail in read_maildir(path)]
    assert mails == [(f"new/{a}", "A"), (f".Talks/new/{b}", "B")]
    (path / "cur").rmdir()
    assert is_maildir(path)


def test_folders_of_labels_are_no_maildir(tmp_path):
    for label in ("new", "cur"):
        (tmp_path / label).mkdir()
        (tmp_path / label / "1.txt").write_text("a")
    assert not is_maildir(tmp_path)
