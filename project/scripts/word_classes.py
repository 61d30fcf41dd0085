"""Classes of words, such as first names, towns or kinds of building, as tables for the templates.

They tell the tagger about words that its training data lacks, as word vectors do, in a small
file. Run as a script, this makes them by k-means on a pipeline's vectors.
"""

import argparse
from pathlib import Path

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.lookups import Lookups

N_FINE, N_COARSE, N_ROUNDS = 500, 50, 15


def classes_in(path: str | Path) -> list[tuple[str, list[str]]]:
    """A line is a fine class: the number of its coarse class, and its words."""
    lines = map(str.split, Path(path).read_text("utf-8").splitlines())
    return [(group, words) for group, *words in lines]


def read_word_classes(path: str | Path) -> Lookups:
    lookups = Lookups()
    coarse, fine = lookups.add_table("coarse"), lookups.add_table("fine")
    for group, words in classes_in(path):
        for word in words:
            coarse[word], fine[word] = group, words[0]
    return lookups


spacy.util.registry.misc.register("word_classes.v1", func=read_word_classes)


def k_means(vectors: NDArray[np.float32], k: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """By cosine. Return each vector's cluster, and the centroids."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centroids = vectors[np.random.default_rng(0).choice(len(vectors), k, replace=False)]
    for _ in range(N_ROUNDS):
        clusters = (vectors @ centroids.T).argmax(axis=1)
        np.add.at(centroids, clusters, vectors)
        centroids /= np.linalg.norm(centroids, axis=1, keepdims=True)
    return clusters, centroids


def write_word_classes(pipeline: str, word_lists: list[Path], output: Path) -> None:
    vocab = spacy.load(pipeline).vocab
    listed = dict.fromkeys(
        x.lower() for file in word_lists for x in file.read_text("utf-8").split()
    )
    words = [word for word in listed if word.isalpha() and word[1:] and vocab.has_vector(word)]
    vectors = np.array([vocab.get_vector(word) for word in words])
    fine, centroids = k_means(vectors - vectors.mean(axis=0), N_FINE)
    coarse, _ = k_means(centroids, N_COARSE)
    members = (np.flatnonzero(fine == number) for number in range(N_FINE))
    lines = [
        " ".join([str(x), *(words[i] for i in own)]) for x, own in zip(coarse, members, strict=True)
    ]
    output.write_text("".join(f"{line}\n" for line in sorted(lines) if " " in line), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", help="such as en_core_web_lg")
    parser.add_argument("word_lists", type=Path, nargs="+", help="files with a word on each line")
    parser.add_argument("output", type=Path)
    write_word_classes(**vars(parser.parse_args()))
