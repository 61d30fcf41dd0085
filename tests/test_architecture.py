import re

import pytest

import spacy_linclass
from tests.toy import ROOT, run_python

MAY_IMPORT = {
    "linear": set(),
    "decoding": {"linear"},
    "learners": {"linear", "decoding"},
    "features": {"linear", "spacy"},
    "formats": {"spacy"},
    "display": {"spacy"},
    "pipeline": {"linear", "decoding", "learners", "features", "formats", "display", "spacy"},
    "recipes": {"formats", "display", "pipeline", "spacy"},
    "cli": {"formats", "display", "recipes", "spacy"},
}
IMPORT = re.compile(r"^\s*(?:from|c?import) (?:spacy_linclass\.(\w+)|(spacy)\b)", re.MULTILINE)
PACKAGE = ROOT / "spacy_linclass"


def test_every_layer_has_a_rule():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    for file in (PACKAGE / layer).rglob("*"):
        if file.suffix in (".py", ".pyx", ".pxd"):
            imported = {ours or spacy for ours, spacy in IMPORT.findall(file.read_text("utf-8"))}
            assert imported <= MAY_IMPORT[layer] | {layer}, file


def test_kernels_have_stubs_and_do_not_bind_to_spacy_or_numpy():
    for file in PACKAGE.glob("*/*.pyx"):
        assert file.with_suffix(".pyi").exists()
        assert not re.search(
            r"cimport numpy|from (numpy|spacy)\b\S* cimport", file.read_text("utf-8")
        )


def test_the_project_uses_only_the_public_interface():
    for file in (ROOT / "project").rglob("*.py"):
        if "packages" not in file.parts:
            assert not re.search(r"(from|import) spacy_linclass\.", file.read_text("utf-8")), file


def test_the_public_names():
    public = [
        "DEFAULT_TEMPLATES",
        "Explanation",
        "Mention",
        "ReadOptions",
        "Scores",
        "TaggedText",
        "add_components",
        "best_answers",
        "blank_pipeline",
        "cross_validate",
        "evaluate",
        "fit_pipeline",
        "hold_out",
        "read_docs",
        "read_inline",
        "save_pipeline",
        "write_inline",
    ]
    assert spacy_linclass.__all__ == public


def test_a_pipeline_without_our_components_loads_no_compiled_code():
    program = (
        "import spacy, sys; spacy.blank('en');"
        "print([m.__file__ for n, m in sys.modules.items() if n.startswith('spacy_linclass')])"
    )
    loaded = run_python("-c", program).stdout
    assert "factories.py" in loaded
    assert ".so" not in loaded and ".pyd" not in loaded
