"""Read queries on survey answers, for results and exports."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from pipeline.survey.results import Answer
from wanderlens.store.database import Connection, Row

_ANSWER_TABLES = """answers JOIN questions USING (participant, number)
    JOIN participants ON participants.id = participant"""


@dataclass(frozen=True)
class ResponseCounts:
    started_count: int
    completed_count: int
    answer_count: int
    median_minutes: float | None
    """Over the participants who completed the survey."""


def list_answers(db: Connection, study_id: int) -> list[Answer]:
    """Return the answers to `study_id`, ordered by participant and question."""
    rows = db.execute(
        f"""SELECT participant, about, destination, name, country, systems, choice
        FROM {_ANSWER_TABLES} WHERE study = ? ORDER BY participant, number""",
        [study_id],
    ).fetchall()
    # The latest name wins, so that a renamed destination remains one group in the results.
    names_by_slug = {
        row["destination"]: ", ".join(filter(None, [row["name"], row["country"]])) for row in rows
    }
    return [
        Answer(
            participant_id=row["participant"],
            demographics=json.loads(row["about"]),
            destination_slug=row["destination"],
            destination_name=names_by_slug[row["destination"]],
            option_systems=json.loads(row["systems"]),
            choice=row["choice"],
        )
        for row in rows
    ]


def iterate_answer_rows(db: Connection, study_id: int | None) -> Iterator[Row]:
    """Yield each answer to `study_id`, or to any study, joined with its question and study."""
    yield from db.execute(
        f"""SELECT study, studies.name AS study_name, about, questions.*, choice, language,
            strftime('%Y-%m-%dT%H:%M:%SZ', answered_at) AS answered_at
        FROM {_ANSWER_TABLES} JOIN studies ON studies.id = study
        WHERE study = coalesce(?, study) ORDER BY participant, number""",
        [study_id],
    )


def count_responses(db: Connection, study_id: int) -> ResponseCounts:
    """Count the participants and answers of `study_id`."""
    rows = db.execute(
        """SELECT count(choice) AS answer_count, count(choice) = count(*) AS is_complete,
            (julianday(max(answered_at)) - julianday(consented_at)) * 24 * 60 AS minutes
        FROM participants JOIN questions ON participant = id
        LEFT JOIN answers USING (participant, number) WHERE study = ? GROUP BY id""",
        [study_id],
    ).fetchall()
    durations = [row["minutes"] for row in rows if row["is_complete"]]
    return ResponseCounts(
        started_count=len(rows),
        completed_count=len(durations),
        answer_count=sum(row["answer_count"] for row in rows),
        median_minutes=median(durations) if durations else None,
    )
