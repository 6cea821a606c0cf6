"""Application settings. Each field is read from the variable `WANDERLENS_<FIELD NAME>`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import platformdirs

from pipeline.core.errors import UserError
lazy from pipeline.build_settings import BuildSettings, InvalidSettingError

ENVIRONMENT_PREFIX = "WANDERLENS_"
BUILD_SETTING_NAMES = ("clustering", "sigma", "tau", "trip_gap_hours")
"""Listed here, so that `BuildSettings` and every config are imported only if one is set."""
DEFAULT_DATA_DIRECTORY = platformdirs.user_data_path("wanderlens", appauthor=False)
BOOLEAN_VALUES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
MAX_SITE_NAME_LENGTH = 60
CONTACT_PATTERN = re.compile(r"https?://[^\s/]+\S*|[^\s@:/?&]+@[^\s@:/?&]+")
ORIGIN_PATTERN = re.compile(r"\*|https?://([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?")
DEFAULT_PORT_PATTERN = re.compile(r"^(http://.*):80$|^(https://.*):443$")


@dataclass(frozen=True)
class Settings:
    """The operator's settings. An invalid value raises `UserError`."""

    data: Path = DEFAULT_DATA_DIRECTORY
    """The data directory."""
    offline: bool = False
    """Whether the program and its pages are forbidden to contact other hosts."""

    site_name: str = "Wanderlens"
    """The name in the header and the title of every page."""
    removal_contact: str = ""
    """The e-mail address or URL at which photographers request the removal of photos."""
    allowed_origins: str = ""
    """The space-separated origins that may embed a map and call the JSON routes, or `*`."""

    host: str = "127.0.0.1"
    """The address that the server binds to."""
    port: int = 8000
    """The port that the server listens on."""
    proxies: int = 0
    """The number of trusted reverse proxies in front of the server."""
    server_workers: int = 0
    """The number of server processes; 0 is one per core, up to 4."""
    cache_mb: int = 64
    """The size limit of each server process's response cache, in megabytes; 0 disables it."""
    tile_url: str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
    """The URL template of map tiles, or `none`."""
    tile_credit: str = ""
    """The attribution of the tiles, displayed next to OpenStreetMap's."""
    image_hosts: str = "https://*.staticflickr.com https://*.flickr.com https://*.wikimedia.org"
    """The space-separated origins that pages may load photos from."""

    sample_url: str = (
        "https://github.com/DCLab-MediaLab/diversesocialimg/archive/"
        "58992842b3cf6c9e326b24ed73310cc17e7e65c9.zip"
    )
    """The archive that contains the Div400 sample."""
    dresden_url: str = (
        "https://raw.githubusercontent.com/Sieboldianus/TagMaps/"
        "f4159a21ac45e290a761d41c9ae1108fd3ec4be9/resources/01_Input/"
        "flickr_dresden_cc-by-licenses.csv"
    )
    """The CSV file of the Dresden sample."""
    acadia_url: str = (
        "https://raw.githubusercontent.com/meilinshi/Socially-aware-Huff-model/"
        "5c58e18765ee801f048b8da7f2ea5d83c7f1b9a1/Data/acadia_NP.csv"
    )
    """The CSV file of the Acadia sample."""
    flickr_url: str = "https://api.flickr.com/services/rest/"
    """The Flickr API endpoint."""
    flickr_key: str = field(default="", repr=False)
    """The Flickr API key."""
    commons_url: str = "https://commons.wikimedia.org/w/api.php"
    """The Wikimedia Commons API endpoint."""
    wikipedia_url: str = "https://en.wikipedia.org/w/api.php"
    """The Wikipedia API endpoint."""
    wikidata_url: str = "https://www.wikidata.org/w/api.php"
    """The Wikidata API endpoint."""
    bbbike_url: str = "https://download.bbbike.org/osm/bbbike/"
    """The directory of BBBike's city extracts."""
    bbbike_index_url: str = (
        "https://raw.githubusercontent.com/wosch/bbbike-world/HEAD/etc/cities.csv"
    )
    """The list of BBBike's cities, with their bounding boxes."""
    geofabrik_index_url: str = "https://download.geofabrik.de/index-v1.json"
    """The index of Geofabrik's extracts, with their outlines and URLs."""
    overpass_url: str = "https://overpass-api.de/api/interpreter"
    """The Overpass API endpoint."""
    contact: str = ""
    """The operator's e-mail address or URL, which Wikimedia requests from crawlers."""

    # These override the fields of the stored `BuildSettings`. None keeps the stored value.
    clustering: str | None = None
    sigma: float | None = None
    tau: float | None = None
    trip_gap_hours: float | None = None

    def __post_init__(self) -> None:
        try:
            if self.build_changes:
                BuildSettings(**self.build_changes)
        except InvalidSettingError as error:
            raise UserError(f"{ENVIRONMENT_PREFIX}{error.name.upper()} {error.complaint}") from None
        for name, is_valid, requirement in [
            ("port", 0 <= self.port <= 65535, "between 0 and 65535"),
            ("proxies", self.proxies >= 0, "at least 0"),
            ("server_workers", self.server_workers >= 0, "at least 0"),
            ("cache_mb", self.cache_mb >= 0, "at least 0"),
            (
                "site_name",
                0 < len(self.site_name) <= MAX_SITE_NAME_LENGTH,
                f"1 to {MAX_SITE_NAME_LENGTH} characters long",
            ),
            (
                "removal_contact",
                not self.removal_contact or CONTACT_PATTERN.fullmatch(self.removal_contact),
                "an e-mail address or an HTTP(S) URL",
            ),
            (
                "allowed_origins",
                all(map(ORIGIN_PATTERN.fullmatch, self.origins)),
                "origins like https://example.org, with no path, or *",
            ),
        ]:
            if not is_valid:
                variable = ENVIRONMENT_PREFIX + name.upper()
                raise UserError(f"{variable} must be {requirement}, got {getattr(self, name)!r}.")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Parse the settings in `environment`. A missing or blank variable keeps its default."""
        values: dict[str, Any] = {}
        for setting in fields(cls):
            variable = ENVIRONMENT_PREFIX + setting.name.upper()
            if text := environment.get(variable, "").strip():
                is_build_setting = setting.name in BUILD_SETTING_NAMES
                default = getattr(BuildSettings if is_build_setting else cls, setting.name)
                values[setting.name] = _parse_value(variable, text, type(default))
        return cls(**values)

    @property
    def build_changes(self) -> dict[str, Any]:
        """The fields of `BuildSettings` that are set here, by name."""
        values = {name: getattr(self, name) for name in BUILD_SETTING_NAMES}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def origins(self) -> list[str]:
        """The entries of `allowed_origins`, spelled as in a browser's `Origin` header."""
        entries = self.allowed_origins.lower().replace(",", " ").split()
        return [DEFAULT_PORT_PATTERN.sub(r"\1\2", entry.removesuffix("/")) for entry in entries]

    @property
    def tiles(self) -> str | None:
        """The tile URL template that pages may use, or None if tiles are disabled."""
        return None if self.offline or self.tile_url == "none" else self.tile_url


def _parse_value(variable: str, text: str, value_type: type[Any]) -> Any:
    if issubclass(value_type, Path):
        return Path(text).expanduser()  # Service files and .env files do not expand "~".
    try:
        return BOOLEAN_VALUES[text.lower()] if value_type is bool else value_type(text)
    except KeyError, ValueError:
        requirement = {bool: "1 or 0", int: "an integer"}.get(value_type, "a number")
        raise UserError(f"{variable} must be {requirement}, got {text!r}.") from None
