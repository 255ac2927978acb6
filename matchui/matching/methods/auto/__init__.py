"""The default method: shortlists of named similarities, weighed in rounds by a small trained prior."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from matchui.matching import glossary
from matchui.matching.features.element_features import ElementFeatures, embedded
from matchui.matching.features.shortlists import Shortlist, batches, merged, shortlist
from matchui.matching.features.similarities import Columns
from matchui.matching.features.wording import Wording, is_foreign
from matchui.matching.loops.default.components import principal
from matchui.matching.methods.auto import prior
from matchui.matching.methods.auto.scoring import Scorer, threshold
from matchui.matching.network import Network
from matchui.matching.proposal import Proposal, Settings
from matchui.matching.ranking import ranks
from matchui.matching.sharing import Arrays
from matchui.matching.text import embeddings

UNLIKELY = 0.01
RIVALS = 4
"""A proposal lists the links that are not unlikely, and this many for each element of the smaller schema."""
SUREST = 0.995


@dataclass(frozen=True)
class Reading:
    """How a network's texts are read."""

    foreign: list[bool]
    """For each schema, whether it is read as another language than English."""
    embedder: embeddings.Embedder | None = None
    dictionary: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()


def propose(network: Network, settings: Settings) -> Proposal:
    """Nothing here is left to chance, so the seed has no effect."""
    how = reading(network, settings)
    scorer = compare(network, how, settings)
    weighing = _stage(settings, 0.75, 1, "Weighing the evidence")
    return proposal(scorer, scorer.probabilities(prior.shipped(bool(how.embedder)), weighing), how.notes)


def reading(network: Network, settings: Settings) -> Reading:
    """The multilingual model is used, and fetched, only if a schema is not in English."""
    settings.progress(0, "Loading the embedding model")
    foreign, all_english = list(map(is_foreign, network.schemas)), [False] * len(network.schemas)
    try:
        english = embeddings.load(settings.model)
    except embeddings.ModelUnavailable as error:
        return Reading(all_english, notes=(f"matched without embeddings: {error}",))
    if not any(foreign):
        return Reading(foreign, english, english.dictionary)
    doing = "Downloading the model for other languages (470 MB, once): {:.0%}"
    try:
        multilingual = embeddings.load_multilingual(
            lambda done: settings.progress(0.02 * done, doing.format(done))
        )
    except embeddings.ModelUnavailable as error:
        return Reading(all_english, english, english.dictionary, (f"matched as if in English: {error}",))
    return Reading(foreign, multilingual, english.dictionary)


def compare(network: Network, how: Reading, settings: Settings) -> Scorer:
    """Each distinct text of the network is embedded once. Without a model, by its letter trigrams."""
    terms = glossary.extended(settings.glossary)
    wording = Wording(network.schemas, how.foreign, terms, how.dictionary)
    features = ElementFeatures(network, wording, _vectors(wording.texts(), how, settings), terms)
    runs = batches(network)

    def piece(number: int) -> Arrays:
        batch = runs[number]
        _stage(settings, 0.45, 0.75, f"Comparing {network.schemas[batch.one].name}")(number / len(runs))
        links = shortlist(features, batch)
        return {"sources": links.sources, "targets": links.targets} | links.columns

    pieces = settings.share("comparing", len(runs), piece)
    found = [Shortlist(each.pop("sources"), each.pop("targets"), each) for each in pieces]
    links = merged(features, runs, found)
    del pieces, found
    return Scorer(features, links)


def _vectors(texts: list[str], how: Reading, settings: Settings) -> np.ndarray:
    if not how.embedder:
        return embeddings.trigram_vectors(texts)
    progress = _stage(settings, 0.02, 0.45, "Reading names and values")
    if not any(how.foreign):
        return embedded(texts, how.embedder, progress, settings.share)
    # The multilingual model tells capitals apart, and knows some words only with one and some only without.
    both = [spelled for text in texts for spelled in (text, text[:1].upper() + text[1:])]
    vectors = embedded(both, how.embedder, progress, settings.share)
    return embeddings.unit(vectors[::2] + vectors[1::2])


def proposal(scorer: Scorer, belief: np.ndarray, notes: tuple[str, ...] = ()) -> Proposal:
    network, links = scorer.network, scorer.links
    sizes = np.diff(network.starts)[network.schema_of]
    places = [ranks(slots, belief) for slots in network.slots(links.sources, links.targets)]
    in_smaller = np.where(sizes[links.sources] <= sizes[links.targets], *places)
    kept = (belief >= UNLIKELY) | (in_smaller < RIVALS) | (np.minimum(*places) == 0)
    # A yes on two tables will call for their columns' links.
    kept |= scorer.similarities["kind: database"] > 0
    columns = {name: column[kept].astype(np.float16) for name, column in scorer.similarities.items()}
    # Rounding hides the last digits, which differ from one processor to another.
    chance = belief[kept].clip(1e-4, SUREST).astype(float).round(4)
    sources, targets = links.sources[kept].astype(np.int32), links.targets[kept].astype(np.int32)
    features = principal(columns, chance)
    return Proposal(
        network, sources, targets, chance, _evidence(columns), threshold(chance), notes, features=features
    )


def _evidence(columns: Columns) -> Columns:
    """The few similarities that a page shows."""
    typed = columns["types agree"] + columns["types clash"] > 0
    values = np.maximum.reduce([columns[name] for name in ("value overlap", "value words", "value range")])
    shown = {
        "Name": np.maximum(columns["name words"], columns["name spelling"] ** 2),
        "Path": (columns["path words least"] + columns["path words most"]) / 2,
        "Meaning": np.maximum(columns["name meaning"], columns["whole meaning"]),
        "Type": np.where(typed, columns["types agree"], np.nan),
        "Contents": np.where(columns["content meaning"] > 0, columns["content meaning"], np.nan),
        "Values": np.where(columns["values known"] > 0, values, np.nan),
    }
    return {name: column.clip(0, 1).round(2).astype(np.float16) for name, column in shown.items()}


def _stage(settings: Settings, start: float, stop: float, doing: str) -> Callable[[float], object]:
    return lambda fraction: settings.progress(start + (stop - start) * fraction, doing)
