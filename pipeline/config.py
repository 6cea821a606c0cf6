"""The tunable values of a build. Imports no numerical library, so `status` starts quickly."""

from dataclasses import dataclass

from pipeline.catalog.config import CatalogConfig
from pipeline.destinations.config import DestinationConfig
from pipeline.itinerary.config import ItineraryConfig
from pipeline.landmarks.config import LandmarkConfig
from pipeline.naming.config import NamingConfig
from pipeline.recommend.config import RecommendConfig
from pipeline.routing.config import RoutingConfig
from pipeline.sights.config import SightConfig
from pipeline.similarity.config import SimilarityConfig
from pipeline.street_map.config import StreetMapConfig
from pipeline.tags.config import TagConfig


@dataclass(frozen=True)
class RecordConfig:
    """Sizes and weights of the records that pages read."""

    summary_tag_count: int = 8
    """Tag labels stored with a landmark or destination for display in lists."""
    indexed_tag_count: int = 16
    """Tags per landmark that are indexed for the tag pages."""
    highlight_count: int = 3
    """Top landmarks that represent a destination or district."""
    max_district_count: int = 40
    """Districts listed on a destination's page."""
    theme_size_exponent: float = 0.75
    """Normalizes a theme's score by the destination's size: 0 ranks by amount, 1 by share."""


@dataclass(frozen=True)
class BuildConfig:
    """Every input of a build other than the photos, the catalog, the articles and the edits."""

    trip_gap_hours: float = 8.0
    """The gap ΔT between a photographer's consecutive photos that ends a trip."""
    landmarks: LandmarkConfig = LandmarkConfig()
    tags: TagConfig = TagConfig()
    catalog: CatalogConfig = CatalogConfig()
    naming: NamingConfig = NamingConfig()
    sights: SightConfig = SightConfig()
    destinations: DestinationConfig = DestinationConfig()
    similarity: SimilarityConfig = SimilarityConfig()
    recommend: RecommendConfig = RecommendConfig()
    routing: RoutingConfig = RoutingConfig()
    street_map: StreetMapConfig = StreetMapConfig()
    itinerary: ItineraryConfig = ItineraryConfig()
    records: RecordConfig = RecordConfig()
