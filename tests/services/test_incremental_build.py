"""An incremental build does only the work that a change requires, and equals a full build."""

import shutil
from unittest.mock import patch

import pytest

from pipeline.curation.edits import Edit, EditAction
from tests.factories.destinations import (
    GHENT,
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from wanderlens.services import build_areas
from wanderlens.services.forget import purge_forgotten_photos
from wanderlens.store import landmark_queries, search_index
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.dataframe_io import deserialize_frame
from wanderlens.store.edits import record_edit, undo_edit
from wanderlens.store.similarity import comparison

PARIS, PARIS_SUBURB = (48.861, 2.336), (48.892, 2.236)
SHARED_TABLES = (
    "destinations",
    "area_infos",
    "slugs",
    "search_terms",
    "profiles",
    "profile_checksums",
)


@pytest.fixture(scope="module")
def built_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("incremental")
    rows = [row for centre in (LYON, TURIN, GHENT) for row in make_destination_rows(centre)]
    build_guide_from_rows(directory, rows)
    return directory


@pytest.fixture
def collection(built_directory, data_directory):
    shutil.copytree(built_directory, data_directory, dirs_exist_ok=True)
    return DataDirectory(data_directory).real


def rename_top_landmark(collection, name_template):
    with (
        collection.people.open_write_transaction() as people_db,
        collection.guide.open_read_transaction() as guide_db,
    ):
        [landmark] = landmark_queries.list_ranked_landmarks(guide_db, "lyon", 1)
        name = name_template.format(landmark.name)
        edit = Edit(EditAction.RENAME_LANDMARK, "lyon", landmark.id, value=name)
        record_edit(people_db, guide_db, edit, "Renamed", "ada")


def read_shared_tables(collection):
    """Read the tables that depend on all destinations, and the indexed names in search order."""
    with collection.guide.open_read_transaction() as db:
        tables = {
            name: sorted(map(tuple, db.execute(f"SELECT * FROM {name}"))) for name in SHARED_TABLES
        }
        indexed_names = search_index.find_names_by_terms(
            db, [[(letter, ())] for letter in "abcdefghijklmnopqrstuvwxyz"], [], 1000
        )
        [areas] = db.execute("SELECT content FROM build_areas WHERE name = 'areas'").fetchone()
        return tables | {
            "search_index": list(map(tuple, indexed_names)),
            "areas": deserialize_frame(areas).rows(),
        }


def load_comparisons(collection):
    with collection.guide.open_read_transaction() as db:
        return {
            "paper": comparison.load_similarities(db, "A"),
            "concepts": comparison.load_similarities(db, "E"),
            "landmarks": comparison.load_landmark_index(db),
        }


@pytest.mark.parametrize(
    ("name_template", "expected_stages"),
    [
        ("Zanzibar {}", []),
        ("Zanzibar", ["landmarks"]),
        (None, ["areas", "paper", "concepts", "landmarks"]),
    ],
    ids=["rename with the same concepts", "rename with other concepts", "added photos"],
)
def test_a_change_runs_only_the_stages_that_it_affects(
    collection, data_directory, name_template, expected_stages
):
    old_tables, old_comparisons = read_shared_tables(collection), load_comparisons(collection)
    if name_template:
        rename_top_landmark(collection, name_template)
    else:
        store_photo_rows(data_directory, make_destination_rows(TURIN, 5, prefix="late"))
    with patch.object(build_areas, "cluster_cells", wraps=build_areas.cluster_cells) as spy:
        assert build_guide_from_rows(data_directory).rebuilt_count == 1
    comparisons = load_comparisons(collection)
    recomputed = [name for name in comparisons if comparisons[name] is not old_comparisons[name]]
    assert ["areas"] * spy.called + recomputed == expected_stages

    incremental_tables = read_shared_tables(collection)
    assert incremental_tables != old_tables
    build_guide_from_rows(data_directory, rebuild_all=True)
    assert read_shared_tables(collection) == incremental_tables


def test_photos_that_regroup_unchanged_clusters_give_the_result_of_a_full_build(
    collection, data_directory
):
    def add_photos(centre, photographer_count):
        rows = make_destination_rows(centre, photographer_count, prefix=str(centre))
        store_photo_rows(data_directory, rows)
        result = build_guide_from_rows(data_directory)
        return result.destination_count, result.rebuilt_count

    assert add_photos(PARIS_SUBURB, 4) == (4, 1)
    assert add_photos(PARIS, 8) == (4, 1)  # Paris absorbs the suburb.
    incremental_tables = read_shared_tables(collection)
    build_guide_from_rows(data_directory, rebuild_all=True)
    assert read_shared_tables(collection) == incremental_tables


def test_a_purge_erases_the_terms_of_names_that_left_the_search_index(collection, data_directory):
    rename_top_landmark(collection, "Zanzibar")
    build_guide_from_rows(data_directory)
    with collection.people.open_write_transaction() as db:
        assert undo_edit(db, 1, "ada")
    purge_forgotten_photos(collection, lambda *_: None)
    assert b"nzibar" not in collection.guide.path.read_bytes()
