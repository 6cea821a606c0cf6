"""Survey answers against a real server, during builds and process kills.

Set the environment variable `KILLS`, for example to 10, for a longer run.
"""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import requests

from tests.helpers.server import wait_until
from tests.helpers.survey import build_form_data
from wanderlens.services.build import build_collection
from wanderlens.store.database import BusyError

KILL_COUNT = int(os.environ.get("KILLS", 1))
APP_PATH = Path(__file__).parents[1] / "app.py"
TIMEOUT_SECONDS = 60


class Participant:
    """A client that keeps its cookie across servers and records each acknowledged answer."""

    def __init__(self, seed):
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Connection"] = "close"
        self.choices = Random(seed).choices(["1", "none", "unknown"], k=5)
        self.acknowledged_questions = []

    def take_survey(self, base_url):
        page = self.session.get(f"{base_url}/survey", timeout=TIMEOUT_SECONDS)
        if 'name="consent"' in page.text:
            form = build_form_data(page, consent="yes")
            page = self.session.post(page.url, form, timeout=TIMEOUT_SECONDS)
        while 'name="choice"' in page.text:
            question_number = int(page.url[-1])
            form = build_form_data(page, choice=self.choices[question_number - 1])
            response = self.session.post(
                page.url, form, allow_redirects=False, timeout=TIMEOUT_SECONDS
            )
            assert response.status_code == 303
            self.acknowledged_questions.append(question_number)
            next_url = base_url + response.headers["Location"]
            page = self.session.get(next_url, timeout=TIMEOUT_SECONDS)
        assert "Thank you" in page.text


@contextmanager
def start_command(data_directory, *arguments):
    """Run a command in a subprocess, and send it SIGKILL on exit."""
    command = [sys.executable, APP_PATH, "--data", data_directory, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def start_server(data_directory):
    """Yield the base URL of a new server."""
    with start_command(data_directory, "serve", "--port", "0") as server:
        yield re.search(r"http://[\d.:]+", server.stdout.readline())[0]


def fetch_destinations(base_url):
    return requests.get(f"{base_url}/api/destinations", timeout=TIMEOUT_SECONDS).json()


def count_acknowledged_answers(participants):
    return sum(len(participant.acknowledged_questions) for participant in participants)


def check_integrity(db):
    assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def read_stored_choices(collection):
    """Return one list of choices per participant, sorted."""
    with collection.people.open_read_transaction() as db:
        check_integrity(db)
        choices = {row["id"]: [] for row in db.execute("SELECT id FROM participants")}
        for row in db.execute("SELECT participant, choice FROM answers ORDER BY number"):
            choices[row["participant"]].append(row["choice"])
    return sorted(choices.values())


def is_build_running(collection):
    with suppress(BusyError), collection.guide.open_write_transaction(timeout_seconds=0):
        return False
    return True


def test_fifty_concurrent_participants_lose_no_answer_during_a_build(collection, data_directory):
    participants, futures = [Participant(seed) for seed in range(50)], []

    def start_participants(*_):
        """Pause the build, which holds its lock, until half of the answers are acknowledged."""
        if not futures:
            futures.extend(executor.submit(client.take_survey, base_url) for client in participants)
            wait_until(
                lambda: (
                    count_acknowledged_answers(participants) >= 125
                    or all(future.done() for future in futures)
                )
            )

    with start_server(data_directory) as base_url, ThreadPoolExecutor(50) as executor:
        result = build_collection(
            collection, {}, start_participants, worker_count=1, rebuild_all=True
        )
        assert result.rebuilt_count == result.destination_count > 0
        for future in futures:
            future.result()
    assert [client.acknowledged_questions for client in participants] == [[1, 2, 3, 4, 5]] * 50
    assert read_stored_choices(collection) == sorted(client.choices for client in participants)


def test_killing_the_server_and_the_build_loses_no_answer_or_guide(collection, data_directory):
    rng, participants = Random(1), []
    for _ in range(KILL_COUNT):
        participants.extend(Participant(rng.random()) for _ in range(8))
        threshold = count_acknowledged_answers(participants) + rng.randint(1, 25)
        with (
            ThreadPoolExecutor(len(participants)) as executor,
            start_server(data_directory) as base_url,
            start_command(data_directory, "build", "--all", "--workers", "1"),
        ):
            expected_destinations = fetch_destinations(base_url)
            wait_until(lambda: is_build_running(collection))
            time.sleep(rng.uniform(0, KILL_COUNT))  # A longer run kills later stages of the build.
            futures = [executor.submit(client.take_survey, base_url) for client in participants]
            wait_until(lambda count=threshold: count_acknowledged_answers(participants) >= count)
        for future in futures:
            assert isinstance(future.exception(), requests.RequestException | None)
        stored_answer_count = sum(map(len, read_stored_choices(collection)))
        assert stored_answer_count >= count_acknowledged_answers(participants)

    with start_server(data_directory) as base_url:
        assert fetch_destinations(base_url) == expected_destinations != []
        for client in participants:
            client.take_survey(base_url)
    # The question of a lost answer would have been asked and acknowledged twice.
    for client in participants:
        assert len(set(client.acknowledged_questions)) == len(client.acknowledged_questions)
    assert read_stored_choices(collection) == sorted(client.choices for client in participants)
    with collection.guide.open_read_transaction() as db:
        check_integrity(db)
