"""Selection of the built destinations on which recommendations and walks are evaluated."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.config import BuildConfig
from wanderlens.services.prerequisites import require_guide
from wanderlens.settings import Settings
from wanderlens.store.artifacts import DestinationSnapshot, load_destination_snapshot
from wanderlens.store.build_settings import load_build_config
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.destination_queries import list_largest_destinations


def load_requested_destinations(
    settings: Settings, benchmark_directory: Path | None, slugs: tuple[str, ...]
) -> Iterator[tuple[str, DestinationSnapshot]]:
    """Yield the report label and the sights of each destination in `slugs`.

    With neither `slugs` nor a `benchmark_directory`, yield the largest destination.
    """
    if benchmark_directory and not slugs:
        return
    collection = require_guide(settings)
    if not slugs:
        with collection.guide.open_read_transaction() as db:
            slugs = (list_largest_destinations(db, 1)[0].slug,)
    for slug in dict.fromkeys(slugs):
        label = f"{slug} (simulated)" if collection.simulated else slug
        yield label, load_destination_snapshot(collection, slug).select_sights()


def load_evaluation_config(settings: Settings) -> BuildConfig:
    """Return the active collection's build configuration, with the overrides in `settings`."""
    collection = DataDirectory(settings.data).get_active_collection()
    return load_build_config(collection, settings.build_changes)
