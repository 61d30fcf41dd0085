"""`spacy_linclass.Augmenter.v1`: the tagger's augmentation, for `spacy train`."""

from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from spacy_linclass.data.keys import IS_VARIANT
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.pipeline.gold_entities import tagged_doc
from spacy_linclass.tagger.augment import Augmenter


def create_augmenter(seed: int = 0) -> Callable[[Language, Example], Iterator[Example]]:
    augmenter = Augmenter(seed)

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        """The example, and then its variants. Those have entities and no other annotation."""
        yield example
        original = tagged_doc(Pair(example.predicted, example.reference))
        for doc, entities, is_known, _ in augmenter.variants([original]):
            gold = doc.copy()
            unknown = [gold[i : i + 1] for i, known in enumerate(is_known) if not known]
            gold.set_ents([Span(gold, *entity) for entity in entities], missing=unknown)
            IS_VARIANT.set(gold, True)
            yield Example(doc, gold)

    return augment
