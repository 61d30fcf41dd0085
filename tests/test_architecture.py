import ast
import re
from graphlib import TopologicalSorter

import pytest

import spacy_linclass
from tests.toy import ROOT, run_python

CORE = {"linear", "decoding", "learners", "training"}
TOKENS = {"features/tokens", "features/attributes"}
ESTIMATORS_USE = {*CORE, *TOKENS, "display", "spacy"}
MAY_IMPORT = {
    "linear": set(),
    "decoding": {"linear"},
    "learners": {"linear", "decoding"},
    "training": {"linear", "decoding", "learners"},
    "features": set(),
    "features/tokens": {"linear", "spacy"},
    "features/attributes": {"linear", "features/tokens", "spacy"},
    "features/templates": {"linear", *TOKENS},
    "features/documents": {"linear", *TOKENS, "features/templates", "spacy"},
    "display": {"spacy"},
    "tagger": {*ESTIMATORS_USE, "features/templates"},
    "textcat": {*ESTIMATORS_USE, "features/documents"},
    "formats": {"textcat", "spacy"},
    "pipeline": {*ESTIMATORS_USE, "tagger", "textcat", "formats"},
    "recipes": {"textcat", "formats", "display", "pipeline", "spacy"},
    "recipes/review": {*CORE, "textcat", "formats", "display", "pipeline", "recipes", "spacy"},
    "cli": {"textcat", "formats", "display", "recipes", "recipes/review", "spacy"},
}
IMPORT = re.compile(
    r"^\s*(?:from|c?import) (spacy(?:_linclass)?\b[\w.]*)(?: c?import \(?\s*(\w+))?", re.M
)
PACKAGE = ROOT / "spacy_linclass"
SOURCES = {
    file.relative_to(PACKAGE): file.read_text("utf-8")
    for file in sorted(PACKAGE.glob("*/**/*"))
    if file.suffix in (".py", ".pyx", ".pxd")
}
MODULES = {file.with_suffix("").as_posix() for file in SOURCES}


def imported_by(file):
    """Our modules as paths, and "spacy" for any of spaCy's."""
    for module, name in IMPORT.findall(SOURCES[file]):
        package, _, path = module.replace(".", "/").partition("/")
        yield package if package == "spacy" else path if path in MODULES else f"{path}/{name}"


def test_every_folder_has_a_rule():
    assert {file.parent.as_posix() for file in SOURCES} == set(MAY_IMPORT)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    for file in (file for file in SOURCES if file.parent.as_posix() == folder):
        folders = {module.rpartition("/")[0] or module for module in imported_by(file)}
        assert folders <= MAY_IMPORT[folder] | {folder}, file


def test_no_import_runs_in_a_circle():
    graph = {module: set() for module in MODULES}
    for file in SOURCES:
        graph[file.with_suffix("").as_posix()].update(imported_by(file))
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES) + 1


def test_estimators_know_nothing_of_pipelines():
    for file, code in SOURCES.items():
        if file.parts[0] in ("features", "tagger", "textcat"):
            assert not re.search(
                r"spacy\.(language|training|pipeline)|thinc|import spacy\b", code
            ), file


def test_only_weights_reads_its_matrix():
    readers = [file.as_posix() for file, code in SOURCES.items() if re.search(r"\.matrix\b", code)]
    assert readers == ["linear/weights.py"]


def test_every_class_has_a_docstring():
    for file, code in SOURCES.items():
        if file.suffix == ".py":
            classes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ClassDef)]
            assert all(map(ast.get_docstring, classes)), file
        elif file.suffix == ".pyx":
            assert not re.search(r'^(cdef )?class .*\n(?!    """)', code, re.M), file


def test_kernels_are_built_have_stubs_and_do_not_bind_to_spacy_or_numpy():
    for file in (file for file in SOURCES if file.suffix == ".pyx"):
        assert f"spacy_linclass/{file.as_posix()}" in (ROOT / "pyproject.toml").read_text("utf-8")
        assert (PACKAGE / file).with_suffix(".pyi").exists()
        assert not re.search(r"cimport numpy|from (numpy|spacy)\b\S* cimport", SOURCES[file])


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
        "Review",
        "Scores",
        "TaggedText",
        "TextClassifier",
        "add_components",
        "best_answers",
        "blank_pipeline",
        "cross_validate",
        "doc_from_row",
        "evaluate",
        "fit_pipeline",
        "hold_out",
        "read_docs",
        "read_inline",
        "review",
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
