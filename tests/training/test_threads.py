import pytest

from spacy_linclass.training.threads import meanwhile, no_callback, results_of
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


def test_an_error_in_one_run_stops_the_others():
    def endless(callback):
        while True:
            callback()

    with pytest.raises(ZeroDivisionError):
        list(results_of([lambda _: 1 / 0, endless], threads=2))
    with pytest.raises(KeyboardInterrupt), meanwhile(endless, 2, no_callback):
        raise KeyboardInterrupt
    with pytest.raises(ZeroDivisionError), meanwhile(lambda _: 1 / 0, 3, no_callback) as others:
        assert others == 2
