"""Permanent removal of photos and photographers from a collection."""

import unicodedata
from collections.abc import Iterable, Sequence

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.photographers import find_identities, resolve_identities
from pipeline.core.progress import ProgressCallback
from pipeline.sources.photo_keys import list_candidate_keys
from wanderlens.services.build import build_collection
from wanderlens.store import photo_deletion, search_index
from wanderlens.store.blocklist import Blocklist, EntryType
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
from wanderlens.store.edits import erase_edit_subjects, list_hidden_photographers
from wanderlens.store.photos import delete_photos, read_credits

MAX_LISTED_MATCHES = 10


def forget_photos(
    collection: Collection, ids_or_urls: Iterable[str], photographer_names: Sequence[str]
) -> int:
    """Delete and blocklist the given photos and photographers; return the deleted photo count.

    Raise `UserError`, and delete nothing, if any argument is unknown or ambiguous. The guide and
    the files keep traces of the photos until `purge_forgotten_photos` runs.
    """
    collection.apply_migrations()
    with collection.photos.open_write_transaction() as db:
        keys = [key for text in ids_or_urls for key in _resolve_photo(db, text.strip())]
        photographers = _resolve_photographers(db, photographer_names)
        deleted_keys = [
            key
            for aliases in photographers
            for key in photo_deletion.delete_photographer(db, aliases)
        ]
        deleted_keys += delete_photos(db, keys, [])
    with collection.people.open_write_transaction() as db:
        erase_edit_subjects(db, [*deleted_keys, *_list_hidden_subjects(db, photographers)])
    return len(deleted_keys)


def purge_forgotten_photos(collection: Collection, progress: ProgressCallback) -> None:
    """Rebuild the guide of `collection`, then erase the deleted rows from every database file."""
    build_collection(collection, progress=progress)
    progress("Erasing deleted bytes", 0, None)
    with collection.guide.open_write_transaction() as db:
        search_index.compact_name_index(db)
    for database in collection.databases:
        photo_deletion.erase_deleted_rows(database)


def _resolve_photo(db: Connection, id_or_url: str) -> list[str]:
    """Return the one key that `id_or_url` identifies, or none if it is already forgotten."""
    candidate_keys = list_candidate_keys(id_or_url)
    keys = photo_deletion.find_photo_keys(db, candidate_keys, id_or_url)
    _require_unambiguous(id_or_url, keys)
    if not keys and not Blocklist(db).mark_listed(EntryType.PHOTO, pl.Series(candidate_keys)).any():
        raise UserError(f"No photo has the id or URL {id_or_url!r}; copy the URL of its page.")
    return keys


def _resolve_photographers(db: Connection, names: Sequence[str]) -> list[pl.DataFrame]:
    """Return the rows of `resolve_identities` for each of `names` that is not already forgotten."""
    if not names:
        return []
    identities, photographers = resolve_identities(read_credits(db)), []
    for name in names:
        name = unicodedata.normalize("NFC", name.strip())  # Imports store ids in NFC.
        matches = find_identities(identities, name)
        _require_unambiguous(name, matches)
        if not matches and not Blocklist(db).contains_photographer(name):
            raise UserError(f"Unknown photographer {name!r}; specify the name as it is credited.")
        photographers += [identities.filter(identity=identity) for identity in matches]
    return photographers


def _list_hidden_subjects(people_db: Connection, photographers: list[pl.DataFrame]) -> list[str]:
    """List the ids and names under which curators have hidden any of `photographers`."""
    subjects = list_hidden_photographers(people_db)
    return [
        subject
        for aliases in photographers
        for subject in subjects
        if find_identities(aliases.filter(pl.col("id_count") <= 1), subject)
        or subject in aliases["photographer"]
    ]


def _require_unambiguous(argument: str, matches: list[str]) -> None:
    if len(matches) > 1:
        choices = " or ".join(matches[:MAX_LISTED_MATCHES])
        raise UserError(f"{argument!r} is ambiguous; specify {choices}.")
