"""The fields of a raw table, and the mapping from a file's headers to them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import polars as pl

from pipeline.core.errors import UserError
from pipeline.text.normalization import normalize_text

type Record = dict[str, Any]

DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")

# The normalized headers of each field, in order of preference. The keys that version 0.1 stored
# depend on this table, so new aliases belong in `ADDED_ALIASES`.
RELEASED_ALIASES = {
    "id": "photoid flickrid flickrphotoid idphoto imageid postguid guid id uuid postid key",
    "photographer": "ownernsid usernsid nsid ownerid userid userguid uid photographerid owner user "
    "photographer authorid idphotographer iduser photoowner",
    "author": "ownername author username unickname usernickname nickname ownerusername "
    "photographername authorname artist creator",
    "lat": "latitude lat gpslatitude geolatitude geolat locationlatitude locationlat "
    "decimallatitude photolatitude y",
    "lon": "longitude lon lng long gpslongitude geolongitude geolon locationlongitude locationlon "
    "locationlng decimallongitude photolongitude x",
    "point": "latlon latlng latlong coordinates wkt geometry geom",
    "accuracy": "accuracy geoaccuracy locationaccuracy",
    "taken": "datetaken taken takendate takenat takenon datetimetaken datestaken datetimeoriginal "
    "photodatetaken postcreatedate capturedat capturetime datetime date timestamp createdat",
    "clock": "timetaken takentime time",
    **{part: f"datetaken{part} datetaken{part}s taken{part} {part}" for part in DATE_PARTS},
    "granularity": "datetakengranularity",
    "date_unknown": "datetakenunknown",
    "has_time": "hastime",
    "title": "title phototitle posttitle caption postbody",
    "tags": "tags usertags phototags hashtags keywords taglist tagstag tag",
    "licence": "licenseurl licenceurl license licence licensename licencename licenseid",
    "image_url": "imageurl urlm urlz urlc urlw urln urll urlb urls downloadurl photodownloadurl "
    "photourl imgurl thumbnailurl postthumbnailurl urlo urlq urlt urlsq",
    "page_url": "pageurl photopageurl photopage posturl flickrurl permalink url link",
    "server": "server serverid",
    "secret": "secret",
    "views": "views countviews viewcount viewscount postviewscount",
    "source": "source",
}
ADDED_ALIASES = {
    "id": "photovideoidentifier",
    "author": "byline xpauthor userlogin userscreenname screenname recordedby",
    "point": "gpsposition lonlat lnglat longlat coords",
    "lat_hemisphere": "gpslatituderef latituderef latref latitudehemisphere lathemisphere lathem "
    "latitudedirection latdirection latdir latns ns northsouth hemisphere",
    "lon_hemisphere": "gpslongituderef longituderef lonref lngref longref longitudehemisphere "
    "lonhemisphere longhemisphere lonhem longitudedirection londirection longdirection londir "
    "longdir lonew longew ew eastwest",
    "point_order": "",
    "obscured": "coordinatesobscured obscured isobscured locationobscured blurred isblurred "
    "locationblurred positionblurred geoprivacy",
    "uncertainty_m": "publicpositionalaccuracy positionalaccuracy coordinateuncertaintyinmeters "
    "coordinateuncertainty",
    "taken": "observedon observedat dateobserved observationdate eventdate capturedate "
    "datecaptured takentimestamp takenattimestamp shotat shotdate photodate subsecdatetimeoriginal "
    "timeobservedat createdate datecreated gpsdatetime",
    "clock": "timeobservedat timeobserved observationtime eventtime",
    **{part: f"{part}taken" for part in DATE_PARTS},
    "time_zone": "timezone tz",
    "title": "objectname xptitle headline imagedescription captionabstract",
    "tags": "subject xpkeywords",
    "tag_separator": "",
    "image_url": "photovideodownloadurl",
    "page_url": "photovideopageurl",
}
# These may be the time of the upload, so every other alias of `taken` is preferred.
LAST_RESORT_ALIASES = (
    *("datetime", "date", "timestamp"),
    *("createdate", "datecreated", "gpsdatetime", "createdat"),
)
UPLOAD_ALIAS = "createdat"
HEADER_ALIASES = {
    field: " ".join(
        sorted(
            f"{RELEASED_ALIASES.get(field, '')} {ADDED_ALIASES.get(field, '')}".split(),
            key=lambda alias: (
                LAST_RESORT_ALIASES.index(alias) if alias in LAST_RESORT_ALIASES else -1
            ),
        )
    )
    for field in RELEASED_ALIASES | ADDED_ALIASES
}
QUALIFIABLE_ALIASES = frozenset(
    alias for field in ("lat", "lon", "taken", "clock") for alias in HEADER_ALIASES[field].split()
)
# Words that qualify those aliases without changing the field, as in `lat_deg_S` or `utcTime`.
QUALIFIER_WORDS = frozenset([
    *("n", "s", "e", "w", "north", "south", "east", "west"),
    *("deg", "degrees", "dd", "decimal", "wgs84", "utc", "gmt", "local"),
])  # fmt: skip
RELEASED_PREFIX = "released_"
"""Marks the columns of a raw table that hold a field as version 0.1 mapped it."""


class NotPhotoDataError(UserError):
    """A file contains no photo data. Inside a directory or an archive, it is ignored."""


class AmbiguousColumnsError(UserError):
    """A file contains photo data, but several columns could supply one field."""


def find_column_indices(headers: Sequence[str], overrides: Mapping[str, str]) -> dict[str, int]:
    """Return the index in `headers` of each field that is present.

    `overrides` maps a field to its header or one-based number, or to "" to exclude the field.
    """
    alias_indices = _index_aliases(tuple(headers))
    return _assign_columns(headers, overrides, HEADER_ALIASES, alias_indices)


def find_released_column_indices(
    headers: Sequence[str], overrides: Mapping[str, str]
) -> dict[str, int]:
    """Return what `find_column_indices` returned in version 0.1."""
    alias_indices = _index_aliases(tuple(headers), is_exact=True)
    return _assign_columns(headers, overrides, RELEASED_ALIASES, alias_indices)


def list_matching_indices(headers: Sequence[str], field: str) -> list[int]:
    """List the indices of all `headers` that are aliases of `field`, in order of preference."""
    return _look_up_aliases(HEADER_ALIASES[field], _index_aliases(tuple(headers)))


def find_named_column(headers: Sequence[str], name: str) -> int | None:
    """Return the index of the header or the one-based column number `name`, or `None`."""
    if name in headers:
        return headers.index(name)
    if indices := _index_aliases(tuple(headers)).get(normalize_header(name)):
        return indices[0]
    return int(name) - 1 if is_column_number(name) and int(name) <= len(headers) else None


def is_column_number(name: str) -> bool:
    """Return whether the `--column` value `name` is a one-based column number."""
    return re.fullmatch(r"[1-9][0-9]{0,5}", name) is not None


def _assign_columns(
    headers: Sequence[str],
    overrides: Mapping[str, str],
    aliases_by_field: Mapping[str, str],
    alias_indices: Mapping[str, list[int]],
) -> dict[str, int]:
    field_indices = {
        field: index
        for field, name in overrides.items()
        if name and (index := find_named_column(headers, name)) is not None
    }
    for field, aliases in aliases_by_field.items():
        if field in field_indices or overrides.get(field) == "":
            continue
        matches = _look_up_aliases(aliases, alias_indices)
        if unassigned := [index for index in matches if index not in field_indices.values()]:
            field_indices[field] = unassigned[0]
    return field_indices


def _look_up_aliases(aliases: str, alias_indices: Mapping[str, list[int]]) -> list[int]:
    indices = [index for alias in aliases.split() for index in alias_indices.get(alias, ())]
    return list(dict.fromkeys(indices))


@lru_cache(maxsize=64)
def _index_aliases(headers: tuple[str, ...], is_exact: bool = False) -> dict[str, list[int]]:
    """Map each normalized header to its indices, and unless `is_exact` also its unqualified form.

    That form has neither `QUALIFIER_WORDS` nor an exiftool group, such as `XMP-dc:`.
    """
    alias_indices: dict[str, list[int]] = {}
    for index, header in enumerate(headers):
        alias_indices.setdefault(normalize_header(header), []).append(index)
    if not is_exact:
        # A local time is preferred to the same instant in UTC.
        for index, header in sorted(enumerate(headers), key=lambda item: "utc" in item[1].lower()):
            name = re.sub(r"^(?:[\w-]+:)+(?=[A-Za-z])", "", _strip_unit(header))
            unqualified = "".join(
                word for word in split_header_words(name) if word not in QUALIFIER_WORDS
            )
            alias = unqualified if unqualified in QUALIFIABLE_ALIASES else normalize_text(name)
            alias_indices.setdefault(alias, []).append(index)
    return alias_indices


def split_header_words(header: str) -> list[str]:
    """Split `header` into lower-case words, at punctuation and at camel-case boundaries."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())


