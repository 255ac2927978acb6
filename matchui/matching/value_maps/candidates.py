"""The likely targets of each source value, and the evidence for each."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from matchui.matching.text.vocabulary import rarities
from matchui.matching.text.words import stem
from matchui.matching.value_maps import meaning
from matchui.matching.value_maps.alignment import Alignment, align
from matchui.matching.value_maps.lexicon import FILLERS, SENSES, is_number, synonymous
from matchui.matching.value_maps.reading import Reader, Reading

BY_LETTERS, BY_WORDS, BY_MEANING = 8, 8, 8
"""The wordings that each kind of likeness puts on a value's shortlist."""
FEW = 30
"""So few wordings are all on every shortlist."""
BLOCK = 2_000_000
"""Similarities held at once."""
_CLAUSE_END = re.compile(r";|\.(?: |$)")
_GLOSSED = re.compile(r"([A-Z\d][A-Z\d.]{0,6}[a-d]?)(?: ?[:=]| [-–]) +[^\W\d]")
"""A code with what it means: `G2: moderately differentiated`."""
_TRUTH = {"0": "no", "1": "yes"}


@dataclass(frozen=True)
class Wording:
    """One way to say a target: the value itself, its description, or a source value that people gave it."""

    target: str | None
    kind: Literal["value", "description", "answer"]
    text: str

    def may_say(self, value: str) -> bool:
        """An answer on `pT1a` is very like `pT1`, but says nothing of it."""
        return self.kind != "answer" or _numbered_words(self.text) == _numbered_words(value)


def _numbered_words(text: str) -> set[str]:
    return {word for word in re.findall(r"\w+", text.casefold()) if any(map(str.isdigit, word))}


@dataclass(frozen=True)
class Candidate:
    wording: Wording
    source: Reading
    target: Reading
    alignment: Alignment
    letters: float
    meaning: float

    @cached_property
    def fits(self) -> bool:
        """Every word of the source value is found in the target, if only as an initial."""
        return min(self.alignment.source) >= 0.6 and not self.alignment.contradicts

    @cached_property
    def likeness(self) -> float:
        """A rough score, good enough to tell which of a column's values can teach the others."""
        if self.alignment.contradicts:
            return 0
        sides = self.alignment.source, self.alignment.target
        return (self.letters + sum(sum(side) / len(side) for side in sides)) / 3


def _trigrams(reading: Reading) -> list[str]:
    text = f" {reading.phrase} "
    return [text[start : start + 3] for start in range(len(text) - 2)]


def _terms(reading: Reading) -> list[str]:
    """What two values may share though their letters differ: stems, senses, initials, a reason to be missing."""
    terms = [stem(word) for word in reading.words]
    terms += [f"#{sense}" for word in {*reading.words, reading.phrase} for sense in SENSES.get(word, ())]
    if len(reading.words) > 1:
        terms.append("".join(word[0] for word in reading.written if word not in FILLERS))
    return terms if reading.missing is None else [*terms, "#missing"]


def _best(scores: np.ndarray, count: int) -> list[list[int]]:
    return np.argpartition(-scores, count, axis=1)[:, :count].tolist()


