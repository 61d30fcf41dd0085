"""From a spoiled file, through the page, to a better model."""

import csv
import json
from pathlib import Path

import pytest

from spacy_linclass import ReadOptions, read_docs, write_inline
from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.cells import cells_of
from spacy_linclass.display.review import page as review_page
from tests.browser import DESKTOP, PHONE, chromium, visit
from tests.cli.test_review import read_csv, write_csv, write_jsonl
from tests.toy import blank

MARKUP = "=\"'><img src=x onerror=alert(1)></script>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def saved(page, by_keyboard=False):
    with page.expect_download() as download:
        page.press("#save", "Enter") if by_keyboard else page.click("#save")
    download.value.save_as("corrections.csv")


def score(linclass, data, clean, *flags):
    linclass(f"train {data} model --dev-share 0", *flags)
    return next(iter(json.loads(linclass(f"evaluate model {clean} --json").out).values()))[
        "overall"
    ]["f"]


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_categories(browser, linclass, by_keyboard):
    clean = [x | {"label": x["label"].replace("sport", MARKUP)} for x in read_csv("tickets.csv")]
    clean[0]["text"] = f"{MARKUP}\n{clean[0]['text']}"
    names = sorted({row["label"] for row in clean})
    spoiled = [
        x | {"label": names[names.index(x["label"]) - 1]} if i % 10 == 0 else x
        for i, x in enumerate(clean)
    ]
    write_csv("clean.csv", [{"id": i} | x for i, x in enumerate(clean)])
    write_csv("data.csv", [{"id": i} | x for i, x in enumerate(spoiled)])
    linclass("review data.csv -o page.html")
    with visit(browser, Path("page.html").resolve(), DESKTOP, n_loads=2) as page:
        page.locator(".more").evaluate_all("all => all.forEach(each => each.open = true)")
        cards, press = page.locator("article:has(.decide)").all(), page.keyboard.press
        press("j")
        for number, card in enumerate(cards):
            row = int(card.locator("h3").inner_text())
            right, answer = (
                clean[row]["label"],
                json.loads(card.locator(".decide").get_attribute("data-choice"))["answer"],
            )
            key = (
                "1"
                if right == spoiled[row]["label"]
                else "2"
                if answer == [right] and number % 2
                else "3"
            )
            if by_keyboard and key == "3":
                for each in ["3", *["ArrowDown"] * (1 + names.index(right)), "Enter", "j"]:
                    press(each)
            elif by_keyboard:
                press(key)
            elif key == "3":
                card.locator("select").select_option(str(names.index(right)))
            else:
                card.get_by_text("Keep the gold" if key == "1" else "Take the model's").click()
            assert card.locator("output").inner_text() == f"Settled: {right}"
        page.reload()
        assert page.inner_text("[name=settled]") == f"{len(cards)} of {len(cards)} settled"
        assert not page.locator("img").count()
        saved(page, by_keyboard)
    with open("corrections.csv", encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    flag = "--corrections", "corrections.csv"
    assert (
        score(linclass, "data.csv", "clean.csv")
        < score(linclass, "data.csv", "clean.csv", *flag)
        == 1
    )


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_entities(browser, linclass, by_keyboard):
    text = "A talk 🎉 <i> on {}\nat {} in {} today"
    parts = "golf", "<time>4 pm</time>", "<place>Oak Hall</place>"
    slips = {
        "a.txt": text.format("<place>golf</place>", *parts[1:]),
        "b.txt": text.format("golf", "<place>4 pm</place>", parts[2]),
        "c.txt": text.format(*parts[:2], "Oak <place>Hall today</place>").removesuffix(" today"),
        "d.txt": text.format(*parts[:2], "Oak Hall"),
    }
    Path("clean").mkdir()
    for name in slips:
        Path("clean", name).write_text(f"{name[0] * 3} {text.format(*parts)}")
    linclass("train mails clean good --dev-share 0")
    for name, slip in slips.items():
        Path("mails", name).write_text(f"{name[0] * 3} {slip}")
    linclass("review mails --model good -o page.html")
    with visit(browser, Path("page.html").resolve(), DESKTOP) as page:
        for name, keys in zip(slips, ["0", "3", "4", "2"], strict=True):
            [card] = page.locator(
                "article:has(.decide)", has=page.get_by_text(name, exact=True)
            ).all()
            if by_keyboard:
                page.locator("h1").click()
                while not card.locator(".decide:focus").count():
                    page.keyboard.press("j")
                more = {"3": ["End", "Enter"], "4": ["ArrowLeft", "Enter", "ArrowRight", "Enter"]}
                for key in [keys, *more.get(keys, [])]:
                    page.keyboard.press(key)
            elif keys == "3":
                card.locator("select").select_option(label="time")
            else:
                card.locator(".decide").get_by_text(
                    {"0": "No entity", "4": "Other edges", "2": "Take the model's"}[keys]
                ).click()
                for word in ("Oak", "Hall") if keys == "4" else ():
                    card.locator(".editor").get_by_text(word).click()
        saved(page, by_keyboard)
    docs = read_docs("mails", blank(), ReadOptions(corrections="corrections.csv"))[-4:]
    assert [write_inline(doc)[4:] for doc in docs] == [text.format(*parts)] * 4
    flag = "--corrections", "corrections.csv"
    assert score(linclass, "mails", "clean") < score(linclass, "mails", "clean", *flag)


def test_a_new_text_is_labelled_on_a_phone(browser, linclass, docs):
    rows = [
        {
            "text": x.text,
            "labels": true_labels(x.cats) + ["am"] * (" am" in x.text),
            "entities": [[e.start_char, e.end_char, e.label_] for e in x.ents],
        }
        for x in docs
    ]
    write_jsonl("data.jsonl", rows)
    linclass("train data.jsonl model")
    text = "-🎉 A talk on golf at 4 pm\nin Oak Hall, not Zed's" + " and so on" * 100 + " THE END"
    write_jsonl("new.jsonl", [{"text": text}])
    linclass("review new.jsonl --model model -o page.html")
    with visit(browser, Path("page.html").resolve(), PHONE) as page:
        labels, spans = page.locator(".decide").all()
        assert "THE END" not in page.inner_text("main")
        page.get_by_text("The whole text").tap()
        page.get_by_text("THE END").wait_for()
        labels.get_by_text("No label").tap()
        for label in "arts", "am", "sport", "arts":
            labels.locator("select").select_option(label=label)
        spans.get_by_text("No entity").tap()
        spans.get_by_text("Edit").tap()
        for label, *words in ("time", "4", "pm"), ("place", "s", "Zed"), ("place", "Oak", "Oak"):
            spans.locator("select").select_option(label=label)
            for word in words:
                spans.locator(".editor").get_by_text(word, exact=True).tap()
        spans.get_by_text("Unmark").tap()
        saved(page)
    doc = read_docs("data.jsonl", blank(), ReadOptions(corrections="corrections.csv"))[-1]
    assert (doc.text, true_labels(doc.cats)) == (text, ["am", "sport"])
    assert [(e.text, e.label_) for e in doc.ents] == [("4 pm", "time"), ("Zed's", "place")]


def test_the_filter_finds_a_rare_labels_mistakes_and_counts_each_once(
    browser, linclass, monkeypatch
):
    linclass("train tickets.csv model")
    rows = [{"text": f"golf {'x' * i}", "label": "arts"} for i in range(40)]
    rows += [{"text": f"golf or {x} physics", "label": "rare"} for x in "abc"]
    write_csv("test.csv", rows)
    monkeypatch.setattr(review_page, "SUSPECTS", review_page.Limit(20, 1_000_000))
    monkeypatch.setattr(review_page, "EXPLAINED_SUSPECTS", 5)
    linclass("review test.csv --model model -o page.html")
    with visit(browser, Path("page.html").resolve(), PHONE) as page:
        assert page.locator(".scroll").evaluate("each => each.scrollWidth <= each.clientWidth")
        assert not page.locator("figure:not(:has(svg))").count()
        for label, expected in ("rare", "3 to check"), ("arts", "17 of 40 to check"):
            page.select_option("[name=label]", label=label)
            assert page.inner_text("[name=shown]") == expected
        page.select_option(".precision", label="97%")
        assert "No threshold gives 97%" in page.inner_text("figure output")


def test_a_decision_is_not_carried_over_to_another_passage(browser, linclass, monkeypatch):
    Path("mails/07.txt").write_text(
        "A talk on golf at <time>4 pm</time>\nin <place>Oak</place> Hall"
    )
    linclass("review mails -o page.html")
    with visit(browser, Path("page.html").resolve(), DESKTOP, n_loads=2) as page:
        card = page.locator("article:has(.decide)", has_text="07.txt").first
        card.get_by_text("Keep the gold").click()
        assert card.locator(".decide output").inner_text() == "Settled: place “Oak”"
        monkeypatch.setattr("spacy_linclass.corrections.passages.CONTEXT", 1)
        linclass("review mails -o page.html")
        page.reload()
        assert card.locator(".decide output").inner_text() == ""


@pytest.mark.parametrize("name", ["kind", "key"])
def test_a_feature_that_is_named_like_a_column_of_the_sheet_is_kept(browser, linclass, name):
    write_csv("data.csv", [x | {name: "web"} for x in read_csv("tickets.csv")])
    write_csv("new.csv", [{"text": "golf now", name: "app"}])
    linclass(f"train data.csv model --feature-column {name}")
    linclass("review new.csv --model model -o page.html")
    with visit(browser, Path("page.html").resolve(), DESKTOP) as page:
        page.locator(".decide select").select_option(label="arts")
        saved(page)
    options = ReadOptions(corrections="corrections.csv", feature_column=name)
    doc = read_docs("data.csv", blank(), options)[-1]
    assert (doc.text, true_labels(doc.cats), cells_of(doc)) == ("golf now", ["arts"], {name: "app"})
