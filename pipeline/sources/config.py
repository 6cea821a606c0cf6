"""The tunable values of the crawlers. Limits that a service imposes are constants of its client."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RetryConfig:
    """The delays after a failed or slow request."""

    max_attempts: int = 7
    """Attempts per request, including the first."""
    initial_delay_seconds: float = 1.0
    """The delay after the first failure. It doubles after each further one."""
    rate_limited_delay_seconds: float = 5.0
    """Replaces `initial_delay_seconds` after HTTP 429 without `Retry-After`."""
    max_delay_seconds: float = 900.0
    """A longer delay, usually from `Retry-After`, ends the crawl."""
    slow_response_seconds: float = 1.0
    """A Wikimedia request that takes longer is followed by `slow_response_delay_seconds`."""
    slow_response_delay_seconds: float = 5.0
    """The delay that Wikimedia's robot policy requires."""
    max_partial_search_attempts: int = 2
    """A box whose search times out this often is subdivided."""


@dataclass(frozen=True)
class FlickrCrawlConfig:
    max_partition_photos: int = 3_000
    """A larger partition is split. Totals are estimates, so this is well below the result limit."""
    stratum_count: int = 100
    """The approximate number of upload periods over which a budget is spread."""
    min_stratum_photos: int = 5
    """A partition whose quota is at most this is never split further for sampling."""
    random_day_count: int = 300
    """Days in the random-day sample, as in Eynard et al. (2012)."""
    photos_per_random_day: int = 10
    """Photos kept from each of those days."""


@dataclass(frozen=True)
class CommonsCrawlConfig:
    listed_files_per_photo: int = 5
    """Listing may stop at this multiple of the budget; a capital's million files take hours."""
    min_listed_files: int = 20_000
    """Listing never stops early with fewer files."""


@dataclass(frozen=True)
class WikipediaCrawlConfig:
    photo_radius_m: float = 150.0
    """Photographers within this distance of an article count towards fetching it."""
    max_articles_per_area: int = 1_000
    """The articles with the most photographers are kept."""
    max_summary_sentences: int = 3
    """An article's introduction is truncated to this many sentences."""
    max_summary_length: int = 700
    """The limit in characters."""


@dataclass(frozen=True)
class CrawlConfig:
    retry: RetryConfig = RetryConfig()
    flickr: FlickrCrawlConfig = FlickrCrawlConfig()
    commons: CommonsCrawlConfig = CommonsCrawlConfig()
    wikipedia: WikipediaCrawlConfig = WikipediaCrawlConfig()
