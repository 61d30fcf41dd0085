import os
from pathlib import Path

import pytest

from tests.toy import CATEGORIZERS, COMPONENTS, LEARNERS, blank, toy_docs


@pytest.fixture
def nlp():
    return blank()


@pytest.fixture
def docs(nlp):
    return toy_docs(nlp)


@pytest.fixture(params=LEARNERS)
def learner(request):
    return request.param


@pytest.fixture(params=COMPONENTS)
def factory(request):
    return request.param


@pytest.fixture(params=CATEGORIZERS)
def categorizer_factory(request):
    return request.param


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("LINCLASS_DATA"):
        pytest.skip("set LINCLASS_DATA to the folder of the real corpora (see docs/development.md)")
    return Path(os.environ["LINCLASS_DATA"]).resolve()