def find_missing_fields(fields: Iterable[str]) -> list[str]:
    """Return the required fields that `fields` neither contains nor substitutes for."""
    available = set(fields)
    if "author" in available:
        available.add("photographer")
    if "point" in available:
        available |= {"lat", "lon"}
    return [field for field in ("photographer", "lat", "lon") if field not in available]


def select_known_columns(table: pl.DataFrame, overrides: Mapping[str, str]) -> pl.DataFrame:
    """Select the recognized columns of `table`, renamed to their fields."""
    field_indices = find_column_indices(table.columns, overrides)
    return table.select(pl.nth(index).alias(field) for field, index in field_indices.items())


def build_raw_table(records: Sequence[Record], overrides: Mapping[str, str]) -> pl.DataFrame:
    """Build a raw table from flat `records`, whose keys and value types may differ."""
    keys = collect_record_keys(records)
    columns = (
        build_column(field, [record.get(keys[index]) for record in records])
        for field, index in find_column_indices(keys, overrides).items()
    )
    return pl.DataFrame(height=len(records)).with_columns(columns)


def collect_record_keys(records: Iterable[Record]) -> list[str]:
    """Return the unique keys of `records`, in order of first occurrence."""
    return list({key: None for record in records for key in record})


@lru_cache(maxsize=1024)
def normalize_header(header: str) -> str:
    """Remove case, punctuation and a bracketed unit from `header`."""
    return normalize_text(_strip_unit(header))


def _strip_unit(header: str) -> str:
    return re.sub(r"(?<=\w)\s?[(\[][^()\[\]]*[)\]]\s*$", "", header)


def build_column(field: str, values: list[Any]) -> pl.Series:
    """Convert the JSON `values` of `field` to strings, or to lists if any value is a list."""
    if field != "point" and list in set(map(type, values)):
        lists = (value if isinstance(value, list) else [value] for value in values)
        strings = [[_convert_to_string(item) for item in items] for items in lists]
        column = pl.Series(field, strings, pl.List(pl.String))
        return column if field == "tags" else column.list.first()
    return pl.Series(field, [_convert_to_string(value) for value in values], pl.String)


def _convert_to_string(value: Any) -> str | None:
    if type(value) is str and value.isascii():
        return value
    # JSON can hold a lone surrogate, for example in a title truncated inside an emoji.
    return None if value is None else str(value).encode(errors="ignore").decode()
