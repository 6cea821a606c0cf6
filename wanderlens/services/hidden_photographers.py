"""Resolution of the edits that hide photographers, against the photos as they are now stored."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.core.photographers import list_hidden_aliases, resolve_identities
from pipeline.curation.edits import Edit, EditAction
from wanderlens.store.database import Connection
from wanderlens.store.photos import get_photos_by_key, read_credits


def expand_hidden_photographers(photos_db: Connection, edits: Sequence[Edit]) -> list[Edit]:
    """Repeat each of `edits` that hides a photographer for every id and spelling of that person."""
    photo_keys = [edit.value for edit in edits if edit.action is EditAction.HIDE_PHOTOGRAPHER]
    if not photo_keys:
        return list(edits)
    identities = resolve_identities(read_credits(photos_db))
    photos = get_photos_by_key(photos_db, photo_keys)
    expanded_edits = []
    for edit in edits:
        if edit.action is EditAction.HIDE_PHOTOGRAPHER:
            photographer = photos[edit.value]["photographer"] if edit.value in photos else None
            aliases = list_hidden_aliases(identities, edit.subject, photographer)
            expanded_edits += [replace(edit, subject=alias) for alias in aliases]
        else:
            expanded_edits.append(edit)
    return expanded_edits
