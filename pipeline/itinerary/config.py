"""Tunable parameters of walk planning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StayConfig:
    """The estimate of how long a visit takes."""

    prominence_gain: float = 0.75
    """The most photographed sight takes this share longer than is typical for its type."""
    min_top_count: int = 30
    """A sight needs this many photographers for the full `prominence_gain`."""
    min_span_seconds: int = 180
    """A stop whose photos span less than this is a burst, and says nothing about the stay."""
    min_photo_count: int = 3
    """Per stop. Two photos can be a passage in the morning and another in the evening."""
    min_photographer_count: int = 5
    """With fewer such stays, photos are no evidence. At least the privacy threshold."""
    prior_strength: float = 8
    """Photographers at which the photos and the place type have equal weight."""
    min_ratio: float = 0.6
    """Lower bound of the photos' effect, relative to the typical duration."""
    max_ratio: float = 2
    """Upper bound of that effect."""
    long_visit_minutes: int = 40
    """Photos never shorten a visit that typically takes this long."""
    max_minutes: int = 180
    """Upper bound of an estimate."""


@dataclass(frozen=True)
class StopFeatureConfig:
    """The features of a candidate stop. Stored with a planner, whose weights depend on them."""

    covisit_window: int = 10
    """Stops further apart in a trip are not paired, which keeps the pair count linear."""
    distance_scale_m: float = 200
    """Distances below this have little effect."""
    share_pseudocount: float = 10
    """Added to the denominator of a co-visit share, to shrink shares of few photographers."""
    share_scale: float = 1 / 30
    """A typical co-visit share."""


@dataclass(frozen=True)
class StopTrainingConfig:
    """The fit of the stop-choice model."""

    prior_weights: tuple[float, ...] = (0.3, 0.3, 0.45, -0.2, -0.4, -0.3, -0.55, -0.45)
    """Mean of the Gaussian prior, in the order of `compute_stop_features`."""
    prior_strength: float = 20
    """Precision of that prior."""
    min_trips: int = 10
    """With fewer usable trips, `prior_weights` are used unchanged."""
    max_landmarks: int = 150
    """Top-ranked landmarks that are candidates in training."""
    max_matrix_size: int = 60_000
    """Trips × landmarks in training. Enough for eight weights, and bounds the cost."""


@dataclass(frozen=True)
class ItineraryConfig:
    """All parameters that apply at build time."""

    stay: StayConfig = StayConfig()
    features: StopFeatureConfig = StopFeatureConfig()
    training: StopTrainingConfig = StopTrainingConfig()
    max_transitions_per_landmark: int = 5
    """Most frequent next stops that are published for a landmark."""


@dataclass(frozen=True)
class WalkPlanningConfig:
    """Parameters that apply per request and do not affect a build."""

    default_stop_count: int = 6
    """Length of a walk that is requested with neither stops nor hours."""
    stops_per_hour: float = 3
    """Predicts the stop count of a time-limited walk, which is an input of the features."""
    max_candidates: int = 300
    """Landmarks scored per pass, preselected by photographers per squared distance."""
    detour_penalty_per_minute: float = 0.05
    """Score subtracted per minute of detour, if time is limited."""
    popularity_bonus: float = 1.0
    """Score added per log(1 + photographers) if time is limited, to favour major sights."""
    max_stay_share: float = 0.25
    """If time is limited, a stay is shortened to this share of it, so that a walk has stops."""
    min_shortened_stay_minutes: int = 40
    """Lower bound of a shortened stay."""
    long_detour_minutes: float = 30
    """If time is limited, only a liked landmark justifies a longer detour, such as a transfer."""
    unnamed_penalty: float = 2.5
    """Score subtracted for a landmark with only a positional name."""
    reserve_fractions: tuple[float, ...] = (0, 0.5, 0.75, 1)
    """Per attempt, the share of the mean time per stop that is reserved for each later stop."""
    max_segment_length: int = 3
    """Longest run of stops that Or-opt relocates."""
