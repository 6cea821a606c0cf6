"""The result type of the recommenders: a landmark, its score and a reason."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.core.arrays import FloatArray, IntArray

type ReasonKind = Literal[
    "covisit",
    "similar",
    "nearby",
    "theme",
    "concept",
    "popular",
    "long_tail",
    "history",
    "neighbors",
]


@dataclass(frozen=True)
class Reason:
    """Why a landmark is recommended. Each kind sets only the fields that it names.

    covisit    `photographer_count` (3 or more) photographers visited both it and `liked_rank`
    similar    it shares `concept`, or else `theme`, with `liked_rank`
    nearby     it is `distance_m` from `liked_rank`
    theme      it has `theme`, which the visitor selected or liked in another destination
    concept    it has `concept`, which the visitor liked in another destination
    popular    it is among the most visited, with `photographer_count` photographers
    long_tail  it is among the less visited, with `photographer_count` photographers
    history    it matches a photographer's history, of which nothing is disclosed
    neighbors  `photographer_count` (3 or more) of the visitor's nearest neighbours visited it
    """

    kind: ReasonKind
    liked_rank: int | None = None
    theme: str | None = None
    concept: str | None = None
    photographer_count: int | None = None
    distance_m: int | None = None


@dataclass(frozen=True)
class Recommendation:
    landmark_rank: int
    score: float
    """The softmax probability among all candidates, unless the method states otherwise."""
    reason: Reason


def rank_candidates(
    scores: FloatArray, candidates: IntArray, limit: int, find_reason: Callable[[int], Reason]
) -> list[Recommendation]:
    """Return the `limit` best of `candidates` by `scores`, the log odds of all landmarks.

    Ties keep the order of `candidates`. `find_reason` is called with each returned rank.
    """
    scores = scores[candidates]
    odds = np.exp(scores - scores.max())
    top = np.flatnonzero(scores >= np.sort(scores)[-np.clip(limit, 1, len(scores))])
    top = top[np.argsort(-scores[top], kind="stable")][: max(limit, 0)]
    ranks, probabilities = candidates[top].tolist(), (odds[top] / odds.sum()).tolist()
    return [
        Recommendation(rank, probability, find_reason(rank))
        for rank, probability in zip(ranks, probabilities, strict=True)
    ]
