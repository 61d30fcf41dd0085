"""A document as lists, which can be cut and joined far faster than a Doc."""

from dataclasses import dataclass, field

from spacy.attrs import ORTH, SPACY

from spacy_linclass.tagger.gold import TaggedDoc


@dataclass
class Draft:
    """For each token its text, whether a space follows, and whether it is annotated."""

    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    is_known: list[bool] = field(default_factory=list)

    @classmethod
    def of(cls, tagged: TaggedDoc) -> "Draft":
        strings, (words, spaces) = tagged.doc.vocab.strings, tagged.doc.to_array([ORTH, SPACY]).T
        texts = [strings[int(word)] for word in words.tolist()]
        return cls(texts, (spaces > 0).tolist(), tagged.is_known.tolist())

    def __getitem__(self, part: slice) -> "Draft":
        return Draft(self.words[part], self.spaces[part], self.is_known[part])

    def extend(self, other: "Draft") -> None:
        self.words += other.words
        self.spaces += other.spaces
        self.is_known += other.is_known

    def pop_from(self, start: int) -> "Draft":
        tail = self[start:]
        del self.words[start:], self.spaces[start:], self.is_known[start:]
        return tail

    def write(self, style: str, content: "Draft") -> int:
        """Add a token for each sign of the style, and the content for its X. Return its start."""
        for sign in style:
            if sign == "X":
                start = len(self.words)
                self.extend(content)
            elif sign != " ":
                self.extend(Draft([sign], [False], [True]))
            self.spaces[-1] = sign == " "
        return start
