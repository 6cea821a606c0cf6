"""The simulate use case: stores simulated photos with the catalog of their sights."""

from datetime import UTC, datetime

import polars as pl

from pipeline.catalog.readers.records import CatalogContent, build_place_table
from pipeline.core.progress import ProgressCallback
from pipeline.simulation import Simulation
from wanderlens.services.import_places import replace_place_source
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.photos import replace_photos
from wanderlens.store.place_sources import PlaceSource

SOURCE_NAME = "simulation"


def store_simulation(
    data_directory: DataDirectory, simulation: Simulation, progress: ProgressCallback
) -> None:
    """Replace the simulated photos and places in `data_directory`, in one transaction."""
    imported_at = datetime.now(UTC).isoformat(timespec="seconds")
    source = PlaceSource(SOURCE_NAME, path="", fingerprint="", imported_at=imported_at)
    data_directory.simulated.apply_migrations()
    with data_directory.simulated.photos.open_write_transaction() as db:
        replace_photos(db, (batch.photos for batch in simulation.generate_batches(progress)))
        replace_place_source(db, source, CatalogContent(_build_places(simulation)))


def _build_places(simulation: Simulation) -> pl.DataFrame:
    """Convert the real sights to `PLACE_SCHEMA`. Synthetic ones have no description."""
    english_name = pl.struct(en="name").struct.json_encode()
    places = simulation.sights.drop_nulls("description").select(
        "lat",
        "lon",
        "description",
        external_id=pl.format("simulated/{}/{}", "destination", "name"),
        name=pl.coalesce("local_name", "name"),
        names=pl.when(pl.col("local_name").is_not_null()).then(english_name),
        type_text="place_type",
        is_listed=True,
    )
    return build_place_table(places.to_dicts())
