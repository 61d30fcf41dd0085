"""From spans to events. The spans are given as inline tags, so that no model is needed."""

import json
import os
from datetime import datetime
from html import unescape

import pytest
import vobject

from spacy_linclass import TextTagger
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
        ("11-Mar-27", "2027-03-11"),
        ("March 11, 3pm", "2027-03-11"),
        ("the day after tomorrow", "2027-03-04"),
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
        ("<stime>half past 3</stime>", "15:30:00", None),
        ("<stime>7:30</stime> in the morning", "07:30:00", None),
        ("<stime>3:30 p.m</stime>. until <stime>4:30</stime>", "15:30:00", "16:30:00"),
        ("<stime>3pm</stime> (Central European Time)", "15:00:00+01:00", None),
        ("<stime>3pm</stime> Tokyo time", "15:00:00+09:00", None),
        ("<stime>3pm</stime>, CT 204", "15:00:00", None),
        ("<stime>3pm</stime> ET - <etime>8pm</etime> UTC", "15:00:00-05:00", None),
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


@pytest.mark.parametrize(("written", "end"), [("1 am", "01"), ("midnight", "00"), ("24:00", "00")])
def test_an_end_may_be_on_the_next_day(written, end):
    [row] = rows(mail(f"{TALK.replace('3 pm', '10 pm')} - <etime>{written}</etime>"))
    assert row["end"] == f"2027-03-12T{end}:00:00"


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


def test_the_page_shows_a_talk_at_the_end_of_a_long_text():
    from events.page import as_page

    page = as_page(*calendar(mail("and so on\n" * 3000 + TALK)), [])
    assert ">Ann Lee<small>" in page and len(page) < 10_000


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("March 11-12, 2027", "2027-03-11"),
        ("11 & 12 March", "2027-03-11"),
        ("March 30-April 12", "2027-03-30"),
    ],
)
def test_a_range_gives_its_first_day(written, day):
    [row] = rows(mail(TALK.replace("March 11", written)))
    assert row["start"][:10] == day and "only the first day" in row["doubts"][0]


@pytest.mark.parametrize("weekday", ["Wednesday", "Saturday"])
def test_a_wrong_weekday_does_not_choose_another_year(weekday):
    [row] = rows(mail(TALK.replace("March 11", f"{weekday}, March 11")))
    assert row["start"][:10] == "2027-03-11" and "weekday" in row["doubts"][0]


def test_a_day_just_past_stays_in_the_old_year():
    [row] = rows(mail(TALK.replace("March 11", "Dec 30"), "2027-01-02T09:00:00"))
    assert row["start"][:10] == "2026-12-30"


@pytest.mark.parametrize("written", ["last Friday", "the second Friday", "December 31, 9999"])
def test_words_that_name_no_coming_day_give_no_event(written):
    assert rows(mail(TALK.replace("March 11", written))) == []


@pytest.mark.parametrize(
    ("header", "top", "sent", "is_dated"),
    [
        ("", "---\ndate: 2027-03-02T10:00:00Z\nvenue: x\n---", "2027-03-02", True),
        ("", "From: Bo\nSent: Tuesday, March 2, 2027 9:00 AM", "2027-03-02", True),
        ("", "Date: March 11, 2027\nPlace: Oak Hall", "2027-03-11", False),
        ("", "date: 05/03/2027", "2027-03-05", False),
        ("", "Posted by Bo on 26-Apr-95", "1995-04-26", False),
        ("", "Date: 2027", "2020-09-13", False),
        ("1970-01-01T00:00:00+00:00", "", "2020-09-13", False),
    ],
)
def test_the_day_of_sending(tmp_path, header, top, sent, is_dated):
    from events.inbox import announcement_of

    (tmp_path / "box").touch()
    os.utime(tmp_path / "box", (0, datetime(2020, 9, 13, 12).timestamp()))
    each = announcement_of({"id": "box:7", "date": header, "text": top, "entities": []}, tmp_path)
    assert (str(each.sent.date()), each.is_dated) == (sent, is_dated)


@pytest.mark.parametrize(
    "stamp",
    [
        "On Mon, Mar 1, 2027 at <stime>9:12 AM</stime> Bo <bo@example.org>\nwrote:\n> ",
        "From: Bo\nSent: Monday, March 1, 2027 <stime>9:12 AM</stime>\n\n",
    ],
)
def test_tomorrow_in_a_quoted_mail_counts_from_that_mail(stamp):
    [row] = rows(mail(f"Fwd\n\n{stamp}{WHO}, <date>tomorrow</date> at <stime>3 pm</stime>"))
    assert (row["start"], row["doubts"]) == ("2027-03-02T15:00:00", [])


def test_a_zone_may_be_for_all_times_or_unknown():
    assert rows(mail(f"{TALK}.\nAll times are in CET."))[0]["start"].endswith("15:00:00+01:00")
    assert '"NPT" is not a known time zone' in rows(mail(f"{TALK} NPT"))[0]["doubts"][0]
    assert rows(mail(f"{TALK} ET / <stime>noon</stime> PT"))[0]["doubts"] == []


def test_only_an_evening_near_the_time_makes_it_late():
    text = TALK.replace("3 pm", "9:00")
    assert rows(mail(f"{text} in the evening"))[0]["start"][11:13] == "21"
    assert (
        rows(mail(f"{text}. {'And so on. ' * 9}Dinner in the evening."))[0]["start"][11:13] == "09"
    )


