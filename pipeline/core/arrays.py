"""Array type aliases and group-by operations on integer keys.

These sort-based helpers are several times faster than the equivalent Polars queries or
`np.unique`, on small inputs as well as large ones.
"""

from collections.abc import Set
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import polars as pl

BoolArray = NDArray[np.bool_]
ComplexArray = NDArray[np.complex128]
"""Coordinates as x + iy in metres, so that a distance is the `abs` of a difference."""
FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
UInt32Array = NDArray[np.uint32]
"""Half the memory of `IntArray`, for the longest arrays."""

MIN_LOOKUP_TABLE_SIZE = 1 << 16
"""A lookup table of this length is cheaper than a sort for any number of keys."""


def to_int_array(column: pl.Series) -> IntArray:
    """Convert `column` to int64, which is wide enough for composite keys. Nulls become -1."""
    values = column.to_numpy()
    if column.has_nulls():  # They are NaN in a float array, which is exact up to 2**53.
        values = np.where(np.isnan(values), -1, values)
    return values.astype(np.int64, copy=False)


def to_nullable_indices(indices: IntArray) -> pl.Series:
    """Convert `indices` to unsigned integers, with null for -1. This inverts `to_int_array`."""
    return pl.Series(indices).cast(pl.UInt32, strict=False)


def get_coordinates(table: pl.DataFrame) -> FloatArray:
    """Return the `x` and `y` columns of `table` as an (n, 2) array."""
    return np.column_stack([table["x"].to_numpy(), table["y"].to_numpy()])


def get_complex_coordinates(table: pl.DataFrame) -> ComplexArray:
    """Return the `x` and `y` columns of `table` as x + iy."""
    return np.asarray(table["x"].to_numpy() + 1j * table["y"].to_numpy(), np.complex128)


def get_coordinates_and_photographers(photos: pl.DataFrame) -> tuple[FloatArray, IntArray]:
    """Return the (n, 2) coordinates in metres and the photographer indices of `photos`."""
    return get_coordinates(photos), to_int_array(photos["photographer_index"])


# Sorting


def argsort_stable(keys: IntArray) -> IntArray:
    """Return the indices that sort `keys`, with equal keys in their original order."""
    # NumPy sorts values much faster than indices, so pack each index into its key's low bits.
    index_bits = len(keys).bit_length()
    if max(keys.max(initial=0), ~keys.min(initial=-1)) >> (63 - index_bits):  # It would overflow.
        return np.argsort(keys, kind="stable")
    packed = keys << index_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def mark_run_starts(sorted_values: IntArray | UInt32Array) -> BoolArray:
    """Return a mask of the elements of `sorted_values` that differ from their predecessor."""
    is_run_start = np.ones(len(sorted_values), dtype=bool)
    np.not_equal(sorted_values[1:], sorted_values[:-1], out=is_run_start[1:])
    return is_run_start


def list_runs(values: IntArray) -> list[tuple[int, int]]:
    """List the start and end index of each run of equal `values`."""
    return list(pairwise([*np.flatnonzero(mark_run_starts(values)).tolist(), len(values)]))


def run_length_encode(sorted_values: IntArray | UInt32Array) -> tuple[IntArray, IntArray]:
    """Return the unique values of `sorted_values` and the count of each."""
    starts = np.flatnonzero(mark_run_starts(sorted_values))
    values = sorted_values[starts].astype(np.int64, copy=False)
    return values, np.diff(starts, append=len(sorted_values))


def sort_unique(keys: IntArray) -> IntArray:
    """Return the unique values of `keys` in ascending order."""
    sorted_keys = np.sort(keys)
    return sorted_keys.compress(mark_run_starts(sorted_keys))


def sort_unique_pairs(first: UInt32Array, second: UInt32Array) -> tuple[UInt32Array, UInt32Array]:
    """Return the unique pairs `(first[i], second[i])` in lexicographic order, as two arrays."""
    packed = np.left_shift(first, 32, dtype=np.int64)  # The rest is in place, to save memory.
    packed |= second
    packed.sort()
    packed = packed[mark_run_starts(packed)]
    second = packed.astype(np.uint32)
    packed >>= 32
    return packed.astype(np.uint32), second


# Factorization: each element gets a code 0, 1, 2, ... that indexes the unique values.


