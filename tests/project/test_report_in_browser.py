import spacy

from tests.browser import DESKTOP, chromium, visit

OPEN_ALL = """marks => marks.map(mark => {
    mark.closest("details")?.setAttribute("open", "");
    mark.click();
    return [mark.className, document.getElementById("reasons").innerText];
})"""


def test_opening_an_entity_shows_its_confidence_and_its_reasons(project):
    project.keep_few_announcements()
    project.run("all")
    report = project.folder / "report" / "index.html"
    with chromium() as browser, visit(browser, report, DESKTOP) as page:
        texts, panel = page.locator("#texts + p + .listing article"), page.locator("#reasons")
        assert texts.count() == 20 and not panel.is_visible()
        opened = texts.locator("mark").evaluate_all(OPEN_ALL)
        assert len(opened) > 50
        for style, reasons in opened:
            assert ("Gold:" if "gold" in style else "confidence") in reasons and "In all" in reasons

        page.uncheck("#captions")
        nlp = spacy.load(project.folder / "training" / "model-best")
        doc = nlp(texts.first.locator(".entities").inner_text())
        time = next(entity for entity in doc.ents if entity.label_ == "stime")
        why = nlp.get_pipe("linclass_ner").explain(doc, time)
        texts.first.locator("mark", has_text="stime").first.click()
        assert why.verdict in panel.inner_text()
        assert why.contributions[0].feature in panel.text_content()
