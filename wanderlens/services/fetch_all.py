"""The use case of fetching from every service, of which any may fail."""

from collections.abc import Callable
from functools import partial

from pipeline.core.errors import UserError
from wanderlens.services.fetch import Fetcher
from wanderlens.services.fetch_osm import OsmFetcher


def fetch_from_all_services(fetcher: Fetcher, osm_fetcher: OsmFetcher, budget: int) -> list[str]:
    """Fetch up to `budget` photos per area, then places and their details.

    Return the names of the stages that failed; each error goes to `fetcher.callbacks.on_notice`.
    If there are no photos after the first stage, raise `UserError`, because no guide can be built.
    """
    stages: dict[str, Callable[[], None]] = {
        "Commons photos": partial(fetcher.fetch_commons_photos, budget),
        "OpenStreetMap": osm_fetcher.fetch_sources,
        "Wikidata": fetcher.fetch_wikidata_items,
        "images of places": fetcher.fetch_place_images,
        "Wikipedia": fetcher.fetch_wikipedia_articles,
    }
    failed_stages = []
    for name, run_stage in stages.items():
        try:
            run_stage()
        except UserError as error:
            if not fetcher.collection.has_photos():
                raise
            fetcher.callbacks.on_notice(f"Continuing without {name}: {error}")
            failed_stages.append(name)
        fetcher.require_photos()
    return failed_stages