def factorize_integers(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sorted unique values of `keys` and the code of each key."""
    sort_order = argsort_stable(keys)
    sorted_keys, codes = keys[sort_order], np.empty_like(sort_order)
    is_run_start = mark_run_starts(sorted_keys)
    codes[sort_order] = np.cumsum(is_run_start) - 1
    return sorted_keys.compress(is_run_start), codes


def factorize_dense_integers(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Factorize non-empty `keys` as `factorize_integers` does, in linear time if they are dense."""
    min_key, max_key = keys.min(), keys.max()
    if max_key - min_key > MIN_LOOKUP_TABLE_SIZE + 8 * len(keys):
        return factorize_integers(keys)
    offsets = keys - min_key
    is_present = np.zeros(max_key - min_key + 1, dtype=bool)
    is_present[offsets] = True
    unique_offsets = np.flatnonzero(is_present)
    code_by_offset = np.empty(len(is_present), dtype=np.int64)
    code_by_offset[unique_offsets] = np.arange(len(unique_offsets))
    return unique_offsets + min_key, code_by_offset.take(offsets)


def factorize_pairs(x: FloatArray | IntArray, y: FloatArray | IntArray) -> IntArray:
    """Return the code of each pair `(x[i], y[i])`, assigned in lexicographic order."""
    x_codes, y_codes = (np.unique(axis, return_inverse=True)[1] for axis in (x, y))
    return factorize_integers(x_codes * len(x) + y_codes)[1]


def factorize_strings(strings: pl.Series) -> tuple[pl.Series, UInt32Array]:
    """Return the unique values of `strings`, in unspecified order, and the code of each string."""
    codes = strings.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    return strings[find_representative_rows(codes)], codes


def find_representative_rows(codes: IntArray | UInt32Array) -> UInt32Array:
    """Return, for each code 0, 1, 2, ..., the index of one element of `codes` that has it."""
    rows = np.zeros(int(codes.max()) + 1 if len(codes) else 0, np.uint32)
    rows[codes] = np.arange(len(codes), dtype=np.uint32)
    return rows


def extend_vocabulary(vocabulary: pl.Series, keys: pl.Series) -> tuple[pl.Series, IntArray]:
    """Append the `keys` that `vocabulary` lacks, in sorted order.

    Return the extended vocabulary and the index of each key in it.
    """
    entries, key_list = vocabulary.to_list(), keys.to_list()
    entries += sorted(set(key_list).difference(entries))
    index_by_key = dict(zip(entries, range(len(entries)), strict=True))
    indices = np.fromiter(map(index_by_key.__getitem__, key_list), np.int64, len(key_list))
    return pl.Series(vocabulary.name, entries, pl.String), indices


def assign_grid_cells(xy: FloatArray, cell_size: float) -> IntArray:
    """Return the code of the square grid cell of each point. `cell_size` has the unit of `xy`."""
    columns, rows = (
        factorize_dense_integers(np.floor(axis / cell_size).astype(np.int64))[1] for axis in xy.T
    )
    return factorize_dense_integers(columns * (rows.max() + 1) + rows)[1]


# Lookups


def mark_members[T](keys: list[T], members: Set[T]) -> BoolArray:
    """Return a mask of the `keys` in `members`. Polars' `is_in` would rehash the set per call."""
    return np.fromiter(map(members.__contains__, keys), bool, len(keys))


def mark_sorted_members(sorted_keys: IntArray, query_keys: IntArray) -> BoolArray:
    """Return a mask of the `query_keys` that are in `sorted_keys`."""
    return sorted_keys.searchsorted(query_keys) < sorted_keys.searchsorted(query_keys, "right")


def find_sorted_indices(sorted_keys: IntArray, query_keys: IntArray) -> IntArray:
    """Return the index of each of `query_keys` in the non-empty `sorted_keys`, or -1 if absent."""
    indices = np.minimum(np.searchsorted(sorted_keys, query_keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == query_keys, indices, -1)


def look_up_sorted(
    keys: IntArray, values: IntArray, query_keys: IntArray, default: int = 0
) -> IntArray:
    """Return the value for each of `query_keys`, or `default` if the key is absent.

    `keys` must be sorted, non-negative and aligned with `values`.
    """
    indices = np.searchsorted(keys, query_keys)
    is_found = np.append(keys, -1)[indices] == query_keys
    found_values: IntArray = np.append(values, default)[indices]
    found_values[~is_found] = default
    return found_values


def expand_ranges(starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
    """Concatenate the ranges `[starts[i], ends[i])`. Return each element's `i` and its value."""
    lengths = ends - starts
    range_indices = np.repeat(np.arange(len(lengths)), lengths)
    return range_indices, np.arange(len(range_indices)) + (ends - np.cumsum(lengths))[range_indices]


def join_sorted_keys(sorted_keys: IntArray, query_keys: IntArray) -> tuple[IntArray, IntArray]:
    """Join `query_keys` with `sorted_keys`. Return the index in each of every equal pair."""
    starts = sorted_keys.searchsorted(query_keys)
    return expand_ranges(starts, sorted_keys.searchsorted(query_keys, "right"))


# Aggregation by group


def compute_index_within_group(group_ids: IntArray) -> IntArray:
    """Return each row's zero-based index among the rows with the same value in `group_ids`.

    For example, `[7, 3, 7, 7]` gives `[0, 0, 1, 2]`.
    """
    sort_order = argsort_stable(group_ids)
    row_indices = np.arange(len(group_ids))
    group_starts = np.maximum.accumulate(row_indices * mark_run_starts(group_ids[sort_order]))
    indices = np.empty_like(row_indices)
    indices[sort_order] = row_indices - group_starts
    return indices


def group_into_lists(values: pl.Series, group_ids: IntArray, group_count: int) -> pl.Series:
    """Return one list of `values`, in input order, for each group in `range(group_count)`."""
    groups = pl.DataFrame({"group": group_ids, "values": values}).group_by("group").agg("values")
    row_by_group = np.full(group_count, len(groups))  # Empty groups get the appended empty list.
    row_by_group[groups["group"].to_numpy()] = np.arange(len(groups))
    return groups["values"].append(pl.Series([[]], dtype=groups["values"].dtype))[row_by_group]


def count_pairs(
    group_ids: IntArray | UInt32Array, member_ids: IntArray | UInt32Array
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the group, the member and the count of each unique pair, in lexicographic order."""
    packed, member_bits = _pack_pairs(group_ids, member_ids)
    packed.sort()
    pairs, counts = run_length_encode(packed)
    return pairs >> member_bits, pairs & ((1 << member_bits) - 1), counts


def repeat_group_per_member(
    group_ids: IntArray | UInt32Array, member_ids: IntArray | UInt32Array
) -> IntArray:
    """Return the sorted `group_ids`, each repeated once per distinct member of its group."""
    packed, member_bits = _pack_pairs(group_ids, member_ids)
    packed.sort()
    return np.right_shift(packed.compress(mark_run_starts(packed)), member_bits, dtype=np.int64)


def count_distinct_per_group(
    group_ids: IntArray | UInt32Array, member_ids: IntArray | UInt32Array, group_count: int = 0
) -> IntArray:
    """Count the distinct `member_ids` of each group, for at least `group_count` groups."""
    return np.bincount(repeat_group_per_member(group_ids, member_ids), minlength=group_count)


def compute_photographer_weights(group_ids: IntArray, photographer_indices: IntArray) -> FloatArray:
    """Return row weights that sum to 1 for each photographer within each group."""
    packed, _ = _pack_pairs(group_ids, photographer_indices)
    _, pair_codes = factorize_integers(packed.astype(np.int64, copy=False))
    return 1 / np.bincount(pair_codes)[pair_codes]


def _pack_pairs(
    group_ids: IntArray | UInt32Array, member_ids: IntArray | UInt32Array
) -> tuple[IntArray | UInt32Array, int]:
    """Pack non-negative pairs into one integer each. Also return the member's bit width."""
    member_bits = int(member_ids.max(initial=0)).bit_length()
    group_bits = int(group_ids.max(initial=0)).bit_length()
    # 32-bit integers sort twice as fast.
    dtype = np.uint32 if group_bits + member_bits <= 32 else np.int64
    packed: NDArray[Any] = group_ids.astype(dtype)
    packed <<= member_bits
    packed |= member_ids.astype(dtype, copy=False)
    return packed, member_bits


def find_roots(parents: IntArray) -> IntArray:
    """Return the root of each node of a forest, by pointer jumping. A root is its own parent."""
    while not np.array_equal(grandparents := parents.take(parents), parents):
        parents = grandparents
    return parents
