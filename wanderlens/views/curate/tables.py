"""Filtering, sorting and pagination of data frames by the request's query parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from flask import request

from pipeline.text.normalization import normalize_column, normalize_text
from wanderlens.views.query_parameters import parse_choice, parse_page_number

COLUMNS_BY_SORT_KEY = {
    "photos": "photo_count",
    "photographers": "photographer_count",
    "fate": "status",
}
"""Values of the `sort` parameter that differ from their column's name."""


@dataclass(frozen=True)
class TablePage:
    """One page of a table."""

    rows: list[dict[str, Any]]
    total_count: int
    page: int
    has_next_page: bool
    sort_key: str | None = None
    is_descending: bool = False


def filter_by_query(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    """Keep the rows whose `column` contains the `q` parameter, after normalizing both."""
    query = normalize_text(request.args.get("q", ""))
    return frame.filter(normalize_column(pl.col(column)).str.contains(query, literal=True))


def paginate_table(frame: pl.DataFrame, page_size: int) -> TablePage:
    """Return the `page_size` rows of `frame` that the `page` parameter selects."""
    page = parse_page_number()
    rows = frame.slice((page - 1) * page_size, page_size).to_dicts()
    return TablePage(rows, frame.height, page, has_next_page=frame.height > page * page_size)


def sort_and_paginate(frame: pl.DataFrame, sort_keys: Sequence[str], page_size: int) -> TablePage:
    """Sort by the `sort` and `order` parameters, by default `sort_keys[0]` descending."""
    sort_key = parse_choice("sort", sort_keys, sort_keys[0])
    is_descending = parse_choice("order", ["ascending", "descending"], "descending") == "descending"
    column = COLUMNS_BY_SORT_KEY.get(sort_key, sort_key)
    frame = frame.sort(column, descending=is_descending, nulls_last=True, maintain_order=True)
    return replace(paginate_table(frame, page_size), sort_key=sort_key, is_descending=is_descending)
