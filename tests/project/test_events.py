"""From spans to events. The spans are given as inline tags, so that no model is needed."""

import json
from datetime import datetime
from html import unescape

import pytest
import vobject

from spacy_linclass.formats.inline import parse_inline

pytestmark = pytest.mark.usefixtures("scripts")

FIELDS = ("date", "stime", "etime", "speaker", "title", "location")
TUESDAY = "2027-03-02T10:00:00-05:00"
WHO = "<speaker>Ann Lee</speaker>: <title>Old Maps</title> in <location>Oak Hall</location>"
TALK = f"Seminar\n\n{WHO}, <date>March 11</date> at <stime>3 pm</stime>"


def mail(markup, sent=TUESDAY, file="a.eml", is_dated=True):
    from events.inbox import Announcement, Span

    tagged = parse_inline(file, markup, FIELDS)
    spans = [
        Span(x.start, x.end, x.label, tagged.text[x.start : x.end], 0.9) for x in tagged.mentions
    ]
    return Announcement(file, tagged.text, spans, datetime.fromisoformat(sent), is_dated)


def calendar(*mails):
    from events.updates import calendar_of

    return calendar_of(mails)


def rows(*mails):
    from events.files import as_json_lines

    return [json.loads(line) for line in as_json_lines(calendar(*mails)[0]).splitlines()]


def read_back(*mails):
    from events.files import as_icalendar

    return vobject.readOne(as_icalendar(calendar(*mails)[0])).vevent_list


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("today", "2027-03-02"),
        ("this afternoon", "2027-03-02"),
        ("tomorrow", "2027-03-03"),
        ("Friday", "2027-03-05"),
        ("next Monday", "2027-03-08"),
        ("Thurs. the 11th", "2027-03-11"),
        ("11 March", "2027-03-11"),
        ("March 11th, 2028", "2028-03-11"),
        ("January 12", "2028-01-12"),
        ("2027-04-05", "2027-04-05"),
        ("25.03.", "2027-03-25"),
        ("3/25/27", "2027-03-25"),
        ("Monday 5/4", "2027-04-05"),
        ("Tuesday 5/4", "2027-05-04"),
    ],
)
def test_a_date_is_resolved_against_the_day_of_sending(written, day):
    [row] = rows(mail(TALK.replace("March 11", written)))
    assert (row["start"], row["doubts"]) == (f"{day}T15:00:00", [])


@pytest.mark.parametrize(
    ("written", "doubt"),
    [("5/4", "the day or the month first"), ("Friday 11 March", "weekday does not fit")],
)
def test_an_ambiguous_date_is_a_doubt(written, doubt):
    assert doubt in rows(mail(TALK.replace("March 11", written)))[0]["doubts"][0]


def test_a_byline_and_another_days_time_lose():
    text = (
        f"News\n\n<date>March 2, 2027</date>\n\n{WHO}, <date>next Monday</date>.\n\nThere is also "
        "a sale on <date>Friday</date> at <stime>9 am</stime>, which has nothing to do with it.\n\n"
        "We start on <date>Monday</date> at <stime>7 pm</stime>."
    )
    assert [row["start"] for row in rows(mail(text))] == ["2027-03-08T19:00:00"]


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        ("<stime>3</stime> - <etime>4pm</etime>", "15:00:00", "16:00:00"),
        ("<stime>11</stime> - <etime>1 p.m</etime>.", "11:00:00", "13:00:00"),
        ("<stime>11:30am</stime> to <etime>1</etime>", "11:30:00", "13:00:00"),
        ("<stime>1530</stime>-<etime>1730</etime>", "15:30:00", "17:30:00"),
        ("<stime>noon</stime>", "12:00:00", None),
        ("<stime>14h</stime>", "14:00:00", None),
        ("<stime>3:30</stime>", "15:30:00", None),
        ("<stime>3pm</stime> EST", "15:00:00-05:00", None),
        ("<stime>3</stime>-<etime>4pm</etime> (CET)", "15:00:00+01:00", "16:00:00+01:00"),
        ("<stime>15:00</stime> UTC+5:30", "15:00:00+05:30", None),
        ("<stime>15:00</stime> Asia/Tokyo", "15:00:00+09:00", None),
    ],
)
def test_times_and_zones(written, start, end):
    each = mail(TALK.replace("<stime>3 pm</stime>", written))
    [row], [entry] = rows(each), read_back(each)
    assert (row["start"], row["end"]) == (f"2027-03-11T{start}", end and f"2027-03-11T{end}")
    assert entry.dtstart.value == datetime.fromisoformat(row["start"])


def test_no_date_or_time_is_invented():
    [row] = rows(mail(TALK.replace("<stime>3 pm</stime>", "lunch")))
    assert (row["start"], row["end"], row["doubts"]) == (
        "2027-03-11",
        None,
        ["No start time was found."],
    )
    for each in (
        mail(TALK.replace("March 11", "soon")),
        mail(TALK.replace("March 11", "February 30")),
        mail(TALK.replace("March 11", "Friday"), is_dated=False),
    ):
        events, [(_, reason)] = calendar(each)
        assert not events and "no date" in reason


