"""What a method proposes before anyone answers, and its stored form."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from matchui.matching.links import Pair
from matchui.matching.network import Network
from matchui.matching.sharing import Share, alone
from matchui.schemas.errors import InputError
from matchui.schemas.model import Schema

Progress = Callable[[float, str], object]


@dataclass(frozen=True)
class Settings:
    """What a method is given beside the schemas."""

    seed: int = 0
    model: Path | None = None
    """A folder that holds the embedding model."""
    progress: Progress = lambda fraction, doing: None
    glossary: str = ""
    """The project's own abbreviations and synonyms, as `glossary.parse` reads them."""
    labels: Mapping[Pair, bool] = field(default_factory=dict)
    """For `rf4sm`: pairs that are known to be right or wrong."""
    base: str | Iterable[Pair] = "coma"
    """For `rf4sm-b`: the name of a method, or another tool's links."""
    word_vectors: Path | None = None
    """For `word-vectors`: a word2vec or GloVe file."""
    share: Share = alone
    """For `auto`: who works out the pieces of its slow stages."""


@dataclass(frozen=True)
class Proposal:
    """Shortlisted links as parallel arrays. Elements are numbered by the network."""

    network: Network
    sources: np.ndarray
    targets: np.ndarray
    prior: np.ndarray
    evidence: dict[str, np.ndarray]
    """Named similarities of each link; NaN where one does not apply."""
    threshold: float = 0.5
    """The probability from which the machine accepts a link."""
    notes: tuple[str, ...] = ()
    loop: str = "default"
    features: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """What the loop works from, a row a link."""
    glossary: str = ""
    """The project's own, by which rules read names."""

    def without(self, schema: str) -> Self:
        """What it proposes between the other schemas."""
        old, gone = self.network, self.network.schema_number(schema)
        network = Network([each for each in old.schemas if each.name != schema], old.target)
        stays = old.schema_of != gone
        rows, numbers = (
            stays[self.sources] & stays[self.targets],
            np.cumsum(stays, dtype=self.sources.dtype) - 1,
        )
        return replace(
            self,
            network=network,
            sources=numbers[self.sources[rows]],
            targets=numbers[self.targets[rows]],
            prior=self.prior[rows],
            evidence={name: values[rows] for name, values in self.evidence.items()},
            features=self.features[rows] if len(self.features) else self.features,
        )

    def dump(self) -> bytes:
        names = [schema.name for schema in self.network.schemas]
        header = {
            "elements": _fingerprint(self.network),
            "target": self.network.target,
            "pairs": [(names[one], names[other]) for one, other in self.network.pairs],
            "evidence": list(self.evidence),
            "threshold": self.threshold,
            "notes": self.notes,
            "loop": self.loop,
            "glossary": self.glossary,
        }
        arrays = {name: getattr(self, name) for name in ("sources", "targets", "prior", "features")}
        arrays |= {"header": np.array(json.dumps(header)), "evidence": np.array(list(self.evidence.values()))}
        # As `np.savez_compressed` writes it, but at a level that is four times as quick.
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        return stream.getvalue()

    @classmethod
    def load(cls, schemas: Iterable[Schema], data: bytes) -> Self:
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as stored:
                header = json.loads(stored["header"].item())
                sources, targets, prior = stored["sources"], stored["targets"], stored["prior"]
                evidence = dict(zip(header["evidence"], stored["evidence"], strict=True))
                stated = header["threshold"], tuple(header["notes"]), header["loop"], stored["features"]
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError("The stored proposal cannot be read. Match the schemas again.") from error
        network = Network(schemas, header["target"], header["pairs"])
        if _fingerprint(network) != header["elements"]:
            raise InputError("The stored proposal was made for other schemas. Match the schemas again.")
        return cls(network, sources, targets, prior, evidence, *stated, header.get("glossary", ""))


def _fingerprint(network: Network) -> str:
    return hashlib.sha256(json.dumps(network.names).encode()).hexdigest()