@pytest.mark.parametrize(("day", "start"), [("12", "11"), ("11", "15")])
def test_each_paragraph_of_a_digest_keeps_its_own_fields(day, start):
    block = (
        "<speaker>{}</speaker>\n<title>{}</title>\n<date>March {}</date>\n"
        "<stime>{}:00</stime>\n<location>{}</location>\n\n"
    )
    talks = {("Ann Lee", "Old Maps", "11", "15", "Oak Hall"), ("Bo Kim", "Ink", day, start, "B2")}
    found = rows(mail("Digest\n\n" + "".join(block.format(*x) for x in sorted(talks))))
    assert talks == {
        (*x["speakers"], x["title"], x["start"][8:10], x["start"][11:13], x["location"])
        for x in found
    }


SERIES = TALK.replace("Seminar", "History seminar")
QUOTED = "\n\n> " + SERIES.replace("\n", "\n> ")


def later(markup, day=9):
    return mail(markup, f"2027-03-{day:02}T09:00:00-05:00", f"{day}.eml")


@pytest.mark.parametrize(
    ("notice", "start", "location"),
    [
        (
            "News\n\n<speaker>Lee</speaker>'s talk on <date>March 11</date> has been postponed to "
            "<date>March 25</date>.",
            "25T15",
            "Oak Hall",
        ),
        (
            "News\n\n<speaker>Lee</speaker> has moved from <stime>3</stime> to <etime>4pm</etime>.",
            "11T16",
            "Oak Hall",
        ),
        (
            "Room change: History seminar\n\n<date>Thursday</date>'s has moved from "
            "<location>Oak Hall</location> to <location>B2</location>.",
            "11T15",
            "B2",
        ),
        (
            "Re: History seminar\n\nIt is rescheduled for <date>March 25</date> at "
            f"<stime>2 pm</stime>.{QUOTED}",
            "25T14",
            "Oak Hall",
        ),
    ],
)
def test_a_change_holds_even_if_a_reply_quotes_the_old_text(notice, start, location):
    [row] = rows(mail(SERIES), later(notice), later(f"Re: History seminar\n\nSlides?{QUOTED}", 10))
    assert (row["start"][8:13], row["location"], row["doubts"]) == (start, location, [])


def test_a_change_of_room_does_not_move_the_speakers_other_talk():
    other = "Room change\n\n<speaker>Ann Lee</speaker>, <date>March 18</date>, <stime>3 pm</stime>"
    assert [x["start"][8:10] for x in rows(mail(TALK), later(other))] == ["11", "18"]


@pytest.mark.parametrize(
    ("notice", "is_cancelled"),
    [
        ("CANCELLED: History seminar\n\nSnow <date>on Thursday</date>.", True),
        (f"Re: History seminar\n\nThe talk has been cancelled.{QUOTED}", True),
        ("Postponed\n\n<speaker>Ann Lee</speaker> is ill on <date>March 11</date>.", True),
        ("CANCELLED: Physics seminar\n\nSnow <date>on Thursday</date>.", False),
        (f"Fwd: Maps\n\nFrom: Bo\nDate: 8 Mar 2027\n\n{TALK}. Tea is cancelled.", False),
        (TALK.replace("Seminar", "Not cancelled"), False),
        (TALK.replace("Seminar", "Seminar on noise cancellation"), False),
    ],
)
def test_what_cancels_a_talk(notice, is_cancelled):
    [event], _ = calendar(mail(SERIES), later(notice))
    assert event.is_cancelled == is_cancelled


def test_a_programme_loses_only_the_talk_that_is_cancelled():
    text = (
        "Cancelled: <speaker>Bo Kim</speaker>\n\n<date>March 11</date>\n"
        "<stime>14:00</stime> <speaker>Ann Lee</speaker>\n"
        "<stime>15:00</stime> <speaker>Bo Kim</speaker>"
    )
    assert [x["speakers"] for x in rows(mail(text))] == [["Ann Lee"]]


def test_a_copy_is_no_update():
    mails = mail(TALK), mail(TALK, file="b.eml")
    assert read_back(*mails)[0].sequence.value == "0"
    assert "only repeats the talk of a.eml" in calendar(*mails)[1][0][1]


def test_a_time_and_a_place_need_an_occasion():
    text = "<location>Oak Hall</location>, <date>Friday</date>, <stime>6 pm</stime>"
    assert (len(rows(mail(f"No power\n\n{text}"))), len(rows(mail(f"Meetup\n\n{text}")))) == (0, 1)


def test_a_talk_is_not_compared_with_all_earlier_events(monkeypatch):
    from events.updates import Event

    calls = []
    monkeypatch.setattr(Event, "is_updated_by", lambda *_: calls.append(1))
    events, _ = calendar(*(mail(TALK, f"{2000 + n // 2}-03-02", str(n)) for n in range(0, 80, 2)))
    assert (len(events), calls) == (40, [])


def test_an_error_names_no_flag_of_another_command(tmp_path):
    from events.inbox import tagged_inbox

    TextTagger().fit(["Ann talks"] * 4, [[(0, 3, "speaker")]] * 4).to_disk(tmp_path / "model")
    (tmp_path / "mail").mkdir()
    with pytest.raises(SystemExit, match=r"holds no text to read\.$"):
        tagged_inbox(tmp_path / "model", tmp_path / "mail")


@pytest.mark.parametrize(
    ("words", "n_events"),
    [
        ("Thanks to all who came on <date>Thursday</date>.", 0),
        ("The slides from <date>Thursday</date> are online.", 0),
        ("The recording of <date>February 25</date> is online.", 0),
        ("It is on <date>Thursday</date>.", 1),
        ("Thanks for signing up for <date>Thursday</date> at <stime>3 pm</stime>.", 1),
        ("Thank you for your interest. It is on <date>March 11</date>.", 1),
    ],
)
def test_a_report_of_a_past_talk_gives_no_event(words, n_events):
    assert len(rows(mail(f"Seminar\n\n{WHO}. {words}"))) == n_events
