"""The tunable values of the catalog's crawlers."""

from dataclasses import dataclass

from pipeline.sources.config import RetryConfig


@dataclass(frozen=True)
class OverpassConfig:
    retry: RetryConfig = RetryConfig(
        max_attempts=3, initial_delay_seconds=30, rate_limited_delay_seconds=30
    )
    """The public server's operator asks for at least 30 s after a refusal."""
    query_timeout_seconds: int = 120
    """Declared in the query. The server admits a query more readily if it declares less."""
    query_memory_bytes: int = 256 * 2**20
    """Declared in the query."""
    max_split_depth: int = 4
    """A box whose query exceeds either limit is bisected, at most this often."""
    max_area_km2: float = 1_000
    """The limit per command, since the public server allows about 1 GB a day."""


@dataclass(frozen=True)
class WikidataConfig:
    label_languages: tuple[str, ...] = (
        *("mul", "en", "fr", "de", "es", "it", "nl", "pt", "pl", "ru", "zh", "ja", "ko"),
    )
    """Kept in addition to Wikipedia's language. Many proper names have only a `mul` label."""
    max_items_per_area: int = 2_000
    """The items with the most photographers within `photo_radius_m` are fetched."""
    photo_radius_m: float = 150.0


@dataclass(frozen=True)
class CatalogCrawlConfig:
    overpass: OverpassConfig = OverpassConfig()
    wikidata: WikidataConfig = WikidataConfig()
    max_index_age_days: float = 30
    """An older copy of a provider's list of extracts is downloaded again."""
