from collections import Counter

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.arrays import (
    argsort_stable,
    compute_index_within_group,
    count_pairs,
    extend_vocabulary,
    factorize_integers,
    factorize_strings,
    group_into_lists,
    look_up_sorted,
)

GROUP_IDS = st.lists(st.integers(0, 5))


@given(GROUP_IDS)
def test_argsort_and_index_within_group_preserve_row_order(group_ids):
    array = np.array(group_ids, np.int64)
    assert argsort_stable(array).tolist() == np.argsort(array, kind="stable").tolist()
    assert compute_index_within_group(array).tolist() == [
        group_ids[:row].count(group) for row, group in enumerate(group_ids)
    ]


@given(st.lists(st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)))
def test_factorize_integers_handles_the_full_int64_range(keys):
    unique_values, codes = factorize_integers(np.array(keys, np.int64))
    assert (unique_values.tolist(), unique_values[codes].tolist()) == (sorted(set(keys)), keys)


def test_extend_vocabulary_keeps_existing_indices_and_appends_new_keys():
    vocabulary, indices = extend_vocabulary(pl.Series(["b", "d"]), pl.Series(["e", "d", "a", "e"]))
    assert (vocabulary.to_list(), indices.tolist()) == (["b", "d", "a", "e"], [3, 1, 2, 3])


@given(GROUP_IDS)
def test_group_into_lists_includes_empty_groups(group_ids):
    lists = group_into_lists(pl.Series(np.arange(len(group_ids))), np.array(group_ids, np.int64), 6)
    assert lists.to_list() == [
        [row for row, row_group in enumerate(group_ids) if row_group == group] for group in range(6)
    ]


@given(st.lists(st.text("ab", max_size=2)))
def test_factorize_strings_round_trips(strings):
    unique_values, codes = factorize_strings(pl.Series(strings, dtype=pl.String))
    assert (unique_values[codes].to_list(), len(unique_values)) == (strings, len(set(strings)))


def test_look_up_sorted_returns_the_default_for_absent_keys():
    values = look_up_sorted(
        np.array([2, 5]), np.array([20, 50]), np.array([5, 0, 3, 9, 2]), default=-1
    )
    assert values.tolist() == [50, -1, -1, -1, 20]


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2**15, 2**16 - 1, 2**16, 2**30])] * 2)))
def test_count_pairs_is_exact_on_both_sides_of_32_bits(pairs):
    groups, members = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = [(*pair, count) for pair, count in sorted(Counter(pairs).items())]
    assert list(zip(*count_pairs(groups, members), strict=True)) == expected
