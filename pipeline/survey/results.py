"""Analysis of a study's answers: preference shares, pairwise tests, position bias, breakdowns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pipeline.core.arrays import IntArray
from pipeline.survey import statistics
from pipeline.survey.questions import (
    CHOICE_NONE,
    CHOICE_UNKNOWN,
    DEMOGRAPHIC_QUESTIONS,
    resolve_choice,
)

MISSING_DEMOGRAPHIC_LABEL = "Not said"


@dataclass(frozen=True)
class Answer:
    participant_id: int
    demographics: dict[str, str]
    destination_slug: str
    destination_name: str
    option_systems: list[str]
    """The systems of each option, in display order."""
    choice: str

    @property
    def votes(self) -> list[str]:
        """The systems of the chosen option, or `CHOICE_NONE` or `CHOICE_UNKNOWN`."""
        return resolve_choice(self.option_systems, self.choice)


@dataclass(frozen=True)
class PreferenceShare:
    system: str
    """A system's letter, or `CHOICE_NONE`."""
    vote_count: int
    fractional_vote_count: float
    """The count if each vote is divided among the systems of the chosen option."""
    share: float
    lower_bound: float
    upper_bound: float


@dataclass(frozen=True)
class PairwiseComparison:
    leading_system: str
    trailing_system: str
    win_count: int
    loss_count: int
    p_value: float
    adjusted_p_value: float

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p_value < statistics.SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class PositionBias:
    observed_counts: list[int]
    expected_counts: list[float]
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < statistics.SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class GroupSummary:
    name: str
    participant_count: int
    informed_answer_count: int
    """Answers other than `CHOICE_UNKNOWN`."""
    vote_counts: Counter[str]

    @property
    def leading_systems(self) -> list[str]:
        counts = {
            system: count
            for system, count in self.vote_counts.items()
            if system not in (CHOICE_NONE, CHOICE_UNKNOWN)
        }
        return [system for system, count in counts.items() if count == max(counts.values())]


def compute_preference_shares(answers: Sequence[Answer], systems: str) -> list[PreferenceShare]:
    """Return the share of informed `answers` for each of `systems`, and then for `CHOICE_NONE`."""
    is_informed = [answer.choice != CHOICE_UNKNOWN for answer in answers]
    answer_counts = _sum_by_participant(answers, is_informed)
    votes_by_answer = [answer.votes for answer in answers]

    def compute_share(system: str) -> PreferenceShare:
        vote_counts = _sum_by_participant(answers, [system in votes for votes in votes_by_answer])
        fractional_count = sum(1 / len(votes) for votes in votes_by_answer if system in votes)
        share = int(vote_counts.sum()) / max(sum(is_informed), 1)
        interval = statistics.compute_wilson_interval(vote_counts, answer_counts)
        return PreferenceShare(system, int(vote_counts.sum()), fractional_count, share, *interval)

    return [compute_share(system) for system in (*systems, CHOICE_NONE)]


def compare_system_pairs(answers: Sequence[Answer], systems: str) -> list[PairwiseComparison]:
    """Test each pair of `systems` on the `answers` that vote for exactly one of the two.

    The pairs of the system with most votes come first.
    """
    votes_by_answer = [answer.votes for answer in answers]
    indicators = {
        system: np.array([system in votes for votes in votes_by_answer], int) for system in systems
    }
    pairs = list(combinations(sorted(systems, key=lambda system: -indicators[system].sum()), 2))
    differences = [indicators[leading] - indicators[trailing] for leading, trailing in pairs]
    p_values = [
        statistics.compute_sign_flip_p_value(_sum_by_participant(answers, difference))
        for difference in differences
    ]
    return [
        PairwiseComparison(
            *pair,
            win_count=int((difference > 0).sum()),
            loss_count=int((difference < 0).sum()),
            p_value=p_value,
            adjusted_p_value=adjusted_p_value,
        )
        for pair, difference, p_value, adjusted_p_value in zip(
            pairs, differences, p_values, statistics.apply_holm_correction(p_values), strict=True
        )
    ]


def measure_position_bias(answers: Sequence[Answer]) -> PositionBias:
    """Compare how often `answers` chose each display position with a uniform choice."""
    answers = [answer for answer in answers if answer.choice.isdigit()]
    rows = _factorize_participants(answers)
    max_option_count = max((len(answer.option_systems) for answer in answers), default=0)
    observed, expected = np.zeros((2, rows.max(initial=0) + 1, max_option_count))
    for row, answer in zip(rows, answers, strict=True):
        option_count = len(answer.option_systems)
        observed[row, int(answer.choice) - 1] += 1
        expected[row, :option_count] += 1 / option_count
    return PositionBias(
        observed.sum(axis=0).astype(int).tolist(),
        expected.sum(axis=0).tolist(),
        # Rounding keeps floating-point noise from raising the rank of the residuals.
        statistics.compute_score_test_p_value((observed - expected).round(12)),
    )


def summarize_group(name: str, answers: Sequence[Answer]) -> GroupSummary:
    """Count the participants and votes in `answers`."""
    vote_counts = Counter(vote for answer in answers for vote in answer.votes)
    return GroupSummary(
        name,
        participant_count=len({answer.participant_id for answer in answers}),
        informed_answer_count=len(answers) - vote_counts[CHOICE_UNKNOWN],
        vote_counts=vote_counts,
    )


def summarize_by_destination(answers: Sequence[Answer]) -> list[GroupSummary]:
    """Summarize `answers` per destination, sorted by name."""
    groups = _group_answers(answers, lambda answer: answer.destination_slug).values()
    summaries = [summarize_group(group[0].destination_name, group) for group in groups]
    return sorted(summaries, key=lambda summary: summary.name)


def summarize_by_demographic(answers: Sequence[Answer], key: str) -> list[GroupSummary]:
    """Summarize `answers` per choice of `DEMOGRAPHIC_QUESTIONS[key]`, in the form's order."""
    positions = {choice: index for index, choice in enumerate(DEMOGRAPHIC_QUESTIONS[key].choices)}
    groups = _group_answers(
        answers, lambda answer: answer.demographics.get(key, MISSING_DEMOGRAPHIC_LABEL)
    )
    summaries = [summarize_group(name, group) for name, group in groups.items()]
    return sorted(summaries, key=lambda summary: positions.get(summary.name, len(positions)))


def _group_answers(
    answers: Sequence[Answer], get_key: Callable[[Answer], str]
) -> dict[str, list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[get_key(answer)].append(answer)
    return groups


def _factorize_participants(answers: Sequence[Answer]) -> IntArray:
    return np.unique([answer.participant_id for answer in answers], return_inverse=True)[1]


def _sum_by_participant(answers: Sequence[Answer], values: Sequence[int] | IntArray) -> IntArray:
    return np.bincount(_factorize_participants(answers), values).astype(np.int64)
