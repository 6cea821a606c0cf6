"""Tunable values of the recommenders. Scores and bonuses are in log odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FeatureConfig:
    """Spatial features of landmarks."""

    neighbor_count: int = 40
    """Nearest landmarks for which proximity is non-zero."""
    proximity_scale_m: float = 150.0
    """Distance at which proximity is 1/2. Its power-law tail suits both towns and parks."""


@dataclass(frozen=True)
class ItemGraphConfig:
    """The graph of landmarks. A photographer's whole history has co-visit weight 1."""

    trip_weight: float = 0.5
    """Co-visit weight of a trip, before division by √(the photographer's trip count)."""
    step_weight: float = 1.0
    """Co-visit weight of two consecutive stops."""
    distance_prior_pseudocount: float = 30.0
    """Weight spread over nearby landmarks; it dominates where co-visits are few."""
    popularity_pseudocount: float = 0.3
    """Additive smoothing of each landmark's prior probability."""
    max_covisit_set_size: int = 150
    """Larger sets are ignored: they have many pairs and say little about any of them."""
    min_transition_probability: float = 0.001
    """Pruning threshold; its inverse bounds the number of edges per landmark."""
    max_ease_landmarks: int = 300
    """Most visited landmarks that EASE is fitted on; the rest have too little data."""
    min_ease_weight: float = 0.002
    """Pruning threshold for the absolute value of an EASE weight."""


@dataclass(frozen=True)
class RankerWeights:
    """One weight per feature, in the order of `LinearRanker.compute_features`."""

    transition: float = 0.6
    """Log probability of arriving in one step from a uniformly drawn like."""
    transition_lift: float = 0.3
    """Its excess over the log prior, times the log of the relative like count."""
    isolated_transition: float = 0.9
    """Its change when likes that the other likes do not predict are drawn more often."""
    reverse_transition: float = 1.5
    """Probability of a step from the landmark to a like."""
    ease: float = 2.2
    """EASE score."""
    prior: float = 0.5
    """Log prior probability."""
    popularity: float = 0.35
    """Log of the photographer count over the prior probability."""
    proximity: float = 0.2
    """Log of the mean proximity to the likes."""
    competition: float = -0.2
    """Log of the prior probability of nearby landmarks."""
    content_similarity: float = 0.8
    """Mean cosine with the likes, summed over themes, concepts and tags."""


@dataclass(frozen=True)
class TrainingConfig:
    """Cross-fitted leave-one-out training of the ranker's weights."""

    prior_weights: RankerWeights = RankerWeights()
    """Mean of the Gaussian prior, and the weights of a destination with too little data."""
    prior_strength: float = 100
    """Number of photographers that the prior is worth."""
    min_photographers: int = 30
    """Photographers with a long enough history that are needed to fit the weights."""
    fold_count: int = 4
    """Cross-fitting folds; a fold's examples use a graph fitted without its photographers."""
    holdouts_per_photographer: int = 4
    """Maximum training examples from one history."""
    candidate_count: int = 50
    """Alternatives per example, so that training concentrates on the top of the ranking."""
    max_matrix_size: int = 700_000
    """Budget for examples × landmarks, to which training time is proportional."""
    min_examples: int = 200
    """Lower bound on the example count that the budget gives."""
    max_examples: int = 3000
    """Upper bound on the example count that the budget gives."""


@dataclass(frozen=True)
class RankerConfig:
    """The linear ranker."""

    graph: ItemGraphConfig = ItemGraphConfig()
    training: TrainingConfig = TrainingConfig()
    restart_weight: float = 0.02
    """Weight of a jump to the prior distribution, which is the only term with no likes."""
    reference_like_count: int = 4
    """Like count at which the `transition_lift` feature is zero."""
    max_like_count: int = 50
    """Like count at which the `transition_lift` feature saturates."""
    isolation_smoothing: float = 0.1
    """Added, times √(like count), to a like's predicted mass before it is inverted."""
    proximity_smoothing: float = 0.01
    """Added to the mean proximity before the logarithm."""
    competition_smoothing: float = 0.001
    """Added to the nearby prior probability before the logarithm."""


