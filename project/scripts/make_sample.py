"""Write the bundled sample: invented seminar announcements with inline tags.

The wording is in sample_phrases.json. In its layouts, a line that starts with ^ is centred, and
one that starts with ~ is wrapped. A board that lists a layout more than once uses it more often.
"""

import argparse
import json
import re
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

PHRASES: dict[str, Any] = json.loads(
    Path(__file__).with_name("sample_phrases.json").read_text(encoding="ascii")
)

SEED = 0
WIDTH = 70
TAG = re.compile(r"</?(?:stime|etime|speaker|location)>")

HEADER_CLOCK = "{h}:{m:02} {P}M"
BARE_CLOCK = "{h}:{m:02}"
FULL_DAY_CLOCK = "{H}:{m:02}"
CLOCKS = (HEADER_CLOCK, BARE_CLOCK, FULL_DAY_CLOCK, "{h}:{m:02}{p}m", "{h}:{m:02} {p}.m.")
HOUR_CLOCKS = ("{h} {p}.m.", "{h}{p}m", "{h} {P}M")
START_HOURS = (9, 10, 10.5, 11, 12, 12, 12, 13, 13.5, 14, 15, 15.5, 15.5, 16, 16, 16.25, 16.5, 19)


def tagged(field: str, text: str) -> str:
    return f"<{field}>{text}</{field}>"


def clock(minutes: int, style: str) -> str:
    hour, minute = divmod(minutes, 60)
    if style in HOUR_CLOCKS and minute:
        style = style.replace("{h}", BARE_CLOCK)
    elif style in HOUR_CLOCKS and hour == 12:
        return "noon"
    half = "p" if hour >= 12 else "a"
    return style.format(h=(hour - 1) % 12 + 1, H=hour, m=minute, p=half, P=half.upper())


def time_fields(random: Random) -> dict[str, str]:
    """One start, and in half of the cases an end, as the header and the body spell them."""
    start = int(60 * random.choice(START_HOURS))
    style = random.choice(CLOCKS + HOUR_CLOCKS)
    stime = tagged("stime", clock(start, style))
    header, times, when = tagged("stime", clock(start, HEADER_CLOCK)), stime, f"at {stime}"
    if random.random() < 0.5:
        end = start + random.choice([60, 60, 75, 90])
        etime = tagged("etime", clock(end, style))
        header += " - " + tagged("etime", clock(end, HEADER_CLOCK))
        if style != FULL_DAY_CLOCK and random.random() < 0.4:
            times = tagged("stime", clock(start, BARE_CLOCK))
        times += random.choice(["-", "-", " - ", " to "]) + etime
        when = f"from {stime} {random.choice(['to', 'until'])} {etime}"
    early = clock(start - 15, style)
    return {"header_times": header, "stime": stime, "times": times, "when": when, "early": early}


def people_fields(random: Random) -> dict[str, str]:
    """Six people who share no name. Only the two who speak are tagged."""
    given, family = random.sample(PHRASES["given"], 6), random.sample(PHRASES["family"], 6)
    speaker, second, host, contact, colleague, poster = (
        f"{first} {random.choice('ABDEJKMRT')}. {last}"
        if random.random() < 0.2
        else f"{first} {last}"
        for first, last in zip(given, family, strict=True)
    )
    title = random.choice(PHRASES["titles"])
    return {
        "speaker": tagged("speaker", title + speaker),
        "name": tagged("speaker", speaker),
        "surname": tagged("speaker", title + family[0]),
        "second": tagged("speaker", random.choice(PHRASES["titles"]) + second),
        "host": random.choice(PHRASES["titles"]) + host,
        "contact": contact,
        "colleague": colleague,
        "poster": poster,
    }


def room(random: Random, style: str) -> str:
    building = random.choice(PHRASES["buildings"])
    return style.format(
        building=building,
        initials="".join(word[0] for word in building.split()),
        number=f"{random.randint(1, 5)}{random.randint(1, 40):0{random.choice([2, 3])}}",
        letter=random.choice("ABC"),
    )


def topic(random: Random, subject: str) -> str:
    angle: str = random.choice(PHRASES["angles"])
    return angle.format(subject.title())


