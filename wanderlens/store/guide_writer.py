"""Storage of a build's results in the guide."""

import json
from collections.abc import Iterable

import polars as pl

from pipeline.guide import DestinationGuide
from wanderlens.store.database import IN_LIST, Connection, encode_list_parameter
from wanderlens.store.dataframe_io import insert_frame, serialize_frame
from wanderlens.store.edit_placements import save_placements
from wanderlens.store.identifiers import save_landmark_ids
from wanderlens.store.similarity.profiles import save_profile


def read_destination_fingerprints(db: Connection) -> dict[str, str]:
    """Map each destination's slug to the fingerprint of its inputs."""
    sql = "SELECT json_group_object(slug, fingerprint) FROM destinations"  # Faster than rows.
    return dict(json.loads(db.execute(sql).fetchone()[0]))


def delete_destinations(db: Connection, slugs: Iterable[str]) -> None:
    """Delete the destinations `slugs` and their dependent rows. Issued ids and slugs remain."""
    db.executemany("DELETE FROM destinations WHERE slug = ?", [[slug] for slug in slugs])


def save_guide(
    db: Connection, slug: str, fingerprint: str, area_artifact: bytes, guide: DestinationGuide
) -> None:
    """Insert `guide` as the destination `slug`."""
    _insert_destination(db, slug, fingerprint, guide)
    landmarks = guide.landmarks

    def replace_ranks_with_ids(table: pl.DataFrame) -> pl.DataFrame:
        landmark_ids = landmarks["id"][table["landmark_rank"]].alias("landmark_id")
        return table.drop("landmark_rank").hstack([landmark_ids])

    save_landmark_ids(db, guide.id_rows)
    save_placements(db, slug, guide.placements)
    save_profile(db, slug, guide.destination, guide.profile, landmarks["id"])
    if landmarks.height:
        rows = landmarks.with_columns(parent_id=pl.col("id").gather("parent_rank"))
        insert_frame(
            db, "landmarks", _add_constants(rows.drop("details", "parent_rank"), destination=slug)
        )
        insert_frame(db, "landmark_details", landmarks.select("details", landmark_id="id"))
        insert_frame(db, "landmark_tags", replace_ranks_with_ids(guide.landmark_tags))
    tables = {
        "destination_tags": guide.destination_tags,
        "destination_concepts": guide.destination_concepts,
        "destination_themes": guide.themes,
        "search_names": replace_ranks_with_ids(guide.search_rows.names),
        "search_terms": _add_constants(guide.search_rows.terms, target=slug),
        "destination_towns": guide.search_rows.towns,
    }
    for table_name, rows in tables.items():
        insert_frame(db, table_name, _add_constants(rows, destination=slug))
    db.executemany(
        "INSERT INTO artifacts VALUES (?, ?, ?)",
        [
            (slug, name, content if isinstance(content, bytes) else serialize_frame(content))
            for name, content in [*guide.artifacts.items(), ("area", area_artifact)]
        ],
    )


def read_destination_tags(db: Connection, slugs: Iterable[str]) -> set[tuple[str, str, int, str]]:
    """Return the rows of the destinations `slugs` that `index_tags` reads, each led by its tag."""
    sql = f"""SELECT tag, label, photographers, destination FROM destination_tags
        WHERE destination {IN_LIST}"""
    return set(map(tuple, db.execute(sql, [encode_list_parameter(slugs)])))


def index_tags(db: Connection, tags: set[str]) -> None:
    """Rewrite the search terms of `tags`, each labelled as in the destination that uses it most."""
    parameters = [encode_list_parameter(sorted(tags))]
    db.execute(f"DELETE FROM search_terms WHERE kind = 'tag' AND term {IN_LIST}", parameters)
    db.execute(
        f"""INSERT INTO search_terms (kind, term, target, weight)
        SELECT 'tag', tag, (
            SELECT label FROM destination_tags WHERE tag = used.tag
            ORDER BY photographers DESC LIMIT 1
        ), sum(photographers)
        FROM destination_tags AS used WHERE tag {IN_LIST} GROUP BY tag""",
        parameters,
    )


def _add_constants(table: pl.DataFrame, **values: str) -> pl.DataFrame:
    """Add a column for each of `values`, without the fixed cost of a Polars query."""
    return table.hstack(
        [pl.Series(name, [text] * table.height, pl.String) for name, text in values.items()]
    )


def _insert_destination(
    db: Connection, slug: str, fingerprint: str, guide: DestinationGuide
) -> None:
    db.execute(
        """INSERT INTO destinations VALUES (
            :slug, :name, :country_code, :country, :region, :population, :timezone, :geonameid,
            :lat, :lon, :photo_count, :photographer_count, :landmark_count, :fingerprint, :card,
            :sight_count
        )""",
        {
            **vars(guide.destination),
            "slug": slug,
            "photo_count": guide.photo_count,
            "photographer_count": guide.photographer_count,
            "landmark_count": guide.landmarks.height,
            "sight_count": guide.sight_count,
            "fingerprint": fingerprint,
            "card": guide.card_json,
        },
    )