@dataclass(frozen=True)
class NoveltyConfig:
    """Score adjustments at novelty 1. They scale with the square of the novelty."""

    max_demoted_count: int = 40
    """Most visited landmarks that are moved to the end of the ranking."""
    demotion_penalty: float = 50.0
    """Subtracted for a demoted landmark; exceeds the range of all other scores. Not scaled."""
    popularity_penalty: float = 0.6
    """Subtracted per unit of log(1 + photographer count)."""
    theme_bonus: float = 2.0
    """Added for a sight with a theme, so that a garden precedes a street or a bare name."""
    engagement_bonus: float = 1.5
    """Added per unit of engagement, the mean excess log photo count per photographer."""
    engagement_pseudocount: int = 10
    """Photographers with average engagement that are added to each landmark, for shrinkage."""
    max_engagement_photos: int = 8
    """Photo count at which one photographer's engagement saturates."""


@dataclass(frozen=True)
class PreferenceConfig:
    """Score adjustments for selected themes and for likes in other destinations."""

    theme_bonus: float = 2.5
    """Added for a full theme match with likes elsewhere, over √(1 + local like count)."""
    concept_bonus: float = 4.0
    """Added for a full concept match with likes elsewhere, over √(1 + local like count)."""
    selected_theme_bonus: float = 3.0
    """Margin by which a selected theme's best landmark exceeds the best score."""
    max_selected_theme_offset: float = 20.0
    """Cap on a selected theme's offset; too small to undo a novelty demotion."""


@dataclass(frozen=True)
class ExplanationConfig:
    """Choice of the reason for a recommendation. A match is a product of two label weights."""

    strong_match: float = 0.3
    """Concept match above which a shared label takes precedence over co-visits."""
    weak_match: float = 0.1
    """Concept match below which a shared label is not reported."""
    theme_match_factor: float = 2.0
    """Multiplier of both thresholds for themes, which are broader than concepts."""
    main_concept_count: int = 2
    """Top concepts that can match strongly: a square with a statue is not "a statue"."""
    max_nearby_distance_m: float = 500
    """Largest distance to a like that is reported as nearby."""
    head_count: int = 10
    """Most visited landmarks that are never reported as long-tail."""
    max_long_tail_share: float = 0.5
    """Largest photographer count of a long-tail landmark, relative to the maximum."""


@dataclass(frozen=True)
class PatternConfig:
    """The sequential patterns of trajectories."""

    min_support: int = 2
    """Trips that must contain a pattern for it to be frequent."""
    max_length: int = 4
    """Most stops in a pattern."""
    allow_gaps: bool = False
    """Whether a pattern can skip stops, as in PrefixSpan."""
    max_occurrences: int = 10_000_000
    """Patterns stop growing at a length with more candidates. Gaps make the count exponential."""


@dataclass(frozen=True)
class UserKnnConfig:
    """The method of Chen et al. (2014). The weights and neighbour count are the paper's."""

    beta1: float = 0.8
    """β₁ of Eq. 11, the weight of topics. Subtopics have 1 − β₁."""
    gamma1: float = 0.2
    """γ₁ of Eq. 16, the weight of overview similarity."""
    gamma2: float = 0.3
    """γ₂ of Eq. 16, the weight of point trajectories. Landmark trajectories have the remainder."""
    neighbor_count: int = 20
    """Neighbours in Eq. 17."""
    patterns: PatternConfig = PatternConfig()
    scale_similarities: bool = True
    """Whether each term of Eq. 16 is divided by the query's maximum."""
    reranked_count: int = 20
    """Top results of Eq. 17 that Eq. 25 reorders."""
    max_like_count: int = 50
    """A visitor's latest likes that form the query, whose size is quadratic in them."""
    point_cell_size_m: float = 50.0
    """Side of the grid cell that represents a "GPS point"; raw coordinates never coincide."""


@dataclass(frozen=True)
class PrivacyConfig:
    """Limits that keep a photographer's recommendations from revealing their visits."""

    candidate_count: int = 30
    """Most visited landmarks that are candidates; a rare one would reveal its neighbourhood."""
    exclusion_radius_m: float = 300
    """Visits within this distance of a candidate are ignored when it is scored."""


@dataclass(frozen=True)
class RecommendConfig:
    """All tunable values of the package. A fitted model stores its own copy."""

    features: FeatureConfig = FeatureConfig()
    ranker: RankerConfig = RankerConfig()
    novelty: NoveltyConfig = NoveltyConfig()
    preferences: PreferenceConfig = PreferenceConfig()
    explanations: ExplanationConfig = ExplanationConfig()
    user_knn: UserKnnConfig = UserKnnConfig()
    privacy: PrivacyConfig = PrivacyConfig()
