"""Storage of a participant's consent, questions and choices."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pipeline.survey.questions import Option, Question, SurveyDestination
from wanderlens.store.database import Connection, Row
from wanderlens.store.survey.studies import Study

ABANDONMENT_TIMEOUT_MINUTES = 30


@dataclass(frozen=True)
class Questionnaire:
    """A participant's questions and choices so far, keyed by one-based question number."""

    participant_id: int
    questions: dict[int, Question]
    choices: dict[int, str]

    @property
    def next_number(self) -> int | None:
        """The first unanswered question, or None if all are answered."""
        return min(self.questions.keys() - self.choices.keys(), default=None)


def insert_participant(
    db: Connection, study: Study, token: str, demographics: Mapping[str, str]
) -> int | None:
    """Record consent and return the new participant's id, or None if `token` is already known."""
    cursor = db.execute(
        "INSERT OR IGNORE INTO participants (study, token, about) VALUES (?, ?, ?)",
        [study.id, token, json.dumps(demographics)],
    )
    return cursor.lastrowid if cursor.rowcount else None


def insert_questions(db: Connection, participant_id: int, questions: Iterable[Question]) -> None:
    """Store a full copy of `questions`, so that no later build changes what was displayed."""
    db.executemany(
        """INSERT INTO questions (participant, number, destination, name, country, systems, lists)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        (
            (
                participant_id,
                number,
                question.destination.slug,
                question.destination.name,
                question.destination.country,
                json.dumps([option.systems for option in question.options]),
                json.dumps([option.destinations for option in question.options], default=vars),
            )
            for number, question in enumerate(questions, start=1)
        ),
    )


def find_questionnaire(db: Connection, study: Study, token: str) -> Questionnaire | None:
    """Return the questionnaire of the participant with `token`, or None if there is none."""
    rows = db.execute(
        """SELECT questions.*, choice FROM participants JOIN questions ON participant = id
        LEFT JOIN answers USING (participant, number) WHERE study = ? AND token = ?""",
        [study.id, token],
    ).fetchall()
    if not rows:
        return None
    return Questionnaire(
        rows[0]["participant"],
        questions={row["number"]: parse_question_row(row) for row in rows},
        choices={row["number"]: row["choice"] for row in rows if row["choice"]},
    )


def save_answer(
    db: Connection, questionnaire: Questionnaire, number: int, choice: str, language: str
) -> None:
    """Store `choice` for question `number`, shown in `language`, replacing any earlier choice."""
    db.execute(
        """INSERT INTO answers (participant, number, choice, language) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET choice = ?3, language = ?4""",
        [questionnaire.participant_id, number, choice, language],
    )


def parse_question_row(row: Row) -> Question:
    """Convert a `row` of the `questions` table to the question as it was displayed."""
    options = [
        Option(systems, [SurveyDestination(**fields) for fields in entries])
        for systems, entries in zip(
            json.loads(row["systems"]), json.loads(row["lists"]), strict=True
        )
    ]
    return Question(SurveyDestination(row["destination"], row["name"], row["country"]), options)


def count_questions_by_destination(db: Connection, study: Study) -> dict[str, int]:
    """Count the questions of `study` by slug, except those unanswered after the timeout."""
    rows = db.execute(
        """SELECT destination, count(*) FROM participants JOIN questions ON participant = id
        LEFT JOIN answers USING (participant, number)
        WHERE study = ? AND (choice NOT NULL OR consented_at > datetime('now', ?))
        GROUP BY destination""",
        [study.id, f"-{ABANDONMENT_TIMEOUT_MINUTES} minutes"],
    )
    return {slug: count for slug, count in rows}
