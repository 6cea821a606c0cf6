"""Conditional logit (McFadden, 1974) with a Gaussian prior on the weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.core.arrays import FloatArray

GRADIENT_TOLERANCE = 1e-2
MAX_ITERATIONS = 100
WEIGHT_DECIMALS = 4  # Later digits depend on the number of BLAS threads.


class ChoiceData(NamedTuple):
    """Training examples, each a choice among the same number of alternatives."""

    features: NDArray[np.floating[Any]]
    """Shape (features, examples, alternatives)."""
    is_available: NDArray[np.bool_]
    """Shape (examples, alternatives); false where an alternative could not be chosen."""
    targets: FloatArray
    """Shape (examples, alternatives); positive where chosen. A row sums to its example's weight."""


def fit_conditional_logit(
    choices: ChoiceData, prior_weights: FloatArray, prior_precision: FloatArray | float
) -> FloatArray:
    """Return the maximum a posteriori feature weights for `choices`.

    The prior has mean `prior_weights` and inverse variance `prior_precision`, which is one value
    or one per feature.
    """
    features = np.ascontiguousarray(choices.features, float)
    flat_features = features.reshape(len(prior_weights), -1)
    example_weights = choices.targets.sum(axis=1)
    chosen_feature_sums = flat_features @ choices.targets.ravel()
    precision = np.broadcast_to(prior_precision, prior_weights.shape)
    mask = np.where(choices.is_available, 0, -np.inf)

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        """Return the negative log posterior and the choice probabilities."""
        utilities = (weights @ flat_features).reshape(mask.shape) + mask
        maxima = utilities.max(axis=1, keepdims=True)
        odds = np.exp(utilities - maxima)
        totals = odds.sum(axis=1, keepdims=True)
        log_partitions = (maxima + np.log(totals))[:, 0]
        loss = example_weights @ log_partitions - chosen_feature_sums @ weights
        return float(loss + precision @ (weights - prior_weights) ** 2 / 2), odds / totals

    # Newton's method with step halving, which converges because the loss is strictly convex.
    # Importing `scipy.optimize` takes as long as all stages of a small city together.
    weights = prior_weights
    loss, probabilities = compute_loss(weights)
    for _ in range(MAX_ITERATIONS):
        means = np.vecdot(features, probabilities)
        prior_gradient = precision * (weights - prior_weights)
        gradient = means @ example_weights - chosen_feature_sums + prior_gradient
        if np.linalg.norm(gradient) < GRADIENT_TOLERANCE:
            break
        choice_weights = probabilities * example_weights[:, None]
        scaled = flat_features * np.sqrt(choice_weights).ravel()
        covariance = scaled @ scaled.T - (means * example_weights) @ means.T
        step = np.linalg.solve(covariance + np.diag(precision), gradient)
        while (result := compute_loss(weights - step))[0] > loss:
            step /= 2
        weights, (loss, probabilities) = weights - step, result
    return np.asarray(weights.round(WEIGHT_DECIMALS))
