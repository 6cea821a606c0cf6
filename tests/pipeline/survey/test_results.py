from random import Random

import pytest

from pipeline.survey.results import (
    Answer,
    compare_system_pairs,
    compute_preference_shares,
    measure_position_bias,
    summarize_by_demographic,
    summarize_by_destination,
)

# Of its 516 answers, the paper reports the counts of D, A and "none", and that C led B.
PAPER_CHOICES = ["4"] * 139 + ["1"] * 118 + ["3"] * 90 + ["2"] * 85 + ["none"] * 84


def make_answer(participant_id, choice, options="A B C D", slug="rome", **demographics):
    return Answer(participant_id, demographics, slug, slug.title(), options.split(), choice)


def test_paper_result_is_not_significant_with_independent_answers():
    answers = [make_answer(index, choice) for index, choice in enumerate(PAPER_CHOICES)]
    comparison = compare_system_pairs(answers, "ABCD")[0]
    assert (comparison.leading_system, comparison.win_count) == ("D", 139)
    assert (comparison.trailing_system, comparison.loss_count) == ("A", 118)
    assert comparison.p_value == pytest.approx(0.212, abs=1e-3)
    assert not comparison.is_significant


def test_paper_result_is_not_significant_when_clustered_by_113_participants():
    choices = Random(1).sample(PAPER_CHOICES, 516)
    answers = [make_answer(index % 113, choice) for index, choice in enumerate(choices)]
    is_significant = {
        comparison.leading_system + comparison.trailing_system: comparison.is_significant
        for comparison in compare_system_pairs(answers, "ABCD")
    }
    assert not is_significant["DA"]
    assert is_significant["DB"]


def test_repeated_answers_of_one_participant_are_one_observation():
    answers = [make_answer(index, "1", "A B") for index in range(3) for _ in range(5)]
    assert compare_system_pairs(answers, "AB")[0].p_value == pytest.approx(0.25)


def test_merged_option_votes_for_each_system_and_ties_between_them():
    answers = [
        make_answer(1, "1", "AB C"),
        make_answer(2, "2", "C A B"),
        make_answer(3, "none"),
        make_answer(4, "unknown"),
    ]
    shares = compute_preference_shares(answers, "ABC")
    assert [(share.system, share.vote_count, share.fractional_vote_count) for share in shares] == [
        ("A", 2, 1.5),
        ("B", 1, 0.5),
        ("C", 0, 0),
        ("none", 1, 1),
    ]
    assert shares[0].share == pytest.approx(2 / 3)
    comparison = compare_system_pairs(answers, "ABC")[0]
    assert (comparison.leading_system, comparison.win_count) == ("A", 1)
    assert (comparison.trailing_system, comparison.loss_count) == ("B", 0)


def test_uniform_choices_do_not_penalize_merged_systems():
    answers = [make_answer(index, "123"[index % 3], "AB C D") for index in range(300)]
    assert {comparison.p_value for comparison in compare_system_pairs(answers, "ABCD")} == {1}


def test_preference_for_first_position_is_significant():
    choices = ["1"] * 40 + list("1234") * 10
    bias = measure_position_bias([make_answer(*item) for item in enumerate(choices)])
    assert (bias.observed_counts, bias.expected_counts) == ([50, 10, 10, 10], [20] * 4)
    assert bias.is_significant


def test_questions_with_fewer_options_are_not_position_bias():
    answers = [make_answer(index, "12"[index % 2], "ABC D") for index in range(80)]
    answers += [make_answer(index, "1234"[index % 4]) for index in range(80)]
    bias = measure_position_bias(answers)
    assert bias.observed_counts == bias.expected_counts == [60, 60, 20, 20]
    assert not bias.is_significant


@pytest.mark.parametrize(
    "answers", [[], [make_answer(1, "unknown")], [make_answer(1, "1", "ABCD")]]
)
def test_uninformative_answers_give_full_intervals_and_p_values_of_one(answers):
    shares = compute_preference_shares(answers, "ABCD")
    assert {(share.lower_bound, share.upper_bound) for share in shares} == {(0, 1)}
    assert {pair.adjusted_p_value for pair in compare_system_pairs(answers, "ABCD")} == {1}
    assert measure_position_bias(answers).p_value == 1


def test_answers_are_grouped_by_destination_and_demographic():
    answers = [
        make_answer(1, "2", slug="rome"),
        make_answer(2, "1", slug="rome", age="65 or over"),
        make_answer(2, "unknown", slug="bern", age="65 or over"),
        make_answer(3, "1", slug="rome", age="Under 25"),
    ]
    assert [
        (group.name, group.informed_answer_count, group.leading_systems)
        for group in summarize_by_destination(answers)
    ] == [("Bern", 0, []), ("Rome", 3, ["A"])]
    assert [
        (group.name, group.participant_count) for group in summarize_by_demographic(answers, "age")
    ] == [("Under 25", 1), ("65 or over", 1), ("Not said", 1)]
