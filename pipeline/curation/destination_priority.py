"""The order in which curators review destinations."""

from collections.abc import Iterable
from typing import NamedTuple


class ReviewSummary(NamedTuple):
    """A destination, with the problems among its top-ranked landmarks."""

    slug: str
    name: str
    country: str | None
    photographer_count: int
    weak_name_count: int
    weak_name_photographer_count: int
    """Summed over the landmarks with a weak name."""
    dominated_count: int
    """The landmarks whose photos are mostly by one photographer."""


def sort_by_review_priority(summaries: Iterable[ReviewSummary]) -> list[ReviewSummary]:
    """Sort `summaries` by the popularity of their weakly named landmarks, and then by size."""
    return sorted(
        summaries,
        key=lambda each: (-each.weak_name_photographer_count, -each.photographer_count, each.slug),
    )