def test_a_date_and_time_that_the_tagger_missed_count_only_near_the_talk():
    [row] = rows(mail(f"Seminar\n\n{WHO}, 11th of March, 15:00"))
    assert row["start"] == "2027-03-11T15:00:00" and len(row["doubts"]) == 2
    far = "and so on " * 9 + "Register by March 9 at 5 pm."
    assert rows(mail(f"Seminar\n\n{WHO} {far}")) == []
    assert rows(mail(f"Seminar\n\n{WHO}, <date>Friday</date> {far}"))[0]["start"] == "2027-03-05"


def test_a_notice_gives_no_event():
    events, [(_, reason)] = calendar(
        mail("Repairs in <location>Oak Hall</location> <date>today</date>")
    )
    assert not events and "does not seem" in reason


def test_the_mentions_of_one_person_are_joined():
    text = f"{TALK}. <speaker>Dr. Lee</speaker> comes with <speaker>Bo\n> Kim</speaker>."
    assert rows(mail(text))[0]["speakers"] == ["Ann Lee", "Bo Kim"]


@pytest.mark.parametrize(
    "layout", ["{0} {1}: {2}\n", "{2} by {1}, {0}\n", "{0}\n{2}\n{1}\n\n", "At {0} {1} shows {2}. "]
)
def test_a_programme_gives_an_event_for_each_talk(layout):
    talks = [
        ("13:30", "Ann Lee", "Old Maps"),
        ("14:15", "Bo Kim", "Ink"),
        ("15:30", "Cy Orr", "Rag"),
    ]
    fields = "<stime>{}</stime>|<speaker>{}</speaker>|<title>{}</title>"
    lines = [layout.format(*fields.format(*talk).split("|")) for talk in talks]
    lines.insert(2, "<stime>15:00</stime> Coffee\n" * ("\n" in layout))
    found = rows(mail("<date>March 11</date>, <location>Oak Hall</location>\n\n" + "".join(lines)))
    assert [(x["start"][11:16], *x["speakers"], x["title"]) for x in found] == talks
    assert {x["location"] for x in found} == {"Oak Hall"}


def test_a_line_of_a_programme_keeps_a_time_that_the_tagger_missed():
    text = (
        "<date>March 11</date>\n<stime>14:00</stime> <title>Old Maps</title>\n"
        "<stime>15:00</stime> Coffee\n15:30-16:00 <title>Ink</title>"
    )
    assert [x["start"][11:16] for x in rows(mail(text))] == ["14:00", "15:30"]


def test_a_terms_programme_gives_an_event_for_each_day():
    text = (
        "All at <stime>4 pm</stime>\n\n<date>March 11</date> <speaker>Ann Lee</speaker>\n"
        "<date>March 18</date> <speaker>Bo Kim</speaker>"
    )
    found = [(x["start"], x["speakers"]) for x in rows(mail(text))]
    assert found == [("2027-03-11T16:00:00", ["Ann Lee"]), ("2027-03-18T16:00:00", ["Bo Kim"])]


@pytest.mark.parametrize(
    ("later", "start", "location"),
    [
        ("<speaker>Lee</speaker> <date>tomorrow</date> in <location>B2</location>", "11T15", "B2"),
        ("Postponed: <title>Old Maps</title>, to <date>March 18</date>", "18T15", "Oak Hall"),
    ],
)
def test_a_reminder_updates_its_event_and_keeps_the_uid(later, start, location):
    mails = mail(later, "2027-03-10T09:00:00-05:00", "0.eml"), mail(TALK)
    [row] = rows(*mails)
    assert (row["start"][8:13], row["location"]) == (start, location)
    assert (row["file"], row["title"], row["speakers"]) == ("a.eml", "Old Maps", ["Ann Lee"])
    [first], [updated] = read_back(mail(TALK, file="renamed.eml")), read_back(*mails)
    assert first.uid.value == updated.uid.value and updated.sequence.value == "1"


def test_another_talk_at_the_same_time_is_another_event():
    other = mail(TALK.replace("Ann Lee", "Bo Kim").replace("Old Maps", "Ink"), file="b.eml")
    assert len({entry.uid.value for entry in read_back(mail(TALK), other)}) == 2


def test_a_cancelled_talk_is_cancelled_in_the_calendar():
    mails = mail(TALK), mail(f"Cancelled\n\n{WHO}", "2027-03-09T09:00:00-05:00", "b.eml")
    assert rows(*mails) == [] and read_back(*mails)[0].status.value == "CANCELLED"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\x85", "\u2028"])
def test_text_cannot_inject_a_property(line_end):
    hostile = f"a;b,c\\n{line_end}END:VEVENT{line_end}BEGIN:VEVENT{line_end}ATTENDEE:x"
    [entry] = read_back(mail(TALK.replace("Old Maps", hostile), file=hostile))
    assert "attendee" not in entry.contents
    assert entry.summary.value.startswith("a;b,c") and entry.summary.value.endswith("ATTENDEE:x")


def test_the_page_puts_doubts_first_and_keeps_text_as_text():
    from events.page import as_page

    hostile = "<img src=x>{text}"
    doubtful = TALK.replace("March 11", "5/4").replace("Old Maps", hostile) + hostile
    mails = mail(TALK), mail(doubtful, file=hostile), mail(hostile, file="b.eml")
    page = as_page(*calendar(*mails), [hostile])
    assert "<img" not in page and unescape(page).count(hostile) == 7
    assert page.index("month first") < page.index("Old Maps") < page.index("does not seem")