class Column:
    """A column's open values, each with its shortlist."""

    def __init__(
        self,
        source: Sequence[str],
        targets: Sequence[str],
        descriptions: Mapping[str, str],
        decided: Mapping[str, str | None],
        *,
        use_meaning: bool = True,
    ) -> None:
        self.targets = targets
        self.wordings = [Wording(target, "value", target) for target in targets]
        for target in targets:
            if clause := _CLAUSE_END.split(descriptions.get(target) or "")[0].strip():
                self.wordings.append(Wording(target, "description", clause))
        self.wordings += [Wording(target, "answer", value) for value, target in decided.items()]

        texts = dict.fromkeys([*source, *(wording.text for wording in self.wordings), *_TRUTH.values()])
        reader = Reader(texts)
        self.readings = {text: reader.read(text) for text in texts}
        self.rarities = rarities(reading.words for reading in self.readings.values())
        self.same = self._same(source)
        """The source values that are a target, written another way."""
        self.open = [value for value in source if value not in decided and value not in self.same]
        self.known = {
            **self.same,
            **{value: target for value, target in decided.items() if target is not None},
        }
        self._taught = self._teach(decided)
        self._flags = self._read_flags(source)
        self.has_meaning = False
        self.shortlists = self._shortlists(use_meaning) if self.open and targets else []

    def _same(self, source: Sequence[str]) -> dict[str, str]:
        """The strictest way of writing that finds a target decides, and only if it finds one alone."""
        same: dict[str, str | None] = {}
        for key in (str, lambda text: " ".join(text.casefold().split()), self._key):
            for kind in ("value", "description"):
                found = defaultdict(set)
                for wording in self.wordings:
                    if wording.kind == kind:
                        found[key(wording.text)].add(wording.target)
                for value in source:
                    if value not in same and (targets := found.get(key(value))):
                        same[value] = next(iter(targets)) if len(targets) == 1 else None
        described = {wording.target for wording in self.wordings if wording.kind == "description"}
        codes = set(self.targets) - described
        for value in source:
            if value not in same and (glossed := _GLOSSED.match(value)) and glossed[1] in codes:
                same[value] = glossed[1]
        return {value: target for value, target in same.items() if target is not None}

    def _key(self, text: str) -> str:
        """Signs that the reading passes over may be all that tells `C#` from `C`, or `$5` from `£5`."""
        whole = len(text) <= 100 and not re.search(r"[^\w\s.,;:'’()/_\-–<>=≤≥&%+]", text)
        return self.readings[text].phrase if whole else f"\0{text}"

    def _teach(self, decided: Mapping[str, str | None]) -> set[tuple[str, str]]:
        """The words that an answer leaves over on its two sides stand for each other, if they are few."""
        taught = set()
        for value, target in decided.items():
            if target is not None and target in self.readings:
                one, other = self.readings[value], self.readings[target]
                alignment = align(one, other)
                mine = [word for word, alike in zip(one.words, alignment.source, strict=True) if alike < 0.8]
                theirs = [
                    word for word, alike in zip(other.words, alignment.target, strict=True) if alike < 0.8
                ]
                if len(mine) * len(theirs) <= 3 and not any(map(is_number, mine + theirs)):
                    taught |= {(word, partner) for word in mine for partner in theirs}
        return taught

    def _read_flags(self, source: Sequence[str]) -> dict[str, Reading]:
        """0 and 1 are no and yes, where a column holds nothing else and its targets hold both."""
        said = {self.readings[value].phrase for value in source if self.readings[value].missing is None}
        allowed = [" ".join(self.readings[target].written) for target in self.targets]
        if said <= set(_TRUTH) and all(
            any(synonymous(word, one) for one in allowed) for word in _TRUTH.values()
        ):
            return {digit: self.readings[word] for digit, word in _TRUTH.items()}
        return {}

    def _shortlists(self, use_meaning: bool) -> list[list[Candidate]]:
        from sklearn.feature_extraction.text import TfidfVectorizer  # Half a second, which a match can save.

        mine = [self._flags.get(self.readings[value].phrase, self.readings[value]) for value in self.open]
        theirs = [self.readings[wording.text] for wording in self.wordings]
        letters, words = (
            TfidfVectorizer(analyzer=cut, sublinear_tf=True, dtype=np.float32).fit_transform(mine + theirs)
            for cut in (_trigrams, _terms)
        )
        their_letters, their_words = letters[len(mine) :].T.tocsr(), words[len(mine) :].T.tocsr()
        texts = [wording.text for wording in self.wordings]
        vectors = (
            meaning.vectors(self.open + texts) if use_meaning and meaning.affordable(self.targets) else None
        )

        lists: list[dict[int, float]] = []
        step = max(1, BLOCK // len(theirs))
        for start in range(0, len(mine), step):
            rows = slice(start, min(start + step, len(mine)))
            by_letters, by_words = (
                (letters[rows] @ their_letters).toarray(),
                (words[rows] @ their_words).toarray(),
            )
            if len(theirs) <= FEW:
                picks = [[list(range(len(theirs)))] * len(by_letters)]
            else:
                picks = [_best(by_letters, BY_LETTERS), _best(by_words + by_letters / 10, BY_WORDS)]
                if vectors is not None:
                    picks.append(_best(vectors[rows] @ vectors[len(mine) :].T, BY_MEANING))
            for row, picked in enumerate(zip(*picks, strict=True)):
                places = sorted(set().union(*picked))
                places = [at for at in places if self.wordings[at].may_say(self.open[start + row])] or places
                lists.append({at: by_letters.item(row, at) for at in places})

        listed = [texts[at] for at in sorted(set().union(*lists))]
        if use_meaning and vectors is None and len(listed) <= meaning.MAX_SHORTLISTED:
            vectors, texts = meaning.vectors(self.open + listed), listed
        self.has_meaning = vectors is not None
        row_of = {text: len(mine) + row for row, text in enumerate(texts)}
        return [
            [
                Candidate(
                    self.wordings[at],
                    mine[row],
                    theirs[at],
                    align(mine[row], theirs[at], self._taught),
                    by_letter,
                    0 if vectors is None else float(vectors[row] @ vectors[row_of[self.wordings[at].text]]),
                )
                for at, by_letter in shortlist.items()
            ]
            for row, shortlist in enumerate(lists)
        ]
