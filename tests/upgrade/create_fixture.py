"""Archive a data directory as a release writes it, with what that release serves from it.

It uses only the command line and the routes. Run it from a checkout of the release:

    PYTHONPATH=. python PATH/TO/create_fixture.py PATH/TO/format-N.tar.zst
"""

import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random

from app import create_app

TOWNS = {"Lyon": (45.76, 4.83), "Turin": (45.07, 7.68), "Ghent": (51.05, 3.72)}
SIGHTS = [
    ("Old Cathedral", "church;gothic;kirche;nikon"),
    ("Iron Bridge", "bridge;river;gothic"),
    ("Rose Park", "park;roses"),
    ("Corn Market", "market;stalls"),
    ("Clock Tower", "tower;clock"),
    ("Salt Gate", "gate;wall"),
    ("", "lawn"),
]
CURATOR = {"name": "ada", "password": "correct horse"}


def write_photos(path):
    """Write invented photos: 18 photographers at a town's first sight, one fewer at each next."""
    random = Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "photographer", "lat", "lon", "taken", "title", "tags"])
        for (town, (lat, lon)), (rank, (title, tags)) in product(TOWNS.items(), enumerate(SIGHTS)):
            for index in range(18 - rank):
                photo_lat = lat + rank * 0.004 + random.gauss(0, 0.0001)
                photo_lon = lon + random.gauss(0, 0.0001)
                taken = f"2019-05-{index + 1:02} {9 + rank:02}:30:00"
                photo_tags = f"{town};{tags}" + ";canal" * (town != "Turin" and rank == 1)
                row = [f"{town}-{rank}-{index}", f"user{index}", f"{photo_lat:.6f}"]
                writer.writerow([*row, f"{photo_lon:.6f}", taken, title, photo_tags])


def run_command(*arguments):
    command = [sys.executable, "app.py", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def post_form(client, form_url, action_url=None, **fields):
    page = client.get(form_url, follow_redirects=True)
    token = re.search(r'name="csrf_token" value="(.*?)"', page.text)[1]
    response = client.post(action_url or page.request.path, data={"csrf_token": token, **fields})
    assert response.status_code == 303, response.text


def list_landmarks(client, slug):
    features = client.get(f"/api/destinations/{slug}/landmarks").json["features"]
    return [{**each["properties"], "point": each["geometry"]["coordinates"]} for each in features]


def make_edits(client, photo_keys):
    """Make an edit of every action and undo one more."""
    cathedral, bridge, park, market, tower, gate, _ = (
        landmark["id"] for landmark in list_landmarks(client, "lyon")
    )
    edits = [
        ("rename_landmark", {"landmark": bridge, "name": "Undone Name"}),
        ("rename_landmark", {"landmark": cathedral, "name": "Saint Jean"}),
        ("set_themes", {"landmark": market, "theme": "museums"}),
        ("hide_landmark", {"landmark": park}),
        ("merge_landmarks", {"landmark": gate, "into": tower}),
        ("hide_tag", {"tag": "stalls", "scope": "everywhere"}),
        ("hide_tag", {"tag": "gothic", "scope": "landmark", "landmark": bridge}),
        ("restore_tag", {"tag": "nikon"}),
        ("pin_tag", {"tag": "river", "landmark": cathedral}),
        ("merge_tags", {"tag": "kirche", "into": "church"}),
        ("hide_photo", {"photo": photo_keys["Lyon-1-0"]}),
        ("hide_photographer", {"photo": photo_keys["Lyon-0-1"]}),
        ("dismiss", {"concern": "tag:lawn", "name": "lawn"}),
        ("rename_destination", {"name": "Lugdunum"}),
    ]
    page = "/curate/destinations/lyon"
    for action, fields in edits:
        post_form(client, page, f"{page}/edits", action=action, **fields)
    post_form(client, page, "/curate/edits/1/undo")
    while 'data-state="pending"' in client.get("/curate/progress").text:
        time.sleep(0.1)
    return {"hidden": park, "merged": gate, "merge_target": tower}


def create_fixture(directory, archive_path):
    os.environ |= {"WANDERLENS_DATA": str(directory / "data"), "WANDERLENS_OFFLINE": "1"}
    write_photos(directory / "photos.csv")
    run_command("import", directory / "photos.csv")
    run_command("forget", "--photographer", "user2", "--photo", "Turin-0-3")
    run_command("curator", "add", CURATOR["name"], "--password", CURATOR["password"])

    app = create_app()
    curator, participant = app.test_client(), app.test_client()
    post_form(curator, "/curate/login", **CURATOR)
    with sqlite3.connect(directory / "data" / "photos.db") as db:
        keys = {key.rpartition(":")[2]: key for (key,) in db.execute("SELECT key FROM photos")}
    edited_ids = make_edits(curator, keys)
    post_form(participant, "/survey", consent="yes")
    for choice in "1", "none":
        post_form(participant, "/survey", choice=choice)

    destinations = curator.get("/api/destinations").json
    expected = {
        "created": time.time(),
        "destinations": destinations,
        "landmarks": {each["slug"]: list_landmarks(curator, each["slug"]) for each in destinations},
        "edited_ids": edited_ids,
        "survey": run_command("export", "survey"),
        "curator": CURATOR,
        "cookies": {
            "curate": curator.get_cookie("wanderlens-curate", path="/curate").value,
            "survey": participant.get_cookie("wanderlens-survey", path="/survey").value,
        },
    }
    (directory / "expected.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")
    with tarfile.open(archive_path, "w:zst", level=19) as archive:
        for name in "data", "photos.csv", "expected.json":
            archive.add(directory / name, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        create_fixture(Path(temporary_directory), sys.argv[1])
