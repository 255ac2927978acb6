"""The slow stages of a match or a conversion as numbered pieces, which other processes could work out just as well."""

from collections.abc import Callable
from typing import Literal

import numpy as np

Arrays = dict[str, np.ndarray]
Stage = Literal["embedding", "comparing", "converting"]
Share = Callable[[Stage, int, Callable[[int], Arrays]], list[Arrays]]
"""Given a stage, a count and a way to work out a piece, it returns all the pieces in order."""


def alone(stage: Stage, count: int, piece: Callable[[int], Arrays]) -> list[Arrays]:
    return [piece(number) for number in range(count)]
