"""Two synthetic destinations, and a logged-in session for tests of the curation pages."""

from pipeline.core.geo import compute_cell_ids
from tests.factories.destinations import (
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    store_photo_rows,
)
from tests.helpers.curators import create_curator_client
from tests.helpers.html import create_test_app, fetch_html, fetch_landmarks
from wanderlens.store.data_directory import DataDirectory

SIGHT_CAPTIONS = [
    ("Old Cathedral", "church,gothic,kirche,nikon,zx81"),
    ("Iron Bridge", "bridge,river,gothic"),
    ("Rose Park", "park"),
    ("", "lawn"),
]
SPAM_PHOTOS = [
    make_destination_rows(LYON, 1, [("Buy now", "cheappills")], "spammer")[0]
    | {"key": f"spam:{index}"}
    for index in range(40)
]
CURATION_PHOTOS = (
    make_destination_rows(LYON, 14, SIGHT_CAPTIONS)
    + SPAM_PHOTOS
    + make_destination_rows(TURIN, 6, SIGHT_CAPTIONS[:2])
)
CATHEDRAL_ID, BRIDGE_ID, PARK_ID, LAWN_ID = 1, 2, 3, 4
LYON_CURATION_URL = "/curate/destinations/lyon"


def build_curation_guide(data_directory):
    """Build `CURATION_PHOTOS`, with the ids above issued to Lyon's landmarks in advance."""
    store_photo_rows(data_directory, CURATION_PHOTOS)
    with DataDirectory(data_directory).real.people.open_write_transaction() as db:
        for index in range(len(SIGHT_CAPTIONS)):
            lat, lon = LYON[0] + 0.004 * index, LYON[1]
            anchor = index + 1, int(compute_cell_ids(lat, lon)), lat, lon
            db.execute("INSERT INTO landmark_anchors VALUES (NULL, ?, ?, ?, ?, 20, 10)", anchor)
    build_guide_from_rows(data_directory)


class CuratorSession:
    """An application on `data_directory`, with a curator's client and an anonymous one."""

    def __init__(self, data_directory, curator_name="ada"):
        self.data_directory = data_directory
        self.app = create_test_app(data_directory)
        self.client = create_curator_client(self.app, curator_name)
        self.visitor_client = self.app.test_client()

    def post_form(self, url, expected_status=303, **form):
        response = self.client.post(url, data=form)
        assert response.status_code == expected_status, response.text
        self.wait_for_rebuild()
        return response

    def submit_edit(self, action, expected_status=303, **form):
        return self.post_form(f"{LYON_CURATION_URL}/edits", expected_status, action=action, **form)

    def undo_last_edit(self):
        """Undo the most recent active edit."""
        self.post_form(self.get_page("/curate/edits").select_one(".log .undo")["action"])

    def wait_for_rebuild(self):
        assert self.app.extensions["rebuild_worker"].wait_until_idle(120)

    def get_page(self, url, expected_status=200):
        return fetch_html(self.client, url, expected_status)

    def get_public_values(self, field, slug="lyon"):
        """Return the property `field` of each public landmark, keyed by id."""
        landmarks = fetch_landmarks(self.visitor_client, slug)
        return {landmark["id"]: landmark[field] for landmark in landmarks}
