"""The search tables: normalized terms in a B-tree, and names in an FTS5 index."""

import zlib
from collections.abc import Iterable, Sequence

from pipeline.search.scoring import TermGroup
from pipeline.search.words import format_facet
from wanderlens.store.database import IN_LIST, Connection, Row, encode_list_parameter

MAX_SHORT_PREFIX_LENGTH = 3
"""A prefix this short matches so many terms that scanning in weight order beats sorting."""
MAX_CODE_POINT = "\U0010ffff"
DESTINATION_FACET = format_facet("role", "destination")
"""Marks the displayed name of each destination."""
ID_BITS = 32
SLUG_HASH_BITS = 11
WEIGHT_BITS = 18
INDEX_ROW_ID_SQL = f"""(
    ((2 * (landmark NOT NULL) + is_alias << {WEIGHT_BITS}) + max({2**WEIGHT_BITS - 1} - weight, 0)
        << {SLUG_HASH_BITS}) + hash_slug(destination) << {ID_BITS}
) + id"""
"""The row id in `search_index` of a row of `search_names`.

FTS5 returns matches by row id, so a query stops at its limit however many names match. The order
is destinations first, then displayed names, then descending weight. The slug's hash breaks ties
independently of the build history, and the last bits are the name's id.
"""


def find_terms_by_prefix(db: Connection, kind: str, prefix: str, limit: int) -> list[Row]:
    """Return the `term`, `target` and `weight` of the top `limit` terms that start with `prefix`.

    `kind` is "destination" or "tag". `prefix` must have at least two characters.
    """
    index_name = "terms_by_weight" if len(prefix) <= MAX_SHORT_PREFIX_LENGTH else "terms_in_order"
    return db.execute(
        f"""SELECT term, target, weight FROM search_terms INDEXED BY {index_name}
        WHERE kind = ? AND substr(term, 1, 2) = ? AND term BETWEEN ? AND ?
        ORDER BY weight DESC, term LIMIT ?""",
        [kind, prefix[:2], prefix, prefix + MAX_CODE_POINT, limit],
    ).fetchall()


def find_exact_terms(db: Connection, kind: str, terms: Iterable[str], limit: int) -> list[Row]:
    """Return the `term`, `target` and `weight` of the top `limit` rows of `kind` among `terms`."""
    return db.execute(
        f"""SELECT term, target, weight FROM search_terms INDEXED BY terms_in_order
        WHERE kind = ? AND term {IN_LIST}
        ORDER BY weight DESC, term LIMIT ?""",
        [kind, encode_list_parameter(terms), limit],
    ).fetchall()


def list_adjacent_terms(db: Connection, key: str) -> list[str]:
    """Return the terms of any kind that sort immediately before and after `key`."""
    sql = """SELECT max(term) FROM search_terms WHERE term < ?1
        UNION ALL SELECT min(term) FROM search_terms WHERE term >= ?1"""
    return [term for (term,) in db.execute(sql, [key]) if term]


def select_known_terms(db: Connection, terms: Iterable[str]) -> list[str]:
    """Return those of `terms` that are a word of a name, a destination's key or a tag."""
    sql = """SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM search_terms WHERE term = value) ORDER BY value"""
    return [term for (term,) in db.execute(sql, [encode_list_parameter(terms)])]


def find_names_by_facets(
    db: Connection, facet_groups: Iterable[Iterable[str]], limit: int
) -> list[Row]:
    """Return the `limit` weightiest `search_names` with a facet from each of `facet_groups`."""
    return _select_names(db, [_join_alternatives(group) for group in facet_groups], limit)


def find_names_by_terms(
    db: Connection,
    alternatives: Iterable[Sequence[TermGroup]],
    facet_groups: Iterable[Iterable[str]],
    limit: int,
) -> list[Row]:
    """Apply `find_names_by_facets` to the names that match all groups of one of `alternatives`."""
    conjunctions = [
        " AND ".join(_join_alternatives(terms, prefix) for prefix, terms in groups)
        for groups in alternatives
    ]
    conditions = [f"({' OR '.join(conjunctions)})", *map(_join_alternatives, facet_groups)]
    return _select_names(db, conditions, limit)


def find_covering_destinations(db: Connection, geonameids: Iterable[int]) -> dict[int, str]:
    """Map each of `geonameids` that is inside a guide to the slug with most photographers there."""
    sql = f"""SELECT geonameid, destination FROM destination_towns WHERE geonameid {IN_LIST}
        ORDER BY photographers, destination"""
    return dict(map(tuple, db.execute(sql, [encode_list_parameter(geonameids)])))


def is_town_covered(db: Connection, slug: str, geonameid: int) -> bool:
    """Return whether the guide of `slug` covers the town `geonameid`."""
    sql = "SELECT 1 FROM destination_towns WHERE destination = ? AND geonameid = ?"
    return db.execute(sql, [slug, geonameid]).fetchone() is not None


def index_names(db: Connection, slugs: Iterable[str]) -> None:
    """Add the `search_names` of the destinations `slugs` to the index."""
    _write_index_rows(db, slugs, command=None)


def unindex_names(db: Connection, slugs: Iterable[str]) -> None:
    """Remove the `search_names` of the destinations `slugs`, which must be indexed."""
    _write_index_rows(db, slugs, command="delete")


def clear_name_index(db: Connection) -> None:
    """Remove all names from the index."""
    db.execute("INSERT INTO search_index (search_index) VALUES ('delete-all')")


def compact_name_index(db: Connection) -> None:
    """Merge the index into one segment, which erases the terms of removed names."""
    db.execute("INSERT INTO search_index (search_index) VALUES ('optimize')")


def _write_index_rows(db: Connection, slugs: Iterable[str], command: str | None) -> None:
    """Apply an FTS5 `command`. A contentless table needs a row's terms to delete it."""
    db.create_function("hash_slug", 1, lambda slug: zlib.crc32(slug.encode()) % 2**SLUG_HASH_BITS)
    db.execute(
        f"""INSERT INTO search_index (search_index, rowid, terms)
        SELECT ?, {INDEX_ROW_ID_SQL} AS position,
            terms || ' ' || facets || ' ' || ? || lower(hex(destination))
                || iif(landmark IS NULL AND NOT is_alias, ' ' || ?, '')
        FROM search_names WHERE destination {IN_LIST} ORDER BY position""",
        [command, format_facet("destination"), DESTINATION_FACET, encode_list_parameter(slugs)],
    )


def _join_alternatives(terms: Iterable[str], prefix: str = "") -> str:
    """Quote normalized `terms`, which contain no quotation mark, as an FTS5 disjunction."""
    alternatives = [f'"{term}"' for term in terms] + ([f'"{prefix}"*'] if prefix else [])
    return f"({' OR '.join(alternatives)})"


def _select_names(db: Connection, conditions: Iterable[str], limit: int) -> list[Row]:
    return db.execute(
        f"""SELECT destination, landmark, name, is_alias, weight, words, facets FROM search_index
        CROSS JOIN search_names ON id = search_index.rowid & {2**ID_BITS - 1}
        WHERE search_index MATCH ? ORDER BY search_index.rowid LIMIT ?""",
        [" AND ".join(conditions), limit],
    ).fetchall()
