"""The tunable values of the catalog."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CoverageConfig:
    margin_cells: int = 3
    """A destination reads the catalog this many grid cells (about 1 km each) around its photos."""
    max_local_distance_m: float = 10_000.0
    """A place belongs to the destination with the nearest photos, if they are this close."""
    max_uncut_file_bytes: int = 20_000_000
    """A larger OpenStreetMap file is cut to `margin_cells` around the photos."""


@dataclass(frozen=True)
class NotabilityConfig:
    """Notability is the interest of a place's tags, scaled by its fame. All range from 0 to 1."""

    unknown_place_factor: float = 0.4
    """The scale at a fame of 0."""
    wikidata_fame: float = 0.3
    wikipedia_fame: float = 0.5
    max_language_count: int = 60
    """Fame grows with the logarithm of the number of sitelinks or translations, up to this."""
    fame_interest: float = 0.5
    """The interest that a fame of 1 gives a place whatever its tags."""
    listed_interest: float = 0.6
    """The minimum interest of a place in an operator's list."""


@dataclass(frozen=True)
class UnitingConfig:
    max_same_name_distance_m: float = 150.0
    """Records with equivalent names are one place if their geometries are this close."""
    max_similar_name_distance_m: float = 60.0
    """The same for similar names, if one of the records is from an operator's list."""
    min_name_similarity: float = 0.75
    max_same_item_distance_m: float = 1_000.0
    """The same for records with one Wikidata id. Copies of an artwork can share one."""


@dataclass(frozen=True)
class MatchingConfig:
    """The score of a cluster and a place is their word evidence times their proximity."""

    min_name_similarity: float = 0.6
    """A named cluster only matches a place with a name that is this similar."""
    view_distance_m: float = 400.0
    """The distance at which proximity reaches 0, if the names identify one object."""
    area_distance_m: float = 1_500.0
    """Replaces `view_distance_m` for an area that the catalog gives as a point."""
    adjacent_distance_m: float = 75.0
    """Replaces `view_distance_m` if the names could denote neighbours: a square and its station."""
    mention_distance_m: float = 150.0
    """Replaces `view_distance_m` for an unnamed cluster in which some name the place."""
    wordless_distance_m: float = 30.0
    """Replaces `view_distance_m` if nobody in the cluster names the place."""
    min_mention_support: float = 0.08
    """The share of an unnamed cluster's photographers that must name a place to match by words."""
    min_candidate_notability: float = 0.15
    """A place that is less notable can only match a cluster that already has its name."""
    min_wordless_notability: float = 0.2
    """The same for a place that does not contain the cluster, and that nobody there names."""
    min_station_notability: float = 0.3
    """A station that is less notable only matches a name that states its type."""
    max_added_words: int = 2
    """A catalog name that adds more words does not replace the photographers' name."""
    curator_name_weight: float = 3.0
    """The weight of a match with a curator's name, which adds to that with the replaced name."""
    bare_name_weight: float = 0.4
    """The weight of a mention without the place type: "Bartholdi" for "Fontaine Bartholdi"."""


@dataclass(frozen=True)
class PlaceSightConfig:
    """Which places with no cluster are sights, how they rank, and the outlines of places."""

    min_notability: float = 0.3
    photographers_per_mention: float = 5.0
    """About one in this many of a sight's photographers names it."""
    notability_share: float = 0.05
    """A notability of 1 is worth this share of the busiest cluster's photographers."""
    outline_margin_m: float = 3.0
    """Gives the outline of a line an area, and admits the clusters on a place's edge."""


@dataclass(frozen=True)
class CatalogConfig:
    coverage: CoverageConfig = CoverageConfig()
    notability: NotabilityConfig = NotabilityConfig()
    uniting: UnitingConfig = UnitingConfig()
    matching: MatchingConfig = MatchingConfig()
    sights: PlaceSightConfig = PlaceSightConfig()
