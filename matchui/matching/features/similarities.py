"""Named similarities between a block of a network's elements and another."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy import sparse

from matchui.matching.features.element_features import ElementFeatures
from matchui.matching.text.vocabulary import coverage

Columns = dict[str, np.ndarray]
TRANSLATION = (0.7, 0.95), (0, 1)
"""From the cosine of two names in different languages to the share of words that they are taken to have in common."""
SHARED_LABEL, SHARED_MEANING = 0.9, 0.7
NEARLY_EQUAL = 0.85
"""The share of their letters that two spellings of one name have in common."""
BY_CHANCE = 0.35
"""Unrelated elements are about this similar."""
OF_NAMES = (
    *(
        "name words",
        "name words least",
        "name letters",
        "name spelling",
        "name head",
        "name meaning",
        "own meaning",
    ),
    *("all words least", "all words most", "name in path least", "name in path most"),
)
"""A translation, or a label that both have in any language, raises these as if the names were much the same."""


class Comparison:
    """Every similarity is symmetric: it does not matter which schema is the source."""

    def __init__(self, features: ElementFeatures, rows: slice, columns: slice) -> None:
        self._of, self._rows, self._columns = features, rows, columns
        self._titles = [slice(*features.title_starts[[side.start, side.stop]]) for side in (rows, columns)]
        self._words = [
            np.union1d(features.path_words[side].indices, features.own_words[side].indices)
            for side in (rows, columns)
        ]
        self._alike = features.vocabulary.alike(*self._words)
        self.matrices = self._matrices()
        """The similarities that can put a pair on a shortlist, for all pairs."""

    def _matrices(self) -> Columns:
        of, sides = self._of, (self._rows, self._columns)
        there, back = self._covered(*(of.title_words[side] for side in self._titles))
        path = self._covered(*(of.path_words[side] for side in sides))
        labels = (of.labels[sides[0]] @ of.labels[sides[1]].T).toarray()
        return of.values.matrices(*sides) | {
            "name words": self._best_title((there + back) / 2),
            "name words least": self._best_title(np.minimum(there, back)),
            "name meaning": self._best_title(_cosines(of.title_vectors, *self._titles)),
            "labels shared": np.log1p(labels),
            "whole meaning": np.maximum(
                _cosines(of.whole_vectors, *sides), SHARED_MEANING * labels.clip(max=1)
            ),
            "path meaning": _cosines(of.path_vectors, *sides),
            "path words least": np.minimum(*path),
            "path words most": np.maximum(*path),
            "content meaning": _cosines(of.content_vectors, *sides),
            "value meaning": _cosines(of.value_vectors, *sides),
            "family meaning": _cosines(of.family_vectors, *sides),
        }

    def cells(self, i: np.ndarray, j: np.ndarray) -> Columns:
        """All similarities of the links from the elements `i` to the elements `j`."""
        at = i - self._rows.start, j - self._columns.start
        found = {name: matrix[at] for name, matrix in self.matrices.items()}
        found |= self._names(i, j, at) | self._meanings(i, j, at) | _kinds(self._of, i, j)
        found |= self._of.values.cells(self._rows, self._columns, i, j)
        foreign, shared = self._of.foreign[i] | self._of.foreign[j], found["labels shared"] > 0
        same = np.maximum(foreign * np.interp(found["name meaning"], *TRANSLATION), SHARED_LABEL * shared)
        for name in OF_NAMES:
            found[name] = np.maximum(found[name], same)
        for name in ("common words differ least", "common words differ most"):
            found[name] *= 1 - same
        letters = np.maximum(found["name letters"], found["name spelling"])
        found["name nearly equal"] = np.interp(letters, (NEARLY_EQUAL, 1), (0, 1))
        found["spelled the same"] = found["name spelling"] == 1
        signs = [found[name] for name in ("name words", "value words", "told words")]
        likeness = np.maximum.reduce([*signs, 2 * (found["whole meaning"] - BY_CHANCE)])
        found["all differ"] = (1 - 2 * likeness).clip(0)
        found["name equal"] = np.maximum(shared, (5 * same - 4).clip(0))
        found["labels shared"] = (found["labels shared"] - np.log(2)).clip(0, 1)
        return {name: column.astype(np.float32) for name, column in found.items()}

    def _names(self, i: np.ndarray, j: np.ndarray, at: tuple[np.ndarray, np.ndarray]) -> Columns:
        of, rows, columns = self._of, self._rows, self._columns
        letters = _letters(*(of.title_texts[side] for side in self._titles))
        own = [share[at] for share in self._covered(of.own_words[rows], of.own_words[columns])]
        mine, theirs = self._words
        in_path = (
            coverage(of.own_words[rows][:, mine], of.path_words[columns][:, theirs], self._alike)[at],
            coverage(of.own_words[columns][:, theirs], of.path_words[rows][:, mine], self._alike.T).T[at],
        )
        common = (
            coverage(of.common_words[rows][:, mine], of.path_words[columns][:, theirs], self._alike)[at],
            coverage(of.common_words[columns][:, theirs], of.path_words[rows][:, mine], self._alike.T).T[at],
        )
        weights = of.common_words.sum(axis=1)
        lacking = [
            (weights[ends] * (1 - share)).clip(0, 1) for ends, share in zip((i, j), common, strict=True)
        ]
        return {
            "common words differ least": np.minimum(*lacking),
            "common words differ most": np.maximum(*lacking),
            "name letters": self._best_title(letters)[at],
            "name spelling": _letters(of.spellings[rows], of.spellings[columns])[at],
            "name head": self._alike[
                np.searchsorted(mine, of.heads[i]), np.searchsorted(theirs, of.heads[j])
            ],
            "all words least": np.minimum(*own),
            "all words most": np.maximum(*own),
            "name in path least": np.minimum(*in_path),
            "name in path most": np.maximum(*in_path),
            "told words": (of.told_words[rows] @ of.told_words[columns].T).toarray()[at],
            "name contrast": self._contrast(of.own_ways, i, j),
            "path contrast": self._contrast(of.path_ways, i, j),
            "holder contrast": self._contrast(of.holder_ways, i, j),
        }

    def _meanings(self, i: np.ndarray, j: np.ndarray, at: tuple[np.ndarray, np.ndarray]) -> Columns:
        of, held = self._of, self._of.structure.held

        def cosines(vectors: np.ndarray) -> np.ndarray:
            return _cosines(vectors, self._rows, self._columns)[at]

        return {
            "own meaning": cosines(of.own_vectors),
            "column meaning": cosines(of.column_vectors),
            "description meaning": cosines(of.description_vectors),
            "holders differ": (held[i] & held[j]) * (1 - cosines(of.holder_vectors)),
            "range meaning": cosines(of.range_vectors),
            "broader meaning": cosines(of.broader_vectors),
        }

    def _covered(self, mine: sparse.csr_array, theirs: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The shares that two bags cover of each other."""
        mine, theirs = mine[:, self._words[0]], theirs[:, self._words[1]]
        return coverage(mine, theirs, self._alike), coverage(theirs, mine, self._alike.T).T

    def _contrast(self, ways: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """Whether one side alone has a word and the other side alone its opposite."""
        opposed = self._of.vocabulary.opposed
        mine, theirs = (ways[side] * (ways[side] @ opposed == 0) for side in (self._rows, self._columns))
        return (mine @ opposed @ theirs.T)[i - self._rows.start, j - self._columns.start] > 0

    def _best_title(self, by_title: np.ndarray) -> np.ndarray:
        of = self._of
        by_title = by_title * np.minimum.outer(*(of.title_worth[side] for side in self._titles))
        for side in (self._rows, self._columns):
            starts = of.title_starts[side.start : side.stop + 1] - of.title_starts[side.start]
            best, counts = by_title[starts[:-1]], np.diff(starts)
            for place in range(1, counts.max()):
                more = np.flatnonzero(counts > place)
                best[more] = np.maximum(best[more], by_title[starts[more] + place])
            by_title = best.T
        return by_title


def _kinds(of: ElementFeatures, i: np.ndarray, j: np.ndarray) -> Columns:
    structure, typed = of.structure, (of.types[i] > 0) & (of.types[j] > 0)
    leaves = ~structure.inner[i] & ~structure.inner[j]
    boxes = structure.boxes[i] | structure.boxes[j]
    keyed = of.keys | of.identifiers | structure.refers
    return {
        "property kinds differ": of.objects[i] != of.objects[j],
        "both inner": structure.inner[i] & structure.inner[j] & ~structure.classes[i] & ~structure.classes[j],
        "inner and leaf": (structure.inner[i] != structure.inner[j]) & ~boxes,
        "kind: boxes and leaf": (structure.inner[i] != structure.inner[j]) & boxes,
        "types agree": typed & (of.types[i] == of.types[j]),
        "types clash": typed & (of.types[i] != of.types[j]),
        "text clashes with type": (of.texts[i] & (of.types[j] > 0)) | (of.texts[j] & (of.types[i] > 0)),
        "times agree": leaves & of.temporal[i] & of.temporal[j],
        "times clash": leaves & (of.temporal[i] != of.temporal[j]),
        "keys agree": (of.keys[i] & of.keys[j]) | (structure.refers[i] & structure.refers[j]),
        "keys clash": keyed[i] != keyed[j],
        "namesakes": np.log(np.maximum(of.namesakes[i], of.namesakes[j])).clip(max=3),
        "namesakes on both sides": np.log(np.minimum(of.namesakes[i], of.namesakes[j])).clip(max=3),
        "kind: class": structure.classes[i] & structure.classes[j],
        "kind: property": structure.ontological[i] & structure.ontological[j] & ~structure.classes[i],
        "kind: flat": structure.flat[i] & structure.flat[j],
        "kind: database": structure.in_database[i] & structure.in_database[j],
        "kind: described": of.described[i] & of.described[j],
        "kind: long name": np.log(np.minimum(of.lengths[i], of.lengths[j])).clip(max=1.5),
    }


def _cosines(vectors: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
    mine, theirs = vectors[rows], vectors[columns]
    if not (mine.any() and theirs.any()):
        return np.zeros((len(mine), len(theirs)), np.float32)
    return (mine @ theirs.T).clip(0, 1)


def _letters(mine: list[str], theirs: list[str]) -> np.ndarray:
    return process.cdist(mine, theirs, scorer=Indel.normalized_similarity, dtype=np.float32)
