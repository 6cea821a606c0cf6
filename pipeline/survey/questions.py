"""Survey questions: their construction from neighbor lists, their sampling, and demographics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

QUESTIONS_PER_PARTICIPANT = 5
CHOICE_NONE = "none"
"""The answer "None of them"."""
CHOICE_UNKNOWN = "unknown"
"""The answer "I don't know this place"."""


class DemographicQuestion(NamedTuple):
    label: str
    choices: tuple[str, ...]


DEMOGRAPHIC_QUESTIONS = {
    "age": DemographicQuestion(
        "Age", ("Under 25", "25 to 34", "35 to 49", "50 to 64", "65 or over")
    ),
    "gender": DemographicQuestion("Gender", ("Woman", "Man", "Another")),
    "home": DemographicQuestion(
        "Home", ("Africa", "Asia", "Europe", "North America", "Oceania", "South America")
    ),
    "trips": DemographicQuestion(
        "Trips a year", ("Fewer than one", "One or two", "Three to five", "More")
    ),
}
"""All are optional, and their choices are too coarse to identify a participant."""


@dataclass(frozen=True)
class SurveyDestination:
    """A destination as a question displays it. The field names are stored as JSON keys."""

    slug: str
    name: str
    country: str | None
    tags: Sequence[str] = ()
    """Tags shared with the question's destination."""


@dataclass(frozen=True)
class Option:
    systems: str
    """The letter of each system that produced this list."""
    destinations: list[SurveyDestination]


@dataclass(frozen=True)
class Question:
    destination: SurveyDestination
    options: list[Option]

    @property
    def choices(self) -> list[str]:
        """The valid answers. An option's is its one-based position, which hides its systems."""
        return [*map(str, range(1, len(self.options) + 1)), CHOICE_NONE, CHOICE_UNKNOWN]


def build_question(
    destination: SurveyDestination, lists_by_system: Mapping[str, Sequence[SurveyDestination]]
) -> Question:
    """Build the question on `destination`, merging systems with identical lists into one option."""
    systems_by_slugs: dict[tuple[str, ...], str] = {}
    for system, neighbors in lists_by_system.items():
        slugs = tuple(neighbor.slug for neighbor in neighbors)
        systems_by_slugs[slugs] = systems_by_slugs.get(slugs, "") + system
    options = []
    for systems in systems_by_slugs.values():
        variants = zip(*(lists_by_system[system] for system in systems), strict=True)
        options.append(Option(systems, [_merge_tags(variant) for variant in variants]))
    return Question(destination, options)


def sample_questions(
    pool: Iterable[Question], counts_by_slug: Mapping[str, int], rng: Random
) -> list[Question]:
    """Select the questions in `pool` with the lowest `counts_by_slug`, breaking ties at random.

    Shuffle the questions and the options of each.
    """
    questions = sorted(
        pool, key=lambda question: (counts_by_slug.get(question.destination.slug, 0), rng.random())
    )[:QUESTIONS_PER_PARTICIPANT]
    rng.shuffle(questions)
    return [
        replace(question, options=rng.sample(question.options, len(question.options)))
        for question in questions
    ]


def resolve_choice(option_systems: Sequence[str], choice: str) -> list[str]:
    """Return the systems of the option at position `choice`, or `[choice]` if it is no position."""
    return list(option_systems[int(choice) - 1]) if choice.isdigit() else [choice]


def parse_demographics(form: Mapping[str, str]) -> dict[str, str]:
    """Return the valid answers to `DEMOGRAPHIC_QUESTIONS` in `form`, ignoring everything else."""
    return {
        key: form[key]
        for key, question in DEMOGRAPHIC_QUESTIONS.items()
        if form.get(key) in question.choices
    }


def _merge_tags(variants: Sequence[SurveyDestination]) -> SurveyDestination:
    """Interleave the tags that several systems give for one destination, without duplicates."""
    tags_by_key: dict[str, str] = {}
    for tag in filter(None, chain(*zip_longest(*(variant.tags for variant in variants)))):
        tags_by_key.setdefault(tag.casefold(), tag)
    # Truncate, so that a merged option is not favoured for displaying more tags.
    max_tag_count = max(len(variant.tags) for variant in variants)
    return replace(variants[0], tags=list(tags_by_key.values())[:max_tag_count])
