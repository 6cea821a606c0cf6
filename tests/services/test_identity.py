"""Ids, slugs and edits keep their places through any history. `SEEDS=20` runs more histories."""

import os
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from pipeline.core.geo import compute_distance_m
from pipeline.curation.edits import Edit, EditAction
from tests.factories.destinations import (
    LYON,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from wanderlens.services.forget import forget_photos
from wanderlens.store import destination_queries, edits, landmark_queries
from wanderlens.store.backup import create_backup
from wanderlens.store.data_directory import DataDirectory

POSITIONS = {
    name: (LYON[0] + 0.003 * index, LYON[1])
    for index, name in enumerate(
        ["Old Cathedral", "Iron Bridge", "Rose Park", "Glass Tower", "Salt Museum"]
    )
}


def read_landmarks(data_directory, slug="lyon"):
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        return landmark_queries.list_ranked_landmarks(db, slug, 100)


def resolve_ids(data_directory, landmark_ids):
    """Map each of `landmark_ids` that is not gone to the landmark that a link would show."""
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        current_ids = landmark_queries.resolve_landmark_ids(db, landmark_ids)
        landmarks = landmark_queries.get_landmarks_by_id(db, current_ids.values())
    return {key: landmarks[value] for key, value in current_ids.items() if value in landmarks}


def find_place(landmark):
    [place] = [
        name
        for name, position in POSITIONS.items()
        if compute_distance_m(*position, landmark.lat, landmark.lon) < 100
    ]
    return place


def delete_guide(data_directory):
    for path in data_directory.glob("guide.db*"):
        path.unlink()


@dataclass
class History:
    """Random operations on a data directory, with the facts that must outlast them."""

    directory: Path
    rng: random.Random
    place_by_id: dict[int, str] = field(default_factory=dict)
    """Every id ever published. A restore does not reset it."""
    backups: list[Path] = field(default_factory=list)

    @property
    def collection(self):
        return DataDirectory(self.directory).real

    def list_entries(self):
        with self.collection.people.open_read_transaction() as db:
            return edits.list_active_entries(db)

    def import_photos(self):
        prefix = f"p{self.rng.getrandbits(32)}-"
        for name in self.rng.sample(list(POSITIONS), 3):
            position = [axis + self.rng.gauss(0, 0.0001) for axis in POSITIONS[name]]
            rows = make_destination_rows(position, self.rng.randint(3, 7), [(name, "")], prefix)
            store_photo_rows(self.directory, rows)

    def record_edit(self):
        landmarks = read_landmarks(self.directory)
        action = self.rng.choice([EditAction.RENAME_LANDMARK, EditAction.HIDE_LANDMARK])
        for landmark in self.rng.sample(landmarks, min(len(landmarks), 1)):
            place = find_place(landmark)
            edit = Edit(
                action, "lyon", landmark.id, value=f"Edit of place {[*POSITIONS].index(place)}"
            )
            with (
                self.collection.people.open_write_transaction() as db,
                self.collection.guide.open_read_transaction() as guide_db,
            ):
                edits.record_edit(db, guide_db, edit, summary=place, curator="ada")

    def undo_edit(self):
        if entries := self.list_entries():
            with self.collection.people.open_write_transaction() as db:
                edits.undo_edit(db, self.rng.choice(entries).id, "ada")

    def forget_photographers(self):
        with self.collection.photos.open_read_transaction() as db:
            names = [name for (name,) in db.execute("SELECT DISTINCT photographer FROM photos")]
        forget_photos(self.collection, [], self.rng.sample(sorted(names), len(names) // 3))

    def delete_guide(self):
        expected = [landmark.id for landmark in read_landmarks(self.directory)]
        delete_guide(self.directory)
        build_guide_from_rows(self.directory)
        assert [landmark.id for landmark in read_landmarks(self.directory)] == expected

    def create_backup(self):
        self.backups.append(self.directory.with_name(f"backup-{len(self.backups)}"))
        create_backup(DataDirectory(self.directory), self.backups[-1])

    def restore_backup(self):
        shutil.rmtree(self.directory)
        create_backup(DataDirectory(self.rng.choice(self.backups)), self.directory)

    def build_and_check(self):
        build_guide_from_rows(self.directory)
        landmarks, entries = read_landmarks(self.directory), self.list_entries()
        for landmark in landmarks:
            place = find_place(landmark)
            assert self.place_by_id.setdefault(landmark.id, place) == place
            if landmark.name_source == "curator":
                assert landmark.name in [e.edit.value for e in entries if e.summary == place]
        for landmark_id, landmark in resolve_ids(self.directory, self.place_by_id).items():
            assert find_place(landmark) == self.place_by_id[landmark_id]

        with self.collection.photos.open_read_transaction() as db:
            sql = "SELECT title FROM photos GROUP BY title HAVING count(*) >= 6"
            busy_places = {title for (title,) in db.execute(sql)}
        hidden_places = {e.summary for e in entries if e.edit.action is EditAction.HIDE_LANDMARK}
        assert busy_places - hidden_places <= set(map(find_place, landmarks))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
def test_no_id_changes_its_place_and_no_edit_acts_on_another(data_directory, seed):
    history = History(data_directory, random.Random(seed))
    operations = [history.import_photos, history.record_edit] * 3 + [
        history.undo_edit,
        history.forget_photographers,
        history.delete_guide,
        history.create_backup,
        history.restore_backup,
    ]
    history.rng.shuffle(operations)
    for operation in (
        history.import_photos,
        history.create_backup,
        *operations,
        history.import_photos,
    ):
        operation()
        history.build_and_check()
    assert history.place_by_id


def test_reverting_a_change_restores_ids_and_a_lost_id_leads_to_its_position(tmp_path):
    def make_rows(north_degrees, photographer_count, prefix):
        position = (LYON[0] + north_degrees, LYON[1])
        return make_destination_rows(position, photographer_count, [("Old Mill", "")], prefix)

    build_guide_from_rows(tmp_path / "a", make_rows(0, 8, "p"))
    [expected] = read_landmarks(tmp_path / "a")
    later_rows = make_rows(0.0006, 30, "later")
    build_guide_from_rows(tmp_path / "a", later_rows)
    forget_photos(DataDirectory(tmp_path / "a").real, [], [r["photographer"] for r in later_rows])
    build_guide_from_rows(tmp_path / "a")
    assert read_landmarks(tmp_path / "a") == [expected]

    build_guide_from_rows(tmp_path / "b", make_rows(0.00012, 20, "other"))
    [landmark] = read_landmarks(tmp_path / "b")
    assert landmark.id != expected.id
    assert resolve_ids(tmp_path / "b", [expected.id, expected.id + 9]) == {expected.id: landmark}


def test_a_slug_survives_the_loss_of_the_guide(data_directory):
    def build_listed_destination(name):
        build_guide_from_rows(data_directory, changes={"destinations": [(name, *LYON, 5)]})
        with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
            [destination] = destination_queries.list_largest_destinations(db)
        return destination.name, destination.slug

    store_photo_rows(data_directory, make_destination_rows(LYON, 5))
    assert build_listed_destination("Silk Quarter") == ("Silk Quarter", "silk-quarter")
    delete_guide(data_directory)
    assert build_listed_destination("Loom Quarter") == ("Loom Quarter", "silk-quarter")
