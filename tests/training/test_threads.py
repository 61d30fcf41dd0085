import time
from functools import partial

import pytest

import spacy_linclass as linclass
from spacy_linclass.training.threads import in_threads, meanwhile, stop_if_abandoned
from tests.toy import blank, noisy_docs, toy_docs


@pytest.mark.slow
@pytest.mark.parametrize("has_dev", [False, True])
def test_any_number_of_threads_gives_one_model(factory, has_dev):
    def model(threads):
        nlp = blank()
        docs = toy_docs(nlp, 250) if factory == "linclass_ner" else noisy_docs(nlp, 250)
        pipe = nlp.add_pipe(factory, config={"threads": threads})
        return pipe.fit(docs[30:], dev=docs[:30] if has_dev else None).to_bytes()

    assert model(1) == model(2) == model(5)


@pytest.mark.slow
def test_any_number_of_threads_gives_one_cross_validation(factory):
    def result(threads):
        nlp = blank()
        docs = toy_docs(nlp, 120) if factory == "linclass_ner" else noisy_docs(nlp, 120)
        pipe = nlp.add_pipe(factory, config={"threads": threads})
        return list(map(vars, linclass.cross_validate(nlp, docs).values())), pipe.to_bytes()

    assert result(1) == result(4)


def test_an_error_in_one_run_stops_the_others():
    def endless():
        while True:
            stop_if_abandoned()

    nested = partial(list, in_threads(lambda _: endless(), range(3), 2))
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda run: run(), [lambda: 1 / 0, endless, nested], threads=3))
    with pytest.raises(KeyboardInterrupt), meanwhile(endless, 2):
        raise KeyboardInterrupt
    with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 / 0, 3) as others:
        assert others == 2


def test_results_keep_their_order_and_come_before_an_error_in_the_input():
    def items():
        yield from (0.02, 0.01, 0)
        raise ValueError("a bad row")

    results = []
    with pytest.raises(ValueError, match="a bad row"):
        results.extend(in_threads(lambda x: time.sleep(x) or x, items(), 3))
    assert results == [0.02, 0.01, 0]


def test_a_stream_is_read_only_a_little_ahead():
    numbers = iter(range(1000))
    assert next(in_threads(abs, numbers, 2)) == 0 and next(numbers) <= 6
