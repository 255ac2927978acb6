"""What the links around a link say about it: rivals, relatives and third schemas."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import logit

from matchui.matching.features.element_features import ElementFeatures
from matchui.matching.features.shortlists import Shortlist
from matchui.matching.features.similarities import BY_CHANCE, Columns
from matchui.matching.ranking import best, best_rival

MARGINS = ("name words", "whole meaning", "column meaning", "path words least", "path meaning", "rough")
CONTEST_ROUNDS = 15
FAINT = 0.02
"""Links less likely than this support nothing."""
TWIN = 0.99
NEARLY_BEST, MOST_PARALLELS = 0.03, 3
UNSEEN = 4
"""Two schemas count as having so many more elements that match nothing, since a few say little of the rest."""
BLOCK_CELLS = 2_000_000

Groups = tuple[np.ndarray, np.ndarray]
"""For the source and for the target of each link, a number that its rivals share."""


class Context:
    def __init__(self, features: ElementFeatures, links: Shortlist) -> None:
        self._features, self._links, self._structure = features, links, features.structure
        network, family = features.network, features.structure.family
        self._ends = sources, targets = links.sources, links.targets
        self._schemas = network.schema_of[sources], network.schema_of[targets]
        self._slots = self._grouped(np.arange(len(family)), network.schema_of)
        self._local_slots = self._grouped(np.arange(len(family)), family)
        self._family_slots = self._grouped(family, network.schema_of)
        self._namesakes = self._grouped(
            np.arange(len(family)), features.name_numbers + network.starts[network.schema_of]
        )
        self._families = _numbered(family[sources], family[targets])
        self._pairs = _numbered(*self._schemas)
        sizes = np.diff(network.starts)
        self._sizes = sizes[self._schemas[0]], sizes[self._schemas[1]]
        self._held = (
            self._structure.held[sources]
            & self._structure.held[targets]
            & ~self._structure.ontological[sources]
        )

    def _grouped(self, own: np.ndarray, other: np.ndarray) -> Groups:
        sources, targets = self._ends
        return _numbered(own[sources], other[targets]), _numbered(own[targets], other[sources])

    def margins(self) -> Columns:
        """How each similarity stands beside those of the link's rivals, and beside the two schemas' best.

        Every link counts as having a rival that is similar by chance, so that it gains nothing from a lack of rivals.
        """
        similarities = self._links.columns
        columns = self._namesake_gaps("path", similarities["path words least"])
        for name in MARGINS:
            columns |= self._both_ends(f"{name} gap", *_gaps(self._slots, similarities[name], BY_CHANCE))
        for name in ("spelled the same", "name nearly equal"):
            columns |= self._both_ends(f"{name} gap", *_gaps(self._slots, similarities[name]))
        for name in ("whole meaning", "rough"):
            score = similarities[name]
            leads = ((score - best_rival(slots, score).clip(BY_CHANCE)).clip(0, 0.3) for slots in self._slots)
            columns |= self._both_ends(f"{name} lead", *leads)
            columns |= self._both_ends(f"{name} gap in family", *_gaps(self._local_slots, score, BY_CHANCE))
            columns[f"{name} beside the usual best"] = score - self._usual_best(score)
        clear = [similarities["own meaning"] - self._features.crowding[ends] for ends in self._ends]
        columns |= self._both_ends("nearer than its own schema", *(each.clip(-0.4, 0.4) for each in clear))
        columns["schemas share clear meanings"] = self._usual_best((np.minimum(*clear) * 10).clip(0, 1))
        families = _gaps(self._family_slots, similarities["family meaning"])
        columns |= self._both_ends("family meaning gap", *families)
        return columns | {
            "schemas share names": self._usual_best(similarities["name equal"]),
            "schemas share meanings": self._usual_best(similarities["whole meaning"]),
            "name equal among shared names": similarities["name equal"]
            * self._usual_best(similarities["name equal"]),
            "kind: sizes apart": np.abs(np.log(self._sizes[0] / self._sizes[1])).clip(max=3),
        }

    def around(self, probability: np.ndarray) -> Columns:
        strong = probability > FAINT
        size = len(self._structure.family)
        ends = self._ends[0][strong], self._ends[1][strong]
        graph = sparse.csr_array((probability[strong], ends), (size, size))
        reach = np.zeros((size, len(self._features.network.schemas)), np.float32)
        """Each element's likeliest link into each schema."""
        for here, there in zip(self._ends, self._schemas[::-1], strict=True):
            np.maximum.at(reach, (here[strong], there[strong]), probability[strong])
        columns = self._rivalry(probability) | self._siblings(probability)
        columns |= self._relatives(graph, reach) | self._third_schemas(probability, reach)
        # A place among matching fields cannot make up for having nothing in common.
        for name in "neighbours match", "siblings match", "holders match":
            columns[name] *= 1 - self._links.columns["all differ"]
        return columns

    def _rivalry(self, probability: np.ndarray) -> Columns:
        odds = _odds(probability)
        leads = [(odds - _odds(best_rival(slots, probability))).clip(-4, 3) for slots in self._slots]
        local = [(odds - _odds(best_rival(slots, probability))).clip(-4, 3) for slots in self._local_slots]
        shares = [probability / (0.3 + np.bincount(slots, probability)[slots]) for slots in self._slots]
        # A rival that has a better partner of its own is hardly one.
        keen = [
            probability * probability / best(slots, probability).clip(1e-6) for slots in self._slots[::-1]
        ]
        keen_rivals = [best_rival(slots, score) for slots, score in zip(self._slots, keen, strict=True)]
        return {
            "odds": odds,
            "schemas share links": self._usual_best(probability),
            **self._both_ends("lead", *leads),
            **self._both_ends("lead in family", *local),
            **self._both_ends("share", *shares),
            **self._both_ends("keen rival", *keen_rivals),
            **self._namesake_gaps("probability", probability),
        }

    def _siblings(self, probability: np.ndarray) -> Columns:
        """The weight of the other links between the two ends' families, and how it compares with the best."""
        weight = np.bincount(self._families, probability)[self._families]
        heaviest = (best(slots, weight) for slots in self._family_slots)
        shortfalls = (self._held * (most - weight) / (most + 0.3) for most in heaviest)
        return {
            "siblings match": self._held * np.log1p((weight - probability).clip(0)).clip(max=2.5),
            **self._both_ends("siblings match elsewhere", *shortfalls),
        }

    @cached_property
    def _relations(self) -> dict[str, sparse.csr_array]:
        of = self._structure
        # A property of a class is also one of its subclasses, so ontologies often declare it one level apart.
        return {
            "holders": of.holders + 0.5 * of.holders @ of.broader,
            "ancestors": of.broader + 0.5 * of.broader @ of.broader + of.holders @ of.holders,
            "ranges": of.ranges + 0.5 * of.ranges @ of.broader,
            "parts": (of.holders + of.ranges).T.tocsr(),
            "subclasses": of.broader.T.tocsr(),
            "neighbours": of.previous + of.previous.T + of.inverses,
        }

    def _relatives(self, graph: sparse.csr_array, reach: np.ndarray) -> Columns:
        """How well the two ends' relatives match each other, and by how much they match others better."""
        sources, targets = self._ends
        columns: Columns = {}
        for name, relation in self._relations.items():
            counts, reached = relation.sum(axis=1), relation @ reach
            size = np.sqrt(counts[sources] * counts[targets]).clip(2 if name == "neighbours" else 1)
            together = (self._cells(relation @ graph, relation.T.tocsr()) / size).clip(max=1)
            anywhere = np.sqrt(reached[sources, self._schemas[1]] * reached[targets, self._schemas[0]]) / size
            columns |= {f"{name} match": together, f"{name} match elsewhere": (anywhere - together).clip(0)}
        known = self._links.columns
        data = ~self._features.objects[sources] & ~self._features.objects[targets]
        ranges = np.where(data, 1 - known["types clash"], columns["ranges match"])
        signatures = np.minimum(columns["holders match"], ranges)
        declared = known["kind: property"] * self._structure.held[sources] * self._structure.held[targets]
        columns |= {
            "signatures match": declared * signatures,
            "signatures differ": declared * (1 - 3 * signatures).clip(0),
        }
        # Where most names are shared, the two follow one vocabulary, however each has modelled it.
        columns["signatures differ"] *= 1 - self._usual_best(known["name equal"])
        return columns | self._both_ends("parts match gap", *_gaps(self._slots, columns["parts match"]))

    def _third_schemas(self, probability: np.ndarray, reach: np.ndarray) -> Columns:
        """a~b and b~c speak for a~c; a~b with no b~c speaks against it."""
        network, strong = self._features.network, probability > FAINT
        # Several partners in one schema share one voice.
        crowds = [np.bincount(slots, probability * strong)[slots].clip(1) for slots in self._slots]
        weights = np.concatenate([(probability / np.sqrt(crowd))[strong] for crowd in crowds])
        ends = [np.concatenate([side[strong] for side in way]) for way in (self._ends, self._ends[::-1])]
        steps = sparse.csr_array((weights.astype(np.float32), ends), (len(reach),) * 2)
        chains = self._cells(steps, steps.T.tocsr())
        matched = np.zeros((len(network.schemas),) * 2, np.float32)
        matched[tuple(np.transpose(network.pairs))] = 1
        matched += matched.T
        (sources, targets), onward = self._ends, reach @ matched
        both = self._cells(sparse.csr_array(reach), sparse.csr_array(reach.T))
        either = onward[sources, self._schemas[1]] + onward[targets, self._schemas[0]] - both
        rival = np.maximum(*(best_rival(slots, chains) for slots in self._slots))
        return {
            "third schemas exist": (matched @ matched > 0)[self._schemas],
            "third schemas agree": (chains / (either + 0.5)).clip(max=1),
            "third schemas disagree": (both - chains).clip(0) / (both + 0.5),
            "third schemas prefer a rival": (rival - chains).clip(0) / (rival + 0.5),
        }

    def contested(self, probability: np.ndarray) -> np.ndarray:
        """The probabilities once each element's links compete for it: belief propagation on a matching."""
        odds = probability.astype(float) / (1 - probability.clip(max=0.999))
        free = [np.ones(len(odds))] * 2
        for side in (0, 1) * CONTEST_ROUNDS:
            slots, claim = self._slots[side], odds * free[1 - side]
            free[side] = 1 / (1 + (np.bincount(slots, claim)[slots] - claim).clip(0))
        odds *= free[0] * free[1]
        return (odds / (1 + odds)).astype(np.float32)

    def parallel(self) -> np.ndarray:
        """From 0 to 1, how well a link would do if its two families matched, where several of their links would."""
        known = self._links.columns
        closest = np.maximum(*_gaps(self._local_slots, known["whole meaning"], BY_CHANCE)) < NEARLY_BEST
        alike = (2 * known["name words"]).clip(0, 1) * (2 * known["name meaning"] - 0.4).clip(0, 1)
        fit = self._held * closest * alike
        fit *= ((np.bincount(self._families, fit)[self._families] - 1) / 2).clip(0, 1)
        crowd = np.maximum(*(np.bincount(slots, fit)[slots] for slots in self._slots))
        return fit * MOST_PARALLELS / crowd.clip(MOST_PARALLELS)

    def twinned(self, probability: np.ndarray) -> np.ndarray:
        """The probabilities once each element of a near-copy has gone to its twin, and to no other.

        Names can agree by chance, as those of numbered columns do. So twins that differ must be plausible too.
        """
        rows, elements = np.flatnonzero(self._links.columns["twins"]), self._features.network.elements
        same = [elements[self._ends[0][row]] == elements[self._ends[1][row]] for row in rows]
        leader = np.minimum(*(best(slots, probability)[rows] for slots in self._slots))
        rows = rows[np.array(same, bool) | (probability[rows] >= leader / 2)]
        taken = np.any([np.isin(slots, slots[rows]) for slots in self._slots], axis=0)
        shifted = np.where(taken, probability * (1 - TWIN), probability)
        shifted[rows] = probability[rows].clip(min=TWIN)
        return shifted

    def _usual_best(self, score: np.ndarray) -> np.ndarray:
        """For each link's pair of schemas: the mean of the best score of the smaller one's elements."""
        slots = np.where(self._sizes[0] <= self._sizes[1], 2 * self._slots[0], 2 * self._slots[1] + 1)
        shares = best(slots, score) / np.bincount(slots)[slots]
        return np.bincount(self._pairs, shares)[self._pairs] / (np.minimum(*self._sizes) + UNSEEN)

    def _namesake_gaps(self, name: str, score: np.ndarray) -> Columns:
        """Among elements of one name, such as the cities of two addresses, only their places tell them apart."""
        gaps = (1 - (score + 0.01) / (best(groups, score) + 0.01) for groups in self._namesakes)
        return self._both_ends(f"namesake's {name} gap", *gaps)

    def _both_ends(self, name: str, one: np.ndarray, other: np.ndarray) -> Columns:
        """An element of the smaller schema has more to choose from, so its choice says more."""
        say = np.divide(self._sizes[1], self._sizes[0] + self._sizes[1], dtype=np.float32)
        one, other = one.astype(np.float32), other.astype(np.float32)
        return {
            f"{name} least": np.minimum(one, other),
            f"{name} most": np.maximum(one, other),
            name: say * one + (1 - say) * other,
        }

    def _cells(self, left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        """The links' cells of `left @ right`, which is never held whole. The links are in order of source."""
        (sources, targets), step = self._ends, 1 + BLOCK_CELLS // right.shape[1]
        cells = np.zeros(len(sources), np.float32)
        for start in range(0, left.shape[0] if left.nnz and right.nnz else 0, step):
            rows = slice(*np.searchsorted(sources, [start, start + step]))
            if rows.start < rows.stop:
                cells[rows] = (left[start : start + step] @ right).toarray()[
                    sources[rows] - start, targets[rows]
                ]
        return cells


def _numbered(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.unique(one.astype(np.int64) * (other.max(initial=0) + 1) + other, return_inverse=True)[1]


def _gaps(groups: Groups, score: np.ndarray, least: float = 0) -> list[np.ndarray]:
    return [best(each, score).clip(least) - score for each in groups]


def _odds(probability: np.ndarray) -> np.ndarray:
    return logit(probability.clip(1e-3, 1 - 1e-3))
