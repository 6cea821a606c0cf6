"""A reader for the EXIF, IPTC and XMP metadata of a JPEG. Pixels are never decoded or stored."""

import html
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from io import BytesIO
from typing import IO, Any

import polars as pl
from PIL import IptcImagePlugin, JpegImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from pipeline.core.errors import UserError
from pipeline.sources.columns import RELEASED_PREFIX, build_raw_table
from pipeline.sources.options import ImportOptions

# Covers all metadata, and enough image data to identify the photo. Stored keys depend on it.
HEAD_SIZE_BYTES = 2_000_000
IPTC_TITLE, IPTC_KEYWORDS, IPTC_BYLINE = (2, 5), (2, 25), (2, 80)
XMP_COORDINATE_PATTERN = r"""\s*(?:=\s*["']|>)\s*([-\d.,]+)([NSEW]?)"""


def read_jpeg(stream: IO[bytes], options: ImportOptions) -> pl.DataFrame:
    """Return a raw table of one row for the JPEG in `stream`.

    Text that is not UTF-8 is decoded with `options.encoding`, or else raises `UserError`.
    """
    head = stream.read(HEAD_SIZE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns about each corrupt field.
            image = JpegImagePlugin.JpegImageFile(BytesIO(head))
            exif = image.getexif()
            gps_ifd, exif_ifd = exif.get_ifd(IFD.GPSInfo), exif.get_ifd(IFD.Exif)
            iptc = IptcImagePlugin.getiptcinfo(image) or {}
    except OSError, SyntaxError, ValueError:
        return pl.DataFrame({"parse_error": ["damaged JPEG"]})
    xmp = image.info.get("xmp", b"").decode(errors="ignore")

    def get_values(xmp_name: str, iptc_tag: tuple[int, int], *exif_values: bytes) -> list[bytes]:
        """Return the values from XMP, else from IPTC, else from EXIF, else one empty string."""
        iptc_value = iptc.get(iptc_tag) or []
        return (
            _parse_xmp_list(xmp, xmp_name)
            or (iptc_value if isinstance(iptc_value, list) else [iptc_value])
            or [value for value in exif_values if value.strip(b"\0 \t\r\n")]
            or [b""]
        )

    def get_windows_text(tag: int) -> bytes:
        return _get_bytes(exif.get(tag)).decode("utf-16-le", "ignore").encode()

    artist = _get_bytes(exif.get(Base.Artist))
    description = _get_bytes(exif.get(Base.ImageDescription))
    author = get_values("creator", IPTC_BYLINE, artist, get_windows_text(Base.XPAuthor))[0]
    title = get_values("title", IPTC_TITLE, get_windows_text(Base.XPTitle), description)[0]
    tags = get_values("subject", IPTC_KEYWORDS, get_windows_text(Base.XPKeywords))
    taken = _get_bytes(exif_ifd.get(Base.DateTimeOriginal) or exif.get(Base.DateTime))
    lat = _parse_exif_degrees(gps_ifd, GPS.GPSLatitude, GPS.GPSLatitudeRef)
    lon = _parse_exif_degrees(gps_ifd, GPS.GPSLongitude, GPS.GPSLongitudeRef)
    if not (lat or lon):
        lat, lon = _parse_xmp_degrees(xmp, "GPSLatitude"), _parse_xmp_degrees(xmp, "GPSLongitude")
    record = {
        "id": "jpeg-" + blake2b(head, digest_size=10).hexdigest(),
        "lat": lat,
        "lon": lon,
        "taken": taken.decode("ascii", "ignore").strip("\0") or _parse_xmp_date(xmp),
    }
    # The text of a photo that has no position is not needed, so it must not stop the import.
    errors = "ignore" if lat is None else "strict"
    text_fields = {
        "photographer": _decode_text(author, options.encoding, errors),
        "title": _decode_text(title, options.encoding, errors),
        "tags": [_decode_text(tag, options.encoding, errors) for tag in tags],
    }
    raw_table = build_raw_table([record | text_fields], {})
    if not options.include_released_keys:
        return raw_table
    released_record = record | {
        "photographer": _decode_text(author, "utf-8", "replace"),
        "title": _decode_text(title, "utf-8", "replace"),
        "tags": [_decode_text(tag, "utf-8", "replace") for tag in tags],
    }
    released_table = build_raw_table([released_record], {})
    return raw_table.hstack(released_table.select(pl.all().name.prefix(RELEASED_PREFIX)))


def _parse_exif_degrees(
    gps_ifd: Mapping[int, Any], value_tag: int, hemisphere_tag: int
) -> float | None:
    try:
        degrees, *fractions = map(float, gps_ifd[value_tag])
    except KeyError, TypeError, ValueError:
        return None
    if math.isnan(degrees):
        return None
    # Some cameras write 0/0, which is NaN, for unused seconds.
    parts = [degrees, *(0 if math.isnan(fraction) else fraction for fraction in fractions)]
    return _combine_degrees(parts, _get_bytes(gps_ifd.get(hemisphere_tag)).decode("latin-1"))


def _parse_xmp_degrees(xmp: str, name: str) -> float | None:
    """Parse the attribute or element `name`, such as `34,36.222S` or `34,36,13S`."""
    if not (match := re.search(f":{name}{XMP_COORDINATE_PATTERN}", xmp)):
        return None
    try:
        return _combine_degrees([float(part) for part in match[1].split(",")], match[2])
    except ValueError:
        return None


def _combine_degrees(parts: list[float], hemisphere: str) -> float:
    degrees = sum(abs(part) / 60.0**index for index, part in enumerate(parts[:3]))
    return -degrees if parts[0] < 0 or hemisphere.upper().startswith(("S", "W")) else degrees


def _parse_xmp_date(xmp: str) -> str | None:
    """Return the camera's clock, without any UTC offset."""
    match = re.search(r""":(?:DateTimeOriginal|DateCreated)\s*[=>]["']?([-\d]+T?[\d:]*)""", xmp)
    return match[1] if match else None


def _get_bytes(value: object) -> bytes:
    if isinstance(value, str):  # Pillow decodes EXIF as Latin-1, whatever its encoding.
        return value.encode("latin-1", "ignore")
    return value if isinstance(value, bytes) else b""


def _decode_text(value: bytes | None, fallback_encoding: str, errors: str) -> str:
    for encoding, handler in ("utf-8", "strict"), (fallback_encoding, errors):
        with suppress(UnicodeError):
            return (value or b"").decode(encoding, handler).strip("\0")
    raise UserError(
        f"cannot decode the metadata {(value or b'')[:20]!r}; specify its encoding, for example "
        "--encoding cp1252 or --encoding cp1251."
    )


def _parse_xmp_list(xmp: str, name: str) -> list[bytes]:
    """Return the items of the Dublin Core element `name`, in UTF-8."""
    content = xmp.partition(f"<dc:{name}>")[2].partition(f"</dc:{name}>")[0]
    return [html.unescape(item).encode() for item in re.findall(r"<rdf:li[^<>]*>([^<]+)<", content)]
