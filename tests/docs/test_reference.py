"""The reference lists all that is public, each thing in its own section, and nothing else."""

import inspect
import json
import re
from importlib.metadata import distribution

import pytest
import spacy
from spacy.pipeline import TrainablePipe
from typer.main import get_command

import spacy_linclass
from spacy_linclass.cli import commands
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.tokens.words import WORD_ATTRIBUTES
from spacy_linclass.formats.columns import LABEL_NAMES, TEXT_NAMES
from spacy_linclass.pipeline.defaults import default_settings
from tests.docs.manual import BLOCK, PAGES, code, entries, links, rows, sections

API, COMMAND, COMPONENTS, LEARNERS, TEMPLATES, TABLES = (
    f"docs/reference/{name}.md"
    for name in ("python", "command", "components", "learners", "templates", "tables")
)
PAGE_OF_FACTORY = {
    "linclass_ner": "docs/reference/tagger.md",
    "linclass_textcat": "docs/reference/categorizers.md",
    "linclass_textcat_multilabel": "docs/reference/categorizers.md",
}
PUBLIC = {name: getattr(spacy_linclass, name) for name in {*spacy_linclass.__all__, "__version__"}}
COMMANDS = {x: get_command(commands.app_with(x)).commands[x] for x in commands.COMMANDS}
REGISTERED = {
    point.name: point
    for point in distribution("spacy-linclass").entry_points
    if point.group.startswith("spacy_")
}
FACTORIES = [name for name, point in REGISTERED.items() if point.group == "spacy_factories"]

RESULTS = {"Explanation", "Review", "Scores", "TrainingResult"}
"""Classes that a user gets but never makes, so their constructors are not listed."""
EVERYWHERE = {"nlp", "docs", "doc", "seed", "progress"}
"""Parameters that mean the same wherever they occur, and need no explanation of their own."""
INTERNAL_OF_CLASS = {"Mention": {"edges", "of", "overlaps"}, "Review": {"sheet", "checked_list"}}
INTERNAL_OF_COMPONENTS = {
    *(
        "annotate",
        "estimator",
        "gold",
        "kind",
        "calibrate_on",
        "with_gold",
        "needs",
        "refit",
        "seen",
        "task",
    ),
    *("can_learn", "describe", "given_threshold", "set_threshold", "scores_of", "map_words"),
    *("reads_strings", "takes_untokenized"),
}
"""Attributes that the package's other modules use, and that therefore have no underscore."""


def listed_parameters(function):
    """Without `self`. A component's settings have their own pages, and stand as `**settings`."""
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    estimators = {
        spacy_linclass.TextClassifier: "linclass_textcat",
        spacy_linclass.TextTagger: "linclass_ner",
    }
    if factory := estimators.get(function):
        settings = default_settings(*factories_on_the_page_of(factory))
        assert {name: parameters.pop(name).default for name in settings} == settings
        parameters["settings"] = inspect.Parameter("settings", inspect.Parameter.VAR_KEYWORD)
    return parameters


def call(name, function):
    """A signature as the reference writes it: without types, in double quotes."""
    parameters = [x.replace(annotation=x.empty) for x in listed_parameters(function).values()]
    return name + str(inspect.Signature(parameters)).replace("'", '"')


def check_call(name, function, section):
    assert call(name, function) in code(section)
    parameters = listed_parameters(function).keys() - EVERYWHERE
    assert not parameters - set(code(section)), f"{name} has parameters that are not explained"


def members(value):
    """The names without an underscore, with the attributes that a class only declares."""
    declared = (inspect.get_annotations(each) for each in getattr(value, "__mro__", ()))
    return {name for name in set(dir(value)).union(*declared) if not name.startswith("_")}


def listed_members(section):
    return {entry.partition("(")[0] for entry in entries(section, "Member")}


def check_members(owner, names, section):
    assert not names - listed_members(section)
    for name in names:
        if inspect.isroutine(method := getattr(owner, name, None)):
            check_call(name, method, section)


def shared_and_own(factory, heading):
    return sections(COMPONENTS)[heading] + sections(PAGE_OF_FACTORY[factory])[heading]


def factories_on_the_page_of(factory):
    return [each for each in FACTORIES if PAGE_OF_FACTORY[each] == PAGE_OF_FACTORY[factory]]


# The Python API


def test_each_public_name_has_a_section():
    assert set(code(" ".join(sections(API)))) == PUBLIC.keys()


@pytest.mark.parametrize("name", sorted(n for n in PUBLIC.keys() - RESULTS if callable(PUBLIC[n])))
def test_a_call_is_listed_with_its_parameters(name):
    check_call(name, PUBLIC[name], sections(API)[f"`{name}`"])


