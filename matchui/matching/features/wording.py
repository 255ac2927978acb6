"""A network's names, descriptions and values as plain words."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from matchui.matching.features import values
from matchui.matching.features.structure import ONTOLOGY_KINDS
from matchui.matching.glossary import Glossary
from matchui.matching.text import languages, learned_synonyms
from matchui.matching.text.lexicon import Lexicon
from matchui.matching.text.words import MAX_WORDS, Words, stem, tokens
from matchui.schemas.model import Element, Schema

MAX_TITLES = 5
MAX_LABELS = 100
MAX_DESCRIPTION = 600
"""Characters: about as many as the embedding model reads."""
_ASIDE = re.compile(r"\([^()]*\)")
_SERIAL = re.compile(r"([a-z]{0,2}|var|col|fld|field|item)[_.-]?\d+[a-z]?", re.IGNORECASE)
"""Such as `c12` or `Q3a`, which two schemas share by chance."""
_CODE = re.compile(r"\d{3}|^[\W\d]*$|[a-z]\d+[A-Za-z]|[A-Z]{2}[a-z][A-Z]|[a-z][A-Z][a-z]?[A-Z]")


def titles(element: Element) -> list[str]:
    """The texts that name an element. In an ontology the label is first, as the name may be a code."""
    label = _ASIDE.sub(" ", element.label).strip() or element.label
    name = "" if label and _SERIAL.fullmatch(element.name) else element.name
    first = [label, name] if element.kind in ONTOLOGY_KINDS else [name, label]
    return [text for text in (*first, *element.synonyms) if text][:MAX_TITLES] or [""]


def is_foreign(schema: Schema) -> bool:
    """Whether it is not in English. A thesaurus that has English labels is, whatever others it has."""
    return languages.mostly_foreign(element.label or element.name for element in schema.elements)


class Wording:
    """Lists with an item for each element of the network."""

    def __init__(
        self, schemas: Sequence[Schema], foreign: Sequence[bool], glossary: Glossary, dictionary: Set[str]
    ) -> None:
        elements = [element for schema in schemas for element in schema.elements]
        self.foreign = [flag for schema, flag in zip(schemas, foreign, strict=True) for _ in schema.elements]
        named = [
            _telling_titles(element, flag, dictionary)
            for element, flag in zip(elements, self.foreign, strict=True)
        ]
        lexicon = _lexicon({title for row in named for title in row}, glossary, dictionary)
        self.titles = [
            _distinct(row, languages.foreign_words if flag else lexicon.read)
            for row, flag in zip(named, self.foreign, strict=True)
        ]
        self.labels = [_labels(element, row) for element, row in zip(elements, self.titles, strict=True)]
        """Every name in every language, spelled so that equal ones can be looked up."""
        self.words = sorted({word for row in self.titles for title in row for word in title})
        self.descriptions = [_description(element) for element in elements]
        self.values = [values.wording(element) for element in elements]
        self.columns = [
            f"{' '.join(row[0])}: {held}" if held else " ".join(row[0])
            for row, held in zip(self.titles, self.values, strict=True)
        ]

    def texts(self) -> list[str]:
        named = (" ".join(title) for row in self.titles for title in row)
        return sorted({*named, *self.words, *self.descriptions, *self.values, *self.columns})


def sorted_stems(title: Words) -> str:
    return " ".join(sorted(set(map(stem, title))))


def _telling_titles(element: Element, foreign: bool, dictionary: Set[str]) -> list[str]:
    """Without the code of a labelled term and, in an English schema, without translations."""
    if not foreign and any(map(languages.is_foreign, element.synonyms)):
        english = (text for text in element.synonyms if languages.is_english(text, dictionary))
        element = replace(element, synonyms=tuple(english))
    first, *others = titles(element)
    coded = element.kind in ONTOLOGY_KINDS and _CODE.search(element.name)
    return [first, *(title for title in others if not (coded and title == element.name))]


def _lexicon(named: Set[str], glossary: Glossary, dictionary: Set[str]) -> Lexicon:
    acronyms = learned_synonyms.acronyms(map(Lexicon(glossary, named, dictionary).read, named), dictionary)
    return Lexicon(replace(glossary, spellings=acronyms | glossary.spellings), named, dictionary)


def _distinct(named: list[str], read: Callable[[str], Words]) -> list[Words]:
    found = dict.fromkeys(words[:MAX_WORDS] for words in map(read, named) if words)
    return list(found) or [(named[0] or "?",)]


def _labels(element: Element, read: list[Words]) -> list[str]:
    synonyms = (tokens(_ASIDE.sub(" ", text)) for text in element.synonyms[:MAX_LABELS])
    return sorted({sorted_stems(tokens(" ".join(title))) for title in (*read, *synonyms)} - {""})


def _description(element: Element) -> str:
    text = " ".join(element.description[:MAX_DESCRIPTION].split())
    return text if any(map(str.isalpha, text)) else ""
