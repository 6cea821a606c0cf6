"""Tunable values of landmark detection. docs/methods/landmarks.md describes the algorithms."""

from dataclasses import dataclass

from pipeline.datafield.config import RandomSigmaSearchConfig, SigmaSearchConfig


@dataclass(frozen=True)
class TermConfig:
    """Which tags and title words count as terms."""

    min_word_length: int = 4
    """Shorter title words are mostly articles, or the IMG and DSC of file names."""
    max_title_length: int = 80
    """Characters read from a title. Some crawls store a whole description there."""
    photos_per_stride: int = 100_000
    """The sampling stride grows by 1 per this many photos; albums repeat their terms."""
    max_stride: int = 6
    """At least one photo in this many is read."""


@dataclass(frozen=True)
class PrecisionConfig:
    """Detection of rounded coordinates, and of coordinates snapped to known places."""

    rounding_step_degrees: float = 0.001
    """Finer rounding is below GPS error; coarser rounding is handled by a larger σ."""
    min_rounded_count: int = 20
    """Unique coordinates on round values needed to treat an axis as rounded."""
    min_rounded_share: float = 0.25
    """The same threshold, as a share of all unique coordinates."""
    min_rounded_photo_share: float = 0.02
    """Below this share of photos on round values, the exact test is skipped for speed."""
    min_snapped_share: float = 0.9
    """Share of visits that must coincide exactly with another photographer's coordinates."""
    place_spacing_m: float = 25.0
    """Known places are mostly farther apart than this; finely rounded coordinates are not."""
    rounded_place_spacing_m: float = 170.0
    """The spacing for rounded coordinates, which fill adjacent steps, unlike a list of places."""
    max_close_place_count: int = 10
    """This many places may always be closer than the spacing."""
    max_close_place_share: float = 0.25
    """In a longer list of places, this share may be."""


@dataclass(frozen=True)
class GeotagFilterConfig:
    """Filtering of low-accuracy geotags and of default geotags, such as a map's city centre."""

    max_coarse_accuracy: int = 11
    """Flickr accuracies from 1 (world) to this (city) are coarse; 0 means unknown."""
    max_candidates: int = 50
    """Only this many of the most shared coordinates are tested."""
    neighborhood_radius_m: float = 100.0
    """A candidate is compared with the shared coordinates within this distance."""
    min_neighbor_ratio: int = 2
    """A candidate has this many times each neighbour's photographers; rounding stacks all alike."""
    min_annotating_photographers: int = 5
    """Photographers with tags or titles needed to conclude that a candidate has no subject."""
    min_term_lift: int = 3
    """A subject term is this many times as frequent at the candidate as in the destination."""
    term_share_bounds: tuple[float, float] = (0.25, 0.5)
    """Bounds on the share of the candidate's photographers that `min_term_lift` requires."""
    whole_minute_tolerance: float = 0.005
    """Distance from a whole minute of arc, in minutes, that still counts as a gazetteer value."""


@dataclass(frozen=True)
class ClusteringConfig:
    """Photo weights, and the clusters of their data field."""

    use_equal_masses: bool = False
    """Whether every photo has weight 1, as in Eq. 4, instead of a share of its photographer's."""
    correct_geotags: bool = True
    """Whether unreliable, rounded and snapped coordinates are detected and treated."""
    use_terms: bool = True
    """Whether tags and titles merge clusters with one subject, and affect their ranks."""
    weight_cell_size_m: float = 60.0
    """Each photographer's weights sum to 1 per grid cell of this size."""
    sigma_bounds_m: tuple[float, float] = (20.0, 120.0)
    """Range of the search for σ: from one building to a park."""
    dense_photographer_count: int = 1_000
    """With fewer photographers, the lower bound of σ rises."""
    sparsity_exponent: float = 0.25
    """The bound is multiplied by (`dense_photographer_count` / photographers) to this power."""
    sparse_sigma_m: float = 50.0
    """The lower bound of σ rises no further than this."""
    noise_potential: float = 1.25
    """ξ, in photographers. It exceeds the peak that one photographer can produce."""
    min_saddle_ratio: float = 0.8
    """A peak merges into a higher one if their saddle reaches this share of its potential."""
    max_saddle_merge_sigmas: float = 3.0
    """Maximum distance between such peaks, in σ, which prevents chaining along a street."""
    min_potential_ratio: float = 0.1
    """A photo below this share of its peak's potential is noise."""


@dataclass(frozen=True)
class MergeConfig:
    """Merging of clusters whose terms show that they depict one subject."""

    side_distance_m: float = 150.0
    """Distance from the centre of a large square or palace to its photographers."""
    distance_margin_sigmas: float = 2.0
    """Added to that distance, in σ."""
    main_term_ratio: float = 0.5
    """A main term has this share of its cluster's best affinity, or of its photographers."""
    min_pair_concentration: float = 1 / 3
    """Concentration over two clusters at which a term is a name rather than a genre."""
    min_exclusive_concentration: float = 2 / 3
    """Concentration at which a term is one cluster's own name."""


