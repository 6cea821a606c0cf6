"""Export of a simulation as a photo file that `import` reads, with ground-truth files."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from pipeline.core.errors import UserError
from pipeline.core.progress import ProgressCallback
from pipeline.simulation.generator import Simulation

SIGHT_COLUMNS = ("sight", "destination", "name", "lat", "lon", "theme", "interest", "date")
SIDECAR_TABLES = ("truth", "travellers", "sights")
"""Each is written next to the photo file, with its name appended to the stem."""


def write_simulation_files(
    simulation: Simulation, path: Path, progress: ProgressCallback
) -> list[Path]:
    """Write the photos of `simulation` to `path` (.csv or .parquet), and the `SIDECAR_TABLES`.

    Return the four paths. Raise `UserError` if one of them exists or cannot be written.
    """
    if path.suffix not in (".csv", ".parquet"):
        raise UserError(f"{path} has an unsupported extension; use .csv or .parquet.")
    paths = {"photos": path} | {
        name: path.with_stem(f"{path.stem}-{name}") for name in SIDECAR_TABLES
    }
    if existing_path := next(filter(Path.exists, paths.values()), None):
        raise UserError(f"{existing_path} already exists; remove it or choose another name.")
    try:
        with TemporaryDirectory(dir=path.parent) as temporary_directory:
            partitions = _write_partitions(simulation, Path(temporary_directory), progress)
            for name, partition_paths in partitions.items():
                table = pl.scan_parquet(partition_paths, glob=False)
                temporary_path = Path(temporary_directory, name)
                (table.sink_csv if path.suffix == ".csv" else table.sink_parquet)(temporary_path)
                temporary_path.replace(paths[name])
    except OSError as error:
        raise UserError(f"Cannot write {path} ({error.strerror}); choose another path.") from error
    return list(paths.values())


def _write_partitions(
    simulation: Simulation, output_directory: Path, progress: ProgressCallback
) -> dict[str, list[Path]]:
    """Write one Parquet file per table and batch, and return the paths by table name."""
    paths_by_table: defaultdict[str, list[Path]] = defaultdict(list)

    def write_partition(name: str, table: pl.DataFrame) -> None:
        path = output_directory / f"{name}-{len(paths_by_table[name])}"
        table.write_parquet(path, compression="lz4")
        paths_by_table[name].append(path)

    write_partition("sights", simulation.sights.select(SIGHT_COLUMNS))
    taken = pl.from_epoch("taken").dt.to_string("%Y-%m-%d %H:%M:%S")
    for batch in simulation.generate_batches(progress):
        write_partition("photos", batch.photos.with_columns(taken))
        write_partition("truth", batch.ground_truth)
        write_partition("travellers", batch.photographers.unnest("preferences"))
    return paths_by_table
