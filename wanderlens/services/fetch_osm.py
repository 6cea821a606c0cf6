"""The use case of fetching OpenStreetMap data: downloads a file, keeps it, and imports it."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pipeline.catalog.crawl import extracts
from pipeline.catalog.crawl.extracts import Extract
from pipeline.catalog.crawl.overpass import OverpassClient, validate_overpass_areas
from pipeline.core.errors import UserError
from pipeline.core.time_units import SECONDS_PER_DAY
from pipeline.sources.crawl.areas import Area
from pipeline.sources.downloads import download_bytes, download_file
from wanderlens.services.fetch import Fetcher
from wanderlens.services.import_places import SourceImport, import_place_files

DOWNLOAD_DIRECTORY_NAME = "downloads"


@dataclass(frozen=True)
class OsmOptions:
    """The operator's choices for one command."""

    use_overpass: bool
    refresh: bool
    """Whether to download a kept file again."""
    max_size_mb: float
    """The limit for one extract."""


class OsmFetcher:
    """Obtains one file per area of `fetcher`, imports it, and passes the result to `on_import`."""

    def __init__(
        self, fetcher: Fetcher, options: OsmOptions, on_import: Callable[[SourceImport], None]
    ) -> None:
        self._fetcher = fetcher
        self._options = options
        self._on_import = on_import
        self._config = fetcher.catalog_config
        self._directory = fetcher.collection.path / DOWNLOAD_DIRECTORY_NAME
        self._notify = fetcher.callbacks.on_notice
        self._progress = fetcher.callbacks.on_progress
        self._imported_paths: set[Path] = set()
        if options.use_overpass:
            validate_overpass_areas(fetcher.areas, self._config.overpass)

    def fetch_sources(self) -> None:
        """Import a file for each area. Raise `UserError` at the end if any area failed."""
        self._notify(extracts.ATTRIBUTION)
        self._directory.mkdir(exist_ok=True)
        available_extracts = [] if self._options.use_overpass else self._list_extracts()
        error_messages = []
        for area in self._fetcher.areas:
            try:
                if self._options.use_overpass:
                    self._import_file(self._query_overpass(area))
                else:
                    self._import_file(self._obtain_extract(area, available_extracts))
            except UserError as error:
                error_messages.append(str(error))
                if self._options.use_overpass:  # A server that refuses must get no more queries.
                    break
        if error_messages:
            raise UserError("\n".join(dict.fromkeys(error_messages)))

    def _import_file(self, path: Path) -> None:
        if path in self._imported_paths:
            return
        try:
            (result,) = import_place_files(
                self._fetcher.collection, [path], progress=self._progress
            )
        except UserError as error:
            raise UserError(f"{error} --refresh replaces the kept file.") from error
        self._imported_paths.add(path)
        self._on_import(result)

    def _is_kept(self, path: Path) -> bool:
        return path in self._imported_paths or (path.exists() and not self._options.refresh)

    def _list_extracts(self) -> list[Extract]:
        """Return the extracts of both providers, or of one if the other's index is unavailable."""
        settings = self._fetcher.settings
        indexes = {
            "bbbike-index.csv": (
                settings.bbbike_index_url,
                lambda content: extracts.parse_bbbike_index(content, settings.bbbike_url),
            ),
            "geofabrik-index.json": (
                settings.geofabrik_index_url,
                lambda content: extracts.parse_geofabrik_index(
                    content, settings.geofabrik_index_url
                ),
            ),
        }
        available_extracts = [
            extract
            for filename, (url, parse) in indexes.items()
            for extract in self._load_index(self._directory / filename, url, parse)
        ]
        if not available_extracts:
            raise UserError("No index of extracts is available; retry, or use `places import`.")
        return available_extracts

    def _load_index(
        self, path: Path, url: str, parse: Callable[[bytes], list[Extract]]
    ) -> list[Extract]:
        """Parse the index at `url`. Its copy at `path` is used if it is recent or `url` fails."""
        min_modified_time = time.time() - self._config.max_index_age_days * SECONDS_PER_DAY
        if not self._is_kept(path) or path.stat().st_mtime < min_modified_time:
            try:
                content = download_bytes(
                    self._fetcher.session, url, path.name, extracts.MAX_INDEX_BYTES, self._progress
                )
                index = parse(content)
                _write_atomically(path, content)
                return index
            except UserError as error:
                self._notify(str(error))
        return parse(path.read_bytes()) if path.exists() else []

    def _obtain_extract(self, area: Area, available_extracts: list[Extract]) -> Path:
        """Return the path of a kept extract that covers `area`, or download the smallest one."""
        candidates = extracts.find_covering_extracts(available_extracts, area)
        paths = [self._directory / extract.filename for extract in candidates]
        if kept_path := next(filter(self._is_kept, paths), None):
            return kept_path
        # BBBike's index has cities that it does not publish, so the other provider is a fallback.
        failed_providers = set()
        for extract, path in zip(candidates, paths, strict=True):
            if extract.provider not in failed_providers:
                if self._download_extract(area, extract, path):
                    return path
                failed_providers.add(extract.provider)
        raise UserError(
            f"No available extract covers {area.name}; use a smaller --radius, --overpass or "
            "`places import`."
        )

    def _download_extract(self, area: Area, extract: Extract, path: Path) -> bool:
        """Return False if `extract` is unavailable. An interrupted download raises `UserError`."""
        max_bytes = round(self._options.max_size_mb * 1e6)
        is_available = False

        def announce_size(size: int | None) -> None:
            nonlocal is_available
            is_available = True
            size_text = f"{size / 1e6:,.1f} MB" if size else "size unknown"
            description = f"{area.name}: {extract.provider}'s extract {extract.name}, {size_text}"
            if size and size > max_bytes:
                raise UserError(
                    f"{description}, exceeds --max-size {self._options.max_size_mb:g}; raise it, "
                    "or use a smaller --radius or --overpass."
                )
            self._notify(f"{description}. It will be kept in {self._directory}.")

        session = self._fetcher.session
        try:
            download_file(session, extract.url, path, max_bytes, announce_size, self._progress)
        except UserError as error:
            if is_available:
                raise
            self._notify(str(error))
        return is_available

    def _query_overpass(self, area: Area) -> Path:
        """Return the path of the kept response for `area`, querying Overpass if there is none."""
        area_id = hashlib.sha256(area.key.encode()).hexdigest()[:8]
        path = self._directory / f"overpass-{area_id}.json"
        if not self._is_kept(path):
            url = self._fetcher.settings.overpass_url
            client = OverpassClient(self._fetcher.session, url, self._config.overpass)
            elements = client.fetch_elements(area, self._progress)
            _write_atomically(path, json.dumps({"elements": elements}).encode())
        return path


def _write_atomically(path: Path, content: bytes) -> None:
    partial_path = path.with_suffix(".partial")
    partial_path.write_bytes(content)
    partial_path.replace(path)