@dataclass(frozen=True)
class OutlineConfig:
    """Polygons of landmarks and districts."""

    standard_deviations: float = 2.0
    """Length of an ellipse's semi-axes; 2 covers about 86% of the photographers."""
    axis_step_m: float = 5.0
    """Semi-axes are rounded to a multiple of this."""
    min_radius_m: float = 15.0
    """Lower bound of a semi-axis."""
    hull_margin_m: float = 50.0
    """Padding around the landmarks of a district."""


@dataclass(frozen=True)
class DistrictConfig:
    """Grouping of landmarks into walkable districts."""

    sigma_m: float = 110.0
    """Large enough for landmarks a few streets apart to share a saddle."""
    max_diagonal_m: float = 1000.0
    """Limit on the bounding box's diagonal: 15 minutes on foot."""
    min_landmarks: int = 3
    """Smaller groups are not districts."""


@dataclass(frozen=True)
class DensityConfig:
    """The public density grid."""

    cell_sizes_m: tuple[int, ...] = (25, 50, 100, 200, 400, 800, 1600, 3200)
    """Each size divides the next. The smallest resolves streets."""
    max_cells: int = 12_000
    """Limit over all sizes. The photos of the sparsest cells move to the next size."""


@dataclass(frozen=True)
class VisitConfig:
    """Seasonality, and the classification of photographers as locals."""

    min_local_span_days: int = 30
    """A photographer whose photos in the destination span this long is a local."""
    min_best_month_photographers: int = 10
    """Photographers with dates needed to report best months."""
    min_best_month_ratio: float = 1.25
    """A best month has this many times the mean month's photographers."""
    max_best_months: int = 3
    """Best months reported per landmark."""
    year_outlier_share: float = 0.01
    """Trimmed at each end of a destination's years, so that wrong clocks do not extend them."""


@dataclass(frozen=True)
class EventConfig:
    """Detection of landmarks that are temporary events."""

    min_week_share: float = 0.75
    """Share of its photographers that an event draws in one week of the year."""
    min_background_ratio: int = 2
    """That share is this many times the same week's share in the rest of the destination."""
    max_p_value: float = 1e-4
    """Limit on the probability of a coincidence. A destination has hundreds of small landmarks."""


@dataclass(frozen=True)
class IdMatchingConfig:
    """Matching of a build's landmarks to the ids and the edits of earlier builds."""

    max_peak_shift_m: float = 15.0
    """A peak that moved by at most this keeps its id, unless its landmark has shrunk."""
    min_search_radius_m: float = 60.0
    """Otherwise photographers are counted within the old radius, or this if it is larger."""
    min_photographers: int = 2
    """Photographers needed within that radius; a single one may be a neighbour's outlier."""
    min_split_ratio: float = 2.0
    """An id leaves a shrunken peak for another in its radius with this many times the count."""
    max_shift_m: float = 40.0
    """An edit follows a peak this far without the evidence of a name."""
    max_named_shift_m: float = 100.0
    """An id, or an edit whose landmark kept its name, follows it this far or to the old radius."""
    unchanged_size_factor: float = 1.25
    """A stationary landmark keeps its id and edits if its size changed by at most this factor."""
    max_growth: float = 3.0
    """A landmark is much larger if its photographers grew by more than this factor..."""
    max_added_photographers: int = 5
    """...and by more than this number."""
    namesake_radius_m: float = 300.0
    """A landmark within this distance that has the target's name may be the target."""
    candidate_radius_m: float = 1000.0
    """A withheld edit is offered for moving to the nearest landmarks within this distance."""
    candidate_count: int = 3
    """The number of landmarks that are offered."""


@dataclass(frozen=True)
class LandmarkConfig:
    """All tunable values of `pipeline.landmarks`."""

    method: str = "field"
    """Either "field" (data field clustering) or "meanshift" (the paper's baseline)."""
    sigma_m: float | None = None
    """Kernel width σ. None selects it by minimum entropy."""
    sigma_degrees: float | None = None
    """Replaces `sigma_m`. Distances are then Euclidean in latitude and longitude."""
    random_sigma_search: RandomSigmaSearchConfig | None = None
    """Replaces `sigma_search` and the bounds in `clustering` with the search of Algorithm 1."""
    terms: TermConfig = TermConfig()
    precision: PrecisionConfig = PrecisionConfig()
    geotag_filter: GeotagFilterConfig = GeotagFilterConfig()
    sigma_search: SigmaSearchConfig = SigmaSearchConfig()
    clustering: ClusteringConfig = ClusteringConfig()
    merging: MergeConfig = MergeConfig()
    outlines: OutlineConfig = OutlineConfig()
    districts: DistrictConfig = DistrictConfig()
    density: DensityConfig = DensityConfig()
    visits: VisitConfig = VisitConfig()
    events: EventConfig = EventConfig()
    id_matching: IdMatchingConfig = IdMatchingConfig()
