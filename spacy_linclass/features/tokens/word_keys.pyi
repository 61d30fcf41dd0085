from spacy.tokens import Doc

from spacy_linclass.linear.arrays import Hashes, Positions

JOINERS: str

class WordKeys:
    def __len__(self) -> int: ...

def of_docs(docs: list[Doc]) -> WordKeys: ...
def of_texts(texts: list[str]) -> WordKeys: ...
def cut(
    texts: list[str], keeps_space: bool
) -> tuple[WordKeys, Positions, Positions, Positions, Hashes]: ...
