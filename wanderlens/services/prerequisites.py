"""The checks and upgrades that must precede the use of a collection."""

from pipeline.build_settings import BuildChanges
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback, ignore_progress
from wanderlens.settings import Settings
from wanderlens.store.build_status import is_guide_format_outdated
from wanderlens.store.data_directory import Collection, DataDirectory
from wanderlens.store.database import Connection
lazy from wanderlens.services.build import build_collection
lazy from wanderlens.store.destination_queries import find_destination, list_largest_destinations

NO_PHOTOS_MESSAGE = "There are no photos yet; add some with `import`, `fetch` or `sample`."


def require_photos(settings: Settings) -> Collection:
    """Return the active collection, migrated. Raise `UserError` if it has no photos."""
    collection = DataDirectory(settings.data).get_active_collection()
    if not collection.has_photos():
        raise UserError(NO_PHOTOS_MESSAGE)
    collection.apply_migrations()
    return collection


def require_guide(settings: Settings, progress: ProgressCallback = ignore_progress) -> Collection:
    """Return the active collection with a readable guide. Raise `UserError` if it has none."""
    collection = require_photos(settings)
    upgrade_collection(collection, settings.build_changes, progress)
    with collection.guide.open_read_transaction() as db:
        if not list_largest_destinations(db, limit=1):
            raise UserError("There is no guide yet; run `wanderlens build`.")
    return collection


def upgrade_collection(
    collection: Collection, changes: BuildChanges, progress: ProgressCallback = ignore_progress
) -> None:
    """Migrate `collection`, and rebuild its guide with `changes` if its format is outdated.

    A guide that is only stale remains readable, so it is not rebuilt.
    """
    collection.apply_migrations()
    with collection.guide.open_read_transaction() as db:
        is_outdated = is_guide_format_outdated(db)
    if is_outdated:
        progress("Upgrading the guide's storage format", 0, None)
        build_collection(collection, changes, progress)


def resolve_slug(db: Connection, slug: str) -> str:
    """Return the current slug that `slug` leads to. Raise `UserError` if it is unknown."""
    if destination := find_destination(db, slug):
        return destination.slug
    [example] = list_largest_destinations(db, limit=1)
    raise UserError(f"Unknown destination {slug!r}; specify a slug such as {example.slug!r}.")
