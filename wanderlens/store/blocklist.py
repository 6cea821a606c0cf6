"""The `forgotten` table: digests of the photos and photographers that imports skip."""

from collections.abc import Collection, Iterable
from enum import StrEnum

import polars as pl

from pipeline.core.photographers import normalize_name
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
lazy from pipeline.sources.photo_keys import compute_digest


class EntryType(StrEnum):
    """What a digest identifies. The value is prepended to the text before it is hashed."""

    PHOTO = ""
    """A photo key."""
    ID = "id\n"
    """A photographer's id."""
    NAME = "name\n"
    """A normalized name. It blocks the rows that have this name and no id."""
    UNLINKED_NAME = "unlinked name\n"
    """The normalized name of a photographer whose id is not known yet."""
    UNLINKED_PHOTO = "unlinked photo\n"
    """The key of a photo by such a photographer. A row with this key reveals their id."""


class Blocklist:
    """The entries of one photo database, which are read once."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._digests = {digest for (digest,) in db.execute("SELECT digest FROM forgotten")}

    def __bool__(self) -> bool:
        return bool(self._digests)

    def mark_listed(self, entry_type: EntryType, values: pl.Series) -> pl.Series:
        """Return whether each of `values` has an entry of `entry_type`."""
        distinct_values = values.drop_nulls().unique()
        listed = [value for value in distinct_values if self._contains(entry_type + value)]
        return values.is_in(listed).fill_null(False)

    def mark_listed_photographers(self, identities: pl.DataFrame) -> pl.Series:
        """Return whether each row of `identities`, from `resolve_identities`, is forgotten."""
        has_untyped_entry = [
            self._contains_untyped(photographer, is_id) or self._contains_untyped(author or "")
            for photographer, author, is_id in identities["photographer", "author", "is_id"].rows()
        ]
        return (
            pl.Series(has_untyped_entry, dtype=pl.Boolean)
            | self.mark_listed(EntryType.ID, identities["photographer"])
            | self.mark_listed(EntryType.NAME, identities["name_key"]) & ~identities["is_id"]
        )

    def contains_photographer(self, id_or_name: str) -> bool:
        """Return whether `id_or_name` is forgotten."""
        texts = EntryType.ID + id_or_name, EntryType.NAME + normalize_name(id_or_name)
        return any(map(self._contains, texts)) or self._contains_untyped(id_or_name)

    def add_entries(self, entry_type: EntryType, values: Iterable[str]) -> None:
        """Store an entry of `entry_type` for each of `values`."""
        kind = "photo" if entry_type is EntryType.PHOTO else "photographer"
        digests = {compute_digest(entry_type + value) for value in values}
        rows = [(kind, digest) for digest in digests]
        self._db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", rows)
        self._digests |= digests

    def remove_entries(self, entry_type: EntryType, values: Collection[str]) -> None:
        """Delete the entry of `entry_type` for each of `values`."""
        digests = {compute_digest(entry_type + value) for value in values}
        self._db.execute(
            f"DELETE FROM forgotten WHERE digest {IN_LIST}", [encode_list_parameter(digests)]
        )
        self._digests -= digests

    def _contains(self, text: str) -> bool:
        return compute_digest(text) in self._digests

    def _contains_untyped(self, text: str, is_id: bool = False) -> bool:
        """Match format 1, which hashed ids and names as spelled; try a name in the usual cases."""
        spellings = {text} if is_id else {text, text.lower(), text.upper(), text.title()}
        return any(map(self._contains, spellings))
