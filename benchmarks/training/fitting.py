"""Fit one round of the prior, so that a similarity can only speak for a link and a difference only against it."""

import numpy as np
from scipy.special import expit

from matchui.matching.methods.auto.prior import Round

FREE = (
    "kind:",
    "schemas share",
    "namesakes",
    "both inner",
    "values known",
    "options on one side",
    "third schemas exist",
)
"""Columns that start so describe the circumstances, and may count either way."""
AGAINST = ("differ", "contrast", "clash", "inner and leaf", "gap", "rival", "elsewhere", "disagree")
MEMBERS, BENT_UNITS = 3, 24
"""A round is the mean of so many networks, each with one straight unit and so many bent ones."""
STEPS, BATCH, RATE = 1600, 256, 0.02
RIDGE, FREE_RIDGE, DROPOUT = 5e-4, 1e-4, 0.25


def sign(name: str) -> int:
    if name.startswith(FREE):
        return 0
    return -1 if any(word in name for word in AGAINST) else 1


def fit(names: list[str], table: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> Round:
    mean, scale = table.mean(axis=0), table.std(axis=0).clip(0.15)
    scaled = np.column_stack([(table - mean) / scale, np.ones(len(table), np.float32)])
    signs = np.array([*map(sign, names), 0])[:, None]
    bends = np.array([0, *[-1, 1] * (BENT_UNITS // 2)], np.float32)
    members = [
        _descend(scaled, truth, weight, signs, bends, np.random.default_rng(seed)) for seed in range(MEMBERS)
    ]
    units = np.hstack(members) / MEMBERS
    weights = (units[:-1] / scale[:, None]).round(3)
    return Round(names, weights, units[-1] - mean @ weights, np.tile(bends, MEMBERS))


def _descend(
    table: np.ndarray,
    truth: np.ndarray,
    weight: np.ndarray,
    signs: np.ndarray,
    bends: np.ndarray,
    chance: np.random.Generator,
) -> np.ndarray:
    """Adam on the log loss, with columns dropped at random so that none is leaned on alone."""
    gains = np.where(bends, 2 / BENT_UNITS**0.5, 1).astype("f")
    units = chance.normal(0, 0.05, (table.shape[1], len(bends))).astype("f")
    units[-1] = np.where(bends, 10 * units[-1], -3)
    ridge = np.where(signs, RIDGE, FREE_RIDGE).astype("f")
    ridge[-1] = 0
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    # Half of an example's weight goes into how often it is drawn, which steadies the steps.
    drawn = np.sqrt(weight) / np.sqrt(weight).sum()
    rest = np.sqrt(weight) / (np.sqrt(weight) @ drawn)
    masks = ((chance.random((4 * BATCH, table.shape[1])) > DROPOUT) / (1 - DROPOUT)).astype("f")
    masks[:, -1] = 1
    momentum, spread = np.zeros_like(units), np.zeros_like(units)
    for step, rows in enumerate(chance.choice(len(truth), (STEPS, BATCH), p=drawn)):
        batch = table[rows] * masks[chance.integers(3 * BATCH) :][:BATCH]
        sums = batch @ units
        slopes = (sums * bends >= 0) * gains
        error = (expit((sums * slopes).sum(axis=1)) - truth[rows]) * rest[rows] / BATCH
        gradient = batch.T @ (error[:, None] * slopes) + ridge * units
        momentum += 0.1 * (gradient - momentum)
        spread += 0.01 * (gradient**2 - spread)
        units -= RATE * (1 - step / STEPS) * momentum / (np.sqrt(spread / (1 - 0.99 ** (step + 1))) + 1e-6)
        units = units.clip(*bounds).astype("f")
    return units * gains
