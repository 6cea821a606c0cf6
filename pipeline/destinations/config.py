"""Tunable values of destination detection. See docs/methods/destinations.md."""

from dataclasses import dataclass
from typing import NamedTuple


class ListedDestination(NamedTuple):
    """A destination that the operator defines: the photos within `radius_km` of a centre."""

    name: str
    lat: float
    lon: float
    radius_km: float


@dataclass(frozen=True)
class TermCountConfig:
    """Parameters of the sample of tags and title phrases of each cell cluster."""

    max_photographers: int = 100
    """Photographers sampled per cluster; a share then has a standard error of at most 0.05."""
    max_photos_per_photographer: int = 4
    """Distinct captions sampled per photographer and cluster."""
    max_phrase_words: int = 4
    """The length of the longest title n-gram, as in "Santa Maria di Leuca"."""
    max_terms: int = 30
    """The most frequent terms that are kept per cluster."""


@dataclass(frozen=True)
class TownMatchingConfig:
    """Parameters of the circular town model, and of matching cell clusters to towns."""

    core_radius_scale_m: float = 85
    """The core radius over ∛population: 1.5 km for 5,000 inhabitants, 7 km for 500,000."""
    centre_radii: float = 0.5
    """The extent of a town's centre, in core radii."""
    fringe_radii: float = 1.5
    """The extent of a town's fringe, in core radii."""
    outskirts_radii: float = 2.5
    """The extent of a town's outskirts, in core radii."""
    name_margin_m: float = 5_000
    """The distance beyond its outskirts within which a town's name still refers to it."""
    min_population: int = 500
    """The population assumed where the gazetteer lists less, or none."""
    min_city_population: int = 50_000
    """The population from which a town is a city."""
    min_metropolis_population: int = 1_000_000
    """The population from which a city has `metropolis_fringe_weight`."""
    metropolis_fringe_weight: float = 0.01
    """A metropolis's weight in its fringe; its listed centre can be far off, as Dubai's is."""
    name_pseudocount: int = 5
    """Added to a town's name count in its prominence, because most towns have a few names."""
    max_enclave_population_ratio: float = 0.01
    """Borders are ignored up to this ratio: the Vatican is in Rome, but Kehl not in Strasbourg."""
    town_search_radius_m: float = 8_000
    """Covers the outskirts of the largest town that is not a city."""
    city_search_radius_m: float = 60_000
    """Covers the outskirts of the largest city."""
    min_name_share: float = 0.1
    """The share of a cluster's photographers who must use a town's name for it to match."""
    district_discount: float = 0.25
    """The weight of a district's name inside a city, where photographers use both names."""


@dataclass(frozen=True)
class DestinationNamingConfig:
    """Parameters of the choice of a destination's name and centre."""

    min_term_share: float = 0.2
    """The share of a cluster's photographers who must use a term for it to be the name."""
    min_tag_only_share: float = 0.5
    """The same for a term that is in no title, so that its capitalization is unknown."""
    min_village_term_share: float = 0.5
    """The same for a cluster inside a village's core."""
    min_term_to_town_ratio: float = 2
    """A term's count over that of a town's name: Stonehenge, but Granada and not Alhambra."""
    min_urban_population: int = 10_000
    """No term names a cluster in a town of this size, where the top term names a landmark."""
    min_candidate_ratio: float = 2 / 3
    """A candidate's count over the top term's: "Acadia" competes with "Jordan Pond"."""
    min_full_name_ratio: float = 0.7
    """A phrase's count over that of the term that it extends: "Hoover Dam" for "Hoover"."""
    min_alias_ratio: float = 2
    """An alternate name's count over that of the town's primary name, to replace it."""
    max_renamed_population: int = 50_000
    """Towns of this size keep their primary name, which is already the one that visitors use."""
    max_near_distance_m: float = 50_000
    """An unnamed destination is "Near" its nearest town up to here, and "Beyond" it after."""
    max_context_distance_m: float = 500_000
    """Beyond this, as in Antarctica, the nearest town gives no country, region or time zone."""
    max_centre_offset_m: float = 8_000
    """A town's listed centre is replaced if it is farther than this from the main cluster."""
    centre_decimals: int = 3
    """A centre from photos is rounded to about 100 m, so that it reveals no single geotag."""


@dataclass(frozen=True)
class ClusterMergingConfig:
    """Parameters of merging cell clusters into destinations."""

    same_name_radius_m: float = 60_000
    """Clusters named by one term merge within this distance, the extent of a national park."""
    neighbor_radius_m: float = 15_000
    """A minor group can merge into a larger one within this distance."""
    max_minor_weight_ratio: float = 0.1
    """A group is minor below this share of its neighbour's weight."""
    min_mention_ratio: float = 0.2
    """The count of a neighbour's name over that of the cluster's own name, to merge into it."""
    max_village_population: int = 5_000
    """A town of this size merges only as a suburb."""
    min_own_name_share: float = 1 / 3
    """A suburb stays separate if this share of its photographers use its own name."""
    min_independent_population: int = 20_000
    """A suburb of this size also stays separate if it meets one of the next two thresholds."""
    min_independent_name_count: int = 15
    """Its names in the gazetteer; this applies only beyond the city's fringe."""
    min_independent_weight_ratio: float = 0.05
    """Its weight over the city's."""


@dataclass(frozen=True)
class DestinationConfig:
    """All tunable values of destination detection."""

    listed: tuple[ListedDestination, ...] = ()
    """A fixed list of destinations. If it is empty, destinations are detected."""
    peak_radius_m: float = 2_000
    """A cell is the peak of a cluster if it is the densest cell within this distance."""
    terms: TermCountConfig = TermCountConfig()
    towns: TownMatchingConfig = TownMatchingConfig()
    naming: DestinationNamingConfig = DestinationNamingConfig()
    merging: ClusterMergingConfig = ClusterMergingConfig()
