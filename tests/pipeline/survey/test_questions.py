from collections import Counter
from random import Random

from pipeline.survey.questions import (
    SurveyDestination,
    build_question,
    parse_demographics,
    sample_questions,
)


def make_destination(slug, *tags):
    return SurveyDestination(slug, slug.title(), None, list(tags))


def make_pool(size):
    lists = {system: [make_destination(system)] for system in "ABCD"}
    return [build_question(make_destination(f"city{index}"), lists) for index in range(size)]


def test_lists_merge_only_if_identical_in_order():
    bern, oslo = make_destination("bern"), make_destination("oslo")
    lists = {"A": [bern, oslo], "B": [oslo, bern], "C": [bern, oslo]}
    question = build_question(make_destination("rome"), lists)
    assert [option.systems for option in question.options] == ["AC", "B"]
    assert question.choices == ["1", "2", "none", "unknown"]


def test_merged_list_interleaves_tags_up_to_longest_input():
    lists = {
        "A": [make_destination("bern", "Lake", "bear", "clock")],
        "B": [make_destination("bern", "lake", "river", "bridge")],
    }
    [option] = build_question(make_destination("rome"), lists).options
    assert option.destinations[0].tags == ["Lake", "bear", "river"]


def test_samples_have_five_distinct_destinations_and_balanced_coverage():
    pool, counts_by_slug, rng = make_pool(13), Counter(), Random(1)
    samples = set()
    for _ in range(40):
        questions = sample_questions(pool, counts_by_slug, rng)
        slugs = frozenset(question.destination.slug for question in questions)
        assert len(slugs) == 5
        counts_by_slug.update(slugs)
        samples.add(slugs)
        counts = [counts_by_slug[question.destination.slug] for question in pool]
        assert max(counts) - min(counts) <= 1
    assert len(samples) > 30


def test_first_position_is_uniform_over_systems():
    rng, pool = Random(1), make_pool(5)
    questions = [question for _ in range(200) for question in sample_questions(pool, {}, rng)]
    first_counts = Counter(question.options[0].systems for question in questions)
    assert all(200 < first_counts[system] < 300 for system in "ABCD")


def test_demographics_keep_only_valid_choices():
    form = {"age": "Under 25", "home": "=1+1", "gender": "", "name": "Ann"}
    assert parse_demographics(form) == {"age": "Under 25"}
