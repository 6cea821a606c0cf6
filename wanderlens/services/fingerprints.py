"""Fingerprints of a build's inputs. Imports no numerical library, so `status` starts quickly."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pipeline.build_settings import BuildChanges
from pipeline.config import BuildConfig
from pipeline.curation.edits import Edit
from wanderlens.store.build_settings import read_build_settings
from wanderlens.store.build_status import read_input_fingerprint, read_photo_revision
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection
from wanderlens.store.edits import list_active_edits
from wanderlens.store.place_sources import read_catalog_revision

SOURCE_ROOT = Path(__file__).parents[2]
EXCLUDED_PIPELINE_PATHS = (
    "pipeline/catalog/crawl",
    "pipeline/catalog/readers",
    "pipeline/curation",
    "pipeline/data/simulation",
    "pipeline/data/top_destinations.txt",
    "pipeline/evaluate",
    "pipeline/simulation",
    "pipeline/sources",
    "pipeline/survey",
)
"""The parts of the pipeline that a build does not use. Any new part is included by default."""
ADDITIONAL_SOURCE_PATHS = (
    "pipeline/curation/edit_placement.py",
    "pipeline/curation/edits.py",
    "wanderlens/services/build.py",
    "wanderlens/services/build_areas.py",
    "wanderlens/services/build_plan.py",
    "wanderlens/services/build_terms.py",
    "wanderlens/services/hidden_photographers.py",
    "wanderlens/store/guide_writer.py",
    "wanderlens/store/search_index.py",
    "wanderlens/store/similarity/profiles.py",
)
"""The other files that determine a guide's content."""


def is_build_current(collection: Collection, changes: BuildChanges | None = None) -> bool:
    """Return whether the guide of `collection` reflects its inputs, with `changes` applied."""
    with (
        collection.guide.open_read_transaction() as guide_db,
        collection.photos.open_read_transaction() as photos_db,
        collection.people.open_read_transaction() as people_db,
    ):
        config = read_build_settings(people_db, changes).to_config()
        fingerprint = compute_input_fingerprint(photos_db, list_active_edits(people_db), config)
        return read_input_fingerprint(guide_db) == fingerprint


def compute_input_fingerprint(
    photos_db: Connection, edits: Sequence[Edit], config: BuildConfig
) -> str:
    """Hash every input of a build: photos, catalog, `edits`, `config` and the code."""
    return compute_fingerprint(compute_area_fingerprint(photos_db, config), list(edits))


def compute_area_fingerprint(photos_db: Connection, config: BuildConfig) -> str:
    """Hash every input of a build except the edits, which do not affect a destination's area."""
    return compute_fingerprint(
        read_photo_revision(photos_db),
        read_catalog_revision(photos_db),
        compute_config_fingerprint(config),
    )


def compute_config_fingerprint(config: BuildConfig) -> str:
    """Hash `config` with the source and data files that affect a guide."""
    return compute_fingerprint(config, compute_source_fingerprint(SOURCE_ROOT))


@cache
def compute_source_fingerprint(root: Path) -> str:
    """Hash the files that affect a guide. `root` is the directory that holds both packages."""
    return compute_fingerprint(*(path.read_bytes() for path in list_guide_source_files(root)))


def list_guide_source_files(root: Path) -> list[Path]:
    """List the source and data files under `root` that affect a guide, in sorted order."""
    excluded_paths = {root / path for path in EXCLUDED_PIPELINE_PATHS}
    paths = {root / path for path in ADDITIONAL_SOURCE_PATHS}
    for directory, subdirectory_names, filenames in (root / "pipeline").walk():
        subdirectory_names[:] = [
            name
            for name in subdirectory_names
            if name != "__pycache__" and directory / name not in excluded_paths
        ]
        paths.update(directory / name for name in filenames if not name.startswith("."))
    return sorted(paths - excluded_paths)


def compute_fingerprint(*parts: object) -> str:
    """Hash `parts`. Each must be bytes, or a value whose `repr` is complete and deterministic."""
    digest = hashlib.blake2b(digest_size=12)
    for part in parts:
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()
