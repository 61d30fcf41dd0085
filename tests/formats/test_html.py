import pytest

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.html import decoded, page_text, visible_text

pytestmark = pytest.mark.filterwarnings("error")
ORIGIN = Origin("a.html")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>a\n  b</p><p>c<b>d</b> <i>e</i>", "a b\n\ncd e"),
        ("a<br>b<br/><br><br>c", "a\nb\n\nc"),
        ("<div>a<br></div><div>b</div><div><br></div><div>c</div>", "a\nb\n\nc"),
        ("a</p>b", "a\n\nb"),
        ("<ul><li>a<li>b</ul>c", "a\nb\n\nc"),
        ("<table><tr><th>Where<td>Hall<tr><td>When</td><td>4</table>", "Where Hall\nWhen 4"),
        ("a<pre>\n b  <b>c</b>\r\n\n  d\n</pre>e", "a\n\n b  c\n\n  d\n\ne"),
        (
            "4&nbsp;pm &lt;b&gt; caf&eacute; semi&shy;nar &#xD800; R&D",
            "4 pm <b> café seminar � R&D",
        ),
        ("<head><title>t</title><style>p{}</style><body>a<script>'<p>'</script>", "a"),
        ("<template><p>x</template>a<!-- x -->b<![if x]>c<![endif]><![odd]>", "abc"),
        ('<div style="DISPLAY: none !important"><div>x</div>x</div>a', "a"),
        ('<p style="max-height:0;overflow:hidden">x<p>a<span class="preheader">x</span>', "a"),
        ('<img hidden><p style="opacity:0.9;font-size:0">a', "a"),
        ("<ul><li hidden>x<li>a</ul><div><b hidden>x</div>b", "a\n\nb"),
        ('<body style="opacity:0">1 < 2</b>', "1 < 2"),
    ],
)
def test_visible_text(markup, text):
    assert visible_text(markup, ORIGIN) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<title>A\n talk</title><h1>Hall</h1>", "A talk\n\nHall"),
        ("<title>A talk</title><p>a talk<p>b", "a talk\n\nb"),
        ("<title>A: b | Site</title><nav>Home</nav><h1>A: b</h1>", "Home\n\nA: b"),
        ("<title>Seminar: Owls</title><h1>Seminar</h1>", "Seminar: Owls\n\nSeminar"),
        ("<title>Owls | Seminars</title><h1>Seminars</h1>", "Owls | Seminars\n\nSeminars"),
        ("<svg><title>icon</title></svg>a", "a"),
        ("<title>A</title><h1 hidden>A</h1>b", "A\n\nb"),
        ("<title>A talk</title>", "A talk"),
    ],
)
def test_the_title_comes_first_unless_it_repeats_the_heading(markup, text):
    assert page_text(markup.encode(), ORIGIN) == text


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-16"),
        ("<meta charset=koi8-r>", "utf-8-sig"),
        ("<meta charset='utf-16'>", "utf-8"),
        ('<META http-equiv="Content-Type" content="text/html; charset=koi8-r">', "koi8-r"),
        ('<?xml version="1.0" encoding="windows-1251"?>', "cp1251"),
    ],
)
def test_a_page_declares_its_charset(head, encoding):
    assert page_text(f"{head}<p>Доклад".encode(encoding), ORIGIN) == "Доклад"


@pytest.mark.parametrize(
    ("data", "charset", "text", "problem"),
    [
        (b"caf\xe9", None, "café", "read as cp1252"),
        (b"caf\xe9", "utf-8", "café", "read as cp1252"),
        (b"caf\xc3\xa9", "latin1", "café", "read as utf-8"),
        (b"caf\xc3\xa9", "x-odd", "café", '"x-odd" is wrong or unknown'),
        (b"caf\xe9", "hex", "café", "read as cp1252"),
        (b"caf\xc3\xa9 \xc3", "utf-8", "café �", "some bytes"),
        (b"a+2AA-", "utf-7", "a�", "some bytes"),
    ],
)
def test_a_wrong_charset_is_named(data, charset, text, problem):
    with pytest.warns(DataWarning, match=f"a.html: .*{problem}"):
        assert decoded(data, charset, ORIGIN) == text


@pytest.mark.parametrize("unit", ["<a ", "<!--", "<a b='", "</", "<title>"])
def test_markup_that_never_ends_is_named(unit):
    with pytest.warns(DataWarning, match="ends inside a tag"):
        assert visible_text("a" + unit * 20_000, ORIGIN) == "a"


def test_deep_markup():
    assert visible_text("<div>" * 20_000 + "a" + "</b>" * 20_000, ORIGIN) == "a"
