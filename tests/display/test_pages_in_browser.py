import json
from contextlib import redirect_stdout

import pytest

from spacy_linclass import review
from spacy_linclass.cli.main import run
from spacy_linclass.display.review import page as review_page
from tests.browser import DESKTOP, PHONE, chromium, is_uncovered, visit
from tests.toy import blank, tagged, toy_docs, winner

HOSTILE = "\"'><img src=x onerror=alert(1)></script></template>{0}{{7*7}}"
URL = "https://example.org/" + "path" * 80
COLUMNS = "Room\tWhen\r\n    Oak Hall    at 4 pm\r\n\r\nend"
HEBREW = "שלום עולם at 4 pm בבקשה"
PAGES = ("review", "next", "predict", "explain", "nothing", "top")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """From data with hostile texts, labels, ids and file names, and with each kind of mistake."""
    folder = tmp_path_factory.mktemp("pages")
    rows = [
        {
            "text": doc.text,
            "label": winner(doc).replace("sport", HOSTILE),
            "entities": [
                [e.start_char, e.end_char, e.label_.replace("place", HOSTILE)] for e in doc.ents
            ],
        }
        for doc in toy_docs(blank())
    ]

    def saved(name, rows):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return folder / name

    def write(name, *words):
        with (folder / f"{name}.html").open("w", encoding="utf-8") as file, redirect_stdout(file):
            assert not run(list(map(str, words)))

    model, tagger = folder / "model", folder / "tagger"
    write("log", "train", saved("train.jsonl", rows), model)
    write("log", "train", saved("ents.jsonl", [x | {"label": None} for x in rows]), tagger)
    text = f"A talk on opera at 4 pm\nin Oak Hall today {HOSTILE} {URL}"
    spoiled = [
        {"id": name + HOSTILE, "text": text, "label": HOSTILE, "entities": entities}
        for name, entities in {
            "false alarm": [[27, 35, HOSTILE]],
            "wrong type": [[19, 23, HOSTILE], [27, 35, HOSTILE]],
            "wrong edges": [[19, 23, "time"], [27, 30, HOSTILE]],
            "miss": [[10, 15, "time"], [19, 23, "time"], [27, 35, HOSTILE]],
        }.items()
    ]
    gold = saved("<img src=x onerror=alert(1)>.jsonl", spoiled + rows[:20])
    new = saved("new.jsonl", [{"text": each} for each in (COLUMNS, HEBREW, text, "zzz")])
    write("review", "review", gold, "--model", model, "--to", "html")
    write("next", "review", new, "--model", model, "--to", "html")
    write("predict", "predict", model, new, "--to", "html", "--threshold", "0.3")
    write("explain", "explain", model, new, "--html")
    write("nothing", "explain", tagger, "today", "--html")
    write("top", "explain", model, "--html")
    return {name: folder / f"{name}.html" for name in PAGES}


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("name", PAGES)
def test_every_page_fits_the_screen_and_keeps_text_as_text(browser, pages, name, width):
    with visit(browser, pages[name], width) as page:
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        page.locator("[data-reasons]").evaluate_all("all => all.forEach(each => each.click())")
        assert page.locator("h1").is_visible() and not page.locator("img").count()
        shown = "No entity was found" if name == "nothing" else "<img src=x"
        assert shown in page.inner_text("main")


def test_a_label_has_one_colour_on_every_page(browser, pages):
    colours = set()
    for name in ("review", "next", "predict", "explain", "top"):
        with visit(browser, pages[name], DESKTOP) as page:
            labelled = page.locator(".label, mark:not(.gold, .nested)")
            times = labelled.filter(has=page.get_by_text("time", exact=True))
            found = times.evaluate_all("all => all.map(x => getComputedStyle(x).backgroundColor)")
            assert found
            colours.update(found)
    assert len(colours) == 1


