"""Survey use cases: a study's question pool, enrollment, and the CSV export."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from pipeline.core.errors import UserError
from pipeline.survey.questions import (
    DEMOGRAPHIC_QUESTIONS,
    QUESTIONS_PER_PARTICIPANT,
    Question,
    SurveyDestination,
    build_question,
    resolve_choice,
    sample_questions,
)
from pipeline.text.normalization import normalize_text
from wanderlens.services.export import LIST_SEPARATOR
from wanderlens.services.export_formats import generate_csv
from wanderlens.store import destination_queries
from wanderlens.store.data_directory import Collection
from wanderlens.store.database import Connection, Row
from wanderlens.store.destination_queries import Destination
from wanderlens.store.search_index import find_exact_terms
from wanderlens.store.similarity import SYSTEMS, list_similar_destinations
from wanderlens.store.survey import answers, participants
from wanderlens.store.survey.studies import Study

DEFAULT_POOL_SIZE = 40
"""The default pool has the most photographed destinations, which participants may know."""
MAX_STUDY_DESTINATIONS = 300
DESTINATION_BATCH_SIZE = 50

EXPORT_COLUMNS = (
    *("study", "study_name", "participant", *DEMOGRAPHIC_QUESTIONS),
    *("question", "destination", "destination_name", "answered_at", "choice", "preferred"),
    *(f"{system}_{suffix}" for system in SYSTEMS for suffix in ("position", "list")),
    *("language", "simulated"),
)


def generate_questions(guide_db: Connection, study: Study) -> Iterator[Question]:
    """Yield the question pool of `study` from the current guide."""
    if study.destination_slugs:
        destinations = _resolve_destinations(guide_db, study.destination_slugs)
        return _build_questions(guide_db, destinations, study.systems)
    largest_destinations = (
        destination
        for offset in range(0, MAX_STUDY_DESTINATIONS, DESTINATION_BATCH_SIZE)
        for destination in destination_queries.list_largest_destinations(
            guide_db, DESTINATION_BATCH_SIZE, offset
        )
    )
    questions = _build_questions(guide_db, largest_destinations, study.systems)
    return islice(questions, DEFAULT_POOL_SIZE)


def parse_destination_names(guide_db: Connection, text: str) -> list[str]:
    """Return the slugs of the destinations in `text`: names between commas, or slugs.

    Raise `UserError` if a name fits no destination or several.
    """
    slugs = []
    entries = [entry.strip() for entry in re.split(r"[,;\n]", text) if entry.strip()]
    _check_destination_count(len(entries))
    for entry in entries:
        matches = _find_slugs_by_name(guide_db, entry)
        if len(matches) > 1:
            raise UserError(
                f"Several destinations are called {entry}; type {' or '.join(matches)}."
            )
        if not matches:
            words = entry.split()
            _check_destination_count(len(words))
            word_matches = [_find_slugs_by_name(guide_db, word) for word in words]
            if any(len(candidates) != 1 for candidates in word_matches):
                raise UserError(f"No destination is called “{entry[:60]}”; check the spelling.")
            matches = [slug for (slug,) in word_matches]
        slugs += matches
    return slugs


def validate_study_destinations(guide_db: Connection, slugs: Sequence[str], systems: str) -> None:
    """Raise `UserError` unless `slugs` is empty or yields a full questionnaire for `systems`."""
    _check_destination_count(len(slugs))
    for slug in slugs:
        if not destination_queries.find_destination(guide_db, slug):
            raise UserError(f"No destination is at /destinations/{slug[:60]}; check the spelling.")
    questions = list(_build_questions(guide_db, _resolve_destinations(guide_db, slugs), systems))
    if slugs and len(questions) < QUESTIONS_PER_PARTICIPANT:
        raise UserError(
            f"Every system has a list for only {len(questions)} of these destinations; "
            f"choose at least {QUESTIONS_PER_PARTICIPANT}, or none for the most photographed."
        )


def enroll_participant(
    people_db: Connection,
    study: Study,
    token: str,
    demographics: Mapping[str, str],
    pool: Iterable[Question],
    rng: Random,
) -> None:
    """Record consent and assign questions from `pool`. A repeat with one `token` has no effect."""
    participant_id = participants.insert_participant(people_db, study, token, demographics)
    if participant_id is not None:
        counts_by_slug = participants.count_questions_by_destination(people_db, study)
        questions = sample_questions(pool, counts_by_slug, rng)
        participants.insert_questions(people_db, participant_id, questions)


def export_answers(collection: Collection, study_id: int | None = None) -> Iterator[str]:
    """Yield CSV text with one row per answer to `study_id`, or to any study."""
    with collection.people.open_read_transaction() as db:
        rows = answers.iterate_answer_rows(db, study_id)
        yield from generate_csv(
            EXPORT_COLUMNS, ([*_generate_cells(row), collection.simulated] for row in rows)
        )


def _check_destination_count(count: int) -> None:
    if count > MAX_STUDY_DESTINATIONS:
        raise UserError(
            f"A study takes at most {MAX_STUDY_DESTINATIONS} destinations; choose fewer."
        )


def _find_slugs_by_name(db: Connection, name: str) -> list[str]:
    """Match `name` as a slug, else as a displayed name, else as a name in another language."""
    if destination := destination_queries.find_destination(db, name):
        return [destination.slug]
    key = normalize_text(name)
    terms = find_exact_terms(db, "destination", [key], MAX_STUDY_DESTINATIONS)
    matches = destination_queries.get_destinations_by_slug(db, [term["target"] for term in terms])
    exact_slugs = [slug for slug, match in matches.items() if normalize_text(match.name) == key]
    return sorted(exact_slugs or matches)


def _resolve_destinations(db: Connection, slugs: Iterable[str]) -> list[Destination]:
    """Look up `slugs`, following redirects and dropping duplicates and deleted destinations."""
    destinations = filter(None, (destination_queries.find_destination(db, slug) for slug in slugs))
    return list({destination.slug: destination for destination in destinations}.values())


def _build_questions(
    db: Connection, destinations: Iterable[Destination], systems: str
) -> Iterator[Question]:
    """Skip any destination for which a system has no list, since that system could not win."""
    for destination in destinations:
        lists_by_system = {
            system: [
                SurveyDestination(other.slug, other.name, other.country, other.shared_tags)
                for other in list_similar_destinations(db, destination.slug, system)
            ]
            for system in systems
        }
        if all(lists_by_system.values()):
            subject = SurveyDestination(destination.slug, destination.name, destination.country)
            yield build_question(subject, lists_by_system)


def _generate_cells(row: Row) -> Iterator[object]:
    """Yield the values of `EXPORT_COLUMNS` for one answer, except `simulated`."""
    options = participants.parse_question_row(row).options
    yield from (row["study"], row["study_name"], row["participant"])
    yield from map(json.loads(row["about"]).get, DEMOGRAPHIC_QUESTIONS)
    yield from (row["number"], row["destination"], row["name"], row["answered_at"], row["choice"])
    yield LIST_SEPARATOR.join(resolve_choice([option.systems for option in options], row["choice"]))
    cells_by_system = {
        system: (position, LIST_SEPARATOR.join(entry.slug for entry in option.destinations))
        for position, option in enumerate(options, start=1)
        for system in option.systems
    }
    for system in SYSTEMS:
        yield from cells_by_system.get(system, (None, None))
    yield row["language"]
