"""The rows of the landmark and tag exports."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wanderlens.store.database import Connection

type Outline = list[list[float]]

LANDMARK_COLUMNS = (
    *("id", "destination", "rank", "name", "local_name", "lat", "lon", "photos", "photographers"),
    *("kind", "themes", "tags", "role", "parent_id", "name_source", "place_type", "description"),
    *("website", "opening_hours"),
)
TAG_COLUMNS = ("destination", "landmark", "tag", "label", "photographers", "score")
DESTINATION_FILTER_SQL = "destination BETWEEN coalesce(?1, '') AND coalesce(?1, char(1114111))"
"""Matches the slug in parameter 1, or every slug if it is NULL. Unlike OR, a range uses indexes."""


def iterate_landmarks(db: Connection, slug: str | None) -> Iterator[tuple[dict[str, Any], Outline]]:
    """Yield the `LANDMARK_COLUMNS` and outline of each landmark in `slug`, or of all if None."""
    rows = db.execute(
        f"""SELECT id, destination, rank + 1, name, local_name, lat, lon, photos, photographers,
            iif(is_event, 'event', 'place'), themes, tags, role, parent_id, name_source,
            place_type, description, website, opening_hours, json_extract(details, '$.outline')
        FROM landmarks JOIN landmark_details ON landmark = id
        WHERE {DESTINATION_FILTER_SQL} ORDER BY destination, rank""",
        [slug],
    )
    for *values, outline in rows:
        landmark = dict(zip(LANDMARK_COLUMNS, values, strict=True))
        lists = {name: json.loads(landmark[name]) for name in ("themes", "tags")}
        yield landmark | lists, json.loads(outline)


def iterate_tag_rows(db: Connection, slug: str | None) -> Iterable[Sequence[object]]:
    """Return the `TAG_COLUMNS` of a destination's public tags, then of its landmarks' tag clouds.

    If `slug` is None, do so for every destination.
    """
    return db.execute(
        f"""SELECT destination, NULL AS landmark, tag, label, photographers, NULL AS score
        FROM destination_tags WHERE {DESTINATION_FILTER_SQL}
        UNION ALL
        SELECT destination, landmark, cloud.value ->> 'key', cloud.value ->> 'label',
            cloud.value ->> 'photographer_count', cloud.value ->> 'score'
        FROM landmarks JOIN landmark_details ON landmark = landmarks.id,
            json_each(details, '$.cloud') AS cloud
        WHERE {DESTINATION_FILTER_SQL}
        ORDER BY destination, landmark, score DESC, photographers DESC, tag""",
        [slug],
    )
