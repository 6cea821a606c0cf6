"""Long lists as JSON text. SQLite encodes them ten times as fast as Python objects would."""

from wanderlens.store.database import Connection

MAX_MAP_POINTS = 6_000


def select_destinations_json(db: Connection, simulated: bool) -> str:
    """Return the API's array of all destinations, largest first, each flagged as `simulated`."""
    return _select_json_array(
        db,
        """SELECT json_object('slug', slug, 'name', name,
            'country', country, 'country_code', country_code,
            'region', region, 'population', population, 'timezone', timezone,
            'lat', round(lat, 6), 'lon', round(lon, 6),
            'photos', photos, 'photographers', photographers, 'landmarks', landmarks,
            'sights', sights,
            'simulated', json(iif(?, 'true', 'false')))
        FROM destinations ORDER BY photographers DESC, slug""",
        simulated,
    )


def select_landmark_features_json(db: Connection, slug: str) -> str:
    """Return the landmarks of `slug` as an array of GeoJSON features: sights, then spots."""
    return _select_json_array(
        db,
        """SELECT json_object('type', 'Feature',
            'geometry', json_object('type', 'Point', 'coordinates', json_array(lon, lat)),
            'properties', json_object('id', id, 'name', name, 'local_name', local_name,
                'photos', photos, 'photographers', photographers,
                'kind', iif(is_event, 'event', 'place'),
                'role', role, 'parent_id', parent_id, 'name_source', name_source,
                'place_type', place_type, 'description', description, 'website', website,
                'opening_hours', opening_hours,
                'tags', json(tags), 'themes', json(themes)))
        FROM landmarks WHERE destination = ? ORDER BY rank""",
        slug,
    )


def select_destination_points_json(db: Connection) -> str:
    """Return the largest destinations as map points: [slug, name, lat, lon, photographer count]."""
    return _select_json_array(
        db,
        """SELECT json_array(slug, name, round(lat, 3), round(lon, 3), photographers)
        FROM destinations ORDER BY photographers DESC, slug LIMIT ?""",
        MAX_MAP_POINTS,
    )


def select_landmark_points_json(db: Connection, slug: str) -> str:
    """Return the top sights of `slug` as map points.

    A point is [id, name, lat, lon, photographer count, themes, whether it is named].
    """
    return _select_json_array(
        db,
        """SELECT json_array(id, name, round(lat, 5), round(lon, 5), photographers, json(themes),
            is_named)
        FROM landmarks WHERE destination = ? AND role = 'sight' ORDER BY rank LIMIT ?""",
        slug,
        MAX_MAP_POINTS,
    )


def _select_json_array(db: Connection, sql: str, *parameters: object) -> str:
    return f"[{','.join(element for (element,) in db.execute(sql, parameters))}]"
