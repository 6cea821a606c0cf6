"""Tunable values of the sights stage. *Support* is a share of a cluster's photographers."""

from dataclasses import dataclass

from pipeline.tags.config import TagConfig


@dataclass(frozen=True)
class TypeInferenceConfig:
    """When tags and titles determine a place type that the name does not state."""

    support_factor: float = 0.5
    """A word for the type needs this × √(the cluster's photographers): 5 of 100."""
    min_lift: float = 3.0
    """Its support relative to that at all clusters, unless no cluster uses it more."""
    min_explained_share: float = 0.5
    """The share of those photographers who must name another sight of the type to discount it."""


@dataclass(frozen=True)
class RoleConfig:
    """Which clusters are sights, and which sight is the parent of each other cluster."""

    min_reference_support: float = 0.15
    """The support that a sight's name needs at a cluster to explain it."""
    max_view_distance_m: float = 1500.0
    """The longest distance from a cluster to a sight that its photographers name."""
    max_corner_distance_m: float = 120.0
    """Within this distance, the nearest sight explains an unnamed cluster without being named."""
    max_area_corner_distance_m: float = 250.0
    """The same for a sight that is a wide area, such as a park, or that has no name."""
    min_wide_area_minutes: int = 30
    """The typical visit from which an area counts as wide. A square or a street does not."""
    max_duplicate_distance_m: float = 800.0
    """Within this distance, two names with the same proper words denote one sight."""
    min_duplicate_ratio: float = 0.5
    """The relative photographers at which the more explicit of two such names is the sight's."""
    max_wordless_term_share: float = 0.1
    """The share of visits to clusters with a shared term below which a destination is wordless."""
    max_unnamed_sights: int = 60
    """Unnamed clusters that become sights in a wordless destination, or in one with no name."""
    min_unnamed_spacing_m: float = 400.0
    """The distance from such a cluster to every other sight."""


@dataclass(frozen=True)
class SeasonConfig:
    """When a tag explains a popular month."""

    max_off_season_ratio: float = 0.3
    """The share of a tag's photographers outside its best two consecutive months, relative to the
    share of all photographers outside them."""
    min_years: int = 2
    """The years in which several photographers must use it, so that it recurs."""
    min_support: float = 0.1
    """The share of the month's photographers who must use it."""


@dataclass(frozen=True)
class SightConfig:
    """All settings of the sights stage."""

    types: TypeInferenceConfig = TypeInferenceConfig()
    roles: RoleConfig = RoleConfig()
    seasons: SeasonConfig = SeasonConfig()
    fold_spots: bool = True
    """Whether clusters can be spots of a sight. Otherwise every cluster is a sight."""
    prune_topics: bool = True
    """Whether pages omit the topics that only repeat a name or a date."""
    visit_length_exponent: float = 0.25
    """A sight's score is multiplied by its type's visit minutes to this power, because photos
    overstate a bridge that everyone passes and understate a museum."""
    catalog_only_share: float = 0.5
    """The share of a cluster's photographers who count in the ranking if only a catalog names it.
    The others are passers-by."""
    gallery_size: int = TagConfig.gallery_size
    """The photos in the gallery of a sight that has spots."""
    max_town_distance_m: float = 3000.0
    """Within this distance, a sight with the name of a gazetteer town is that town."""