@pytest.mark.parametrize("name", sorted(n for n in PUBLIC if inspect.isclass(PUBLIC[n])))
def test_a_class_is_listed_with_its_members(name):
    section = sections(API)[f"`{name}`"]
    names = members(PUBLIC[name]) - INTERNAL_OF_CLASS.get(name, set())
    gold = {"TextClassifier": ["talk", "meal"], "TextTagger": [[(11, 15, "time")], []]}
    if name in gold:  # as in scikit-learn, training adds attributes that end in "_"
        trained = PUBLIC[name]().fit(["Seminar at four", "Lunch at one"], gold[name])
        names |= {each for each in members(trained) if each.endswith("_")}
    check_members(PUBLIC[name], names, section)
    assert not listed_members(section) - names


# Components


def test_each_registered_name_is_listed_with_its_registry():
    listed = {
        name: f"spacy_{code(registry)[0]}"
        for names, registry, _ in rows(sections(COMPONENTS)["Registered names"], "Name")
        for name in code(names)
    }
    assert listed == {name: point.group for name, point in REGISTERED.items()}


@pytest.mark.parametrize("name", sorted(REGISTERED.keys() - FACTORIES))
def test_a_registered_function_is_listed_with_its_settings(name):
    settings = inspect.signature(REGISTERED[name].load()).parameters
    if REGISTERED[name].group != "spacy_misc":
        table = rows(sections(COMPONENTS)["Registered names"], "Name")
        [meaning] = [row[2] for row in table if name in code(row[0])]
        assert not settings.keys() - set(code(meaning))
        return
    section = sections(LEARNERS)["Settings"]
    [(learner, _, meaning)] = [row for row in rows(section, "Name") if name in code(row[1])]
    assert set(code(meaning)) == settings.keys()
    defaults, owner = {}, None
    for first, setting, default, *_ in rows(section, "Learner"):
        if (owner := first or owner) == learner:
            defaults[setting.strip("`")] = json.loads(default.strip("`"))
    assert defaults == {key: each.default for key, each in settings.items()}


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_component_is_listed_with_its_settings_and_their_defaults(factory):
    nlp = spacy.blank("en")
    table = rows(shared_and_own(factory, "Settings"), "Setting")
    shown = {
        name: default
        for names, defaults, _ in table
        for name, default in zip(code(names), code(defaults) or [None], strict=False)
    }
    configs = {each: nlp.get_factory_meta(each).default_config for each in FACTORIES}
    assert shown.keys() == {
        key for each in factories_on_the_page_of(factory) for key in configs[each]
    }
    for name, default in configs[factory].items():
        if name == "templates":
            assert list(PUBLIC[shown[name]]) == list(default)
        elif name != "scorer":
            assert shown[name] == json.dumps(default), name


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_component_is_listed_with_its_members(factory):
    nlp = spacy.blank("en")
    pipes = {each: nlp.add_pipe(each) for each in factories_on_the_page_of(factory)}
    section = shared_and_own(factory, "Methods")
    own = members(pipes[factory]) - members(TrainablePipe) - INTERNAL_OF_COMPONENTS
    if factory != "linclass_ner":
        own -= {"spans_key"}  # always None
    check_members(
        pipes[factory], own | (listed_members(section) & members(pipes[factory])), section
    )
    assert not listed_members(section).difference(*map(members, pipes.values()))


def test_each_attribute_of_a_template_is_listed():
    section = sections(TEMPLATES)["Attributes"]
    listed = entries(section, r"(?:Of the \w+|Past markup|From elsewhere)")
    assert not {*WORD_ATTRIBUTES, *COMPUTED} - set(listed)


def test_the_default_templates_are_shown_as_they_are():
    shown = BLOCK.search(PAGES[TEMPLATES].split("## The default templates")[1])[2]
    assert re.sub(r"#.*", "", shown).split() == list(spacy_linclass.DEFAULT_TEMPLATES)


# The command, and its files


def test_each_command_has_a_section():
    assert {heading for heading in sections(COMMAND) if heading.islower()} == COMMANDS.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_listed_with_its_flags(name):
    own = sections(COMMAND)[name]
    [sentence] = re.findall(r"^It also takes .*?\)\.$", own, re.DOTALL | re.MULTILINE) or [""]
    shared = [sections(page)[heading] for page, heading in links(COMMAND, sentence)]
    text = "".join([own, *shared, sections(COMMAND)["Options of every command"]])
    flags = {flag for each in COMMANDS[name].params for flag in (*each.opts, *each.secondary_opts)}
    listed = {entry.split()[0] for entry in entries(text, "Option")}
    assert listed == {flag for flag in flags if flag.startswith("-")}


def test_the_usual_names_of_columns_are_listed():
    listed = dict(rows(sections(TABLES)["Tables"], "Column"))
    for column, (first, *others) in {"Text": TEXT_NAMES, "Label": LABEL_NAMES}.items():
        assert listed[column] == f"`{first}`; else {', '.join(others)}"
