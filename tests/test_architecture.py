import ast
import re
from graphlib import TopologicalSorter
from importlib.metadata import version

import pytest

import spacy_linclass
from tests.toy import ROOT, run_python

CORE = {"linear", "decoding", "learners", "training"}
TOKENS = {"features/tokens", "features/attributes"}
SHARED = {"data", "messages", "spacy"}
ESTIMATORS_USE = {*CORE, *TOKENS, *SHARED}
FORMATS = {"formats", "formats/rows", "formats/tokens", "formats/tools"}
JOBS_USE = {*SHARED, "formats", "formats/rows", "pipeline", "evaluation"}
MAY_IMPORT = {
    "linear": set(),
    "decoding": {"linear"},
    "learners": {"linear", "decoding"},
    "data": {"linear", "spacy"},
    "training": {"linear", "decoding", "learners", "data"},
    "features": set(),
    "features/tokens": {"linear", "spacy"},
    "features/attributes": {"linear", "features/tokens", "spacy"},
    "features/templates": {"linear", *TOKENS},
    "features/documents": {"linear", *TOKENS, "features/templates", "spacy"},
    "tagger": {*ESTIMATORS_USE, "features/templates"},
    "textcat": {*ESTIMATORS_USE, "features/documents"},
    "formats": {*SHARED, *FORMATS},
    "formats/rows": {*SHARED, *FORMATS},
    "formats/tokens": {*SHARED, "formats", "formats/rows"},
    "formats/tools": {*SHARED, "formats", "formats/rows"},
    "pipeline": {*ESTIMATORS_USE, "tagger", "textcat", "formats", "pipeline/host"},
    "pipeline/host": {*CORE, *SHARED, "pipeline"},
    "evaluation": {*SHARED, "pipeline", "training"},
    "corrections": {*SHARED, "formats", "formats/rows", "pipeline"},
    "reviewing": {*CORE, *JOBS_USE, "textcat", "corrections"},
    "teaching": {
        *ESTIMATORS_USE,
        *JOBS_USE,
        "pipeline/host",
        "features/templates",
        "tagger",
        "textcat",
        "storage",
    },
    "storage": {*SHARED, "linear"},
    "recipes": {*JOBS_USE, *CORE, "pipeline/host", "storage", "teaching", "corrections"},
    "display": {*JOBS_USE, "teaching", "recipes"},
    "display/review": {*JOBS_USE, "corrections", "reviewing", "display"},
    "cli": {*JOBS_USE, "reviewing", "storage", "recipes", "display", "display/review"},
}
SHOWING = re.compile(r"^        from spacy_linclass\.display\..*\n\n        return ", re.M)
"""The one way up: a method that does nothing but show its object, such as `Scores.table`."""
IMPORT = re.compile(
    r"^\s*(?:from|c?import) (spacy(?:_linclass)?\b[\w.]*)(?: c?import \(?\s*(\w+))?", re.M
)
PACKAGE = ROOT / "spacy_linclass"
INIT = PACKAGE / "__init__.py"
SOURCES = {
    file.relative_to(PACKAGE): file.read_text("utf-8")
    for file in sorted(PACKAGE.glob("*/**/*"))
    if file.suffix in (".py", ".pyx", ".pxd")
}
MODULES = {"messages", *(file.with_suffix("").as_posix() for file in SOURCES)}


def imported_by(file):
    """Our modules as paths, and "spacy" for any of spaCy's."""
    for module, name in IMPORT.findall(SHOWING.sub("", SOURCES[file])):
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


@pytest.mark.parametrize(
    ("pattern", "owners"),
    [
        (r"\.matrix\b", ["linear/weights.py"]),
        (
            r"\.meta\b(?!\.json)|user_data\[|user_data\.get",
            ["data/keys.py", "pipeline/confidence.py"],
        ),
        (r"_getframe|\._pipe_meta|\(Config\)|\"\._\.\"", ["pipeline/host/internals.py"]),
    ],
)
def test_some_things_have_one_owner(pattern, owners):
    assert [file.as_posix() for file, code in SOURCES.items() if re.search(pattern, code)] == owners


def test_the_tests_mirror_the_package():
    folders = {folder.partition("/")[0] for folder in MAY_IMPORT}
    assert all(any((ROOT / "tests" / folder).glob("test_*.py")) for folder in folders)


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
        "TextTagger",
        "TrainingResult",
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
        "train",
        "write_inline",
    ]
    assert spacy_linclass.__all__ == public
    assert {*public, "__version__"} <= set(dir(spacy_linclass))
    assert spacy_linclass.__version__ == version("spacy-linclass")
    for name in public[1:]:
        assert getattr(spacy_linclass, name).__name__ == name
    # Type checkers read the imports, and Python the table.
    imports = re.findall(r"from spacy_linclass.(\S+) import (\w+) as", INIT.read_text("utf-8"))
    assert {name: module for module, name in imports} == spacy_linclass._MODULES


@pytest.mark.slow
def test_a_pipeline_without_our_components_loads_little_and_nothing_compiled():
    program = (
        "import spacy, sys; spacy.blank('en');"
        "print([m.__file__ for n, m in sys.modules.items() if n.startswith('spacy_linclass')])"
    )
    loaded = run_python("-c", program).stdout
    assert "factories.py" in loaded and loaded.count(".py") <= 25
    assert ".so" not in loaded and ".pyd" not in loaded
