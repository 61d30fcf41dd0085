import html
import json
import os
import re
import shutil
import subprocess

import pytest
import spacy

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
)

VISITOR = """<script>
  const shown = () => panel.checkVisibility() ? panel.innerText : null;
  const seen = {before: shown(), opened: []};
  for (const mark of document.querySelectorAll("article mark")) {
    mark.click();
    seen.opened.push({outcome: mark.className, text: mark.firstChild.data, panel: shown()});
  }
  seen.shades = [...panel.querySelectorAll("span")].map(x => getComputedStyle(x).backgroundColor);
  panel.querySelector("button").click();
  seen.after = shown();
  seen.first = document.querySelector("article .entities").cloneNode(true);
  seen.first.querySelectorAll("small").forEach(caption => caption.remove());
  seen.first.querySelectorAll("br").forEach(line => line.replaceWith("\\n"));
  seen.first = seen.first.textContent;
  document.body.dataset.seen = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not BROWSER, reason="install chromium to test the report in a browser")
def test_opening_an_entity_shows_its_confidence_and_its_reasons(project, tmp_path):
    project.run("all")
    page = tmp_path / "page.html"
    page.write_bytes((project.folder / "report" / "index.html").read_bytes() + VISITOR.encode())
    command = [BROWSER, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    dom = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(html.unescape(re.search(r'data-seen="(.*?)"', dom.stdout)[1]))

    assert seen["before"] is None and seen["after"] is None
    assert len(seen["opened"]) > 50 and len(set(seen["shades"])) > 3
    for each in seen["opened"]:
        assert ("missed" if each["outcome"] == "entity missed" else "confidence") in each["panel"]
        assert re.search(r" leads .* by \d", each["panel"]) and "Feature" in each["panel"]

    nlp = spacy.load(project.folder / "training" / "model-best")
    doc = nlp(seen["first"])
    entity = doc.ents[0]
    panel = next(each["panel"] for each in seen["opened"] if "missed" not in each["outcome"])
    assert f"{entity.label_}: confidence {entity._.confidence:.3f}" in panel
    assert nlp.get_pipe("linclass_ner").explain(doc, entity).contributions[0].feature in panel
