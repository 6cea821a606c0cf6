"""The reader of a fixed list of destinations: a table of name, lat, lon and radius_km."""

from pathlib import Path

from pipeline.catalog.readers.place_lists import MAX_NAME_LENGTH, PLACE_HEADER_ALIASES
from pipeline.catalog.readers.point_tables import read_point_table
from pipeline.core.errors import UserError

DESTINATION_HEADER_ALIASES = {
    "name": f"{PLACE_HEADER_ALIASES['name']} destination city",
    "radius_km": "radiuskm",
}


type DestinationRow = tuple[str, float, float, float]


def read_destination_list(path: Path) -> list[DestinationRow]:
    """Return the name, lat, lon and radius_km of each row of the UTF-8 CSV file at `path`.

    Raise `UserError` if a row is incomplete, because skipping it would drop a destination.
    """
    table = read_point_table(path, DESTINATION_HEADER_ALIASES, "radius_km")
    rows: list[DestinationRow] = table["name", "lat", "lon", "radius_km"].rows()
    for number, row in enumerate(rows, start=1):
        if None in row or not 0 < len(row[0]) <= MAX_NAME_LENGTH:
            raise UserError(
                f"{path}: destination {number} ({row[0][:50]!r}) needs a name of up to "
                f"{MAX_NAME_LENGTH} characters, and numbers as lat, lon and radius_km."
            )
    return rows
