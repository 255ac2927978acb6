"""Ridge logistic regression on answers that may be wrong."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

CREDIBLE = 0.4
"""An answer that all else makes less likely than this to be right teaches less."""


@dataclass(frozen=True)
class Fit:
    """Apart from `weights`, a value for each answer."""

    weights: np.ndarray
    residuals: np.ndarray
    """The weights are the sum of the answers' rows, each times its residual."""
    odds_without: np.ndarray
    """About the log-odds that its link would have without it."""


def fit(design: sparse.csr_array, start: np.ndarray, evidence: np.ndarray, shares: np.ndarray) -> Fit:
    """Each weight has a standard normal prior. `evidence` is a log-likelihood ratio, not a label.

    A model this supple could bend to any one answer. So each is judged by what the others predict, and the
    second fit all but leaves out those that stand alone against strong evidence.
    """
    used = np.unique(design.indices)
    columns = design[:, used]
    first = _most_probable(columns, start, evidence, shares, np.zeros(len(used)))
    credibility = expit(np.sign(evidence) * (first.odds_without + evidence))
    shares = shares * (credibility / CREDIBLE).clip(max=1) ** 2
    second = _most_probable(columns, start, evidence, shares, first.weights)
    weights = np.zeros(design.shape[1])
    weights[used] = second.weights
    return Fit(weights, second.residuals, second.odds_without)


def _most_probable(
    columns: sparse.csr_array, start: np.ndarray, evidence: np.ndarray, shares: np.ndarray, guess: np.ndarray
) -> Fit:
    from scipy.optimize import minimize  # A match without answers need not wait for it.

    transposed = columns.T.tocsr()

    def residuals(odds: np.ndarray) -> np.ndarray:
        return shares * (expit(odds + evidence) - expit(odds))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = start + columns @ weights
        misfit = shares @ (np.logaddexp(0, odds) - np.logaddexp(0, odds + evidence))
        return misfit + weights @ weights / 2, weights - transposed @ residuals(odds)

    weights = minimize(loss, guess, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    odds = start + columns @ weights
    curvature = shares * (_slope(odds) - _slope(odds + evidence)).clip(0)
    return Fit(weights, residuals(odds), odds - residuals(odds) * _variance_without(columns, curvature))


def _slope(odds: np.ndarray) -> np.ndarray:
    return expit(odds) * expit(-odds)


def _variance_without(columns: sparse.csr_array, curvature: np.ndarray) -> np.ndarray:
    """Of each row's log-odds given the other rows, as if the weights were independent."""
    squares = columns.power(2).tocoo()
    rows, places = squares.coords
    own = squares.data * curvature[rows]
    return np.bincount(rows, squares.data / (1 + np.bincount(places, own)[places] - own))
