"""The use cases of the catalog's sources: import, removal, and cutting a kept extract again."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path, PurePath
from typing import Literal

from pipeline.catalog.config import CoverageConfig
from pipeline.catalog.coverage import dilate_cells
from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback, ignore_progress
from pipeline.sources.archives import InputFile, iterate_files, translate_file_errors
from pipeline.sources.options import ImportOptions
from wanderlens.store.catalog import delete_place_source, save_catalog_content
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
from wanderlens.store.photos import read_cells
from wanderlens.store.place_sources import (
    PlaceSource,
    SourceCounts,
    add_place_source,
    count_source_content,
    list_place_sources,
)
lazy from pipeline.catalog.readers.format_detection import (
    PLACE_FILE_SUFFIXES,
    SUPPORTED_PLACE_FORMATS,
    detect_osm_format,
    read_place_file,
)
lazy from pipeline.catalog.readers.records import CatalogContent


@dataclass(frozen=True)
class SourceImport:
    """The result of importing one file."""

    source: PlaceSource
    outcome: Literal["added", "replaced", "unchanged"]
    counts: SourceCounts
    skipped_counts: Counter[str] = field(default_factory=Counter)


def import_place_files(
    collection: Collection,
    paths: Iterable[Path],
    options: ImportOptions = ImportOptions(),
    progress: ProgressCallback = ignore_progress,
    config: CoverageConfig = CoverageConfig(),
) -> list[SourceImport]:
    """Import the files, directories and archives in `paths`. On any error, store nothing.

    Each file is a source. It replaces the source that was imported from the same path.
    """
    results = []
    with _open_catalog_transaction(collection) as db:
        for file in _iterate_place_files(paths):
            progress(f"Reading {PurePath(file.name).name}", 0, None)
            with translate_file_errors(file.name), file.ensure_on_disk() as path:
                source = _identify_source(db, file, path, options)
                with path.open("rb") as stream:
                    disk_file = replace(file, stream=stream, path=path)
                    results.append(_import_file(db, collection, source, disk_file, options, config))
    return results


def replace_place_source(db: Connection, source: PlaceSource, content: CatalogContent) -> None:
    """Store `source` with `content`, in place of any source with the same name."""
    delete_place_source(db, source.name)
    add_place_source(db, source)
    save_catalog_content(db, source.name, content)


def remove_place_source(collection: Collection, source_name: str) -> SourceCounts:
    """Delete the source `source_name` and its kept extract, and return what it held."""
    with _open_catalog_transaction(collection) as db:
        names = [source.name for source in list_place_sources(db)]
        if source_name not in names:
            raise UserError(f"No source {source_name!r} among {names}; see `places list`.")
        counts = count_source_content(db, source_name)
        delete_place_source(db, source_name)
    return counts


def extend_cut_extracts(
    collection: Collection,
    progress: ProgressCallback = ignore_progress,
    config: CoverageConfig = CoverageConfig(),
) -> None:
    """Cut each kept extract again if there are photos in cells for which it was not cut."""
    with collection.photos.open_read_transaction() as db:
        photo_cells = set(read_cells(db)["cell"])
        outdated_sources = [
            source
            for source in list_place_sources(db)
            if source.cut_cells and not photo_cells <= set(json.loads(source.cut_cells))
        ]
    for source in outdated_sources:
        progress(f"Reading {source.name}", 0, None)
        with _open_catalog_transaction(collection) as db:
            for file in iterate_files(collection.extracts_path / str(source.extract_name)):
                with translate_file_errors(file.name):
                    replace_place_source(db, *_cut_extract(db, source, file, config))


@contextmanager
def _open_catalog_transaction(collection: Collection) -> Iterator[Connection]:
    """Open a write transaction. Afterwards, delete the kept extracts that no source refers to."""
    collection.apply_migrations()
    try:
        with collection.photos.open_write_transaction() as db:
            yield db
    finally:
        if collection.extracts_path.exists():
            with collection.photos.open_write_transaction() as db:  # Excludes other imports.
                kept_names = {source.extract_name for source in list_place_sources(db)}
                for path in collection.extracts_path.iterdir():
                    if path.name not in kept_names:
                        path.unlink()


def _iterate_place_files(paths: Iterable[Path]) -> Iterator[InputFile]:
    for path in paths:
        has_place_file = False
        for file in iterate_files(path):
            if file.is_explicit or file.suffix in PLACE_FILE_SUFFIXES:
                has_place_file = True
                yield file
        if not has_place_file:
            raise UserError(f"{path} contains no file of places; use {SUPPORTED_PLACE_FORMATS}.")


def _identify_source(
    db: Connection, file: InputFile, content_path: Path, options: ImportOptions
) -> PlaceSource:
    """Describe `file` as a source. It has the name of the source that it repeats or replaces."""
    with content_path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256")
    digest.update(repr((options.encoding, options.swap_coordinates)).encode())
    path, fingerprint = Path(file.name).resolve(), digest.hexdigest()[:24]
    sources = list_place_sources(db)
    used_names = {source.name for source in sources}
    possible_names = (path.name if index == 1 else f"{path.name}-{index}" for index in count(1))
    names = [
        *(source.name for source in sources if source.path == str(path)),
        *(source.name for source in sources if source.fingerprint == fingerprint),
        next(name for name in possible_names if name not in used_names),
    ]
    imported_at = datetime.now(UTC).isoformat(timespec="seconds")
    return PlaceSource(names[0], str(path), fingerprint, imported_at)


def _import_file(
    db: Connection,
    collection: Collection,
    source: PlaceSource,
    file: InputFile,
    options: ImportOptions,
    config: CoverageConfig,
) -> SourceImport:
    previous = next((other for other in list_place_sources(db) if other.name == source.name), None)
    if previous and previous.fingerprint == source.fingerprint:
        return SourceImport(previous, "unchanged", count_source_content(db, source.name))
    with file.ensure_on_disk() as path:
        if detect_osm_format(file) and path.stat().st_size > config.max_uncut_file_bytes:
            source = source._replace(extract_name=source.fingerprint)
            source, content = _cut_extract(db, source, file, config)
            collection.extracts_path.mkdir(exist_ok=True)
            shutil.copyfile(path, collection.extracts_path / source.fingerprint)
        else:
            content = read_place_file(file, options)
            if not (content.places.height or content.streets.height or content.shapes.height):
                reasons = ", ".join(content.skipped_counts) or "no named feature"
                raise UserError(f"no usable place or street ({reasons}); check the file.")
    replace_place_source(db, source, content)
    counts = count_source_content(db, source.name)
    return SourceImport(source, "replaced" if previous else "added", counts, content.skipped_counts)


def _cut_extract(
    db: Connection, source: PlaceSource, file: InputFile, config: CoverageConfig
) -> tuple[PlaceSource, CatalogContent]:
    """Read the part of `file` around the stored photos, and record their cells in `source`."""
    photo_cells = read_cells(db)["cell"].to_numpy()
    cell_ids = set(dilate_cells(photo_cells, config.margin_cells).tolist())
    content = read_place_file(file, ImportOptions(), cell_ids)
    return source._replace(cut_cells=json.dumps(photo_cells.tolist())), content