def test_predictions_keep_their_layout_and_show_how_sure_they_are(browser, pages):
    with visit(browser, pages["predict"], DESKTOP) as page:
        columns, hebrew, _, unknown = page.locator("article").all()
        assert columns.locator("h3").inner_text() == "new.jsonl:1"
        assert columns.locator("mark", has_text="4 pm").inner_text().endswith("%")
        assert "none of these" in unknown.inner_text()
        page.uncheck("#captions")
        assert columns.locator(".entities").inner_text() == COLUMNS.replace("\r", "")
        first_letter = """text => {
            const range = new Range();
            range.setStart(text.firstChild, 0), range.setEnd(text.firstChild, 1);
            return text.getBoundingClientRect().right - range.getBoundingClientRect().right;
        }"""
        assert hebrew.locator(".entities").evaluate(first_letter) < 20


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_the_keyboard_opens_and_closes_the_reasons_and_moves_on(browser, pages, key):
    with visit(browser, pages["review"], DESKTOP) as page:
        focus, panel, press = page.locator(":focus"), page.locator("#reasons"), page.keyboard.press
        for _ in range(20):
            press("Tab")
            if page.locator("mark:focus").count():
                break
        mark = focus.element_handle()
        press(key)
        assert panel.is_visible() and panel.locator(":focus").count() and is_uncovered(mark)
        press("Tab"), press("Tab"), press(key)
        assert panel.locator("details[open] code").first.is_visible()
        press("Escape")
        assert not panel.is_visible() and mark.evaluate("each => each.matches(':focus')")
        for step in ["Tab"] * 25 + ["Shift+Tab"] * 25:
            before = focus.element_handle()
            press(step)
            assert not before.evaluate("each => each.matches(':focus')") and is_uncovered(focus)


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_the_reasons_open_at_their_top_in_view_and_leave_the_entity_in_view(browser, pages, width):
    with visit(browser, pages["review"], width) as page:
        panel = page.locator("#reasons")
        touch = "tap" if width == PHONE else "click"
        for mark in page.locator("mark[data-reasons]:visible").all()[:12]:
            mark.evaluate("each => each.scrollIntoView({block: 'end'})")
            getattr(mark, touch)()
            box = panel.bounding_box()
            assert min(box["x"], box["y"]) >= 0 and box["y"] + box["height"] <= 800.5
            assert is_uncovered(mark) and panel.evaluate("each => each.scrollTop") == 0
            panel.evaluate("each => each.scrollTop = 200")
        getattr(panel.get_by_text("Close"), touch)()
        assert not panel.is_visible()


@pytest.mark.parametrize(
    ("kind", "fault", "captions"),
    [
        ("miss", 'missed "opera"', ["time missed"]),
        ("false alarm", 'tagged "4 pm" as time', ["time false alarm"]),
        ("wrong edges", 'ran on to "Hall"', ["gold", "wrong edges"]),
        ("wrong type", "for time", ["gold", "time wrong type"]),
    ],
)
def test_the_filter_leads_to_a_mistake_that_is_put_in_words(browser, pages, kind, fault, captions):
    with visit(browser, pages["review"], PHONE) as page:
        page.select_option("[name=kind]", kind)
        [card] = page.locator("article:has(footer):visible").all()
        assert all(each in card.locator(".entities").inner_text() for each in captions)
        card.get_by_text("Reasons").tap()
        assert fault in page.inner_text("#reasons")
        assert kind != "miss" or "It is compared with time." in page.inner_text("#reasons")
        page.select_option("[name=label]", label="arts")
        assert not page.locator("article:visible").count()


def test_packed_features_open_as_plain_ones_do(browser, nlp, docs, tmp_path, monkeypatch):
    nlp.add_pipe("linclass_ner").fit(docs)
    result, shown = review(nlp, [tagged(nlp, "at <time>4 pm</time> é & <")]), []
    for is_packed in (False, True):
        if is_packed:
            size = len(result.to_html().encode())
            monkeypatch.setattr(review_page, "MOST_BYTES", size - 500)
        (file := tmp_path / "page.html").write_text(result.to_html(), "utf-8")
        assert ('data-tables="' in file.read_text("utf-8")) == is_packed
        with visit(browser, file, DESKTOP) as page:
            page.locator("mark:visible").first.click()
            page.locator("#reasons summary").first.click()
            page.locator("#reasons code").first.wait_for()
            shown.append(page.locator("#reasons tr").all_text_contents())
    assert len(shown[0]) > 20 and shown[0] == shown[1]
