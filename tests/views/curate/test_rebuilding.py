import subprocess
import sys
import threading
from pathlib import Path

from pipeline.core.errors import UserError
from tests.helpers.curation import LYON_CURATION_URL, PARK_ID, CuratorSession
from tests.helpers.html import select_texts
from wanderlens.services import rebuild_worker
from wanderlens.services.build import build_collection

BUILD_ONLY_MODULES = {
    "wanderlens.services.build",
    "pipeline.landmarks.detection",
    "pipeline.curation.tag_inspection",
    "sklearn",
}


def get_rebuild_state(session):
    return session.get_page("/curate/progress").select_one(".progress")["data-state"]


def test_an_edit_made_during_a_build_stays_pending_until_the_next_build(curator, monkeypatch):
    observations, response_event = [], threading.Event()

    def build_with_concurrent_edit(*arguments):
        assert response_event.wait(60)  # The test client is not thread-safe.
        observations.append(select_texts(curator.get_page("/curate/edits"), ".log .badge"))
        build_collection(*arguments)
        if len(observations) == 1:
            form = {"action": "rename_landmark", "landmark": PARK_ID, "name": "Second"}
            curator.client.post(f"{LYON_CURATION_URL}/edits", data=form)
            observations.append(get_rebuild_state(curator))

    monkeypatch.setattr(rebuild_worker, "build_collection", build_with_concurrent_edit)
    curator.client.post(f"{LYON_CURATION_URL}/edits", data={"action": "hide_tag", "tag": "zx81"})
    response_event.set()
    curator.wait_for_rebuild()
    assert observations == [["Not live yet"], "pending", ["Not live yet"]]
    assert get_rebuild_state(curator) == "live"
    assert curator.get_public_values("name")[PARK_ID] == "Second"


def test_a_failed_rebuild_is_reported_and_can_be_retried(curator, monkeypatch):
    def raise_disk_error(*arguments):
        raise UserError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(rebuild_worker, "build_collection", raise_disk_error)
        curator.submit_edit("rename_landmark", landmark=PARK_ID, name="Jardin")
    assert get_rebuild_state(curator) == "failed"
    assert "The disk is full" in curator.get_page(LYON_CURATION_URL).select_one(".progress").text
    assert curator.get_public_values("name")[PARK_ID] == "Rose Park"
    curator.post_form("/curate/rebuild")
    assert get_rebuild_state(curator) == "live"
    assert curator.get_public_values("name")[PARK_ID] == "Jardin"


def test_a_new_server_publishes_pending_edits(curator, monkeypatch):
    monkeypatch.setattr(curator.app.extensions["rebuild_worker"], "request_rebuild", lambda: None)
    curator.submit_edit("rename_landmark", landmark=PARK_ID, name="Jardin")
    assert get_rebuild_state(curator) == "pending"
    CuratorSession(curator.data_directory, "bob").wait_for_rebuild()
    assert get_rebuild_state(curator) == "live"
    assert curator.get_public_values("name")[PARK_ID] == "Jardin"


def test_the_curation_views_do_not_import_build_modules():
    script = "import sys, wanderlens.views.curate; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[3])
    assert BUILD_ONLY_MODULES.intersection(output.decode().split()) == set()
