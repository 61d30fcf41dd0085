"""Write the bundled sample: invented announcements in the format of the CMU corpus."""

import argparse
import textwrap
from pathlib import Path
from random import Random

import srsly

PHRASES = srsly.read_yaml(Path(__file__).with_name("sample_phrases.yml"))

CLOCKS = ("{h}:{m:02} {P}M", "{h}:{m:02}{p}m", "{h}:{m:02} {p}.m.", "{h}:{m:02}", "{H}:{m:02}")
CLOCKS_ON_THE_HOUR = ("{h} {p}m", "{h}{p}m", "{h} {p}.m.")


def tagged(field: str, text: str) -> str:
    return f"<{field}>{text}</{field}>"


def clock(minutes: int, style: str) -> str:
    hour, minute = divmod(minutes, 60)
    if style in CLOCKS_ON_THE_HOUR and (minute or hour == 12):
        return clock(minutes, CLOCKS[0]) if minute else "noon"
    half = "p" if hour >= 12 else "a"
    return style.format(h=(hour - 1) % 12 + 1, H=hour, m=minute, p=half, P=half.upper())


def person(random: Random) -> str:
    initial = f" {random.choice('ABDEJKMRT')}." if random.random() < 0.2 else ""
    return f"{random.choice(PHRASES['given'])}{initial} {random.choice(PHRASES['family'])}"


def room(random: Random) -> str:
    building = random.choice(PHRASES["buildings"])
    style: str = random.choice(PHRASES["rooms"])
    return style.format(
        building=building,
        initials="".join(word[0] for word in building.split()),
        number=random.randint(100, 4999),
        letter=random.choice("ABC"),
    )


def time_fields(random: Random, start: int, end: int, style: str, has_end: bool) -> dict[str, str]:
    stime, etime = tagged("stime", clock(start, style)), tagged("etime", clock(end, style))
    times = stime + random.choice([" - ", "-", " to "]) + etime if has_end else stime
    return {"stime": stime, "etime": etime, "times": times, "early": clock(start - 15, style)}


def wrap(line: str) -> str:
    return textwrap.fill(line[1:], 76, break_on_hyphens=False) if line.startswith("~") else line


def announcement(random: Random, board: str) -> str:
    subjects = PHRASES["boards"][board]["subjects"]
    speaker, poster = person(random), person(random)
    start = 30 * random.randint(18, 38)
    end, has_end = start + random.choice([60, 75, 90]), random.random() < 0.5
    month, day = random.choice(PHRASES["months"]), random.randint(8, 28)
    fields = {
        **time_fields(random, start, end, random.choice(CLOCKS + CLOCKS_ON_THE_HOUR), has_end),
        **dict(zip("ab", random.sample(subjects, 2), strict=True)),
        "speaker": tagged("speaker", random.choice(PHRASES["titles"]) + speaker),
        "surname": tagged("speaker", speaker.split(maxsplit=1)[1].split(". ")[-1]),
        "second": tagged("speaker", person(random)),
        "location": tagged("location", room(random)),
        "other": person(random),
        "institution": random.choice(PHRASES["institutions"]),
        "topic": random.choice(PHRASES["angles"]).format(random.choice(subjects).title()),
        "day": random.choice(PHRASES["days"]),
        "date": f"{month} {day}",
        "number": str(random.randint(100, 4999)),
        "digits": str(random.randint(10, 99)),
    }
    sentences = random.sample(PHRASES["sentences"], random.randint(1, 5))
    fields["abstract"] = " ".join(sentences).format(**fields)
    body = f"{random.choice(PHRASES['layouts'])}\n{random.choice(PHRASES['closings'])}"

    login, posted = poster.split()[0].lower(), clock(random.randint(480, 1080), CLOCKS[-1])
    header = {
        "Type": board,
        "Who": fields["speaker"] if random.random() < 0.35 else "",
        "Topic": fields["topic"],
        "Dates": f"{day}-{month}-94",
        "Time": time_fields(random, start, end, CLOCKS[0], has_end)["times"],
        "Place": fields["location"] if random.random() < 0.4 else "",
        "Host": fields["other"] if random.random() < 0.3 else "",
        "PostedBy": f"{poster} on {day - random.randint(1, 7)}-{month}-94 at {posted}",
    }
    lines = [
        f"<{random.randint(10**8, 10**9)}.{login}@mail.example.edu>",
        *(f"{name + ':':10}{value}" for name, value in header.items() if value),
        "Abstract:",
        "",
        *map(wrap, body.format(**fields).splitlines()),
    ]
    return "\n".join(lines).rstrip() + "\n"


def make_sample(output: Path) -> None:
    random = Random(0)
    output.mkdir(parents=True, exist_ok=True)
    for board, description in PHRASES["boards"].items():
        for number in random.sample(range(100, 2000), description["size"]):
            file = output / f"{board}-{number}_0"
            file.write_text(announcement(random, board), encoding="ascii", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    make_sample(parser.parse_args().output)
