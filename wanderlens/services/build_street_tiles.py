"""The inputs of street tiles. A rebuild for new photos or edits keeps a destination's tiles."""

from collections.abc import Iterable

from pipeline.config import BuildConfig
from wanderlens.services.build_plan import DestinationPlan
from wanderlens.services.fingerprints import compute_config_fingerprint, compute_fingerprint
from wanderlens.store.catalog import read_catalog_revisions
from wanderlens.store.database import Connection


def fingerprint_street_tiles(
    photos_db: Connection, plans: Iterable[DestinationPlan], config: BuildConfig
) -> dict[str, str]:
    """Map the slug of each of `plans` that has a catalog to a hash of its tiles' inputs."""
    config_fingerprint = compute_config_fingerprint(config)
    return {
        plan.slug: compute_fingerprint(
            config_fingerprint,
            (plan.destination.lat, plan.destination.lon),  # The centre of the projection.
            read_catalog_revisions(photos_db, plan.catalog_cells),
        )
        for plan in plans
        if len(plan.catalog_cells)
    }
