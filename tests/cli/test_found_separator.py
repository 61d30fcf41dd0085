import json
from pathlib import Path


def test_a_separator_that_training_found_leaves_empty_cells_unlabelled(linclass):
    rows = ["red apple,a", "green pear,b", "red pear,a;b", "plain,"] * 5
    Path("data.csv").write_text("\n".join(["text,label", *rows]))
    Path("test.csv").write_text("text,label\nred pear,a;b\nplain,\n")
    assert "Read 15 documents" in linclass("train data.csv model --dev-share 0").err
    for flag, n_docs in ("", 1), ("--label-separator ;", 2):
        [scores] = json.loads(linclass(f"evaluate model test.csv --json {flag}").out).values()
        assert scores["n_docs"] == n_docs and set(scores["per_label"]) == {"a", "b"}