def talk_fields(random: Random, board: dict[str, Any], day: date) -> dict[str, str]:
    """Everything that a layout can refer to."""
    a, b = random.sample(board["subjects"], 2)
    series = random.choice(board["series"])
    fields = {
        **time_fields(random),
        **people_fields(random),
        "a": a,
        "b": b,
        "topic": topic(random, a),
        "second_topic": topic(random, b),
        "series": series,
        "SERIES": series.upper(),
        "location": tagged("location", room(random, random.choice(PHRASES["rooms"]))),
        "office": room(random, "{building} {number}"),
        "institution": random.choice(PHRASES["institutions"]),
        "day": f"{day:%A}",
        "date": random.choice([f"{day:%B} {day.day}", f"{day.day} {day:%B}"]),
        "year": str(day.year - random.randint(3, 15)),
        "phone": f"555-01{random.randrange(100):02}",
    }
    findings = board["sentences"]
    sentences = [
        random.choice(PHRASES["openings"]),
        *random.sample(findings, random.randint(1, min(6, len(findings)))),
        *random.sample(PHRASES["endings"], random.randint(0, 1)),
    ]
    fields["abstract"] = random.choice([" ", "  "]).join(sentences).format(**fields)
    fields["biography"] = random.choice(PHRASES["biographies"]).format(**fields)
    return fields


def visible_length(text: str) -> int:
    return len(TAG.sub("", text))


def typeset(line: str) -> str:
    """Centre or wrap a line as it would look without its tags."""
    # The period of "p.m." also ends a sentence.
    line = re.sub(r"(\.(?:</\w+>)?)\.", r"\1", line)
    if line.startswith("^"):
        return " " * ((WIDTH - visible_length(line[1:])) // 2) + line[1:]
    if not line.startswith("~"):
        return line
    lines = [""]
    for word in re.findall(r" *\S+", line[1:]):
        if visible_length(lines[-1] + word) <= WIDTH:
            lines[-1] += word
        else:
            lines.append(word.lstrip())
    return "\n".join(lines)


def header_date(day: date) -> str:
    return f"{day.day}-{day:%b-%y}"


def announcement(random: Random, board_name: str) -> str:
    board = PHRASES["boards"][board_name]
    day = date.fromisocalendar(
        random.randint(1992, 1996),
        random.choice([*range(3, 19), *range(37, 50)]),
        random.randint(1, 5),
    )
    fields = talk_fields(random, board, day)
    layout = random.choice(board["layouts"])
    body = list(random.choice(PHRASES["layouts"][layout]))
    if "{poster}" not in body[-1] and random.random() < 0.75:
        body += ["", "~" + random.choice(PHRASES["closings"])]

    if layout == "reminder":
        posted, minutes = day, random.randint(7 * 60, 8 * 60 + 30)
    else:
        posted = day - timedelta(days=random.randint(0, day.weekday()) or 7)
        minutes = random.randint(8 * 60, 18 * 60)
    posting = f"{header_date(posted)} at {clock(minutes, FULL_DAY_CLOCK)}"
    who = fields["speaker"] + (f" and {fields['second']}" if layout == "programme" else "")
    header = {
        "Type": board_name,
        "Who": who if random.random() < 0.4 else "",
        "Topic": fields[random.choice(["topic", "topic", "topic", "series"])],
        "Dates": header_date(day),
        "Time": fields["header_times"],
        "Place": fields["location"] if random.random() < 0.45 else "",
        "Host": fields["host"] if random.random() < 0.3 else "",
        "PostedBy": f"{fields['poster']} on {posting}",
    }
    login = fields["poster"].split()[0].lower()
    machine = random.choice(["mail", "news", "elm", "birch"])
    lines = [
        f"<{posted:%y%m%d}.{random.randint(1000, 99999)}.{login}@{machine}.example.edu>",
        *(f"{name + ':':10}{value}" for name, value in header.items() if value),
        "Abstract:",
        "",
        *(typeset(line.format(**fields)) for line in body),
    ]
    return "\n".join(lines) + "\n"


def make_sample(output: Path) -> None:
    random = Random(SEED)
    output.mkdir(parents=True, exist_ok=True)
    for name, board in PHRASES["boards"].items():
        for number in random.sample(range(1000, 2000), board["size"]):
            file = output / f"{name}-{number}_0"
            file.write_text(announcement(random, name), encoding="ascii", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the sample of invented announcements.")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR")
    make_sample(parser.parse_args().output)
