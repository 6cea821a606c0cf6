"""The import use case: stores photos from files or from the sample, atomically."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from pipeline.core.parallel import prefetch_items
from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.core.progress import ProgressCallback
from pipeline.sources.cleaning import CleanedBatch, convert_to_text_cells
from pipeline.sources.format_detection import read_photo_files
from pipeline.sources.options import ColumnMapping, ImportOptions
from wanderlens.services.export_formats import FORMULA_PATTERN, create_output_file
from wanderlens.store.data_directory import Collection, DataDirectory
from wanderlens.store.importing import PhotoImport, open_bulk_write_transaction, read_external_table
from wanderlens.store.photo_matching import has_released_keys

REPORT_FIELDS = ["id", "photographer", "author", "lat", "lon", "point", "taken", "title", "tags"]
# Hashes and flags take 19 bytes per row, so the counts of a large import fit in memory.
COVERAGE_COLUMNS = {
    "key": pl.col("key").hash(),
    "photographers": pl.col("photographer").hash(),
    "dated": pl.col("taken").is_not_null(),
    "titled": pl.col("title") != "",
    "tagged": pl.col("tags") != "",
}


@dataclass
class ImportStatistics:
    """The row counts of an import. Each row that is read is added, a duplicate or skipped."""

    read_count: int = 0
    added_count: int = 0
    skipped_counts: Counter[str] = field(default_factory=Counter)
    """The number of skipped rows per reason."""
    simulated_count: int = 0
    """The number of rows that went to the simulated collection."""
    unparsed_date_count: int = 0
    unparsed_date_example: str = ""
    column_mappings: list[ColumnMapping] = field(default_factory=list)
    """One mapping per distinct set of headers."""
    _coverage: list[pl.DataFrame] = field(default_factory=list)

    @property
    def duplicate_count(self) -> int:
        return self.read_count - self.added_count - self.skipped_counts.total()

    def count_coverage(self) -> dict[str, int]:
        """Count the distinct photos and photographers, and the dated, titled and tagged photos."""
        rows = pl.concat(self._coverage or [PHOTO_SCHEMA.to_frame().select(**COVERAGE_COLUMNS)])
        key = pl.col("key")
        counts = rows.select(
            photos=key.n_unique(),
            photographers=pl.col("photographers").filter(key.is_last_distinct()).n_unique(),
            **{name: key.filter(name).n_unique() for name in ("dated", "titled", "tagged")},
        )
        return counts.row(0, named=True)

    def record_photos(self, photos: pl.DataFrame) -> None:
        """Include `photos`, which have their stored keys, in `count_coverage`."""
        self._coverage.append(photos.select(**COVERAGE_COLUMNS))

    def count_batch(self, batch: CleanedBatch) -> None:
        """Add the rows, the rejections and the unparsed dates of `batch`."""
        self.read_count += batch.photos.height + batch.rejected_rows.height
        self.skipped_counts.update(dict(batch.rejected_rows["reason"].value_counts().rows()))
        self.unparsed_date_count += len(batch.unparsed_dates)
        if len(batch.unparsed_dates) and not self.unparsed_date_example:
            self.unparsed_date_example = batch.unparsed_dates[0]


def import_files(
    data_directory: DataDirectory,
    paths: Iterable[Path],
    options: ImportOptions,
    progress: ProgressCallback,
    on_ignored_file: Callable[[str, str], None],
    report_path: Path | None = None,
    dry_run: bool = False,
) -> ImportStatistics:
    """Import the files, directories and archives in `paths`. On any error, store nothing.

    `on_ignored_file` receives the name and the error message of each nested file without photo
    data. If `report_path` is set, write the rejected rows to a new CSV file there. If `dry_run`
    is set, return the same statistics but store nothing.
    """
    mappings: dict[tuple[object, ...], ColumnMapping] = {}

    def record_mapping(mapping: ColumnMapping) -> None:
        mappings.setdefault((mapping.columns, frozenset(mapping.unused_columns)), mapping)

    options = replace(
        options,
        include_released_keys=has_released_keys(data_directory.real.photos),
        on_column_mapping=record_mapping,
    )
    batches = read_photo_files(paths, options, read_external_table, on_ignored_file)
    if report_path:
        batches = _write_rejected_rows(batches, report_path)
    statistics = import_batches(data_directory, batches, progress, dry_run)
    statistics.column_mappings = list(mappings.values())
    return statistics


def import_batches(
    data_directory: DataDirectory,
    batches: Iterator[CleanedBatch],
    progress: ProgressCallback,
    dry_run: bool = False,
) -> ImportStatistics:
    """Store `batches` in one transaction per collection. On any error, store nothing.

    Rows whose `source` is `simulated` go to the simulated collection. `dry_run` rolls back.
    """
    statistics = ImportStatistics()
    imports: dict[Collection, PhotoImport] = {}
    with ExitStack() as transactions:
        for batch in prefetch_items(batches):
            statistics.count_batch(batch)
            for is_simulated, photos, released_photos in _split_by_collection(batch):
                collection = data_directory.simulated if is_simulated else data_directory.real
                if collection not in imports:
                    imports[collection] = _begin_import(collection, dry_run, transactions)
                stored_photos, added_count = imports[collection].store_batch(
                    photos, released_photos
                )
                statistics.record_photos(stored_photos)
                statistics.added_count += added_count
                statistics.simulated_count += photos.height if is_simulated else 0
                statistics.skipped_counts += Counter(forgotten=photos.height - stored_photos.height)
            progress("Importing photos", statistics.read_count, None)
        for photo_import in imports.values():
            if dry_run:
                photo_import.db.rollback()
            else:
                photo_import.finish()
    return statistics


def _split_by_collection(
    batch: CleanedBatch,
) -> Iterator[tuple[bool, pl.DataFrame, pl.DataFrame | None]]:
    """Yield whether a part of `batch` is simulated, its `photos` and its `released_photos`."""
    is_simulated = batch.photos["source"] == "simulated"
    if is_simulated.any():
        yield True, batch.photos.filter(is_simulated), None
    if not is_simulated.all():
        released = batch.released_photos
        yield (
            False,
            batch.photos.filter(~is_simulated),
            None if released is None else released.filter(~is_simulated),
        )


def _begin_import(collection: Collection, dry_run: bool, transactions: ExitStack) -> PhotoImport:
    if dry_run and not collection.photos.path.exists():  # A dry run creates no data directory.
        collection = Collection(Path(transactions.enter_context(TemporaryDirectory())))
    collection.apply_migrations()
    return PhotoImport(transactions.enter_context(open_bulk_write_transaction(collection.photos)))


def _write_rejected_rows(batches: Iterable[CleanedBatch], path: Path) -> Iterator[CleanedBatch]:
    """Yield `batches` unchanged, while writing their rejected rows to a CSV file at `path`."""
    with create_output_file(path) as stream:
        for batch in batches:
            rows = batch.rejected_rows.select("file", "row", "reason")
            rows = rows.hstack(convert_to_text_cells(batch.rejected_rows).select(REPORT_FIELDS))
            rows = rows.with_columns(pl.col(pl.String).str.replace(FORMULA_PATTERN.pattern, "'$0"))
            is_first = stream.tell() == 0
            stream.write(rows.write_csv(include_header=is_first, include_bom=is_first).encode())
            yield batch
