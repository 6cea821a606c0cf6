"""The compared models and their hyperparameter grids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

from pipeline.evaluate.recommend import baselines
from pipeline.evaluate.recommend.config import ProtocolConfig
from pipeline.evaluate.recommend.models import FitFunction, fit_ranker_model, fit_user_knn
from pipeline.recommend.config import RecommendConfig
from pipeline.recommend.interactions import Interactions

type Hyperparameters = Mapping[str, Any]

DEFAULT_MODEL = "Wanderlens"
HALF_NOVELTY_MODEL = "Wanderlens, gems 0.5"
FULL_NOVELTY_MODEL = "Wanderlens, gems 1"
PAPER_MODEL = "Paper, its own weights"
TUNED_PAPER_MODEL = "Paper, tuned"
RERANKED_PAPER_MODEL = "Paper, re-ranked"
POPULARITY_MODEL = "Popularity"
CLUSTERING_MODELS = {"field": "Paper, with the data field", "meanshift": "Paper, with mean shift"}
"""By clustering method. They are compared on a grid, and not with the other models."""

FUSION_INPUTS = ("tags", "times")
NEIGHBOR_GRID = [{"neighbor_count": count} for count in (20, 50, 150, 500, 1500)]


@dataclass(frozen=True, eq=False)
class ModelSpec:
    name: str
    fit_model: FitFunction
    grids: Sequence[Sequence[Hyperparameters]] = ()
    """Searched in order, each starting from the best result of the previous ones."""
    base_model_name: str | None = None
    """An earlier model whose tuned hyperparameters are the starting point."""
    long_tail_hyperparameters: Hyperparameters = field(default_factory=dict)
    """Fixed values for the long-tail task."""
    inputs: Sequence[str] = ()
    """The model is applicable only with one of these; see `find_missing_input`."""


def create_grid(**values: Sequence[Any]) -> list[Hyperparameters]:
    """Return the Cartesian product of `values`, which lists the options per hyperparameter."""
    return [dict(zip(values, option, strict=True)) for option in product(*values.values())]


def create_gamma_grid(values: Sequence[float]) -> list[Hyperparameters]:
    """Return the pairs of γ₁ and γ₂ from `values` that sum to at most 1."""
    pairs = create_grid(gamma1=values, gamma2=values)
    return [pair for pair in pairs if pair["gamma1"] + pair["gamma2"] < 1.001]


def list_model_specs(
    recommend_config: RecommendConfig = RecommendConfig(), config: ProtocolConfig = ProtocolConfig()
) -> list[ModelSpec]:
    """List the models in report order.

    The served ranker uses `recommend_config`. It fits its own weights and has no grid.
    """
    fit_ranker = partial(fit_ranker_model, config=recommend_config)
    beta_grid = create_grid(beta1=[0, 0.4, 0.8, 1])
    gamma_grid = [{}, *create_gamma_grid([0, 0.2, 0.5, 1])]
    user_knn_grids: list[Sequence[Hyperparameters]] = [NEIGHBOR_GRID, gamma_grid, beta_grid]
    ease_grid = create_grid(ridge=[10, 30, 100, 300, 1000, 3000, 10_000])
    rp3beta_grid = create_grid(alpha=[0.2, 0.4, 0.7, 1], beta=[0, 0.1, 0.25, 0.4, 0.6])
    factorization_grids = [
        create_grid(factor_count=[2, 6, 16], ridge=[3, 10, 30]),
        [{}, {"ridge": 100}, *create_grid(ridge=[10, 30, 100], confidence=[3, 10])],
        create_grid(factor_count=[2, 6, 16]),
    ]
    category_grid = create_grid(category_penalty=[0.3, 3, 30])
    als_spec = ModelSpec("ALS (implicit)", baselines.fit_als, factorization_grids)
    return [
        ModelSpec(DEFAULT_MODEL, fit_ranker),
        ModelSpec(HALF_NOVELTY_MODEL, partial(fit_ranker, novelty=0.5)),
        ModelSpec(FULL_NOVELTY_MODEL, partial(fit_ranker, novelty=1.0)),
        ModelSpec(POPULARITY_MODEL, baselines.fit_popularity),
        ModelSpec("EASE", baselines.fit_ease, [ease_grid]),
        ModelSpec("RP3beta", baselines.fit_rp3beta, [rp3beta_grid]),
        *([als_spec] if baselines.is_implicit_installed() else []),
        ModelSpec("CRMF", baselines.fit_crmf, [*factorization_grids, category_grid]),
        ModelSpec(PAPER_MODEL, fit_user_knn, inputs=FUSION_INPUTS),
        ModelSpec(TUNED_PAPER_MODEL, fit_user_knn, user_knn_grids, inputs=FUSION_INPUTS),
        ModelSpec(
            RERANKED_PAPER_MODEL,
            baselines.fit_reranking,
            [create_grid(candidate_count=[10, 15, 20, 30])],
            base_model_name=TUNED_PAPER_MODEL,
            long_tail_hyperparameters={"head_count": config.head_count},
            inputs=FUSION_INPUTS,
        ),
        ModelSpec(
            "Overviews alone",
            partial(fit_user_knn, gamma1=1, gamma2=0),
            [NEIGHBOR_GRID, beta_grid],
            inputs=["tags"],
        ),
        *(
            ModelSpec(
                name,
                partial(fit_user_knn, gamma1=0, gamma2=gamma2),
                [NEIGHBOR_GRID],
                inputs=["times"],
            )
            for name, gamma2 in [("Trajectories alone", 1), ("Landmark trajectories alone", 0)]
        ),
    ]


def find_missing_input(interactions: Interactions, inputs: Sequence[str]) -> str | None:
    """Name the `inputs` ("tags", "times") if `interactions` has none of them, else return None.

    A method without its input finds no neighbours, and its ties would fall to popularity.
    """
    is_available = {
        "tags": not interactions.term_uses.is_empty(),
        "times": interactions.call_cached(_has_ordered_stops),
    }
    return None if not inputs or any(map(is_available.get, inputs)) else " or ".join(inputs)


def _has_ordered_stops(interactions: Interactions) -> bool:
    return interactions.extract_stops()["trip"].is_duplicated().any()
